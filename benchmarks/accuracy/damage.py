"""Garbles clean text in each of the ways that docs/garbling.md lists."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.accuracy.charsets import codec, encode
from benchmarks.accuracy.languages import CJK
from hanenc_core.encodings import decode_as


class Garbled(NamedTuple):
    data: bytes
    """As it would stand in a UTF-8 document."""
    reversible: bool = False


class Damage(NamedTuple):
    kind: str
    languages: tuple[str, ...]
    apply: Callable[[str], Garbled | None]
    """Gives None where the fault can't befall the text."""
    needs_context: bool = False
    """Whether it is a fault only beside other text."""


_CHINESE = ("zh-Hans", "zh-Hant")
_WESTERN = ("de", "es", "fr", "pt", "sv")
_ENCODINGS = {
    "utf8": "UTF-8",
    "gbk": "gb18030",
    "big5": "Big5",
    "sjis": "Shift_JIS",
    "eucjp": "EUC-JP",
    "euckr": "EUC-KR",
    "latin1": "windows-1252",
}
_WRITERS = {"utf8": CJK, "gbk": ("zh-Hans",), "big5": ("zh-Hant",), "sjis": ("ja",), "euckr": ("ko",), "eucjp": ("ja",)}
_MULTI_BYTE = ("UTF-8", "gb18030", "Big5", "Shift_JIS", "EUC-KR")
_CODE_PAGE_USERS = {
    "windows-1250": ("cs", "pl"),
    "windows-1251": ("ru", "uk"),
    "windows-1253": ("el",),
    "windows-1254": ("tr",),
    "windows-1257": ("lt",),
    "macintosh": ("fr", "de"),
    "IBM437": ("es", "zh-Hans"),
}


def misread(written: str, read: str, text: str) -> Garbled | None:
    data = encode(text, written)
    if data is None or decode_as(data, written) != text:
        return None
    reading = decode_as(data, read)
    # Some multi-byte codes share a character, so only the way back shows that nothing was lost.
    kept = "\ufffd" not in reading and (read not in _MULTI_BYTE or reading.encode(codec(read), "replace") == data)
    return Garbled(reading.encode(), kept)


def _misread_again(first: tuple[str, str], second: tuple[str, str], text: str) -> Garbled | None:
    if (once := misread(*first, text)) is None or (twice := misread(*second, once.data.decode())) is None:
        return None
    return Garbled(twice.data, once.reversible and twice.reversible)


def _replacement_as_gbk(text: str) -> Garbled | None:
    garbled = _misread_again(("gb18030", "UTF-8"), ("UTF-8", "gb18030"), text)
    return garbled if garbled and "锟" in garbled.data.decode() else None


def _lost_tail(text: str) -> Garbled:
    # The reader wrote a question mark for each byte that it could not pair.
    reading = decode_as(text.encode(), "gb18030").replace("\ufffd", "?")
    data = reading.replace("€", "?").encode("gb18030")
    return Garbled(data.decode(errors="replace").encode())


def _strict_latin1(text: str) -> Garbled | None:
    data = encode(text, "windows-1252")
    return Garbled(data.decode("latin-1").encode(), True) if data and data.decode("cp1252") == text else None


def _left_in(encoding: str, text: str) -> Garbled | None:
    data = encode(text, encoding)
    return Garbled(data, True) if data and decode_as(data, encoding) == text else None


def _cut_inside_a_character(text: str) -> Garbled | None:
    middle = len(text) // 2
    if text[middle].isascii():
        return None
    return Garbled(text[: middle + 1].encode()[:-1] + b"..." + text[middle + 1 :].encode())


def _question_marks(text: str) -> Garbled | None:
    data = text.encode("ascii", "replace")
    # Fewer than ten marks are documented as clean.
    return Garbled(data) if data.count(b"?") >= 10 else None


def _filler(text: str) -> Garbled:
    byte = b"\xcc\xcd\xdd\xfd"[len(text) % 4]
    return Garbled((text + decode_as(bytes([byte]) * (8 + len(text) % 5 * 4), "gb18030")).encode())


def _lost_byte(text: str) -> Garbled | None:
    """Every pair of bytes after the lost one is out of step."""
    if (run := re.search("[\u4e00-\u9fff]{10,}", text)) is None:
        return None
    shifted = decode_as(run[0].encode("gb18030")[1:-1], "gb18030")
    return Garbled((text[: run.start()] + shifted + text[run.end() :]).encode())


def _ascii_as_utf16(text: str) -> Garbled | None:
    return Garbled(text.encode()[: len(text) & ~1].decode("utf-16-le").encode()) if text.isascii() else None


DAMAGES = (
    *(
        Damage(f"{written}-as-{read}", languages, partial(misread, _ENCODINGS[written], _ENCODINGS[read]))
        for written, languages in _WRITERS.items()
        for read in (("gbk", "latin1") if written == "eucjp" else ("utf8", "gbk", "big5", "sjis", "euckr", "latin1"))
        if read != written
    ),
    Damage("utf8-as-latin1", (*_WESTERN, "pl", "ru", "ar", "th"), partial(misread, "UTF-8", "windows-1252")),
    *(Damage(f"utf8-as-{read}", users, partial(misread, "UTF-8", read)) for read, users in _CODE_PAGE_USERS.items()),
    Damage("cp1251-as-latin1", ("ru", "uk", "bg"), partial(misread, "windows-1251", "windows-1252")),
    Damage("cp1252-as-latin1", ("en", "fr", "de"), _strict_latin1),
    Damage(
        "double-misreading",
        (*CJK, "fr", "ru"),
        partial(_misread_again, ("UTF-8", "windows-1252"), ("UTF-8", "windows-1252")),
    ),
    Damage("lost-tail", _CHINESE, _lost_tail),
    Damage("replacement-as-gbk", ("zh-Hans",), _replacement_as_gbk),
    Damage("replacement", _WESTERN, partial(misread, "windows-1252", "UTF-8")),
    *(
        Damage("mixed-encoding", _WRITERS[name], partial(_left_in, _ENCODINGS[name]), needs_context=True)
        for name in ("gbk", "big5", "sjis", "euckr")
    ),
    Damage("undecodable", (*CJK, "ru"), _cut_inside_a_character),
    Damage("question-marks", (*CJK, "ru"), _question_marks),
    Damage("filler", ("zh-Hans",), _filler),
    Damage("nonsense", ("zh-Hans",), _lost_byte),
    Damage("nonsense", ("en",), _ascii_as_utf16),
)
