"""Decides the encoding as early as the bytes allow.

In order: byte order mark, escape sequence, exclusive string, high-probability strings, statistics. A label is a
head start, and takes the credit when the bytes bear it out. Every step depends on the bytes alone, never on where the
caller cut them. Only the current window is kept.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memcpy, memmove, memset

from hanenc_core.scan.bytes.ascii import ESCAPE, is_telling, skip_ascii
from hanenc_core.scan.bytes.extensions import EVERY_CODEC
from hanenc_core.scan.bytes.repeats import drop_repeats
from hanenc_core.scan.bytes.schemes import is_wide, keeps_ascii
from hanenc_core.scan.bytes.utf8 import BROKEN, follow_utf8
from hanenc_core.scan.encoding.cheap_tests import Scores
from hanenc_core.scan.encoding.evidence import is_word_byte
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.encoding.signatures import byte_order_mark, escape_sequence, fits_seven_bits
from hanenc_core.scan.encoding.strings import Decision, Sightings, sight_exclusive, sight_high_probability
from hanenc_core.scan.hand_set import CONVINCING, HOPELESS, NEGLIGIBLE, STRING_REACH
from hanenc_core.scan.layout import (
    AS_BINARY,
    AS_EMPTY,
    BINARY,
    BY_ASCII,
    BY_BOM,
    BY_DECLARATION,
    BY_ESCAPE,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    HISTORY,
    HZ,
    LEADS,
    LEAST_LEAD,
    LOOKAHEAD,
    NO_ENCODING,
    STRING_SIZE,
    UTF8,
    WINDOW,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.syntax.markup import Markup

BETWEEN_WINDOWS: Final = 0
IN_WINDOW: Final = 1
DECIDED: Final = 2


@native
@cython.inline
def confidence_of(model: Model, decision: Decision) -> cython.int:
    return model.confidence[decision.stage * LEADS + min(max(decision.lead - LEAST_LEAD, 0), LEADS - 1)]


@cython.freelist(4)
@native_class
class Cascade:
    model: Model
    markup: Markup
    ranking: Ranking
    header: cython.int

    state: cython.int
    read: cython.Py_ssize_t
    recent: cython.uint  # the last four bytes
    high_bytes: cython.Py_ssize_t
    utf8_pending: cython.int
    sightings: Sightings
    window = cython.declare(cython.uchar[WINDOW])
    filled: cython.int
    has_skipped: cython.bint  # the window does not start where the document does
    is_ranked: cython.bint
    deciding_test: cython.int
    is_narrowed: cython.bint  # only single-byte encodings are left, and `telling` marks the bytes that they differ on
    telling = cython.declare(cython.uchar[256])

    decision: Decision
    failing_codecs: cython.uint  # as `codecs_that_fail` gives them, if the caller has all the bytes

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model, self.failing_codecs = model, EVERY_CODEC
        self.markup = Markup.__new__(Markup)
        self.markup.begin(model)
        self.ranking = Ranking.__new__(Ranking)
        self.ranking.begin(model)

    @native
    @cython.inline
    def start(self, syntax: cython.int, header: cython.int, domain: cython.p_const_uchar) -> cython.void:
        self.header, self.ranking.domain = header, domain
        self.markup.start(syntax, True)

    @native
    def feed(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        at: cython.Py_ssize_t = 0
        while at < size and self.state != DECIDED:
            start: cython.Py_ssize_t = at
            keep: cython.int = WINDOW
            if self.state == IN_WINDOW:
                at = self.read_window(data, at, min(size, at + WINDOW - self.filled))
            else:
                at = self.skip_alike(data, at, size) if self.is_narrowed else self.skip_to_evidence(data, at, size)
                self.read += at - start
                self.markup.seek_declaration(data, start, at)
                keep = HISTORY
            if self.markup.opening.binary_end:
                self.decide(BINARY, AS_BINARY, HOPELESS)
                self.read = self.markup.opening.binary_end
            if self.state != DECIDED:
                self.remember(data + start, at - start, keep)
                if keep == HISTORY and self.state == IN_WINDOW and self.filled == HISTORY and self.has_skipped:
                    self.blank_first_word()
                if self.filled == WINDOW:
                    self.weigh_window()

    @native
    def finish(self) -> cython.void:
        if self.state == DECIDED:
            return
        marked: cython.int = byte_order_mark(self.recent, self.read, True)
        if self.read == 0:
            self.decide(BINARY, AS_EMPTY, HOPELESS)
        elif marked != NO_ENCODING:
            self.decide(marked, BY_BOM, HOPELESS)
        else:
            # Kana and many Han characters are two printable bytes in UTF-16, so a short text is weighed even so.
            if self.state == IN_WINDOW or (self.read <= HISTORY and self.read % 2 == 0):
                self.filled = drop_repeats(cython.cast(cython.p_uchar, self.window), self.filled)
                self.weigh(self.filled, NEGLIGIBLE)
            if self.state == IN_WINDOW and not self.markup.opening.size and not is_wide(self.ranking.leader()):
                self.decide(BINARY, AS_BINARY, HOPELESS)  # controls and nothing else
            elif self.high_bytes or (self.is_ranked and not self.reads_as_ascii(self.ranking.leader())):
                self.decide_by_ranking()
            else:
                encoding: cython.int = UTF8 if self.label() == NO_ENCODING or is_wide(self.label()) else self.label()
                self.decide(encoding, BY_ASCII, self.ranking.lead() if self.is_ranked else HOPELESS)

    @native
    @cython.inline
    def reads_as_ascii(self, encoding: cython.int) -> cython.bint:
        return not is_wide(encoding) and self.ranking.fingerprints[encoding] == 0

    @native
    @cython.inline
    def label(self) -> cython.int:
        return self.markup.declared if self.header == NO_ENCODING else self.header

    @native
    def leader(self) -> cython.int:
        if self.state == DECIDED:
            return self.decision.encoding
        if self.is_ranked:
            return self.ranking.leader()
        return self.label() if self.label() != NO_ENCODING and keeps_ascii(self.label()) else UTF8

    @native
    def stage(self) -> cython.int:
        """A label takes the credit for the evidence that bore it out."""
        is_labelled: cython.bint = (
            self.decision.encoding == self.header or self.decision.encoding == self.markup.declared
        )
        return BY_DECLARATION if is_labelled and self.decision.stage != BY_BOM else self.decision.stage

    @native
    def decide(self, encoding: cython.int, stage: cython.int, lead: cython.int) -> cython.void:
        self.state = DECIDED
        self.decision = Decision(encoding, stage, lead)

    @native
    def decide_by_ranking(self) -> cython.void:
        leader: cython.int = self.ranking.leader()
        stage: cython.int = AS_BINARY if leader == BINARY else BY_ESCAPE if leader == HZ else self.deciding_test
        self.decide(leader, stage, self.ranking.lead())

    @native
    def skip_to_evidence(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, size: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Passes ASCII up to a byte that opens a window, or through an escape sequence that decides."""
        while at < size:
            last: cython.uchar = self.recent & 0xFF
            if last != ESCAPE and last != ord("~") and self.recent >> 8 & 0xFF != ESCAPE:
                stop: cython.Py_ssize_t = skip_ascii(data, at, size, ord("}"))
                at = max(at, stop - 4)
                while at < stop:
                    self.recent = self.recent << 8 | data[at]
                    at += 1
                if at == size:
                    break
            opens_hz: cython.bint = data[at] == ord("{") and self.recent & 0xFF == ord("~")
            if is_telling(data[at]) or opens_hz:
                self.state = IN_WINDOW
                break
            self.recent = self.recent << 8 | data[at]
            at += 1
            if self.match_escape():
                break
        return at

    @native
    def skip_alike(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, size: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Passes the bytes that all the remaining encodings read alike."""
        while at < size and not self.telling[data[at]]:
            at += 1
        if at < size:
            self.state = IN_WINDOW
        return at

    @native
    def read_window(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Reads on to `end`, or through a signature or a string that decides."""
        followed: cython.Py_ssize_t = at
        while at < end and self.state != DECIDED:
            self.recent = self.recent << 8 | data[at]
            self.high_bytes += data[at] >> 7
            self.utf8_pending = follow_utf8(self.utf8_pending, data[at])
            self.read += 1
            at += 1
            if self.high_bytes > STRING_REACH or (self.read <= 4 and self.match_mark()) or self.match_escape():
                continue
            found: Decision = sight_exclusive(self.model, cython.address(self.sightings), self.recent, self.read)
            if found.encoding == NO_ENCODING and self.high_bytes > 2 * STRING_SIZE:  # exclusive strings go first
                found = sight_high_probability(self.model, cython.address(self.sightings), self.recent, self.read)
            if found.encoding != NO_ENCODING:
                self.markup.seek_declaration(data, followed, at)
                followed = at
                self.consider(found)
        self.markup.seek_declaration(data, followed, at)
        return at

    @native
    @cython.inline
    def match_mark(self) -> cython.bint:
        encoding: cython.int = byte_order_mark(self.recent, self.read, False)
        if encoding != NO_ENCODING:
            self.decide(encoding, BY_BOM, HOPELESS)
        return self.state == DECIDED

    @native
    @cython.inline
    def match_escape(self) -> cython.bint:
        encoding: cython.int = escape_sequence(self.recent)
        if encoding != NO_ENCODING and fits_seven_bits(self.high_bytes, 0):
            self.decide(encoding, BY_ESCAPE, HOPELESS)
        return self.state == DECIDED

    @native
    def consider(self, found: Decision) -> cython.void:
        """Strings decide unless the statistics have dropped their encoding. Against a label it takes more of them."""
        if found.encoding != UTF8 and self.utf8_pending != BROKEN:
            return  # garbled UTF-8 may show any string
        lead: cython.int = found.lead
        if found.encoding == self.header or found.encoding == self.markup.declared:
            lead += self.model.label_lead
        elif self.label() != NO_ENCODING:
            lead -= self.model.label_lead + self.model.label_allowance * self.high_bytes
        if lead >= CONVINCING and (not self.is_ranked or self.ranking.is_alive(found.encoding)):
            self.decide(found.encoding, found.stage, lead)

    @native
    def remember(self, data: cython.p_const_uchar, size: cython.Py_ssize_t, keep: cython.int) -> cython.void:
        """Appends to the window, of which the last `keep` bytes stay."""
        added: cython.int = min(size, keep)
        kept: cython.int = min(self.filled, keep - added)
        self.has_skipped |= kept < self.filled or added < size
        if kept < self.filled:
            memmove(self.window, self.window + self.filled - kept, kept)
        if added > 0:
            memcpy(self.window + kept, data + size - added, added)
        self.filled = kept + added

    @native
    def blank_first_word(self) -> cython.void:
        """It was cut, and would count as a new one."""
        at: cython.int
        for at in range(HISTORY // 2):
            if not is_word_byte(self.window[at]):
                memset(self.window, ord(" "), at)
                return

    @native
    def weigh(self, stop: cython.int, margin: cython.int) -> cython.void:
        scores = cython.declare(Scores[ENCODING_COUNT])
        if not self.is_ranked:
            self.ranking.reset(not self.has_skipped)
            self.is_ranked = True
        self.ranking.add_label(self.header)
        self.ranking.add_label(self.markup.declared)
        self.ranking.weigh(self.window, stop, self.filled, margin, scores)
        self.deciding_test = self.ranking.deciding_test(scores)

    @native
    def weigh_window(self) -> cython.void:
        self.filled = drop_repeats(cython.cast(cython.p_uchar, self.window), WINDOW)
        if self.filled < WINDOW // 2 and self.is_ranked:
            return  # it was mostly repeats, so it fills up again
        stop: cython.int = self.last_word_start()
        self.weigh(stop, HOPELESS)
        if self.ranking.count_rivals(ENCODING_COUNT) == 1:
            self.decide_by_ranking()
            return
        self.remember(self.window, 0, self.filled - stop)
        if not self.ranking.count_rivals(FIRST_SINGLE_BYTE):
            self.narrow()
        goes_on: cython.bint = self.ranking.needs_every_byte() or (
            self.ranking.memory.is_in_word and not self.is_narrowed
        )
        at: cython.int
        for at in range(self.filled):
            goes_on |= self.telling[self.window[at]] != 0 if self.is_narrowed else is_telling(self.window[at])
        if not goes_on:
            self.state = BETWEEN_WINDOWS
            self.ranking.pass_ascii()

    @native
    def last_word_start(self) -> cython.int:
        """Where to cut the window, so that its last word goes whole into the next. A long one is cut all the same."""
        at: cython.int
        for at in range(self.filled - LOOKAHEAD, max(self.filled - HISTORY // 2, 0), -1):
            if not is_word_byte(self.window[at - 1]):
                return at
        return max(self.filled - LOOKAHEAD, 0)

    @native
    def narrow(self) -> cython.void:
        """Marks the bytes that tell the remaining single-byte encodings apart, or that suggest binary data."""
        self.is_narrowed = True
        leading: cython.p_const_ushort = self.model.single_byte + (self.ranking.leader() << 8)
        byte: cython.int
        encoding: cython.int
        for byte in range(256):
            self.telling[byte] = byte < 0x80 and is_telling(byte)
        for encoding in range(FIRST_SINGLE_BYTE, ENCODING_COUNT):
            for byte in range(0x80, 0x100 if self.ranking.is_alive(encoding) else 0):
                self.telling[byte] |= self.model.single_byte[encoding << 8 | byte] != leading[byte]
