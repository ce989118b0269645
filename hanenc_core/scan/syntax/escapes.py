"""Reads the characters that HTML and XML spell as references, and JSON as escapes."""

from typing import Final

import cython

from hanenc_core.scan.bytes.ascii import is_digit, is_letter, lower
from hanenc_core.scan.bytes.characters import NO_CHAR, is_surrogate, step
from hanenc_core.scan.layout import REPLACEMENT, SURROGATE, WINDOWS_1252
from hanenc_core.scan.model.hashing import extend_key
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

LONGEST_REFERENCE: Final = 33  # &CounterClockwiseContourIntegral;
UNICODE_ESCAPE: Final = 6
NO_BREAK_SPACE: Final = 0xA0


@native
@cython.inline
def digit_value(byte: cython.uchar) -> cython.uint:
    """16 or more for what is no hexadecimal digit."""
    return byte - ord("0") if is_digit(byte) else lower(byte) - ord("a") + 10 if is_letter(byte) else 16


def reference_key(name: bytes) -> int:
    key: cython.uint = 1
    for byte in name:
        key = extend_key(key, byte)
    return key


@native
def named_reference(model: Model, data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    key: cython.uint = 1
    at: cython.int = 1
    while at < left and (is_letter(data[at]) or is_digit(data[at])):
        key = extend_key(key, data[at])
        at += 1
    point: cython.uint = model.references.get(key) if at < left and data[at] == ord(";") else 0
    return step(point & 0x1FFFFF, at + 1) if point else 0


@native
def numeric_reference(model: Model, data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    """As a browser reads it: the semicolon may be missing, and the numbers of C1 controls are windows-1252's."""
    radix: cython.uint = 16 if lower(data[2]) == ord("x") else 10
    first: cython.int = 3 if radix == 16 else 2
    point: cython.uint = 0
    at: cython.int = first
    while at < left and digit_value(data[at]) < radix:
        point = min(point * radix + digit_value(data[at]), 0x110000)
        at += 1
    if at == first:
        return 0
    if point < 0x100:
        point = model.single_byte[WINDOWS_1252 << 8 | point]
    is_valid: cython.bint = point < 0x110000 and not is_surrogate(point)
    return step(point if is_valid else REPLACEMENT, at + (at < left and data[at] == ord(";")))


@native
def escaped_unit(data: cython.p_const_uchar, left: cython.int) -> cython.int:
    """The UTF-16 unit of a \\u escape, or -1."""
    if left < UNICODE_ESCAPE or data[0] != ord("\\") or data[1] != ord("u"):
        return -1
    unit: cython.int = 0
    at: cython.int
    for at in range(2, UNICODE_ESCAPE):
        if digit_value(data[at]) >= 16:
            return -1
        unit = unit << 4 | digit_value(data[at])
    return unit


@native
def json_escape(data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    unit: cython.int = escaped_unit(data, left)
    at: cython.int
    for at in range(8 if unit < 0 and left > 1 else 0):
        if data[1] == cython.cast(cython.p_const_uchar, b'"\\/bfnrt')[at]:
            return step(cython.cast(cython.p_const_uchar, b'"\\/\b\f\n\r\t')[at], 2)
    if unit < 0:
        return 0
    if not is_surrogate(unit):
        return step(unit, UNICODE_ESCAPE)
    second: cython.int = escaped_unit(data + UNICODE_ESCAPE, left - UNICODE_ESCAPE)
    if unit < 0xDC00 and 0xDC00 <= second < 0xE000:
        return step(0x10000 + ((unit & 0x3FF) << 10 | second & 0x3FF), 2 * UNICODE_ESCAPE)
    return step(SURROGATE, UNICODE_ESCAPE)


@native
def escaped_char(model: Model, data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    """The step over the escape or reference that starts at `data`; 0 if it is neither."""
    left = min(left, LONGEST_REFERENCE)
    if data[0] == ord("\\"):
        return json_escape(data, left)
    if left < 3:
        return 0
    return numeric_reference(model, data, left) if data[1] == ord("#") else named_reference(model, data, left)


@native
@cython.inline
def starts_passage(taken: cython.uint) -> cython.bint:
    """Pages are full of lone no-break spaces, which say nothing."""
    return taken & NO_CHAR >= 0x80 and taken & NO_CHAR != NO_BREAK_SPACE


@native
def is_escaped(data: cython.p_const_uchar, start: cython.int, at: cython.int) -> cython.bint:
    """Whether it is the second backslash of a pair. No escape goes across `start`."""
    first: cython.int = at + 1
    while first > start and data[first - 1] == ord("\\"):
        first -= 1
    return first < at and (at - first) % 2


@native
def unescape(
    model: Model,
    escape: cython.uchar,
    raw: cython.p_const_uchar,
    text: cython.p_uint,
    starts: cython.p_ushort,
    count: cython.int,
) -> cython.int:
    """Makes one character of each escape, in place, and returns the new count.

    References to ASCII stay as they are spelt, since no misreading changes them.
    """
    kept: cython.int = 0
    literal_until: cython.int = 0
    at: cython.int = 0
    while at < count:
        taken: cython.uint = 0
        if text[at] == escape and at >= literal_until:
            taken = escaped_char(model, raw + starts[at], starts[count] - starts[at])
            literal_until = at + (taken >> 24)
        is_spelt: cython.bint = taken & NO_CHAR >= 0x80 or (taken != 0 and escape == ord("\\"))
        text[kept], starts[kept] = taken & NO_CHAR if is_spelt else text[at], starts[at]
        kept += 1
        at += taken >> 24 if is_spelt else 1
    starts[kept] = starts[count]
    return kept
