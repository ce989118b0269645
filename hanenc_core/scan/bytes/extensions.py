"""Finds out which of Python's own codecs read a document as browsers do. GBK and Big5 have codes that they lack."""

from typing import Final

import cython

from hanenc_core.scan.bytes.ascii import any_of, find_any
from hanenc_core.scan.layout import BIG5, GB18030, MISREAD_BY
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

EVERY_CODEC: Final = 0xFF


@native
def codecs_that_fail(
    model: Model, encoding: cython.int, data: cython.p_const_uchar, size: cython.Py_ssize_t
) -> cython.uint:
    """A bit for each of the registry's `own_codecs` that would misread these bytes, which start with a character."""
    if encoding != BIG5 and not (encoding == GB18030 and goes_beyond_gb2312(data, size)):
        return 0
    codes: cython.p_const_uint = model.double_byte[encoding]
    failing: cython.uint = 0
    at: cython.Py_ssize_t = 0
    while at < size:
        if data[at] > 0x80 and at + 1 < size:
            failing |= codes[(data[at] & 0x7F) << 8 | data[at + 1]]
            at += 2
        elif data[at] == 0x80:  # GBK's euro sign
            return EVERY_CODEC
        else:
            at = find_any(data, at + 1, size, any_of(0x80, 0x80, 0x80, 0x80), 0x7F)
    return failing >> MISREAD_BY


@native
def goes_beyond_gb2312(data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.bint:
    """Most text does not, and this is ten times as fast as reading it a character at a time."""
    least: cython.uchar = 0xFF
    at: cython.Py_ssize_t
    for at in range(size):  # branch-free, so that the C compiler vectorises it
        least = min(least, cython.cast(cython.uchar, data[at] ^ 0x80))
    return least <= 0xA0 ^ 0x80
