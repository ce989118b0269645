"""Finds text that is far likelier once a known misreading is undone.

Character frequencies pick the range that gains most; chains then confirm it.
"""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.garbling.costs import frequency_cost, is_private, lone_cost, text_cost
from hanenc_core.scan.garbling.recoding import (
    ENCODED,
    FOREIGN_BYTE,
    MISREADING_COUNT,
    NO_MISREADING,
    Recoder,
    read_in,
    threshold_of,
    written_in,
)
from hanenc_core.scan.hand_set import (
    EDGE_AT_ASCII,
    EDGE_IN_RUN,
    FLUENT,
    LIKELY,
    LONE_CHARACTER,
    LOST_BYTE_COST,
    MARK_COST,
    OVERWHELMING,
)
from hanenc_core.scan.layout import (
    ASTRAL_HAN,
    BAD,
    CUT,
    FIRST_SINGLE_BYTE,
    GAP,
    GB18030,
    HAN,
    LETTER,
    MARK,
    NAT,
    NEVER,
    REPLACEMENT,
    SURROGATE,
    TEXT,
    UTF8,
    WINDOWS_1252,
)
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native, native_class

# What a search wants.
THE_BEST: Final = 0
THE_LATEST_OR_BEST: Final = 1
ANY_AT_ALL: Final = 2

Query: Any = cython.struct(
    wanted=cython.int,
    is_strict=cython.bint,  # whole runs only, as for scripts, which hold tables of odd characters
    carries_on=cython.int,  # the misreading that ran up to this text, and so needs little new evidence
)
# The characters from `first` to `last` are misreading `number`, unless that is NO_MISREADING.
Match: Any = cython.struct(number=cython.int, first=cython.int, last=cython.int)


@native
@cython.inline
def utf8_lookalikes(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """A bit for each single-byte reader in which these two are a UTF-8 lead and continuation."""
    leads: cython.int = model.utf8_roles[min(before, 0x3000)] >> 16  # no CJK character is a lead
    return leads & model.utf8_roles[slot] if leads else 0


@native_class
class Misreader:
    """Holds one search's inputs and its best result. The buffers are on the stack of the method that set them."""

    model: Model
    recoder: Recoder
    latest: cython.int  # the document's last misreading, which is tried first

    query: Query
    number: cython.int
    first: cython.int
    last: cython.int
    surplus: cython.int
    is_conclusive: cython.bint  # it explains its range so well that no other needs trying

    text: cython.p_const_uint
    owners: cython.p_const_ushort
    first_high: cython.int
    last_high: cython.int

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model, self.latest = model, NO_MISREADING
        self.recoder = Recoder.__new__(Recoder)
        self.recoder.use(model)

    @native
    def remember(self, number: cython.int) -> cython.void:
        self.latest = number

    @native
    def search(self, passage: Text, query: Query) -> Match:
        text: cython.p_const_uint = passage.chars
        count: cython.int = passage.count
        encoded = cython.declare(cython.uchar[ENCODED])
        owners = cython.declare(cython.ushort[ENCODED])
        costs = cython.declare(cython.sint[TEXT])
        self.recoder.begin(passage, encoded, owners)
        self.text, self.owners = text, owners
        self.number, self.surplus, self.query = NO_MISREADING, -1, query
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
            return Match(NO_MISREADING, 0, 0)  # too little is left to undo
        if self.latest != NO_MISREADING:
            number: cython.int = self.latest % MISREADING_COUNT
            lost_width: cython.int = 1 + self.latest // MISREADING_COUNT
            if self.recoder.encode_back(read_in[number], lost_width):
                self.try_misreading(number, lost_width, costs)
        if self.number == NO_MISREADING or not (self.is_conclusive or query.wanted != THE_BEST):
            self.try_all(costs, lookalikes, 1 + (replaced > 0))
        return Match(self.number, self.first, self.last)

    @native
    def try_all(self, costs: cython.p_const_sint, lookalikes: cython.int, widest_loss: cython.int) -> cython.void:
        lost_width: cython.int
        number: cython.int
        for lost_width in range(1, widest_loss + 1):
            encoded_in: cython.int = -1
            has_codes: cython.bint = False
            for number in range(MISREADING_COUNT):
                read: cython.int = read_in[number]
                is_hinted: cython.bint = (
                    read < FIRST_SINGLE_BYTE or read == WINDOWS_1252 or lookalikes & self.model.role_bits[read]
                )
                if not is_hinted or (read >= FIRST_SINGLE_BYTE and lost_width > 1):
                    continue
                if read != encoded_in:
                    has_codes = self.recoder.encode_back(read, lost_width)
                    encoded_in = read
                if has_codes:
                    self.try_misreading(number, lost_width, costs)
                if self.number != NO_MISREADING and (self.is_conclusive or self.query.wanted == ANY_AT_ALL):
                    return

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
        count: cython.int = self.recoder.decode_again(written_in[number], undone, places)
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
            elif at < count and undone[at] in (BAD, CUT, SURROGATE, ASTRAL_HAN, FOREIGN_BYTE):
                floor = NEVER
            else:
                undone_cost += lone_cost(self.model, before, slot)
            before = slot
        if last > first and best + 2 * EDGE_IN_RUN > 0:
            self.confirm(number, lost_width, undone, places, first, last, count, best)

    @native
    def doubt_of_lone(self, number: cython.int, undone: cython.p_const_uint, count: cython.int) -> cython.int:
        """Short accidents happen: French é, a no-break space and » are together one Han character in UTF-8."""
        is_usual: cython.bint = read_in[number] == WINDOWS_1252 or number == self.latest or count > 1
        doubt: cython.int = 0
        at: cython.int
        for at in range(count):
            if undone[at] < 0x80:
                continue
            if at and undone[at - 1] >= 0x80:
                return 0
            doubt += 0 if is_usual and self.may_stand_alone(slot_of(undone[at]), number) else LONE_CHARACTER
        return doubt

    @native
    @cython.inline
    def may_stand_alone(self, slot: cython.uint, number: cython.int) -> cython.bint:
        """Letters and signs do, among ASCII. But a list of rare Han characters gives some by chance."""
        if read_in[number] < FIRST_SINGLE_BYTE:
            return slot < 0x250 and self.model.script[slot] == LETTER and read_in[number] == GB18030
        is_common: cython.bint = self.model.script[slot] < HAN and self.model.rarity[slot] <= LIKELY
        return is_common or slot < 0x250 or 0x2000 <= slot < 0x3000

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
        needed: cython.int = threshold_of[number] * (1 + self.query.is_strict)
        if number == self.query.carries_on and first <= 1:
            needed = NAT
        elif written != UTF8 and read_in[number] != UTF8:
            needed += edges
        elif read_in[number] < FIRST_SINGLE_BYTE:
            needed += edges // 2
        if frequency_gain + edges < needed // 4 or (self.query.is_strict and runs_cut):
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
        if self.query.wanted != ANY_AT_ALL and number != self.query.carries_on:
            needed += self.doubt_of_lone(number, undone + start, end - start)
        # An ASCII neighbour on either side is the same in both readings, and shows whether a letter fits its word.
        lead: cython.int = start > 0 and undone[start - 1] == self.text[first - 1] and undone[start - 1] < 0x80
        tail: cython.int = end < count and undone[end] == self.text[last] and undone[end] < 0x80
        after: cython.int = text_cost(self.model, undone + start - lead, end - start + lead + tail, written)
        original: cython.p_const_uint = self.text + first - lead
        length: cython.int = last - first + lead + tail
        # The text as it stands may mix languages, so it also gets the benefit of each character's best one.
        as_it_stands: cython.int = frequency_cost(self.model, original, length)
        if as_it_stands < 2 * after + 2 * needed:  # beyond that, no chains could make up the difference
            as_it_stands = min(text_cost(self.model, original, length, UTF8), as_it_stands + 2 * NAT * length)
        surplus: cython.int = as_it_stands - after - lost * LOST_BYTE_COST // 2 - needed
        marks: cython.int = MARK_COST * (end - start + lead + tail - chars)
        is_likely: cython.bint = after <= (FLUENT if self.query.is_strict else LIKELY) * (chars + 1) + marks
        if surplus > self.surplus and (is_likely or written == UTF8):
            self.number = number + (lost_width - 1) * MISREADING_COUNT
            self.first, self.last, self.surplus = first, last, surplus
            is_whole: cython.bint = first <= self.first_high + 2 and last + 2 > self.last_high
            is_fluent: cython.bint = written == UTF8 or after <= FLUENT * chars + marks
            self.is_conclusive = is_fluent and surplus > (needed if is_whole else OVERWHELMING)
