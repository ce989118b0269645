"""The damage that a full read has found, tallied for each encoding met, since the majority can change late."""

import cython

from hanenc_core.scan.bytes.ascii import is_digit, is_letter
from hanenc_core.scan.bytes.schemes import FAMILIES, family_of
from hanenc_core.scan.hand_set import LEAST_LOST_TAILS, LEAST_QUESTION_MARKS, LEAST_QUESTION_RUNS
from hanenc_core.scan.layout import QUESTION_MARKS, UTF8
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import Block, Finding, SpanList, located


@native_class
class Findings:
    damage: SpanList
    question_marks: SpanList
    lost_tails: SpanList

    damaged_bytes = cython.declare(cython.longlong[FAMILIES])
    # A misreading can make text six times as long. The damaged share counts it without the bytes that it added.
    added_bytes = cython.declare(cython.longlong[FAMILIES])
    question_bytes: cython.Py_ssize_t
    lost_tail_count: cython.Py_ssize_t
    typed_tail_count: cython.Py_ssize_t

    @cython.cfunc
    def begin(self, keeps_all: cython.bint) -> None:
        self.damage = SpanList.__new__(SpanList)
        self.question_marks = SpanList.__new__(SpanList)
        self.lost_tails = SpanList.__new__(SpanList)
        self.damage.begin(keeps_all)
        self.lost_tails.begin(keeps_all)

    @native
    def add_damage(self, found: Finding, size: cython.int, added_bytes: cython.int) -> cython.void:
        self.damaged_bytes[family_of(found.encoding)] += size
        self.added_bytes[family_of(found.encoding)] += added_bytes
        last: cython.pointer[Finding] = self.damage.last_within(found.start, 2)
        if last and last.kind == found.kind and last.encoding == found.encoding and not self.damage.keeps_all:
            last.end = found.end
        else:
            self.damage.append(found)

    @native
    def note_question_marks(self, block: Block, start: cython.int) -> cython.void:
        """Marks that people type follow a word. Those that replaced text stand where words should."""
        data: cython.p_const_uchar = block.data
        end: cython.int = start
        while end < block.size and data[end] == ord("?"):
            end += 1
        before: cython.uchar = data[start - 1] if start else ord(" ")
        follows_other_script: cython.bint = before >= 0x80 or (start > 1 and data[start - 2] >= 0x80)
        ends_word: cython.bint = (is_letter(before) or before in b"!)\"'") and not (
            end < block.size and (is_letter(data[end]) or is_digit(data[end]))
        )
        if end - start >= 3 and not follows_other_script and not ends_word:
            self.question_bytes += end - start
            self.question_marks.append(located(block, QUESTION_MARKS, start, end, UTF8))

    @native
    def add_lost_tail(self, found: Finding) -> cython.void:
        self.lost_tail_count += 1
        self.lost_tails.append(found)

    @native
    def add_typed_tail(self) -> cython.void:
        self.typed_tail_count += 1

    @native
    def has_question_marks(self) -> cython.bint:
        runs_needed: cython.int = 1 if self.question_bytes >= 2 * LEAST_QUESTION_MARKS else LEAST_QUESTION_RUNS
        return self.question_bytes >= LEAST_QUESTION_MARKS and self.question_marks.count >= runs_needed

    @native
    def has_lost_tails(self) -> cython.bint:
        return self.lost_tail_count >= LEAST_LOST_TAILS + 3 * self.typed_tail_count

    @native
    def bytes_damaged(self, encoding: cython.int) -> cython.Py_ssize_t:
        marks: cython.Py_ssize_t = self.has_question_marks() * self.question_bytes
        return self.damaged_bytes[family_of(encoding)] + marks + self.has_lost_tails() * 2 * self.lost_tail_count
