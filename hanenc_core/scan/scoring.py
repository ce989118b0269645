"""The cost of a text in each language, from character and two-character-chain probabilities."""

from typing import Final

import cython

from hanenc_core.scan.layout import (
    ALPHABET_LANES,
    ASCII_LETTER,
    BAD,
    CJK_LANES,
    CUT,
    HAN,
    LANES,
    LETTER,
    LETTERS,
    MARK,
    NAT,
    NEVER,
    SCRIPTS,
    SYMBOL,
)
from hanenc_core.scan.native import native
from hanenc_core.scan.tables import Model, slot_of

# Rules, alphabets, rows of emoji and unmodelled scripts are runs from one Unicode block: rare once, likely after.
REPEATED: Final = 3 * NAT
SAME_BLOCK: Final = 6 * NAT
FOREIGN: Final = 8 * NAT  # added to a CJK character in an alphabetic language
ZERO_BYTE: Final = 3 * NAT // 2
LANGUAGELESS_HANDICAP: Final = 4 * NAT
ANY_TWO_BYTES: Final = 8 * NAT  # about log 2048
ANY_CHARACTER: Final = 10 * NAT
ANY_LATIN1: Final = 5 * NAT  # about log 128

# Letters are scored without case. These pay for it, by what came before.
CAPITAL_STARTS_WORD: Final = 3 * NAT // 2
CAPITAL_AFTER_CAPITAL: Final = NAT
CAPITAL_AFTER_SMALL: Final = 7 * NAT
SMALL_AFTER_CAPITAL: Final = NAT // 2


@native
@cython.inline
def is_private(point: cython.uint) -> cython.bint:
    return 0xE000 <= point < 0xF900


@native
@cython.inline
def lone_cost(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """A character's cost in the language that it suits best, without chains."""
    cost: cython.int = model.rarity[slot]
    if (before | slot) == 0:
        return ZERO_BYTE  # a run of NUL is padding, and speaks neither for text nor for binary data
    if (before ^ slot) < 0x80 and slot >= 0xA0 and slot != BAD and slot != CUT:
        if slot == before + 1 or slot == before:
            return min(cost, REPEATED)
        if model.script[slot] == SYMBOL and slot >= 0x250 and not is_private(slot):
            return min(cost, SAME_BLOCK)
    return cost


@native
def frequency_cost(model: Model, text: cython.p_const_uint, count: cython.int) -> cython.int:
    total: cython.int = 0
    before: cython.uint = 0
    at: cython.int
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        total += lone_cost(model, before, slot)
        before = slot
    return total


@native
def languageless_cost(model: Model, text: cython.p_const_uint, count: cython.int) -> cython.int:
    """The text's cost as UTF-8 in no language: Latin-1 garbling, or the odd symbols of code and tables."""
    total: cython.int = LANGUAGELESS_HANDICAP
    at: cython.int
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        if slot < 0x80 or BAD <= slot <= CUT:
            total += model.rarity[slot]
        elif slot < 0x100 or model.utf8_roles[slot] & 1:
            total += ANY_LATIN1
        else:
            total += min(model.rarity[slot] + NAT, ANY_TWO_BYTES if slot < 0x800 else ANY_CHARACTER)
    return total


@native
@cython.inline
def add_script_costs(model: Model, before: cython.uint, slot: cython.uint, lanes: cython.p_sint) -> cython.void:
    """Adds the cost of going on in this character's script, and of picking it from that script."""
    transition: cython.p_const_uchar = (
        model.transition + (model.script[before] * SCRIPTS + model.script[slot]) * CJK_LANES
    )
    lane: cython.int
    for lane in range(CJK_LANES):
        lanes[lane] += transition[lane] + model.within_script[slot * CJK_LANES + lane]


@native
@cython.inline
def add_chain_costs(model: Model, before: cython.uint, slot: cython.uint, lanes: cython.p_sint) -> cython.void:
    chain: cython.uint = model.chains.get(before << 16 | slot) if model.script[before] >= MARK else 0
    lane: cython.int
    if chain:
        for lane in range(CJK_LANES):
            lanes[lane] += chain >> 8 * lane & 0xFF
    elif slot == before and model.script[slot] == MARK:
        for lane in range(CJK_LANES):
            lanes[lane] += REPEATED
    else:
        add_script_costs(model, before, slot, lanes)
        for lane in range(CJK_LANES):
            lanes[lane] += model.unchained[before * CJK_LANES + lane]


@native
@cython.inline
def add_letter_costs(model: Model, before: cython.uint, slot: cython.uint, lanes: cython.p_sint) -> cython.int:
    """Adds the pair's cost to each alphabetic language, and returns the cost of its case, which they share."""
    first: cython.int = model.letter[before]
    second: cython.int = model.letter[slot]
    row: cython.p_const_uchar = (
        model.letter_rows + model.letter_pairs[(first >> 1) * LETTERS + (second >> 1)] * ALPHABET_LANES
    )
    lane: cython.int
    for lane in range(ALPHABET_LANES):
        lanes[lane] += row[lane]
    if second & 1:
        return CAPITAL_AFTER_CAPITAL if first & 1 else CAPITAL_AFTER_SMALL if first else CAPITAL_STARTS_WORD
    return SMALL_AFTER_CAPITAL if second and first & 1 else 0


@native
def text_cost(model: Model, text: cython.p_const_uint, count: cython.int, handicaps: cython.p_const_sint) -> cython.int:
    """The text's cost in its likeliest language, each language starting from its handicap, if any are given.

    ASCII that follows ASCII costs the same in all languages, since it is as often markup as prose.
    """
    lanes = cython.declare(cython.sint[LANES])
    lane: cython.int
    for lane in range(LANES):
        lanes[lane] = handicaps[lane] if handicaps else 0
    shared: cython.int = 0
    alphabetic: cython.int = 0
    before: cython.uint = ord(" ")
    at: cython.int
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        script: cython.int = model.script[slot]
        if (before | slot) < 0x80 or script == SYMBOL:
            shared += lone_cost(model, before, slot)
            if script == SYMBOL and model.letter[before]:
                alphabetic += NAT
        else:
            add_chain_costs(model, before, slot, lanes)
            if script >= HAN:
                alphabetic += model.rarity[slot] + FOREIGN
            else:
                alphabetic += add_letter_costs(model, before, slot, lanes + CJK_LANES)
                if script != LETTER and script != ASCII_LETTER:
                    alphabetic += model.rarity[slot] if slot >= 0x80 else model.rarity[slot] - model.rarity[32]
        before = slot
    best: cython.int = NEVER
    for lane in range(CJK_LANES, LANES):
        best = min(best, lanes[lane])
    best += alphabetic
    for lane in range(CJK_LANES):
        best = min(best, lanes[lane])
    return shared + best
