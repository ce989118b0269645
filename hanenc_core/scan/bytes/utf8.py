"""Follows the shape of UTF-8, which other encodings keep up only by accident and not for long."""

from typing import Final

import cython

from hanenc_core.scan.native import native

BROKEN: Final = -1


@native
@cython.inline
def follow_utf8(pending: cython.int, byte: cython.uchar) -> cython.int:
    """How many continuation bytes are due after this byte, or BROKEN."""
    if pending:
        return pending - 1 if pending > 0 and byte & 0xC0 == 0x80 else BROKEN
    return 0 if byte < 0x80 else 1 + (byte >= 0xE0) + (byte >= 0xF0) if 0xC2 <= byte <= 0xF4 else BROKEN


@native
@cython.inline
def is_utf8(data: cython.p_const_uchar, size: cython.int) -> cython.bint:
    pending: cython.int = 0
    at: cython.int = 0
    while at < size and pending != BROKEN:
        pending = follow_utf8(pending, data[at])
        at += 1
    return pending == 0


@native
def has_utf8_word(data: cython.p_const_uchar, size: cython.int) -> cython.bint:
    """Whether three characters in a row have the shape of two-byte UTF-8, or two that of three-byte."""
    found: cython.uchar = 0
    at: cython.Py_ssize_t
    for at in range(size - 5):  # branch-free, so that the C compiler vectorises it
        outer: cython.uchar = (data[at] >= 0xC2) & (data[at + 1] & 0xC0 == 0x80) & (data[at + 5] & 0xC0 == 0x80)
        in_twos: cython.uchar = (data[at + 2] >= 0xC2) & (data[at + 3] & 0xC0 == 0x80) & (data[at + 4] >= 0xC2)
        in_threes: cython.uchar = (data[at + 2] & 0xC0 == 0x80) & (data[at + 3] >= 0xE0) & (data[at + 4] & 0xC0 == 0x80)
        found |= outer & (in_twos | in_threes)
    return found
