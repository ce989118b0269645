"""What a text costs as sound text, roughly and in full."""

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.bytes.repeats import drop_repeats
from hanenc_core.scan.hand_set import REPEATED, SAME_BLOCK
from hanenc_core.scan.layout import BAD, CUT, GARBLED_LANE, LANES, NEVER, SYMBOL, TEXT
from hanenc_core.scan.model.scoring import add_costs, least_cost, start_lanes
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native


@native
@cython.inline
def is_private(point: cython.uint) -> cython.bint:
    return 0xE000 <= point < 0xF900


@native
@cython.inline
def lone_cost(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """A character's cost in the language that it suits best, without chains."""
    cost: cython.int = model.rarity[slot]
    if (before ^ slot) < 0x80 and slot >= 0xA0 and slot != BAD and slot != CUT:
        if slot == before + 1 or slot == before:
            return min(cost, REPEATED)
        if model.script[slot] == SYMBOL and slot >= 0x250 and not is_private(slot):
            return min(cost, SAME_BLOCK)
    return cost


@native
def frequency_cost(model: Model, text: cython.p_const_uint, count: cython.int) -> cython.int:
    fresh = cython.declare(cython.uint[2 * TEXT])
    total: cython.int = 0
    at: cython.int
    for at in range(copy_without_repeats(text, count, fresh)):
        total += lone_cost(model, slot_of(fresh[at - 1]) if at else 0, slot_of(fresh[at]))
    return total


@native
def text_cost(model: Model, text: cython.p_const_uint, count: cython.int, encoding: cython.int) -> cython.int:
    """Its cost in the likeliest language that the encoding holds."""
    fresh = cython.declare(cython.uint[2 * TEXT])
    lanes = cython.declare(cython.sint[LANES])
    start_lanes(model, encoding, lanes)
    lanes[GARBLED_LANE] = NEVER
    add_costs(model, ord(" "), fresh, copy_without_repeats(text, count, fresh), lanes)
    return least_cost(lanes)


@native
def copy_without_repeats(text: cython.p_const_uint, count: cython.int, fresh: cython.p_uint) -> cython.int:
    memcpy(fresh, text, count * cython.sizeof(cython.uint))
    return drop_repeats(fresh, count)
