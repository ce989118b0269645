"""A document as a crawler fetched it, whatever it came wrapped in."""

from collections.abc import Callable, Iterable

from msgspec import Struct


class Document(Struct):
    body: bytes | Iterable[bytes]
    """The bytes, whole or in pieces."""
    content_type: str | None = None
    content_encoding: str | None = None
    url: str | None = None
    source: str | None = None
    doc_id: str | None = None
    decoded: bool = False
    """Whether the crawler had decoded it already. The body is then that text in UTF-8."""
    http_status: int | None = None
    text_form: str | None = None
    """Set if it is a text that hanenc wrote."""
    look_up: Callable[[tuple[str, ...]], dict[str, str | None]] = dict.fromkeys
    """Gives the HTTP headers of these names, or else the fields of its wrapper."""
    wrapper_memory: Callable[[], int] = int
    """Gives the bytes of memory that unwrapping the body holds at the moment."""
