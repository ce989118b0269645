"""Walks a document's markup, and reads the ASCII part of its visible text: letters, references, question marks."""

from typing import Final

import cython

from hanenc_core.scan.ascii import is_digit, is_letter, lower
from hanenc_core.scan.findings import Findings
from hanenc_core.scan.language import LanguageTally
from hanenc_core.scan.markup import IN_TEXT, Markup, find_byte
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.tables import slot_of

LONGEST_REFERENCE: Final = 10


@native_class
class Page:
    markup: Markup
    language: LanguageTally
    findings: Findings
    visible_bytes: cython.Py_ssize_t
    last_reference: cython.uint

    @native
    def walk(self, data: cython.p_const_uchar, at: cython.int, end: cython.int, size: cython.int) -> cython.void:
        """Reads `data[at:end]`. What starts there may look on as far as `size`."""
        while at < end:
            at = self.markup.next_text(data, at, end)
            if self.markup.state != IN_TEXT:
                return
            stop: cython.int = at if at == end or data[at] == ord("<") else find_byte(data, at, end, ord("<"))
            if stop > at:
                self.read_text(data, at, stop, size)
            if stop < end:
                self.markup.open_tag()
            at = stop + 1

    @native
    @cython.inline
    def read_text(
        self, data: cython.p_const_uchar, start: cython.int, end: cython.int, size: cython.int
    ) -> cython.void:
        inked: cython.ushort = data[start] > ord(" ")
        letters: cython.ushort = is_letter(data[start])
        special: cython.uchar = (data[start] == ord("&")) | (data[start] == ord("?"))
        at: cython.Py_ssize_t
        for at in range(start + 1, end):  # branch-free, so that the C compiler vectorises it
            inked += data[at] > ord(" ")
            letters += is_letter(data[at]) & (data[at - 1] < 0x80)  # after a high byte it may be a trail
            special |= (data[at] == ord("&")) | (data[at] == ord("?"))
        self.visible_bytes += inked
        self.language.letters += letters
        for at in range(start, end if special else 0):
            if data[at] == ord("&"):
                self.read_reference(data, at + 1, min(size, at + LONGEST_REFERENCE))
            elif data[at] == ord("?") and (at == 0 or data[at - 1] != ord("?")):
                self.read_question_marks(data, at, size)

    @native
    def read_reference(self, data: cython.p_const_uchar, at: cython.int, end: cython.int) -> cython.void:
        is_numeric: cython.bint = at + 1 < end and data[at] == ord("#")
        radix: cython.int = 16 if is_numeric and lower(data[at + 1]) == ord("x") else 10
        point: cython.uint = 0
        letters: cython.int = radix == 16
        at += is_numeric + letters
        while at < end and (is_digit(data[at]) or is_letter(data[at])):
            point = point * radix + (data[at] - ord("0") if is_digit(data[at]) else lower(data[at]) - ord("a") + 10)
            letters += is_letter(data[at])
            at += 1
        if at < end and data[at] == ord(";"):
            self.language.letters -= letters
            if is_numeric:
                self.language.add(cython.address(point), 1, self.last_reference)
                self.last_reference = slot_of(point)

    @native
    def read_question_marks(self, data: cython.p_const_uchar, start: cython.int, size: cython.int) -> cython.void:
        """Marks that people type follow a word. Those that replaced text stand where words should."""
        end: cython.int = start
        while end < size and data[end] == ord("?"):
            end += 1
        before: cython.uchar = data[start - 1] if start else ord(" ")
        follows_other_script: cython.bint = before >= 0x80 or (start > 1 and data[start - 2] >= 0x80)
        ends_word: cython.bint = (is_letter(before) or before in b"!)\"'") and not (
            end < size and (is_letter(data[end]) or is_digit(data[end]))
        )
        if end - start >= 3 and not follows_other_script and not ends_word:
            self.findings.add_question_marks(start, end)
