"""What a full read has found, tallied for each encoding met, so that the majority can change late."""

from typing import Final

import cython

from hanenc_core.scan.layout import BINARY, LOST_TAIL, MIXED, QUESTION_MARKS, UNDECODABLE, UTF8
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import FAMILIES, Finding, SpanList, family_of

NEIGHBOURLY: Final = 64  # passages this many bytes apart, or fewer, are neighbours

# People type question marks too, so these two kinds count only when a document has many.
LEAST_QUESTION_RUNS: Final = 2
LEAST_QUESTION_MARKS: Final = 10
LEAST_LOST_TAILS: Final = 3


@native_class
class Findings:
    stretches: SpanList  # runs of neighbouring passages in one encoding
    damage: SpanList
    question_marks: SpanList
    lost_tails: SpanList

    votes = cython.declare(cython.longlong[FAMILIES])
    explained_bytes = cython.declare(cython.longlong[FAMILIES])
    damaged_bytes = cython.declare(cython.longlong[FAMILIES])
    swelling = cython.declare(cython.longlong[FAMILIES])
    passage_bytes: cython.Py_ssize_t
    question_bytes: cython.Py_ssize_t
    lost_tail_count: cython.Py_ssize_t
    typed_tail_count: cython.Py_ssize_t

    # Where the reader's block lies in the document; `offsets` is set while the block is a transcoding.
    base: cython.Py_ssize_t
    offsets: cython.p_const_ushort

    def __cinit__(self) -> None:
        self.stretches = SpanList.__new__(SpanList)
        self.damage = SpanList.__new__(SpanList)
        self.question_marks = SpanList.__new__(SpanList)
        self.lost_tails = SpanList.__new__(SpanList)

    @native
    def located(self, kind: cython.int, start: cython.int, end: cython.int, encoding: cython.int) -> Finding:
        if self.offsets:
            start, end = self.offsets[start], self.offsets[end]
        return Finding(self.base + start, self.base + end, kind, -1, encoding, 0)

    @native
    def add_passage(
        self, start: cython.int, end: cython.int, encoding: cython.int, plausible: cython.int, votes: cython.int
    ) -> cython.void:
        self.passage_bytes += end - start
        family: cython.int = 0
        while plausible >> family:
            if plausible >> family & 1:
                self.votes[family] += votes
                self.explained_bytes[family] += end - start
            family += 1
        found: Finding = self.located(MIXED, start, end, encoding)
        found.plausible = plausible
        last: cython.pointer[Finding] = self.stretches.last_within(found.start, NEIGHBOURLY)
        if not last or not last.plausible >> family_of(encoding) & 1:
            self.stretches.append(found)
            return
        # A passage that could be several things takes the encoding of a neighbour that is sure, before or after it.
        if family_of(last.encoding) != family_of(encoding) or found.end - found.start > last.end - last.start:
            last.encoding = encoding
        last.plausible &= plausible
        last.end = found.end

    @native
    def add_damage(
        self, kind: cython.int, misreading: cython.int, start: cython.int, end: cython.int, encoding: cython.int
    ) -> cython.void:
        self.damaged_bytes[family_of(encoding)] += end - start
        found: Finding = self.located(kind, start, end, encoding)
        found.misreading = misreading
        last: cython.pointer[Finding] = self.damage.last_within(found.start, 2)
        if last and last.kind == kind and last.encoding == encoding and not self.damage.keeps_all:
            last.end = found.end
        else:
            self.damage.append(found)

    @native
    def add_swelling(self, size: cython.int, encoding: cython.int) -> cython.void:
        """A misreading can make text six times as long. The damaged share counts it at its true length."""
        self.swelling[family_of(encoding)] += size

    @native
    def add_question_marks(self, start: cython.int, end: cython.int) -> cython.void:
        self.question_bytes += end - start
        self.question_marks.append(self.located(QUESTION_MARKS, start, end, UTF8))

    @native
    def add_lost_tail(self, start: cython.int) -> cython.void:
        self.lost_tail_count += 1
        self.lost_tails.append(self.located(LOST_TAIL, start, start + 2, UTF8))

    @native
    def majority(self, favourite: cython.int) -> cython.int:
        """The family that explains the most text; `favourite` wins ties."""
        family: cython.int
        for family in range(FAMILIES):
            if self.votes[family] > self.votes[favourite]:
                favourite = family
        return favourite

    @native
    def has_question_marks(self) -> cython.bint:
        runs_needed: cython.int = 1 if self.question_bytes >= 2 * LEAST_QUESTION_MARKS else LEAST_QUESTION_RUNS
        return self.question_bytes >= LEAST_QUESTION_MARKS and self.question_marks.count >= runs_needed

    @native
    def has_lost_tails(self) -> cython.bint:
        return self.lost_tail_count >= LEAST_LOST_TAILS + 3 * self.typed_tail_count

    @native
    def bytes_damaged(self, family: cython.int) -> cython.Py_ssize_t:
        total: cython.Py_ssize_t = self.damaged_bytes[family] + self.passage_bytes - self.explained_bytes[family]
        return (
            total + self.has_question_marks() * self.question_bytes + self.has_lost_tails() * 2 * self.lost_tail_count
        )

    @cython.cfunc
    def listed(self, family: cython.int) -> list[tuple[int, int, int, int, int]]:
        """(start, end, kind, misreading, encoding) of each damaged passage, in order and without overlap."""
        found: list[tuple[int, int, int, int, int]] = []
        spans: SpanList
        at: cython.Py_ssize_t
        for spans in (self.stretches, self.damage, self.question_marks, self.lost_tails):
            if spans.out_of_memory:
                raise MemoryError
            for at in range(spans.count):
                item: Finding = spans.items[at]
                if spans is self.stretches:
                    counts: cython.bint = not item.plausible >> family & 1
                    item.kind = UNDECODABLE if item.encoding == BINARY else MIXED
                elif spans is self.damage:
                    counts = family_of(item.encoding) == family
                else:
                    counts = self.has_question_marks() if spans is self.question_marks else self.has_lost_tails()
                if counts:
                    found.append((item.start, item.end, item.kind, item.misreading, item.encoding))
        apart: list[tuple[int, int, int, int, int]] = []
        for span in sorted(found):
            if not apart or span[0] >= apart[len(apart) - 1][1]:
                apart.append(span)
        return apart
