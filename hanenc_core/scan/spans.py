"""A list of byte ranges that stops growing, for findings whose fate is known only at the document's end."""

from typing import Any, Final

import cython
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memmove, memset

from hanenc_core.scan.bytes.schemes import FAMILIES, family_of
from hanenc_core.scan.native import native, native_class

MOST_SPANS: Final = 100  # for each family, since any may turn out to be the document's
MOST_KEPT: Final = 256
MARGIN: Final = 33  # bytes after a block that may be looked at, so that loops need no slow ending
TAIL_IN_DOUBT: Final = -2  # as a channel in the log: it is damage only if the document has enough like it

Finding: Any = cython.struct(
    start=cython.Py_ssize_t,
    end=cython.Py_ssize_t,
    channel=cython.int,  # the one to undo first, or -1
    kind=cython.uchar,
    encoding=cython.uchar,  # what the bytes were read in
    escape=cython.uchar,  # the byte that starts an escape there, or 0
    plausible=cython.uint,  # a bit for each family that could have written them
)

# Give a struct an array as `address(array[0])`: Cython would copy the array itself to wherever the field points.
# Some of a document's bytes, from `base` on. If they were transcoded, `offsets` gives each one's original place.
Block: Any = cython.struct(
    data=cython.p_const_uchar, size=cython.int, base=cython.Py_ssize_t, offsets=cython.p_const_ushort
)


@native
def located(block: Block, kind: cython.int, start: cython.int, end: cython.int, encoding: cython.int) -> Finding:
    if block.offsets:
        start, end = block.offsets[start], block.offsets[end]
    return Finding(block.base + start, block.base + end, -1, kind, encoding, 0, 0)


@native_class
class SpanList:
    items: cython.pointer[Finding]
    count: cython.Py_ssize_t
    room: cython.Py_ssize_t
    keeps_all: cython.bint
    out_of_memory: cython.bint
    counts = cython.declare(cython.uchar[FAMILIES])

    def __sizeof__(self) -> int:
        return int(type(self).__basicsize__ + self.room * cython.sizeof(Finding))

    def __dealloc__(self) -> None:
        free(self.items)

    @native
    @cython.inline
    def last_within(self, start: cython.Py_ssize_t, gap: cython.int) -> cython.pointer[Finding]:
        """The last finding, if it ends at most `gap` bytes before `start`."""
        if self.count and start - self.items[self.count - 1].end <= gap:
            return self.items + self.count - 1
        return cython.NULL

    @cython.cfunc
    def take(self, kept: cython.int) -> bytes:
        """Takes out all but the last few, as they lie in memory."""
        if self.out_of_memory:
            raise MemoryError
        taken: cython.Py_ssize_t = self.count - kept
        if taken <= 0:
            return b""
        packed: bytes = cython.cast(cython.p_char, self.items)[: taken * cython.sizeof(Finding)]
        memmove(self.items, self.items + taken, kept * cython.sizeof(Finding))
        self.count = kept
        return packed

    @native
    def clear(self) -> cython.void:
        self.count = 0
        memset(self.counts, 0, FAMILIES)

    @native
    def append(self, finding: Finding) -> cython.void:
        family: cython.int = family_of(finding.encoding)
        if not self.keeps_all and (self.counts[family] == MOST_SPANS or self.count == MOST_KEPT):
            return
        if self.count == self.room:
            grown: cython.p_void = realloc(self.items, (2 * self.room + 4) * cython.sizeof(Finding))
            if not grown:
                self.out_of_memory = True
                return
            self.items = cython.cast(cython.pointer[Finding], grown)
            self.room = 2 * self.room + 4
        self.items[self.count] = finding
        self.count += 1
        self.counts[family] += 1


@cython.cfunc
def endless_list() -> SpanList:
    spans: SpanList = SpanList.__new__(SpanList)
    spans.keeps_all = True
    return spans
