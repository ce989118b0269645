"""What Unicode and the legacy character sets say about each character, before any text is counted."""

import unicodedata
from functools import cache

import numpy as np

from hanenc_core.builder.costs import Array
from hanenc_core.scan import layout
from hanenc_core.scan.layout import SLOTS

_RANGES = (
    (layout.HAN, 0x3400, 0x4DBF),
    (layout.HAN, 0x4E00, 0x9FFF),
    (layout.HAN, 0xF900, 0xFAFF),
    (layout.MARK, 0x2010, 0x2027),
    (layout.MARK, 0x3000, 0x301F),
    (layout.MARK, 0xFE30, 0xFE6B),
    (layout.MARK, 0xFF01, 0xFF5E),
    (layout.FULL_WIDTH, 0xFF10, 0xFF19),
    (layout.FULL_WIDTH, 0xFF21, 0xFF3A),
    (layout.FULL_WIDTH, 0xFF41, 0xFF5A),
    (layout.HAN, 0x3005, 0x3007),
    (layout.HAN, layout.ASTRAL_HAN, layout.ASTRAL_HAN),
    (layout.HIRAGANA, 0x3041, 0x309F),
    (layout.KATAKANA, 0x30A1, 0x30FF),
    (layout.MARK, 0x30FB, 0x30FB),
    (layout.MARK, 0x00B7, 0x00B7),
    (layout.HALF_WIDTH_KANA, 0xFF61, 0xFF9F),
    (layout.HANGUL, 0x3131, 0x318E),
    (layout.HANGUL, 0xAC00, 0xD7A3),
)


@cache
def script_table(letters: str) -> Array:
    """Each slot's script. `letters` are those of the modelled alphabets, in small letters."""
    table = np.full(SLOTS, layout.SYMBOL, np.uint8)
    for script, first, last in _RANGES:
        table[first : last + 1] = script
    for char in letters + "".join(capitals_of(letters)):
        table[ord(char)] = layout.LETTER
    for byte in range(0x21, 0x7F):
        char = chr(byte)
        table[byte] = layout.ASCII_LETTER if char.isalpha() else layout.DIGIT if char.isdigit() else layout.ASCII_MARK
    table[list(b" \t\n\v\f\r")] = layout.SPACE
    return table


def capitals_of(letters: str) -> dict[str, str]:
    """Each capital, with its small letter."""
    capitals = {small.upper(): small for small in letters if len(small.upper()) == 1 and small.upper() != small}
    return capitals | {"I": "i", "İ": "ı", "Σ": "σ"}  # İ goes with the other letter that only Turkish has


def slots_of(text: str) -> Array:
    """Astral characters share their slots, so counting them there would make each as common as all together."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.where(points < SLOTS, points, 0).astype(np.uint32)


@cache
def in_charset(codec: str) -> Array:
    return np.array([bool(chr(slot).encode(codec, "ignore")) for slot in range(SLOTS)])


@cache
def unseen_weights() -> Array:
    """How to share out probability among characters that no text showed: national standards chose the useful ones."""
    standards = sum(in_charset(codec).astype(int) for codec in ("gb2312", "big5", "shift_jis", "euc_kr"))
    weights = 0.1 + in_charset("gbk") * 0.4 + in_charset("big5hkscs") * 1.0 + standards * 2.0
    weights[layout.ASTRAL_HAN] = 1
    weights[0xFF10:0xFF1A] *= 8  # of the full-width forms, digits are the most used
    return np.asarray(weights)


def symbol_floors() -> Array:
    """The most nats that a symbol costs, by its Unicode category; counted text can only lower it."""
    by_category = {"Cc": 19, "Cn": 22, "Co": 17, "Cs": 22, "Cf": 12, "Zs": 10, "Sk": 13}
    floors = np.array([by_category.get(unicodedata.category(chr(slot)), 13.5) for slot in range(SLOTS)])
    is_plain = floors == 13.5
    floors[is_plain & (unseen_weights() > 2)] = 12.5
    floors[is_plain & in_charset("cp1252")] = 11
    floors[list(map(ord, "€£¥\xa0©®°"))] = 9  # everyday signs that the counted manuals seldom use
    floors[0x3105:0x312A] = 10  # Bopomofo
    floors[:0x80] = np.minimum(floors[:0x80], 14)
    floors[[layout.EMOJI, layout.ASTRAL, layout.BAD, layout.CUT, layout.GAP]] = 10, 17, 18, 14, 8
    floors[[0x1B, 0xFEFF, 0xFE0F, 0x200D, layout.REPLACEMENT]] = 7, 10, 6, 8, 8
    return floors
