"""The languages that are measured, and how each is written on the web."""

from typing import NamedTuple


class Writing(NamedTuple):
    letters: str
    """The script's letters, as the inside of a character class."""
    encodings: tuple[str, ...] = ()
    """The usual legacy encodings, the commonest first."""
    domain: str = ""
    """A top-level domain where the language is at home."""
    rare_encodings: tuple[str, ...] = ()


HAN = "\u4e00-\u9fff"
KANA = "\u3041-\u3096\u30a1-\u30fa"
HANGUL = "\uac00-\ud7a3"
LATIN = "A-Za-zªº\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0259\u1e00-\u1eff"
_CYRILLIC = "\u0400-\u052f"
_ARABIC = "\u0620-\u06d5"

_WESTERN = ("windows-1252",)
_WESTERN_AND_EURO = ("windows-1252", "ISO-8859-15")
_CENTRAL = ("windows-1250", "ISO-8859-2")
_BALTIC = ("windows-1257", "ISO-8859-13")

LANGUAGES = {
    "zh-Hans": Writing(HAN, ("gb18030",), "cn"),
    "zh-Hant": Writing(HAN, ("Big5", "gb18030"), "tw"),
    "ja": Writing(HAN + KANA + "ー々", ("Shift_JIS", "EUC-JP"), "jp"),
    "ko": Writing(HANGUL, ("EUC-KR",), "kr"),
    "af": Writing(LATIN, _WESTERN, "za"),
    "ca": Writing(LATIN, _WESTERN, "cat"),
    "da": Writing(LATIN, _WESTERN, "dk"),
    "de": Writing(LATIN, _WESTERN, "de", ("macintosh",)),
    "en": Writing(LATIN, _WESTERN, "uk"),
    "es": Writing(LATIN, _WESTERN, "es", ("macintosh",)),
    "eu": Writing(LATIN, _WESTERN, "es"),
    "fi": Writing(LATIN, _WESTERN_AND_EURO, "fi"),
    "fr": Writing(LATIN, _WESTERN_AND_EURO, "fr", ("macintosh",)),
    "ga": Writing(LATIN, _WESTERN, "ie"),
    "gd": Writing(LATIN, _WESTERN, "uk"),
    "gl": Writing(LATIN, _WESTERN, "es"),
    "is": Writing(LATIN, _WESTERN, "is", ("ISO-8859-10",)),
    "it": Writing(LATIN, _WESTERN, "it"),
    "nb": Writing(LATIN, _WESTERN, "no"),
    "nl": Writing(LATIN, _WESTERN, "nl"),
    "pt": Writing(LATIN, _WESTERN, "br"),
    "sq": Writing(LATIN, _WESTERN, "al"),
    "sv": Writing(LATIN, _WESTERN, "se"),
    "cy": Writing(LATIN, (), "uk", ("ISO-8859-14",)),
    "eo": Writing(LATIN, (), "", ("ISO-8859-3",)),
    "cs": Writing(LATIN, _CENTRAL, "cz"),
    "hu": Writing(LATIN, _CENTRAL, "hu"),
    "pl": Writing(LATIN, _CENTRAL, "pl"),
    "ro": Writing(LATIN, _CENTRAL, "ro", ("ISO-8859-16",)),
    "sh": Writing(LATIN, _CENTRAL, "hr"),
    "sk": Writing(LATIN, _CENTRAL, "sk"),
    "sl": Writing(LATIN, _CENTRAL, "si"),
    "et": Writing(LATIN, ("windows-1257", "ISO-8859-15"), "ee"),
    "lt": Writing(LATIN, _BALTIC, "lt", ("ISO-8859-4",)),
    "lv": Writing(LATIN, _BALTIC, "lv", ("ISO-8859-4",)),
    "tr": Writing(LATIN, ("windows-1254",), "tr", ("ISO-8859-3",)),
    "vi": Writing(LATIN, ("windows-1258",), "vn"),
    "be": Writing(_CYRILLIC, ("windows-1251",), "by"),
    "bg": Writing(_CYRILLIC, ("windows-1251",), "bg", ("ISO-8859-5",)),
    "mk": Writing(_CYRILLIC, ("windows-1251",), "mk"),
    "ru": Writing(_CYRILLIC, ("windows-1251", "KOI8-R", "IBM866", "ISO-8859-5"), "ru", ("x-mac-cyrillic",)),
    "sr": Writing(_CYRILLIC, ("windows-1251",), "rs", ("ISO-8859-5",)),
    "uk": Writing(_CYRILLIC, ("windows-1251", "KOI8-U"), "ua", ("x-mac-cyrillic",)),
    "el": Writing("\u0386-\u03ce", ("windows-1253", "ISO-8859-7"), "gr"),
    "he": Writing("\u05d0-\u05f2", ("windows-1255", "ISO-8859-8"), "il"),
    "ar": Writing(_ARABIC, ("windows-1256", "ISO-8859-6"), "sa"),
    "fa": Writing(_ARABIC, ("windows-1256",), "ir"),
    "ur": Writing(_ARABIC, ("windows-1256",), "pk"),
    "th": Writing("\u0e01-\u0e4e", ("windows-874",), "th"),
    # No legacy encoding in browsers has all the letters of these.
    "az": Writing(LATIN),
    "kk": Writing(_CYRILLIC),
    "mn": Writing(_CYRILLIC),
    "ug": Writing(_ARABIC),
    "am": Writing("\u1200-\u137f"),
    "bn": Writing("\u0980-\u09ff"),
    "dv": Writing("\u0780-\u07bf"),
    "hi": Writing("\u0900-\u097f"),
    "hy": Writing("\u0531-\u0587"),
    "ka": Writing("\u10a0-\u10ff"),
    "km": Writing("\u1780-\u17ff"),
    "kn": Writing("\u0c80-\u0cff"),
    "ml": Writing("\u0d00-\u0d7f"),
    "my": Writing("\u1000-\u109f"),
    "ta": Writing("\u0b80-\u0bff"),
    "te": Writing("\u0c00-\u0c7f"),
}

CJK = ("zh-Hans", "zh-Hant", "ja", "ko")
ALPHABETIC = tuple(language for language in LANGUAGES if language not in CJK)

Pairs = list[tuple[str, str]]
"""Languages, each with an encoding."""


def in_legacy(languages: tuple[str, ...]) -> Pairs:
    return [(language, encoding) for language in languages for encoding in LANGUAGES[language].encodings]


def in_utf8(languages: tuple[str, ...]) -> Pairs:
    return [(language, "UTF-8") for language in languages]


CJK_PAIRS = in_utf8(CJK) + in_legacy(CJK)
SINGLE_BYTE_PAIRS = in_legacy(ALPHABETIC)
RARE_PAIRS = [(language, encoding) for language in ALPHABETIC for encoding in LANGUAGES[language].rare_encodings]
