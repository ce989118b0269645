"""The index file: documents, their blocks, and SQLite's full-text table from chains to blocks."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from hanenc_core.index.chains import Block, Match, Query, terms_of, unpacked

APPLICATION_ID = int.from_bytes(b"hanx")
FORMAT_VERSION = 1  # covers `terms_of` too: removing a block needs the very terms that it was added with

# A block's id is never used again, so a chain that outlived its block can't lead to another.
_SCHEMA = (
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE documents (id INTEGER PRIMARY KEY, path BLOB NOT NULL, number INTEGER, url TEXT, encoding TEXT,
       has_words INTEGER NOT NULL)""",
    """CREATE TABLE blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL,
       first_line INTEGER NOT NULL, packed BLOB NOT NULL)""",
    "CREATE VIRTUAL TABLE chains USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)",
    "CREATE INDEX documents_by_path ON documents (path)",
    "CREATE INDEX documents_without_words ON documents (id) WHERE NOT has_words",
    "CREATE INDEX blocks_by_document ON blocks (document)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_CANDIDATES = """
    SELECT path, number, url, encoding, first_line, packed
    FROM chains JOIN blocks ON blocks.id = chains.rowid JOIN documents ON documents.id = document
    WHERE chains MATCH ? ORDER BY chains.rowid
"""
_BLOCKS_OF_FILE = "FROM blocks WHERE document IN (SELECT id FROM documents WHERE path = ?)"


class IndexFileError(ValueError):
    """An index is missing, damaged, busy, or of a newer format."""


class Entry(NamedTuple):
    """Which document a text is."""

    path: bytes
    number: int | None = None
    """Its place in the file, if that is an archive."""
    url: str | None = None
    encoding: str | None = None


class Hit(NamedTuple):
    """A line that holds the keyword. The first match in it is `text[start:end]`."""

    entry: Entry
    line: int
    text: str
    start: int
    end: int


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    @classmethod
    @contextmanager
    def open(cls, path: Path, writing: bool = False) -> Iterator[Self]:
        """All changes take effect together, at the end of the block. Any fault of the file is an IndexFileError."""
        if not writing and not (path.is_file() and path.stat().st_size):
            raise IndexFileError(f"there is no index at {path}: make one with hanenc index")
        try:
            # Even a reader may have to write, to roll back a run that was killed.
            connection = sqlite3.connect(path.absolute(), isolation_level=None)
            try:
                connection.execute("PRAGMA cache_size = -32768")
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                index = cls(connection)
                index._check_format(path, writing)
                yield index
                connection.execute("COMMIT")
            finally:
                connection.close()
        except (sqlite3.Error, zlib.error) as error:
            raise IndexFileError(f"the index {path} can't be used: {error}") from None

    def stamp_of(self, path: bytes) -> str | None:
        """What was noted about the file when it was indexed, to tell whether it has changed."""
        row = self._execute("SELECT stamp FROM files WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def set_stamp(self, path: bytes, stamp: str) -> None:
        self._execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (path, stamp))

    def paths(self, prefix: bytes) -> list[bytes]:
        rows = self._execute(
            "SELECT path FROM files WHERE path >= ?1 AND substr(path, 1, ?2) = ?1", (prefix, len(prefix))
        )
        return [path for (path,) in rows]

    def add(self, entry: Entry, blocks: Iterable[Block], has_words: bool) -> None:
        document = self._execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", (*entry, has_words)).lastrowid
        for first_line, packed, terms in blocks:
            block = self._execute("INSERT INTO blocks VALUES (NULL, ?, ?, ?)", (document, first_line, packed)).lastrowid
            self._execute("INSERT INTO chains (rowid, terms) VALUES (?, ?)", (block, terms))

    def remove(self, path: bytes) -> None:
        for block, packed in self._execute(f"SELECT id, packed {_BLOCKS_OF_FILE}", (path,)):
            terms = terms_of(unpacked(packed))
            self._execute("INSERT INTO chains (chains, rowid, terms) VALUES ('delete', ?, ?)", (block, terms))
        self._execute(f"DELETE {_BLOCKS_OF_FILE}", (path,))
        self._execute("DELETE FROM documents WHERE path = ?", (path,))
        self._execute("DELETE FROM files WHERE path = ?", (path,))

    def search(self, keyword: str, match: Match = "substring", ignore_case: bool = False) -> Iterator[Hit]:
        """Each line with the keyword, in the order indexed. Raises ValueError for a keyword that no line can hold."""
        query = Query(keyword, match, ignore_case)
        if match != "substring" and self._execute("SELECT 1 FROM documents WHERE NOT has_words").fetchone():
            raise IndexFileError(
                "the index lacks word boundaries: run pip install '.[words]' in a clone, and index again"
            )
        for path, number, url, encoding, first_line, packed in self._execute(_CANDIDATES, (query.terms,)):
            for place, text, start, end in query.lines_in(unpacked(packed)):
                yield Hit(Entry(path, number, url, encoding), first_line + place, text, start, end)

    def _check_format(self, path: Path, writing: bool) -> None:
        (application,) = self._execute("PRAGMA application_id").fetchone()
        (version,) = self._execute("PRAGMA user_version").fetchone()
        if writing and not application and not self._execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA:
                self._execute(statement)
        elif application != APPLICATION_ID:
            raise IndexFileError(f"{path} is not a hanenc index")
        elif version > FORMAT_VERSION:
            raise IndexFileError(f"{path} has index format {version}, newer than {FORMAT_VERSION}: upgrade hanenc")
