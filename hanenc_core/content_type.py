"""Reads a Content-Type header as the Fetch standard's "extract a MIME type" does."""

import re
from typing import NamedTuple

from hanenc_core.scan.layout import HTML, JSON, PLAIN, UNSNIFFED, XML

_SPACE = " \t\r\n"
_TOKEN = r"[-!#$%&'*+.^_`|~0-9A-Za-z]++"
_QUOTED = r'"((?:[^"\\]|\\.?)*+)"?'
_VALUES = re.compile(rf'(?:[^",]|{_QUOTED})++', re.DOTALL)
_ESSENCE = re.compile(rf"[{_SPACE}]*+({_TOKEN}/{_TOKEN})[{_SPACE}]*+(?=;|\Z)")
_PARAMETER = re.compile(rf";[{_SPACE}]*+([^;=]*+)(?:=(?:{_QUOTED}[^;]*+|([^;]*+)))?", re.DOTALL)


class MediaType(NamedTuple):
    essence: str
    """Such as `text/html`; empty if the header names no type."""
    charset: str

    @property
    def is_markup(self) -> bool:
        return self.essence.endswith(("html", "xml"))

    @property
    def syntax(self) -> int:
        """UNSNIFFED where the type does not say, so that the content must."""
        kind, _, subtype = self.essence.partition("/")
        if "html" in subtype:
            return HTML
        if re.search("(^|[+.-])(xml|wml)$", subtype):
            return XML
        if re.search("(^|[+.-])(nd)?json(l|lines|-seq)?$", subtype):
            return JSON
        return PLAIN if kind == "text" or re.search("^(x-)?(java|ecma)script$", subtype) else UNSNIFFED


def media_type(header: str) -> MediaType:
    """Repeated headers are joined by commas. The last type counts, with the last charset given for it."""
    found = MediaType("", "")
    for value in _VALUES.finditer(header):
        if (essence := _ESSENCE.match(value[0])) and essence[1] != "*/*":
            name, charset = essence[1].lower(), _charset(value[0], essence.end())
            found = MediaType(name, charset or (found.charset if name == found.essence else ""))
    return found


def _charset(value: str, start: int) -> str:
    """Within one type, the first counts."""
    for name, quoted, bare in _PARAMETER.findall(value, start):
        if name.lower() == "charset" and (label := re.sub(r"\\(.)", r"\1", quoted) or bare.rstrip(_SPACE)):
            return str(label)
    return ""
