"""Reads a record's headers, and names those that only hanenc writes."""

from collections.abc import Iterable, Mapping

from consumer.errors import Reason, Rejection
from hanenc_core.crawl.headers import CHUNK_INDEX, CHUNK_LAST, DOC_ID, MAX_TEXT_BYTES, Chunk, Header

VERDICT = "hanenc-verdict"
POINTER = "hanenc-pointer"
TEXT_FORM = "hanenc-text"
"""Marks a text that hanenc wrote, and says in which form."""

TEXT = slice(MAX_TEXT_BYTES)


def read_headers(headers: Iterable[Header]) -> dict[str, str]:
    """Headers as text, by lower-case name. The last of a name counts, and bytes that are not UTF-8 become `\\xNN`."""
    found = {}
    for name, value in headers:
        found[name.lower()] = value[TEXT].decode("utf-8", "backslashreplace") if value else ""
    return found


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


def read_status(text: str | None) -> int | None:
    """An HTTP status code, perhaps with its phrase after it."""
    code = (text or "").strip().partition(" ")[0]
    return int(code) if len(code) == 3 and code.isascii() and code.isdigit() else None
