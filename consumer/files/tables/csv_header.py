"""Finds a CSV file's delimiter and header. Spreadsheets differ in the first, and people put titles above the second."""

import csv
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

_DELIMITERS = ",;\t|"
_ROWS_ABOVE = 20
_ROWS_SEEN = 200


class Header(NamedTuple):
    delimiter: str
    names: list[str]
    end: int
    """How many lines there are up to the first row of data."""

    def place_of(self, name: str) -> int | None:
        """A name that differs only in case will do. Raises OSError if two columns have it."""
        for spelt in (str, str.casefold):
            places = [place for place, own in enumerate(self.names) if spelt(own) == spelt(name.strip())]
            if len(places) > 1:
                raise OSError(f"{len(places)} of its columns are named {name!r}")
            if places:
                return places[0]
        return None


def header_in(lines: list[str], field: str) -> Header:
    """The reading that has the field, and in which most rows are as wide as the header."""
    return max((_reading(lines, delimiter, field.strip().casefold()) for delimiter in _DELIMITERS), key=lambda r: r[0])[
        1
    ]


def _reading(lines: list[str], delimiter: str, field: str) -> tuple[tuple[bool, bool, float, int], Header]:
    reader, rows = csv.reader(lines, delimiter=delimiter), list[Header]()
    with suppress(csv.Error):
        while len(rows) < _ROWS_SEEN and (cells := next(reader, None)) is not None:
            if any(names := [cell.strip() for cell in cells]):
                rows.append(Header(delimiter, names, reader.line_num))
    if not rows:
        return (False, False, 0, 0), Header(delimiter, [], len(lines))
    ((usual_width, _),) = Counter(len(row.names) for row in rows).most_common(1)
    header = max(rows[:_ROWS_ABOVE], key=lambda row: (_has(row, field), _is_full(row, usual_width)))
    below = [len(row.names) == len(header.names) for row in rows if row.end >= header.end]
    return (_has(header, field), len(header.names) > 1, sum(below) / len(below), len(header.names)), header


def _has(row: Header, field: str) -> bool:
    return bool(field) and field in map(str.casefold, row.names)


def _is_full(row: Header, width: int) -> bool:
    """A title has empty cells after it, and a header may have one before it, above the rows' own labels."""
    return len(row.names) == width and (bool(row.names[-1]) or 2 * sum(map(bool, row.names)) > width)
