"""The byte sequences by which an encoding announces itself. `recent` holds the last four bytes read."""

import cython

from hanenc_core.scan.bytes.ascii import ESCAPE
from hanenc_core.scan.layout import ISO2022_JP, ISO2022_KR, NO_ENCODING, UTF8, UTF16BE, UTF16LE, UTF32BE, UTF32LE
from hanenc_core.scan.native import native


@native
def byte_order_mark(recent: cython.uint, read: cython.Py_ssize_t, is_end: cython.bint) -> cython.int:
    """UTF-32LE's mark starts with UTF-16LE's, so those two are known only at the fourth byte or the end."""
    if read == 2 and recent == 0xFEFF:
        return UTF16BE
    if read == 3 and recent == 0xEFBBBF:
        return UTF8
    if read == 4 and recent == 0xFEFF:
        return UTF32BE
    if read == 4 and recent >> 16 == 0xFFFE and not recent & 0xFFFF:
        return UTF32LE
    if (read == 4 or (is_end and 2 <= read < 4)) and recent >> 8 * (read - 2) == 0xFFFE:
        return UTF16LE
    return NO_ENCODING


@native
@cython.inline
def escape_sequence(recent: cython.uint) -> cython.int:
    if recent >> 16 & 0xFF != ESCAPE:
        return NO_ENCODING
    sequence: cython.int = recent & 0xFFFF
    if sequence == 0x2429:  # $)
        return ISO2022_KR
    return ISO2022_JP if sequence in (0x2442, 0x2440, 0x2428, 0x2849) else NO_ENCODING  # $B $@ $( (I


@native
@cython.inline
def fits_seven_bits(high_bytes: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.bint:
    """Text in a seven-bit encoding has no high bytes, except where it is damaged."""
    return high_bytes <= 2 + size // 64
