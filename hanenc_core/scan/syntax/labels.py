"""Finds the encoding that a label names, and the label in a meta tag or an XML declaration."""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.ascii import is_digit, is_letter, lower
from hanenc_core.scan.layout import NO_ENCODING
from hanenc_core.scan.model.tables import Model, encoding_in
from hanenc_core.scan.native import native

EMPTY_LABEL: Final = 1

SEEKING_KEY: Final = 0
BEFORE_EQUALS: Final = 1
BEFORE_LABEL: Final = 2
IN_LABEL: Final = 3

# A tag's attributes are read a byte at a time, so that they may be of any length.
Attributes: Any = cython.struct(
    is_xml=cython.bint,
    state=cython.int,
    recent=cython.ulonglong,  # the last eight bytes, in small letters
    label=cython.uint,
    is_nested=cython.bint,  # the key stands in another attribute's value
    own=cython.int,  # what a `charset` or `encoding` attribute names
    nested=cython.int,
    has_equiv=cython.bint,
    has_content_type=cython.bint,
)


@native
@cython.inline
def extend_label(label: cython.uint, byte: cython.uchar) -> cython.uint:
    """Only letters and digits count, so that `GB_2312` and `gb-2312` are one label."""
    return (label ^ lower(byte)) * 0x01000193 if is_letter(byte) or is_digit(byte) else label


def label_key(label: bytes) -> int:
    key: cython.uint = EMPTY_LABEL
    for byte in label:
        key = extend_label(key, byte)
    return key


@native
@cython.inline
def is_name_byte(byte: cython.uchar) -> cython.bint:
    return is_letter(byte) or is_digit(byte) or byte in b"-_.:"


@native
@cython.inline
def ends_with(recent: cython.ulonglong, word: cython.p_const_char, size: cython.int) -> cython.bint:
    packed: cython.ulonglong = 0
    at: cython.int
    for at in range(size):  # the C compiler makes one number of it
        packed = packed << 8 | word[at]
    return recent << 64 - 8 * size == packed << 64 - 8 * size


@native
def no_attributes(is_xml: cython.bint) -> Attributes:
    return Attributes(is_xml, SEEKING_KEY, 0, EMPTY_LABEL, False, NO_ENCODING, NO_ENCODING, False, False)


@native
@cython.inline
def read_attribute_byte(
    model: Model, tag: cython.pointer[Attributes], byte: cython.uchar, is_in_value: cython.bint
) -> cython.void:
    if tag.state == BEFORE_EQUALS:
        tag.state = BEFORE_LABEL if byte == ord("=") else BEFORE_EQUALS if byte <= ord(" ") else SEEKING_KEY
    elif tag.state == BEFORE_LABEL and byte > ord(" ") and byte not in b"\"'":
        tag.state, tag.label = IN_LABEL, EMPTY_LABEL
    if tag.state == IN_LABEL and is_name_byte(byte):
        tag.label = extend_label(tag.label, byte)
    elif tag.state == IN_LABEL:
        tag.state = SEEKING_KEY
        first: cython.p_sint = cython.address(tag.nested) if tag.is_nested else cython.address(tag.own)
        if first[0] == NO_ENCODING:
            first[0] = encoding_in(model.labels.get(tag.label))
    tag.recent = tag.recent << 8 | lower(byte)
    if (
        not ends_with(tag.recent, b"et", 2)
        | ends_with(tag.recent, b"iv", 2)
        | ends_with(tag.recent, b"pe", 2)
        | tag.is_xml
    ):
        return
    tag.has_equiv |= ends_with(tag.recent, b"-equiv", 6)
    tag.has_content_type |= ends_with(tag.recent, b"ent-type", 8)
    is_key: cython.bint = (
        ends_with(tag.recent, b"encoding", 8)
        if tag.is_xml
        else ends_with(tag.recent, b"charset", 7) and not is_name_byte(tag.recent >> 56)
    )
    if is_key:
        tag.state, tag.is_nested = BEFORE_EQUALS, is_in_value


@native
def declared_by(tag: cython.pointer[Attributes]) -> cython.int:
    """Once the tag's `>` is read. Where it stands for a header, the label may be anywhere: authors get quotes wrong."""
    return tag.nested if tag.own == NO_ENCODING and tag.has_equiv and tag.has_content_type else tag.own
