"""A document as a crawler fetched it, whatever it came wrapped in."""

from collections.abc import Iterable

from msgspec import Struct


class Document(Struct):
    body: bytes | str | Iterable[bytes]
    """The bytes, whole or in pieces; or text that the crawler has already decoded."""
    content_type: str | None = None
    content_encoding: str | None = None
    url: str | None = None
    source: str | None = None
    doc_id: str | None = None
