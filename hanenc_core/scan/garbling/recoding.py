"""Undoes a channel: encodes text back to the bytes that were read, and decodes those as they were written.

A channel whose writer is its reader stands for a lost byte, which puts the rest of a run out of step.
"""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.characters import is_undecodable, write_utf8
from hanenc_core.scan.bytes.decoding import Text, decode_run
from hanenc_core.scan.bytes.schemes import is_wide
from hanenc_core.scan.garbling.stories import sound_costs
from hanenc_core.scan.layout import (
    ASTRAL_HAN,
    BAD,
    CUT,
    FIRST_SINGLE_BYTE,
    GAP,
    REPLACEMENT,
    SURROGATE,
    TEXT,
    UTF8,
    UTF16LE,
    WEB_LANE,
)
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

NO_CHANNEL: Final = -1
ENCODED: Final = 3 * TEXT
NEIGHBOURS: Final = 8

# Stand-ins among the bytes. The first is a valid lead and trail in every double-byte encoding, so it keeps the step.
LOST_BYTE: Final = 0xFC
FOREIGN_BYTE: Final = 0x01

Encoded: Any = cython.struct(
    data=cython.uchar[ENCODED],
    owners=cython.ushort[ENCODED],  # the character that each byte came from
    size=cython.int,
)
Undone: Any = cython.struct(chars=cython.uint[ENCODED], places=cython.ushort[ENCODED], count=cython.int)


@native
@cython.inline
def channel_of(written: cython.int, read: cython.int, lost_width: cython.int) -> cython.int:
    """Decoders differ in how many bytes one U+FFFD swallows, hence `lost_width`."""
    return written | read << 8 | lost_width << 16


@native
@cython.inline
def writer_of(channel: cython.int) -> cython.int:
    return channel & 0xFF


@native
@cython.inline
def reader_of(channel: cython.int) -> cython.int:
    return channel >> 8 & 0xFF


@native
@cython.inline
def can_encode(model: Model, read: cython.int, point: cython.uint) -> cython.bint:
    if point < 0x80 or point == REPLACEMENT or point == BAD or is_wide(read):
        return True
    return point < 0x800 if read == UTF8 else model.codes.get(read << 24 | point) != 0


@native
def encode_back(model: Model, channel: cython.int, text: Text, encoded: cython.pointer[Encoded]) -> cython.void:
    read: cython.int = reader_of(channel)
    is_shifted: cython.bint = read == writer_of(channel)
    out: cython.p_uchar = encoded.data
    size: cython.int = 0
    at: cython.int
    place: cython.int
    for at in range(text.count):
        point: cython.uint = text.chars[at]
        start: cython.int = size
        if is_shifted and point >= 0x80 and (at == 0 or text.chars[at - 1] < 0x80):
            out[size] = LOST_BYTE
            size += 1
        if is_wide(read):
            size += write_utf16(point, read == UTF16LE, out + size)
        elif point < 0x80 or (read == UTF8 and point < 0x800):
            size += write_utf8(point, out + size)
        elif text.raw and read == text.encoding and (point == BAD or (read == UTF8 and lies_among_bad(text, at))):
            for place in range(text.starts[at], min(text.starts[at + 1], text.starts[at] + 3)):
                out[size] = text.raw[place]
                size += 1
        elif point == REPLACEMENT and read != UTF8:
            out[size] = out[size + 1] = LOST_BYTE
            size += channel >> 16
        else:
            code: cython.uint = model.codes.get(read << 24 | point)
            out[size] = code >> 8
            size += code > 0xFF
            out[size] = code & 0xFF if code else FOREIGN_BYTE
            size += 1
        for place in range(start, size):
            encoded.owners[place] = at
    encoded.owners[size], encoded.size = text.count, size


@native
@cython.inline
def write_utf16(point: cython.uint, high: cython.int, out: cython.p_uchar) -> cython.int:
    if point > 0xFFFF:
        return write_utf16(0xD7C0 + (point >> 10), high, out) + write_utf16(0xDC00 | point & 0x3FF, high, out + 2)
    point = LOST_BYTE * 0x101 if point == REPLACEMENT else point
    out[high], out[1 - high] = point >> 8, point & 0xFF
    return 2


@native
def lies_among_bad(text: Text, at: cython.int) -> cython.bint:
    """Then it is likely other bytes that are valid UTF-8 by accident."""
    if at == 0 or at + 1 == text.count or text.chars[at] == REPLACEMENT:
        return False
    return (text.chars[at - 1] == BAD or text.chars[max(at - 2, 0)] == BAD) and (
        text.chars[at + 1] == BAD or text.chars[min(at + 2, text.count - 1)] == BAD
    )


@native
def undo_channel(
    model: Model, channel: cython.int, text: Text, encoded: cython.pointer[Encoded], undone: cython.pointer[Undone]
) -> cython.void:
    """A character that lost a byte becomes a GAP, and one that the channel can't have made becomes BAD."""
    written: cython.int = writer_of(channel)
    is_bytewise: cython.bint = written == UTF8 and reader_of(channel) >= FIRST_SINGLE_BYTE
    encode_back(model, channel, text, encoded)
    if is_bytewise:
        restore_spaces(model, encoded)
    mode: cython.uchar = 0
    undone.count = decode_run(
        model, written, encoded.data, encoded.size, encoded.size, cython.address(mode), undone.chars, undone.places
    )
    chars: cython.p_uint = undone.chars
    orphans: cython.int = 0  # continuation bytes that may still belong to the last gap
    at: cython.int
    for at in range(undone.count):
        lead: cython.uchar = encoded.data[undone.places[at]]
        is_broken: cython.bint = written == UTF8 and chars[at] == BAD
        if is_lost(channel, text, encoded, undone.places[at]) or is_lost(channel, text, encoded, undone.places[at + 1] - 1):
            chars[at], orphans = GAP, 3
        elif is_broken and 0xC2 <= lead <= 0xF4 and at + 1 < undone.count:
            # Code pages lack a few bytes, which programs drop or turn to question marks.
            if chars[at + 1] == ord("?"):
                chars[at] = chars[at + 1] = GAP
            elif is_lost(channel, text, encoded, undone.places[at + 1]) or (is_bytewise and is_amid_utf8(chars, at)):
                chars[at] = GAP
            orphans = 2 * (chars[at] == GAP)
        elif is_broken and lead < 0xC0 and orphans:
            chars[at] = GAP
            orphans -= 1
        elif chars[at] != GAP:
            orphans = 0
            if chars[at] == FOREIGN_BYTE or chars[at] == ASTRAL_HAN or chars[at] == SURROGATE:
                chars[at] = BAD


@native
@cython.inline
def is_amid_utf8(chars: cython.p_const_uint, at: cython.int) -> cython.bint:
    return (at > 0 and chars[at - 1] >= 0x370 and chars[at - 1] != BAD) or (
        chars[at + 1] >= 0x370 and not is_undecodable(chars[at + 1]) and chars[at + 1] != CUT
    )


@native
@cython.inline
def is_lost(channel: cython.int, text: Text, encoded: cython.pointer[Encoded], place: cython.int) -> cython.bint:
    if encoded.data[place] != LOST_BYTE:
        return False
    owner: cython.int = encoded.owners[place]
    starts_shift: cython.bint = writer_of(channel) == reader_of(channel) and (owner == 0 or text.chars[owner - 1] < 0x80)
    return text.chars[owner] == REPLACEMENT or (starts_shift and (place == 0 or encoded.owners[place - 1] != owner))


@native
def restore_spaces(model: Model, encoded: cython.pointer[Encoded]) -> cython.void:
    """Latin-1 reads the bytes A0 and 85 as white space, which programs tidy. Beside other UTF-8, they are put back."""
    data: cython.p_uchar = encoded.data
    has_utf8: cython.bint = False
    at: cython.int
    for at in range(encoded.size - 1):
        has_utf8 |= (data[at] >= 0xC2) & (data[at + 1] & 0xC0 == 0x80)
    for at in range(encoded.size - 1 if has_utf8 else 0):
        width: cython.int = 2 if 0xC2 <= data[at] < 0xE0 else 3 if data[at] >> 4 == 0xE else 0
        if not width or at + width > encoded.size:
            continue
        space: cython.int = at + 1 if data[at + 1] == ord(" ") else at + width - 1
        other: cython.int = 2 * at + width - space
        if data[space] == ord(" ") and (other == space or data[other] & 0xC0 == 0x80):
            data[space] = 0x85
            as_next_line: cython.int = model.rarity[slot_of(utf8_point(data + at, width))]
            data[space] = 0xA0
            if as_next_line < model.rarity[slot_of(utf8_point(data + at, width))]:
                data[space] = 0x85


@native
@cython.inline
def utf8_point(data: cython.p_const_uchar, width: cython.int) -> cython.uint:
    point: cython.uint = (data[0] & 0x7F >> width) << 6 | data[1] & 0x3F
    return point << 6 | data[2] & 0x3F if width == 3 else point


@native
def restore(model: Model, channel: cython.int, text: Text, restored: cython.p_uint) -> cython.int:
    """Writes at most ENCODED characters: the text with the channel undone, and one U+FFFD for each gap."""
    encoded = cython.declare(Encoded)
    undone = cython.declare(Undone)
    undo_channel(model, channel, text, cython.address(encoded), cython.address(undone))
    length: cython.int = 0
    at: cython.int
    for at in range(undone.count):
        is_gap: cython.bint = BAD <= undone.chars[at] <= SURROGATE
        if not (is_gap and length and restored[length - 1] == REPLACEMENT):
            restored[length] = REPLACEMENT if is_gap else undone.chars[at]
            length += 1
        last: cython.int = encoded.owners[undone.places[at + 1] - 1]
        took_space: cython.bint = undone.chars[at] >= 0x80 and text.chars[last] == ord(" ")
        if took_space and at + 1 < undone.count and needs_space(model, cython.address(undone), at + 1):
            restored[length] = ord(" ")
            length += 1
    return length


@native
def needs_space(model: Model, undone: cython.pointer[Undone], at: cython.int) -> cython.bint:
    """Whether the space that stood for a byte was also one of its own, as when `à la` had the two collapsed."""
    words = cython.declare(cython.uint[8 * NEIGHBOURS + 1])
    costs = cython.declare(cython.short[8 * NEIGHBOURS + 1])
    if undone.chars[at] <= ord(" "):
        return False
    first: cython.int = max(at - 4 * NEIGHBOURS, 0)
    last: cython.int = min(at + 4 * NEIGHBOURS, undone.count)
    saving: cython.int = 0
    spaces: cython.int
    place: cython.int
    for spaces in range(2):
        words[at - first] = ord(" ")
        for place in range(first, last):
            words[place - first + spaces * (place >= at)] = undone.chars[place]
        sound_costs(model, words, last - first + spaces, UTF8, WEB_LANE, costs)
        for place in range(last - first + spaces):
            saving += -costs[place] if spaces else costs[place]
    return saving > 0
