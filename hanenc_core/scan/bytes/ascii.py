"""Byte classes, and the skip over plain ASCII that most of a web page takes."""

from typing import Final

import cython
from cython.cimports.libc.string import memchr, memcpy

from hanenc_core.scan.native import native, trailing_zeros

ESCAPE: Final = 0x1B
VECTOR: Final = 16


@native
@cython.inline
def is_control(byte: cython.uchar) -> cython.bint:
    return (byte < 0x20) & (cython.cast(cython.uchar, byte - 9) > 4)


@native
@cython.inline
def is_telling(byte: cython.uchar) -> cython.bint:
    """Whether it is foreign to plain ASCII text. Terminals' colour codes are not."""
    return (byte >= 0x80) | (is_control(byte) & (byte != ESCAPE))


@native
@cython.inline
def is_letter(byte: cython.uchar) -> cython.bint:
    return cython.cast(cython.uchar, (byte | 0x20) - ord("a")) < 26


@native
@cython.inline
def is_digit(byte: cython.uchar) -> cython.bint:
    return cython.cast(cython.uchar, byte - ord("0")) < 10


@native
@cython.inline
def lower(byte: cython.uchar) -> cython.uchar:
    return byte | is_letter(byte) << 5


@native
@cython.inline
def find_byte(
    data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t, byte: cython.uchar
) -> cython.Py_ssize_t:
    found: cython.p_const_uchar = cython.cast(cython.p_const_uchar, memchr(data + at, byte, end - at))
    return found - data if found else end


@native
@cython.inline
def first_mark(marks: cython.p_const_uchar) -> cython.int:
    """The place of the first of VECTOR bytes that is not zero; VECTOR if all are."""
    halves = cython.declare(cython.ulonglong[2])
    memcpy(halves, marks, VECTOR)
    if not halves[0] | halves[1]:
        return VECTOR
    return (halves[0] == 0) * 8 + trailing_zeros(halves[0] or halves[1]) // 8


@native
@cython.inline
def find_any(
    data: cython.p_const_uchar,
    at: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    wanted: cython.uint,
    highest: cython.uchar,
) -> cython.Py_ssize_t:
    """The place of the first byte that is one of the four in `wanted`, or above `highest`; else `end`."""
    marks = cython.declare(cython.uchar[VECTOR])
    offset: cython.int
    while end - at >= VECTOR:
        for offset in range(VECTOR):  # branch-free, so that the C compiler vectorises it
            marks[offset] = is_among(data[at + offset], wanted) | (data[at + offset] > highest)
        offset = first_mark(marks)
        if offset < VECTOR:
            return at + offset
        at += VECTOR
    while at < end and not is_among(data[at], wanted) and data[at] <= highest:
        at += 1
    return at


@native
@cython.inline
def any_of(first: cython.uchar, second: cython.uchar, third: cython.uchar, fourth: cython.uint) -> cython.uint:
    return first | second << 8 | third << 16 | fourth << 24


@native
@cython.inline
def is_among(byte: cython.uchar, wanted: cython.uint) -> cython.uchar:
    found: cython.uchar = 0
    shift: cython.int
    for shift in range(0, 32, 8):
        found |= byte == cython.cast(cython.uchar, wanted >> shift)
    return found


@native
@cython.inline
def skip_ascii(
    data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t, highest: cython.uchar
) -> cython.Py_ssize_t:
    """The place of the first control or byte above `highest`, or `end`."""
    marks = cython.declare(cython.uchar[VECTOR])
    offset: cython.int
    while end - at >= 4 * VECTOR and data[at] <= highest:
        found: cython.uchar = 0
        for offset in range(4 * VECTOR):  # branch-free, so that the C compiler vectorises it
            found |= (data[at + offset] > highest) | is_control(data[at + offset])
        if found:
            break
        at += 4 * VECTOR
    while end - at >= VECTOR:
        for offset in range(VECTOR):
            marks[offset] = (data[at + offset] > highest) | is_control(data[at + offset])
        offset = first_mark(marks)
        if offset < VECTOR:
            return at + offset
        at += VECTOR
    while at < end and not (data[at] > highest) | is_control(data[at]):
        at += 1
    return at
