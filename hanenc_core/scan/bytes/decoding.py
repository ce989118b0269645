"""Decodes a run of bytes for scoring, keeping each character's place. Users' text comes from `decode_as` instead."""

from typing import Any

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.bytes.ascii import VECTOR, skip_ascii
from hanenc_core.scan.bytes.characters import NO_CHAR, is_surrogate, next_char, step, utf16_char
from hanenc_core.scan.bytes.schemes import scheme_of
from hanenc_core.scan.layout import BAD, DOUBLE_BYTE_SCHEME, EUC_JP, SINGLE_BYTE_SCHEME, UTF8, UTF16_SCHEME, UTF16LE
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

# Decoded characters. Each starts at its `starts` entry in `raw`; those two are NULL for text that has no bytes.
Text: Any = cython.struct(
    chars=cython.p_const_uint,
    count=cython.int,
    raw=cython.p_const_uchar,
    starts=cython.p_const_ushort,
    encoding=cython.int,
)


@native
@cython.inline
def part_of(text: Text, first: cython.int, last: cython.int) -> Text:
    part: Text = Text(text.chars + first, last - first, text.raw, text.starts, text.encoding)
    if text.raw:
        part.starts += first
    return part


@native
@cython.inline
def without_bytes(chars: cython.p_const_uint, count: cython.int) -> Text:
    return Text(chars, count, cython.NULL, cython.NULL, UTF8)


@native
def count_char(text: Text, point: cython.uint) -> cython.int:
    found: cython.int = 0
    at: cython.int
    for at in range(text.count):
        found += text.chars[at] == point
    return found


@native
def count_high(text: Text) -> cython.int:
    found: cython.int = 0
    at: cython.int
    for at in range(text.count):
        found += text.chars[at] >= 0x80
    return found


@native
@cython.inline
def usual_char(pairs: cython.p_const_uint, encoding: cython.int, width: cython.int, word: cython.uint) -> cython.uint:
    """The character that these four bytes start with, if it has that width; else BAD."""
    point: cython.uint
    if width == 3:
        point = (word & 0x0F) << 12 | word >> 2 & 0xFC0 | word >> 16 & 0x3F
        return point if word & 0xC0C0F0 == 0x8080E0 and point >= 0x800 and not is_surrogate(point) else BAD
    if encoding == UTF8:
        point = (word & 0x1F) << 6 | word >> 8 & 0x3F
        return point if word & 0xC0E0 == 0x80C0 and point >= 0x80 else BAD
    high_bits: cython.uint = 0x8080 if encoding == EUC_JP else 0x80
    return pairs[(word & 0x7F) << 8 | word >> 8 & 0xFF] & 0x1FFFFF if word & high_bits == high_bits else BAD


@native
@cython.inline
def has_spaces(data: cython.p_const_uchar, size: cython.int) -> cython.bint:
    """Whether it opens with short words, as Korean does. The processor would guess wrong at the end of each."""
    spaces: cython.uchar = 0
    at: cython.int
    for at in range(4 * VECTOR if size >= 4 * VECTOR else 0):
        spaces += data[at] == ord(" ")
    return spaces >= 4


@native
@cython.inline
def decode_usual(
    model: Model,
    encoding: cython.int,
    width: cython.Py_ssize_t,
    data: cython.p_const_uchar,
    stop: cython.int,
    size: cython.int,
    text: cython.p_uint,
    starts: cython.p_ushort,
) -> cython.Py_ssize_t:
    """The loop that most text goes through, with a short cut for characters of the usual `width`.

    It may leave the last few bytes.
    """
    pairs: cython.p_const_uint = model.double_byte[encoding]
    is_spaced: cython.bint = has_spaces(data, stop)
    word: cython.uint = 0
    offset: cython.int
    count: cython.Py_ssize_t = 0
    at: cython.Py_ssize_t = 0
    while at < stop - 3:
        memcpy(cython.address(word), data + at, 4)
        if not word >> 7 & 0x01010101:
            for offset in range(4):
                text[count + offset], starts[count + offset] = word >> 8 * offset & 0xFF, at + offset
            count += 4
            at += 4
            continue
        point: cython.uint = usual_char(pairs, encoding, width, word)
        starts[count] = at
        if point == BAD:
            taken: cython.uint = step(word & 0xFF, 1)
            if word & 0x80:
                taken = next_char(model, encoding, data + at, size - at, cython.NULL)
            text[count] = taken & NO_CHAR
            count += 1
            at += taken >> 24
        elif is_spaced:
            # One ASCII character after it is taken without a branch.
            following: cython.uint = word >> 8 * width & 0xFF
            text[count], text[count + 1], starts[count + 1] = point, following, at + width
            count += 2 - (following >> 7)
            at += width + 1 - (following >> 7)
        else:
            while point != BAD:
                text[count], starts[count] = point, at
                count += 1
                at += width
                if at >= stop - 3:
                    break
                memcpy(cython.address(word), data + at, 4)
                point = usual_char(pairs, encoding, width, word)
    starts[count] = at
    return count


@native
def decode_run(
    model: Model,
    encoding: cython.int,
    data: cython.p_const_uchar,
    stop: cython.int,
    size: cython.int,
    mode: cython.p_uchar,
    text: cython.p_uint,
    starts: cython.p_ushort,
) -> cython.int:
    """Decodes the characters that start before `stop`, and counts them. One more start marks where the last ends."""
    count: cython.Py_ssize_t = 0
    at: cython.Py_ssize_t = 0
    taken: cython.uint
    if scheme_of[encoding] == SINGLE_BYTE_SCHEME:
        table: cython.p_const_ushort = model.single_byte + (encoding << 8)
        for at in range(stop):
            text[at], starts[at] = table[data[at]], at
        count = at = max(stop, 0)
    elif encoding == UTF8:
        at = skip_ascii(data, 0, max(stop, 0), 0x7F)
        if at < stop and data[at] < 0xE0:
            count = decode_usual(model, UTF8, 2, data, stop, size, text, starts)
        else:
            count = decode_usual(model, UTF8, 3, data, stop, size, text, starts)
        at = starts[count]
    elif scheme_of[encoding] == DOUBLE_BYTE_SCHEME:
        count = decode_usual(model, encoding, 2, data, stop, size, text, starts)
        at = starts[count]
    elif scheme_of[encoding] == UTF16_SCHEME:
        while at < stop:
            taken = utf16_char(data + at, size - at, encoding == UTF16LE)
            text[count], starts[count] = taken & NO_CHAR, at
            count += 1
            at += taken >> 24
    while at < stop:
        taken = next_char(model, encoding, data + at, size - at, mode)
        text[count], starts[count] = taken & NO_CHAR, at
        count += taken & NO_CHAR != NO_CHAR
        at += taken >> 24
    starts[count] = at
    return count
