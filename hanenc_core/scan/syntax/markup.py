"""Follows HTML and XML just far enough to tell visible text from the rest, and to find the declared encoding.

It resumes at any byte. The bytes that steer it are all below 0x40, which no double-byte encoding uses as a trail.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memcmp

from hanenc_core.scan.bytes.ascii import any_of, find_any, find_byte, is_letter, lower
from hanenc_core.scan.bytes.schemes import is_wide
from hanenc_core.scan.layout import HTML, JSON, NO_ENCODING, PLAIN, TAGGED_TEXT, UNSNIFFED, UTF8, XML
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.syntax.labels import Attributes, declared_by, no_attributes, read_attribute_byte
from hanenc_core.scan.syntax.opening import Opening, read_opening

# Up to IN_TAG, a byte above ASCII is visible text: the `<` was only a less-than sign, or no code follows the tag.
IN_TEXT: Final = 0
BEFORE_PAGE: Final = 1  # after a tag that starts a page if another follows it
BEFORE_SCRIPT: Final = 2
IN_NAME: Final = 3
IN_TAG: Final = 4
BEFORE_VALUE: Final = 5
IN_BARE_VALUE: Final = 6
IN_VALUE: Final = 7
IN_COMMENT: Final = 8
IN_SCRIPT: Final = 9
IN_SCRIPT_END: Final = 10

# Where a passage stands.
VISIBLE: Final = 0
HIDDEN: Final = 1
SCRIPTED: Final = 2

NAME_SIZE: Final = 8


@native
@cython.inline
def skip_attributes(
    data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t, with_values: cython.bint
) -> cython.Py_ssize_t:
    """Passes names, and if asked whole values in double quotes, which are most of a page."""
    while True:
        at = find_any(data, at, end, any_of(ord("="), ord(">"), ord(">"), ord(">")), 0x7F)
        if not with_values or end - at < 2 or data[at] != ord("=") or data[at + 1] != ord('"'):
            return at
        close: cython.Py_ssize_t = find_byte(data, at + 2, end, ord('"'))
        if close == end:
            return at
        at = close + 1
        if data[at] == ord(">"):
            return at


@cython.freelist(4)
@native_class
class Markup:
    model: Model
    opening: Opening
    given_syntax: cython.int  # by the content type, or by a page that starts amid text; else UNSNIFFED
    is_amid_text: cython.bint
    declared: cython.int
    declares_wide: cython.bint
    wants_declaration: cython.bint
    is_in_body: cython.bint

    state: cython.int
    name = cython.declare(cython.uchar[NAME_SIZE])
    name_size: cython.int
    previous: cython.uchar  # the last byte of the tag so far
    quote: cython.uchar
    value_has_tags: cython.bint
    dashes: cython.int
    matched: cython.int
    is_declaration: cython.bint
    attributes: Attributes

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model, self.declared = model, NO_ENCODING

    @native
    @cython.inline
    def start(self, syntax: cython.int, wants_declaration: cython.bint) -> cython.void:
        self.given_syntax, self.wants_declaration = syntax, wants_declaration

    @native
    @cython.inline
    def syntax(self) -> cython.int:
        if self.given_syntax == HTML and self.opening.syntax == JSON and self.opening.size > 1:
            return JSON  # many servers call everything HTML
        return self.given_syntax or self.opening.syntax or TAGGED_TEXT

    @native
    @cython.inline
    def has_tags(self) -> cython.bint:
        return self.syntax() != PLAIN and self.syntax() != JSON

    @native
    def place(self) -> cython.int:
        """XML keeps data in attributes, where HTML keeps only hints."""
        if self.state <= IN_TAG or (self.state == IN_VALUE and self.syntax() == XML):
            return VISIBLE
        return SCRIPTED if self.state >= IN_SCRIPT else HIDDEN

    @native
    @cython.inline
    def escape(self) -> cython.uchar:
        """The byte that starts an escape or a reference here, or 0."""
        if self.syntax() == PLAIN or self.state >= IN_COMMENT:
            return 0
        return ord("\\") if self.syntax() == JSON else ord("&")

    @native
    def closer(self) -> cython.uchar:
        """The byte that ends the text or the value at hand."""
        return self.quote if self.state == IN_VALUE else ord('"') if self.syntax() == JSON else ord("<")

    @native
    @cython.inline
    def sniff(self, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
        """Give it the document's bytes in order, before they are followed."""
        read_opening(cython.address(self.opening), data, size)

    @native
    @cython.inline
    def open_tag(self) -> cython.void:
        self.state = IN_NAME
        self.name_size = 0

    @native
    def seek_declaration(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        self.sniff(data + at, end - at)
        while at < end and self.wants_declaration and self.has_tags():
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
            elif self.state < IN_NAME:
                at = self.read_after_tag(data, at)
            elif self.state <= IN_VALUE:
                at = self.read_attributes(data, at, end)
                if self.state == IN_TEXT:
                    self.close_tag()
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
                self.state, self.previous = IN_TAG, 0
                self.is_declaration = self.wants_declaration and (
                    self.is_named(b"meta", 4) or self.is_named(b"?xml", 4)
                )
                if self.is_declaration:
                    self.attributes = no_attributes(self.name[0] == ord("?"))
                return at
            self.name[size] = lower(byte)
            size += 1
            self.name_size = size
            at += 1
            if is_bang and (self.is_named(b"!--", 3) or self.is_named(b"![cdata[", 8)):
                self.state = IN_COMMENT if size == 3 and self.syntax() != TAGGED_TEXT else IN_TEXT
                self.dashes = 2  # `<!-->` is a whole comment
                self.wants_declaration &= size == 3 or self.syntax() != XML  # a feed quotes pages there
                return at
        return at

    @native
    @cython.inline
    def read_attributes(
        self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Where a declaration may follow, and amid prose, it is wary of a quote that was never closed."""
        is_wary: cython.bint = self.syntax() == TAGGED_TEXT or (self.wants_declaration and not self.is_in_body)
        slow_until: cython.Py_ssize_t = end if self.is_declaration else 0
        while at < end and self.state != IN_TEXT:
            if self.state == IN_TAG and at >= slow_until:
                start: cython.Py_ssize_t = at
                at = skip_attributes(data, at, end - 1, not is_wary)
                self.previous = data[at - 1] if at > start else self.previous
            elif self.state == IN_VALUE and at >= slow_until:
                close: cython.Py_ssize_t = find_byte(data, at, end, self.quote)
                if is_wary and (close == end or self.may_run_over(data, at, close)):
                    slow_until = close
                else:
                    at = min(close, end - 1)
            byte: cython.uchar = data[at]
            if self.state == IN_VALUE and (is_wary or self.is_declaration) and self.has_run_over(byte):
                self.state = IN_TEXT
                break
            if self.is_declaration:
                read_attribute_byte(self.model, cython.address(self.attributes), byte, self.state >= BEFORE_VALUE)
            at += self.follow(byte)
        return at

    @native
    @cython.inline
    def may_run_over(self, data: cython.p_const_uchar, at: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        has_tag: cython.bint = find_byte(data, at, end, ord("<")) < end
        return has_tag or (self.syntax() == TAGGED_TEXT and find_byte(data, at, end, ord("\n")) < end)

    @native
    @cython.inline
    def has_run_over(self, byte: cython.uchar) -> cython.bint:
        """Whether a value holds the end of its own tag and the start of the next; or, amid prose, a line's end."""
        starts_next: cython.bint = byte == ord("<") and self.previous == ord(">") and not self.value_has_tags
        self.value_has_tags |= byte == ord("<")
        return starts_next or (byte == ord("\n") and self.syntax() == TAGGED_TEXT)

    @native
    @cython.inline
    def follow(self, byte: cython.uchar) -> cython.bint:
        """Takes one byte among a tag's attributes, and says whether it belongs to the tag."""
        if self.state == IN_VALUE:
            self.state = IN_TAG if byte == self.quote else IN_VALUE
        elif byte == ord(">"):
            self.state = IN_TEXT
            return True
        elif self.state == IN_TAG:
            self.state = IN_TEXT if byte >= 0x80 else BEFORE_VALUE if byte == ord("=") else IN_TAG
        elif self.state == BEFORE_VALUE and byte in b"\"'":
            self.state, self.quote, self.value_has_tags = IN_VALUE, byte, False
        elif byte > ord(" ") or self.state == IN_BARE_VALUE:
            self.state = IN_BARE_VALUE if byte > ord(" ") else IN_TAG
        self.previous = byte if byte > ord(" ") or self.state == IN_TAG else self.previous
        return self.state != IN_TEXT

    @native
    @cython.inline
    def close_tag(self) -> cython.void:
        if self.is_declaration:
            declared: cython.int = declared_by(cython.address(self.attributes))
            self.declared = UTF8 if is_wide(declared) else declared  # HTML's rule: this tag was read as ASCII
            self.declares_wide = is_wide(declared)
            self.wants_declaration = declared == NO_ENCODING
        elif self.name_size < 4:
            return
        elif self.is_named(b"script", 6) or self.is_named(b"style", 5):
            self.state = IN_TEXT if self.syntax() == TAGGED_TEXT or self.previous == ord("/") else BEFORE_SCRIPT
        elif self.is_named(b"/html", 5) and self.is_amid_text:
            self.given_syntax = UNSNIFFED
        elif self.is_named(b"html", 4) or self.is_named(b"head", 4) or self.is_named(b"body", 4):
            self.is_in_body |= self.name[0] == ord("b")
            self.state = BEFORE_PAGE

    @native
    def read_after_tag(self, data: cython.p_const_uchar, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Prose that mentions a tag goes on with words. A page goes on with another tag, and a script with ASCII."""
        if data[at] <= ord(" "):
            return at + 1
        if self.state == BEFORE_PAGE and data[at] == ord("<") and self.syntax() != HTML:
            self.is_amid_text = self.syntax() == TAGGED_TEXT
            self.given_syntax = HTML
        self.state = IN_SCRIPT if self.state == BEFORE_SCRIPT and data[at] < 0x80 else IN_TEXT
        return at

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
