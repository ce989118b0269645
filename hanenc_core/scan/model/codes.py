"""Each character's code in each encoding, for turning misread text back into bytes."""

from typing import Final

import cython

from hanenc_core.scan.layout import ENCODING_COUNT
from hanenc_core.scan.model.arena import Arena
from hanenc_core.scan.native import native, native_class

PAGE: Final = 256  # characters
PAGES: Final = 0x30000 // PAGE + 1  # the last stands for all later planes, where no encoding has a code


@native_class
class CodeTable:
    """An encoding has codes on few of Unicode's pages, and all its other pages share the first, which is empty."""

    pages: cython.p_ushort
    codes: cython.p_ushort

    def __init__(self, by_encoding: list[bytes], arena: Arena) -> None:
        """From each encoding's characters and codes, as pairs of 32-bit numbers."""
        self.pages = cython.cast(cython.p_ushort, arena.take(2 * ENCODING_COUNT * PAGES))
        self.codes = cython.cast(cython.p_ushort, arena.take(2 * ENCODING_COUNT * PAGES * PAGE))  # mostly untouched
        used: cython.int = 0
        encoding: cython.int
        pairs: bytes
        at: cython.Py_ssize_t
        for encoding, pairs in enumerate(by_encoding):
            source: cython.p_uint = cython.cast(cython.p_uint, cython.cast(cython.p_char, pairs))
            for at in range(0, len(pairs) // 8 * 2, 2):
                if source[at] // PAGE >= PAGES - 1:
                    raise ValueError("a code is for a character that no encoding has")
                page: cython.p_ushort = self.pages + encoding * PAGES + source[at] // PAGE
                if not page[0]:
                    page[0] = used = used + 1
                self.codes[page[0] * PAGE + source[at] % PAGE] = source[at + 1]

    @native
    @cython.inline
    def get(self, encoding: cython.int, point: cython.uint) -> cython.uint:
        """One or two bytes; 0 if it has no code."""
        return self.codes[self.pages[encoding * PAGES + min(point // PAGE, PAGES - 1)] * PAGE + point % PAGE]
