"""Puts native objects back as they were, which is far quicker than making new ones and needs no GIL."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.native import native, native_class

MOST_PARTS: Final = 16
OBJECT_HEADER = object.__basicsize__

Memory: Any = cython.struct(start=cython.p_uchar, size=cython.Py_ssize_t)


@native_class
class Snapshot:
    """The caller keeps the objects alive. Their fields that hold other objects must never change."""

    parts = cython.declare(Memory[MOST_PARTS])
    count: cython.int
    saved: bytes
    saved_start: cython.p_const_uchar

    @cython.cfunc
    def take(self, objects: tuple[object, ...]) -> None:
        if len(objects) > MOST_PARTS:
            raise ValueError("too many objects for a snapshot")
        header: cython.Py_ssize_t = OBJECT_HEADER
        self.saved = b""
        for part in objects:
            start: cython.p_uchar = cython.cast(cython.p_uchar, cython.cast(cython.p_void, part)) + header
            size: cython.Py_ssize_t = type(part).__basicsize__ - header
            self.parts[self.count] = Memory(start, size)
            self.count += 1
            self.saved += start[:size]
        self.saved_start = self.saved

    @native
    def restore(self) -> cython.void:
        saved: cython.p_const_uchar = self.saved_start
        at: cython.int
        for at in range(self.count):
            memcpy(self.parts[at].start, saved, self.parts[at].size)
            saved += self.parts[at].size
