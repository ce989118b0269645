"""The cost of a text in each lane.

A character costs the step from the last character's class to its own, plus its choice within that class. Two-character
chains refine that for Chinese, Japanese and Korean, and pairs of letters for the alphabetic languages.
"""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.layout import ALPHABETIC_COLUMN, BAD, CJK_LANES, CLASSES, COLUMNS, LANES, LETTERS, MARK, NEVER
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native, prefetch

SLICE: Final = 32  # characters whose costs add up within 16 bits

# The parts of one character's cost after another. They are fetched first and added later, a row at a time.
Terms: Any = cython.struct(step=cython.uchar[COLUMNS], choice=cython.uchar[COLUMNS], chain=cython.uchar[COLUMNS])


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
def fetch_classes(
    model: Model, before: cython.size_t, slot: cython.size_t, terms: cython.pointer[Terms]
) -> cython.void:
    nothing: cython.ulonglong = 0  # copying it takes one instruction, where `memset` is a call
    step: cython.size_t = model.char_class[before] * CLASSES + model.char_class[slot]
    memcpy(terms.step, model.transition + step * COLUMNS, COLUMNS)
    memcpy(terms.choice, model.within_class + slot * COLUMNS, COLUMNS)
    memcpy(terms.chain, cython.address(nothing), COLUMNS)


@native
@cython.inline
def fetch_terms(model: Model, before: cython.size_t, slot: cython.size_t, terms: cython.pointer[Terms]) -> cython.void:
    """In the CJK columns, a chain takes the place of the classes."""
    nothing: cython.uint = 0
    fetch_classes(model, before, slot, terms)
    chain: cython.uint = model.chains.get(before << 16 | slot) if model.script[before] >= MARK else 0
    if chain:
        memcpy(terms.step, cython.address(nothing), CJK_LANES)
        memcpy(terms.choice, cython.address(nothing), CJK_LANES)
        memcpy(terms.chain, cython.address(chain), CJK_LANES)
    else:
        memcpy(terms.chain, model.unchained + before * CJK_LANES, CJK_LANES)


@native
@cython.inline
def cost_in(terms: cython.pointer[Terms], column: cython.Py_ssize_t) -> cython.short:
    return terms.step[column] + terms.choice[column] + terms.chain[column]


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
    befores = cython.declare(cython.uint[SLICE])
    slots = cython.declare(cython.uint[SLICE])
    expect_costs(model, text, count)
    before = slot_of(before)
    repeats: cython.int = 0
    kept: cython.int = 0
    at: cython.int
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        repeats = (
            repeats + 1 if slot == before and at and slot >= 0x80 and slot != BAD and text[at] == text[at - 1] else 0
        )
        befores[kept], slots[kept], before = before, slot, slot
        kept += repeats < 2  # a character's third in a row is no new evidence
    add_pair_costs(model, befores, slots, kept, lanes)


@native
def add_pair_costs(
    model: Model, befores: cython.p_const_uint, slots: cython.p_const_uint, count: cython.int, lanes: cython.p_sint
) -> cython.void:
    """Adds the costs of at most SLICE characters, each after another."""
    columns = cython.declare(cython.short[COLUMNS])
    terms = cython.declare(Terms[SLICE])
    letters = cython.declare(cython.ushort[LANES])
    rows = cython.declare(cython.p_const_uchar[SLICE])
    row_count: cython.int = 0
    lane: cython.int
    at: cython.int
    for lane in range(COLUMNS):
        columns[lane] = 0
    for lane in range(LANES):
        letters[lane] = 0
    for at in range(count):
        rows[row_count] = letter_row(model, befores[at], slots[at])
        prefetch(rows[row_count])
        row_count += model.letter[befores[at]] | model.letter[slots[at]] != 0
        fetch_terms(model, befores[at], slots[at], terms + at)
    for at in range(count):
        for lane in range(COLUMNS):
            columns[lane] += cost_in(terms + at, lane)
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
def first_lane_costing(lanes: cython.p_const_sint, cost: cython.int) -> cython.int:
    lane: cython.int = 0
    while lanes[lane] != cost:
        lane += 1
    return lane


@native
@cython.inline
def start_lanes(model: Model, encoding: cython.int, lanes: cython.p_sint) -> cython.void:
    """Each lane starts from how seldom the encoding holds it."""
    lane: cython.int
    for lane in range(LANES):
        lanes[lane] = model.affinity[encoding * LANES + lane]
