"""Cuts a block into passages around its non-ASCII text, picks each one's encoding, and has it examined."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memchr

from hanenc_core.scan.bytes.ascii import ESCAPE, is_letter, skip_ascii
from hanenc_core.scan.bytes.decoding import Text, count_char, decode_run
from hanenc_core.scan.bytes.extensions import codecs_that_fail
from hanenc_core.scan.bytes.schemes import FAMILIES, family_of, scheme_of
from hanenc_core.scan.bytes.utf8 import has_utf8_word
from hanenc_core.scan.encoding.junk import is_junk
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.encoding.rivals import Choice, Expectation, choose_encoding
from hanenc_core.scan.encoding.votes import Votes
from hanenc_core.scan.garbling.damage import DamageFinder, Passage
from hanenc_core.scan.garbling.noticing import DAMAGED, SOUND, Suspicion
from hanenc_core.scan.hand_set import BYTES_PER_CONTROL, NEIGHBOURLY
from hanenc_core.scan.layout import (
    BAD,
    BIG5,
    BINARY,
    DOUBLE_BYTE_SCHEME,
    FIRST_SINGLE_BYTE,
    GB18030,
    JSON,
    MIXED,
    NEVER,
    REPLACEMENT,
    TAGGED_TEXT,
    TEXT,
    UTF8,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.ration import may_weigh_junk
from hanenc_core.scan.spans import Block, Finding, located
from hanenc_core.scan.syntax.escapes import is_escaped, unescape
from hanenc_core.scan.syntax.extent import Extent, measure
from hanenc_core.scan.syntax.markup import IN_VALUE, SCRIPTED, VISIBLE
from hanenc_core.scan.syntax.page import Page

WORD_START: Final = 6  # TEXT has room for this many more characters than a passage

# How a block is to be read.
Reading: Any = cython.struct(
    main=cython.int,
    reported_as=cython.int,  # the document's own encoding, where the block is a transcoding
    is_fixed=cython.bint,  # no passage can be in another encoding
    is_decoded=cython.bint,  # only one with bytes that are not UTF-8 can
    is_provisional=cython.bint,  # the document's encoding is not decided yet
)


@native_class
class PassageReader:
    model: Model
    page: Page
    votes: Votes
    damage: DamageFinder
    ranking: Ranking

    hidden_bytes: cython.Py_ssize_t
    junk_bytes: cython.Py_ssize_t  # that were ranked, and proved to be damage
    failing_codecs = cython.declare(cython.uchar[FAMILIES])
    neighbour: cython.int  # the last passage's encoding, if it was not the main one
    neighbour_end: cython.Py_ssize_t
    by_line_until: cython.Py_ssize_t

    block: Block
    reading: Reading

    @cython.cfunc
    def begin(self, model: Model, page: Page, votes: Votes, damage: DamageFinder, ranking: Ranking) -> None:
        self.model, self.page, self.votes, self.damage = model, page, votes, damage
        self.ranking, self.neighbour_end = ranking, -NEVER

    @native
    def read(self, block: Block, limit: cython.int, reading: Reading) -> cython.int:
        """Reads every passage that starts before `limit`, and returns where the next read must resume."""
        self.block, self.reading = block, reading
        self.page.markup.sniff(block.data, block.size)
        high: cython.int = -1  # the next byte that is not ASCII
        at: cython.int = 0
        while at < limit:
            if high < at:
                high = skip_ascii(block.data, at, limit, 0x7F)
                while high < limit and block.data[high] == ESCAPE:
                    high = skip_ascii(block.data, high + 1, limit, 0x7F)
            start: cython.int = self.page.walk(block, at, high, True)
            if start == limit:
                return limit
            context: cython.int = start - (start > at)
            while context > max(at, start - WORD_START) and is_letter(block.data[context]):
                context -= 1
            if self.page.markup.syntax() == JSON and is_escaped(block.data, at, context):
                context += 1
            at = self.read_passage(start, context)
            self.page.walk(block, start, at, False)
        return at

    @native
    def read_passage(self, start: cython.int, context: cython.int) -> cython.int:
        """`context` is where the ASCII before it starts: a character, or the first letters of its word."""
        chars = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        main: cython.int = self.reading.main
        offset: cython.Py_ssize_t = self.block.base + start
        is_near: cython.bint = offset - self.neighbour_end <= NEIGHBOURLY
        # Sound text is read many lines at a time. Where that fails, the same lines are read again one by one.
        by_line: cython.bint = is_near or self.reading.is_provisional or offset < self.by_line_until
        extent: Extent = measure(self.model, self.page.markup, self.block, start, by_line or main == BINARY)
        end: cython.int = extent.end
        if not extent.high_bytes and not extent.escapes and extent.controls == 1:
            return end
        if self.goes_on_as_binary(extent, end - start, is_near):
            self.record(start, end, Choice(BINARY, 1 << BINARY), 0)
            return end
        text: Text = self.decode(main, context, extent, chars, starts)
        suspicion: Suspicion = self.damage.suspect(text)
        is_doubtful: cython.bint = (
            suspicion.level == DAMAGED
            or extent.controls > 1
            or (main >= FIRST_SINGLE_BYTE and has_utf8_word(text.raw, end - context))
        )
        if is_doubtful and not by_line and memchr(self.block.data + start, ord("\n"), end - start):
            self.by_line_until = self.block.base + end + NEIGHBOURLY
            return self.read_passage(start, context)
        if is_doubtful:
            self.by_line_until = max(self.by_line_until, self.block.base + end + NEIGHBOURLY)
        choice: Choice = Choice(main, 1 << family_of(self.reading.reported_as))
        is_open: cython.bint = is_doubtful or is_near or self.reading.is_provisional or main == BINARY
        if is_open:
            is_open = extent.high_bytes + extent.controls > 0 and self.may_differ(text, extent)
        may_be_junk: cython.bint = is_open and self.looks_like_junk(extent, start)
        is_passed_over: cython.bint = may_be_junk and not may_weigh_junk(self.junk_bytes, offset)
        if is_open and not is_passed_over:
            choice = self.choose(text, extent, start)
        if choice.encoding != main and choice.encoding != BINARY:
            is_valid: cython.bint = scheme_of[main] == DOUBLE_BYTE_SCHEME and not count_char(text, BAD)
            text = self.decode(choice.encoding, context, extent, chars, starts)
            suspicion = self.damage.suspect(text)
            if suspicion.level != SOUND and is_valid and choice.encoding != UTF8 and not self.reading.is_provisional:
                # Odd either way, as a list of rare characters is.
                choice = Choice(main, 1 << family_of(main))
                text = self.decode(main, context, extent, chars, starts)
                suspicion = self.damage.suspect(text)
        if may_be_junk and not is_passed_over and suspicion.level == DAMAGED:
            self.junk_bytes += end - start
        if choice.encoding != BINARY:
            end = context + starts[self.examine(text, extent, suspicion, is_passed_over)]
        if extent.high_bytes or choice.encoding == BINARY:
            self.record(start, end, choice, 0 if is_passed_over else extent.high_bytes)
        return end

    @native
    @cython.inline
    def goes_on_as_binary(self, extent: Extent, size: cython.int, is_near: cython.bint) -> cython.bint:
        if self.reading.main == BINARY:
            return max(extent.controls, 1) * BYTES_PER_CONTROL >= size
        return is_near and self.neighbour == BINARY and extent.controls * BYTES_PER_CONTROL >= size

    @native
    def decode(
        self, encoding: cython.int, start: cython.int, extent: Extent, chars: cython.p_uint, starts: cython.p_ushort
    ) -> Text:
        raw: cython.p_const_uchar = self.block.data + start
        mode: cython.uchar = 0
        count: cython.int = decode_run(
            self.model, encoding, raw, extent.end - start, self.block.size - start, cython.address(mode), chars, starts
        )
        if extent.escapes or self.page.markup.syntax() == JSON:
            count = unescape(self.model, self.page.markup.escape(), raw, chars, starts, count)
        return Text(chars, count, raw, starts, encoding)

    @native
    def may_differ(self, text: Text, extent: Extent) -> cython.bint:
        """Valid UTF-8 is no accident, and scripts hold tables of characters that any rival may read better."""
        main: cython.int = self.reading.main
        has_bad_bytes: cython.bint = count_char(text, BAD) > 0
        if self.reading.is_fixed or (self.reading.is_decoded and not has_bad_bytes):
            return False
        is_table: cython.bint = scheme_of[main] == DOUBLE_BYTE_SCHEME and self.page.markup.place() == SCRIPTED
        return not (main == UTF8 or is_table) or has_bad_bytes or extent.controls > 1 or self.reading.is_provisional

    @native
    def looks_like_junk(self, extent: Extent, start: cython.int) -> cython.bint:
        """Controls may show binary data, and until the document's encoding is decided every passage has a vote."""
        if extent.controls or self.reading.is_provisional:
            return False
        return is_junk(self.model, self.block.data + start, extent.end - start)

    @native
    def choose(self, text: Text, extent: Extent, start: cython.int) -> Choice:
        main: cython.int = self.reading.main
        has_bad_bytes: cython.bint = count_char(text, BAD) > 0
        distance: cython.Py_ssize_t = max(self.block.base + start - self.neighbour_end, 0)
        expected: Expectation = Expectation(main, self.reading.is_provisional, has_bad_bytes, self.neighbour, distance)
        context: cython.int = text.raw - self.block.data
        choice: Choice = choose_encoding(
            self.ranking, expected, text.raw, extent.end - context, self.block.size - context
        )
        if choice.encoding == UTF8 and scheme_of[main] == DOUBLE_BYTE_SCHEME and self.has_replacements(context, extent):
            return Choice(main, 1 << family_of(main))
        return choice

    @native
    def has_replacements(self, start: cython.int, extent: Extent) -> cython.bint:
        """锟斤拷 is also UTF-8 for two U+FFFD, but that makes it a misreading, not a passage in UTF-8."""
        chars = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        return count_char(self.decode(UTF8, start, extent, chars, starts), REPLACEMENT) > 1

    @native
    def examine(self, text: Text, extent: Extent, suspicion: Suspicion, is_passed_over: cython.bint) -> cython.int:
        """Looks for damage, and returns how many characters are done with."""
        place: cython.int = self.page.markup.place()
        escape: cython.uchar = (
            self.page.markup.escape() if extent.escapes or self.page.markup.syntax() != TAGGED_TEXT else 0
        )
        passage: Passage = Passage(
            text, self.block, self.reported(text.encoding), place, escape, extent.is_full, is_passed_over
        )
        done: cython.int = self.damage.examine(passage, suspicion)
        if place != VISIBLE or self.page.markup.state == IN_VALUE:
            self.hidden_bytes += text.starts[done]
        return done

    @native
    @cython.inline
    def reported(self, encoding: cython.int) -> cython.int:
        return self.reading.reported_as if encoding == self.reading.main else encoding

    @native
    def record(self, start: cython.int, end: cython.int, choice: Choice, high_bytes: cython.int) -> cython.void:
        found: Finding = located(self.block, MIXED, start, end, self.reported(choice.encoding))
        found.plausible = choice.plausible
        self.votes.add(found, end - start, high_bytes)
        data: cython.p_const_uchar = self.block.data + start
        if choice.plausible >> GB18030 & 1:
            self.failing_codecs[GB18030] |= codecs_that_fail(self.model, GB18030, data, end - start)
        if choice.plausible >> BIG5 & 1:
            self.failing_codecs[BIG5] |= codecs_that_fail(self.model, BIG5, data, end - start)
        if choice.encoding != self.reading.main or choice.encoding == BINARY:
            self.neighbour, self.neighbour_end = choice.encoding, self.block.base + end
