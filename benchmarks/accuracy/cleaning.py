"""Turns a catalogue's messages into plain text that is surely in the language that it is filed under."""

import html
import re
import unicodedata
import zlib
from collections.abc import Iterable

from benchmarks.accuracy.charsets import holds
from benchmarks.accuracy.languages import HAN, LANGUAGES

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0-9.]*[sdrif]|\$?\{[\w.!:]*\}")
_CODE_OR_DAMAGE = re.compile(r"[%{}<>\\_`|*=~\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufeff\ufffd]|://|\?\?|[ÃÂ][\xa0-\xbf]")
_NOT_HAN = re.compile(f"[^{HAN}]+")
# Catalogues of one Chinese script have strays from the other, which these older standards lack.
_HAN_STANDARDS = {"zh-Hans": "gb2312", "zh-Hant": "big5", "ja": "shift_jis"}


def clean(messages: Iterable[str], language: str) -> list[str]:
    """The distinct usable messages, in their order."""
    script = re.compile(f"[{LANGUAGES[language].letters}]+")
    texts = dict.fromkeys(map(_plain, messages))
    return [text for text in texts if not _CODE_OR_DAMAGE.search(text) and _is_in_script(text, script, language)]


def _plain(message: str) -> str:
    # A number keeps the sentence whole, and belongs to no language.
    text = _PLACEHOLDER.sub(lambda found: str(zlib.crc32(found[0].encode()) % 98 + 2), message)
    text = html.unescape(_TAG.sub("", text))
    return unicodedata.normalize("NFC", re.sub(r"[ \t\r\n]+", " ", text).strip())


def _is_in_script(text: str, script: re.Pattern[str], language: str) -> bool:
    rest = script.sub("", text)
    other_letters = "".join(filter(str.isalpha, rest))
    if not other_letters.isascii() or len(text) - len(rest) <= len(other_letters):
        return False
    return language not in _HAN_STANDARDS or holds(_NOT_HAN.sub("", text), _HAN_STANDARDS[language])
