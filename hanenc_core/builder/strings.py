"""Derives the strings that decide an encoding at sight, by ruling out every rival at every alignment."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from hanenc_core.builder import assumptions
from hanenc_core.builder.byte_shares import MULTI_BYTE, ByteShares
from hanenc_core.builder.costs import Array, hash_table
from hanenc_core.registry import BY_NAME, ENCODINGS, NUMBERS, Scheme
from hanenc_core.scan._compiled import Model, string_costs
from hanenc_core.scan.hand_set import CONVINCING
from hanenc_core.scan.layout import IMPOSSIBLE, NAT, STRING_SIZE

_ALIGNMENTS = {Scheme.UTF8: 3, Scheme.DOUBLE_BYTE: 2, Scheme.UTF16: 2, Scheme.SINGLE_BYTE: 1}
_PRIORS = {row.name: row.prior for row in ENCODINGS if row.scheme in _ALIGNMENTS and row.prior is not None}

type Shares = Mapping[str, ByteShares]


def string_tables(model: Model, pairs: list[str], letters: list[str], shares: Shares) -> dict[str, bytes]:
    """`model` has no strings yet. `pairs` of characters may make exclusive ones, and so may any two `letters`."""
    exclusive = {
        f"exclusive/{name}": _exclusive(model, name, _candidates(name, pairs, letters), shares) for name in MULTI_BYTE
    }
    return exclusive | _high_probability(model, shares)


def _candidates(name: str, pairs: list[str], letters: list[str]) -> set[bytes]:
    """Letters make millions of pairs, but few that differ in their first bytes."""
    codec = BY_NAME[name].codec
    codes = {letter.encode(codec, "ignore") for letter in letters}
    starts = [{code[:size] for code in codes} for size in range(STRING_SIZE + 1)]
    of_letters = {code + rest for code in codes for rest in starts[STRING_SIZE - len(code)]}
    return of_letters | {pair.encode(codec, "ignore")[:STRING_SIZE] for pair in pairs}


def _exclusive(model: Model, name: str, codes: set[bytes], shares: Shares) -> bytes:
    whole = sorted(code for code in codes if len(code) == STRING_SIZE and code[0] >= 0x80)
    strings = np.frombuffer(b"".join(whole), np.uint8).reshape(-1, STRING_SIZE)
    own, texts_read = _nats(model, name, strings, 0, shares)
    likely = own < assumptions.RAREST_EXCLUSIVE
    strings, own, texts_read = strings[likely], own[likely], texts_read[likely]
    is_exclusive, rival_odds = np.ones(len(strings), bool), np.zeros(len(strings))
    for rival, prior in _PRIORS.items():
        for skipped in range(0 if rival == name else _ALIGNMENTS[BY_NAME[rival].scheme]):
            cost, rival_texts = _nats(model, rival, strings, skipped, shares)
            is_exclusive &= ((cost - own) * NAT >= CONVINCING) & (rival_texts != texts_read)
            rival_odds += np.exp(own + _PRIORS[name] - cost - prior)
    leads = np.rint((-np.log(rival_odds) - assumptions.EXCLUSIVE_MARGIN) * NAT)
    is_exclusive &= leads > 0
    return hash_table(strings.view(">u4")[is_exclusive, 0], np.minimum(leads[is_exclusive], IMPOSSIBLE))


def _nats(model: Model, name: str, data: Array, skipped: int, shares: Shares) -> tuple[Array, Array]:
    """Each row's cost and its text's fingerprint, when its first `skipped` bytes end an earlier character."""
    size = data.shape[1]
    found = string_costs(model, NUMBERS[name], data[:, skipped:].tobytes(), size - skipped)
    cost, cut, fingerprints = np.frombuffer(found, np.int32).reshape(-1, 3).T
    nats = cost / NAT
    for place in range(size):
        is_fragment = (place < skipped) | (place >= size - cut)
        if name in shares:
            leads, trails = shares[name].leads[data[:, place]], shares[name].trails[data[:, place]]
            nats += is_fragment * -np.log(np.where(place == size - cut, leads, trails))
        else:
            nats += is_fragment * assumptions.UTF16_FRAGMENT
    return nats, fingerprints


def _high_probability(model: Model, shares: Shares) -> dict[str, bytes]:
    """Pairs of bytes, so that a lone character counts, with no neighbour needed."""
    keys = np.arange(0x8000, 0x10000, dtype=">u2")
    pairs = keys.view(np.uint8).reshape(-1, 2)
    readings = {name: _nats(model, name, pairs, 0, shares) for name in _PRIORS}
    costs = {name: cost for name, (cost, _) in readings.items()}
    for name, counted in shares.items():  # these may also start in mid-character
        in_cjk = -np.log(counted.pairs[0x80:].ravel())
        costs[name] = np.minimum(costs[name], in_cjk) if name == "UTF-8" else in_cjk
    best, second = np.sort(list(costs.values()), axis=0)[:2]
    holds = (second - best >= assumptions.HIGH_PROBABILITY_RATIO) & (best < assumptions.RAREST_HIGH_PROBABILITY)
    # A pair that is a whole character in UTF-8 may be any alphabet's, or garbling, so it speaks for no rival.
    holds &= ~((pairs[:, 0] >= 0xC2) & (pairs[:, 0] < 0xE0) & (pairs[:, 1] >> 6 == 2))
    leads = np.minimum(np.rint((second - best) * NAT), IMPOSSIBLE)
    won = {name: holds & (costs[name] == best) for name in MULTI_BYTE}
    # A pair that a rival reads alike, as GBK does EUC-JP's kana, tells the language and not the encoding.
    for name, rival in permutations(MULTI_BYTE, 2):
        texts = readings[name][1]
        won[name] &= (texts != readings[rival][1]) | (texts == 0)  # 0: the pair is no whole character beyond ASCII
    return {f"high_probability/{name}": hash_table(keys[chosen], leads[chosen]) for name, chosen in won.items()}
