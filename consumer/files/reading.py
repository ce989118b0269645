"""The documents in a file. Its first bytes tell an archive or a compressed file, never its name."""

import io
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from consumer.documents.decompress import PIECE, Decompressor, too_large
from consumer.documents.document import Document
from consumer.errors import Rejection
from consumer.files.source import FAULTS, Source, cause_of
from consumer.files.walk import File, Problem, name_of

_WARC_STARTS = tuple(b"WARC/%s%s" % (v, end) for v in (b"1.0", b"1.1", b"0.17", b"0.18") for end in (b"\r\n", b"\n"))
_ARC_START = b"filedesc://"
_HTTP_CODINGS = ("gzip", "zstd")  # these are undone as the document is read, by the service too


class Found(Struct):
    """A document, and where it was found."""

    file: File
    number: int | None
    """Its place among an archive's documents, from 1."""
    document: Document
    position: int
    """About how much of the file has been read with it."""
    source: Source | None = None
    """The open file, if all of it is this document."""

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
    with Source(file) as source:
        if not source.start.startswith((*_WARC_STARTS, _ARC_START)):
            source.refuse_containers()
            coding = source.compression if source.compression in _HTTP_CODINGS else None
            body = source.raw() if source.compression == coding else _decompressed(source)
            yield Found(file, None, Document(body, content_type, coding), file.size or 0, source)
            return
        from consumer.files.archive import documents_in_archive

        format = "arc" if source.start.startswith(_ARC_START) else "warc"
        if format == "arc" and not source.start.partition(b"\n")[2].startswith(b"1 "):
            raise OSError("of ARC archives, only version 1 is read")
        for number, document in enumerate(documents_in_archive(source.plain(), format), 1):
            document.content_type = document.content_type or content_type
            yield Found(file, number, document, source.position)


def _decompressed(source: Source) -> Iterator[bytes]:
    yield from iter(partial(source.plain().read, PIECE), b"")


def result_of[T](work: Callable[[Found], T], found: Found) -> T | Problem:
    try:
        return work(found)
    except Rejection as why:
        return Problem(found.file.path, why.detail, found.number)


def results_of[T](
    work: Callable[[Found], T], file: File, content_type: str | None
) -> Iterator[tuple[T | Problem, int]]:
    """What `work` makes of each document or why it could not, with how many more of the file's bytes are done."""
    done = 0
    try:
        for found in documents_in(file, content_type):
            yield result_of(work, found), found.position - done
            done = found.position
    except FAULTS as error:
        yield Problem(file.path, cause_of(error)), max((file.size or 0) - done, 0)
