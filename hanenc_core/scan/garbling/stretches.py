"""What an odd stretch is made of, which says whether it is worth naming or reporting."""

import cython

from hanenc_core.scan.bytes.ascii import is_letter
from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.garbling.matches import Line
from hanenc_core.scan.garbling.noticing import Stretch, is_filler
from hanenc_core.scan.garbling.stories import evidence_at, is_hole
from hanenc_core.scan.hand_set import WORTH_RANKING
from hanenc_core.scan.layout import REPLACEMENT
from hanenc_core.scan.native import native


@native
def undoable_evidence(line: cython.pointer[Line], stretch: Stretch) -> cython.int:
    """U+FFFD proves damage, but no channel brings anything back from it."""
    evidence: cython.int = stretch.evidence
    at: cython.int
    for at in range(stretch.first, stretch.last):
        evidence -= evidence_at(line.stories, at) * (line.text.chars[at] == REPLACEMENT)
    return max(evidence, 0)


@native
def is_slight(text: Text, stretch: Stretch, is_wary: cython.bint) -> cython.bint:
    """Whether it is no more than the rare characters that any CJK text has."""
    if text.chars[stretch.first] < 0x2E80 and stretch.first and is_letter(min(text.chars[stretch.first - 1], 0x80)):
        return False
    at: cython.int
    for at in range(stretch.first, stretch.last):
        if 0x80 <= text.chars[at] < 0x2000 or is_letter(min(text.chars[at], 0x80)) or is_hole(text.chars[at]):
            return False
    return stretch.evidence < WORTH_RANKING // (1 + is_wary)


@native
def is_spelling(text: Text, stretch: Stretch) -> cython.bint:
    """Whether it is accented small letters amid plain ones, as in a language that the model does not list."""
    at: cython.int
    for at in range(stretch.first, stretch.last):
        point: cython.uint = text.chars[at]
        if at > 1 and not point and not text.chars[at - 2] and text.chars[at - 1]:
            return False  # UTF-16
        if point < 0x80 or 0x2018 <= point <= 0x201E:
            continue
        before: cython.uint = text.chars[at - 1] if at else 0
        after: cython.uint = text.chars[at + 1] if at + 1 < text.count else 0
        is_small: cython.bint = 0xE0 <= point <= 0xFF and point != 0xF7
        if not is_small or not (is_letter(min(before, 0x80)) or is_letter(min(after, 0x80))):
            return False
    return True


@native
def is_all_odd(line: Line) -> cython.bint:
    """A fault that spares most of a line's characters beyond ASCII is no fault."""
    odds: cython.int = 0
    at: cython.int
    for at in range(line.text.count):
        odds += line.stories.odds[at] * (line.text.chars[at] >= 0x80)
    return odds > 0


@native
def has_holes(text: Text, stretch: Stretch) -> cython.bint:
    """Whether bytes are missing there, or it is filler. Those have kinds of their own."""
    at: cython.int
    for at in range(stretch.first, stretch.last):
        if (is_hole(text.chars[at]) and text.chars[at] >= 0xA0) or (
            at > stretch.first + 1 and is_filler(text.chars, at) and text.chars[at - 1] == text.chars[at]
        ):
            return True
    return False
