"""Parts a stretch that joins texts with different faults, as where a page or a pipeline put them on one line.

A reader that is only akin to the true one also explains some parts of a stretch, and wrongly. So no part is repaired
until the document has shown two writers.
"""

from typing import Any

import cython

from hanenc_core.scan.garbling.matches import Line, Match
from hanenc_core.scan.garbling.noticing import Stretch, next_stretch
from hanenc_core.scan.garbling.recoding import writer_of
from hanenc_core.scan.hand_set import SHORT_LINE, SURE
from hanenc_core.scan.native import native

Parting: Any = cython.struct(
    writers=cython.ulonglong,  # a bit for each that the document has shown
    end=cython.p_const_uint,  # in the passage at hand, the end of the stretch that was parted
)


@native
@cython.inline
def note_writer(parting: cython.pointer[Parting], channel: cython.int) -> cython.void:
    parting.writers |= cython.cast(cython.ulonglong, 1) << writer_of(channel)


@native
@cython.inline
def has_two_writers(parting: cython.pointer[Parting]) -> cython.bint:
    return parting.writers & parting.writers - 1 != 0


@native
def is_allowed(
    parting: cython.pointer[Parting], line: cython.pointer[Line], found: Match, is_known: cython.bint
) -> cython.bint:
    """Whether a match may be taken, as far as parting goes. One that restores prose shows its writer."""
    if not parting.end or line.text.chars + found.first >= parting.end:
        return True
    if found.is_prose:
        note_writer(parting, found.channel)
    return (found.is_prose or is_known) and has_two_writers(parting)


@native
def part_stretch(
    parting: cython.pointer[Parting],
    line: cython.pointer[Line],
    stretch: Stretch,
    found: Match,
    is_believed: cython.bint,
) -> cython.int:
    """The space at which the line is to end instead; 0 if it stays whole."""
    seam: cython.int = 0
    if is_believed and has_two_writers(parting):
        seam = space_before(line, stretch, found.first)
    elif not is_believed and (found.surplus > SURE or has_two_writers(parting)):
        seam = middle_space(line, stretch)
    if seam and (not parting.end or parting.end < line.text.chars + stretch.last):
        parting.end = line.text.chars + stretch.last
    return seam


@native
def space_before(line: cython.pointer[Line], stretch: Stretch, first: cython.int) -> cython.int:
    """The space between a match and other garbage before it in the stretch; 0 if there is none."""
    at: cython.int = first - 1
    while at > stretch.first and line.text.chars[at] < 0x80 and line.text.chars[at] != ord(" "):
        at -= 1
    is_space: cython.bint = at > stretch.first and line.text.chars[at] == ord(" ")
    return at if is_space and next_stretch(line.stories, stretch.first, at, SURE).evidence else 0


@native
def middle_space(line: cython.pointer[Line], stretch: Stretch) -> cython.int:
    """The space nearest to its middle that leaves more than a short line on each side; 0 if there is none."""
    middle: cython.int = (stretch.first + stretch.last) // 2
    away: cython.int
    for away in range(middle - stretch.first - SHORT_LINE):
        if line.text.chars[middle - away] == ord(" "):
            return middle - away
        if line.text.chars[middle + away] == ord(" "):
            return middle + away
    return 0
