"""Documents in WARC records."""

import io
import logging
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import IO, Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeaders

from consumer.documents.decompress import PIECE, Decompressor
from consumer.documents.document import Document
from consumer.documents.headers import read_status
from consumer.documents.pieces import PieceFile
from consumer.errors import Reason, Rejection
from hanenc_core.crawl.headers import CONTENT_ENCODING, CONTENT_TYPE

DOCUMENT_TYPES = ("response", "resource", "conversion")
"""The WARC record types that hold a document."""

_MAX_HEADER_BYTES = 1 << 20
_MAX_STEPS_FOR_A_PIECE = 16  # data that does not compress at all takes four
_HTTP_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,15})[ \t]*(?:;.*)?\r?\n")


@cache
def record_loader() -> ArcWarcRecordLoader:
    logging.getLogger("warcio").setLevel(logging.CRITICAL)  # its warnings quote the input
    return ArcWarcRecordLoader(verify_http=False)


def document_of(record: ArcWarcRecord) -> Document:
    """The document in a warcio record. Its body is read from the record's stream, and is still compressed."""
    if record.rec_type not in DOCUMENT_TYPES:
        raise Rejection(Reason.NOT_A_DOCUMENT, f"the WARC record's type is none of {', '.join(DOCUMENT_TYPES)}")
    http, stream = record.http_headers, record.raw_stream
    chunked = http and "chunked" in http.get_header("transfer-encoding", "").lower()
    return Document(
        body=_without_http_chunks(stream) if chunked else _pieces(stream),
        content_type=http.get_header(CONTENT_TYPE) if http else record.content_type,
        content_encoding=http.get_header(CONTENT_ENCODING) if http else None,
        url=record.rec_headers.get_header("WARC-Target-URI"),
        doc_id=record.rec_headers.get_header("WARC-Record-ID"),
        http_status=read_status(http.get_statuscode()) if http else None,
        look_up=partial(_look_up, http, record.rec_headers),  # no closure, since documents are pickled for workers
    )


def _look_up(http: StatusAndHeaders | None, warc: StatusAndHeaders, names: tuple[str, ...]) -> dict[str, str | None]:
    return {name: (http and http.get_header(name)) or warc.get_header(name) for name in names}


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, PIECE), b"")


def _without_http_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """warcio's own reader holds a whole HTTP chunk, which may be as large as the document."""
    while header := _HTTP_CHUNK_SIZE.fullmatch(line := stream.readline(256)):
        if not (left := int(header[1], 16)):
            return
        while left and (piece := stream.read(min(left, PIECE))):
            left -= len(piece)
            yield piece
        stream.readline(2)
    # Many crawlers store the body already joined, and keep the header.
    yield line
    yield from _pieces(stream)


def read_warc(value: bytes, max_bytes: int) -> Document:
    """The document in a message that holds one WARC record, gzipped or not."""
    unzipped = _Unzipped(value, max_bytes + _MAX_HEADER_BYTES)
    stream = io.BufferedReader(unzipped)
    try:
        record = record_loader().parse_record_stream(stream, known_format="warc")
    except (ArchiveLoadFailed, EOFError):
        raise Rejection(Reason.BAD_WARC, "the value does not start with a WARC record") from None
    except AttributeError:  # how warcio meets a response without a URI
        raise Rejection(Reason.BAD_WARC, "the WARC record has no WARC-Target-URI") from None
    if not record.rec_type:
        raise Rejection(Reason.BAD_WARC, "the value does not start with a WARC record that has a WARC-Type")
    unzipped.in_headers = False
    document = document_of(record)
    assert isinstance(document.body, Iterator)
    document.body = _only_body(document.body, record, stream)
    document.wrapper_memory = lambda: unzipped.decompressor.memory
    return document


def _only_body(body: Iterator[bytes], record: ArcWarcRecord, stream: io.BufferedIOBase) -> Iterator[bytes]:
    """The body, and then a check that no second record would go without a verdict."""
    yield from body
    while record.raw_stream.read(PIECE):
        yield b""
    if stream.read(1024).strip():
        raise Rejection(Reason.BAD_WARC, "data follows the WARC record: send one a message, with its Content-Length")


def _dense(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """warcio's reads can't pause, so each must be short. Refuse compressed data that gives next to nothing."""
    size = steps = 0
    for piece in pieces:
        size, steps = size + len(piece), steps + (not piece)  # an empty piece ends each step of input
        if size >= PIECE:
            size = steps = 0
        elif steps > _MAX_STEPS_FOR_A_PIECE:
            raise Rejection(Reason.BAD_WARC, "the WARC record's gzip data is mostly padding")
        yield piece


class _Unzipped(PieceFile):
    """The message as a file. warcio would unzip it too, but would read a header line of any length."""

    def __init__(self, value: bytes, max_bytes: int) -> None:
        self.decompressor = Decompressor("gzip", max_bytes)
        self.in_headers = True
        super().__init__(_dense(self.decompressor.feed(value, last=True)))

    def readinto(self, buffer: Any) -> int:
        if self.in_headers and self.tell() > _MAX_HEADER_BYTES:
            raise Rejection(Reason.BAD_WARC, f"the WARC record's headers pass {_MAX_HEADER_BYTES} bytes")
        return super().readinto(buffer)
