"""Finds where a passage ends: with its element or attribute, at a long run of ASCII, or when it is full."""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.ascii import is_control, is_telling
from hanenc_core.scan.bytes.characters import NO_CHAR
from hanenc_core.scan.hand_set import NEIGHBOURLY
from hanenc_core.scan.layout import PASSAGE
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native
from hanenc_core.scan.spans import Block
from hanenc_core.scan.syntax.escapes import escaped_char
from hanenc_core.scan.syntax.markup import Markup

STRIDE: Final = 32
TAIL: Final = 3  # ASCII bytes that stay with a passage: a trail byte, and a `??` that may stand for lost ones

Extent: Any = cython.struct(
    end=cython.int, high_bytes=cython.int, controls=cython.int, escapes=cython.int, is_full=cython.bint
)


@native
@cython.inline
def ends_passage(byte: cython.uchar, closer: cython.uchar, line_end: cython.uchar) -> cython.uchar:
    return (byte | 2 == ord(">")) | (byte == closer) | (byte == line_end)  # `<` and `>` differ in that bit


@native
def measure(model: Model, markup: Markup, block: Block, start: cython.int, by_line: cython.bint) -> Extent:
    data: cython.p_const_uchar = block.data
    closer: cython.uchar = markup.closer()
    escape: cython.uchar = markup.escape()
    line_end: cython.uchar = ord("\n") if by_line else closer
    end: cython.int = min(block.size, start + PASSAGE)
    extent: Extent = Extent(0, 0, 0, 0, False)
    last: cython.Py_ssize_t = start  # just past the last character that is not ASCII
    at: cython.Py_ssize_t = start
    while at < end and at - last < NEIGHBOURLY:
        stop: cython.Py_ssize_t = next_stop(data, at, end, closer, line_end, escape, cython.address(extent.high_bytes))
        place: cython.Py_ssize_t = stop
        while place > at and data[place - 1] < 0x80:
            place -= 1
        last = place if place > at else last
        at = stop
        if at == end or ends_passage(data[at], closer, line_end):
            break
        if is_control(data[at]):
            if is_telling(data[at]):
                extent.controls += at == start or (data[at] | data[at - 1]) != 0  # padding counts once
                last = at + 1
            at += 1
        elif data[at] == escape:
            taken: cython.uint = escaped_char(model, data + at, block.size - at)
            if at + (taken >> 24) > end:
                end = at
                break
            at += max(taken >> 24, 1)
            extent.escapes += taken & NO_CHAR >= 0x80
            last = at if taken & NO_CHAR >= 0x80 else last
    extent.is_full = at == end and end < block.size and at <= last + TAIL
    if at == start + PASSAGE and not by_line:
        at = last_line_end(data, start, at, cython.address(extent.high_bytes))
    extent.is_full &= at == end
    extent.end = min(at, last + TAIL)
    return extent


@native
@cython.inline
def next_stop(
    data: cython.p_const_uchar,
    at: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    closer: cython.uchar,
    line_end: cython.uchar,
    escape: cython.uchar,
    high_bytes: cython.p_sint,
) -> cython.Py_ssize_t:
    """Counts high bytes up to a control, an escape or the passage's end. Stops early after a stride that has none."""
    counted: cython.int = 0
    high: cython.uchar = 1
    offset: cython.int
    while end - at >= STRIDE and high and data[at] != escape:
        found: cython.uchar = 0
        in_stride: cython.uchar = 0
        for offset in range(STRIDE):  # branch-free, so that the C compiler vectorises it
            byte: cython.uchar = data[at + offset]
            found |= ends_passage(byte, closer, line_end) | is_control(byte) | (byte == escape)
            in_stride += byte >> 7
        if found:
            break
        at += STRIDE
        high = in_stride
        counted += high
    while (
        high and at < end and not ends_passage(data[at], closer, line_end) | is_control(data[at]) | (data[at] == escape)
    ):
        counted += data[at] >> 7
        at += 1
    high_bytes[0] += counted
    return at


@native
def last_line_end(
    data: cython.p_const_uchar, start: cython.int, end: cython.int, high_bytes: cython.p_sint
) -> cython.int:
    """Cuts a full passage back to whole lines, if it has any."""
    dropped: cython.int = 0
    at: cython.int
    for at in range(end - 1, start, -1):
        if data[at] == ord("\n"):
            high_bytes[0] -= dropped
            return at
        dropped += data[at] >> 7
    return end
