"""Tells tables from documents, and opens them."""

import re
from importlib.util import find_spec
from pathlib import PurePath

from consumer.files.compression import without_compression_suffix
from consumer.files.source import Source
from consumer.files.tables.table import CSV, JSON_LINES, PARQUET, Selection, Table, listed

_SUFFIXES = {".parquet": PARQUET, ".jsonl": JSON_LINES, ".ndjson": JSON_LINES, ".csv": CSV, ".tsv": CSV}

_PARQUET_START = re.compile(rb"PAR[1E][^\t\r\n]{0,64}[\0-\x08\x15\x19]", re.DOTALL)
_OPENS_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[ \t]*"')
_TWO_OBJECTS = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[^\n]*\}[ \t\r]*\n\s*\{[ \t]*"')
_LONGEST_FIRST_LINE = 4 << 20


def format_by_name(path: str) -> str | None:
    name = without_compression_suffix(path).lower()
    return _SUFFIXES.get(name[name.rfind(".") :])


def format_of(source: Source) -> str | None:
    """The table format that its bytes show, or else its name. CSV has no marks of its own."""
    if _PARQUET_START.match(source.start):
        return PARQUET
    if _OPENS_OBJECT.match(source.start) and _TWO_OBJECTS.match(source.peek(_LONGEST_FIRST_LINE)):
        return JSON_LINES
    return format_by_name(source.file.path)


def is_marker(source: Source) -> bool:
    """Data sets keep checksums and markers such as _SUCCESS in their folders."""
    return not source.file.is_given and PurePath(source.file.path).name.startswith((".", "_"))


def open_table(source: Source, selection: Selection) -> Table:
    """Raises any of `FAULTS`."""
    from consumer.files.tables.csv_rows import Csv
    from consumer.files.tables.json_lines import JsonLines
    from consumer.files.tables.lines import Lines

    source.refuse_containers()
    if (format := format_of(source)) == PARQUET:
        if not find_spec("pyarrow"):
            raise OSError("Parquet needs the arrow extra: in a clone, run pip install '.[arrow]'")
        from consumer.files.tables.parquet import Parquet

        return Parquet(source, selection)
    if source.start.startswith((b"WARC/", b"filedesc://")):
        raise OSError("it is a web archive, which has no fields: leave --field out")
    lines = Lines(source, selection)
    if format is None and re.match(rb"\s*\[\s*\{", lines.first):
        raise OSError("it is one JSON array; jq -c '.[]' makes JSON Lines of it")
    if format == JSON_LINES or (format is None and lines.first.lstrip().startswith(b"{")):
        return JsonLines(source, lines, selection)
    return Csv(source, lines, selection)


def needs_field(source: Source, content_type: str | None, max_bytes: int) -> OSError:
    """The refusal of a table that came without `--field`."""
    table = open_table(source, Selection("", None, content_type, max_bytes))
    whole = "" if table.format == PARQUET else ", or take it as one document with --whole"
    return OSError(
        f"it is a {table.format} table with the fields {listed(table.fields())}: name one with --field{whole}"
    )
