"""Turns the registry's priors and the fitted parameters of decisions into tables. Parameters are in nats."""

import numpy as np

from hanenc_core.builder.classes import class_table
from hanenc_core.builder.costs import Array, normalised, to_costs
from hanenc_core.builder.search import Parameters
from hanenc_core.registry import ALPHABETIC_LANGUAGES, CJK_LANGUAGES, ENCODINGS, Encoding, Scheme
from hanenc_core.scan import layout
from hanenc_core.scan.layout import CJK_LANES, CLASSES, COLUMNS, IMPOSSIBLE, LANES, NAT

LANGUAGE_IN_LANE = dict(enumerate(CJK_LANGUAGES)) | dict(enumerate(ALPHABETIC_LANGUAGES, COLUMNS))

FIRST_GUESS: Parameters = {
    "amid_english": 2,  # each run of words with high bytes, amid ASCII words of another language
    "amid_any": 10,
    "foreign_alphabet": 6,  # a language in an encoding that was not made for it
    "foreign_cjk": 8,
    "web": 4,  # text in no language that has a lane
    "web_in_legacy": 8,
    "garbled": 7,
    "utf8_accident": 0.6,  # for each high byte: that other text is valid UTF-8
    "bad": 16,
    "cut": 10,
    "domain_lead": 3,
    "label_lead": 8,
    "label_allowance": 1,  # for each high byte
}
_READ_BY_THE_LOOPS = ("amid_english", "amid_any", "utf8_accident", "label_lead", "label_allowance")


def prior_tables(tables: dict[str, bytes], parameters: Parameters) -> dict[str, bytes]:
    steps = np.frombuffer(tables["transition"], np.uint8).reshape(CLASSES, CLASSES, COLUMNS).copy()
    frequency = bytearray(tables["frequency"])
    for slot, name in (layout.BAD, "bad"), (layout.CUT, "cut"):
        steps[:, class_table()[slot]] = frequency[slot] = _cost(parameters[name])
    found = {"transition": steps.tobytes(), "frequency": bytes(frequency)}
    found |= {f"parameter/{name}": bytes([_cost(parameters[name])]) for name in _READ_BY_THE_LOOPS}
    found |= {f"prior/{row.name}": bytes([_cost(row.prior)]) for row in ENCODINGS if row.prior is not None}
    found |= {f"affinity/{row.name}": _affinity(row, parameters).tobytes() for row in ENCODINGS}
    for domain in {domain for language in LANGUAGE_IN_LANE.values() for domain in language.domains.split()}:
        abroad = [lane for lane, language in LANGUAGE_IN_LANE.items() if domain not in language.domains.split()]
        found[f"domain/{domain}"] = bytes(_cost(parameters["domain_lead"]) * (lane in abroad) for lane in range(LANES))
    return found


def _cost(nats: float) -> int:
    return min(round(nats * NAT), IMPOSSIBLE - 1)


def _affinity(encoding: Encoding, parameters: Parameters) -> Array:
    """The cost of each lane in this encoding."""
    lanes = np.arange(LANES)
    if encoding.scheme == Scheme.BINARY:
        return to_costs(1.0 * (lanes == layout.BINARY_LANE))
    shares, is_own = np.zeros(LANES), np.zeros(LANES, bool)
    for lane, language in LANGUAGE_IN_LANE.items():
        shares[lane], is_own[lane] = language.share, language.code in (encoding.languages or language.code).split()
    is_cjk = lanes < CJK_LANES
    foreign = normalised(shares * ~is_cjk) * np.exp(-parameters["foreign_alphabet"])
    if encoding.scheme != Scheme.SINGLE_BYTE:
        foreign += normalised(shares * is_cjk) * np.exp(-parameters["foreign_cjk"])
    chances = np.where(is_own, normalised(shares * is_own), foreign)
    chances[layout.WEB_LANE] = np.exp(-parameters["web_in_legacy"])
    if not encoding.languages:
        chances[[layout.WEB_LANE, layout.GARBLED_LANE]] = np.exp([-parameters["web"], -parameters["garbled"]])
    return to_costs(chances)
