"""Walks a document's syntax, and reads the ASCII part of its visible text: letters, escapes, marks of loss."""

import cython

from hanenc_core.scan.bytes.ascii import find_byte, is_letter
from hanenc_core.scan.bytes.characters import NO_CHAR
from hanenc_core.scan.garbling.ascii_marks import AsciiMarks
from hanenc_core.scan.layout import JSON, XML
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import Block
from hanenc_core.scan.syntax.escapes import escaped_char, starts_passage
from hanenc_core.scan.syntax.markup import IN_TEXT, Markup


@native_class
class Page:
    model: Model
    markup: Markup
    marks: AsciiMarks
    visible_bytes: cython.Py_ssize_t
    letters: cython.Py_ssize_t
    # In JSON and XML, the letters of a value count only once they prove to be words, and not a key or a URL.
    pending_letters: cython.Py_ssize_t
    has_words: cython.bint
    is_in_quoted_tag: cython.bint  # feeds quote HTML, with references for its brackets

    @cython.cfunc
    def begin(self, model: Model, marks: AsciiMarks) -> None:
        self.model, self.marks = model, marks
        self.markup = Markup.__new__(Markup)
        self.markup.begin(model)

    @native
    def walk(self, block: Block, at: cython.int, end: cython.int, stops_at_escapes: cython.bint) -> cython.int:
        """Reads on to `end`, or to an escape that starts a passage, and returns where it stopped."""
        data: cython.p_const_uchar = block.data
        while at < end:
            at = self.markup.next_text(data, at, end)
            if self.markup.state != IN_TEXT or at == end:
                break
            stop: cython.int = end
            if self.markup.has_tags():
                stop = at if data[at] == ord("<") else find_byte(data, at, end, ord("<"))
            if stop > at:
                at = self.read_text(block, at, stop, stops_at_escapes)
            if at < stop:
                return at
            if stop < end:
                self.markup.open_tag()
                self.pending_letters, self.has_words, self.is_in_quoted_tag = 0, False, False
                at += 1
        return end

    @native
    @cython.inline
    def read_text(self, block: Block, start: cython.int, end: cython.int, stops_at_escapes: cython.bint) -> cython.int:
        data: cython.p_const_uchar = block.data
        escape: cython.uchar = self.markup.escape() or ord("?")
        inked: cython.ushort = data[start] > ord(" ")
        letters: cython.ushort = is_letter(data[start])
        is_special: cython.uchar = (data[start] == escape) | (data[start] == ord("?"))
        at: cython.Py_ssize_t
        for at in range(start + 1, end):  # branch-free, so that the C compiler vectorises it
            inked += data[at] > ord(" ")
            letters += is_letter(data[at]) & (data[at - 1] < 0x80)  # after a high byte it may be a trail
            is_special |= (data[at] == escape) | (data[at] == ord("?"))
            is_special |= (data[at] == ord("c")) & (data[at - 1] == ord("("))  # it may be `(cid:`
        if is_special or self.holds_data():
            return self.read_closely(block, start, end, stops_at_escapes)
        self.visible_bytes += inked
        self.letters += letters
        return end

    @native
    @cython.inline
    def holds_data(self) -> cython.bint:
        return self.markup.syntax() == JSON or self.markup.syntax() == XML

    @native
    def read_closely(self, block: Block, at: cython.int, end: cython.int, stops_at_escapes: cython.bint) -> cython.int:
        data: cython.p_const_uchar = block.data
        escape: cython.uchar = self.markup.escape()
        is_data: cython.bint = self.holds_data()
        before: cython.uchar = 0
        while at < end:
            byte: cython.uchar = data[at]
            taken: cython.uint = (
                escaped_char(self.model, data + at, block.size - at) if escape and byte == escape else 0
            )
            if stops_at_escapes and starts_passage(taken):
                break
            if byte == ord("?") and (at == 0 or data[at - 1] != ord("?")):
                self.marks.note_question_marks(block, at)
            elif byte == ord("("):
                self.marks.note_glyph_number(block, at)
            if escape == ord("&") and (taken & NO_CHAR) | 2 == ord(">"):  # `<` and `>` differ in that bit
                self.is_in_quoted_tag = is_data and taken & NO_CHAR == ord("<")
            if byte == ord('"') and escape == ord("\\"):
                self.pending_letters, self.has_words = 0, False
            self.has_words |= byte == ord(" ") and is_letter(before)
            self.pending_letters += is_letter(byte) and before < 0x80 and not self.is_in_quoted_tag
            if self.has_words or not is_data:
                self.letters += self.pending_letters
                self.pending_letters = 0
            width: cython.int = min(max(taken >> 24, 1), end - at)
            self.visible_bytes += width * (byte > ord(" "))
            at += width
            before = byte
        return at
