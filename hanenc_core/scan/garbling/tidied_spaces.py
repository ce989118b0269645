"""Puts back the bytes of UTF-8 that were read as white space in Latin-1, and then tidied to plain spaces."""

import cython

from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native


@native
def restore_spaces(model: Model, data: cython.p_uchar, size: cython.int) -> cython.void:
    """Latin-1 reads the bytes A0 and 85 as white space, which programs tidy.

    But a space may also be the text's own, after a character that lost a byte. The commoner character decides.
    """
    may_drop: cython.bint = True
    at: cython.int
    for at in range(size):
        if data[at] == 0xA0 or (at + 1 < size and 0xC2 <= data[at] <= 0xEF and lacks_a_byte(data + at)):
            return  # spaces were left alone, or bytes were surely dropped
        may_drop &= not is_undefined_in_1252(data[at])
    for at in range(size - 1):
        width: cython.int = 2 if 0xC2 <= data[at] < 0xDA else 3 if data[at] >> 4 == 0xE else 0
        if not width or at + width > size:
            continue
        space: cython.int = 1 if data[at + 1] == ord(" ") else width - 1
        if data[at + space] == ord(" ") and (width == 2 or data[at + 3 - space] & 0xC0 == 0x80):
            is_initial: cython.bint = data[at] <= 0xC5 and (at == 0 or data[at - 1] == ord(" "))  # seldom a word alone
            data[at + space] = byte_behind_space(model, data + at, width, space, may_drop and not is_initial)


@native
@cython.inline
def lacks_a_byte(lead: cython.p_const_uchar) -> cython.bint:
    """Whether the next character of UTF-8 starts too soon after this one."""
    return lead[1] >= 0xC2 or (lead[0] >= 0xE0 and lead[2] >= 0xC2)


@native
@cython.inline
def is_undefined_in_1252(byte: cython.uchar) -> cython.bint:
    return byte in (0x81, 0x8D, 0x8F, 0x90, 0x9D)


@native
def byte_behind_space(
    model: Model, data: cython.p_const_uchar, width: cython.int, space: cython.int, may_drop: cython.bint
) -> cython.uchar:
    """`data` starts a character of UTF-8, which has a space for its byte number `space`."""
    kept: cython.uchar = data[3 - space] if width == 3 else 0
    as_a0: cython.int = rarity_with(model, data[0], kept, 0xA0, space)
    as_85: cython.int = rarity_with(model, data[0], kept, 0x85, space)
    lost: cython.int
    for lost in range(0x80, 0xA0 if may_drop and space == width - 1 else 0):
        if is_undefined_in_1252(lost):
            rarity: cython.int = rarity_with(model, data[0], kept, lost, space)
            if min(rarity, rarity_with(model, data[0], kept, lost, 1)) < min(as_a0, as_85):
                return ord(" ")
    return 0xA0 if as_a0 <= as_85 else 0x85


@native
@cython.inline
def rarity_with(
    model: Model, lead: cython.uchar, kept: cython.uchar, byte: cython.uchar, place: cython.int
) -> cython.int:
    """Of the character of UTF-8 that has `byte` at that place, and `kept` at the other if it has three."""
    if lead < 0xE0:
        return model.rarity[(lead & 0x1F) << 6 | byte & 0x3F]
    return model.rarity[(lead & 0xF) << 12 | (byte & 0x3F) << 12 - 6 * place | (kept & 0x3F) << 6 * place - 6]
