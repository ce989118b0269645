"""The Kafka headers that hanenc reads and writes, and the chunk format that they carry."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from consumer.errors import Reason, Rejection

CONTENT_TYPE = "content-type"
CONTENT_ENCODING = "content-encoding"
URL = "url"
SOURCE = "source"
DOC_ID = "doc-id"
CHUNK_INDEX = "chunk-index"
CHUNK_LAST = "chunk-last"

# On quarantined records.
VERDICT = "hanenc-verdict"
POINTER = "hanenc-pointer"

Header = tuple[str, bytes | None]

MAX_TEXT_BYTES = 32 << 10
"""As much as a verdict can keep of any header: 8,192 characters of four bytes."""
TEXT = slice(MAX_TEXT_BYTES)


def read_headers(headers: Iterable[Header]) -> dict[str, str]:
    """Headers as text, by lower-case name. The last of a name counts, and bytes that are not UTF-8 become `\\xNN`."""
    found = {}
    for name, value in headers:
        found[name.lower()] = value[TEXT].decode("utf-8", "backslashreplace") if value else ""
    return found


class Chunk(NamedTuple):
    """A record's place in a document that spans several."""

    doc_id: str
    number: int
    last: bool

    def headers(self) -> list[Header]:
        place: list[Header] = [(DOC_ID, self.doc_id.encode()), (CHUNK_INDEX, b"%d" % self.number)]
        return [*place, (CHUNK_LAST, b"true")] if self.last else place


def read_chunk(headers: Mapping[str, str]) -> Chunk:
    """The place of a record that has a chunk header."""
    index = headers.get(CHUNK_INDEX, "").strip()
    if not (index.isascii() and index.isdigit() and len(index) <= 10):
        raise Rejection(Reason.BAD_CHUNK_HEADER, f"{CHUNK_INDEX} must be decimal text from 0, of at most 10 digits")
    last = headers.get(CHUNK_LAST, "").strip().lower()
    if last not in ("true", "false", ""):
        raise Rejection(Reason.BAD_CHUNK_HEADER, f"{CHUNK_LAST} must be true or false")
    if not headers.get(DOC_ID):
        raise Rejection(Reason.BAD_CHUNK_HEADER, f"a chunk needs a {DOC_ID} header")
    return Chunk(headers[DOC_ID], int(index), last == "true")
