"""Other ways to spell a language's text. Each keeps the lines of what it is given."""

import re
import unicodedata
from collections.abc import Callable

_HALF_WIDTH = {ord(unicodedata.normalize("NFKC", chr(point))): point for point in range(0xFF66, 0xFFA0)}
_KATAKANA = {point: point + 0x60 for point in range(ord("ぁ"), ord("ゖ") + 1)}
_PLAIN_JAMO = {ord(unicodedata.normalize("NFKC", chr(point))): point for point in range(0x3131, 0x3164)}
_TONES = "\u0300\u0301\u0303\u0309\u0323"


def in_half_width(text: str) -> str:
    """Its katakana in half width."""
    return re.sub("[ァ-ー]+", lambda word: unicodedata.normalize("NFD", word[0]).translate(_HALF_WIDTH), text)


def in_full_width(text: str) -> str:
    return re.sub("[!-~]", lambda char: chr(ord(char[0]) + 0xFEE0), text)


def with_plain_jamo(text: str) -> str:
    """NFKC makes the lone jamo of chat into parts of syllables."""
    return text.translate(_PLAIN_JAMO)


def _only_kana(text: str) -> str:
    """As banks and ledgers write names. Shorter runs of kana are mostly particles and endings."""
    return in_half_width(
        re.sub("[ァ-ヺー]{3,}|(.)", lambda found: " " if found[1] else found[0], text.translate(_KATAKANA))
    )


def _in_visual_order(text: str) -> str:
    return "\n".join(line[::-1] for line in text.split("\n"))


def _with_tones_apart(text: str) -> str:
    """As windows-1258 spells Vietnamese."""

    def apart(letter: re.Match[str]) -> str:
        parts = unicodedata.normalize("NFD", letter[0])
        vowel = unicodedata.normalize("NFC", "".join(part for part in parts if part not in _TONES))
        return letter[0] if letter[0].encode("cp1258", "ignore") else vowel + "".join(set(parts) & set(_TONES))

    return re.sub("[À-ỹ]", apart, text)


SPELLINGS: dict[str, tuple[str, Callable[[str], str]]] = {
    "he-visual": ("he", _in_visual_order),
    "vi-decomposed": ("vi", _with_tones_apart),
    "ja-kana": ("ja", _only_kana),
}
"""The registry's languages that are another one respelt."""
