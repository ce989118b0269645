"""JSON Lines. A row's number is its line's, and an edit replaces one string in that line."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

import msgspec
from msgspec import Raw, Struct

from consumer.documents.json_fields import ERRORS, pick, standardised, starts_with
from consumer.files.source import Source
from consumer.files.tables.lines import Lines
from consumer.files.tables.table import (
    JSON_LINES,
    Batch,
    Cell,
    Copying,
    Edits,
    Rows,
    Selection,
    Unreadable,
    no_such_field,
)
from hanenc_core.steps import finished

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_LINES_FOR_FIELDS = 100
_decode_text = msgspec.json.Decoder(str | None).decode


class JsonLines:
    format = JSON_LINES

    def __init__(self, source: Source, lines: Lines, selection: Selection) -> None:
        self._source, self._lines, self._selection = source, lines, selection

    def warnings(self) -> list[str]:
        return self._lines.warnings()

    def fields(self) -> list[str]:
        names: dict[str, None] = {}
        for line in self._lines.first.splitlines()[:_LINES_FOR_FIELDS]:
            with suppress(ValueError, RecursionError):
                names |= dict.fromkeys(_paths_in(json.loads(line.decode("utf-8", "replace"))))
        return list(names)

    def batches(self) -> Iterator[Batch]:
        field, url_field = self._selection.field, self._selection.url_field
        first = self._lines.first.splitlines()
        for name in filter(None, (field, url_field)) if self._lines.first.strip() else ():
            if not any(_has(line, name) for line in first):
                if not (fields := self.fields()):
                    raise OSError("its lines are not JSON objects; jq -c writes each on one line")
                raise no_such_field(name, fields)
        number = 1
        for block in self._lines:
            cells = _Cells(block, number, field, url_field or "url")
            yield Batch(Rows(cells, True, self._lines.read_as), partial(_edited, cells), self._source.position)
            number += block.count(b"\n") if b"\n" in block else block.count(b"\r")

    @contextmanager
    def writer(self, output: IO[bytes], copying: Copying) -> Iterator[Callable[[bytes], object]]:
        output.write(codecs.BOM_UTF8 * (copying.with_bom or self._lines.has_mark))
        yield lambda block: output.write(self._lines.strays.in_utf8(block, '"'))


class _Cells(Struct):
    """A block that is parsed only when it is read, which is in a worker."""

    block: bytes
    first_number: int
    field: str
    url_field: str

    @property
    def line_end(self) -> bytes:
        return b"\n" if b"\n" in self.block else b"\r"

    def __iter__(self) -> Iterator[Cell]:
        field, url_field = paths = self.field, self.url_field
        for number, line in enumerate(self.block.split(self.line_end), self.first_number):
            try:
                found = _pick(line, paths)
            except ERRORS as error:
                if line.strip():
                    yield number, Unreadable(f"the line is not a JSON object: {error}"), None
                continue
            url = _text(found[url_field]) if url_field in found else None
            text = _text(found[field]) if field in found else b""
            if text is None:
                yield number, Unreadable(f"the field {field!r} is not a string"), None
            else:
                yield number, text, url.decode("utf-8", "replace") if url else None


def _pick(line: bytes, paths: tuple[str, ...]) -> dict[str, Raw]:
    try:
        return pick(line, paths)
    except msgspec.DecodeError:  # joined files keep their byte order marks
        return pick(finished(standardised(line.removeprefix(codecs.BOM_UTF8))), paths)


def _has(line: bytes, name: str) -> bool:
    with suppress(*ERRORS):
        return bool(_pick(line, (name,)))
    return False


def _text(spelt: Raw) -> bytes | None:
    """In UTF-8, with any bytes that are not as they came. None if it is neither a string nor null."""
    try:
        return (_decode_text(spelt) or "").encode()
    except ERRORS:
        if not starts_with(spelt, b'"'):
            return None
        text: str = json.loads(bytes(spelt).decode("utf-8", "surrogateescape"), strict=False)
        return text.encode("utf-8", "surrogateescape")


def _paths_in(value: Any, prefix: str = "") -> Iterator[str]:
    for name, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, dict) and inner:
            yield from _paths_in(inner, f"{prefix}{name}.")
        else:
            yield prefix + name


def _edited(cells: _Cells, edits: Edits) -> bytes:
    if not edits:
        return cells.block
    end = cells.line_end
    *whole, last = cells.block.split(end)
    lines = [*(line + end for line in whole), last]
    for number, text in edits.items():
        place = number - cells.first_number
        lines[place] = b"" if text is None else _with_text(lines[place], cells.field, text)
    return b"".join(lines)


def _with_text(line: bytes, field: str, text: str) -> bytes:
    """Another field may hold the same string, so each place is tried until the right field has changed."""
    old = bytes(_pick(line, (field,))[field])
    new = json.dumps(text, ensure_ascii=old.isascii()).encode()
    for string in _STRING.finditer(line):
        if string.end() - string.start() == len(old):
            edited = line[: string.start()] + new + line[string.end() :]
            if bytes(_pick(edited, (field,)).get(field, b"")) == new:
                return edited
    raise AssertionError("a field's string is one of its line's")
