"""Writes text in an encoding as its users did, and says when two encodings read bytes alike."""

import unicodedata
from functools import cache

from hanenc_core.encodings import decode_as

# Where Python doesn't know the WHATWG name, or means a narrower set by it.
_CODECS = {
    "Big5": "cp950",
    "Shift_JIS": "cp932",
    "EUC-KR": "cp949",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac_cyrillic",
}

# What people typed where the encoding lacks a character.
_STAND_INS = {
    **dict.fromkeys("‘’‚", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("–—", "-"),
    "…": "...",
    "\u202f": " ",
    **dict(zip("șțȘȚşţŞŢ", "şţŞŢșțȘȚ", strict=True)),
    "\u06cc": "\u064a",  # Persian yeh was written as Arabic yeh.
}
_VIETNAMESE_TONES = "\u0300\u0301\u0303\u0309\u0323"


def codec(encoding: str) -> str:
    return _CODECS.get(encoding, encoding)


def holds(text: str, python_codec: str) -> bool:
    try:
        text.encode(python_codec)
    except UnicodeEncodeError:
        return False
    return True


def encode(text: str, encoding: str) -> bytes | None:
    """None if the encoding can't hold the text, or if a browser would read the bytes as other text."""
    if encoding.startswith("UTF"):
        return text.encode(encoding)
    if not holds(text, codec(encoding)):
        text = "".join(_spelling(character, encoding) for character in text)
        if not holds(text, codec(encoding)):
            return None
    data = text.encode(codec(encoding))
    return data if decode_as(data, encoding) == text else None


@cache
def _spelling(character: str, encoding: str) -> str:
    if holds(character, codec(encoding)):
        return character
    if encoding == "windows-1258" and character not in _STAND_INS:
        # This encoding writes most tones as combining marks after the vowel.
        parts = unicodedata.normalize("NFD", character)
        vowel = "".join(part for part in parts if part not in _VIETNAMESE_TONES)
        return unicodedata.normalize("NFC", vowel) + "".join(part for part in parts if part in _VIETNAMESE_TONES)
    return _STAND_INS.get(character, character)


def same_text(data: bytes, answer: str | None, truth: str | None) -> bool:
    """Whether two encodings give the same text. None stands for binary data."""
    if answer == truth:
        return True
    return answer is not None and truth is not None and decode_as(data, answer) == decode_as(data, truth)


def new_characters(text: str, known: str) -> int:
    """How many of its characters beyond ASCII are neither known nor U+FFFD."""
    return sum(not char.isascii() and char != "\ufffd" and char not in known for char in text)
