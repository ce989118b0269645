"""Walks a document's syntax, and reads the ASCII part of its visible text: letters, escapes, marks of loss."""

from typing import Final

import cython

from hanenc_core.scan.bytes.ascii import any_of, find_any, is_letter
from hanenc_core.scan.bytes.characters import NO_CHAR
from hanenc_core.scan.garbling.ascii_marks import AsciiMarks
from hanenc_core.scan.layout import JSON, XML
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import MARGIN, Block
from hanenc_core.scan.syntax.escapes import escaped_char, starts_passage
from hanenc_core.scan.syntax.markup import IN_TEXT, Markup

LONG_STRIDE: Final = 192  # bytes; its counts fit in one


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
            escape: cython.uchar = self.markup.escape()
            opener: cython.uchar = ord("<") if self.markup.has_tags() else ord('"') if escape else ord("?")
            if data[at] != opener and (data[at] != escape or not escape):
                stop: cython.int = find_any(data, at, end, any_of(opener, escape or opener, ord("?"), ord("(")), 0xFF)
                self.read_plain(data + at, stop - at)
                at = stop
            if at == end:
                break
            if data[at] == opener and opener != ord("?"):
                self.pending_letters, self.has_words, self.is_in_quoted_tag = 0, False, False
                if opener == ord("<"):
                    self.markup.open_tag()
                    at += 1
                    continue
            taken: cython.uint = escaped_char(self.model, data + at, block.size - at) if data[at] == escape else 0
            if stops_at_escapes and starts_passage(taken):
                return at
            at += self.read_special(block, at, taken, end)
        return end

    @native
    @cython.inline
    def read_plain(self, data: cython.p_const_uchar, size: cython.int) -> cython.void:
        """It looks at up to MARGIN bytes after them."""
        letters: cython.int = 0
        at: cython.Py_ssize_t = 0
        while size - at > LONG_STRIDE:
            letters += self.read_stride(data + at, LONG_STRIDE + 1, LONG_STRIDE)
            at += LONG_STRIDE
        while at < size:
            letters += self.read_stride(data + at, size - at, MARGIN - 1)
            at += MARGIN - 1
        self.pending_letters += (letters + (size > 0 and is_letter(data[0]))) * (not self.is_in_quoted_tag)
        if self.has_words or not self.holds_data():
            self.letters += self.pending_letters
            self.pending_letters = 0

    @native
    @cython.inline
    def read_stride(self, data: cython.p_const_uchar, left: cython.uchar, stride: cython.int) -> cython.int:
        """Of its bytes, only the first `left` count. Returns how many of them a letter follows."""
        inked: cython.uchar = 0
        letters: cython.uchar = 0
        ends_word: cython.uchar = 0
        offset: cython.int
        for offset in range(stride):  # branch-free, so that the C compiler vectorises it
            byte: cython.uchar = data[offset]
            following: cython.uchar = data[offset + 1]
            is_followed: cython.uchar = cython.cast(cython.uchar, offset + 1) < left
            inked += (cython.cast(cython.uchar, offset) < left) & (byte > ord(" "))
            letters += is_followed & is_letter(following) & (byte < 0x80)  # after a high byte it may be a trail
            ends_word |= is_followed & is_letter(byte) & (following == ord(" "))
        self.visible_bytes += inked
        self.has_words |= ends_word
        return letters

    @native
    @cython.inline
    def holds_data(self) -> cython.bint:
        return self.markup.syntax() == JSON or self.markup.syntax() == XML

    @native
    def read_special(self, block: Block, at: cython.int, taken: cython.uint, end: cython.int) -> cython.int:
        """A mark, or the escape whose step is `taken`. Returns its width."""
        data: cython.p_const_uchar = block.data
        if data[at] == ord("?") and (at == 0 or data[at - 1] != ord("?")):
            self.marks.note_question_marks(block, at)
        elif data[at] == ord("("):
            self.marks.note_glyph_number(block, at)
        elif data[at] == ord("&") and (taken & NO_CHAR) | 2 == ord(">"):  # `<` and `>` differ in that bit
            self.is_in_quoted_tag = self.holds_data() and taken & NO_CHAR == ord("<")
        width: cython.int = min(max(taken >> 24, 1), end - at)
        self.visible_bytes += width
        return width
