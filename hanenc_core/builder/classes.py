"""Sorts characters into classes, whose members stand in the same places in a text, and classes into scripts."""

import re
import unicodedata
from collections.abc import Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from hanenc_core.builder import assumptions
from hanenc_core.builder.codes import code_page_slots
from hanenc_core.builder.costs import Array
from hanenc_core.scan import layout
from hanenc_core.scan._compiled import slots_in
from hanenc_core.scan.layout import CLASSES, HAN, HANGUL, KANA, LETTER, MARK, SLOTS, SYMBOL

type Words = Mapping[str, float]
"""Each word's frequency, on any scale."""


class Case(Enum):
    SMALL = auto()
    CAPITAL = auto()
    NONE = auto()


class CharClass(NamedTuple):
    members: str
    """As between a regular expression's brackets. A character belongs to the first class that lists it."""
    script: int = SYMBOL
    categories: str = ""
    """Unicode's general categories, or their first letters, to which the members are limited."""
    case: Case | None = None
    """Set for letters, which the alphabetic languages score in pairs."""


_ALL = "\0-\uffff"


def _cased(members: str) -> tuple[CharClass, CharClass]:
    return CharClass(members, LETTER, "Lu Lt", Case.CAPITAL), CharClass(members, LETTER, "L", Case.SMALL)


def _uncased(members: str) -> CharClass:
    return CharClass(members, LETTER, "L M", Case.NONE)


_STAND_INS = (layout.EMOJI, layout.ASTRAL, layout.BAD, layout.CUT, layout.GAP, layout.SURROGATE, layout.UNKNOWN)
_SIGNS = (
    *("\xa0", "\xad", "£¢¥€\u20a0-\u20bf", "©", "®", "™", "°℃℉", "²³¹⁰-₟", "ªº", "µ", "¼-¾⅐-⅞", "×÷±", "¿¡", "§¶№"),
    *("´", "¨¯¸\u02c2-\u02df", "«‹", "»›", "¦¬ƒ", "\u2500-\u257f", "\u2580-\u259f", "\u2190-\u21ff", "\u2200-\u22ff"),
    *("※\u25a0-\u27bf\u2b00-\u2bff", "\u2160-\u217f\u2460-\u24ff\u3200-\u33ff", "\u3105-\u312f", "\ufe00-\ufe0f"),
    *("\ufffd", "\ue000-\uf8ff", *map(chr, _STAND_INS)),
)
_MARKS = (
    *("’", "‘", "“", "”", "‚„", "\u2010-\u2015", "…‥", "•·‧・", "†‡", "\u3000", "，、﹐﹑､", "。！？．｡", "：；"),
    *("（「『《〈【〔［｛｢", "）」』》〉】〕］｝｣"),
)
_UNCASED_BLOCKS = (
    *("\u0590-\u05ff", "\u0600-\u06ff", "\u0e00-\u0e7f", "\u0e80-\u0eff", "\u0f00-\u0fff", "\u1000-\u109f"),
    *("\u1200-\u139f", "\u1780-\u17ff", "\ufb50-\ufeff", "\u0530-\u058f", "\u10a0-\u10ff\u1c90-\u1cbf"),
    *("\u0250-\u02ff", "\u0700-\u074f", "\u0780-\u07bf", "\u07c0-\u07ff", "\u1800-\u18af", "\u2d30-\u2d7f"),
    *(f"{chr(start)}-{chr(start + 0x7F)}" for start in range(0x0900, 0x0E00, 0x80)),  # the scripts of India
)

CHAR_CLASSES = (
    # The ranking leaves words out, so which of these comes before a word says nothing.
    CharClass("\t-\r -/:->", layout.ASCII_MARK),
    CharClass("?", layout.ASCII_MARK),
    CharClass("0-9", layout.DIGIT),
    CharClass("a-z", layout.ASCII_LETTER, case=Case.SMALL),
    CharClass("A-Z", layout.ASCII_LETTER, case=Case.CAPITAL),
    CharClass("!-~", layout.ASCII_MARK),
    *map(CharClass, ("\0", "\x1b", "\x01-\x7f", "\x80-\x9f", *_SIGNS)),
    *(CharClass(members, MARK) for members in _MARKS),
    CharClass("０-９", layout.FULL_WIDTH),
    CharClass("Ａ-Ｚａ-ｚ", layout.FULL_WIDTH),
    CharClass(f"\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff{chr(layout.ASTRAL_HAN)}", HAN),
    CharClass("\u2016-\u2027\u3001-\u301f\ufe30-\ufe6b\uff01-\uff65\uffe0-\uffe6", MARK),
    CharClass("\u3041-\u309f", KANA),
    CharClass("\u30a1-\u30ff", KANA),
    CharClass("\uff66-\uff9f", KANA, case=Case.NONE),
    CharClass("\uac00-\ud7a3", HANGUL),
    CharClass("\u3131-\u318e", HANGUL),
    *(CharClass(jamo, HANGUL) for jamo in ("\u1100-\u115f", "\u1160-\u11a7", "\u11a8-\u11ff")),
    *_cased("\xc0-\u024f\u1e00-\u1eff"),
    *_cased("\u0370-\u03ff\u1f00-\u1fff"),
    *_cased("\u0400-\u052f"),
    _uncased("\u0300-\u036f"),
    *map(_uncased, _UNCASED_BLOCKS),
    _uncased(_ALL),
    *(CharClass(_ALL, categories=categories) for categories in ("Nd", "P", "Cf", "Z", "S N", "")),
)


@cache
def class_table() -> Array:
    """Each slot's class."""
    assert len(CHAR_CLASSES) <= layout.NOT_JAPANESE
    everything = "".join(map(chr, range(SLOTS)))
    table = np.zeros(SLOTS, np.uint8)
    for number, char_class in reversed(list(enumerate(CHAR_CLASSES))):
        categories = tuple(char_class.categories.split()) or ""
        members = re.findall(f"[{char_class.members}]", everything)
        table[[ord(char) for char in members if unicodedata.category(char).startswith(categories)]] = number
    return table


@cache
def script_table() -> Array:
    table = np.array([char_class.script for char_class in CHAR_CLASSES], np.uint8)[class_table()]
    table[list(b" \t\n\v\f\r")] = layout.SPACE
    return table


def classes_in(*cases: Case) -> Array:
    """Whether each class holds letters of these cases."""
    return np.isin(np.arange(CLASSES), [number for number, row in enumerate(CHAR_CLASSES) if row.case in cases])


def slots_of(text: str) -> Array:
    return np.frombuffer(slots_in(text), np.uint32)


def within_classes(weights: Array) -> Array:
    """Weights by slot, scaled to sum to one in each class."""
    return np.asarray(weights / np.maximum(class_sums(weights), 1e-300)[class_table()])


def class_sums(weights: Array) -> Array:
    return np.bincount(class_table(), weights, CLASSES)


@cache
def unseen_weights() -> Array:
    weights = np.full(SLOTS, assumptions.UNSEEN_WEIGHT)
    for codec, weight in assumptions.WEIGHT_IN_CHARSET.items():
        weights += weight * np.array([bool(chr(slot).encode(codec, "ignore")) for slot in range(SLOTS)])
    is_needed = classes_in(Case.SMALL)[class_table()] | (class_table() == class_table()[ord("═")])
    weights[code_page_slots()] += assumptions.WEIGHT_IN_A_CODE_PAGE * is_needed[code_page_slots()]
    weights[layout.ASTRAL_HAN] = assumptions.ASTRAL_HAN_IN_USE * assumptions.WEIGHT_IN_CHARSET["big5hkscs"]
    return weights


@cache
def member_shares() -> Array:
    """The share of its slot that a character has."""
    shares = np.ones(SLOTS)
    shares[layout.EMOJI] /= assumptions.EMOJI_IN_USE
    shares[layout.ASTRAL_HAN] /= assumptions.ASTRAL_HAN_IN_USE
    shares[layout.ASTRAL] /= assumptions.ASTRAL_IN_USE
    shares[layout.SURROGATE] /= assumptions.SURROGATES_IN_USE
    return shares
