"""Finds and names the damage in one decoded passage, and hands its sound text to the language tally."""

from typing import Final

import cython

from hanenc_core.scan.findings import Findings
from hanenc_core.scan.language import LanguageTally
from hanenc_core.scan.layout import (
    BAD,
    CJK_LANES,
    CUT,
    DOUBLE_MISREADING,
    FILLER,
    FIRST_MISREADING,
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
from hanenc_core.scan.misreading import THE_BEST, THE_HABIT_OR_BEST, Misreader
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.recoding import MOST_MISREADINGS, NO_MISREADING, read_in
from hanenc_core.scan.scoring import is_private
from hanenc_core.scan.suspicion import DAMAGED, ODD, SOUND, is_hole, oddity_in_context, suspicion
from hanenc_core.scan.tables import Model, slot_of

# Where a passage stands.
VISIBLE: Final = 0
HIDDEN: Final = 1
SCRIPTED: Final = 2

MOST_LAYERS: Final = 3
SEAM: Final = 16  # characters before a forced cut that may be read again with what follows
LEAST_FILLER: Final = 3
VERSE: Final = 19 * NAT // 2  # what a character costs in the hardest sound text
NONSENSE_EXCESS: Final = 36 * NAT
MOST_PER_CHARACTER: Final = 6 * NAT  # so that a few very rare characters are not enough
PUNCTUATED: Final = 8 * NAT
RADICAL: Final = 300
PARTICLE: Final = 2  # a character whose chains take no more than this from it nearly always ends a word
LEAST_NONSENSE: Final = 10


@native_class
class DamageFinder:
    model: Model
    findings: Findings
    language: LanguageTally
    misreader: Misreader

    # The passage at hand: its characters, where each starts in `block` counting from `offset`, and how it was read.
    block: cython.p_const_uchar
    offset: cython.int
    text: cython.p_const_uint
    starts: cython.p_const_ushort
    encoding: cython.int
    place: cython.int

    cut_at: cython.int  # its length if it was cut off for being full, else 0
    done: cython.int  # where the next passage is to start, if not at this one's end

    misreading: cython.int  # the last one found in it
    restored_bytes: cython.int

    @native
    def examine(self, first: cython.int, last: cython.int, level: cython.int, carries_on: cython.int) -> cython.void:
        if level == SOUND and carries_on == NO_MISREADING:
            self.accept(self.text + first, last - first)
            return
        if level == ODD and carries_on == NO_MISREADING:
            self.find_filler(first, last)
            return
        self.misreader.is_strict = self.place == SCRIPTED
        self.misreader.carries_on = carries_on
        wanted: cython.int = THE_BEST if self.misreading == NO_MISREADING else THE_HABIT_OR_BEST
        if not self.misreader.search(
            self.text + first, last - first, self.block + self.offset, self.starts + first, wanted
        ):
            self.find_holes(first, last)
            return
        number: cython.int = self.misreader.number
        start: cython.int = first + self.misreader.first
        end: cython.int = first + self.misreader.last
        self.misreader.habit, self.misreading = number, number % MOST_MISREADINGS
        self.examine(first, start, suspicion(self.misreader, self.text + first, start - first), NO_MISREADING)
        kind: cython.int = self.undo_layers(number, self.text + start, end - start, self.starts + start, 1)
        if kind >= FIRST_MISREADING and read_in[number % MOST_MISREADINGS] == self.misreader.recoder.encoding:
            kind = MIXED  # the bytes are sound, only in another encoding than their neighbours
        self.report(kind, number, start, end)
        self.findings.add_swelling(max(self.starts[end] - self.starts[start] - self.restored_bytes, 0), self.encoding)
        if last == self.cut_at and last - end <= SEAM:
            # A forced cut may fall inside a misread character, so the next passage starts where this one stopped.
            self.misreading, self.done = number % MOST_MISREADINGS, end
            return
        self.examine(end, last, suspicion(self.misreader, self.text + end, last - end), NO_MISREADING)

    @native
    @cython.inline
    def accept(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        if self.place == VISIBLE:
            self.language.add(text, count, ord(" "))

    @native
    def report(self, kind: cython.int, misreading: cython.int, first: cython.int, last: cython.int) -> cython.void:
        start: cython.int = self.offset + self.starts[first]
        self.findings.add_damage(kind, misreading, start, self.offset + self.starts[last], self.encoding)

    @native
    def undo_layers(
        self,
        number: cython.int,
        text: cython.p_const_uint,
        count: cython.int,
        starts: cython.p_const_ushort,
        layer: cython.int,
    ) -> cython.int:
        """Names the kind by what lies under the misreading, and tallies the language of that."""
        restored = cython.declare(cython.uint[TEXT])
        raw: cython.p_const_uchar = self.block + self.offset if starts else cython.NULL
        length: cython.int = self.misreader.recoder.restore(number, text, count, raw, starts, restored)
        holes: cython.int = 0
        self.restored_bytes = 0
        at: cython.int
        for at in range(length):
            holes += restored[at] == REPLACEMENT
            self.restored_bytes += 1 + (restored[at] >= 0x80) + (restored[at] >= 0x800 and self.encoding == UTF8)
        gaps: cython.int = holes
        for at in range(count):
            holes -= is_hole(text[at]) or text[at] == ord("?")
        if holes > 0 and read_in[number % MOST_MISREADINGS] == GB18030:
            return REPLACEMENT_AS_GBK
        self.misreader.carries_on = NO_MISREADING
        if (
            layer < MOST_LAYERS
            and not gaps
            and suspicion(self.misreader, restored, length) == DAMAGED
            and self.misreader.search(restored, length, cython.NULL, cython.NULL, THE_BEST)
            and self.misreader.last - self.misreader.first > length // 2
        ):
            first: cython.int = self.misreader.first
            self.undo_layers(
                self.misreader.number, restored + first, self.misreader.last - first, cython.NULL, layer + 1
            )
            return DOUBLE_MISREADING
        self.accept(restored, length)
        return FIRST_MISREADING + number % MOST_MISREADINGS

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
                    bad += self.text[at] == BAD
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
            elif self.place == SCRIPTED and not bad and replaced == 1:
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
        while at < last and self.place == VISIBLE:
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
                    self.findings.typed_tail_count += 1
                elif self.model.unchained[self.text[at - 1] * CJK_LANES] > PARTICLE:
                    self.findings.add_lost_tail(self.offset + self.starts[at])
            run = run + 1 if 0x2000 <= self.text[at] < 0x10000 and self.text[at] != CUT else 0
