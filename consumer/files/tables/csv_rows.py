"""CSV and its kin. Rows count from the first below the header, and an edit replaces one cell in a row's own text."""

import codecs
import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import IO

from consumer.files.source import Source
from consumer.files.tables.csv_header import header_in
from consumer.files.tables.lines import Lines
from consumer.files.tables.table import CSV, Batch, Cell, Copying, Edits, Rows, Selection, Unreadable, no_such_field

# A row's cells, the first of its lines and the one after them, and whether quotes are syntax in it.
type Record = tuple[list[str], int, int, bool]


class Csv:
    format = CSV

    def __init__(self, source: Source, lines: Lines, selection: Selection) -> None:
        self._source, self._lines, self._selection = source, lines, selection
        csv.field_size_limit(max(selection.max_bytes, csv.field_size_limit()))
        first = _split(lines.first)
        self._header = header_in(first, selection.field)
        self._top, self._first_rows = first[: self._header.end], first[self._header.end :]

    def warnings(self) -> list[str]:
        return self._lines.warnings()

    def fields(self) -> list[str]:
        return [name for name in self._header.names if name]

    def batches(self) -> Iterator[Batch]:
        if not self._header.names:
            return
        column, url_field = self._column(self._selection.field), self._selection.url_field
        url_column = self._column(url_field) if url_field else self._header.place_of("url")
        count, unfinished = 0, list[str]()
        for more in chain([self._first_rows], map(_split, islice(self._lines, 1, None)), [None]):
            lines = unfinished + (more or [])
            found, done = self._records(lines, is_last=more is None)
            lines, unfinished = lines[:done], lines[done:]
            records = dict(enumerate(found, count + 1))
            count += len(records)
            cells = [self._cell(number, record[0], column, url_column) for number, record in records.items()]
            edited = partial(self._edited, lines, records, column)
            yield Batch(Rows(cells, True, self._lines.read_as), edited, self._source.position)

    @contextmanager
    def writer(self, output: IO[bytes], copying: Copying) -> Iterator[Callable[[bytes], object]]:
        """Excel reads a file without a byte order mark in the system's code page, so one that was in that gets one."""

        def write(block: bytes) -> None:
            output.write(self._lines.strays.in_utf8(block, self._header.delimiter))

        output.write(codecs.BOM_UTF8 * (copying.with_bom or self._lines.has_mark or not self._is_mostly_utf8()))
        yield lambda block: write(self._take_top() + block)
        write(self._take_top())

    def _take_top(self) -> bytes:
        """The header goes with the first rows, which help to tell its encoding."""
        top, self._top = self._top, []
        return _joined(top)

    def _is_mostly_utf8(self) -> bool:
        """The mark comes first, so a file that starts with much ASCII is read ahead. A pipe can't be."""
        if self._lines.is_decided or self._source.file.size is None:
            return self._lines.is_mostly_utf8
        with Source(self._source.file) as source:
            ahead = Lines(source, self._selection)
            any(ahead.is_decided for _ in ahead)
            return ahead.is_mostly_utf8

    def _column(self, name: str) -> int:
        if (place := self._header.place_of(name)) is None:
            raise no_such_field(name, self.fields())
        return place

    def _records(self, lines: list[str], is_last: bool) -> tuple[list[Record], int]:
        """The whole records, and how many lines those take. Where quotes don't pair up, they are part of the text."""
        records: list[Record] = []
        delimiter, done = self._header.delimiter, 0
        while done < len(lines):
            start = done
            reader = csv.reader(map(lines.__getitem__, range(start, len(lines))), delimiter=delimiter, strict=True)
            try:
                for cells in reader:
                    if self._are_rows(lines, done, start + reader.line_num):
                        raise csv.Error
                    if len(cells) > 1 or "".join(cells).strip() or lines[done].startswith('"'):
                        records.append((cells, done, start + reader.line_num, True))
                    done = start + reader.line_num
            except csv.Error as error:
                if not is_last and "end of data" in str(error):
                    break
                records.append((lines[done].rstrip("\r\n").split(delimiter), done, done + 1, False))
                done += 1
        return records, done

    def _are_rows(self, lines: list[str], start: int, end: int) -> bool:
        """Whether the lines between two quotes are whole rows. Most programs write tabs without any quoting."""
        tabs = len(self._header.names) - 1
        may_be_rows = end > start + 1 and self._header.delimiter == "\t" and tabs > 0
        return may_be_rows and all(line.count("\t") == tabs for line in lines[start:end])

    def _cell(self, number: int, cells: list[str], column: int, url_column: int | None) -> Cell:
        width = len(self._header.names)
        if len(cells) > width and any(map(str.strip, cells[width:])):
            return number, Unreadable(f"the row has {len(cells)} cells, and the header {width}"), None
        text = cells[column].encode("utf-8", "surrogateescape") if column < len(cells) else b""
        url = cells[url_column].strip() if url_column is not None and url_column < len(cells) else ""
        return number, text, (url if url.isascii() else _joined([url]).decode("utf-8", "replace")) or None

    def _edited(self, lines: list[str], records: dict[int, Record], column: int, edits: Edits) -> bytes:
        for number, text in edits.items():
            cells, start, end, has_quoting = records[number]
            row = "" if text is None else self._with_text("".join(lines[start:end]), cells, column, text, has_quoting)
            lines[start:end] = [row] + [""] * (end - start - 1)
        return _joined(lines)

    def _with_text(self, row: str, cells: list[str], column: int, text: str, has_quoting: bool) -> str:
        start = end = -1
        is_quoted = False
        for cell in cells[: column + 1]:
            start = end + 1
            is_quoted = has_quoting and row.startswith('"', start)
            end = start + len(cell) + (2 + cell.count('"')) * is_quoted
        special = f'{self._header.delimiter}\r\n"'
        if is_quoted or any(text.count(char) > cells[column].count(char) for char in special):
            text = '"' + text.replace('"', '""') + '"'
        return row[:start] + text + row[end:]


def _split(block: bytes) -> list[str]:
    return [line.decode("utf-8", "surrogateescape") for line in block.splitlines(keepends=True)]


def _joined(lines: list[str]) -> bytes:
    return "".join(lines).encode("utf-8", "surrogateescape")
