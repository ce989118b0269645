"""The encodings that hanenc knows. An encoding's number in the tables is its place in this list."""

import codecs
from typing import NamedTuple


class Encoding(NamedTuple):
    name: str
    prior: float
    """Minus the log of its assumed share of undeclared documents, after the web's shares with CJK weighted up."""
    codec: str
    """Python's nearest codec, which is what most programs that garble text use."""


ENCODINGS = (
    Encoding("UTF-8", 0, "utf-8"),
    Encoding("gb18030", 1, "gb18030"),
    Encoding("Big5", 2, "big5hkscs"),
    Encoding("Shift_JIS", 2, "cp932"),
    Encoding("EUC-JP", 2.5, "euc_jp"),
    Encoding("EUC-KR", 2, "cp949"),
    Encoding("UTF-16LE", 6, "utf-16-le"),
    Encoding("UTF-16BE", 7, "utf-16-be"),
    Encoding("UTF-32LE", 10, "utf-32-le"),
    Encoding("UTF-32BE", 10, "utf-32-be"),
    Encoding("ISO-2022-JP", 10, "iso2022_jp_ext"),
    Encoding("ISO-2022-KR", 12, "iso2022_kr"),
    Encoding("HZ-GB-2312", 14, "hz"),
    Encoding("binary", 6, "latin-1"),
    Encoding("windows-1252", 2, "cp1252"),
    Encoding("windows-1250", 4, "cp1250"),
    Encoding("windows-1251", 3, "cp1251"),
    Encoding("windows-1253", 5, "cp1253"),
    Encoding("windows-1254", 4.5, "cp1254"),
    Encoding("windows-1257", 6, "cp1257"),
    Encoding("macintosh", 8, "mac_roman"),
    Encoding("windows-1255", 5, "cp1255"),
    Encoding("windows-1256", 5, "cp1256"),
    Encoding("windows-1258", 8, "cp1258"),
    Encoding("windows-874", 5, "cp874"),
    Encoding("ISO-8859-2", 4.5, "iso8859-2"),
    Encoding("ISO-8859-3", 9, "iso8859-3"),
    Encoding("ISO-8859-4", 8.5, "iso8859-4"),
    Encoding("ISO-8859-5", 7, "iso8859-5"),
    Encoding("ISO-8859-6", 8, "iso8859-6"),
    Encoding("ISO-8859-7", 5.5, "iso8859-7"),
    Encoding("ISO-8859-8", 7, "iso8859-8"),
    Encoding("ISO-8859-10", 10, "iso8859-10"),
    Encoding("ISO-8859-13", 7.5, "iso8859-13"),
    Encoding("ISO-8859-14", 10, "iso8859-14"),
    Encoding("ISO-8859-15", 5, "iso8859-15"),
    Encoding("ISO-8859-16", 9, "iso8859-16"),
    Encoding("KOI8-R", 5.5, "koi8-r"),
    Encoding("KOI8-U", 7, "koi8-u"),
    Encoding("IBM866", 7, "cp866"),
    Encoding("x-mac-cyrillic", 8.5, "mac_cyrillic"),
    # Never a verdict: consoles misread UTF-8 as this, so repair needs its table.
    Encoding("IBM437", 0, "cp437"),
)
NUMBERS = {encoding.name: number for number, encoding in enumerate(ENCODINGS)}

_NOT_IN_BROWSERS = {"UTF-32LE", "UTF-32BE", "ISO-2022-KR", "HZ-GB-2312", "IBM437", "binary"}


def decode_as(data: bytes | memoryview, name: str) -> str:
    """Decodes as a browser does, with U+FFFD for what is undecodable. The encoding's own byte order mark is kept."""
    if name.startswith("UTF") or name in _NOT_IN_BROWSERS:
        return str(data, ENCODINGS[NUMBERS[name]].codec, "replace")
    import turbohtml.detect  # noqa: F401  Registers the WHATWG codecs; slow to import, and detection needs none.

    return bytes(data).removeprefix(codecs.BOM_UTF8).decode(f"whatwg-{name}")
