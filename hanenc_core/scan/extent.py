"""Finds where a passage ends: with its element or attribute, at a long run of ASCII, or when it is full."""

from typing import Final

import cython

from hanenc_core.scan.ascii import is_control
from hanenc_core.scan.characters import ESCAPE
from hanenc_core.scan.findings import NEIGHBOURLY
from hanenc_core.scan.layout import PASSAGE
from hanenc_core.scan.native import native, native_class

STRIDE: Final = 32
TAIL: Final = 3  # ASCII bytes that stay with a passage: a trail byte, and a `??` that may stand for lost ones


@native
@cython.inline
def ends_passage(byte: cython.uchar, quote: cython.uchar, line_end: cython.uchar) -> cython.uchar:
    return (byte | 2 == ord(">")) | (byte == quote) | (byte == line_end)  # `<` and `>` differ in that bit


@native_class
class Extent:
    """What the last passage measured holds."""

    high_bytes: cython.int
    controls: cython.int

    @native
    def measure(
        self, data: cython.p_const_uchar, start: cython.int, size: cython.int, quote: cython.uchar, by_line: cython.bint
    ) -> cython.int:
        line_end: cython.uchar = ord("\n") if by_line else quote
        end: cython.int = min(size, start + PASSAGE)
        last: cython.Py_ssize_t = start
        at: cython.Py_ssize_t = start
        self.high_bytes = self.controls = 0
        while at < end and at - last < NEIGHBOURLY:
            stop: cython.Py_ssize_t = self.next_stop(data, at, end, quote, line_end)
            place: cython.Py_ssize_t = stop
            while place > at and data[place - 1] < 0x80:
                place -= 1
            last = place if place > at else last
            at = stop
            if at == end or ends_passage(data[at], quote, line_end):
                break
            if is_control(data[at]):
                if data[at] != ESCAPE:
                    self.controls += at == start or (data[at] | data[at - 1]) != 0  # padding counts once
                    last = at + 1
                at += 1
        if at == start + PASSAGE and not by_line:
            at = self.last_line_end(data, start, at)
        return min(at, last + TAIL)

    @native
    @cython.inline
    def next_stop(
        self,
        data: cython.p_const_uchar,
        at: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        quote: cython.uchar,
        line_end: cython.uchar,
    ) -> cython.Py_ssize_t:
        """Counts high bytes up to a control or the passage's end, but stops early after a stride that has none."""
        counted: cython.int = 0
        high: cython.uchar = 1
        offset: cython.int
        while end - at >= STRIDE and high:
            found: cython.uchar = 0
            in_stride: cython.uchar = 0
            for offset in range(STRIDE):  # branch-free, so that the C compiler vectorises it
                found |= ends_passage(data[at + offset], quote, line_end) | is_control(data[at + offset])
                in_stride += data[at + offset] >> 7
            if found:
                break
            at += STRIDE
            high = in_stride
            counted += high
        while high and at < end and not ends_passage(data[at], quote, line_end) | is_control(data[at]):
            counted += data[at] >> 7
            at += 1
        self.high_bytes += counted
        return at

    @native
    def last_line_end(self, data: cython.p_const_uchar, start: cython.int, end: cython.int) -> cython.int:
        """Cuts a full passage back to whole lines, if it has any."""
        dropped: cython.int = 0
        at: cython.int
        for at in range(end - 1, start, -1):
            if data[at] == ord("\n"):
                self.high_bytes -= dropped
                return at
            dropped += data[at] >> 7
        return end
