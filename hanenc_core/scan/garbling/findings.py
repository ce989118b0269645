"""The damage that a full read has found, tallied for each encoding met, since the majority can change late."""

import cython
from cython.cimports.libc.math import log

from hanenc_core.scan.bytes.schemes import FAMILIES, family_of
from hanenc_core.scan.garbling.ascii_marks import AsciiMarks
from hanenc_core.scan.hand_set import FADING, KNOWN_CAUSE, LEAST_LOST_TAILS, SURE
from hanenc_core.scan.layout import NAT
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import TAIL_IN_DOUBT, Finding, SpanList


@native_class
class Findings:
    damage: SpanList
    ascii_marks: AsciiMarks
    lost_tails: SpanList
    weak_signs: SpanList
    log: SpanList  # each passage of damage and each lost tail, if a repair will need them; else None

    damaged_bytes = cython.declare(cython.longlong[FAMILIES])
    # A misreading can make text six times as long. The damaged share counts it without the bytes that it added.
    added_bytes = cython.declare(cython.longlong[FAMILIES])
    lost_bytes = cython.declare(cython.longlong[FAMILIES])
    sound_chars: cython.Py_ssize_t
    weak_evidence: cython.int
    weak_bytes: cython.Py_ssize_t
    weak_keys: cython.ulonglong  # a bit for each sign's hash, as a repeat is no new evidence
    are_signs_sure: cython.bint
    lost_tail_count: cython.Py_ssize_t
    typed_tail_count: cython.Py_ssize_t

    @cython.cfunc
    def begin(self) -> None:
        self.damage = SpanList.__new__(SpanList)
        self.ascii_marks = AsciiMarks.__new__(AsciiMarks)
        self.ascii_marks.begin()
        self.lost_tails = SpanList.__new__(SpanList)
        self.weak_signs = SpanList.__new__(SpanList)

    @native
    def clear_lists(self) -> cython.void:
        self.damage.clear()
        self.ascii_marks.spans.clear()
        self.lost_tails.clear()
        self.weak_signs.clear()

    @native
    def is_out_of_memory(self) -> cython.bint:
        has_lost_marks: cython.bint = self.ascii_marks.spans.out_of_memory or self.lost_tails.out_of_memory
        return has_lost_marks or self.damage.out_of_memory or self.weak_signs.out_of_memory

    @native
    def add_damage(self, found: Finding, size: cython.int, restored: cython.int, lost: cython.int) -> cython.void:
        """`restored` is its size after repair, of which `lost` bytes are still damaged."""
        self.lost_bytes[family_of(found.encoding)] += min(lost, size)
        self.damaged_bytes[family_of(found.encoding)] += size
        self.added_bytes[family_of(found.encoding)] += max(size - restored, 0)
        if self.log is not None:
            self.log.append(found)
        last: cython.pointer[Finding] = self.damage.last_within(found.start, 2)
        if last and last.kind == found.kind and last.encoding == found.encoding and last.channel == found.channel:
            last.end = found.end
        else:
            self.damage.append(found)

    @native
    def add_weak_sign(self, found: Finding, key: cython.uint, evidence: cython.int) -> cython.bint:
        """Says whether the signs add up to a proof. If so, the caller reports this one."""
        bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << (cython.cast(cython.uint, key * 0x61C88647) >> 26)
        self.weak_evidence += 0 if self.weak_keys & bit else evidence
        self.weak_keys |= bit
        self.are_signs_sure |= self.weak_evidence > SURE - KNOWN_CAUSE
        if not self.are_signs_sure:
            self.weak_signs.append(found)
            self.weak_bytes += found.end - found.start
        return self.are_signs_sure

    @native
    @cython.inline
    def pass_sound(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        """Any long text has a few odd places, so signs fade with each character that came through whole."""
        at: cython.int
        self.sound_chars += count
        if self.weak_evidence and not self.are_signs_sure:
            for at in range(count):
                self.weak_evidence -= min(FADING * (text[at] >= 0x80), self.weak_evidence)
            if not self.weak_evidence:
                self.weak_signs.clear()
                self.weak_bytes = self.weak_keys = 0

    @native
    def doubt(self) -> cython.int:
        """The longer a text, the odder its oddest place is by chance."""
        return cython.cast(cython.int, log(1 + self.sound_chars / 16.0) * NAT)

    @native
    def add_lost_tail(self, found: Finding) -> cython.void:
        self.lost_tail_count += 1
        self.lost_tails.append(found)
        if self.log is not None:
            found.channel = TAIL_IN_DOUBT
            self.log.append(found)

    @native
    def add_typed_tail(self) -> cython.void:
        self.typed_tail_count += 1

    @native
    def has_lost_tails(self) -> cython.bint:
        return self.lost_tail_count >= LEAST_LOST_TAILS + 3 * self.typed_tail_count

    @native
    def bytes_in_doubt(self) -> cython.Py_ssize_t:
        """The damage that counts only because the document has enough of it. None of it can be undone."""
        marks: cython.Py_ssize_t = self.ascii_marks.are_damage() * self.ascii_marks.marked_bytes
        return marks + self.has_lost_tails() * 2 * self.lost_tail_count + self.are_signs_sure * self.weak_bytes
