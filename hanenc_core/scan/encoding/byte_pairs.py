"""Splits a window's evidence for the single-byte encodings, which differ only on the pairs that have a high byte."""

from typing import Any

import cython
from cython.cimports.libc.string import memset

from hanenc_core.scan.layout import BAD, LANES, NEVER, TEXT
from hanenc_core.scan.model.scoring import SLICE, add_pair_costs
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

BytePairs: Any = cython.struct(
    count=cython.int,  # of those that have a high byte; -1 until they are needed
    befores=cython.uchar[TEXT],
    afters=cython.uchar[TEXT],
    is_third=cython.uchar[TEXT],  # the byte stands there for the third time in a row, or more
    ascii_costs=cython.sint[LANES],  # of all the others
)


@native
def split_pairs(
    model: Model, data: cython.p_const_uchar, size: cython.int, pairs: cython.pointer[BytePairs]
) -> cython.void:
    befores = cython.declare(cython.uint[TEXT])
    afters = cython.declare(cython.uint[TEXT])
    before: cython.uchar = ord(" ")
    run: cython.int = 0
    high: cython.int = 0
    at: cython.int
    for at in range(size):  # branch-free, as the processor would guess wrong at each high byte
        run = (run + 1) * (data[at] == before)
        befores[at - high], afters[at - high] = before, data[at]
        pairs.befores[high], pairs.afters[high], pairs.is_third[high] = before, data[at], run > 1
        high += (before | data[at]) >> 7
        before = data[at]
    memset(pairs.ascii_costs, 0, cython.sizeof(pairs.ascii_costs))
    for at in range(0, size - high, SLICE):
        add_pair_costs(model, befores + at, afters + at, min(size - high - at, SLICE), pairs.ascii_costs)
    pairs.count = high


@native
@cython.inline
def add_slice_of_pairs(
    model: Model, encoding: cython.int, pairs: cython.pointer[BytePairs], start: cython.int, lanes: cython.p_sint
) -> cython.void:
    befores = cython.declare(cython.uint[SLICE])
    slots = cython.declare(cython.uint[SLICE])
    table: cython.p_const_ushort = model.single_byte + (encoding << 8)
    count: cython.int = 0
    at: cython.int
    for at in range(start, min(start + SLICE, pairs.count)):
        befores[count], slots[count] = table[pairs.befores[at]], table[pairs.afters[at]]
        count += (not pairs.is_third[at]) | (slots[count] == BAD)
    add_pair_costs(model, befores, slots, count, lanes)


@native
@cython.inline
def least_so_far(pairs: cython.pointer[BytePairs], done: cython.int, lanes: cython.p_const_sint) -> cython.int:
    """The best lane's cost after that many pairs, with as large a share of the ASCII ones."""
    share: cython.double = cython.cast(cython.double, done) / pairs.count
    least: cython.int = NEVER
    lane: cython.int
    for lane in range(LANES):
        least = min(least, lanes[lane] + cython.cast(cython.int, pairs.ascii_costs[lane] * share))
    return least
