"""An encoding's three cheap tests: code ranges, punctuation and frequency. Each gives a cost."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memset

from hanenc_core.scan.hand_set import CONVINCING
from hanenc_core.scan.layout import BAD, BY_CODE_RANGES, BY_FREQUENCY, BY_PUNCTUATION, CHEAP_TESTS, MARK
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

ANY_BYTE: Final = 44  # log 256, in eighths of a nat

Scores: Any = cython.struct(
    costs=cython.sint[CHEAP_TESTS],
    count=cython.int,  # of characters; -1 for an encoding that was not tested
    wasted=cython.int,  # what the further bytes of undecodable characters cost
    fingerprint=cython.uint,  # equal where two encodings read the same text
)
ByteCounts: Any = cython.struct(
    counts=cython.ushort[128],
    distinct=cython.uchar[128],
    distinct_count=cython.int,
    ascii_cost=cython.int,
    size=cython.int,
)


@native
@cython.inline
def fingerprint_of(point: cython.uint) -> cython.uint:
    mixed: cython.uint = point * 0x61C88647
    return (mixed ^ mixed >> 15) * (point >= 0x80)


@native
def test_text(model: Model, text: cython.p_const_uint, starts: cython.p_const_ushort, count: cython.int) -> Scores:
    bad: cython.int = 0
    wasted: cython.int = 0
    marks: cython.int = 0
    frequency: cython.int = 0
    fingerprint: cython.uint = 0
    at: cython.int
    for at in range(count):
        slot: cython.uint = slot_of(text[at])
        frequency += model.frequency[slot]
        fingerprint += fingerprint_of(text[at])
        bad += slot == BAD
        wasted += (slot == BAD) * (starts[at + 1] - starts[at] - 1) * ANY_BYTE
        marks += (model.script[slot] == MARK) & (model.rarity[slot] < CONVINCING)
    return scores_of(bad * model.frequency[BAD], marks, frequency, count, wasted, fingerprint)


@native
def count_bytes(
    model: Model, data: cython.p_const_uchar, size: cython.int, out: cython.pointer[ByteCounts]
) -> cython.void:
    memset(out.counts, 0, cython.sizeof(out.counts))
    out.distinct_count, out.ascii_cost, out.size = 0, 0, size
    at: cython.int
    for at in range(size):
        if data[at] < 0x80:
            out.ascii_cost += model.frequency[data[at]]
            continue
        out.counts[data[at] - 0x80] += 1
        if out.counts[data[at] - 0x80] == 1:
            out.distinct[out.distinct_count] = data[at]
            out.distinct_count += 1


@native
def test_bytes(model: Model, encoding: cython.int, counted: cython.pointer[ByteCounts]) -> Scores:
    """In a single-byte encoding order makes no difference to these tests, so each high byte is looked up once."""
    bad: cython.int = 0
    frequency: cython.int = counted.ascii_cost
    fingerprint: cython.uint = 0
    at: cython.int
    for at in range(counted.distinct_count):
        slot: cython.uint = model.single_byte[encoding << 8 | counted.distinct[at]]
        count: cython.int = counted.counts[counted.distinct[at] - 0x80]
        frequency += count * model.frequency[slot]
        fingerprint += count * fingerprint_of(slot)
        bad += count * (slot == BAD)
    return scores_of(bad * model.frequency[BAD], 0, frequency, counted.size, 0, fingerprint)


@native
@cython.inline
def scores_of(
    bad: cython.int,
    marks: cython.int,
    frequency: cython.int,
    count: cython.int,
    wasted: cython.int,
    fingerprint: cython.uint,
) -> Scores:
    scores = cython.declare(Scores)
    scores.costs[BY_CODE_RANGES] = bad + wasted
    scores.costs[BY_PUNCTUATION] = bad + wasted - marks * CONVINCING
    scores.costs[BY_FREQUENCY] = frequency + wasted
    scores.count, scores.wasted, scores.fingerprint = count, wasted, fingerprint
    return scores
