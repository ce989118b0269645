"""Reads a whole document, a block at a time, and gives its verdict.

Blocks fill at fixed offsets, and the cascade has seen exactly a block's bytes when it is read. So the verdict depends
on the bytes alone, never on where the caller cut them.
"""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memcpy, memmove

from hanenc_core.encodings import ENCODINGS
from hanenc_core.kinds import KIND_NAMES
from hanenc_core.results import ContentType, Detection, Span, Verdict
from hanenc_core.scan.cascade import (
    AS_BINARY,
    AS_EMPTY,
    BY_BOM,
    BY_DECLARATION,
    BY_EXCLUSIVE,
    BY_MAJORITY,
    CERTAIN,
    DECIDED,
    STAGES,
    Cascade,
)
from hanenc_core.scan.characters import NO_CHAR, next_char, write_utf8
from hanenc_core.scan.damage import DamageFinder
from hanenc_core.scan.extent import Extent
from hanenc_core.scan.findings import Findings
from hanenc_core.scan.language import LANGUAGES, LanguageTally
from hanenc_core.scan.layout import (
    BAD,
    BINARY,
    CUT,
    EUC_KR,
    HZ,
    ISO2022_JP,
    LOOKAHEAD,
    MIXED,
    NO_ENCODING,
    PASSAGE,
    SINGLE_BYTE,
    UTF8,
    UTF16BE,
    UTF16LE,
    UTF32BE,
)
from hanenc_core.scan.markup import Markup
from hanenc_core.scan.misreading import Misreader
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.page import Page
from hanenc_core.scan.passages import PassageReader
from hanenc_core.scan.ranking import Ranking
from hanenc_core.scan.recoding import MOST_MISREADINGS, NO_MISREADING, Recoder, written_in
from hanenc_core.scan.spans import MOST_SPANS, family_of
from hanenc_core.scan.tables import Model

BLOCK: Final = 4096
TRANSCODED: Final = 3 * BLOCK + LOOKAHEAD
HELD_BACK: Final = PASSAGE + 2 * LOOKAHEAD  # so that a passage that starts in a block also ends in it
EARLY: Final = 64
WRECKED: Final = 32
BINARY_SHARE: Final = 8  # a document is binary when one byte in this many is

# As C variables, these need no dictionary look-up on each call.
_NAMES = cython.declare(tuple, tuple([None if name == "binary" else name for name, _, _ in ENCODINGS]))
_STAGES = cython.declare(tuple, STAGES)
_Detection = cython.declare(object, Detection)
_common_detections = cython.declare(list, [None] * ((EUC_KR + 1) * EARLY))


@cython.cfunc
def detection_of(cascade: Cascade) -> Detection:
    """Building a result takes as long as finding it, so the commonest ones are built once."""
    is_common: cython.bint = cascade.stage == BY_EXCLUSIVE and cascade.read < EARLY
    place: cython.Py_ssize_t = cascade.encoding * EARLY + cascade.read if is_common else 0
    if is_common and _common_detections[place] is not None:
        return _common_detections[place]
    confidence: cython.double = cython.cast(cython.double, cascade.confidence) / CERTAIN
    detection = _Detection(_NAMES[cascade.encoding], confidence, _STAGES[cascade.stage], cascade.read)
    if is_common:
        _common_detections[place] = detection
    return detection


@cython.cfunc
def written_name(misreading: cython.int, read: cython.int) -> Any:
    return _NAMES[read if misreading == NO_MISREADING else written_in[misreading % MOST_MISREADINGS]]


@native_class
class Reader:
    model: Model
    cascade: Cascade
    passages: PassageReader
    findings: Findings
    is_decoded: cython.bint  # the caller gave text, so it is UTF-8 whatever it declares

    block = cython.declare(cython.uchar[BLOCK])
    filled: cython.int
    size: cython.Py_ssize_t
    mode: cython.uchar

    @cython.cfunc
    def begin(self, model: Model, content_type: ContentType) -> None:
        self.model = model
        self.cascade = Cascade.__new__(Cascade)
        self.cascade.begin(model, content_type)
        self.cascade.prepare_ranking()
        self.findings = Findings.__new__(Findings)

        language: LanguageTally = LanguageTally.__new__(LanguageTally)
        language.model = model
        page: Page = Page.__new__(Page)
        page.markup, page.language, page.findings = Markup.__new__(Markup), language, self.findings
        page.markup.begin(model, self.cascade.markup.wants_declaration)
        damage: DamageFinder = DamageFinder.__new__(DamageFinder)
        damage.model, damage.findings, damage.language = model, self.findings, language
        damage.misreader = Misreader.__new__(Misreader)
        damage.misreader.recoder = Recoder.__new__(Recoder)
        damage.misreader.recoder.model = model
        damage.misreader.model, damage.misreader.habit = model, NO_MISREADING
        passages: PassageReader = PassageReader.__new__(PassageReader)
        passages.model, passages.page, passages.findings, passages.damage = model, page, self.findings, damage
        passages.extent, passages.ranking = Extent.__new__(Extent), Ranking.__new__(Ranking)
        passages.ranking.model = model
        passages.single_byte, passages.carries_on, passages.neighbour_end = SINGLE_BYTE, NO_MISREADING, -BLOCK
        self.passages = passages

    @native
    def expect_decoded(self) -> cython.void:
        self.is_decoded = True
        self.passages.page.markup.wants_declaration = False
        self.cascade.header = NO_ENCODING

    @native
    def feed(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        self.size += size
        while size:
            taken: cython.int = min(size, BLOCK - self.filled)
            if not self.is_decoded:
                self.cascade.feed(data, taken)
            memcpy(self.block + self.filled, data, taken)
            self.filled += taken
            data += taken
            size -= taken
            if self.filled == BLOCK:
                self.read_block(HELD_BACK)

    @native
    def finish(self) -> cython.void:
        if self.is_decoded and self.size:
            self.cascade.decide(UTF8, BY_DECLARATION, CERTAIN)
        self.cascade.finish()
        self.read_block(0)

    @native
    def main_encoding(self) -> cython.int:
        """The cascade's choice, until the passages read so far outvote it."""
        leader: cython.int = self.cascade.leader()
        family: cython.int = self.findings.majority(family_of(leader))
        if family == family_of(leader):
            return leader
        return self.passages.single_byte if family == SINGLE_BYTE else family

    @native
    def read_block(self, held_back: cython.int) -> cython.void:
        encoding: cython.int = self.main_encoding()
        if self.findings.base == 0 and self.cascade.stage == BY_BOM:
            self.discard(3 if encoding == UTF8 else 2 if encoding <= UTF16BE else 4)
        read: cython.int
        if UTF16LE <= encoding <= UTF32BE or (ISO2022_JP <= encoding <= HZ and self.is_seven_bit()):
            read = self.read_transcoded(encoding, held_back)
        else:
            self.passages.main = self.passages.reported_as = UTF8 if ISO2022_JP <= encoding <= HZ else encoding
            self.passages.is_fixed = self.is_decoded
            self.passages.is_provisional = self.cascade.state != DECIDED and not self.cascade.is_narrowed
            read = self.passages.read(self.block, self.filled - held_back, self.filled)
        self.discard(read)

    @native
    def discard(self, size: cython.int) -> cython.void:
        self.findings.base += size
        self.filled -= size
        memmove(self.block, self.block + size, self.filled)

    @native
    def is_seven_bit(self) -> cython.bint:
        """But for a few stray bytes."""
        high_bytes: cython.int = 0
        at: cython.int
        for at in range(self.filled):
            high_bytes += self.block[at] >> 7
        return high_bytes <= 2 + self.filled // 64

    @native
    def read_transcoded(self, encoding: cython.int, held_back: cython.int) -> cython.int:
        """Markup is followed in ASCII, so an encoding that does not keep ASCII as it is goes through UTF-8."""
        utf8 = cython.declare(cython.uchar[TRANSCODED])
        offsets = cython.declare(cython.ushort[TRANSCODED])
        modes = cython.declare(cython.uchar[TRANSCODED])
        size: cython.int = 0
        at: cython.int = 0
        place: cython.int
        while at < self.filled - min(held_back, LOOKAHEAD):
            mode: cython.uchar = self.mode
            left: cython.int = min(self.filled - at, LOOKAHEAD)
            taken: cython.uint = next_char(self.model, encoding, self.block + at, left, cython.address(self.mode))
            point: cython.uint = taken & NO_CHAR
            width: cython.int = 0 if point in (NO_CHAR, CUT) else 1 if point == BAD else write_utf8(point, utf8 + size)
            if point == BAD:
                utf8[size] = 0xFF
            for place in range(size, size + width):
                offsets[place], modes[place] = at, mode
            size += width
            at += taken >> 24
        offsets[size], modes[size] = at, self.mode
        self.findings.offsets = offsets
        self.passages.main, self.passages.reported_as, self.passages.is_fixed = UTF8, encoding, True
        read: cython.int = self.passages.read(utf8, size - min(held_back, size // 2), size)
        self.findings.offsets = cython.NULL
        self.mode = modes[read]
        return offsets[read]

    @native
    def final_encoding(self) -> cython.int:
        is_blank: cython.bint = self.cascade.encoding == BINARY and not self.passages.page.visible_bytes
        if is_blank or self.findings.explained_bytes[BINARY] * BINARY_SHARE > self.size:
            return BINARY
        self.findings.votes[BINARY] = -1
        encoding: cython.int = self.main_encoding()
        if UTF16LE <= encoding <= UTF32BE and self.cascade.stage != BY_BOM and not self.findings.swelling[encoding]:
            # A table of small numbers passes for wide text at first, and then falls apart.
            is_wrecked: cython.bint = self.findings.damaged_bytes[encoding] * 4 > self.findings.passage_bytes
            return BINARY if is_wrecked and self.findings.damaged_bytes[encoding] > WRECKED else encoding
        return encoding

    @cython.cfunc
    def verdict(self) -> Verdict:
        cascade: Cascade = self.cascade
        page: Page = self.passages.page
        encoding: cython.int = self.final_encoding()
        declared: cython.int = page.markup.declared if cascade.header == NO_ENCODING else cascade.header
        text_bytes: cython.Py_ssize_t = page.visible_bytes + self.passages.hidden_bytes
        damaged: cython.Py_ssize_t = 0 if encoding == BINARY else self.findings.bytes_damaged(family_of(encoding))
        swelling: cython.Py_ssize_t = self.findings.swelling[family_of(encoding)] if damaged else 0
        confidence: cython.double = cython.cast(cython.double, cascade.confidence) / CERTAIN
        stage: cython.int = cascade.stage
        decided_at: cython.Py_ssize_t = self.size if self.is_decoded else cascade.read
        if encoding != cascade.encoding:
            stage, decided_at = AS_BINARY if encoding == BINARY else BY_MAJORITY, self.size
            explained: cython.double = self.findings.explained_bytes[family_of(encoding)]
            share: cython.double = 1 if encoding == BINARY else explained / max(self.findings.passage_bytes, 1)
            confidence = round(min(max(share, 0.01), 0.99), 4)
        # The label `utf-16` names either byte order when a mark follows.
        agrees: cython.bint = declared == encoding or (stage == BY_BOM and declared == UTF16LE and encoding == UTF16BE)
        has_language: cython.bint = encoding != BINARY and page.visible_bytes > 0
        return Verdict(
            _NAMES[encoding],
            confidence,
            _STAGES[stage],
            decided_at,
            "empty" if stage == AS_EMPTY else "binary" if encoding == BINARY else "garbled" if damaged else "clean",
            LANGUAGES[page.language.likeliest(encoding)] if has_language else None,
            None if declared == NO_ENCODING else _NAMES[declared],
            bool(declared != NO_ENCODING and encoding != BINARY and not agrees),
            self.spans(encoding) if damaged else (),
            min(cython.cast(cython.double, damaged - swelling) / max(text_bytes - swelling, 1), 1.0),
            self.size,
        )

    @cython.cfunc
    def spans(self, encoding: cython.int) -> tuple[Span, ...]:
        found = self.findings.listed(family_of(encoding))[:MOST_SPANS]
        return tuple(
            [
                Span(KIND_NAMES[kind], start, end, written_name(misreading, read) if kind == MIXED else None)
                for start, end, kind, misreading, read in found
            ]
        )
