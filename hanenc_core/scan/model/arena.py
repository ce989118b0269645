"""One stretch of memory for all of a model's tables."""

import contextlib
import mmap
from typing import Final

import cython
from cython.cimports.cpython.buffer import PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer

from hanenc_core.scan.native import native_class

HUGE_PAGE: Final = 2 << 20
CACHE_LINE: Final = 64


@native_class
class Arena:
    """Look-ups land anywhere in several megabytes. On huge pages, they miss the address cache far less."""

    memory: object
    free: cython.p_uchar

    def __init__(self, sizes: list[int]) -> None:
        memory = mmap.mmap(-1, sum(sizes) + len(sizes) * CACHE_LINE + 2 * HUGE_PAGE, access=mmap.ACCESS_COPY)
        with contextlib.suppress(AttributeError, OSError):  # not every system has them
            memory.madvise(mmap.MADV_HUGEPAGE)
        view = cython.declare(cython.Py_buffer)
        PyObject_GetBuffer(memory, cython.address(view), PyBUF_WRITABLE)
        self.memory, self.free = memory, cython.cast(cython.p_uchar, view.buf)
        PyBuffer_Release(cython.address(view))
        self.free += HUGE_PAGE - cython.cast(cython.size_t, self.free) % HUGE_PAGE

    @cython.cfunc
    def take(self, size: cython.Py_ssize_t) -> cython.p_uchar:
        """Zeroed bytes, of one of the sizes announced."""
        start: cython.p_uchar = self.free
        self.free += (size + CACHE_LINE - 1) // CACHE_LINE * CACHE_LINE
        return start
