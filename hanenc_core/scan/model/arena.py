"""The memory of a model's tables."""

import mmap

import cython
from cython.cimports.cpython.buffer import PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer

from hanenc_core.scan.native import native_class


@native_class
class Arena:
    """Each table starts on a page, so that no row of 64 bytes lies in two cache lines."""

    maps: list[mmap.mmap]

    def __init__(self) -> None:
        self.maps = []

    @cython.cfunc
    @cython.exceptval(check=True)
    def take(self, size: cython.Py_ssize_t) -> cython.p_uchar:
        """Zeroed bytes, which last as long as the arena."""
        self.maps.append(mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY))
        view = cython.declare(cython.Py_buffer)
        PyObject_GetBuffer(self.maps[len(self.maps) - 1], cython.address(view), PyBUF_WRITABLE)
        start: cython.p_uchar = cython.cast(cython.p_uchar, view.buf)
        PyBuffer_Release(cython.address(view))
        return start
