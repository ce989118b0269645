"""Derives the alphabetic lanes' tables: the cost of each pair of letters in each language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hanenc_core.builder import assumptions
from hanenc_core.builder.classes import Case, Words, class_table, classes_in, slots_of
from hanenc_core.builder.codes import code_page_slots
from hanenc_core.builder.costs import Array, normalised, to_costs
from hanenc_core.builder.search import Parameters, fitted
from hanenc_core.scan.layout import BEFORE_ANY, BOUNDARY, COLUMNS, LANES, LETTERS, OTHER_LETTER, SLOTS, UNKNOWN

# İ goes with the other letter that only Turkish has. Romanian has commas or cedillas, as the encoding allows.
_ALIKE = str.maketrans("İșțȘȚ", "ışţşţ")


@dataclass(frozen=True)
class Alphabets:
    tables: dict[str, bytes]
    frequencies: Array
    """Each slot's share of the letters in each language, whatever its case."""
    smoothing: Parameters


def alphabet_tables(listed: Sequence[Words], running: Sequence[Words], english: int, sign_share: float) -> Alphabets:
    """Takes each language's word list and the words of its running text, one of which may be empty.

    `sign_share` is the share of characters that are neither letters nor ASCII.
    """
    index = _letter_index([*listed, *running])
    used = int(index.max()) + 1
    slots = np.array([np.argmax(index == letter) for letter in range(used)])
    from_lists, from_text = (np.stack([_pair_shares(words, index) for words in group]) for group in (listed, running))
    has_both = np.asarray(from_lists.any(axis=(1, 2)) & from_text.any(axis=(1, 2)))
    weights = assumptions.OTHER_SOURCES
    seen = from_lists * weights["wordfreq"] + from_text * weights["software"]
    seen /= seen.sum(axis=(1, 2), keepdims=True)

    # The lists are tried on the running text, which they have not seen.
    alone = _Smoother(np.where(has_both[:, None, None], from_lists, seen), slots, english)
    places = np.nonzero(from_text * has_both[:, None, None])
    smoothing = fitted(
        lambda tried: -float(from_text[places] @ np.log(normalised(alone.pairs(tried))[places])),
        {"english": 1e-2, "kindred": 1e-2, "unlisted": 1e-3, "any_order": 1e-2, "any_letter": 1e-6},
    )

    pairs = _Smoother(seen, slots, english).pairs(smoothing)
    letters = pairs.sum(axis=1)
    pairs[:, BEFORE_ANY] = normalised(letters) * (slots >= 0x80)
    pairs[:, BEFORE_ANY, BOUNDARY] = sign_share
    chances = normalised(pairs)
    chances[:, BOUNDARY, BOUNDARY] = 1  # between two marks there is no word to score
    has_row = seen.max(axis=0) >= assumptions.LEAST_PAIR
    has_row[[BOUNDARY, BEFORE_ANY], :] = has_row[:, BOUNDARY] = True
    # A rare pair is a letter out of its usual order, or one that follows a foreign letter.
    rare_pairs = np.einsum("lab,la,ab->lb", chances, letters, ~has_row) / (letters @ ~has_row + 1e-300)
    rows = np.zeros((used + has_row.sum(), LANES), np.uint8)
    rows[:, COLUMNS : COLUMNS + len(seen)] = to_costs(np.concatenate([rare_pairs, chances[:, has_row]], axis=1)).T
    row_numbers = np.zeros((LETTERS, LETTERS), "<u2")
    row_numbers[:used, :used] = np.where(has_row, used + np.cumsum(has_row).reshape(used, used) - 1, np.arange(used))
    tables = {"letter": index.astype("<u2"), "letter_pairs": row_numbers, "letter_rows": rows}
    frequencies = normalised(letters)[:, index] * (index > BEFORE_ANY)
    return Alphabets({name: table.tobytes() for name, table in tables.items()}, frequencies, smoothing)


class _Smoother:
    """Adds what no list has: English and kindred words, vowel points and old letters, abbreviations and errors."""

    def __init__(self, seen: Array, slots: Array, english: int) -> None:
        own = seen.sum(axis=1)
        roots = np.sqrt(own[:, BEFORE_ANY:])
        blocks = slots >> 7
        own_block = blocks[BEFORE_ANY + roots.argmax(axis=1)][:, None]
        unlisted = normalised((blocks == own_block) * (own < assumptions.LEAST_LETTER) * (own_block > 0) * 1.0)
        self._seen = seen
        self._additions = {
            "english": seen[english],
            "kindred": np.einsum("lk,kab->lab", normalised(roots @ roots.T), seen),
            "unlisted": own[:, :, None] * unlisted[:, None, :] + unlisted[:, :, None] * (own + unlisted)[:, None, :],
        }

    def pairs(self, smoothing: Parameters) -> Array:
        pairs = self._seen + sum(smoothing[name] * added for name, added in self._additions.items())
        alone = normalised(pairs.sum(axis=1) + smoothing["any_letter"])
        pairs += smoothing["any_order"] * alone[:, :, None] * alone[:, None, :]
        pairs[:, BOUNDARY, BOUNDARY] = 0
        return np.asarray(pairs)


def _letter_index(languages: Sequence[Words]) -> Array:
    """A number for each letter, which its capital shares."""
    is_letter = classes_in(*Case)[class_table()]
    small = np.array([ord(chr(slot).translate(_ALIKE).lower()[0]) for slot in range(SLOTS)])
    is_known = np.isin(np.arange(SLOTS), small[code_page_slots()])
    for words in filter(None, languages):
        weights = np.repeat(list(words.values()), [len(word) for word in words])
        shares = normalised(np.bincount(small[slots_of("".join(words))], weights, SLOTS))
        is_known |= shares > assumptions.LEAST_LETTER
    is_known &= is_letter
    numbers = np.where(is_known, BEFORE_ANY + np.cumsum(is_known), OTHER_LETTER)
    index = np.where(is_letter, numbers[small], BOUNDARY)
    index[UNKNOWN] = BEFORE_ANY
    if index.max() >= LETTERS:
        raise ValueError(f"the alphabets have {index.max()} letters, and the tables room for {LETTERS}")
    return index


def _pair_shares(words: Words, index: Array) -> Array:
    used = int(index.max()) + 1
    letters = index[slots_of(" ".join(["", *words, ""]))]
    weights = np.repeat(list(words.values()), [len(word) + 1 for word in words])
    pairs = np.bincount(letters[:-1] * used + letters[1:], weights, used**2).astype(float)
    pairs[0] = 0
    return normalised(pairs).reshape(used, used)
