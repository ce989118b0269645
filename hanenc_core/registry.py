"""The encodings, languages and kinds of garbling that hanenc knows, each as a row.

Rows may stand in any order. The compiled code takes its numbers from here, and model files go by name. After a change,
run `make model`. setup.py runs this file before anything is built, so it imports nothing of hanenc's.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple


class Scheme(IntEnum):
    """How bytes are grouped into characters."""

    UTF8 = auto()
    DOUBLE_BYTE = auto()
    SINGLE_BYTE = auto()
    UTF16 = auto()
    UTF32 = auto()
    SEVEN_BIT = auto()
    BINARY = auto()


class Encoding(NamedTuple):
    name: str
    codec: str
    """Python's nearest codec, which is what most programs that garble text use."""
    scheme: Scheme
    prior: float | None
    """Minus the log of its assumed share of undeclared documents. None if it only occurs in misreadings."""
    languages: str = ""
    """Those that it is used for, by their codes. Empty if it is used for all."""
    leads: Sequence[int] = ()
    """The bytes that start a double-byte character."""
    codes_of: str = ""
    """The encoding whose double-byte codes it holds without their high bits."""
    short_name: str = ""
    """As the kinds of garbling call it."""
    in_browsers: bool = True
    reader_prior: float = 4
    """Where it has no `prior`, minus the log of its assumed share of misreadings."""
    offset: int = 0
    """What it adds to the characters that its codec gives for high bytes."""


class Language(NamedTuple):
    code: str
    share: float
    """Of a crawl's documents, roughly, in percent."""
    domains: str = ""
    """The top-level domains under which it is at home."""


_WESTERN = "en de es fr pt it nl sv da nb fi is ca ga cy et sq gl eu id"
_CENTRAL = "pl cs sk hu ro sl sh sq"
_BALTIC = "lt lv et"
_CYRILLIC = "ru uk bg sr mk be"
_HIGH = range(0x81, 0xFF)
_DOUBLE, _SINGLE = Scheme.DOUBLE_BYTE, Scheme.SINGLE_BYTE

# No text says how common an encoding or a language is, so priors and shares are assumptions: the web's rough order,
# with Chinese, Japanese and Korean weighted up for the crawls that hanenc is meant for.
_ENCODINGS = (
    Encoding("UTF-8", "utf-8", Scheme.UTF8, 0, short_name="UTF-8"),
    Encoding("gb18030", "gb18030", _DOUBLE, 1, "zh-Hans zh-Hant", _HIGH, short_name="GBK"),
    Encoding("Big5", "big5hkscs", _DOUBLE, 2, "zh-Hant", _HIGH, short_name="Big5"),
    Encoding("Shift_JIS", "cp932", _DOUBLE, 2, "ja ja-kana", (*range(0x81, 0xA0), *range(0xE0, 0xFD)), "", "SJIS"),
    Encoding("EUC-JP", "euc_jp", _DOUBLE, 2.5, "ja ja-kana", (0x8E, 0x8F, *range(0xA1, 0xFF)), short_name="EUC-JP"),
    Encoding("EUC-KR", "cp949", _DOUBLE, 2, "ko", _HIGH, short_name="EUC-KR"),
    # Big5 as Python reads it, with the kana in other places.
    Encoding("CP950", "cp950", _DOUBLE, None, "", _HIGH, short_name="Big5", in_browsers=False),
    Encoding("UTF-16LE", "utf-16-le", Scheme.UTF16, 6, short_name="UTF-16"),
    Encoding("UTF-16BE", "utf-16-be", Scheme.UTF16, 7, short_name="UTF-16"),
    Encoding("UTF-32LE", "utf-32-le", Scheme.UTF32, 10, in_browsers=False),
    Encoding("UTF-32BE", "utf-32-be", Scheme.UTF32, 10, in_browsers=False),
    Encoding("ISO-2022-JP", "iso2022_jp_ext", Scheme.SEVEN_BIT, 10, "ja", codes_of="EUC-JP"),
    Encoding("ISO-2022-KR", "iso2022_kr", Scheme.SEVEN_BIT, 12, "ko", codes_of="EUC-KR", in_browsers=False),
    Encoding("HZ-GB-2312", "hz", Scheme.SEVEN_BIT, 14, "zh-Hans", codes_of="gb18030", in_browsers=False),
    Encoding("binary", "latin-1", Scheme.BINARY, 6, in_browsers=False),
    Encoding("windows-1250", "cp1250", _SINGLE, 4, _CENTRAL),
    Encoding("windows-1251", "cp1251", _SINGLE, 3, _CYRILLIC),
    Encoding("windows-1252", "cp1252", _SINGLE, 1, _WESTERN, short_name="Latin-1"),
    Encoding("windows-1253", "cp1253", _SINGLE, 5.5, "el"),
    Encoding("windows-1254", "cp1254", _SINGLE, 4.5, "tr"),
    Encoding("windows-1255", "cp1255", _SINGLE, 5.5, "he he-visual"),
    Encoding("windows-1256", "cp1256", _SINGLE, 5, "ar fa ur"),
    Encoding("windows-1257", "cp1257", _SINGLE, 6, _BALTIC),
    Encoding("windows-1258", "cp1258", _SINGLE, 8, "vi-decomposed"),
    Encoding("windows-874", "cp874", _SINGLE, 5.5, "th"),
    Encoding("macintosh", "mac_roman", _SINGLE, 8, _WESTERN),
    Encoding("ISO-8859-2", "iso8859-2", _SINGLE, 4.5, _CENTRAL),
    Encoding("ISO-8859-3", "iso8859-3", _SINGLE, 9, "eo"),
    Encoding("ISO-8859-4", "iso8859-4", _SINGLE, 8.5, _BALTIC),
    Encoding("ISO-8859-5", "iso8859-5", _SINGLE, 7, _CYRILLIC),
    Encoding("ISO-8859-6", "iso8859-6", _SINGLE, 8, "ar"),
    Encoding("ISO-8859-7", "iso8859-7", _SINGLE, 6, "el"),
    Encoding("ISO-8859-8", "iso8859-8", _SINGLE, 7, "he he-visual"),
    Encoding("ISO-8859-10", "iso8859-10", _SINGLE, 10, "is sv da nb fi lt et"),
    Encoding("ISO-8859-13", "iso8859-13", _SINGLE, 7.5, _BALTIC),
    Encoding("ISO-8859-14", "iso8859-14", _SINGLE, 10, "cy ga"),
    Encoding("ISO-8859-15", "iso8859-15", _SINGLE, 4, _WESTERN),
    Encoding("ISO-8859-16", "iso8859-16", _SINGLE, 9, "ro pl hu sl sh"),
    Encoding("KOI8-R", "koi8-r", _SINGLE, 5.5, "ru bg"),
    Encoding("KOI8-U", "koi8-u", _SINGLE, 7, "uk be"),
    Encoding("IBM866", "cp866", _SINGLE, 7, "ru bg"),
    Encoding("x-mac-cyrillic", "mac_cyrillic", _SINGLE, 8.5, _CYRILLIC),
    Encoding("ISO-8859-1", "latin-1", _SINGLE, None, short_name="Latin-1", in_browsers=False),
    Encoding("IBM437", "cp437", _SINGLE, None, _WESTERN, in_browsers=False),
    Encoding("IBM850", "cp850", _SINGLE, None, _WESTERN, in_browsers=False),
    Encoding("IBM852", "cp852", _SINGLE, None, _CENTRAL, in_browsers=False),
    Encoding("PTCP154", "ptcp154", _SINGLE, None, in_browsers=False, reader_prior=12),
    Encoding("signed-bytes", "latin-1", _SINGLE, None, in_browsers=False, offset=0xFF00),
)

# The names that results give as `codec`, where that is not the row's own. iconv knows each of them too.
CODEC_ALIASES = {"macintosh": "macintosh", "x-mac-cyrillic": "maccyrillic", "ISO-2022-KR": "iso-2022-kr"}
CODEC_ALIASES |= {f"UTF-{form}": f"utf-{form.lower()}" for form in ("16LE", "16BE", "32LE", "32BE")}
# Python's codecs for these lack characters that browsers have, so hanenc registers one under a name that Python lacks.
REGISTERED_CODECS = {
    "gb18030": "windows-936",
    "Big5": "big5-hkscs:2008",
    "EUC-JP": "cseucpkdfmtjapanese",
    "ISO-2022-JP": "cp50221",
}
# But a document gets the first of these that reads it as browsers do, if any does.
OWN_CODECS = {"gb18030": ("gb18030",), "Big5": ("cp950", "big5hkscs")}

# The languages that a verdict names. Their order is that of the columns in a model file's tables.
CJK_LANGUAGES = (
    Language("zh-Hans", 30, "cn sg my 中国 公司 网络 xn--fiqs8s xn--55qx5d xn--io0a7i"),
    Language("zh-Hant", 8, "tw hk mo 台灣 台湾 香港 xn--kpry57d xn--kprw13d xn--j6w193g"),
    Language("ja", 12, "jp"),
    Language("ko", 6, "kr kp 한국 xn--3e0b707e"),
)
# A verdict calls these `other`. They tell single-byte encodings apart, so other spellings of a language count too.
_ALPHABETIC_LANGUAGES = (
    Language("en", 20, "uk us au nz ie ca za in gov edu mil"),
    Language("de", 3, "de at ch li lu"),
    Language("es", 3, "es mx ar cl pe uy ve ec"),
    Language("fr", 3, "fr be ca ch lu"),
    Language("ru", 3, "ru su by kz ua рф xn--p1ai"),
    Language("pt", 2, "pt br"),
    Language("it", 1.5, "it"),
    Language("nl", 1, "nl be"),
    Language("pl", 1, "pl"),
    Language("tr", 1, "tr"),
    Language("cs", 0.7, "cz"),
    Language("vi", 0.7, "vn"),
    Language("fa", 0.5, "ir af"),
    Language("id", 0.5, "id my"),
    Language("ar", 0.5, "sa eg ae jo kw qa iq sy lb ma dz tn om bh ye ps"),
    Language("uk", 0.4, "ua"),
    Language("el", 0.4, "gr cy"),
    Language("hu", 0.4, "hu"),
    Language("sv", 0.4, "se fi"),
    Language("ro", 0.4, "ro md"),
    Language("he", 0.3, "il"),
    Language("th", 0.3, "th"),
    Language("da", 0.3, "dk"),
    Language("fi", 0.3, "fi"),
    Language("sk", 0.3, "sk"),
    Language("nb", 0.3, "no"),
    Language("bg", 0.2, "bg"),
    Language("sh", 0.2, "hr ba rs"),
    Language("sr", 0.1, "rs ba"),
    Language("sl", 0.1, "si"),
    Language("lt", 0.1, "lt"),
    Language("lv", 0.1, "lv"),
    Language("et", 0.1, "ee"),
    Language("ca", 0.1, "cat ad es"),
    Language("is", 0.05, "is fo"),
    Language("mk", 0.03, "mk"),
    Language("ur", 0.03, "pk"),
    Language("be", 0.03, "by"),
    Language("sq", 0.03, "al"),
    Language("gl", 0.03, "gal es"),
    Language("eu", 0.03, "eus es"),
    Language("cy", 0.02, "cymru wales uk"),
    Language("ga", 0.02, "ie"),
    Language("eo", 0.02),
    Language("he-visual", 0.1, "il"),
    Language("vi-decomposed", 0.05, "vn"),
    Language("ja-kana", 0.05, "jp"),
)

# The kinds of garbling that are not one misreading.
_OTHER_KINDS = {
    "mixed-encoding": "a passage in another encoding",
    "undecodable": "undecodable bytes",
    "replacement": "characters replaced by U+FFFD",
    "gbk-as-utf8": "GBK read as UTF-8",
    "lost-tail": "UTF-8 read as GBK and back, losing last characters",
    "replacement-as-gbk": "U+FFFD read as GBK (锟斤拷)",
    "double-misreading": "text misread more than once",
    "question-marks": "text replaced by question marks",
    "filler": "uninitialised memory (烫烫烫)",
    "lost-byte": "text that a lost byte put out of step",
    "cesu-8": "emoji stored in halves (CESU-8)",
    "nonsense": "garbling of no known cause",
}

# What may decide an encoding. The first four are the statistical tests, from the cheapest on.
TESTS = ("code_ranges", "punctuation", "frequency", "words")
STAGES = (*TESTS, "bom", "declared", "ascii", "escape", "exclusive", "high_probability", "majority", "binary", "empty")
STATUSES = ("clean", "garbled", "binary", "empty")

# Everything below is derived.


def _place(encoding: Encoding) -> tuple[bool, bool, float, str]:
    """Single-byte encodings stand together, and the commoner of two wins a tie."""
    return encoding.scheme == Scheme.SINGLE_BYTE, encoding.prior is None, encoding.prior or 0, encoding.name


ENCODINGS = tuple(sorted(_ENCODINGS, key=_place))
NUMBERS = {encoding.name: number for number, encoding in enumerate(ENCODINGS)}
BY_NAME = {encoding.name: encoding for encoding in ENCODINGS}
# As results give them.
ENCODING_NAMES = tuple(None if encoding.scheme == Scheme.BINARY else encoding.name for encoding in ENCODINGS)
LANGUAGE_NAMES = (*(language.code for language in CJK_LANGUAGES), "other", None)
ALPHABETIC_LANGUAGES = tuple(sorted(_ALPHABETIC_LANGUAGES, key=lambda language: (-language.share, language.code)))

# Each of these was a kind before the other code pages were known.
_OWN_KINDS = {
    ("windows-1252", "ISO-8859-1"): ("cp1252-as-latin1", "Windows-1252 punctuation read as Latin-1 controls"),
    **{
        ("windows-1251", read): ("cp1251-as-latin1", "CP1251 read as Latin-1")
        for read in ("windows-1252", "ISO-8859-1")
    },
}


def kind_of(written: Encoding, read: Encoding) -> tuple[str, str]:
    """The name and the phrase of a misreading. Code pages share theirs, so that kinds stay few."""
    if not {written.scheme, read.scheme}.isdisjoint((Scheme.SEVEN_BIT, Scheme.UTF32, Scheme.BINARY)):
        return "nonsense", _OTHER_KINDS["nonsense"]
    if written == read or written.short_name == read.short_name == "Big5":
        return "lost-byte", _OTHER_KINDS["lost-byte"]
    names = [row.short_name or "codepage" for row in (written, read)]
    phrase = " read as ".join(row.short_name or "a regional code page" for row in (written, read))
    usual = "-as-".join(name.lower().replace("-", "") for name in names), phrase
    return _OWN_KINDS.get((written.name, read.name), usual)


KINDS = dict(kind_of(written, read) for written in ENCODINGS for read in ENCODINGS) | _OTHER_KINDS
"""Each span kind, with a phrase for people."""
KIND_NAMES = tuple(sorted(KINDS))
