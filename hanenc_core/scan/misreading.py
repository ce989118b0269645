"""Finds text that is far likelier once a known misreading is undone.

To undo one, the text is encoded back to bytes in the encoding that it was read in, and those are decoded in the one
that it was written in. Character frequencies pick the range that gains most; chains then confirm it.
"""

from typing import Final

import cython

from hanenc_core.encodings import NUMBERS
from hanenc_core.kinds import MISREADINGS
from hanenc_core.scan.decoding import decode_run, write_utf8
from hanenc_core.scan.layout import BAD, CUT, GAP, LANES, MARK, NAT, NEVER, REPLACEMENT, SINGLE_BYTE, TEXT, UTF8
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.scoring import frequency_cost, is_private, lone_cost, text_cost
from hanenc_core.scan.tables import Model, slot_of

MOST_MISREADINGS: Final = 64
NO_MISREADING: Final = -1
ENCODED: Final = 2 * TEXT  # no character encodes back to more than twice its bytes

# Stand-ins among the bytes. The first is a valid lead and trail in every double-byte encoding, so it keeps the step.
LOST_BYTE: Final = 0xFC
FOREIGN_BYTE: Final = 0x01
LOST_BYTE_COST: Final = 5 * NAT

# Garbling seldom starts or ends in mid-paragraph, and more seldom in mid-word.
EDGE_AT_ASCII: Final = 6 * NAT
EDGE_IN_RUN: Final = 12 * NAT
# Any double-byte text decodes in a rival, so there the result must be likely, not just likelier. Verse averages 9.
LIKELY: Final = 10 * NAT
FLUENT: Final = 7 * NAT
OVERWHELMING: Final = 60 * NAT
MARK_COST: Final = 4 * NAT

# What a search wants.
THE_BEST: Final = 0
THE_HABIT_OR_BEST: Final = 1
ANY_AT_ALL: Final = 2

written_in = cython.declare(cython.sint[MOST_MISREADINGS])
read_in = cython.declare(cython.sint[MOST_MISREADINGS])
threshold_of = cython.declare(cython.sint[MOST_MISREADINGS])
misreading_count = cython.declare(cython.int, len(MISREADINGS))
for _number, _misreading in enumerate(MISREADINGS):
    written_in[_number] = NUMBERS[_misreading.written]
    read_in[_number] = NUMBERS[_misreading.read]
    threshold_of[_number] = _misreading.threshold * NAT


@native
@cython.inline
def utf8_lookalikes(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """A bit for each code page, from SINGLE_BYTE on, in which these two are a UTF-8 lead and continuation."""
    leads: cython.int = model.utf8_roles[min(before, 0x3000)] >> 16  # no CJK character is a lead
    return leads & model.utf8_roles[slot] if leads else 0


@native_class
class Misreader:
    """Holds one search's inputs and its best result. The buffers are on the stack of the method that set them."""

    model: Model
    encoding: cython.int  # what the raw bytes were read in
    is_strict: cython.bint  # whole runs only, as for scripts, which hold tables of odd characters
    habit: cython.int  # the document's last misreading, which is tried first
    carries_on: cython.int  # the misreading that ran up to this text, and so needs little new evidence

    number: cython.int
    first: cython.int
    last: cython.int
    surplus: cython.int
    is_conclusive: cython.bint  # it explains its range so well that no other needs trying

    text: cython.p_const_uint
    count: cython.int
    first_high: cython.int
    last_high: cython.int
    encoded: cython.p_uchar
    owners: cython.p_ushort  # the character that each encoded byte came from
    size: cython.int

    @native
    def search(
        self,
        text: cython.p_const_uint,
        count: cython.int,
        raw: cython.p_const_uchar,
        starts: cython.p_const_ushort,
        wanted: cython.int,
    ) -> cython.bint:
        """Whether some `text[self.first:self.last]` is misreading `self.number`. `raw` backs undecodable characters."""
        encoded = cython.declare(cython.uchar[ENCODED])
        owners = cython.declare(cython.ushort[ENCODED])
        costs = cython.declare(cython.sint[TEXT])
        self.text, self.count, self.encoded, self.owners = text, count, encoded, owners
        self.number, self.surplus = NO_MISREADING, -1
        lookalikes: cython.int = 0
        replaced: cython.int = 0
        high: cython.int = 0
        before: cython.uint = 0
        costs[0] = 0
        self.first_high, self.last_high = count, 0
        at: cython.int
        for at in range(count):
            slot: cython.uint = slot_of(text[at])
            costs[at + 1] = costs[at] + lone_cost(self.model, before, slot)
            lookalikes |= utf8_lookalikes(self.model, before, slot)
            if slot >= 0x80:
                high += 1
                self.first_high, self.last_high = min(self.first_high, at), at
            replaced += slot == REPLACEMENT
            before = slot
        if 2 * replaced > high:
            return False  # too little is left to undo
        if self.habit != NO_MISREADING:
            number: cython.int = self.habit % MOST_MISREADINGS
            lost_width: cython.int = 1 + self.habit // MOST_MISREADINGS
            if self.encode_back(read_in[number], raw, starts, lost_width):
                self.try_misreading(number, lost_width, costs)
        if self.number == NO_MISREADING or not (self.is_conclusive or wanted != THE_BEST):
            self.try_all(raw, starts, costs, lookalikes, 1 + (replaced > 0), wanted)
        return self.number != NO_MISREADING

    @native
    def try_all(
        self,
        raw: cython.p_const_uchar,
        starts: cython.p_const_ushort,
        costs: cython.p_const_sint,
        lookalikes: cython.int,
        widest_loss: cython.int,
        wanted: cython.int,
    ) -> cython.void:
        lost_width: cython.int
        number: cython.int
        for lost_width in range(1, widest_loss + 1):
            encoded_in: cython.int = -1
            has_codes: cython.bint = False
            for number in range(misreading_count):
                read: cython.int = read_in[number]
                is_hinted: cython.bint = read <= SINGLE_BYTE or lookalikes >> min(read - SINGLE_BYTE, 7) & 1
                if not is_hinted or (read >= SINGLE_BYTE and lost_width > 1):
                    continue
                if read != encoded_in:
                    has_codes = self.encode_back(read, raw, starts, lost_width)
                    encoded_in = read
                if has_codes:
                    self.try_misreading(number, lost_width, costs)
                if self.number != NO_MISREADING and (self.is_conclusive or wanted == ANY_AT_ALL):
                    return

    @native
    def restore(
        self,
        number: cython.int,
        text: cython.p_const_uint,
        count: cython.int,
        raw: cython.p_const_uchar,
        starts: cython.p_const_ushort,
        restored: cython.p_uint,
    ) -> cython.int:
        """Writes the text with the misreading undone and one U+FFFD for each gap, and returns its length."""
        encoded = cython.declare(cython.uchar[ENCODED])
        owners = cython.declare(cython.ushort[ENCODED])
        places = cython.declare(cython.ushort[ENCODED])
        undone = cython.declare(cython.uint[ENCODED])
        self.text, self.count, self.encoded, self.owners = text, count, encoded, owners
        self.encode_back(read_in[number % MOST_MISREADINGS], raw, starts, 1 + number // MOST_MISREADINGS)
        length: cython.int = 0
        at: cython.int
        for at in range(self.decode_again(written_in[number % MOST_MISREADINGS], undone, places)):
            is_gap: cython.bint = BAD <= undone[at] <= GAP
            if length < TEXT - 1 and not (is_gap and length and restored[length - 1] == REPLACEMENT):
                restored[length] = REPLACEMENT if is_gap else undone[at]
                length += 1
        return length

    @native
    def encode_back(
        self, read: cython.int, raw: cython.p_const_uchar, starts: cython.p_const_ushort, lost_width: cython.int
    ) -> cython.bint:
        """Decoders differ in how many bytes one U+FFFD swallows, hence `lost_width`."""
        out: cython.p_uchar = self.encoded
        size: cython.int = 0
        has_codes: cython.bint = False
        at: cython.int
        place: cython.int
        for at in range(self.count):
            point: cython.uint = self.text[at]
            code: cython.uint = point if point < 0x80 else self.model.codes.get(read << 24 | point)
            width: cython.int = 1 + (code > 0xFF)
            has_codes |= code >= 0x80
            if read == UTF8 and 0x80 <= point < 0x800:
                width = write_utf8(point, out + size)
                has_codes = True
            elif raw and read == self.encoding and (point == BAD or (read == UTF8 and self.lies_among_bad(at))):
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
        self.owners[size] = self.count
        self.size = size
        return has_codes

    @native
    def lies_among_bad(self, at: cython.int) -> cython.bint:
        """Then it is likely other bytes that are valid UTF-8 by accident."""
        if at == 0 or at + 1 == self.count or self.text[at] == REPLACEMENT:
            return False
        return (self.text[at - 1] == BAD or self.text[max(at - 2, 0)] == BAD) and (
            self.text[at + 1] == BAD or self.text[min(at + 2, self.count - 1)] == BAD
        )

    @native
    def decode_again(self, written: cython.int, undone: cython.p_uint, places: cython.p_ushort) -> cython.int:
        """Decodes the bytes. A character that lost a byte, to U+FFFD or in UTF-8 to `?`, becomes a GAP."""
        mode: cython.uchar = 0
        count: cython.int = decode_run(
            self.model, written, self.encoded, self.size, self.size, cython.address(mode), undone, places
        )
        orphans: cython.int = 0  # continuation bytes that may still belong to the last gap
        at: cython.int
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
        return self.encoded[place] == LOST_BYTE and self.text[self.owners[place]] == REPLACEMENT

    @native
    @cython.inline
    def edge_cost(self, at: cython.int) -> cython.int:
        if at <= self.first_high or at > self.last_high:
            return 0
        return EDGE_IN_RUN if self.text[at - 1] >= 0x80 and self.text[at] >= 0x80 else EDGE_AT_ASCII

    @native
    def try_misreading(self, number: cython.int, lost_width: cython.int, costs: cython.p_const_sint) -> cython.void:
        """Finds the range of greatest gain in one pass, by keeping the cheapest start so far."""
        undone = cython.declare(cython.uint[ENCODED])
        places = cython.declare(cython.ushort[ENCODED])
        count: cython.int = self.decode_again(written_in[number], undone, places)
        undone_cost: cython.int = 0
        floor: cython.int = NEVER
        floor_at: cython.int = 0
        best: cython.int = -NEVER // 2
        first: cython.int = 0
        last: cython.int = 0
        before: cython.uint = 0
        at: cython.int
        for at in range(count + 1):
            owner: cython.int = self.owners[places[at]]
            slot: cython.uint = slot_of(undone[at]) if at < count else 0
            if at == 0 or owner != self.owners[places[at] - 1]:
                gain: cython.int = costs[owner] - undone_cost
                edge: cython.int = self.edge_cost(owner)
                if before >= 0x80 and gain - edge - floor > best:
                    best, first, last = gain - edge - floor, floor_at, at
                if slot >= 0x80 and gain + edge < floor:
                    floor, floor_at = gain + edge, at
            if slot == GAP:
                undone_cost += LOST_BYTE_COST * (places[at + 1] - places[at])
            elif slot in (BAD, CUT, FOREIGN_BYTE):
                floor = NEVER
            else:
                undone_cost += lone_cost(self.model, before, slot)
            before = slot
        if last > first and best + 2 * EDGE_IN_RUN > 0:
            self.confirm(number, lost_width, undone, places, first, last, count, best)

    @native
    def confirm(
        self,
        number: cython.int,
        lost_width: cython.int,
        undone: cython.p_const_uint,
        places: cython.p_const_ushort,
        start: cython.int,
        end: cython.int,
        count: cython.int,
        frequency_gain: cython.int,
    ) -> cython.void:
        first: cython.int = self.owners[places[start]]
        last: cython.int = self.owners[places[end]]
        edges: cython.int = self.edge_cost(first) + self.edge_cost(last)
        runs_cut: cython.int = (self.edge_cost(first) == EDGE_IN_RUN) + (self.edge_cost(last) == EDGE_IN_RUN)
        written: cython.int = written_in[number]
        needed: cython.int = threshold_of[number] * (1 + self.is_strict)
        if number == self.carries_on and first <= 1:
            needed = NAT
        elif written != UTF8 and read_in[number] != UTF8:
            needed += edges
        elif read_in[number] < SINGLE_BYTE:
            needed += edges // 2
        if frequency_gain + edges < needed // 4 or (self.is_strict and runs_cut):
            return
        public: cython.int = 0
        at: cython.int
        for at in range(first, last):
            public += self.text[at] >= 0x80 and not is_private(self.text[at])
        if not public:
            return  # icon fonts
        chars: cython.int = 0
        lost: cython.int = 0
        for at in range(start, end):
            chars += undone[at] >= 0x80 and self.model.script[slot_of(undone[at])] != MARK
            lost += places[at + 1] - places[at] if undone[at] == GAP else 0
        # An ASCII neighbour on either side is the same in both readings, and shows whether a letter fits its word.
        lead: cython.int = start > 0 and undone[start - 1] == self.text[first - 1] and undone[start - 1] < 0x80
        tail: cython.int = end < count and undone[end] == self.text[last] and undone[end] < 0x80
        handicaps = cython.declare(cython.sint[LANES])
        for at in range(LANES):
            handicaps[at] = self.model.affinity[written * LANES + at]
        after: cython.int = text_cost(self.model, undone + start - lead, end - start + lead + tail, handicaps)
        original: cython.p_const_uint = self.text + first - lead
        length: cython.int = last - first + lead + tail
        # The text as it stands may mix languages, so it also gets the benefit of each character's best one.
        as_it_stands: cython.int = frequency_cost(self.model, original, length)
        if as_it_stands < 2 * after + 2 * needed:  # beyond that, no chains could make up the difference
            as_it_stands = min(text_cost(self.model, original, length, cython.NULL), as_it_stands + 2 * NAT * length)
        surplus: cython.int = as_it_stands - after - lost * LOST_BYTE_COST // 2 - needed
        marks: cython.int = MARK_COST * (end - start + lead + tail - chars)
        is_likely: cython.bint = after <= LIKELY * (chars + 1) + marks
        if surplus > self.surplus and (is_likely or written == UTF8):
            self.number = number + (lost_width - 1) * MOST_MISREADINGS
            self.first, self.last, self.surplus = first, last, surplus
            is_whole: cython.bint = first <= self.first_high + 2 and last + 2 > self.last_high
            is_fluent: cython.bint = written == UTF8 or after <= FLUENT * chars + marks
            self.is_conclusive = is_fluent and surplus > (needed if is_whole else OVERWHELMING)
