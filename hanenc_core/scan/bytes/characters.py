"""Reads one character of any encoding, splitting bytes as the WHATWG Encoding Standard does.

Each `*_char` function returns one step: the character, and above bit 24 the bytes that it took.
"""

from typing import Final

import cython

from hanenc_core.scan.bytes.ascii import ESCAPE
from hanenc_core.scan.bytes.schemes import scheme_of
from hanenc_core.scan.layout import (
    BAD,
    CUT,
    DOUBLE_BYTE_SCHEME,
    EUC_JP,
    FOUR_BYTE_CODES,
    GB18030,
    HZ,
    ISO2022_KR,
    SEVEN_BIT_SCHEME,
    SHIFT_JIS,
    SURROGATE,
    UTF8,
    UTF16_SCHEME,
    UTF16LE,
    UTF32_SCHEME,
    UTF32LE,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

NO_CHAR: Final = 0xFFFFFF  # an escape sequence takes bytes and gives no character
ASTRAL_CODES_START: Final = 189000  # gb18030's number for U+10000

# What an escape sequence has switched to.
ASCII_MODE: Final = 0
DOUBLE_MODE: Final = 1
KANA_MODE: Final = 2
SUPPLEMENT_MODE: Final = 3


@native
@cython.inline
def step(point: cython.uint, width: cython.int) -> cython.uint:
    return point & NO_CHAR | width << 24


@native
@cython.inline
def is_surrogate(point: cython.uint) -> cython.bint:
    return point >> 11 == 0xD800 >> 11


@native
@cython.inline
def is_undecodable(point: cython.uint) -> cython.bint:
    return point == BAD or point == SURROGATE


@native
@cython.inline
def utf8_char(data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    lead: cython.uint = data[0]
    if lead < 0x80:
        return step(lead, 1)
    if 0xC2 <= lead < 0xE0 and left >= 2 and data[1] & 0xC0 == 0x80:
        return step((lead & 0x1F) << 6 | data[1] & 0x3F, 2)
    if lead < 0xC2 or lead > 0xF4:
        return step(BAD, 1)
    width: cython.int = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    lowest: cython.int = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    highest: cython.int = 0x8F if lead == 0xF4 else 0xBF
    point: cython.uint = lead & 0x7F >> width
    at: cython.int
    for at in range(1, width):
        if at == left:
            return step(CUT, at)
        if not lowest <= data[at] <= highest:
            return step(BAD, at)
        point = point << 6 | data[at] & 0x3F
        lowest, highest = 0x80, 0xBF
    return step(SURROGATE if is_surrogate(point) else point, width)


@native
@cython.inline
def paired_char(model: Model, encoding: cython.int, lead: cython.int, trail: cython.int) -> cython.uint:
    """EUC-JP's three-byte codes sit where the trail is below 0x80, which its two-byte codes leave free."""
    return model.double_byte[encoding][(lead & 0x7F) << 8 | trail] & 0x1FFFFF


@native
@cython.inline
def double_byte_char(model: Model, encoding: cython.int, data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    point: cython.uint = model.single_byte[encoding << 8 | data[0]]
    if point != CUT or left == 1:  # alone, a lead byte is a cut character
        return step(point, 1)
    trail: cython.int = data[1]
    if encoding == GB18030 and 0x30 <= trail <= 0x39:
        return four_byte_char(model, data, left)
    if encoding == EUC_JP and trail < 0x80:
        return step(BAD, 1)
    if encoding == EUC_JP and data[0] == 0x8F and trail > 0xA0:
        if left == 2:
            return step(CUT, 2)
        return step(paired_char(model, EUC_JP, trail, data[2] & 0x7F), 3) if data[2] >= 0x80 else step(BAD, 2)
    point = paired_char(model, encoding, data[0], trail)
    if trail < 0x80 and point == BAD:
        return step(BAD, 1)
    return step(point, 2)


@native
def four_byte_char(model: Model, data: cython.p_const_uchar, left: cython.int) -> cython.uint:
    if left > 2 and not 0x81 <= data[2] <= 0xFE:
        return step(BAD, 1)
    if left < 4:
        return step(CUT, left)
    if not 0x30 <= data[3] <= 0x39:
        return step(BAD, 1)
    code: cython.uint = (((data[0] - 0x81) * 10 + data[1] - 0x30) * 126 + data[2] - 0x81) * 10 + data[3] - 0x30
    if code < FOUR_BYTE_CODES:
        return step(model.four_byte[code], 4)
    code -= ASTRAL_CODES_START
    return step(0x10000 + code if code < 0x100000 else BAD, 4)


@native
@cython.inline
def utf16_char(data: cython.p_const_uchar, left: cython.int, high: cython.int) -> cython.uint:
    if left < 2:
        return step(CUT, left)
    unit: cython.uint = data[high] << 8 | data[1 - high]
    if unit & 0xF800 != 0xD800:
        return step(unit, 2)
    if unit >= 0xDC00:
        return step(BAD, 2)
    if left < 4:
        return step(CUT, left)
    second: cython.uint = data[2 + high] << 8 | data[3 - high]
    if second & 0xFC00 != 0xDC00:
        return step(BAD, 2)
    return step(0x10000 + ((unit & 0x3FF) << 10 | second & 0x3FF), 4)


@native
def utf32_char(data: cython.p_const_uchar, left: cython.int, high: cython.int) -> cython.uint:
    if left < 4:
        return step(CUT, left)
    point: cython.uint = data[high ^ 1] << 16 | data[high ^ 2] << 8 | data[high ^ 3]
    return step(BAD if data[high] or point > 0x10FFFF or is_surrogate(point) else point, 4)


@native
def shift_mode(encoding: cython.int, data: cython.p_const_uchar, left: cython.int, mode: cython.p_uchar) -> cython.int:
    """Follows the escape sequence at `data`, if there is one, and returns its length."""
    if encoding == HZ:
        if data[0] == ord("~") and left > 1 and (data[1] == ord("{") or data[1] == ord("}") or data[1] == ord("\n")):
            mode[0] = DOUBLE_MODE if data[1] == ord("{") else ASCII_MODE
            return 2
    elif encoding == ISO2022_KR:
        if data[0] == 0x0E or data[0] == 0x0F:
            mode[0] = DOUBLE_MODE if data[0] == 0x0E else ASCII_MODE
            return 1
        if data[0] == ESCAPE and left > 3 and data[1] == ord("$"):
            return 4
    elif data[0] == ESCAPE and left > 2:
        if data[1] == ord("("):
            mode[0] = KANA_MODE if data[2] == ord("I") else ASCII_MODE
            return 3
        if data[1] == ord("$") and data[2] != ord("("):
            mode[0] = DOUBLE_MODE
            return 3
        if data[1] == ord("$") and left > 3:
            mode[0] = SUPPLEMENT_MODE if data[3] == ord("D") else DOUBLE_MODE
            return 4
    return 0


@native
def seven_bit_char(
    model: Model, encoding: cython.int, data: cython.p_const_uchar, left: cython.int, mode: cython.p_uchar
) -> cython.uint:
    """ISO-2022 and HZ hold the codes of an EUC encoding, without their high bits."""
    width: cython.int = shift_mode(encoding, data, left, mode)
    if width:
        return step(NO_CHAR, width)
    if data[0] >= 0x80:
        return step(BAD, 1)
    if mode[0] == ASCII_MODE or data[0] <= 0x20:
        return step(data[0], 1)
    if mode[0] == KANA_MODE:
        return step(model.single_byte[SHIFT_JIS << 8 | data[0] | 0x80] if data[0] < 0x60 else BAD, 1)
    if left == 1:
        return step(CUT, 1)
    if not 0x20 < data[1] < 0x7F or (encoding == HZ and data[0] > 0x77):  # GB2312 ends at that row
        return step(BAD, 1)
    return step(paired_char(model, encoding, data[0], data[1] | (0 if mode[0] == SUPPLEMENT_MODE else 0x80)), 2)


@native
@cython.inline
def next_char(
    model: Model, encoding: cython.int, data: cython.p_const_uchar, left: cython.int, mode: cython.p_uchar
) -> cython.uint:
    if encoding == UTF8:
        return utf8_char(data, left)
    if scheme_of[encoding] == DOUBLE_BYTE_SCHEME:
        return double_byte_char(model, encoding, data, left)
    if scheme_of[encoding] == UTF16_SCHEME:
        return utf16_char(data, left, encoding == UTF16LE)
    if scheme_of[encoding] == UTF32_SCHEME:
        return utf32_char(data, left, 3 * (encoding == UTF32LE))
    if scheme_of[encoding] == SEVEN_BIT_SCHEME:
        return seven_bit_char(model, encoding, data, left, mode)
    return step(model.single_byte[encoding << 8 | data[0]], 1)


@native
def write_utf8(point: cython.uint, out: cython.p_uchar) -> cython.int:
    if point < 0x80:
        out[0] = point
        return 1
    width: cython.int = 2 if point < 0x800 else 3 if point < 0x10000 else 4
    at: cython.int
    for at in range(width - 1, 0, -1):
        out[at] = 0x80 | point & 0x3F
        point >>= 6
    out[0] = 0xFF00 >> width & 0xFF | point
    return width
