"""Derives the alphabetic lanes' tables: the cost of each pair of letters in each language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hanenc_core.builder.costs import IMPOSSIBLE, Array, normalised, to_costs
from hanenc_core.builder.scripts import capitals_of, slots_of
from hanenc_core.scan.layout import ALPHABET_LANES, LETTERS, SLOTS

FOREIGN_WORDS = 0.001  # names and loans from languages in the same alphabet
ANY_PAIR = 0.004  # abbreviations and typing errors
UNLISTED_LETTERS = 0.002
LEAST_PAIR = 3e-7  # a rarer pair in every language shares its second letter's row
CAPITALS = 0.12


@dataclass(frozen=True)
class Alphabets:
    tables: dict[str, bytes]
    frequencies: Array
    """Each slot's probability in each language."""


def alphabet_tables(letters: str, languages: Sequence[Mapping[str, float]]) -> Alphabets:
    """`languages` are word frequencies, in small letters."""
    index = np.zeros(SLOTS, np.uint16)
    index[slots_of(letters)] = np.arange(1, len(letters) + 1)
    is_capital = np.zeros(SLOTS, np.uint16)
    for capital, small in capitals_of(letters).items():
        index[ord(capital)], is_capital[ord(capital)] = index[ord(small)], 1

    seen = np.stack([_pair_shares(words, index) for words in languages])
    own = seen.sum(axis=1)
    seen += UNLISTED_LETTERS * np.stack([_unlisted_pairs(shares, letters) for shares in own])
    kinship = np.sqrt(own[:, 1:]) @ np.sqrt(own[:, 1:]).T + 0.01
    pairs = seen + FOREIGN_WORDS * np.einsum("lk,kab->lab", normalised(kinship), seen)
    alone = normalised(pairs.sum(axis=1) + 2e-8)
    pairs += ANY_PAIR * alone[:, :, None] * alone[:, None, :]
    costs = to_costs(normalised(pairs))

    has_row = seen.max(axis=0) >= LEAST_PAIR
    has_row[0, :] = has_row[:, 0] = True
    places = np.tile(np.arange(LETTERS, dtype="<u2"), (LETTERS, 1))
    places[has_row] = LETTERS + np.arange(has_row.sum())
    rows = np.full((LETTERS + has_row.sum(), ALPHABET_LANES), IMPOSSIBLE, np.uint8)
    rows[:LETTERS, : len(languages)] = to_costs(alone * ANY_PAIR * 4).T
    rows[LETTERS:, : len(languages)] = costs[:, has_row].T
    rows[places[0, 0], : len(languages)] = 0  # between two marks there is no word to score

    tables = {"letter": (index << 1 | is_capital).astype("<u2"), "letter_pairs": places, "letter_rows": rows}
    frequencies = alone[:, index] * np.where(is_capital, CAPITALS, 1) * (index > 0)
    return Alphabets({name: table.tobytes() for name, table in tables.items()}, frequencies)


def _unlisted_pairs(shares: Array, letters: str) -> Array:
    """Word lists leave out vowel points and archaic letters, so any in a language's own Unicode block may turn up."""
    blocks = np.zeros(LETTERS, int)
    blocks[1 : len(letters) + 1] = slots_of(letters) >> 7
    own_block = blocks[1 + shares[1:].argmax()]
    unlisted = normalised((blocks == own_block) * (shares < 1e-4) * float(own_block > 0))
    return np.asarray(np.outer(shares, unlisted) + np.outer(unlisted, shares + unlisted / 3))


def _pair_shares(words: Mapping[str, float], index: Array) -> Array:
    letters = index[slots_of(" " + " ".join(words) + " ")].astype(int)
    weights = np.repeat(list(words.values()), [len(word) + 1 for word in words])
    pairs = np.bincount(letters[:-1] * LETTERS + letters[1:], weights, LETTERS * LETTERS)
    pairs[0] = 0
    return normalised(pairs).reshape(LETTERS, LETTERS)
