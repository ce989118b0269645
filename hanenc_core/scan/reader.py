"""Reads a whole document, a block at a time.

Blocks fill at fixed offsets, and the cascade has seen exactly a block's bytes when it is read. So the findings depend
on the bytes alone, never on where the caller cut them.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memcpy, memmove

from hanenc_core.scan.bytes.characters import NO_CHAR, is_undecodable, next_char, write_utf8
from hanenc_core.scan.bytes.schemes import is_wide, scheme_of
from hanenc_core.scan.encoding.cascade import DECIDED, Cascade
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.encoding.signatures import fits_seven_bits
from hanenc_core.scan.encoding.votes import Votes
from hanenc_core.scan.garbling.damage import DamageFinder
from hanenc_core.scan.garbling.findings import Findings
from hanenc_core.scan.hand_set import BINARY_SHARE, BYTES_PER_CONTROL, HOPELESS
from hanenc_core.scan.language.tally import LanguageTally
from hanenc_core.scan.layout import (
    BINARY,
    BY_BOM,
    BY_DECLARATION,
    CUT,
    FIRST_SINGLE_BYTE,
    LOOKAHEAD,
    NO_ENCODING,
    PASSAGE,
    SEVEN_BIT_SCHEME,
    UTF8,
    UTF16_SCHEME,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.passages import PassageReader, Reading
from hanenc_core.scan.snapshot import Snapshot
from hanenc_core.scan.spans import MARGIN, Block
from hanenc_core.scan.syntax.hints import Header
from hanenc_core.scan.syntax.page import Page

BLOCK: Final = 4096
BLOCK_ROOM: Final = BLOCK + MARGIN
TRANSCODED: Final = 3 * BLOCK + LOOKAHEAD + MARGIN
HELD_BACK: Final = PASSAGE + 2 * LOOKAHEAD  # so that a passage that starts in a block also ends in it


@native_class
class Reader:
    model: Model
    domain: cython.p_const_uchar
    is_decoded: cython.bint  # the caller gave text, so it is UTF-8 whatever it declares
    cascade: Cascade
    page: Page
    passages: PassageReader
    votes: Votes
    findings: Findings
    language: LanguageTally
    unused: Snapshot  # of its parts, or None

    block = cython.declare(cython.uchar[BLOCK_ROOM])
    filled: cython.int
    base: cython.Py_ssize_t  # where the block starts in the document
    size: cython.Py_ssize_t
    mode: cython.uchar

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model = model
        self.cascade = Cascade.__new__(Cascade)
        self.cascade.begin(model)
        self.votes = Votes.__new__(Votes)
        self.votes.begin()
        self.findings = Findings.__new__(Findings)
        self.findings.begin()
        self.language = LanguageTally.__new__(LanguageTally)
        self.language.begin(model)
        self.page = Page.__new__(Page)
        self.page.begin(model, self.findings.ascii_marks)
        damage: DamageFinder = DamageFinder.__new__(DamageFinder)
        ranking: Ranking = Ranking.__new__(Ranking)
        ranking.begin(model)
        damage.begin(model, self.findings, self.language, ranking)
        self.passages = PassageReader.__new__(PassageReader)
        self.passages.begin(model, self.page, self.votes, damage, ranking)

    @cython.cfunc
    def prepare_reuse(self) -> None:
        """Call it before the first document, to read more than one."""
        self.unused = Snapshot.__new__(Snapshot)
        self.unused.take(self.parts())

    @native
    def start(self, header: Header, domain: cython.p_const_uchar, is_decoded: cython.bint) -> cython.void:
        if self.unused is not None:
            self.unused.restore()
            self.votes.stretches.clear()
            self.findings.clear_lists()
            self.filled = self.base = self.size = self.mode = 0
        self.domain, self.is_decoded = domain, is_decoded
        self.cascade.start(header.syntax, NO_ENCODING if is_decoded else header.encoding, domain)
        self.page.markup.start(header.syntax, not is_decoded)
        self.passages.ranking.domain = domain

    @native
    def feed(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        self.size += size
        while size and not self.page.markup.opening.binary_end:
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
            self.cascade.decide(UTF8, BY_DECLARATION, HOPELESS)
        self.cascade.finish()
        self.read_block(0)

    @native
    def read_block(self, held_back: cython.int) -> cython.void:
        encoding: cython.int = self.leader(True)
        if self.base == 0 and self.has_mark():
            self.discard(3 if encoding == UTF8 else 2 if scheme_of[encoding] == UTF16_SCHEME else 4)
        is_seven_bit: cython.bint = scheme_of[encoding] == SEVEN_BIT_SCHEME
        if is_wide(encoding) or (is_seven_bit and fits_seven_bits(self.count_high_bytes(), self.filled)):
            self.discard(self.read_transcoded(encoding, held_back))
            return
        main: cython.int = UTF8 if is_seven_bit else encoding
        is_provisional: cython.bint = self.cascade.state != DECIDED and not self.cascade.is_narrowed
        block: Block = Block(cython.address(self.block[0]), self.filled, self.base, cython.NULL)
        reading: Reading = Reading(main, main, False, self.is_decoded, is_provisional and not self.is_decoded)
        self.discard(self.passages.read(block, self.filled - held_back, reading))

    @native
    @cython.inline
    def leader(self, may_be_binary: cython.bint) -> cython.int:
        return UTF8 if self.is_decoded else self.votes.majority(self.cascade.leader(), may_be_binary)

    @native
    @cython.inline
    def has_mark(self) -> cython.bint:
        return self.cascade.state == DECIDED and self.cascade.decision.stage == BY_BOM

    @native
    def discard(self, size: cython.int) -> cython.void:
        self.base += size
        self.filled -= size
        memmove(self.block, self.block + size, self.filled)

    @native
    def count_high_bytes(self) -> cython.int:
        high_bytes: cython.int = 0
        at: cython.int
        for at in range(self.filled):
            high_bytes += self.block[at] >> 7
        return high_bytes

    @native
    def read_transcoded(self, encoding: cython.int, held_back: cython.int) -> cython.int:
        """Syntax is followed in ASCII, so an encoding that does not keep ASCII as it is goes through UTF-8."""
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
            width: cython.int = 0
            if is_undecodable(point):
                utf8[size], width = 0xFF, 1
            elif point != NO_CHAR and point != CUT:
                width = write_utf8(point, utf8 + size)
            for place in range(size, size + width):
                offsets[place], modes[place] = at, mode
            size += width
            at += taken >> 24
        offsets[size], modes[size] = at, self.mode
        block: Block = Block(cython.address(utf8[0]), size, self.base, cython.address(offsets[0]))
        read: cython.int = self.passages.read(
            block, size - min(held_back, size // 2), Reading(UTF8, encoding, True, False, False)
        )
        self.mode = modes[read]
        return offsets[read]

    @native
    def final_encoding(self) -> cython.int:
        """The cascade's choice, unless the passages outvote it."""
        is_blank: cython.bint = self.cascade.decision.encoding == BINARY and not self.page.visible_bytes
        if (
            is_blank
            or self.page.markup.opening.binary_end
            or self.votes.explained_bytes[BINARY] * BINARY_SHARE > self.size
        ):
            return BINARY
        encoding: cython.int = self.leader(False)
        if self.cascade.decision.encoding == BINARY and encoding >= FIRST_SINGLE_BYTE:
            # Any bytes can be read in a code page, so nonsense there is more of the binary data.
            senseless: cython.longlong = (
                self.votes.explained_bytes[BINARY] + self.findings.lost_bytes[FIRST_SINGLE_BYTE]
            )
            return BINARY if senseless * BINARY_SHARE > self.size else encoding
        if is_wide(encoding) and not self.has_mark() and not self.findings.added_bytes[encoding]:
            # A table of small numbers passes for wide text at first, and then falls apart.
            damaged: cython.longlong = self.findings.damaged_bytes[encoding]
            return BINARY if damaged * 4 > self.votes.all_bytes and damaged > BYTES_PER_CONTROL else encoding
        return encoding

    @cython.cfunc
    def parts(self) -> tuple[object, ...]:
        passages: PassageReader = self.passages
        return (
            *(self.cascade, self.cascade.markup, self.cascade.ranking, self.page, self.page.markup),
            *(self.votes, self.findings, self.language, passages, passages.ranking, passages.damage),
            *(passages.damage.noticer, passages.damage.namer, self.findings.ascii_marks),
        )

    def __sizeof__(self) -> int:
        lists = (
            self.votes.stretches,
            self.findings.damage,
            self.findings.ascii_marks.spans,
            self.findings.lost_tails,
            self.findings.weak_signs,
        )
        fixed = sum([type(part).__basicsize__ for part in (self, *self.parts())])
        return fixed + sum([spans.__sizeof__() for spans in lists])
