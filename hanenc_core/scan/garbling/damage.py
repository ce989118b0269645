"""Finds and names the damage in one decoded passage, and hands its sound text to the language tally."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memchr

from hanenc_core.registry import ENCODINGS, KIND_NAMES, kind_of
from hanenc_core.scan.bytes.decoding import Text, count_high, part_of, without_bytes
from hanenc_core.scan.bytes.schemes import scheme_of
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.garbling.findings import Findings
from hanenc_core.scan.garbling.holes import Cluster, next_cluster
from hanenc_core.scan.garbling.matches import Line, Match, line_from, no_match
from hanenc_core.scan.garbling.naming import Namer
from hanenc_core.scan.garbling.noticing import (
    DAMAGED,
    Noticer,
    Stretch,
    Suspicion,
    mixes_languages,
    next_stretch,
    zones_of,
)
from hanenc_core.scan.garbling.recoding import ENCODED, NO_CHANNEL, is_bytewise, reader_of, restore, writer_of
from hanenc_core.scan.garbling.stories import Stories, compare_stories, is_hole
from hanenc_core.scan.garbling.stretches import has_holes, is_all_odd, is_slight, is_spelling, undoable_evidence
from hanenc_core.scan.hand_set import (
    KNOWN_CAUSE,
    PARTICLE,
    SAMPLE,
    SHORT_LINE,
    SURE,
    WEAK_SIGN,
    WORTH_NAMING,
    WORTH_RANKING,
)
from hanenc_core.scan.language.tally import LanguageTally
from hanenc_core.scan.layout import (
    CESU_8,
    CJK_LANES,
    CUT,
    DOUBLE_BYTE_SCHEME,
    DOUBLE_MISREADING,
    ENCODING_COUNT,
    GB18030,
    LOST_TAIL,
    MIXED,
    NAT,
    NONSENSE,
    PASSAGE,
    REPLACED,
    REPLACEMENT,
    REPLACEMENT_AS_GBK,
    UTF8,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.ration import may_search, may_try
from hanenc_core.scan.spans import Block, Finding, located
from hanenc_core.scan.syntax.markup import SCRIPTED, VISIBLE

MOST_LAYERS: Final = 3
SEAM: Final = 16  # characters before a forced cut that may be read again with what follows

Passage: Any = cython.struct(
    text=Text,
    block=Block,
    reported_as=cython.int,  # the document's own encoding, where the block is a transcoding
    place=cython.int,
    escape=cython.uchar,  # the byte that starts an escape there, if what is written back needs escaping
    is_cut=cython.bint,  # it ends because it is full
    is_passed_over=cython.bint,  # as junk, of which the document has had much
)
# What lay under a misreading: its kind, its size in bytes, and how many of those are still damaged.
Restoration: Any = cython.struct(kind=cython.int, size=cython.int, lost=cython.int)

kind_of_channel = cython.declare(cython.uchar[ENCODING_COUNT][ENCODING_COUNT])
for _written, _writer in enumerate(ENCODINGS):
    for _read, _reader in enumerate(ENCODINGS):
        kind_of_channel[_written][_read] = KIND_NAMES.index(kind_of(_writer, _reader)[0])


@native_class
class DamageFinder:
    model: Model
    findings: Findings
    language: LanguageTally
    noticer: Noticer
    namer: Namer
    misses: cython.int  # searches that found nothing; each makes the next need more
    carries_on: cython.bint  # the last passage was cut off in a misreading

    @cython.cfunc
    def begin(self, model: Model, findings: Findings, language: LanguageTally, ranking: Ranking) -> None:
        self.model, self.findings, self.language = model, findings, language
        self.noticer = Noticer.__new__(Noticer)
        self.noticer.begin(model)
        self.namer = Namer.__new__(Namer)
        self.namer.begin(model, ranking)

    @native
    def suspect(self, text: Text) -> Suspicion:
        return self.noticer.suspect(text.chars, text.count)

    @native
    def expect(self, channel: cython.int) -> cython.void:
        self.namer.remember(channel)
        self.noticer.grow_wary()

    @native
    def examine(self, passage: Passage, suspicion: Suspicion) -> cython.int:
        """Returns how many characters are done with; the rest must come again."""
        text: Text = passage.text
        done: cython.int = text.count
        if not suspicion.zones and not self.carries_on and not self.may_hide_a_cause(text):
            self.accept(cython.address(passage), text.chars, text.count)
        else:
            suspicion.zones |= self.carries_on
            self.carries_on, done = False, 0
            while done < text.count and not self.carries_on:
                end: cython.int = done + 1
                while end < text.count and text.chars[end] != ord("\n"):
                    end += 1
                passage.text = part_of(text, done, end)
                if suspicion.zones & zones_of(done, end) or self.namer.cause_count:
                    done += self.examine_line(cython.address(passage), passage.is_cut and end == text.count)
                else:
                    self.accept(cython.address(passage), passage.text.chars, end - done)
                    done = end
        if memchr(text.raw, ord("?"), text.starts[done]):
            passage.text = text
            self.find_lost_tails(cython.address(passage), done)
        return done

    @native
    @cython.inline
    def may_hide_a_cause(self, text: Text) -> cython.bint:
        """A title may be too short to look odd, and still gain by a cause that the document has had."""
        return self.namer.cause_count and 0 < count_high(text) <= SHORT_LINE

    @native
    def examine_line(self, passage: cython.pointer[Passage], is_cut: cython.bint) -> cython.int:
        stories = cython.declare(Stories)
        text: Text = passage.text
        found: Match = self.namer.by_sole_cause(text, is_cut)
        if found.is_safe:
            self.take_misreading(passage, 0, found, is_cut)
            if self.carries_on:
                return found.last
            self.find_holes(passage, found.last, text.count)
            return text.count
        compare_stories(self.model, text.chars, text.count, self.noticer.lane, cython.address(stories))
        line: Line = line_from(text, cython.address(stories), 0, is_cut)
        at: cython.int = 0
        while True:
            stretch: Stretch = next_stretch(line.stories, at, text.count, 0 if self.namer.cause_count else WORTH_NAMING)
            if stretch.first == text.count:
                break
            at = stretch.last
            if mixes_languages(self.model, text.chars, stretch):
                stretch.evidence = max(stretch.evidence, WORTH_RANKING)
            if is_slight(text, stretch, self.namer.cause_count > 0):
                continue
            found = self.name(cython.address(line), stretch, passage)
            if self.is_believed(passage, found):
                self.take_misreading(passage, line.done, found, is_cut)
                if self.carries_on:
                    return found.last
                at, line = found.last, line_from(text, line.stories, found.last, is_cut)
            elif passage.place != SCRIPTED and not has_holes(text, stretch):
                # A channel that is not safe to undo still shows that something is wrong.
                evidence: cython.int = max(stretch.evidence, found.surplus + WORTH_RANKING)
                evidence = found.surplus if is_spelling(text, stretch) else evidence
                is_sure: cython.bint = evidence > SURE + self.findings.doubt()
                if is_sure or (
                    evidence > WEAK_SIGN
                    and is_all_odd(line)
                    and self.adds_up(passage, stretch, min(evidence, SURE) - KNOWN_CAUSE)
                ):
                    self.find_holes(passage, line.done, stretch.first)
                    self.report_nonsense(passage, stretch)
                    line = line_from(text, line.stories, stretch.last, is_cut)
        if not line.done and self.may_hide_a_cause(text):
            found = self.namer.by_known_causes(cython.address(line), Stretch(line.first_high, line.last_high + 1, 0))
            if self.is_believed(passage, found):
                self.take_misreading(passage, 0, found, False)
                line.done = found.last
        if not line.done:
            self.noticer.follow_language(stories.lane)
        self.find_holes(passage, line.done, text.count)
        return text.count

    @native
    def take_misreading(
        self, passage: cython.pointer[Passage], done: cython.int, found: Match, is_cut: cython.bint
    ) -> cython.void:
        self.find_holes(passage, done, found.first)
        self.report_misreading(passage, found)
        # A forced cut may fall inside a misread character, so the next passage starts where this stopped.
        self.carries_on = is_cut and passage.text.count - found.last <= SEAM

    @native
    def is_believed(self, passage: cython.pointer[Passage], found: Match) -> cython.bint:
        if not found.is_safe:
            return False
        is_new: cython.bint = not self.namer.knows(found.channel)
        if passage.place != SCRIPTED:
            return found.surplus > (self.findings.doubt() if is_new and not is_bytewise(found.channel) else 0)
        # Scripts hold tables of odd characters, and a table of one double-byte encoding is one of any other too.
        is_paired: cython.bint = scheme_of[reader_of(found.channel)] == DOUBLE_BYTE_SCHEME
        return found.surplus > SURE and not (is_new and is_paired and writer_of(found.channel) != UTF8)

    @native
    def name(self, line: cython.pointer[Line], stretch: Stretch, passage: cython.pointer[Passage]) -> Match:
        if not may_try(self.namer.spent, passage.block.base):
            return no_match()
        # The rest of the line has a say, since one place alone seldom tells kindred code pages apart.
        extent: Stretch = Stretch(stretch.first, stretch.last, undoable_evidence(line, stretch))
        later: Stretch = next_stretch(line.stories, stretch.last, line.text.count, 0)
        while later.first < min(stretch.first + SAMPLE, line.text.count):
            if not is_slight(line.text, later, True):
                extent.last, extent.evidence = later.last, extent.evidence + undoable_evidence(line, later)
            later = next_stretch(line.stories, later.last, line.text.count, 0)
        found: Match = self.namer.by_known_causes(line, extent)
        is_whole: cython.bint = found.first <= extent.first + 1 and found.last + 1 >= extent.last
        is_open: cython.bint = not (found.surplus > 0 and is_whole) and not passage.is_passed_over
        is_odd_enough: cython.bint = extent.evidence >= WORTH_NAMING + self.misses * NAT
        if is_open and is_odd_enough and may_search(self.namer.spent, passage.block.base):
            other: Match = self.namer.by_any_cause(line, extent)
            found = other if other.gain > found.gain else found
            self.misses += found.surplus < 0
        if found.channel == NO_CHANNEL or found.first < stretch.last:
            return found
        if found.is_safe and found.surplus > SURE:
            self.expect(found.channel)
        return self.namer.by_known_causes(line, stretch)

    @native
    def adds_up(self, passage: cython.pointer[Passage], sign: Stretch, evidence: cython.int) -> cython.bint:
        """Notes a sign that proves nothing alone, and says whether the document's signs now add up to a proof."""
        key: cython.uint = 1
        at: cython.int
        for at in range(max(sign.first - 1, 0), sign.last):
            key = key * 31 + passage.text.chars[at]
        return self.findings.add_weak_sign(finding_in(passage, NONSENSE, sign.first, sign.last), key, evidence)

    @native
    @cython.inline
    def accept(self, passage: cython.pointer[Passage], text: cython.p_const_uint, count: cython.int) -> cython.void:
        self.findings.pass_sound(text, count)
        if passage.place == VISIBLE:
            self.language.add(text, count)

    @native
    def report_nonsense(self, passage: cython.pointer[Passage], stretch: Stretch) -> cython.void:
        chars: cython.p_const_uint = passage.text.chars
        while stretch.last - stretch.first > 1 and 0 < chars[stretch.last - 1] < 0x80:
            stretch.last -= 1
        found: Finding = finding_in(passage, NONSENSE, stretch.first, stretch.last)
        size: cython.int = passage.text.starts[stretch.last] - passage.text.starts[stretch.first]
        self.findings.add_damage(found, size, size, size)

    @native
    def report_misreading(self, passage: cython.pointer[Passage], match: Match) -> cython.void:
        text: Text = part_of(passage.text, match.first, match.last)
        self.expect(match.channel)
        under: Restoration = self.undo_layers(passage, match.channel, text, 1)
        is_plain: cython.bint = under.kind == kind_of_channel[writer_of(match.channel)][reader_of(match.channel)]
        if is_plain and reader_of(match.channel) == text.encoding and writer_of(match.channel) != text.encoding:
            under.kind = MIXED  # the bytes are sound, only in another encoding than their neighbours
        found: Finding = finding_in(passage, under.kind, match.first, match.last)
        found.channel, found.escape = match.channel, passage.escape
        self.findings.add_damage(found, text.starts[text.count] - text.starts[0], under.size, under.lost)

    @native
    def undo_layers(
        self, passage: cython.pointer[Passage], channel: cython.int, text: Text, layer: cython.int
    ) -> Restoration:
        """Tallies the language of what lies under the misreading."""
        restored = cython.declare(cython.uint[ENCODED])
        stories = cython.declare(Stories)
        length: cython.int = restore(self.model, channel, text, restored)
        under: Restoration = Restoration(kind_of_channel[writer_of(channel)][reader_of(channel)], 0, 0)
        holes: cython.int = 0
        at: cython.int
        for at in range(length):
            size: cython.int = 1 + (restored[at] >= 0x80) + (restored[at] >= 0x800 and passage.reported_as == UTF8)
            holes += restored[at] == REPLACEMENT
            under.size += size
            under.lost += size * (restored[at] == REPLACEMENT)
        for at in range(text.count):
            holes -= is_hole(text.chars[at]) or text.chars[at] == ord("?")
        if holes > 0 and reader_of(channel) == GB18030 and writer_of(channel) == UTF8:
            return Restoration(REPLACEMENT_AS_GBK, under.size, under.size)
        sample: Text = without_bytes(restored, min(length, PASSAGE))
        if (
            layer < MOST_LAYERS
            and writer_of(channel) == UTF8
            and not under.lost
            and self.suspect(sample).level == DAMAGED
        ):
            compare_stories(self.model, restored, sample.count, self.noticer.lane, cython.address(stories))
            line: Line = line_from(sample, cython.address(stories), 0, passage.is_cut)
            stretch: Stretch = next_stretch(line.stories, 0, sample.count, SURE)
            below: Match = self.name(cython.address(line), stretch, passage) if stretch.evidence else no_match()
            if below.is_safe and below.surplus > 0:
                self.expect(below.channel)
                deeper: Restoration = self.undo_layers(
                    passage, below.channel, part_of(sample, below.first, below.last), layer + 1
                )
                return Restoration(DOUBLE_MISREADING, deeper.size, deeper.lost)
            if stretch.evidence:
                return Restoration(DOUBLE_MISREADING, under.size, under.size * (stretch.last - stretch.first) // length)
        self.accept(passage, restored, length)
        return under

    @native
    def find_holes(self, passage: cython.pointer[Passage], at: cython.int, end: cython.int) -> cython.void:
        text: Text = passage.text
        while at < end:
            found: Cluster = next_cluster(self.model, text, at, end)
            self.accept(passage, text.chars + at, found.first - at)
            at = found.last
            # Programs name U+FFFD and the controls in order to test for them.
            is_named: cython.bint = found.kind == NONSENSE or (found.kind == REPLACED and found.last - found.first == 1)
            if found.first < end and not (is_named and passage.place == SCRIPTED):
                size: cython.int = text.starts[found.last] - text.starts[found.first]
                damage: Finding = finding_in(passage, found.kind, found.first, found.last)
                self.findings.add_damage(damage, size, size, 0 if found.kind == CESU_8 else size)

    @native
    def find_lost_tails(self, passage: cython.pointer[Passage], count: cython.int) -> cython.void:
        """Read as GBK, an odd number of three-byte characters leaves a byte over, and the last comes back as `??`.

        So an even number stands before the marks. After an odd number, a person typed them; after a particle
        such as 吗, one may have.
        """
        chars: cython.p_const_uint = passage.text.chars
        run: cython.int = 0
        at: cython.int
        for at in range(count - 1):
            is_pair: cython.bint = chars[at] == ord("?") and chars[at + 1] == ord("?")
            if run and is_pair and (at + 2 == count or chars[at + 2] != ord("?")):
                if run % 2:
                    self.findings.add_typed_tail()
                elif self.model.unchained[chars[at - 1] * CJK_LANES] > PARTICLE:
                    self.findings.add_lost_tail(finding_in(passage, LOST_TAIL, at, at + 2))
            run = run + 1 if 0x2000 <= chars[at] < 0x10000 and chars[at] != CUT else 0


@native
def finding_in(passage: cython.pointer[Passage], kind: cython.int, first: cython.int, last: cython.int) -> Finding:
    starts: cython.p_const_ushort = passage.text.starts
    offset: cython.int = passage.text.raw - passage.block.data
    return located(passage.block, kind, offset + starts[first], offset + starts[last], passage.reported_as)
