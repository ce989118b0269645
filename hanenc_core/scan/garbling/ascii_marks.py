"""Finds garbling that is spelt in ASCII: question marks in place of text, and the numbers of a PDF's glyphs.

People type such marks too, so they count only when a document has many, in different places.
"""

import cython
from cython.cimports.libc.string import memcmp

from hanenc_core.scan.bytes.ascii import is_digit, is_letter
from hanenc_core.scan.hand_set import BYTES_PER_LOST_LETTER, LEAST_MARKED_PLACES, LEAST_QUESTION_MARKS
from hanenc_core.scan.layout import NONSENSE, QUESTION_MARKS, UTF8
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.spans import Block, Finding, SpanList, located


@native_class
class AsciiMarks:
    spans: SpanList
    marked_bytes: cython.Py_ssize_t
    run_bytes: cython.Py_ssize_t
    run_lengths: cython.uint  # a bit for each length that a run of question marks has had
    places: cython.ulonglong  # a bit for the hash of each glyph number, and of each word with a mark inside
    place_count: cython.int
    last_place: cython.Py_ssize_t

    @cython.cfunc
    def begin(self) -> None:
        self.spans = SpanList.__new__(SpanList)

    @native
    def note_question_marks(self, block: Block, start: cython.int) -> cython.void:
        """Marks that people type follow a word. Those that replaced text stand where words or letters should."""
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
            self.run_bytes += end - start
            self.run_lengths |= 1 << min(end - start, 2 * LEAST_QUESTION_MARKS)
            self.add(located(block, QUESTION_MARKS, start, end, UTF8))
        elif is_letter(before) and is_inside_word(block, start, end):
            self.note_place(block.base + start, before << 8 | data[end])
            self.add(located(block, QUESTION_MARKS, start, end, UTF8))

    @native
    def note_glyph_number(self, block: Block, start: cython.int) -> cython.void:
        """pdfminer writes `(cid:55)` for a glyph whose character the font does not give."""
        end: cython.int = start + 5
        if end > block.size or memcmp(block.data + start, b"(cid:", 5):
            return
        number: cython.uint = 0
        while end < block.size and is_digit(block.data[end]):
            number = number * 10 + block.data[end]
            end += 1
        if number and end < block.size and block.data[end] == ord(")"):
            self.note_place(block.base + start, number)
            self.add(located(block, NONSENSE, start, end + 1, UTF8))

    @native
    def note_place(self, offset: cython.Py_ssize_t, key: cython.uint) -> cython.void:
        """Any long text has a few slips, so they count only while they keep coming."""
        bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << (cython.cast(cython.uint, key * 0x61C88647) >> 26)
        if offset - self.last_place > BYTES_PER_LOST_LETTER and self.place_count < LEAST_MARKED_PLACES:
            self.places = self.place_count = 0
        self.place_count += not self.places & bit
        self.places |= bit
        self.last_place = offset

    @native
    def add(self, found: Finding) -> cython.void:
        self.marked_bytes += found.end - found.start
        last: cython.pointer[Finding] = self.spans.last_within(found.start, 0)
        if last and last.kind == found.kind:
            last.end = found.end
        else:
            self.spans.append(found)

    @native
    def are_damage(self) -> cython.bint:
        """Words differ in length, where typed marks and those of a syntax don't."""
        lengths: cython.uint = self.run_lengths
        is_varied: cython.bint = lengths & lengths - 1 or lengths >> 2 * LEAST_QUESTION_MARKS
        return (self.run_bytes >= LEAST_QUESTION_MARKS and is_varied) or self.place_count >= LEAST_MARKED_PLACES


@native
def is_inside_word(block: Block, start: cython.int, end: cython.int) -> cython.bint:
    """Whether small letters follow the marks in a word of prose, and not in an address, a pattern or a program."""
    data: cython.p_const_uchar = block.data
    if end == block.size or not ord("a") <= data[end] <= ord("z"):
        return False
    first: cython.int = start
    while first and start - first < 24 and (is_letter(data[first - 1]) or data[first - 1] == ord("?")):
        first -= 1
    while end < block.size and end - start < 24 and (is_letter(data[end]) or data[end] == ord("?")):
        end += 1
    return (not first or data[first - 1] in b' \t\n">') and (end == block.size or data[end] in b' \r\n,.!"<')
