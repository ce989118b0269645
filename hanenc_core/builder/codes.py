"""Derives each encoding's decoding and encoding tables from the WHATWG decoders, and the tables of names."""

import codecs
import encodings.aliases
import html.entities
import unicodedata
from functools import cache
from itertools import product

import numpy as np
import webencodings

from hanenc_core.builder.costs import Array, hash_table
from hanenc_core.encodings import decode_as
from hanenc_core.registry import BY_NAME, ENCODINGS, OWN_CODECS, Encoding, Scheme
from hanenc_core.scan import layout
from hanenc_core.scan._compiled import label_key, reference_key
from hanenc_core.scan.layout import BAD, CUT

_BIG5E_LEADS = (*range(0x81, 0x88), *range(0x8E, 0xA1))
_BIG5_TRAILS = (*range(0x40, 0x7F), *range(0xA1, 0xFF))


def code_tables() -> dict[str, bytes]:
    four_byte_codes = product(range(0x81, 0x85), range(0x30, 0x3A), range(0x81, 0xFF), range(0x30, 0x3A))
    four_byte = [_decoded(bytes(code), "gb18030") for code in four_byte_codes][: layout.FOUR_BYTE_CODES]
    references = {name[:-1]: ord(text[0]) for name, text in html.entities.html5.items() if name.endswith(";")}
    tables = {
        "four_byte": np.array(four_byte, "<u2").tobytes(),
        "compositions": _compositions(),
        "references": _hashed({reference_key(name.encode()): point for name, point in references.items()}),
    }
    labels = _labels()
    for name, encoding in BY_NAME.items():
        tables[f"single_byte/{name}"] = single_bytes(name).astype("<u2").tobytes()
        tables[f"labels/{name}"] = _hashed({key: 0 for key, named in labels.items() if named == name})
        tables[f"loses_bytes/{name}"] = bytes([max(_bytes_lost_by(encoding), default=0)])
        if encoding.scheme == Scheme.SINGLE_BYTE:
            tables[f"cases/{name}"] = _cases(name)
        if encoding.leads:
            tables[f"double_byte/{name}"] = (double_bytes(name) | _misread_by(name)).astype("<u4").tobytes()
        if encoding.scheme in (Scheme.SINGLE_BYTE, Scheme.DOUBLE_BYTE):
            tables[f"codes/{name}"] = _hashed(encoder(name))
    return tables


def code_page_slots() -> Array:
    return np.unique([single_bytes(encoding.name) for encoding in ENCODINGS if encoding.prior is not None])


def _hashed(values: dict[int, int]) -> bytes:
    return hash_table(np.array(list(values)), np.array(list(values.values())))


def _bytes_lost_by(reader: Encoding) -> list[int]:
    """A double-byte reader is tried on each byte twice over."""
    return [byte for byte in range(0x81, 0xFF) if "\ufffd" in bytes([byte, byte]).decode(reader.codec, "replace")]


def _cases(name: str) -> bytes:
    """For each byte, that of its letter in the other case; then 1 if it is small, 2 if it is a capital, or else 0."""
    codes = {chr(byte): byte for byte in range(0x80)} | {chr(point): code for point, code in encoder(name).items()}
    table = bytearray(b"".join(bytes([byte, 0]) for byte in range(256)))
    for char, code in codes.items():
        if char.swapcase() in codes.keys() - {char}:
            table[2 * code : 2 * code + 2] = codes[char.swapcase()], 1 + char.isupper()
    return bytes(table)


def _compositions() -> bytes:
    letters_and_kana = *range(0xC0, 0x2000), *range(0x304C, 0x30FF)
    parts = {point: unicodedata.normalize("NFD", chr(point)) for point in letters_and_kana}
    return _hashed(
        {ord(pair[0]) << 16 | ord(pair[1]): point for point, pair in reversed(parts.items()) if len(pair) == 2}
    )


def _decoded(code: bytes, name: str) -> int:
    text = decode_as(code, name)
    is_error = "\ufffd" in text and code != "\ufffd".encode("gb18030")
    return BAD if is_error or text[0] < "\x80" else ord(text[0])


@cache
def single_bytes(name: str) -> Array:
    """What each byte is when it stands alone."""
    encoding = BY_NAME[name]
    if encoding.scheme not in (Scheme.SINGLE_BYTE, Scheme.DOUBLE_BYTE):
        return np.arange(256)
    high = [CUT if byte in encoding.leads else _decoded(bytes([byte]), name) for byte in range(0x80, 0x100)]
    return np.array([*range(0x80), *high])


@cache
def double_bytes(name: str) -> Array:
    table = np.full((0x80, 0x100), BAD)
    for lead, trail in product(BY_NAME[name].leads, range(0x100)):
        is_three_bytes = name == "EUC-JP" and trail < 0x80
        table[lead - 0x80, trail] = _decoded(
            bytes([0x8F, lead, trail | 0x80] if is_three_bytes else [lead, trail]), name
        )
    if name == "Big5":  # browsers lack Big5E's characters, but they are rare Han, not damage
        extension = np.ix_(np.array(_BIG5E_LEADS) - 0x80, _BIG5_TRAILS)
        table[extension] = np.where(table[extension] == BAD, layout.ASTRAL_HAN, table[extension])
    return table


def _misread_by(name: str) -> Array:
    """For each double-byte code that browsers have, a bit for each of Python's codecs that reads it otherwise."""
    table = np.zeros((0x80, 0x100), int)
    for bit, codec in enumerate(OWN_CODECS.get(name, ()), layout.MISREAD_BY):
        for lead, trail in product(BY_NAME[name].leads, range(0x40, 0x100)):
            code = bytes([lead, trail])
            table[lead - 0x80, trail] |= (code.decode(codec, "replace") != decode_as(code, name)) << bit
    return table


@cache
def encoder(name: str) -> dict[int, int]:
    """Each character's code of one or two bytes, whether a browser or Python read it."""
    encoding = BY_NAME[name]
    codes = [bytes([byte]) for byte in range(0x80, 0x100)]
    # Where a character has two codes, the one with the higher lead is the standard's own.
    codes += [bytes(code) for code in product(sorted(encoding.leads, key=_is_extension), range(0x40, 0xFF))]
    table: dict[int, int] = {}
    for code in codes:
        for text in (decode_as(code, name), code.decode(encoding.codec, "replace")):
            if len(text) == 1 and text != "\ufffd":
                table.setdefault(ord(text) + encoding.offset, int.from_bytes(code))
    if not encoding.leads:  # the ISO page of the same alphabet has controls where Windows has punctuation
        table = {byte: byte for byte in range(0x80, 0xA0)} | table
    # Most programs that misread text would also write it back as Python does.
    written = {point: chr(point).encode(encoding.codec, "ignore") for point in table}
    return table | {
        point: int.from_bytes(code) for point, code in written.items() if 0 < len(code) <= 2 and code[0] >= 0x80
    }


def _is_extension(lead: int) -> bool:
    return lead < 0xA1


def _labels() -> dict[int, str]:
    """The WHATWG labels, and Python's names for the same encodings, which servers send too."""
    names = {row.name.lower(): row.name for row in ENCODINGS if row.prior is not None and row.scheme != Scheme.BINARY}
    named = names | {"gbk": "gb18030", "iso-8859-8-i": "ISO-8859-8", "utf-32": "UTF-32LE"}
    labels = named | {label: named[name] for label, name in webencodings.LABELS.items() if name in named}
    by_codec = {codecs.lookup(BY_NAME[name].codec).name.replace("-", "_"): name for name in names.values()}
    by_codec |= {"gbk": "gb18030", "gb2312": "gb18030", "big5": "Big5", "cp950": "Big5", "tis_620": "windows-874"}
    by_codec |= {"shift_jis": "Shift_JIS", "euc_kr": "EUC-KR", "iso8859_11": "windows-874", "iso2022_jp": "ISO-2022-JP"}
    aliases = {alias: by_codec[codec] for alias, codec in encodings.aliases.aliases.items() if codec in by_codec}
    return {label_key(label.encode()): name for label, name in (by_codec | aliases | labels).items()}
