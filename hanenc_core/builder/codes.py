"""Derives each encoding's decoding and encoding tables from the WHATWG decoders, and the table of labels."""

import codecs
import encodings.aliases
import string
import unicodedata
from functools import cache
from itertools import product

import numpy as np
import webencodings

from hanenc_core.builder.costs import Array, hash_table
from hanenc_core.encodings import ENCODINGS, NUMBERS, decode_as
from hanenc_core.kinds import MISREADINGS
from hanenc_core.scan import layout
from hanenc_core.scan._compiled import label_key
from hanenc_core.scan.layout import BAD, CUT, SINGLE_BYTE

DOUBLE_BYTE = range(layout.GB18030, layout.EUC_KR + 1)
_LEADS = {
    layout.GB18030: range(0x81, 0xFF),
    layout.BIG5: range(0x81, 0xFF),
    layout.SHIFT_JIS: [*range(0x81, 0xA0), *range(0xE0, 0xFD)],
    layout.EUC_JP: [0x8E, 0x8F, *range(0xA1, 0xFF)],
    layout.EUC_KR: range(0x81, 0xFF),
}
_BIG5E_LEADS = (*range(0x81, 0x88), *range(0x8E, 0xA1))
_BIG5_TRAILS = (*range(0x40, 0x7F), *range(0xA1, 0xFF))


def code_tables() -> dict[str, bytes]:
    four_byte_codes = product(range(0x81, 0x85), range(0x30, 0x3A), range(0x81, 0xFF), range(0x30, 0x3A))
    four_byte = [_decoded(bytes(code), layout.GB18030) for code in four_byte_codes][: layout.FOUR_BYTE_CODES]
    return {
        "single_byte": np.array([single_bytes(number) for number in range(len(ENCODINGS))], "<u2").tobytes(),
        "double_byte": np.array([double_bytes(number) for number in DOUBLE_BYTE], "<u4").tobytes(),
        "four_byte": np.array(four_byte, "<u2").tobytes(),
        "codes": _encoders(),
        "utf8_roles": _utf8_roles().tobytes(),
        "labels": _labels(),
    }


def code_page_letters() -> set[str]:
    chars = {chr(slot) for number in range(SINGLE_BYTE, layout.CANDIDATES) for slot in single_bytes(number)}
    return {char for char in chars if unicodedata.category(char) in ("Ll", "Lo", "Mn")} - set("ªºµƒ")


def _decoded(code: bytes, number: int) -> int:
    text = decode_as(code, ENCODINGS[number].name)
    is_error = "\ufffd" in text and code != "\ufffd".encode("gb18030")
    return BAD if is_error or text[0] < "\x80" else ord(text[0])


@cache
def single_bytes(number: int) -> Array:
    """What each byte is when it stands alone."""
    if number not in DOUBLE_BYTE and number < SINGLE_BYTE:
        return np.arange(256)
    leads = _LEADS.get(number, ())
    high = [CUT if byte in leads else _decoded(bytes([byte]), number) for byte in range(0x80, 0x100)]
    return np.array([*range(0x80), *high])


@cache
def double_bytes(number: int) -> Array:
    table = np.full((0x80, 0x100), BAD)
    for lead, trail in product(_LEADS[number], range(0x100)):
        is_three_bytes = number == layout.EUC_JP and trail < 0x80
        code = [0x8F, lead, trail | 0x80] if is_three_bytes else [lead, trail]
        table[lead - 0x80, trail] = _decoded(bytes(code), number)
    if number == layout.BIG5:  # browsers lack Big5E's characters, but they are rare Han, not damage
        extension = np.ix_(np.array(_BIG5E_LEADS) - 0x80, _BIG5_TRAILS)
        table[extension] = np.where(table[extension] == BAD, layout.ASTRAL_HAN, table[extension])
    return table


@cache
def encoder(number: int) -> dict[int, int]:
    """Each character's code of one or two bytes, whether a browser or Python read it."""
    _, _, codec = ENCODINGS[number]
    codes = [bytes([byte]) for byte in range(0x80, 0x100)]
    # Where a character has two codes, the one with the higher lead is the standard's own.
    codes += [bytes(code) for code in product(sorted(_LEADS.get(number, ()), key=_is_extension), range(0x40, 0xFF))]
    table: dict[int, int] = {}
    for code in codes:
        for text in (decode_as(code, ENCODINGS[number].name), code.decode(codec, "replace")):
            if len(text) == 1 and text != "\ufffd":
                table.setdefault(ord(text), int.from_bytes(code))
    if number >= SINGLE_BYTE:  # the ISO page of the same alphabet has controls where Windows has punctuation
        table = {byte: byte for byte in range(0x80, 0xA0)} | table
    return table


def _is_extension(lead: int) -> bool:
    return lead < 0xA1


def _encoders() -> bytes:
    readers = sorted({NUMBERS[misreading.read] for misreading in MISREADINGS} - {layout.UTF8})
    codes = {number << 24 | point: code for number in readers for point, code in encoder(number).items()}
    return hash_table(np.array(list(codes)), np.array(list(codes.values())))


def _utf8_roles() -> Array:
    """For each code page, a high bit on the characters that are UTF-8 leads and a low bit on the continuations."""
    roles = np.zeros(layout.SLOTS, "<u4")
    for number in {NUMBERS[misreading.read] for misreading in MISREADINGS} - set(range(SINGLE_BYTE)):
        for point, byte in encoder(number).items():
            shift = min(number - SINGLE_BYTE, 7)
            roles[point] |= (1 if byte < 0xC0 else 0x10000 if 0xC2 <= byte <= 0xF4 else 0) << shift
    # Read as GBK, an accented letter is one Han character inside a Latin word. That pair has the ninth bit.
    roles[list(string.ascii_lowercase.encode())] |= 0x100 << 16
    accented = double_bytes(layout.GB18030)[0xC3 - 0x80 : 0xC6 - 0x80, 0x80:0xC0]
    roles[accented] |= 0x100
    return roles


def _labels() -> bytes:
    """The WHATWG labels, and Python's names for the same encodings, which servers send too."""
    numbers = {name.lower(): number for name, number in NUMBERS.items() if number < layout.CANDIDATES}
    del numbers["binary"]
    named = numbers | {"gbk": layout.GB18030, "iso-8859-8-i": numbers["iso-8859-8"], "utf-32": layout.UTF32LE}
    labels = named | {label: named[name] for label, name in webencodings.LABELS.items() if name in named}
    by_codec = {codecs.lookup(ENCODINGS[number].codec).name.replace("-", "_"): number for number in numbers.values()}
    by_codec |= {"gbk": layout.GB18030, "cp950": layout.BIG5}
    aliases = {alias: by_codec[codec] for alias, codec in encodings.aliases.aliases.items() if codec in by_codec}
    keys = {label_key(label.encode()): number + 1 for label, number in (by_codec | aliases | labels).items()}
    return hash_table(np.array(list(keys)), np.array(list(keys.values())))
