"""The Kafka headers in which a crawler says what it fetched, and the chunk format that they carry."""

from typing import NamedTuple

CONTENT_TYPE = "content-type"
CONTENT_ENCODING = "content-encoding"
HTTP_STATUS = "http-status"
URL = "url"
SOURCE = "source"
DOC_ID = "doc-id"
CHUNK_INDEX = "chunk-index"
CHUNK_LAST = "chunk-last"

Header = tuple[str, bytes | None]

MAX_TEXT_BYTES = 32 << 10
"""As much as a verdict can keep of any header: 8,192 characters of four bytes."""


class Chunk(NamedTuple):
    """A record's place in a document that spans several."""

    doc_id: str
    number: int
    last: bool

    def headers(self) -> list[Header]:
        place: list[Header] = [(DOC_ID, self.doc_id.encode()), (CHUNK_INDEX, b"%d" % self.number)]
        return [*place, (CHUNK_LAST, b"true")] if self.last else place
