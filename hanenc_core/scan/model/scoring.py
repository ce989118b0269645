"""The cost of a text in each lane.

A character costs the step from the last character's class to its own, plus its choice within that class. Two-character
chains refine that for Chinese, Japanese and Korean, and pairs of letters for the alphabetic languages.
"""

from typing import Final

import cython

from hanenc_core.scan.layout import ALPHABETIC_COLUMN, BAD, CJK_LANES, CLASSES, COLUMNS, LANES, LETTERS, MARK, NEVER
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native, prefetch

SLICE: Final = 32  # characters whose costs add up within 16 bits


@native
@cython.inline
def expect_costs(model: Model, text: cython.p_const_uint, count: cython.int) -> cython.void:
    """CJK text has its costs all over several megabytes. Asked for together, they come many times sooner."""
    at: cython.Py_ssize_t
    for at in range(1, count):
        if text[at - 1] >= 0x2000:
            model.chains.expect(text[at - 1] << 16 | text[at] & 0xFFFF)
            prefetch(model.within_class + (text[at] & 0xFFFF) * COLUMNS)
            prefetch(model.unchained + (text[at] & 0xFFFF) * CJK_LANES)


@native
@cython.inline
def add_class_costs(
    model: Model, before: cython.uint, slot: cython.uint, first: cython.int, last: cython.int, columns: cython.p_sint
) -> cython.void:
    step: cython.p_const_uchar = (
        model.transition + (model.char_class[before] * CLASSES + model.char_class[slot]) * COLUMNS
    )
    choice: cython.p_const_uchar = model.within_class + slot * COLUMNS
    column: cython.int
    for column in range(first, last):
        columns[column] += step[column] + choice[column]


@native
@cython.inline
def add_cjk_costs(model: Model, before: cython.uint, slot: cython.uint, lanes: cython.p_sint) -> cython.void:
    chain: cython.uint = model.chains.get(before << 16 | slot) if model.script[before] >= MARK else 0
    lane: cython.int
    if chain:
        for lane in range(CJK_LANES):
            lanes[lane] += chain >> 8 * lane & 0xFF
    else:
        add_class_costs(model, before, slot, 0, CJK_LANES, lanes)
        for lane in range(CJK_LANES):
            lanes[lane] += model.unchained[before * CJK_LANES + lane]


@native
@cython.inline
def letter_row(model: Model, before: cython.uint, slot: cython.uint) -> cython.p_const_uchar:
    """What this pair adds in each alphabetic lane."""
    return model.letter_rows + model.letter_pairs[model.letter[before] * LETTERS + model.letter[slot]] * LANES


@native
def add_slice_costs(
    model: Model, before: cython.uint, text: cython.p_const_uint, count: cython.int, lanes: cython.p_sint
) -> cython.void:
    """Adds the costs of at most SLICE characters."""
    columns = cython.declare(cython.sint[COLUMNS])
    letters = cython.declare(cython.ushort[LANES])
    rows = cython.declare(cython.p_const_uchar[SLICE])
    row_count: cython.int = 0
    lane: cython.int
    at: cython.int
    for lane in range(COLUMNS):
        columns[lane] = 0
    for lane in range(LANES):
        letters[lane] = 0
    expect_costs(model, text, count)
    before = slot_of(before)
    repeats: cython.int = 0
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        if slot == before and at and slot >= 0x80 and slot != BAD and text[at] == text[at - 1]:
            repeats += 1
            if repeats > 1:  # a character's third in a row is no new evidence
                continue
        else:
            repeats = 0
        add_cjk_costs(model, before, slot, columns)
        add_class_costs(model, before, slot, CJK_LANES, COLUMNS, columns)
        rows[row_count] = letter_row(model, before, slot)
        prefetch(rows[row_count])
        row_count += model.letter[before] | model.letter[slot] != 0
        before = slot
    for at in range(row_count):  # by now they have come from memory
        for lane in range(LANES):
            letters[lane] += rows[at][lane]
    for lane in range(COLUMNS):
        lanes[lane] += columns[lane]
    for lane in range(COLUMNS, LANES):
        lanes[lane] += columns[ALPHABETIC_COLUMN] + letters[lane]


@native
def add_costs(
    model: Model, before: cython.uint, text: cython.p_const_uint, count: cython.int, lanes: cython.p_sint
) -> cython.void:
    at: cython.int
    for at in range(0, count, SLICE):
        add_slice_costs(model, text[at - 1] if at else before, text + at, min(count - at, SLICE), lanes)


@native
@cython.inline
def least_cost(lanes: cython.p_const_sint) -> cython.int:
    least: cython.int = NEVER
    lane: cython.int
    for lane in range(LANES):
        least = min(least, lanes[lane])
    return least


@native
@cython.inline
def start_lanes(model: Model, encoding: cython.int, lanes: cython.p_sint) -> cython.void:
    """Each lane starts from how seldom the encoding holds it."""
    lane: cython.int
    for lane in range(LANES):
        lanes[lane] = model.affinity[encoding * LANES + lane]
