"""The kinds of garbling, and the misreadings that hanenc can undo."""

from typing import NamedTuple


class Misreading(NamedTuple):
    written: str
    read: str
    threshold: int
    """The nats that undoing it must gain. Common faults need less evidence than exotic ones."""


_SHORT_NAMES = {
    "UTF-8": "UTF-8",
    "gb18030": "GBK",
    "Big5": "Big5",
    "Shift_JIS": "SJIS",
    "EUC-JP": "EUC-JP",
    "EUC-KR": "EUC-KR",
    "windows-1252": "Latin-1",
    "windows-1251": "CP1251",
}
_CODE_PAGES = ("windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1257", "macintosh", "IBM437")
_DOUBLE_BYTE = ("gb18030", "Big5", "Shift_JIS", "EUC-KR")

# Those with the same `read` stand together, since they share the work of encoding a passage back to bytes.
MISREADINGS = (
    Misreading("UTF-8", "windows-1252", 7),
    *(Misreading(written, "windows-1252", 16) for written in (*_DOUBLE_BYTE, "EUC-JP")),
    Misreading("windows-1251", "windows-1252", 22),
    Misreading("windows-1252", "windows-1252", 7),
    *(Misreading("UTF-8", read, 11) for read in _CODE_PAGES),
    *(
        Misreading(written, read, 13 if written == "UTF-8" else 17 if read == "gb18030" else 20)
        for read in _DOUBLE_BYTE
        for written in ("UTF-8", *_DOUBLE_BYTE, "EUC-JP")
        if written != read and (written != "EUC-JP" or read == "gb18030")
    ),
    *(Misreading(written, "UTF-8", 20) for written in _DOUBLE_BYTE),
)


def _kind(misreading: Misreading) -> tuple[str, str]:
    if misreading.written == misreading.read:
        return "cp1252-as-latin1", "Windows-1252 punctuation read as Latin-1 controls"
    if misreading.read in _CODE_PAGES:
        return "utf8-as-codepage", "UTF-8 read as a regional code page"
    written, read = _SHORT_NAMES[misreading.written], _SHORT_NAMES[misreading.read]
    return "-as-".join(name.lower().replace("-", "") for name in (written, read)), f"{written} read as {read}"


# In the order of the kinds' numbers in scan/layout.py; a misreading's number follows on from these.
_NUMBERED = (
    ("mixed-encoding", "a passage in another encoding"),
    ("undecodable", "undecodable bytes"),
    ("replacement", "characters replaced by U+FFFD"),
    ("gbk-as-utf8", "GBK read as UTF-8"),
    ("lost-tail", "UTF-8 read as GBK and back, losing last characters"),
    ("replacement-as-gbk", "U+FFFD read as GBK (锟斤拷)"),
    ("double-misreading", "text misread more than once"),
    ("question-marks", "text replaced by question marks"),
    ("filler", "uninitialised memory (烫烫烫)"),
    ("nonsense", "Han characters that are likely in no language"),
    *map(_kind, MISREADINGS),
)
KIND_NAMES = tuple(name for name, _ in _NUMBERED)
KINDS = dict(_NUMBERED)
"""Each span kind, with a phrase for people."""
