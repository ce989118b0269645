"""The documents in a WARC or ARC file. warcio parses each record; its iterator would take a cut file for a whole."""

import io
from collections.abc import Iterator

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from consumer.documents.decompress import PIECE
from consumer.documents.document import Document
from consumer.documents.warc import DOCUMENT_TYPES, MAX_HEADER_BYTES, document_of, read_record
from consumer.errors import Rejection


class _Stream:
    """Bounds a record's headers, which warcio reads line by line to any length."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self.read, self.tell, self._readline = file.read, file.tell, file.readline
        self.room: int | None = None

    def readline(self, limit: int | None = None) -> bytes:
        if self.room is None:
            return self._readline(limit)
        line = self._readline(min(limit or self.room, self.room))
        self.room -= len(line)
        if not self.room:
            raise OSError(f"a WARC record's headers pass {MAX_HEADER_BYTES} bytes")
        return line


def documents_in_archive(file: io.BufferedIOBase, format: str) -> Iterator[Document]:
    """Each body can be read until the next document is asked for. Raises OSError where the archive is damaged."""
    stream = _Stream(file)
    while line := file.readline(PIECE):
        if line.isspace():
            continue
        stream.room = MAX_HEADER_BYTES
        try:
            record, start = read_record(stream, line, format)
        except ArchiveLoadFailed, ValueError:
            raise OSError("the archive is damaged: no record starts where the last one ends") from None
        except Rejection as why:
            raise OSError(why.detail) from None
        if record.length is None:
            raise OSError("a WARC record has no Content-Length")
        stream.room = None
        if record.rec_type in DOCUMENT_TYPES:
            document = document_of(record, start)
            if format == "arc":
                document.doc_id = None  # warcio makes one up
            assert isinstance(document.body, Iterator)
            body = _to_its_end(document.body, record)
            document.body = b"".join(body) if record.length <= PIECE else body
            yield document
        _skip_rest(record)


def _to_its_end(body: Iterator[bytes], record: ArcWarcRecord) -> Iterator[bytes]:
    yield from body
    _skip_rest(record)


def _skip_rest(record: ArcWarcRecord) -> None:
    while record.raw_stream.limit:
        if not record.raw_stream.read(PIECE):
            raise EOFError
