"""The model's tables, as the loops see them. docs/model.md says what each one holds."""

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.arena import Arena
from hanenc_core.scan.hashing import HashTable, hashed_size
from hanenc_core.scan.layout import (
    ALPHABET_LANES,
    ASTRAL,
    ASTRAL_HAN,
    CANDIDATES,
    CJK_LANES,
    CODE_TABLES,
    DOUBLE_BYTE_CODES,
    EMOJI,
    EUC_KR,
    FOUR_BYTE_CODES,
    LANES,
    LETTERS,
    SCRIPTS,
    SLOTS,
)
from hanenc_core.scan.native import native, native_class


@native_class
class Model:
    """A loaded set of tables. Get one from `load_model`; it never changes, so threads may share it."""

    id = cython.declare(str, visibility="readonly")
    arena: Arena

    script: cython.p_const_uchar
    rarity: cython.p_const_uchar
    oddity: cython.p_const_schar
    utf8_roles: cython.p_const_uint
    within_script: cython.p_const_uchar
    unchained: cython.p_const_uchar
    transition: cython.p_const_uchar
    chains: HashTable

    letter: cython.p_const_ushort
    letter_pairs: cython.p_const_ushort
    letter_rows: cython.p_const_uchar

    prior: cython.p_const_uchar
    affinity: cython.p_const_uchar
    single_byte: cython.p_const_ushort
    double_byte: cython.p_const_uint
    four_byte: cython.p_const_ushort
    codes: HashTable
    labels: HashTable

    exclusive: HashTable
    high_probability: cython.p_const_uchar

    def __init__(self, identity: str, tables: dict[str, bytes]) -> None:
        if self.id is not None:
            raise TypeError("a Model can't be changed")
        self.id = identity
        hashed = ("chains", "codes", "labels", "exclusive")
        self.arena = Arena([hashed_size(data) if name in hashed else len(data) for name, data in tables.items()])
        self.script = self.table(tables, "script", SLOTS)
        self.rarity = self.table(tables, "rarity", SLOTS)
        self.oddity = cython.cast(cython.p_const_schar, self.table(tables, "oddity", SLOTS))
        self.utf8_roles = cython.cast(cython.p_const_uint, self.table(tables, "utf8_roles", 4 * SLOTS))
        self.within_script = self.table(tables, "within_script", SLOTS * CJK_LANES)
        self.unchained = self.table(tables, "unchained", SLOTS * CJK_LANES)
        self.transition = self.table(tables, "transition", SCRIPTS * SCRIPTS * CJK_LANES)
        self.letter = cython.cast(cython.p_const_ushort, self.table(tables, "letter", 2 * SLOTS))
        self.letter_pairs = cython.cast(
            cython.p_const_ushort, self.table(tables, "letter_pairs", 2 * LETTERS * LETTERS)
        )
        self.letter_rows = self.table(tables, "letter_rows", len(tables["letter_rows"]))
        self.prior = self.table(tables, "prior", CANDIDATES)
        self.affinity = self.table(tables, "affinity", CANDIDATES * LANES)
        self.single_byte = cython.cast(cython.p_const_ushort, self.table(tables, "single_byte", 2 * 256 * CODE_TABLES))
        self.double_byte = cython.cast(
            cython.p_const_uint, self.table(tables, "double_byte", 4 * DOUBLE_BYTE_CODES * EUC_KR)
        )
        self.four_byte = cython.cast(cython.p_const_ushort, self.table(tables, "four_byte", 2 * FOUR_BYTE_CODES))
        self.high_probability = self.table(tables, "high_probability", SLOTS)
        self.chains = HashTable(tables["chains"], self.arena)
        self.codes = HashTable(tables["codes"], self.arena)
        self.labels = HashTable(tables["labels"], self.arena)
        self.exclusive = HashTable(tables["exclusive"], self.arena)
        if not self.indexes_fit(len(tables["letter_rows"]) // ALPHABET_LANES):
            raise ValueError("a table points outside another")

    @cython.cfunc
    def table(self, tables: dict[str, bytes], name: str, size: cython.Py_ssize_t) -> cython.p_const_uchar:
        data: bytes = tables[name]
        if len(data) != size:
            raise ValueError(f"table {name} has {len(data)} bytes, not {size}")
        return cython.cast(cython.p_const_uchar, memcpy(self.arena.take(size), cython.cast(cython.p_char, data), size))

    @cython.cfunc
    def indexes_fit(self, rows: cython.Py_ssize_t) -> cython.bint:
        """The loops trust every index that they read from a table, so no file may hold one out of range."""
        stray: cython.int = 0
        at: cython.int
        for at in range(SLOTS):
            stray |= (self.script[at] >= SCRIPTS) | (self.letter[at] >= 2 * LETTERS)
            stray |= self.high_probability[at] > EUC_KR + 1
        for at in range(LETTERS * LETTERS):
            stray |= self.letter_pairs[at] >= rows
        return not stray and self.labels.largest <= CANDIDATES and self.exclusive.largest <= EUC_KR + 1


@native
@cython.inline
def slot_of(point: cython.uint) -> cython.uint:
    if point < SLOTS:
        return point
    if 0x1F000 <= point < 0x1FB00:
        return EMOJI
    return ASTRAL_HAN if 0x20000 <= point < 0x32400 else ASTRAL
