"""Undoes a misreading: encodes text back to the bytes that were read, and decodes those as they were written."""

from typing import Final

import cython

from hanenc_core.registry import KIND_OF_MISREADING, MISREADINGS, NUMBERS
from hanenc_core.scan.bytes.characters import write_utf8
from hanenc_core.scan.bytes.decoding import Text, decode_run
from hanenc_core.scan.bytes.schemes import family_of
from hanenc_core.scan.layout import BAD, FIRST_SINGLE_BYTE, GAP, NAT, REPLACEMENT, SURROGATE, TEXT, UTF8
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class

# A misreading's number is its place in MISREADINGS, plus this if each U+FFFD stands for two bytes rather than one.
MISREADING_COUNT: Final = len(MISREADINGS)
NO_MISREADING: Final = -1
ENCODED: Final = 2 * TEXT  # no character encodes back to more than twice its bytes

# Stand-ins among the bytes. The first is a valid lead and trail in every double-byte encoding, so it keeps the step.
LOST_BYTE: Final = 0xFC
FOREIGN_BYTE: Final = 0x01

written_in = cython.declare(cython.sint[MISREADING_COUNT])
read_in = cython.declare(cython.sint[MISREADING_COUNT])
threshold_of = cython.declare(cython.sint[MISREADING_COUNT])
kind_of = cython.declare(cython.sint[MISREADING_COUNT])
is_reader = cython.declare(cython.uchar[FIRST_SINGLE_BYTE + 1])  # by family, of multi-byte encodings
for _number, _misreading in enumerate(MISREADINGS):
    written_in[_number] = NUMBERS[_misreading.written]
    read_in[_number] = NUMBERS[_misreading.read]
    threshold_of[_number] = _misreading.threshold * NAT
    is_reader[family_of(read_in[_number])] = read_in[_number] < FIRST_SINGLE_BYTE
    kind_of[_number] = KIND_OF_MISREADING[_number]


@native_class
class Recoder:
    """Its buffers are on the stack of whoever called `begin`."""

    model: Model
    text: Text
    encoded: cython.p_uchar
    owners: cython.p_ushort  # the character that each encoded byte came from
    size: cython.int
    was_single_byte: cython.bint

    @cython.cfunc
    def use(self, model: Model) -> None:
        self.model = model

    @native
    @cython.inline
    def begin(self, text: Text, encoded: cython.p_uchar, owners: cython.p_ushort) -> cython.void:
        self.text, self.encoded, self.owners = text, encoded, owners

    @native
    def restore(self, number: cython.int, text: Text, restored: cython.p_uint) -> cython.int:
        """Writes the text with the misreading undone and one U+FFFD for each gap, and returns its length."""
        encoded = cython.declare(cython.uchar[ENCODED])
        owners = cython.declare(cython.ushort[ENCODED])
        places = cython.declare(cython.ushort[ENCODED])
        undone = cython.declare(cython.uint[ENCODED])
        self.begin(text, encoded, owners)
        self.encode_back(read_in[number % MISREADING_COUNT], 1 + number // MISREADING_COUNT)
        length: cython.int = 0
        at: cython.int
        for at in range(self.decode_again(written_in[number % MISREADING_COUNT], undone, places)):
            is_gap: cython.bint = BAD <= undone[at] <= SURROGATE
            if length < TEXT - 1 and not (is_gap and length and restored[length - 1] == REPLACEMENT):
                restored[length] = REPLACEMENT if is_gap else undone[at]
                length += 1
            # The word à loses its own space when the two are collapsed into one.
            end: cython.int = owners[places[at + 1]]
            if undone[at] == 0xE0 and text.chars[end - 1] == ord(" ") and length < TEXT - 1:
                restored[length] = ord(" ")
                length += end == text.count or text.chars[end] != ord(" ")
        return length

    @native
    def encode_back(self, read: cython.int, lost_width: cython.int) -> cython.bint:
        """Decoders differ in how many bytes one U+FFFD swallows, hence `lost_width`."""
        out: cython.p_uchar = self.encoded
        raw: cython.p_const_uchar = self.text.raw
        starts: cython.p_const_ushort = self.text.starts
        size: cython.int = 0
        has_codes: cython.bint = False
        at: cython.int
        place: cython.int
        for at in range(self.text.count):
            point: cython.uint = self.text.chars[at]
            code: cython.uint = point if point < 0x80 else self.model.codes.get(read << 24 | point)
            width: cython.int = 1 + (code > 0xFF)
            has_codes |= code >= 0x80
            if read == UTF8 and 0x80 <= point < 0x800:
                width = write_utf8(point, out + size)
                has_codes = True
            elif raw and read == self.text.encoding and (point == BAD or (read == UTF8 and self.lies_among_bad(at))):
                has_codes = True
                width = starts[at + 1] - starts[at]
                for place in range(width):
                    out[size + place] = raw[starts[at] + place]
            elif point == REPLACEMENT and read != UTF8:
                width = lost_width
                out[size] = out[size + 1] = LOST_BYTE
            else:
                out[size] = code >> 8
                out[size + width - 1] = code & 0xFF if code else FOREIGN_BYTE
            for place in range(width):
                self.owners[size + place] = at
            size += width
        self.owners[size] = self.text.count
        self.size, self.was_single_byte = size, read >= FIRST_SINGLE_BYTE
        return has_codes

    @native
    def lies_among_bad(self, at: cython.int) -> cython.bint:
        """Then it is likely other bytes that are valid UTF-8 by accident."""
        if at == 0 or at + 1 == self.text.count or self.text.chars[at] == REPLACEMENT:
            return False
        return (self.text.chars[at - 1] == BAD or self.text.chars[max(at - 2, 0)] == BAD) and (
            self.text.chars[at + 1] == BAD or self.text.chars[min(at + 2, self.text.count - 1)] == BAD
        )

    @native
    def swap_spaces(self, undone: cython.p_const_uint, places: cython.p_const_ushort, count: cython.int) -> cython.bint:
        """The byte A0 reads as a no-break space, which editors make a plain one. Beside other UTF-8, it is put back."""
        has_utf8: cython.bint = False
        swapped: cython.bint = False
        at: cython.int
        for at in range(count):
            has_utf8 |= undone[at] >= 0x80 and not BAD <= undone[at] <= SURROGATE
        for at in range(count - 1 if has_utf8 else 0):
            if undone[at] == BAD and self.encoded[places[at]] >= 0xC2 and undone[at + 1] == ord(" "):
                self.encoded[places[at + 1]] = 0xA0
                swapped = True
        return swapped

    @native
    def decode_again(self, written: cython.int, undone: cython.p_uint, places: cython.p_ushort) -> cython.int:
        """Decodes the bytes. A character that lost a byte, to U+FFFD or in UTF-8 to `?`, becomes a GAP."""
        mode: cython.uchar = 0
        at: cython.int
        count: cython.int = decode_run(
            self.model, written, self.encoded, self.size, self.size, cython.address(mode), undone, places
        )
        if written == UTF8 and self.was_single_byte and self.swap_spaces(undone, places, count):
            count = decode_run(
                self.model, written, self.encoded, self.size, self.size, cython.address(mode), undone, places
            )
            for at in range(self.size):  # the same bytes serve the next misreading
                if self.text.chars[self.owners[at]] == ord(" "):
                    self.encoded[at] = ord(" ")
        orphans: cython.int = 0  # continuation bytes that may still belong to the last gap
        for at in range(count):
            lead: cython.uchar = self.encoded[places[at]]
            if self.is_lost(places[at]) or self.is_lost(places[at + 1] - 1):
                undone[at], orphans = GAP, 3
            elif written == UTF8 and undone[at] == BAD and lead >= 0xC2 and at + 1 < count:
                if undone[at + 1] == ord("?"):
                    undone[at] = undone[at + 1] = GAP
                elif self.is_lost(places[at + 1]):
                    undone[at] = GAP
                orphans = 2 * (undone[at] == GAP)
            elif written == UTF8 and undone[at] == BAD and lead < 0xC0 and orphans:
                undone[at] = GAP
                orphans -= 1
            elif undone[at] != GAP:
                orphans = 0
        return count

    @native
    @cython.inline
    def is_lost(self, place: cython.int) -> cython.bint:
        return self.encoded[place] == LOST_BYTE and self.text.chars[self.owners[place]] == REPLACEMENT
