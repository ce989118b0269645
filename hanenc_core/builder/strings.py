"""Derives the strings that decide an encoding at sight, by ruling out each rival at every alignment."""

from collections.abc import Sequence

import numpy as np

from hanenc_core.builder.byte_shares import MULTI_BYTE, ByteShares, byte_shares
from hanenc_core.builder.costs import Array, hash_table, normalised
from hanenc_core.builder.counts import Counts
from hanenc_core.encodings import ENCODINGS
from hanenc_core.scan import layout
from hanenc_core.scan._compiled import Model, string_costs
from hanenc_core.scan.layout import CJK_LANES, LANES, NAT, UTF8

RIVALS = (*MULTI_BYTE, layout.UTF16LE, layout.UTF16BE, *range(layout.SINGLE_BYTE, layout.CANDIDATES))
EXCLUSIVE_SIZE = 4

# All in nats.
EXCLUSIVE_RATIO = np.log(1000)
EXCLUSIVE_ODDS = 8.0  # the same with the encodings' priors, summed over all rivals
HIGH_PROBABILITY_RATIO = np.log(30)
RAREST_EXCLUSIVE = 15.5
RAREST_HIGH_PROBABILITY = 8.0
CHAINED_FRAGMENT = 1.0  # a neighbour makes a fragment of a character this much likelier than its frequency
THIN_MODEL = 2.0  # alphabets are learned from word lists alone, which understate names and unspaced text
UTF16_FRAGMENT = 3.5


def string_tables(model: Model, tables: dict[str, bytes], languages: Sequence[Counts]) -> dict[str, bytes]:
    """`model` is made of `tables`, as yet without strings."""
    affinity = np.frombuffer(tables["affinity"], np.uint8).reshape(-1, LANES)
    chars = np.stack([language.chars for language in languages])
    mixes = normalised(np.exp(affinity[:, :CJK_LANES] / -NAT))[:, :, None]
    shares = {number: byte_shares(ENCODINGS[number].codec, (mixes[number] * chars).sum(0)) for number in MULTI_BYTE}
    chains = [chr(key >> 16) + chr(key & 0xFFFF) for key in languages[0].keys.tolist()]
    letters = [chr(slot) for slot in np.flatnonzero(np.frombuffer(tables["script"], np.uint8) == layout.LETTER)]
    exclusive: dict[int, int] = {}
    for encoding in MULTI_BYTE:
        texts = chains + [first + second for first in letters for second in letters] if encoding == UTF8 else chains
        exclusive |= dict.fromkeys(_exclusive(model, encoding, texts, shares), encoding + 1)
    return {
        "exclusive": hash_table(np.array(list(exclusive)), np.array(list(exclusive.values()))),
        "high_probability": _high_probability(model, shares).tobytes(),
    }


def _exclusive(model: Model, encoding: int, texts: list[str], shares: dict[int, ByteShares]) -> list[int]:
    codes = {text.encode(ENCODINGS[encoding].codec, "ignore")[:EXCLUSIVE_SIZE] for text in texts}
    whole = sorted(code for code in codes if len(code) == EXCLUSIVE_SIZE and code[0] >= 0x80)
    strings = np.frombuffer(b"".join(whole), np.uint8).reshape(-1, EXCLUSIVE_SIZE)
    own, texts_read = _nats(model, encoding, strings, 0, shares, 0)
    likely = own < RAREST_EXCLUSIVE
    strings, own, texts_read = strings[likely], own[likely], texts_read[likely]
    is_exclusive = np.ones(len(strings), bool)
    rival_odds = np.zeros(len(strings))
    for rival in RIVALS:
        for skipped in range(0 if rival == encoding else _widest(rival)):
            cost, rival_texts = _nats(model, rival, strings, skipped, shares, CHAINED_FRAGMENT)
            cost -= THIN_MODEL * (rival >= layout.SINGLE_BYTE)
            is_exclusive &= (cost - own >= EXCLUSIVE_RATIO) & (rival_texts != texts_read)
            rival_odds += np.exp(own + ENCODINGS[encoding].prior - cost - ENCODINGS[rival].prior)
    is_exclusive &= rival_odds < np.exp(-EXCLUSIVE_ODDS)
    return [int.from_bytes(string) for string in strings[is_exclusive].tolist()]


def _widest(encoding: int) -> int:
    return 3 if encoding == UTF8 else 1 if encoding >= layout.SINGLE_BYTE else 2


def _nats(
    model: Model, encoding: int, data: Array, skipped: int, shares: dict[int, ByteShares], discount: float
) -> tuple[Array, Array]:
    """Each row's cost and its text's fingerprint, when its first `skipped` bytes end an earlier character."""
    size = data.shape[1]
    found = string_costs(model, encoding, data[:, skipped:].tobytes(), size - skipped)
    cost, cut, fingerprints = np.frombuffer(found, np.int32).reshape(-1, 3).T
    nats = cost / NAT
    for place in range(size):
        is_fragment = (place < skipped) | (place >= size - cut)
        if encoding in shares:
            leads, trails = shares[encoding].leads[data[:, place]], shares[encoding].trails[data[:, place]]
            nats += is_fragment * np.maximum(-np.log(np.where(place == size - cut, leads, trails)) - discount, 0)
        else:
            nats += is_fragment * UTF16_FRAGMENT
    return nats, fingerprints


def _high_probability(model: Model, shares: dict[int, ByteShares]) -> Array:
    """Pairs of bytes, so that a lone character counts, with no neighbour needed."""
    pairs = np.arange(0x8000, 0x10000, dtype=">u2").view(np.uint8).reshape(-1, 2)
    costs = np.array(
        [
            -np.log(shares[rival].pairs[0x80:].ravel())
            if rival in shares
            else _nats(model, rival, pairs, 0, shares, 0)[0]
            for rival in RIVALS
        ]
    )
    # A pair that is a whole character in UTF-8 may be any alphabet's, or garbling, so it speaks for no rival.
    is_utf8 = (pairs[:, 0] >= 0xC2) & (pairs[:, 0] < 0xE0) & (pairs[:, 1] >> 6 == 2)
    best, second = np.sort(costs, axis=0)[:2]
    winner = costs.argmin(axis=0)
    holds = (winner < len(MULTI_BYTE)) & (second - best >= HIGH_PROBABILITY_RATIO) & (best < RAREST_HIGH_PROBABILITY)
    return np.concatenate([np.zeros(0x8000), np.where(holds & ~is_utf8, winner + 1, 0)]).astype(np.uint8)
