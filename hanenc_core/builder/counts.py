"""What is counted in CJK text: characters and two-character chains."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hanenc_core.builder.assumptions import MOST_CHAINS, SINGLETON_DISCOUNT
from hanenc_core.builder.classes import Words, member_shares, script_table, slots_of
from hanenc_core.builder.costs import Array, normalised, to_costs, to_probabilities
from hanenc_core.scan.layout import ASCII_LETTER, CJK_LANES, DIGIT, MARK, SLOTS


@dataclass(frozen=True)
class Counts:
    """One language's frequencies. `chars` and `chains` are shares of its non-ASCII characters."""

    chars: Array
    keys: Array
    """Sorted; a chain's key is its first slot, shifted up by 16 bits, and its second."""
    chains: Array

    @classmethod
    def of_words(cls, frequencies: Words) -> Self:
        weights = np.repeat(list(frequencies.values()), [len(word) + 1 for word in frequencies])
        return cls._count(slots_of("\0".join(frequencies) + "\0"), weights, 0)

    @classmethod
    def of_lines(cls, lines: Iterable[str], discount: float = SINGLETON_DISCOUNT) -> Self:
        slots = slots_of("\n".join(["", *lines, ""]))
        return cls._count(slots, np.ones(len(slots)), discount)

    @classmethod
    def _count(cls, slots: Array, weights: Array, discount: float) -> Self:
        chars = np.bincount(slots, weights * (slots >= 0x80), SLOTS)
        first, second, scripts = slots[:-1], slots[1:], script_table()
        chained = (scripts[first] >= MARK) & ~np.isin(scripts[second], (DIGIT, ASCII_LETTER)) & (second >= ord(" "))
        chained &= member_shares()[second] == 1
        keys, places = np.unique((first << 16 | second)[chained], return_inverse=True)
        chains = np.bincount(places, weights[:-1][chained], len(keys)) - discount
        total = max(chars.sum(), 1e-300)
        return cls(chars / total, keys, chains / total)

    @classmethod
    def mix(cls, parts: Sequence[tuple[float, Self]]) -> Self:
        shares = normalised(np.array([weight for weight, _ in parts]))
        keys = np.unique(np.concatenate([part.keys for _, part in parts]))
        chars, chains = np.zeros(SLOTS), np.zeros(len(keys))
        for share, (_, part) in zip(shares, parts, strict=True):
            chars += share * part.chars
            chains[np.searchsorted(keys, part.keys)] += share * part.chains
        return cls(chars, keys, chains)

    def chains_at(self, keys: Array) -> Array:
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.chains[places], 0)


def pack(languages: Sequence[Counts]) -> dict[str, bytes]:
    """The languages' counts as stored in a model file, with only the chains that say most."""
    keys = np.unique(np.concatenate([language.keys for language in languages]))
    chains = np.stack([language.chains_at(keys) for language in languages])
    chars = np.stack([language.chars for language in languages])
    by_chance = (chars[:, keys >> 16] + 1e-9) * np.where(keys & 0xFF80, chars[:, keys & 0xFFFF] + 1e-9, 0.05)
    information = (chains * np.log1p(chains / by_chance)).max(axis=0).astype(np.float32)
    kept = np.sort(np.argsort(-information, kind="stable")[:MOST_CHAINS])
    return {
        "chars": to_costs(chars).tobytes(),
        "key_steps": np.diff(keys[kept], prepend=0).astype("<u4").tobytes(),
        "chains": to_costs(chains[:, kept]).tobytes(),
    }


def unpack(stored: Mapping[str, bytes]) -> list[Counts]:
    """One `Counts` for each lane, all with the same keys."""
    keys = np.cumsum(np.frombuffer(stored["key_steps"], "<u4"), dtype=np.uint32)
    chars, chains = (
        to_probabilities(np.frombuffer(stored[name], np.uint8).reshape(CJK_LANES, size))
        for name, size in (("chars", SLOTS), ("chains", len(keys)))
    )
    return [Counts(chars[lane], keys, chains[lane]) for lane in range(CJK_LANES)]
