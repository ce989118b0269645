"""Decides the encoding as early as the bytes allow.

In order: byte order mark, escape sequence, exclusive string, high-probability strings, statistics. A declaration is a
head start in the statistics, and takes the credit when the bytes bear it out. Every step depends on the bytes alone,
never on where the caller cut them. Only the current window is kept.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memcpy, memmove

from hanenc_core.results import ContentType
from hanenc_core.scan.ascii import is_control, skip_ascii
from hanenc_core.scan.characters import ESCAPE
from hanenc_core.scan.labels import after_word, named_encoding
from hanenc_core.scan.layout import (
    BINARY,
    CANDIDATES,
    EUC_KR,
    HISTORY,
    HZ,
    ISO2022_JP,
    ISO2022_KR,
    LOOKAHEAD,
    NAT,
    NEVER,
    NO_ENCODING,
    SINGLE_BYTE,
    UTF8,
    UTF16BE,
    UTF16LE,
    UTF32BE,
    UTF32LE,
    WINDOW,
)
from hanenc_core.scan.markup import Markup
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.ranking import HOPELESS, NEGLIGIBLE, TESTS, Ranking
from hanenc_core.scan.tables import Model

# The stages after the ranking's four tests.
BY_BOM: Final = TESTS
BY_DECLARATION: Final = TESTS + 1
BY_ASCII: Final = TESTS + 2
BY_ESCAPE: Final = TESTS + 3
BY_EXCLUSIVE: Final = TESTS + 4
BY_HIGH_PROBABILITY: Final = TESTS + 5
BY_MAJORITY: Final = TESTS + 6
AS_BINARY: Final = TESTS + 7
AS_EMPTY: Final = TESTS + 8
STAGES = (
    *("code_ranges", "punctuation", "frequency", "words", "bom", "declared", "ascii", "escape"),
    *("exclusive", "high_probability", "majority", "binary", "empty"),
)

DECLARED_BONUS: Final = 9 * NAT
# High-probability strings decide at max(LEAST_SIGHTINGS, bytes read / BYTES_PER_SIGHTING).
LEAST_SIGHTINGS: Final = 6
BYTES_PER_SIGHTING: Final = 16
EXCLUSIVE_FIRST: Final = 8  # high bytes that pass before counting starts; most documents are decided by then
# Confidences are in ten-thousandths. docs/performance.md gives the measured error of each stage.
CERTAIN: Final = 10000
ALL_BUT_CERTAIN: Final = 9999
VERY_LIKELY: Final = 9990

BETWEEN_WINDOWS: Final = 0
IN_WINDOW: Final = 1
DECIDED: Final = 2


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
    sightings = cython.declare(cython.sint[EUC_KR + 2])
    window = cython.declare(cython.uchar[WINDOW])
    filled: cython.int
    padding: cython.Py_ssize_t  # bytes in windows of nothing but NUL, which are no evidence
    is_ranked: cython.bint
    credited: cython.int
    is_narrowed: cython.bint
    telling = cython.declare(cython.uchar[256])

    encoding: cython.int
    stage: cython.int
    confidence: cython.int

    @cython.cfunc
    def begin(self, model: Model, content_type: ContentType) -> None:
        self.model = model
        self.header = self.credited = NO_ENCODING
        may_be_markup: cython.bint = True
        if content_type:
            value: bytes = content_type.encode("utf-8", "replace")
            self.header = named_encoding(model, value, len(value), b"charset", True)
            may_be_markup = not after_word(value, 0, len(value), b"text/plain") and (
                not after_word(value, 0, len(value), b"json") and not after_word(value, 0, len(value), b"script")
            )
        self.markup = Markup.__new__(Markup)
        self.markup.begin(model, may_be_markup)

    @cython.cfunc
    def prepare_ranking(self) -> None:
        """Needed before WINDOW bytes have been fed, or the end. Most documents are decided sooner."""
        self.ranking = Ranking.__new__(Ranking)
        self.ranking.model = self.model

    @native
    def feed(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        at: cython.Py_ssize_t = 0
        while at < size and self.state != DECIDED:
            start: cython.Py_ssize_t = at
            keep: cython.int = WINDOW
            if self.state == IN_WINDOW:
                at = self.match_strings(data, at, min(size, at + WINDOW - self.filled))
            else:
                at = self.skip_alike(data, at, size) if self.is_narrowed else self.skip_to_evidence(data, at, size)
                self.read += at - start
                keep = HISTORY
            self.markup.seek_declaration(data, start, at)
            if self.state != DECIDED:
                self.remember(data + start, at - start, keep)
                if self.filled == WINDOW:
                    self.weigh_window()
        self.credit_declaration()

    @native
    def finish(self) -> cython.void:
        if self.state == DECIDED:
            return
        if self.read == 0:
            self.decide(BINARY, AS_EMPTY, CERTAIN)
        elif 2 <= self.read < 4 and self.recent >> 8 * (self.read - 2) == 0xFFFE:
            self.decide(UTF16LE, BY_BOM, CERTAIN)
        else:
            # Kana and many Han characters are two printable bytes in UTF-16, so a short text is weighed even so.
            if self.state == IN_WINDOW or (self.read <= HISTORY and self.read % 2 == 0):
                self.weigh(self.filled)
            if self.padding == self.read:
                self.decide(BINARY, AS_BINARY, CERTAIN)
            elif not self.high_bytes and (not self.is_ranked or self.ranking.fingerprints[self.ranking.leader()] == 0):
                self.decide_without_evidence()
            else:
                self.decide_by_ranking()
        self.credit_declaration()

    @native
    def leader(self) -> cython.int:
        if self.state == DECIDED:
            return self.encoding
        return self.ranking.leader() if self.is_ranked else UTF8

    @native
    def decide(self, encoding: cython.int, stage: cython.int, confidence: cython.int) -> cython.void:
        self.state = DECIDED
        self.encoding = encoding
        self.stage = stage
        self.confidence = confidence

    @native
    def decide_without_evidence(self) -> cython.void:
        """All characters are ASCII, which leaves the encoding open unless the controls among them are a wide one's."""
        if self.is_ranked and UTF16LE <= self.ranking.leader() <= UTF32BE:
            self.decide_by_ranking()
            return
        declared: cython.int = self.markup.declared if self.header == NO_ENCODING else self.header
        self.decide(UTF8 if declared == NO_ENCODING or UTF16LE <= declared <= UTF32BE else declared, BY_ASCII, CERTAIN)

    @native
    def decide_by_ranking(self) -> cython.void:
        leader: cython.int = self.ranking.leader()
        stage: cython.int = (
            AS_BINARY if leader == BINARY else BY_ESCAPE if leader == HZ else self.ranking.deciding_test()
        )
        self.decide(leader, stage, min(cython.cast(cython.int, self.ranking.confidence() * CERTAIN), ALL_BUT_CERTAIN))

    @native
    def credit_declaration(self) -> cython.void:
        is_declared: cython.bint = self.encoding == self.header or self.encoding == self.markup.declared
        if self.state == DECIDED and self.stage != BY_BOM and is_declared:
            self.stage = BY_DECLARATION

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
            byte: cython.uchar = data[at]
            opens_hz: cython.bint = byte == ord("{") and self.recent & 0xFF == ord("~")
            if byte >= 0x80 or (is_control(byte) and byte != ESCAPE) or opens_hz:
                self.state = IN_WINDOW
                break
            self.recent = self.recent << 8 | byte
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
    @cython.inline
    def match_escape(self) -> cython.bint:
        if self.recent >> 16 & 0xFF != ESCAPE or self.high_bytes > 2:
            return False
        sequence: cython.int = self.recent & 0xFFFF
        if sequence == 0x2429:  # $)
            self.decide(ISO2022_KR, BY_ESCAPE, ALL_BUT_CERTAIN)
        elif sequence in (0x2442, 0x2440, 0x2428, 0x2849):  # $B $@ $( (I
            self.decide(ISO2022_JP, BY_ESCAPE, ALL_BUT_CERTAIN)
        return self.state == DECIDED

    @native
    def match_strings(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Looks for every deciding string in one pass, at every alignment."""
        while at < end and self.state != DECIDED:
            self.recent = self.recent << 8 | data[at]
            self.high_bytes += data[at] >= 0x80
            self.read += 1
            at += 1
            if self.is_narrowed or (self.read <= 4 and self.match_bom()) or self.match_escape():
                continue
            found: cython.int = self.model.exclusive.get(self.recent) if self.recent >> 31 else 0
            if found and self.is_alive(found - 1):
                self.decide(found - 1, BY_EXCLUSIVE, ALL_BUT_CERTAIN)
                continue
            is_due: cython.bint = self.recent & 0x8000 and self.high_bytes > EXCLUSIVE_FIRST
            found = self.model.high_probability[self.recent & 0xFFFF] if is_due else 0
            if found and self.count_sighting(found) and self.is_alive(found - 1):
                self.decide(found - 1, BY_HIGH_PROBABILITY, VERY_LIKELY)
        return at

    @native
    def match_bom(self) -> cython.bint:
        if self.read == 2 and self.recent == 0xFEFF:
            self.decide(UTF16BE, BY_BOM, CERTAIN)
        elif self.read == 3 and self.recent == 0xEFBBBF:
            self.decide(UTF8, BY_BOM, CERTAIN)
        elif self.read == 4 and self.recent == 0xFEFF:
            self.decide(UTF32BE, BY_BOM, CERTAIN)
        elif self.read == 4 and self.recent >> 16 == 0xFFFE:
            self.decide(UTF16LE if self.recent & 0xFFFF else UTF32LE, BY_BOM, CERTAIN)
        return self.state == DECIDED

    @native
    def count_sighting(self, found: cython.int) -> cython.bint:
        """Whether this encoding's strings have reached their count, with hardly any of its rivals' among them."""
        if self.sightings[0] == NEVER:
            return False
        self.sightings[0] += 1
        self.sightings[found] += 1
        count: cython.int = self.sightings[found]
        return (
            count >= max(LEAST_SIGHTINGS, self.read // BYTES_PER_SIGHTING) and self.sightings[0] - count <= count // 8
        )

    @native
    @cython.inline
    def is_alive(self, encoding: cython.int) -> cython.bint:
        return not self.is_ranked or self.ranking.totals[encoding] < NEVER

    @native
    def remember(self, data: cython.p_const_uchar, size: cython.Py_ssize_t, keep: cython.int) -> cython.void:
        """Appends to the window, of which the last `keep` bytes stay."""
        added: cython.int = min(size, keep)
        kept: cython.int = min(self.filled, keep - added)
        if kept < self.filled:
            memmove(self.window, self.window + self.filled - kept, kept)
        if added:
            memcpy(self.window + kept, data + size - added, added)
        self.filled = kept + added

    @native
    def weigh(self, stop: cython.int) -> cython.void:
        if not self.is_ranked:
            self.ranking.reset(self.read == self.filled)
            self.is_ranked = True
            self.ranking.favour(self.header, DECLARED_BONUS)
        declared: cython.int = self.markup.declared
        if declared != self.credited and declared != self.header:
            self.ranking.favour(declared, DECLARED_BONUS)
        self.credited = declared
        bits: cython.uchar = 0
        at: cython.int
        for at in range(stop):
            bits |= self.window[at]
        if bits:
            self.ranking.weigh(self.window, stop, self.filled, NEGLIGIBLE if stop == self.filled else HOPELESS)
        else:
            self.padding += stop

    @native
    def weigh_window(self) -> cython.void:
        self.weigh(WINDOW - LOOKAHEAD)
        if self.ranking.is_settled():
            self.decide_by_ranking()
            return
        self.remember(self.window, 0, LOOKAHEAD)
        if self.ranking.has_only_single_bytes():
            self.narrow()
        for_next_window: cython.bint = self.ranking.any_alive(UTF16LE, UTF32BE)
        at: cython.int
        for at in range(LOOKAHEAD):
            byte: cython.uchar = self.window[at]
            for_next_window |= self.telling[byte] != 0 if self.is_narrowed else byte >= 0x80 or is_control(byte)
        if not for_next_window and not self.ranking.modes[HZ] * self.is_alive(HZ):
            self.state = BETWEEN_WINDOWS
            self.ranking.pass_ascii()

    @native
    def narrow(self) -> cython.void:
        """Marks the bytes that tell the remaining single-byte encodings apart, or that suggest binary data."""
        self.is_narrowed = True
        leading: cython.p_const_ushort = self.model.single_byte + (self.ranking.leader() << 8)
        byte: cython.int
        encoding: cython.int
        for byte in range(256):
            self.telling[byte] = is_control(byte) and byte != ESCAPE
        for encoding in range(SINGLE_BYTE, CANDIDATES):
            for byte in range(0x80, 0x100 if self.is_alive(encoding) else 0):
                self.telling[byte] |= self.model.single_byte[encoding << 8 | byte] != leading[byte]
