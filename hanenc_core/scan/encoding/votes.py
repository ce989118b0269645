"""Tallies the passages that each encoding explains, so that a document's majority can change late."""

from typing import Final

import cython

from hanenc_core.scan.bytes.schemes import FAMILIES, family_of
from hanenc_core.scan.hand_set import HOPELESS, NEIGHBOURLY
from hanenc_core.scan.layout import BINARY, FIRST_SINGLE_BYTE, NAT, UTF8
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import Finding, SpanList

VOTES_PER_CHARACTER: Final = 6  # for a CJK character, whether it has three bytes or two


@native_class
class Votes:
    stretches: SpanList  # runs of neighbouring passages in one encoding
    log: SpanList  # all of those, if a repair will need them; else None
    votes = cython.declare(cython.longlong[FAMILIES])
    explained_bytes = cython.declare(cython.longlong[FAMILIES])
    all_votes: cython.longlong
    all_bytes: cython.Py_ssize_t
    binary_bytes: cython.Py_ssize_t  # that nothing else explains
    single_byte: cython.int  # the encoding of the single-byte passage with the most high bytes
    single_byte_evidence: cython.int

    @cython.cfunc
    def begin(self) -> None:
        self.stretches = SpanList.__new__(SpanList)
        self.single_byte = FIRST_SINGLE_BYTE

    @native
    def add(self, passage: Finding, size: cython.int, high_bytes: cython.int) -> cython.void:
        per_byte: cython.int = VOTES_PER_CHARACTER // (3 if passage.encoding == UTF8 else 2)
        votes: cython.int = size if passage.encoding == BINARY else high_bytes * per_byte
        if passage.encoding >= FIRST_SINGLE_BYTE and high_bytes > self.single_byte_evidence:
            self.single_byte, self.single_byte_evidence = passage.encoding, high_bytes
        self.all_votes += votes
        self.all_bytes += size
        self.binary_bytes += size * (passage.plausible == 1 << BINARY)
        family: cython.int = 0
        while passage.plausible >> family:
            if passage.plausible >> family & 1:
                self.votes[family] += votes
                self.explained_bytes[family] += size
            family += 1
        add_to_stretches(self.stretches, passage)
        if self.log is not None:
            add_to_stretches(self.log, passage)

    @native
    def majority(self, favourite: cython.int, may_be_binary: cython.bint) -> cython.int:
        """The encoding that explains the most text; `favourite` wins ties, and within its family."""
        best: cython.int = family_of(favourite)
        most: cython.longlong = self.votes[best] if may_be_binary or best != BINARY else -1
        family: cython.int
        for family in range(FAMILIES):
            if self.votes[family] > most and (may_be_binary or family != BINARY):
                best, most = family, self.votes[family]
        return favourite if best == family_of(favourite) else self.single_byte if best == FIRST_SINGLE_BYTE else best

    @native
    def lead(self, encoding: cython.int) -> cython.int:
        """A nat for each CJK character by which its passages outnumber those that it can't explain."""
        surplus: cython.longlong = 2 * self.votes[family_of(encoding)] - self.all_votes
        return max(min(surplus * NAT // VOTES_PER_CHARACTER, HOPELESS), -HOPELESS)

    @native
    def unexplained_bytes(self, encoding: cython.int) -> cython.Py_ssize_t:
        return self.all_bytes - self.explained_bytes[family_of(encoding)]


@native
def add_to_stretches(stretches: SpanList, passage: Finding) -> cython.void:
    last: cython.pointer[Finding] = stretches.last_within(passage.start, NEIGHBOURLY)
    if not last or not last.plausible >> family_of(passage.encoding) & 1:
        stretches.append(passage)
        return
    # A passage that could be several things takes the encoding of a neighbour that is sure, before or after it.
    is_longer: cython.bint = passage.end - passage.start > last.end - last.start
    if family_of(last.encoding) != family_of(passage.encoding) or is_longer:
        last.encoding = passage.encoding
    last.plausible &= passage.plausible
    last.end = passage.end
