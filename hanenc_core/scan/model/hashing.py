"""A fixed map from 32-bit keys to 32-bit values, for the model's sparse tables."""

import cython

from hanenc_core.scan.model.arena import Arena
from hanenc_core.scan.native import native, native_class, prefetch


@native
@cython.inline
def extend_key(key: cython.uint, byte: cython.uchar) -> cython.uint:
    """The key of a name, from that of all but its last byte."""
    return (key ^ byte) * 0x01000193


@native_class
class HashTable:
    """Open addressing, at most three fifths full. Zero is neither a key nor a value."""

    slots: cython.p_uint
    shift: cython.int
    mask: cython.uint

    def __init__(self, entries: int, arena: Arena) -> None:
        """With room for so many."""
        bits: cython.int = (5 * entries // 3 + 2).bit_length()
        self.slots = cython.cast(cython.p_uint, arena.take(8 << bits))
        self.shift = 32 - bits
        self.mask = (1 << bits) - 1

    @cython.cfunc
    def add(self, pairs: bytes, key_bits: cython.uint, value_shift: cython.int, value_bits: cython.uint) -> None:
        """Adds keys and values, marked with these bits. A later value replaces an earlier one."""
        source: cython.p_uint = cython.cast(cython.p_uint, cython.cast(cython.p_char, pairs))
        at: cython.Py_ssize_t
        for at in range(len(pairs) // 8):
            self.put(source[2 * at] | key_bits, source[2 * at + 1] << value_shift | value_bits)

    @native
    @cython.inline
    def put(self, key: cython.uint, value: cython.uint) -> cython.void:
        place: cython.p_uint = self.find(key)
        place[0], place[1] = key, value

    @native
    @cython.inline
    def first_place(self, key: cython.uint) -> cython.uint:
        return cython.cast(cython.uint, key * 0x61C88647) >> self.shift

    @native
    @cython.inline
    def expect(self, key: cython.uint) -> cython.void:
        prefetch(self.slots + 2 * self.first_place(key))

    @native
    @cython.inline
    def find(self, key: cython.uint) -> cython.p_uint:
        at: cython.uint = self.first_place(key)
        while self.slots[2 * at] != key and self.slots[2 * at] != 0:
            at = (at + 1) & self.mask
        return self.slots + 2 * at

    @native
    @cython.inline
    def get(self, key: cython.uint) -> cython.uint:
        return self.find(key)[1]
