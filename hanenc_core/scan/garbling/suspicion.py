"""Decides how close a look a passage needs, by three tests of rising cost. Clean text seldom passes the first."""

from typing import Final

import cython

from hanenc_core.scan.bytes.characters import is_undecodable
from hanenc_core.scan.bytes.decoding import without_bytes
from hanenc_core.scan.garbling.misreading import ANY_AT_ALL, Misreader, Query, utf8_lookalikes
from hanenc_core.scan.garbling.recoding import NO_MISREADING
from hanenc_core.scan.hand_set import SAMPLE, SUSPICIOUS
from hanenc_core.scan.layout import CJK_LANES, ENCODING_COUNT, FIRST_SINGLE_BYTE, GBK_ROLE, MARK, NEVER, REPLACEMENT
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

SOUND: Final = 0
ODD: Final = 1  # no misreading explains it, but it may be filler or nonsense
DAMAGED: Final = 2


@native
@cython.inline
def is_hole(point: cython.uint) -> cython.bint:
    return is_undecodable(point) or point == REPLACEMENT


@native
@cython.inline
def next_alarm(model: Model, text: cython.p_const_uint, at: cython.Py_ssize_t, count: cython.int) -> cython.int:
    """Where oddities first add up to an alarm, or a pair looks like UTF-8; `count` if nowhere."""
    oddity: cython.p_const_schar = model.oddity
    running: cython.int = 0
    before: cython.uint = slot_of(text[at - 1]) if at else 0
    while at < count:
        slot: cython.uint = slot_of(text[at])
        running += oddity[slot]
        running &= ~(running >> 31)  # max(running, 0), without a branch that would be mispredicted
        if running >= SUSPICIOUS or utf8_lookalikes(model, before, slot):
            break
        before = slot
        at += 1
    return at


@native
def chain_cost(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """The chain's cost in the language that it suits best; NEVER for one that no language has."""
    chain: cython.uint = model.chains.get(before << 16 | slot)
    cost: cython.int = NEVER
    lane: cython.int
    for lane in range(CJK_LANES if chain else 0):
        cost = min(cost, chain >> 8 * lane & 0xFF)
    return cost


@native
def oddity_in_context(model: Model, text: cython.p_const_uint, at: cython.int, count: cython.int) -> cython.int:
    """Rare characters that form a word, as in 玻璃, are not odd. Repeats get no credit: filler is made of them."""
    oddity: cython.int = model.oddity[slot_of(text[at])]
    second: cython.int
    for second in range(max(at, 1), min(at + 2, count)):
        before: cython.uint = slot_of(text[second - 1])
        slot: cython.uint = slot_of(text[second])
        if before != slot and model.script[before] >= MARK:
            oddity -= max(model.rarity[slot] - chain_cost(model, before, slot), 0)
    return oddity


@native
def stays_odd(model: Model, text: cython.p_const_uint, start: cython.int, end: cython.int) -> cython.bint:
    running: cython.int = 0
    at: cython.int
    for at in range(start, end):
        running = max(running + oddity_in_context(model, text, at, end), 0)
        if running >= SUSPICIOUS:
            return True
    return False


@native
def is_utf8_sequence(model: Model, text: cython.p_const_uint, at: cython.int, count: cython.int) -> cython.bint:
    """Whether a pair that ends here and looks like UTF-8 is a whole character of it. Russian дё is only two thirds."""
    pages: cython.int = utf8_lookalikes(model, slot_of(text[at - 1]), slot_of(text[at])) if at else 0
    following: cython.uint = slot_of(text[at + 1]) if at + 1 < count else REPLACEMENT
    if not pages or following == REPLACEMENT or pages & model.utf8_roles[following]:
        return pages != 0
    read: cython.int
    for read in range(FIRST_SINGLE_BYTE, ENCODING_COUNT):
        if pages & model.role_bits[read] and model.codes.get(read << 24 | text[at - 1]) < 0xE0:
            return True
    return pages & GBK_ROLE != 0


@native
def suspicion(misreader: Misreader, text: cython.p_const_uint, count: cython.int) -> cython.int:
    level: cython.int = SOUND
    done: cython.int = 0
    while True:
        alarm: cython.int = next_alarm(misreader.model, text, done, count)
        if alarm == count:
            return level
        start: cython.int = max(alarm - SAMPLE, done)
        done = min(alarm + SAMPLE, count)
        # A Han character inside a Latin word proves little alone, so the whole passage is searched for more.
        is_in_word: cython.bint = alarm > 0 and text[alarm - 1] < 0x80 and 0x4E00 <= text[alarm] < 0xA000
        if count_holes(text + start, done - start) or (is_in_word and misreader.model.utf8_roles[text[alarm]]):
            return DAMAGED
        if not is_utf8_sequence(misreader.model, text, alarm, count) and not stays_odd(
            misreader.model, text, start, done
        ):
            done = alarm + 1
            continue
        level = ODD
        start = max(start, alarm - SAMPLE // 2)
        while start and 0x80 <= text[start - 1] < 0x3000:  # Latin-1 garbling must be decoded from its first byte
            start -= 1
        start -= start > 0 and text[start - 1] < 0x80
        trial: Query = Query(ANY_AT_ALL, False, NO_MISREADING)
        if misreader.search(without_bytes(text + start, done - start), trial).number != NO_MISREADING:
            return DAMAGED


@native
def count_holes(text: cython.p_const_uint, count: cython.int) -> cython.int:
    holes: cython.int = 0
    at: cython.int
    for at in range(count):
        holes += is_hole(text[at])
    return holes
