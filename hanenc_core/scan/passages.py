"""Cuts a block into passages around its non-ASCII text, and picks each one's encoding."""

from typing import Final

import cython
from cython.cimports.libc.string import memchr

from hanenc_core.scan.ascii import skip_ascii
from hanenc_core.scan.characters import ESCAPE
from hanenc_core.scan.damage import HIDDEN, SCRIPTED, VISIBLE, DamageFinder
from hanenc_core.scan.decoding import decode_run
from hanenc_core.scan.extent import Extent
from hanenc_core.scan.findings import NEIGHBOURLY, Findings
from hanenc_core.scan.layout import (
    BAD,
    BINARY,
    CANDIDATES,
    EUC_JP,
    EUC_KR,
    HZ,
    NAT,
    NEVER,
    PASSAGE,
    REPLACEMENT,
    SINGLE_BYTE,
    TEXT,
    UTF8,
)
from hanenc_core.scan.markup import IN_SCRIPT, IN_TAG, IN_VALUE
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.page import Page
from hanenc_core.scan.ranking import CODE_RANGES, CONVINCING, HOPELESS, NEGLIGIBLE, Ranking
from hanenc_core.scan.recoding import NO_MISREADING
from hanenc_core.scan.spans import family_of
from hanenc_core.scan.suspicion import DAMAGED, ODD, suspicion
from hanenc_core.scan.tables import Model

# What a passage must gain to be called another encoding's. Invalid UTF-8 is damage either way, so it needs less.
SWITCH: Final = 24 * NAT
SWITCH_FROM_BROKEN_UTF8: Final = 4 * NAT
SCRAP: Final = 32  # amid binary data, fewer bytes than this are not text even without a control among them


@native
def count_char(text: cython.p_const_uint, count: cython.int, point: cython.uint) -> cython.int:
    found: cython.int = 0
    at: cython.int
    for at in range(count):
        found += text[at] == point
    return found


@native_class
class PassageReader:
    model: Model
    page: Page
    findings: Findings
    damage: DamageFinder
    ranking: Ranking
    extent: Extent

    # Set for each block: how to read it, what to report it as, and how firm that is.
    main: cython.int
    reported_as: cython.int
    is_fixed: cython.bint
    is_provisional: cython.bint

    hidden_bytes: cython.Py_ssize_t
    single_byte: cython.int  # the encoding of the single-byte passage with the most evidence
    single_byte_votes: cython.int
    neighbour: cython.int  # the last passage's encoding, if it was not the main one
    neighbour_end: cython.Py_ssize_t
    carries_on: cython.int

    by_line_until: cython.Py_ssize_t
    plausible: cython.int  # the families that could have written the passage at hand

    @native
    def read(self, data: cython.p_const_uchar, limit: cython.int, size: cython.int) -> cython.int:
        """Reads every passage that starts before `limit`, and returns where the next read must resume."""
        at: cython.int = 0
        while at < limit:
            start: cython.int = skip_ascii(data, at, limit, 0x7F)
            while start < limit and data[start] == ESCAPE:
                start = skip_ascii(data, start + 1, limit, 0x7F)
            self.page.walk(data, at, start, size)
            if start == limit:
                return limit
            at = self.read_passage(data, start, start - (start > at), size)
            self.page.walk(data, start, at, size)
        return at

    @native
    def read_passage(
        self, data: cython.p_const_uchar, start: cython.int, context: cython.int, size: cython.int
    ) -> cython.int:
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        mode: cython.uchar = 0
        is_near: cython.bint = self.findings.base + start - self.neighbour_end <= NEIGHBOURLY
        # Sound text is read many lines at a time. Where that fails, the same lines are read again one by one.
        by_line: cython.bint = is_near or self.is_provisional or self.findings.base + start < self.by_line_until
        quote: cython.uchar = self.page.markup.quote if self.page.markup.state == IN_VALUE else ord("<")
        end: cython.int = self.extent.measure(data, start, size, quote, by_line or self.main == BINARY)
        if not self.extent.high_bytes and self.extent.controls == 1:
            return end
        is_amid_binary: cython.bint = self.main == BINARY or (is_near and self.neighbour == BINARY)
        if is_amid_binary and (
            self.extent.controls * 32 >= end - start or (self.main == BINARY and end - start < SCRAP)
        ):
            self.findings.add_passage(start, end, BINARY, 1 << BINARY, end - start)
            self.neighbour, self.neighbour_end = BINARY, self.findings.base + end
            return end
        passage: cython.p_const_uchar = data + context
        count: cython.int = decode_run(
            self.model, self.main, passage, end - context, size - context, cython.address(mode), text, starts
        )
        level: cython.int = suspicion(self.damage.misreader, text, count)
        # The misreadings cover every rival of the commoner encodings, so there a merely odd passage needs no ranking.
        is_doubtful: cython.bint = (
            level == DAMAGED or self.extent.controls > 1 or (level == ODD and self.main >= EUC_JP)
        )
        if is_doubtful and not by_line and memchr(data + start, ord("\n"), end - start):
            self.by_line_until = self.findings.base + end + NEIGHBOURLY
            return self.read_passage(data, start, context, size)
        if is_doubtful:
            self.by_line_until = max(self.by_line_until, self.findings.base + end + NEIGHBOURLY)
        encoding: cython.int = self.main
        self.plausible = 1 << family_of(self.reported_as)
        if not self.is_fixed and (is_doubtful or is_near or self.is_provisional or encoding == BINARY):
            encoding = self.choose(passage, end - context, size - context, count_char(text, count, BAD), start)
            if encoding != self.main:
                count = decode_run(
                    self.model, encoding, passage, end - context, size - context, cython.address(mode), text, starts
                )
                level = suspicion(self.damage.misreader, text, count)
        if encoding == BINARY:
            self.findings.add_passage(start, end, BINARY, self.plausible, end - start)
        else:
            is_cut: cython.bint = end - start == PASSAGE
            end = context + starts[self.examine(data, context, text, starts, count, encoding, level, is_cut)]
            if self.extent.high_bytes:
                self.record(start, end, encoding)
        if encoding != self.main:
            self.neighbour, self.neighbour_end = encoding, self.findings.base + end
        return end

    @native
    def examine(
        self,
        data: cython.p_const_uchar,
        offset: cython.int,
        text: cython.p_const_uint,
        starts: cython.p_const_ushort,
        count: cython.int,
        encoding: cython.int,
        level: cython.int,
        is_cut: cython.bint,
    ) -> cython.int:
        """Looks for damage, and returns how many characters are done with."""
        state: cython.int = self.page.markup.state
        self.damage.place = VISIBLE if state <= IN_TAG else SCRIPTED if state >= IN_SCRIPT else HIDDEN
        self.damage.block, self.damage.offset, self.damage.text, self.damage.starts = data, offset, text, starts
        self.damage.encoding = self.reported_as if encoding == self.main else encoding
        self.damage.misreader.recoder.encoding = encoding
        self.damage.misreading = NO_MISREADING
        self.damage.cut_at, self.damage.done = count * is_cut, -1
        self.damage.examine(0, count, level, self.carries_on)
        self.carries_on = NO_MISREADING
        if self.damage.done > 0:
            self.carries_on, count = self.damage.misreading, self.damage.done
        if memchr(data + offset, ord("?"), starts[count]):
            self.damage.find_lost_tails(count)
        if self.damage.place != VISIBLE:
            self.hidden_bytes += starts[count]
        return count

    @native
    def record(self, start: cython.int, end: cython.int, encoding: cython.int) -> cython.void:
        if encoding >= SINGLE_BYTE and self.extent.high_bytes > self.single_byte_votes:
            self.single_byte, self.single_byte_votes = encoding, self.extent.high_bytes
        # A CJK character gets six votes, whether it has three bytes or two.
        votes: cython.int = self.extent.high_bytes * (2 if encoding == UTF8 else 3)
        reported: cython.int = self.reported_as if encoding == self.main else encoding
        self.findings.add_passage(start, end, reported, self.plausible, votes)

    @native
    def choose(
        self, data: cython.p_const_uchar, stop: cython.int, size: cython.int, bad: cython.int, start: cython.int
    ) -> cython.int:
        """Ranks the rivals of the main encoding on a passage that it may explain badly."""
        # Valid UTF-8 is no accident, and scripts hold tables of characters that any rival may read better.
        is_trusted: cython.bint = self.main == UTF8 or (self.main < BINARY and self.page.markup.state >= IN_SCRIPT)
        if is_trusted and not bad and self.extent.controls < 2 and not self.is_provisional:
            return self.main
        ranking: cython.p_sint = self.ranking.totals
        switch: cython.int = SWITCH_FROM_BROKEN_UTF8 if self.main == UTF8 and bad else SWITCH
        distance: cython.Py_ssize_t = max(self.findings.base + start - self.neighbour_end, 0)
        self.ranking.reset(False)
        encoding: cython.int
        for encoding in range(CANDIDATES):
            if encoding == self.main:
                ranking[encoding] = 0
            elif encoding == HZ or family_of(encoding) == family_of(self.main):
                ranking[encoding] = NEVER
            elif encoding >= SINGLE_BYTE and UTF8 < self.main <= EUC_KR and not bad and not self.is_provisional:
                ranking[encoding] = NEVER  # its words of odd length would have left bad bytes
            elif distance <= NEIGHBOURLY and encoding == self.neighbour:
                # The paper's smoothing: a neighbour's say fades with its distance.
                ranking[encoding] = switch * (NEIGHBOURLY + 3 * distance) // (4 * NEIGHBOURLY)
            elif ranking[encoding] < NEVER and not self.is_provisional:
                ranking[encoding] += switch
        self.ranking.weigh(data, stop, size, HOPELESS if self.is_provisional else NEGLIGIBLE)
        best: cython.int = self.ranking.leader()
        if best != self.main and self.reads_as_replacement(best, data, stop, size):
            return self.main
        self.plausible = 1 << family_of(best)
        for encoding in range(CANDIDATES):
            is_close: cython.bint = ranking[encoding] < (HOPELESS if self.is_provisional else CONVINCING)
            if is_close and self.ranking.tested[encoding] and not self.ranking.result(encoding, CODE_RANGES):
                self.plausible |= 1 << family_of(encoding)
        return best

    @native
    def reads_as_replacement(
        self, encoding: cython.int, data: cython.p_const_uchar, stop: cython.int, size: cython.int
    ) -> cython.bint:
        """锟斤拷 is also UTF-8 for two U+FFFD, but that makes it a misreading, not a passage in UTF-8."""
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        mode: cython.uchar = 0
        if encoding != UTF8 or self.main >= BINARY:
            return False
        count: cython.int = decode_run(self.model, UTF8, data, stop, size, cython.address(mode), text, starts)
        return count_char(text, count, REPLACEMENT) > 1
