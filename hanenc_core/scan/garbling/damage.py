"""Finds and names the damage in one decoded passage, and hands its sound text to the language tally."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memchr

from hanenc_core.scan.bytes.characters import is_undecodable
from hanenc_core.scan.bytes.decoding import Text, part_of, without_bytes
from hanenc_core.scan.garbling.costs import is_private
from hanenc_core.scan.garbling.findings import Findings
from hanenc_core.scan.garbling.misreading import THE_BEST, THE_LATEST_OR_BEST, Match, Misreader, Query
from hanenc_core.scan.garbling.recoding import MISREADING_COUNT, NO_MISREADING, kind_of, read_in
from hanenc_core.scan.garbling.suspicion import DAMAGED, ODD, SOUND, is_hole, oddity_in_context, suspicion
from hanenc_core.scan.hand_set import (
    LEAST_FILLER,
    LEAST_NONSENSE,
    MOST_PER_CHARACTER,
    NONSENSE_EXCESS,
    PARTICLE,
    PUNCTUATED,
    RADICAL,
    VERSE,
)
from hanenc_core.scan.language.tally import LanguageTally
from hanenc_core.scan.layout import (
    CJK_LANES,
    CUT,
    DOUBLE_MISREADING,
    FILLER,
    GB18030,
    GBK_AS_UTF8,
    HAN,
    LOST_TAIL,
    MARK,
    MIXED,
    NAT,
    NONSENSE,
    REPLACED,
    REPLACEMENT,
    REPLACEMENT_AS_GBK,
    TEXT,
    UNDECODABLE,
    UTF8,
)
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import Block, Finding, located
from hanenc_core.scan.syntax.markup import SCRIPTED, VISIBLE

MOST_LAYERS: Final = 3
SEAM: Final = 16  # characters before a forced cut that may be read again with what follows

Passage: Any = cython.struct(
    text=Text,
    block=Block,
    reported_as=cython.int,  # the document's own encoding, where the block is a transcoding
    place=cython.int,
    escape=cython.uchar,  # the byte that started its escapes, if it had any
    is_cut=cython.bint,  # it ends because it is full
)


@native_class
class DamageFinder:
    model: Model
    findings: Findings
    language: LanguageTally
    misreader: Misreader
    carries_on: cython.int  # the misreading that the last passage was cut off in

    passage: Passage
    text: cython.p_const_uint
    done: cython.int
    has_misreading: cython.bint
    restored_bytes: cython.int

    @cython.cfunc
    def begin(self, model: Model, findings: Findings, language: LanguageTally) -> None:
        self.model, self.findings, self.language, self.carries_on = model, findings, language, NO_MISREADING
        self.misreader = Misreader.__new__(Misreader)
        self.misreader.begin(model)

    @native
    def suspect(self, text: Text) -> cython.int:
        return suspicion(self.misreader, text.chars, text.count)

    @native
    def examine(self, passage: Passage, level: cython.int) -> cython.int:
        """`level` is what `suspect` gave. Returns how many characters are done with; the rest must come again."""
        carries_on: cython.int = self.carries_on
        self.passage, self.text, self.done = passage, passage.text.chars, passage.text.count
        self.carries_on, self.has_misreading = NO_MISREADING, False
        self.examine_part(0, passage.text.count, level, carries_on)
        if memchr(passage.text.raw, ord("?"), passage.text.starts[self.done]):
            self.find_lost_tails(self.done)
        return self.done

    @native
    def examine_part(
        self, first: cython.int, last: cython.int, level: cython.int, carries_on: cython.int
    ) -> cython.void:
        if level == SOUND and carries_on == NO_MISREADING:
            self.accept(self.text + first, last - first)
            return
        if level == ODD and carries_on == NO_MISREADING:
            self.find_filler(first, last)
            return
        text: Text = self.passage.text
        wanted: cython.int = THE_LATEST_OR_BEST if self.has_misreading else THE_BEST
        query: Query = Query(wanted, self.passage.place == SCRIPTED, carries_on)
        found: Match = self.misreader.search(part_of(text, first, last), query)
        if found.number == NO_MISREADING:
            self.find_holes(first, last)
            return
        start: cython.int = first + found.first
        end: cython.int = first + found.last
        self.misreader.remember(found.number)
        self.has_misreading = True
        self.examine_part(first, start, self.suspect(part_of(text, first, start)), NO_MISREADING)
        kind: cython.int = self.undo_layers(found.number, part_of(text, start, end), 1)
        if (
            kind == kind_of[found.number % MISREADING_COUNT]
            and read_in[found.number % MISREADING_COUNT] == text.encoding
        ):
            kind = MIXED  # the bytes are sound, only in another encoding than their neighbours
        self.report(kind, found.number, start, end)
        if self.passage.is_cut and last == text.count and last - end <= SEAM:
            # A forced cut may fall inside a misread character, so the next passage starts where this one stopped.
            self.carries_on, self.done = found.number % MISREADING_COUNT, end
            return
        self.examine_part(end, last, self.suspect(part_of(text, end, last)), NO_MISREADING)

    @native
    @cython.inline
    def accept(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        if self.passage.place == VISIBLE:
            self.language.add(text, count)

    @native
    def finding(self, kind: cython.int, first: cython.int, last: cython.int) -> Finding:
        starts: cython.p_const_ushort = self.passage.text.starts
        offset: cython.int = self.passage.text.raw - self.passage.block.data
        return located(
            self.passage.block, kind, offset + starts[first], offset + starts[last], self.passage.reported_as
        )

    @native
    def report(self, kind: cython.int, misreading: cython.int, first: cython.int, last: cython.int) -> cython.void:
        found: Finding = self.finding(kind, first, last)
        found.misreading, found.escape = misreading, self.passage.escape
        size: cython.int = self.passage.text.starts[last] - self.passage.text.starts[first]
        self.findings.add_damage(found, size, 0 if misreading == NO_MISREADING else max(size - self.restored_bytes, 0))

    @native
    def undo_layers(self, number: cython.int, text: Text, layer: cython.int) -> cython.int:
        """Names the kind by what lies under the misreading, and tallies the language of that."""
        restored = cython.declare(cython.uint[TEXT])
        length: cython.int = self.misreader.recoder.restore(number, text, restored)
        counts_utf8: cython.bint = self.passage.reported_as == UTF8
        holes: cython.int = 0
        self.restored_bytes = 0
        at: cython.int
        for at in range(length):
            holes += restored[at] == REPLACEMENT
            self.restored_bytes += 1 + (restored[at] >= 0x80) + (restored[at] >= 0x800 and counts_utf8)
        gaps: cython.int = holes
        for at in range(text.count):
            holes -= is_hole(text.chars[at]) or text.chars[at] == ord("?")
        if holes > 0 and read_in[number % MISREADING_COUNT] == GB18030:
            return REPLACEMENT_AS_GBK
        undone: Text = without_bytes(restored, length)
        if layer < MOST_LAYERS and not gaps and self.suspect(undone) == DAMAGED:
            below: Match = self.misreader.search(undone, Query(THE_BEST, False, NO_MISREADING))
            if below.number != NO_MISREADING and below.last - below.first > length // 2:
                self.undo_layers(below.number, part_of(undone, below.first, below.last), layer + 1)
                return DOUBLE_MISREADING
        self.accept(restored, length)
        return kind_of[number % MISREADING_COUNT]

    @native
    def find_holes(self, first: cython.int, last: cython.int) -> cython.void:
        """Reports each cluster of undecodable bytes and U+FFFD, and looks for other damage in the text between."""
        sound_from: cython.int = first
        at: cython.int = first
        while at < last:
            if not is_hole(self.text[at]):
                at += 1
                continue
            start: cython.int = at
            end: cython.int = at
            bad: cython.int = 0
            replaced: cython.int = 0
            adjacent: cython.int = 0
            while at < last and at <= end + 3:
                if is_hole(self.text[at]):
                    bad += is_undecodable(self.text[at])
                    replaced += self.text[at] == REPLACEMENT
                    adjacent += at == end and at > start
                    end = at + 1
                at += 1
            at = end
            kind: cython.int = UNDECODABLE if bad else REPLACED
            if not bad and replaced >= 3 and adjacent:
                kind = GBK_AS_UTF8
                while start > sound_from and self.is_debris(self.text[start - 1]):
                    start -= 1
                while end < last and self.is_debris(self.text[end]):
                    end += 1
            elif end < last and self.text[end] == ord("?") and start > first and self.text[start - 1] >= 0x2000:
                kind, end = LOST_TAIL, end + 1
            elif self.passage.place == SCRIPTED and not bad and replaced == 1:
                continue  # programs name U+FFFD in order to test for it
            self.find_filler(sound_from, start)
            self.report(kind, NO_MISREADING, start, end)
            at = sound_from = end
        self.find_filler(sound_from, last)

    @native
    @cython.inline
    def is_debris(self, point: cython.uint) -> cython.bint:
        """Some GBK pairs happen to be valid UTF-8, and survive as stray letters of unrelated alphabets."""
        return 0x80 <= point < 0x800 and self.model.rarity[point] > 8 * NAT

    @native
    def find_filler(self, first: cython.int, last: cython.int) -> cython.void:
        """Debug builds fill unset, fresh, freed and guard memory with the bytes CC, CD, DD and FD."""
        sound_from: cython.int = first
        at: cython.int = first
        while at < last:
            start: cython.int = at
            while at < last and self.text[at] == self.text[start]:
                at += 1
            if at - start >= LEAST_FILLER and self.text[start] >= 0x80:
                code: cython.uint = self.model.codes.get(GB18030 << 24 | self.text[start])
                if code in (0xCCCC, 0xCDCD, 0xDDDD, 0xFDFD):
                    self.find_nonsense(sound_from, start)
                    self.report(FILLER, NO_MISREADING, start, at)
                    sound_from = at
        self.find_nonsense(sound_from, last)

    @native
    def find_nonsense(self, first: cython.int, last: cython.int) -> cython.void:
        """Reports long runs of Han characters that are typical of garbling and form no words."""
        sound_from: cython.int = first
        at: cython.int = first
        while at < last and self.passage.place == VISIBLE:
            start: cython.int = at
            end: cython.int = at
            running: cython.int = 0
            peak: cython.int = 0
            while at < last and running >= 0:
                running += self.senselessness(at, first, last)
                at += 1
                if running > peak:
                    peak, end = running, at
            if end - start >= LEAST_NONSENSE and peak > NONSENSE_EXCESS:
                self.accept(self.text + sound_from, start - sound_from)
                self.report(NONSENSE, NO_MISREADING, start, end)
                sound_from = end
        self.accept(self.text + sound_from, last - sound_from)

    @native
    def senselessness(self, at: cython.int, first: cython.int, last: cython.int) -> cython.int:
        slot: cython.uint = slot_of(self.text[at])
        if slot < 0x80 or self.model.script[slot] == MARK:
            return -PUNCTUATED
        if self.model.script[slot] != HAN and not is_private(slot):
            return -1
        if self.model.rarity[slot] <= VERSE:
            return min(self.model.oddity[slot], self.model.rarity[slot] - VERSE)
        back: cython.int
        for back in range(max(at - 3, first), at):
            # Unicode orders Han by radical, so a list of fish or metals keeps returning to one place.
            if self.text[back] < self.text[at] + RADICAL and self.text[at] < self.text[back] + RADICAL:
                return -NAT
        oddity: cython.int = oddity_in_context(self.model, self.text + first, at - first, last - first)
        return min(oddity, self.model.rarity[slot] - VERSE, MOST_PER_CHARACTER)

    @native
    def find_lost_tails(self, count: cython.int) -> cython.void:
        """Read as GBK, an odd number of three-byte characters leaves a byte over, and the last comes back as `??`.

        So an even number stands before the marks. After an odd number, a person typed them; after a particle
        such as 吗, one may have.
        """
        run: cython.int = 0
        at: cython.int
        for at in range(count - 1):
            is_pair: cython.bint = self.text[at] == ord("?") and self.text[at + 1] == ord("?")
            if run and is_pair and (at + 2 == count or self.text[at + 2] != ord("?")):
                if run % 2:
                    self.findings.add_typed_tail()
                elif self.model.unchained[self.text[at - 1] * CJK_LANES] > PARTICLE:
                    self.findings.add_lost_tail(self.finding(LOST_TAIL, at, at + 2))
            run = run + 1 if 0x2000 <= self.text[at] < 0x10000 and self.text[at] != CUT else 0
