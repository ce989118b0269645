"""Documents in WARC records."""

import io
import logging
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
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

MAX_HEADER_BYTES = 1 << 20
_MAX_STEPS_FOR_A_PIECE = 16  # data that does not compress at all takes four
_MAX_STATUS_LINE = 4096
_STATUS_LINE = re.compile(rb"\s*(?:HTTP\S*|ICY) +[0-9]{3}|HTTP/", re.IGNORECASE)
_HTTP_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,15})[ \t]*(?:;.*)?\r?\n")


@cache
def _loader() -> ArcWarcRecordLoader:
    logging.getLogger("warcio").setLevel(logging.CRITICAL)  # its warnings quote the input
    return ArcWarcRecordLoader(verify_http=False)


def read_record(stream: Any, first_line: bytes | None, format: str) -> tuple[ArcWarcRecord, bytes]:
    """A record that is read up to its body, and what was read of that. Raises `Rejection` or `ArchiveLoadFailed`.

    warcio would take `100 Continue` for the response, and the text of one without headers for headers.
    """
    record = _loader().parse_record_stream(stream, first_line, known_format=format, no_record_parse=True)
    if record.rec_type != "response":
        return record, b""
    if not (url := record.rec_headers.get_header("WARC-Target-URI")):
        raise Rejection(Reason.BAD_WARC, "a WARC response has no WARC-Target-URI")
    while url.lower().startswith(("http:", "https:")) and (line := record.raw_stream.readline(_MAX_STATUS_LINE)):
        if not _STATUS_LINE.match(line):
            if line.isspace():
                continue
            return record, line
        record.http_headers = _loader().http_parser.parse(record.raw_stream, line)
        if not record.http_headers.get_statuscode().startswith("1"):
            break
    return record, b""


def document_of(record: ArcWarcRecord, start: bytes) -> Document:
    """The document in what `read_record` gave. Its body is read from the record's stream, and is still compressed."""
    if record.rec_type not in DOCUMENT_TYPES:
        raise Rejection(Reason.NOT_A_DOCUMENT, f"the WARC record's type is none of {', '.join(DOCUMENT_TYPES)}")
    http, stream = record.http_headers, record.raw_stream
    # A header may take several lines, and the transfer's codings are put on after the content's.
    codings = [*_values(http, CONTENT_ENCODING), *_values(http, "transfer-encoding")]
    is_chunked = "chunked" in codings
    return Document(
        body=_without_http_chunks(stream) if is_chunked else chain([start] if start else [], _pieces(stream)),
        content_type=http.get_header(CONTENT_TYPE) if http else None if start else record.content_type,
        content_encoding=", ".join(coding for coding in codings if coding != "chunked") or None,
        url=record.rec_headers.get_header("WARC-Target-URI"),
        doc_id=record.rec_headers.get_header("WARC-Record-ID"),
        http_status=read_status(http.get_statuscode()) if http else None,
        look_up=partial(_look_up, http, record.rec_headers),  # no closure, since documents are pickled for workers
    )


def _values(http: StatusAndHeaders | None, name: str) -> list[str]:
    lines = [value for own_name, value in http.headers if own_name.lower() == name] if http else []
    return ",".join(lines).lower().replace(",", " ").split()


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
    unzipped = _Unzipped(value, max_bytes + MAX_HEADER_BYTES)
    stream = io.BufferedReader(unzipped)
    try:
        record, start = read_record(stream, None, "warc")
    except ArchiveLoadFailed, EOFError:
        raise Rejection(Reason.BAD_WARC, "the value does not start with a WARC record") from None
    if not record.rec_type:
        raise Rejection(Reason.BAD_WARC, "the value does not start with a WARC record that has a WARC-Type")
    unzipped.in_headers = False
    document = document_of(record, start)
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
        if self.in_headers and self.tell() > MAX_HEADER_BYTES:
            raise Rejection(Reason.BAD_WARC, f"the WARC record's headers pass {MAX_HEADER_BYTES} bytes")
        return super().readinto(buffer)
