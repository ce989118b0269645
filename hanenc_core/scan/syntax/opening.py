"""Tells a document's syntax, and the binary formats that may hold plain text, by its first bytes."""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.ascii import is_digit, is_letter
from hanenc_core.scan.layout import HTML, JSON, TAGGED_TEXT, UNSNIFFED, XML
from hanenc_core.scan.native import native
from hanenc_core.scan.syntax.labels import ends_with

GZIP_SIGNATURE: Final = 0x1F8B
ZIP_SIGNATURE: Final = 0x504B0304
PDF_SIGNATURE: Final = 7  # bytes, as in %PDF-1.

Opening: Any = cython.struct(
    recent=cython.ulonglong,  # its bytes, less white space
    size=cython.int,
    read=cython.Py_ssize_t,
    syntax=cython.int,
    binary_end=cython.Py_ssize_t,  # where the signature of a PDF, of gzip or of ZIP ends, else 0
    last_bytes=cython.uint,
)


@native
@cython.inline
def read_opening(opening: cython.pointer[Opening], data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.void:
    """Takes the document's next bytes, until `syntax` is known."""
    at: cython.Py_ssize_t = 0
    while opening.syntax == UNSNIFFED and at < size:
        opening.read += 1
        opening.last_bytes = opening.last_bytes << 8 | data[at]
        if opening.last_bytes == (GZIP_SIGNATURE if opening.read == 2 else ZIP_SIGNATURE) and opening.read <= 4:
            opening.binary_end = opening.read
        if data[at] > ord(" "):
            opening.recent = opening.recent << 8 | data[at]
            opening.size += 1
            opening.syntax = syntax_opened_by(opening.recent, opening.size)
            if opening.size == PDF_SIGNATURE and data[at] == ord(".") and ends_with(opening.recent >> 16, b"%PDF-", 5):
                opening.binary_end = opening.read
        at += 1


@native
def syntax_opened_by(recent: cython.ulonglong, size: cython.int) -> cython.int:
    first: cython.uchar = recent >> 8 * (size - 1)
    last: cython.uchar = recent & 0xFF
    if first == ord('"'):
        return JSON
    if first == ord("P") and size <= 2:
        return UNSNIFFED
    if first == ord("%"):
        return UNSNIFFED if size < PDF_SIGNATURE else TAGGED_TEXT
    if first not in b"<{[":
        return TAGGED_TEXT
    if size == 1 or (size == 2 and ends_with(recent, b"<?", 2)):
        return UNSNIFFED
    if first == ord("<"):
        return XML if ends_with(recent, b"<?x", 3) else HTML if is_letter(last) or last in b"!/%=" else TAGGED_TEXT
    is_json: cython.bint = last in b'"}' if first == ord("{") else is_digit(last) or last in b'"{[]-'
    return JSON if is_json else TAGGED_TEXT
