"""Undoes a channel: encodes text back to the bytes that were read, and decodes those as they were written.

A channel whose writer is its reader stands for a lost byte, which puts the rest of a run out of step.
"""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.ascii import is_letter
from hanenc_core.scan.bytes.characters import paired_char, write_utf8
from hanenc_core.scan.bytes.decoding import Text, decode_run
from hanenc_core.scan.bytes.schemes import is_wide
from hanenc_core.scan.garbling.stories import composed_with_next, is_accent, sound_costs
from hanenc_core.scan.garbling.tidied_spaces import restore_spaces
from hanenc_core.scan.hand_set import VERSE
from hanenc_core.scan.layout import (
    ASTRAL_HAN,
    BAD,
    CUT,
    FIRST_SINGLE_BYTE,
    GAP,
    GB18030,
    ISO8859_1,
    REPLACEMENT,
    SURROGATE,
    TEXT,
    UTF8,
    UTF16LE,
    WEB_LANE,
    WINDOWS_1252,
)
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

NO_CHANNEL: Final = -1
ENCODED: Final = 3 * TEXT
NEIGHBOURS: Final = 8
STRIPPED_BACKSLASH: Final = 2  # as `lost_width`, where the writer is the reader: the lost bytes were all 5C
APOSTROPHE: Final = 0x2019
NO_CHARACTER: Final = 0x110000
EURO: Final = 0x20AC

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
def is_shift(channel: cython.int) -> cython.bint:
    return writer_of(channel) == reader_of(channel) and channel >> 16 != STRIPPED_BACKSLASH


@native
@cython.inline
def is_bytewise(channel: cython.int) -> cython.bint:
    """Whether it is UTF-8, read a byte at a time."""
    return writer_of(channel) == UTF8 and reader_of(channel) >= FIRST_SINGLE_BYTE


@native
@cython.inline
def can_encode(model: Model, read: cython.int, point: cython.uint) -> cython.bint:
    if point < 0x80 or point == REPLACEMENT or point == BAD or is_wide(read):
        return True
    if read == UTF8:
        return point < 0x800
    return model.codes.get(read, point) != 0


@native
@cython.inline
def as_read(model: Model, read: cython.int, text: Text, at: cython.int) -> cython.uint:
    """The character that the reader gave, which NFD may since have split. Its accent is then NO_CHARACTER."""
    point: cython.uint = text.chars[at]
    if is_accent(point):
        is_split: cython.bint = at > 0 and not can_encode(model, read, point)
        return NO_CHARACTER if is_split and composed_with_next(model, text.chars, at - 1, text.count) else point
    composed: cython.uint = composed_with_next(model, text.chars, at, text.count)
    return composed if composed and not can_encode(model, read, text.chars[at + 1]) else point


@native
def encode_back(model: Model, channel: cython.int, text: Text, encoded: cython.pointer[Encoded]) -> cython.void:
    read: cython.int = reader_of(channel)
    is_shifted: cython.bint = is_shift(channel)
    out: cython.p_uchar = encoded.data
    size: cython.int = 0
    at: cython.int
    place: cython.int
    for at in range(text.count):
        point: cython.uint = as_read(model, read, text, at)
        start: cython.int = size
        if point == NO_CHARACTER:
            continue
        if is_shifted and point >= 0x80 and (at == 0 or text.chars[at - 1] < 0x80):
            out[size] = LOST_BYTE
            size += 1
        if is_wide(read):
            size += write_utf16(point, read == UTF16LE, out + size)
        elif point < 0x80 or (read == UTF8 and point < 0x800):
            size += write_utf8(point, out + size)
        elif (
            text.raw
            and read == text.encoding
            and (point == BAD or point == CUT or (read == UTF8 and lies_among_bad(text, at)))
        ):
            for place in range(text.starts[at], min(text.starts[at + 1], text.starts[at] + 3)):
                out[size] = text.raw[place]
                size += 1
        elif point == REPLACEMENT and read != UTF8:
            out[size] = out[size + 1] = LOST_BYTE
            size += channel >> 16
        elif (
            point == EURO
            and channel & 0xFFFF == channel_of(UTF8, GB18030, 0)
            and is_byte_80(model, text, at, out, size)
        ):
            out[size] = 0x80
            size += 1
        else:
            code: cython.uint = model.codes.get(read, point)
            out[size] = code >> 8
            size += code > 0xFF
            out[size] = code & 0xFF if code else FOREIGN_BYTE
            size += 1
            if read == writer_of(channel) and not is_shifted and code > 0xFF and lost_backslash(model, read, text, at):
                out[size - 1], out[size] = ord("\\"), code & 0xFF
                size += 1
        for place in range(start, size):
            encoded.owners[place] = at
    out[size], encoded.owners[size], encoded.size = 0, text.count, size


@native
def is_byte_80(model: Model, text: Text, at: cython.int, out: cython.p_const_uchar, size: cython.int) -> cython.bint:
    """GBK reads both 80 and A2 E3 as €. In UTF-8, the pair ends one character and needs two more bytes after it."""
    if at + 1 == text.count or size == 0 or out[size - 1] >= 0xE0:
        return True
    following: cython.uint = text.chars[at + 1]
    return following != REPLACEMENT and model.codes.get(GB18030, following) & 0xC0C0 != 0x8080


@native
def lost_backslash(model: Model, read: cython.int, text: Text, at: cython.int) -> cython.bint:
    """Unescaping strips the trail byte 5C, as of 許 or 表. The run is then out of step until an ASCII trail comes up.

    Of the last few characters before that, the one whose lead makes the commonest character with 5C has lost it.
    """
    end: cython.int = at
    while end < text.count and text.chars[end] >= 0x80 and end - at < NEIGHBOURS // 2:
        end += 1
    if end == text.count or not ord("@") <= text.chars[end] < 0x80:
        return False
    best: cython.int = at
    least: cython.int = VERSE
    place: cython.int = end - 1
    while place >= max(end - NEIGHBOURS // 2, 0) and text.chars[place] >= 0x80:
        code: cython.uint = model.codes.get(read, text.chars[place])
        if not code & 0x80:
            break  # out of step, a character ends with the next one's lead
        lead: cython.uint = code >> 8
        rarity: cython.int = model.rarity[slot_of(paired_char(model, read, lead, ord("\\")))]
        if lead and rarity < least:
            best, least = place, rarity
        place -= 1
    return best == at and least < VERSE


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
    encode_back(model, channel, text, encoded)
    is_latin1: cython.bint = written == UTF8 and (reader_of(channel) == WINDOWS_1252 or reader_of(channel) == ISO8859_1)
    may_drop: cython.bint = is_latin1 or (is_bytewise(channel) and model.loses_bytes[reader_of(channel)] != 0)
    if is_latin1:
        restore_spaces(model, encoded.data, encoded.size)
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
        if is_lost(channel, text, encoded, undone.places[at]) or is_lost(
            channel, text, encoded, undone.places[at + 1] - 1
        ):
            chars[at], orphans = GAP, 3
        elif is_broken and 0xC2 <= lead <= 0xF4 and at + 1 < undone.count:
            if chars[at + 1] == ord("?"):
                chars[at] = chars[at + 1] = GAP
                if (
                    lead >= 0xE0
                    and undone.places[at + 1] - undone.places[at] == 1
                    and chars[min(at + 2, undone.count - 1)] == ord("?")
                ):
                    chars[min(at + 2, undone.count - 1)] = GAP
            elif is_lost(channel, text, encoded, undone.places[at + 1]):
                chars[at] = GAP
            elif may_drop and (
                is_amid_utf8(undone, at) or (lead == 0xE2 and encoded.data[undone.places[at] + 1] == 0x80)
            ):
                chars[at] = GAP  # code pages lack a few bytes, which programs drop
            elif is_latin1 and lead == 0xE2 and at and is_contraction(encoded.data + undone.places[at]):
                chars[at] = APOSTROPHE  # with its controls stripped; it is weighed as that, and restored as a gap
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
def is_contraction(data: cython.p_const_uchar) -> cython.bint:
    """Whether this byte stands where the apostrophe of an English contraction would."""
    if not is_letter(data[-1]) or not is_letter(data[1]):
        return False
    if not is_letter(data[2]):
        fits: cython.bint = data[1] in b"ds" or data[-1] << 8 | data[1] in (0x6E74, 0x496D)  # n't I'm
        return fits and data[2] < 0x80
    return not is_letter(data[3]) and data[1] << 8 | data[2] in (0x6C6C, 0x7265, 0x7665)  # ll re ve


@native
@cython.inline
def is_amid_utf8(undone: cython.pointer[Undone], at: cython.int) -> cython.bint:
    """Whether its run of high bytes has a letter of a script that is all beyond ASCII."""
    way: cython.int
    for way in range(-1, 2, 2):
        place: cython.int = at + way
        while 0 <= place < undone.count and BAD <= undone.chars[place] <= GAP and (place - at) * way < NEIGHBOURS:
            place += way
        if 0 <= place < undone.count and undone.chars[place] >= 0x370 and not BAD <= undone.chars[place] <= GAP:
            return True
    return False


@native
@cython.inline
def is_lost(channel: cython.int, text: Text, encoded: cython.pointer[Encoded], place: cython.int) -> cython.bint:
    if encoded.data[place] != LOST_BYTE:
        return False
    owner: cython.int = encoded.owners[place]
    starts_shift: cython.bint = is_shift(channel) and (owner == 0 or text.chars[owner - 1] < 0x80)
    return text.chars[owner] == REPLACEMENT or (starts_shift and (place == 0 or encoded.owners[place - 1] != owner))


@native
def restore(model: Model, channel: cython.int, text: Text, restored: cython.p_uint) -> cython.int:
    """Writes at most ENCODED characters: the text with the channel undone, and one U+FFFD for each gap."""
    encoded = cython.declare(Encoded)
    undone = cython.declare(Undone)
    undo_channel(model, channel, text, cython.address(encoded), cython.address(undone))
    length: cython.int = 0
    at: cython.int
    for at in range(undone.count):
        is_guess: cython.bint = undone.chars[at] == APOSTROPHE and encoded.data[undone.places[at]] == 0xE2
        is_guess &= writer_of(channel) == UTF8 and undone.places[at + 1] - undone.places[at] == 1
        is_gap: cython.bint = BAD <= undone.chars[at] <= SURROGATE or is_guess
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
