"""The model's tables, as the loops see them. docs/model.md says what each one holds."""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.registry import ENCODINGS, NUMBERS, STAGES, Scheme
from hanenc_core.scan.bytes.ascii import lower
from hanenc_core.scan.layout import (
    ASTRAL,
    ASTRAL_HAN,
    CJK_LANES,
    CLASSES,
    COLUMNS,
    DOUBLE_BYTE_CODES,
    EMOJI,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    FOUR_BYTE_CODES,
    GARBAGE_LANES,
    LANES,
    LEADS,
    LETTERS,
    NEVER,
    NOT_JAPANESE,
    ORNAMENT_LANE,
    PRIVATE,
    SLOTS,
    STAGE_COUNT,
)
from hanenc_core.scan.model.arena import Arena
from hanenc_core.scan.model.codes import CodeTable
from hanenc_core.scan.model.hashing import HashTable, extend_key
from hanenc_core.scan.native import native, native_class

BARRED: Final = NEVER // 4  # the affinity of a lane that an encoding never holds

# All that noticing asks about each character, in one place.
Oddity: Any = cython.struct(
    alone=cython.schar,
    odd_class=cython.uchar,
    is_alphabetic=cython.uchar,  # beyond ASCII, so that its pairs count too
    han_mask=cython.uchar,  # NOT_JAPANESE, which has every bit of a class, if it is Han
)


@native_class
class Model:
    """A loaded set of tables. Get one from `load_model`; it never changes, so threads may share it."""

    id = cython.declare(str, visibility="readonly")
    arena: Arena

    # What a text costs.
    script: cython.p_const_uchar
    char_class: cython.p_const_uchar
    transition: cython.p_const_uchar
    within_class: cython.p_const_uchar
    unchained: cython.p_const_uchar
    chains: HashTable
    letter: cython.p_const_ushort
    letter_pairs: cython.p_const_ushort
    letter_rows: cython.p_const_uchar
    frequency: cython.p_const_uchar

    # Encodings.
    prior = cython.declare(cython.sint[ENCODING_COUNT])
    affinity: cython.p_const_sint
    single_byte: cython.p_const_ushort
    double_byte = cython.declare(cython.p_const_uint[ENCODING_COUNT])
    four_byte: cython.p_const_ushort
    # The values of these three hold the encoding's number, plus one, in their low byte, and a lead above it.
    labels: HashTable
    exclusive: HashTable
    high_probability: HashTable
    domains: HashTable  # each one's row in `domain_costs`, plus one
    domain_costs: cython.p_const_uchar
    references: HashTable

    # The parameters that the builder fitted.
    label_lead: cython.int
    label_allowance: cython.int
    amid_english: cython.int
    amid_any: cython.int
    utf8_accident: cython.int
    confidence: cython.p_const_ushort

    # Garbling.
    rarity: cython.p_const_uchar
    oddities: cython.pointer[Oddity]
    odd_class: cython.p_const_uchar
    odd_steps: cython.p_const_uchar
    garbage_transition: cython.p_const_uchar
    garbage_within: cython.p_const_uchar
    as_ornament: cython.p_const_uchar  # that lane of `garbage_within`, where it takes less of the cache
    codes: CodeTable
    compositions: HashTable
    cases: cython.p_const_ushort  # for each byte of a code page, its other case, and above that which case it is in
    loses_bytes = cython.declare(cython.uchar[ENCODING_COUNT])  # the highest that it may lose as a reader, or 0

    def __init__(self, identity: str, tables: dict[str, bytes]) -> None:
        """Raises KeyError or ValueError for tables that can't be used."""
        if self.id is not None:
            raise TypeError("a Model can't be changed")
        self.id = identity
        self.arena = Arena()
        self.chains, self.references = self.room_for(tables, "chains"), self.room_for(tables, "references")
        self.compositions = self.room_for(tables, "compositions")
        self.codes = CodeTable([tables.get(f"codes/{encoding.name}", b"") for encoding in ENCODINGS], self.arena)
        self.labels, self.exclusive = self.room_for(tables, "labels"), self.room_for(tables, "exclusive")
        self.high_probability = self.room_for(tables, "high_probability")
        self.load_costs(tables)
        self.load_encodings(tables)
        self.load_parameters(tables)
        self.load_domains(tables)
        self.references.add(tables["references"], 0, 0, 0)
        self.compositions.add(tables["compositions"], 0, 0, 0)
        self.rarity = self.table(tables, "rarity", SLOTS)
        self.odd_steps = self.table(tables, "odd_steps", CLASSES * CLASSES)
        self.garbage_transition = self.table(tables, "garbage_transition", CLASSES * CLASSES * GARBAGE_LANES)
        self.garbage_within = self.table(tables, "garbage_within", SLOTS * GARBAGE_LANES)
        self.derive_tables(self.sized(tables, "oddity", SLOTS))

    @cython.cfunc
    def room_for(self, tables: dict[str, bytes], kind: str) -> HashTable:
        """An empty hash table for the keys and values of all tables of that kind."""
        return HashTable(sum([len(tables[name]) for name in tables if name.split("/")[0] == kind]) // 8, self.arena)

    @cython.cfunc
    def derive_tables(self, oddity: cython.p_const_uchar) -> None:
        as_ornament: cython.p_uchar = self.arena.take(SLOTS)
        self.as_ornament = as_ornament
        self.oddities = cython.cast(cython.pointer[Oddity], self.arena.take(4 * SLOTS))
        at: cython.Py_ssize_t
        for at in range(SLOTS):
            is_alphabetic: cython.bint = 0x80 <= at < 0x2000 or is_half_width(at)
            is_han: cython.bint = self.odd_class[at] == self.odd_class[ord("字")]
            self.oddities[at] = Oddity(oddity[at], self.odd_class[at], is_alphabetic, NOT_JAPANESE * is_han)
            as_ornament[at] = self.garbage_within[at * GARBAGE_LANES + ORNAMENT_LANE]

    @cython.cfunc
    def load_costs(self, tables: dict[str, bytes]) -> None:
        rows: cython.Py_ssize_t = len(tables["letter_rows"]) // LANES
        self.script = self.table(tables, "script", SLOTS)
        self.char_class = self.table(tables, "char_class", SLOTS)
        self.odd_class = self.table(tables, "odd_class", SLOTS)
        self.transition = self.table(tables, "transition", CLASSES * CLASSES * COLUMNS)
        self.within_class = self.table(tables, "within_class", SLOTS * COLUMNS)
        self.unchained = self.table(tables, "unchained", SLOTS * CJK_LANES)
        self.chains.add(tables["chains"], 0, 0, 0)
        self.letter = cython.cast(cython.p_const_ushort, self.table(tables, "letter", 2 * SLOTS))
        self.letter_pairs = cython.cast(cython.p_const_ushort, self.table(tables, "letter_pairs", 2 * LETTERS**2))
        self.letter_rows = self.table(tables, "letter_rows", rows * LANES)
        self.frequency = self.table(tables, "frequency", SLOTS)
        # The loops trust every index that they read from a table, so no file may hold one out of range.
        is_stray: cython.bint = False
        at: cython.int
        for at in range(SLOTS):
            is_stray |= (max(self.char_class[at], self.odd_class[at]) >= CLASSES) | (self.letter[at] >= LETTERS)
        for at in range(LETTERS * LETTERS):
            is_stray |= self.letter_pairs[at] >= rows
        if is_stray:
            raise ValueError("a table points outside another")

    @cython.cfunc
    def load_encodings(self, tables: dict[str, bytes]) -> None:
        """An encoding that is newer than the model file is never chosen."""
        affinity: cython.p_sint = cython.cast(cython.p_sint, self.arena.take(4 * ENCODING_COUNT * LANES))
        single_byte: cython.p_uchar = self.arena.take(2 * ENCODING_COUNT * 256)
        cases: cython.p_uchar = self.arena.take(2 * ENCODING_COUNT * 256)
        self.affinity, self.single_byte = affinity, cython.cast(cython.p_const_ushort, single_byte)
        self.cases = cython.cast(cython.p_const_ushort, cases)
        self.four_byte = cython.cast(cython.p_const_ushort, self.table(tables, "four_byte", 2 * FOUR_BYTE_CODES))
        number: cython.int
        lane: cython.int
        for number, encoding in enumerate(ENCODINGS):
            name = encoding.name
            self.prior[number] = int.from_bytes(tables[f"prior/{name}"]) & 0xFF if f"prior/{name}" in tables else NEVER
            if f"single_byte/{name}" not in tables and encoding.scheme == Scheme.SINGLE_BYTE:
                continue
            memcpy(single_byte + 512 * number, self.sized(tables, f"single_byte/{name}", 512), 512)
            costs: cython.p_const_uchar = self.sized(tables, f"affinity/{name}", LANES)
            for lane in range(LANES):
                affinity[number * LANES + lane] = BARRED if costs[lane] == 0xFF else costs[lane]
            if encoding.scheme == Scheme.SINGLE_BYTE:
                memcpy(cases + 512 * number, self.sized(tables, f"cases/{name}", 512), 512)
            if encoding.leads:
                pairs: cython.p_const_uchar = self.table(tables, f"double_byte/{name}", 4 * DOUBLE_BYTE_CODES)
                self.double_byte[number] = cython.cast(cython.p_const_uint, pairs)
            self.loses_bytes[number] = self.sized(tables, f"loses_bytes/{name}", 1)[0]
            self.labels.add(tables.get(f"labels/{name}", b""), 0, 8, number + 1)
            if number < FIRST_SINGLE_BYTE:
                self.exclusive.add(tables.get(f"exclusive/{name}", b""), 0, 8, number + 1)
                self.high_probability.add(tables.get(f"high_probability/{name}", b""), 0, 8, number + 1)
        for number, encoding in enumerate(ENCODINGS):
            if encoding.codes_of:
                self.double_byte[number] = self.double_byte[NUMBERS[encoding.codes_of]]

    @cython.cfunc
    def load_parameters(self, tables: dict[str, bytes]) -> None:
        self.label_lead = self.sized(tables, "parameter/label_lead", 1)[0]
        self.label_allowance = self.sized(tables, "parameter/label_allowance", 1)[0]
        self.amid_english = self.sized(tables, "parameter/amid_english", 1)[0]
        self.utf8_accident = self.sized(tables, "parameter/utf8_accident", 1)[0]
        self.amid_any = self.sized(tables, "parameter/amid_any", 1)[0]
        by_stage = {"confidence": b"".join([tables[f"confidence/{stage}"] for stage in STAGES])}
        self.confidence = cython.cast(
            cython.p_const_ushort, self.table(by_stage, "confidence", 2 * STAGE_COUNT * LEADS)
        )

    @cython.cfunc
    def load_domains(self, tables: dict[str, bytes]) -> None:
        names = [name for name in tables if name.startswith("domain/")]
        self.domains = HashTable(len(names), self.arena)
        costs: cython.p_uchar = self.arena.take(len(names) * LANES)
        self.domain_costs = costs
        number: cython.int
        for number, name in enumerate(names):
            memcpy(costs + number * LANES, self.sized(tables, name, LANES), LANES)
            domain: bytes = name.removeprefix("domain/").encode()
            self.domains.put(domain_key(domain, len(domain)), number + 1)

    @cython.cfunc
    @cython.exceptval(check=True)
    def sized(self, tables: dict[str, bytes], name: str, size: cython.Py_ssize_t) -> cython.p_const_uchar:
        data: bytes = tables[name]
        if len(data) != size:
            raise ValueError(f"table {name} has {len(data)} bytes, not {size}")
        return cython.cast(cython.p_const_uchar, cython.cast(cython.p_char, data))

    @cython.cfunc
    @cython.exceptval(check=True)
    def table(self, tables: dict[str, bytes], name: str, size: cython.Py_ssize_t) -> cython.p_const_uchar:
        """A copy in the arena."""
        data: cython.p_const_uchar = self.sized(tables, name, size)
        return cython.cast(cython.p_const_uchar, memcpy(self.arena.take(size), data, size))


@native
@cython.inline
def slot_of(point: cython.uint) -> cython.uint:
    if point < SLOTS:
        return point
    if 0x1F000 <= point < 0x1FB00:
        return EMOJI
    if point >= 0xF0000:
        return PRIVATE
    return ASTRAL_HAN if 0x20000 <= point < 0x32400 else ASTRAL


@native
@cython.inline
def is_half_width(slot: cython.uint) -> cython.bint:
    return cython.cast(cython.uint, slot - 0xFF66) < 0xFFA0 - 0xFF66


@native
def domain_key(name: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.uint:
    key: cython.uint = 1
    at: cython.Py_ssize_t
    for at in range(size):
        key = extend_key(key, lower(name[at]))
    return key


@native
@cython.inline
def encoding_in(value: cython.uint) -> cython.int:
    """The encoding of a label or a string; NO_ENCODING if the table had none."""
    return cython.cast(cython.int, value & 0xFF) - 1
