"""The documents in a file. Its first bytes tell an archive or a compressed file, never its name."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TypeVar

from msgspec import Struct

from consumer.documents.codings import GZIP_MAGIC, ZSTD_MAGIC
from consumer.documents.decompress import PIECE, Decompressor, too_large
from consumer.documents.document import Document
from consumer.documents.pieces import as_file
from consumer.errors import Rejection
from consumer.files.walk import STANDARD_INPUT, File, Problem, name_of

T = TypeVar("T")

FAULTS = (OSError, EOFError, zlib.error)
"""What reading a file may raise."""

_WARC_STARTS = tuple(b"WARC/%s%s" % (v, end) for v in (b"1.0", b"1.1", b"0.17", b"0.18") for end in (b"\r\n", b"\n"))


class Found(Struct):
    """A document, and where it was found."""

    file: File
    number: int | None
    """Its place among an archive's documents, from 1."""
    document: Document
    position: int
    """About how much of the file has been read with it."""

    @property
    def name(self) -> str:
        return name_of(self.file.path, self.number)

    def content(self, max_bytes: int) -> bytes:
        """The whole body, decompressed. Raises `Rejection`."""
        return content_of(self.document, max_bytes)


def content_of(document: Document, max_bytes: int) -> bytes:
    """The whole body, decompressed. Raises `Rejection`."""
    body = document.body
    decompressor, whole, received = Decompressor(document.content_encoding, max_bytes), io.BytesIO(), 0
    for data in (body,) if isinstance(body, bytes) else body:
        received += len(data)
        if received > max_bytes:
            raise too_large(max_bytes)
        whole.writelines(decompressor.feed(data))
    whole.writelines(decompressor.feed(b"", last=True))
    return whole.getvalue()  # which, unlike joining pieces, makes no second copy


def documents_in(file: File, content_type: str | None = None) -> Iterator[Found]:
    """Each body can be read until the next document is asked for. Raises any of `FAULTS`."""
    is_input = file.path == STANDARD_INPUT
    with open(
        sys.stdin.fileno() if is_input else file.path, "rb", PIECE if file.size is None else 0, closefd=not is_input
    ) as stream:
        head = stream.read(PIECE if file.size is None else min(file.size + 1, PIECE))
        is_whole = len(head) == file.size
        body = head if is_whole else chain([head], iter(partial(stream.read, PIECE), b""))
        coding = "gzip" if head.startswith(GZIP_MAGIC) else "zstd" if head.startswith(ZSTD_MAGIC) else None
        if not (_unzipped_start(head) if coding == "gzip" else head).startswith(_WARC_STARTS):
            yield Found(file, None, Document(body, content_type, coding), file.size or 0)
            return
        from consumer.files.archive import documents_in_archive

        archive = as_file(body)
        records = documents_in_archive(io.BufferedReader(gzip.GzipFile(fileobj=archive), PIECE) if coding else archive)
        for number, document in enumerate(records, 1):
            document.content_type = document.content_type or content_type
            yield Found(file, number, document, archive.tell())


def result_of(work: Callable[[Found], T], found: Found) -> T | Problem:
    try:
        return work(found)
    except Rejection as why:
        return Problem(found.file.path, why.detail, found.number)


def results_of(work: Callable[[Found], T], file: File, content_type: str | None) -> Iterator[tuple[T | Problem, int]]:
    """What `work` makes of each document or why it could not, with how many more of the file's bytes are done."""
    done = 0
    try:
        for found in documents_in(file, content_type):
            yield result_of(work, found), found.position - done
            done = found.position
    except FAULTS as error:
        yield Problem(file.path, cause_of(error)), max((file.size or 0) - done, 0)


def cause_of(error: BaseException) -> str:
    if isinstance(error, EOFError):
        return "the archive is cut short"
    if isinstance(error, zlib.error | gzip.BadGzipFile):
        return "the archive's gzip data is damaged"
    return getattr(error, "strerror", None) or str(error)


def _unzipped_start(head: bytes) -> bytes:
    with suppress(zlib.error):  # the document's own decompressor will say so
        return zlib.decompressobj(31).decompress(head[:4096], 16)
    return b""
