"""Follows HTML and XML just far enough to tell visible text from the rest, and to find the declared encoding.

It resumes at any byte. The bytes that steer it are all below 0x40, which no double-byte encoding uses as a trail.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memchr, memcmp, memcpy

from hanenc_core.scan.ascii import is_letter, lower
from hanenc_core.scan.labels import after_word, named_encoding
from hanenc_core.scan.layout import NO_ENCODING, UTF8, UTF16LE, UTF32BE
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.tables import Model

# Up to IN_TAG, a byte above ASCII shows that the `<` was only a less-than sign.
IN_TEXT: Final = 0
IN_NAME: Final = 1
IN_TAG: Final = 2
BEFORE_VALUE: Final = 3
IN_VALUE: Final = 4
IN_COMMENT: Final = 5
IN_SCRIPT: Final = 6
IN_SCRIPT_END: Final = 7

NAME_SIZE: Final = 8
DECLARATION_SIZE: Final = 200


@native
@cython.inline
def find_byte(
    data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t, byte: cython.uchar
) -> cython.Py_ssize_t:
    found: cython.p_const_uchar = cython.cast(cython.p_const_uchar, memchr(data + at, byte, end - at))
    return found - data if found else end


@cython.freelist(4)
@native_class
class Markup:
    model: Model
    declared: cython.int
    wants_declaration: cython.bint
    state: cython.int
    quote: cython.uchar
    dashes: cython.int
    name = cython.declare(cython.uchar[NAME_SIZE])
    name_size: cython.int
    matched: cython.int
    is_declaration: cython.bint
    attributes = cython.declare(cython.uchar[DECLARATION_SIZE])
    attributes_size: cython.int

    @cython.cfunc
    def begin(self, model: Model, wants_declaration: cython.bint) -> None:
        self.model = model
        self.declared = NO_ENCODING
        self.wants_declaration = wants_declaration

    @native
    @cython.inline
    def open_tag(self) -> cython.void:
        self.state = IN_NAME
        self.name_size = 0

    @native
    def seek_declaration(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        while at < end and self.wants_declaration:
            at = find_byte(data, self.next_text(data, at, end), end, ord("<"))
            if at < end:
                self.open_tag()
                at += 1

    @native
    def next_text(self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Reads on until visible text begins. The caller reads that, and calls `open_tag` past its `<`."""
        while at < end and self.state != IN_TEXT:
            if self.state == IN_NAME:
                at = self.read_name(data, at, end)
            elif self.state <= IN_VALUE:
                at = self.read_attributes(data, at, end)
            elif self.state == IN_COMMENT:
                at = self.read_comment(data, at, end)
            else:
                at = self.read_script(data, at, end)
        return at

    @native
    @cython.inline
    def is_named(self, name: cython.p_const_char, size: cython.int) -> cython.bint:
        return self.name_size == size and memcmp(self.name, name, size) == 0

    @native
    @cython.inline
    def read_name(self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        if self.name_size == 0 and not is_letter(data[at]) and data[at] not in b"/!?":
            self.state = IN_TEXT
            return at
        size: cython.int = self.name_size
        is_bang: cython.bint = (self.name[0] if size else data[at]) == ord("!")
        while at < end:
            byte: cython.uchar = data[at]
            if (cython.cast(cython.schar, byte) <= ord(" ")) | (byte == ord(">")) | (size == NAME_SIZE):
                self.state = IN_TAG
                self.is_declaration = self.wants_declaration and (
                    self.is_named(b"meta", 4) or self.is_named(b"?xml", 4)
                )
                self.attributes_size = 0
                return at
            self.name[size] = lower(byte)
            size += 1
            self.name_size = size
            at += 1
            if is_bang and (self.is_named(b"!--", 3) or self.is_named(b"![cdata[", 8)):
                self.state = IN_COMMENT if self.name_size == 3 else IN_TEXT
                self.dashes = 2  # `<!-->` is a whole comment
                return at
        return at

    @native
    @cython.inline
    def read_attributes(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        start: cython.Py_ssize_t = at
        state: cython.int = self.state
        while at < end and state != IN_TEXT:
            if state == IN_TAG:
                while at < end and cython.cast(cython.uchar, data[at] - ord("=")) > 1 and data[at] < 0x80:
                    at += 1
                if at == end:
                    break
                state = BEFORE_VALUE if data[at] == ord("=") else IN_TEXT
                at += data[at] < 0x80
            elif state == BEFORE_VALUE:
                if data[at] == ord('"') or data[at] == ord("'"):
                    self.quote = data[at]
                    state = IN_VALUE
                elif data[at] > ord(" "):
                    state = IN_TAG
                    continue
                at += 1
            else:
                at = find_byte(data, at, end, self.quote)
                if at < end:
                    state = IN_TAG
                    at += 1
        self.state = state
        if self.is_declaration:
            self.note_declaration(data + start, at - start)
        if state == IN_TEXT and (self.is_named(b"script", 6) or self.is_named(b"style", 5)):
            self.state = IN_SCRIPT
        return at

    @native
    def note_declaration(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        size = min(size, DECLARATION_SIZE - self.attributes_size)
        memcpy(self.attributes + self.attributes_size, data, size)
        self.attributes_size += size
        if self.state != IN_TEXT:
            return
        size = self.attributes_size
        if self.name[0] == ord("?"):
            self.declared = named_encoding(self.model, self.attributes, size, b"encoding", False)
        elif after_word(self.attributes, 0, size, b"charset"):
            is_header: cython.bint = after_word(self.attributes, 0, size, b"content-type") > 0
            self.declared = named_encoding(self.model, self.attributes, size, b"charset", is_header)
        if UTF16LE <= self.declared <= UTF32BE:
            self.declared = UTF8  # HTML's rule: a tag that can be read as ASCII is not in a wide encoding
        self.wants_declaration = self.declared == NO_ENCODING

    @native
    def read_comment(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        close: cython.Py_ssize_t = find_byte(data, at, end, ord(">"))
        place: cython.Py_ssize_t
        for place in range(max(at, close - 2), close):
            self.dashes = min(self.dashes + 1, 2) if data[place] == ord("-") else 0
        if close == end:
            return end
        if self.dashes == 2:
            self.state = IN_TEXT
        self.dashes = 0
        return close + 1

    @native
    def read_script(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """A script or style ends only at `</` and its own name."""
        if self.state == IN_SCRIPT:
            at = find_byte(data, at, end, ord("<"))
            if at == end:
                return end
            self.state = IN_SCRIPT_END
            self.matched = 0
            at += 1
        while at < end:
            if lower(data[at]) != (self.name[self.matched - 1] if self.matched else ord("/")):
                self.state = IN_SCRIPT
                return at
            at += 1
            self.matched += 1
            if self.matched > self.name_size:
                self.state = IN_TAG
                self.name_size = 0
                return at
        return at
