"""What the ASCII words in a window say about its language."""

from typing import Final

import cython

from hanenc_core.scan.ascii import is_letter
from hanenc_core.scan.layout import (
    ALPHABET_LANES,
    CJK_LANES,
    LETTERS,
    NAT,
    NEVER,
)
from hanenc_core.scan.native import native
from hanenc_core.scan.scoring import add_letter_costs
from hanenc_core.scan.tables import Model

QUOTED_LETTER: Final = 2  # what each Latin letter nearby costs a language of another script
CONTEXT_CAP: Final = 12 * NAT


@native
def add_context(model: Model, data: cython.p_const_uchar, size: cython.int, handicaps: cython.p_sint) -> cython.void:
    """Handicaps each Latin-script language by how badly it explains the ASCII words near the other bytes.

    One accented letter can't tell French è from Czech č; the words around it can.
    """
    lanes = cython.declare(cython.sint[ALPHABET_LANES])
    lane: cython.int
    for lane in range(ALPHABET_LANES):
        lanes[lane] = 0
    start: cython.int = 0
    bits: cython.int = 0
    quoted: cython.int = 0
    end: cython.int
    at: cython.int
    for end in range(size + 1):
        if end < size and data[end] not in b"<>=\n{}":
            bits |= data[end]
            continue
        for at in range(start + 1, end if bits >= 0x80 else 0):
            if (data[at - 1] | data[at]) < 0x80 and (is_letter(data[at - 1]) or is_letter(data[at])):
                add_letter_costs(model, data[at - 1], data[at], lanes)
                quoted += QUOTED_LETTER
        start, bits = end + 1, 0
    best: cython.int = NEVER
    for lane in range(ALPHABET_LANES):
        best = min(best, lanes[lane])
    word_starts_with_a: cython.p_const_uchar = (
        model.letter_rows + model.letter_pairs[model.letter[ord("a")] >> 1 & LETTERS - 1] * ALPHABET_LANES
    )
    for lane in range(ALPHABET_LANES):
        is_latin: cython.bint = word_starts_with_a[lane] < 5 * NAT
        handicaps[CJK_LANES + lane] = min((lanes[lane] - best) * 3 // 4 if is_latin else quoted, CONTEXT_CAP)
