"""Garbles text as programs do."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from random import Random

from hanenc_core.builder.assumptions import ALTERED
from hanenc_core.registry import BY_NAME, ENCODINGS, Scheme

# The readers that get a lane of garbage. The others' garbage is left to those lanes and to the blind ones.
READERS = (
    *("UTF-8", "UTF-16LE", "gb18030", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR", "windows-1252", "windows-1250"),
    *("windows-1251", "windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257", "windows-874"),
    *("ISO-8859-2", "KOI8-R", "IBM866", "IBM437", "macintosh"),
)
COMMON_READERS = ("windows-1252", "gb18030", "Big5", "Shift_JIS", "windows-1251")  # each has another lane, for UTF-8


def _read_as(codec: str, pattern: str) -> str:
    return "".join(re.findall(pattern, bytes(range(0x80, 0x100)).decode(codec, "ignore")))


GREEK, CYRILLIC = _read_as("cp1253", "[Ά-ώ]"), _read_as("cp1251", "[Ё-џ]")
LATIN_CAPITALS = "".join(
    filter(str.isupper, _read_as("cp1250", ".") + _read_as("cp1252", ".") + _read_as("cp1257", "."))
)
_BOXES, _SIGNS = _read_as("cp437", "[─-■]"), _read_as("cp1252", r"\W") + _read_as("mac_roman", r"\W")

type Alteration = Callable[[str], str]

nfkc = partial(unicodedata.normalize, "NFKC")
_ALTERATIONS: tuple[Alteration, ...] = (
    lambda text: re.sub("[\x80-\x9f\xad]", "", text),
    lambda text: re.sub("[\x80-\x9f]", "?", text),
    lambda text: " ".join(text.split()),
    nfkc,
    partial(unicodedata.normalize, "NFD"),
    str.lower,
    str.upper,
)


def legacy_writers(language: str) -> list[str]:
    """The encodings that it is commonly written in."""
    rows = [row for row in ENCODINGS if language in row.languages.split() and row.scheme != Scheme.SEVEN_BIT]
    return [row.name for row in rows if row.prior and row.prior <= max(rows[0].prior or 0, 7)]


def misread(text: str, written: str, read: str, random: Random, alter: Alteration | None = None) -> str:
    """Bad bytes are replaced, dropped or turned to question marks. Without `alter`, the rest is altered by chance."""
    data = text.encode(BY_NAME[written].codec, "ignore")
    if written == read:  # a lost byte
        data = data[1:]
    codec = "latin-1" if read == "windows-1252" and random.random() < 0.4 else BY_NAME[read].codec
    if read == "UTF-16LE" and random.random() < 0.1:
        data = text.encode("utf-16-be")
    text = data.decode(codec, "replace").replace("\ufffd", random.choice(("\ufffd", "", "?")))
    if not alter and random.random() < ALTERED:
        alter = random.choice(_ALTERATIONS)
    return alter(text) if alter else text


def in_a_made_up_page(text: str, written: str, alphabet: str, random: Random) -> str:
    """As some code page that nobody listed reads it: letters of one alphabet, boxes and signs, in any order."""
    page = random.choices((alphabet, _BOXES, _SIGNS), (8, random.choice((0, 5)), 2), k=0x80)
    data = text.encode(BY_NAME[written].codec, "ignore")
    return data.decode("latin-1").translate({byte: random.choice(chars) for byte, chars in enumerate(page, 0x80)})


def replaced_and_misread(text: str, random: Random) -> str:
    """锟斤拷 and its kin."""
    replaced = text.encode("gb18030").decode("utf-8", "replace")
    return misread(replaced, "UTF-8", random.choice(("gb18030", "gb18030", *COMMON_READERS[:3])), random)


def without_backslashes(text: str, language: str) -> str:
    """The characters that come out wrong when unescaping strips the trail byte 5C."""
    codec = BY_NAME[legacy_writers(language)[language != "ja"]].codec
    stripped = text.encode(codec, "ignore").replace(b"\\", b"").decode(codec, "ignore")
    return "".join(char for char in stripped if char not in text) + text[:1]


def in_a_private_font(text: str, random: Random) -> str:
    """As pages that resist scraping have it, and text from some PDFs."""
    share = random.uniform(0.2, 1)
    return re.sub(
        r"\w", lambda char: chr(random.randrange(0xE000, 0xF900)) if random.random() < share else char[0], text
    )


def as_glyph_numbers(text: str, random: Random) -> str:
    last = random.choice((0x1200, 0x5000))
    return re.sub(r"\w", lambda _: chr(random.randrange(0x100, last)), text)


def garbled(text: str, language: str, random: Random) -> str:
    """Through a common channel, and now and then another; or with its emoji in halves, as CESU-8 has them."""
    written = random.choice(["UTF-8", *legacy_writers(language)[:1]])
    readers = ("UTF-8", "windows-1252", *COMMON_READERS, "EUC-KR", random.choice(READERS))
    read = random.choice([name for name in readers if name != written])
    match random.randrange(10):
        case 0:
            return re.sub("[ ，。]|$", "\ud83d\ude00", text, count=2)
        case 1:
            return misread(misread(text, written, read, random), "UTF-8", random.choice(COMMON_READERS[:2]), random)
        case 2:
            return re.sub(r"[^\0-\x7f]", "\ufffd", text)
        case 3:
            return text.encode("cp1252", "ignore").decode("latin-1")
    return misread(text, written, read, random)
