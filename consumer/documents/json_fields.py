"""Takes a few fields out of JSON of any size, and builds no object for the rest."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw, structs

from consumer.documents.codings import PIECE
from consumer.documents.steps import Steps

ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

_LONGEST_CHARACTER = len(r"\ud83d\ude00")
_TOKEN = re.compile(
    rb'"|\\(?:[\\"]|u[dD][89abAB]..\\u[dD][c-fC-F]..|(?P<half>u[dD][89a-fA-F][0-9a-fA-F]{2}))|(?P<number>NaN|-?Infinity)'
)


def pick(json: bytes | memoryview | Raw, paths: tuple[str, ...]) -> dict[str, Raw]:
    """The fields of an object that exist, as views of its JSON. `a.b` is that name, or else `b` inside `a`."""
    names, decode = _decoder(paths)
    members = dict(zip(names, structs.astuple(decode(json)), strict=True))
    found = {}
    for path in paths:
        outer, dot, inner = path.partition(".")
        if members[path]:
            found[path] = members[path]
        elif dot and starts_with(members[outer], b"{") and (nested := pick(members[outer], (inner,))):
            found[path] = nested[inner]
    return found


@cache
def _decoder(paths: tuple[str, ...]) -> tuple[list[str], Callable[[Any], Any]]:
    names = sorted({*paths, *(path.partition(".")[0] for path in paths)})
    renamed = {f"field{number}": name for number, name in enumerate(names)}
    members = msgspec.defstruct("Members", [(field, Raw, Raw()) for field in renamed], rename=renamed)
    return names, msgspec.json.Decoder(members).decode


def starts_with(field: Raw, mark: bytes) -> bool:
    return memoryview(field)[:1] == mark


def string_pieces(string: Raw) -> Iterator[str]:
    """A string's text, a piece at a time. As one `str` it could take four times the memory of its JSON."""
    rest = memoryview(string)[1:-1]
    while rest:
        # A piece decodes only if it ends between characters. Just before an escape, it most likely does.
        escape = bytes(rest[PIECE : PIECE + _LONGEST_CHARACTER]).find(b"\\")
        ends = range(PIECE + max(escape, 0), PIECE - _LONGEST_CHARACTER, -1)
        for end in ends:
            try:
                text = msgspec.json.decode(b"".join((b'"', rest[:end], b'"')), type=str)
                break
            except ERRORS:
                if end == ends[-1]:
                    raise
        yield text
        rest = rest[end:]


def standardised(json: bytes | memoryview) -> Steps[bytes]:
    """A copy without what Python's `json.dumps` writes and strict readers refuse.

    `NaN` and `Infinity` become null, and half a surrogate pair becomes U+FFFD.
    """
    copy, copied, at, in_string = io.BytesIO(), 0, 0, False
    while at < len(json):
        yield len(json)
        stop = at + PIECE
        for token in _TOKEN.finditer(json, at, stop + _LONGEST_CHARACTER):
            if token.start() >= stop:
                break
            at = token.end()
            if token[0] == b'"':
                in_string = not in_string
            elif token.lastgroup == ("half" if in_string else "number"):
                copy.writelines((json[copied : token.start()], rb"\ufffd" if in_string else b"null"))
                copied = at
        at = max(at, stop)
        copy.write(json[copied:at])
        copied = at
    return copy.getvalue()
