"""The JSON records that hanenc publishes, one class for each shape."""

import re
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from consumer.errors import Reason, Rejection
from hanenc_core import Detection, Span, Verdict
from hanenc_core.content_type import media_type

SCHEMA = 1

# With these cuts a verdict fits any topic, whatever the headers held.
MAX_URL = 8192
MAX_DOC_ID = 1024
MAX_COPIED = 1024
MAX_SOURCE = 253  # the longest host name

_HOST = re.compile(r"\s*(?:[A-Za-z][A-Za-z0-9+.-]*:)?//(?:[^/?#]*@)?(\[[^]/]*]|[^/?#:]*)").match

encode = msgspec.json.Encoder().encode
encode_lines = msgspec.json.Encoder().encode_lines


class Origin(Struct, gc=False):
    """Which document a verdict is about."""

    id: str
    doc_id: str | None
    source: str
    url: str | None
    timestamp: int
    uid: str | None = None
    """Unlike `id`, it is never used again after a log is cut or a topic recreated. Files have none."""
    http_status: int | UnsetType = UNSET
    headers: dict[str, str] | UnsetType = UNSET


def make_origin(
    id: str,
    timestamp: int,
    doc_id: str | None,
    source: str | None,
    url: str | None,
    default_source: str,
    uid: str | None = None,
) -> Origin:
    """Bound the crawler's text, and name the feed: as given, else by the URL's host, else by the default."""
    if url:
        url = url[:MAX_URL]
        if not source and (host := _HOST(url)):
            source = host[1].lower()
    source = source[:MAX_SOURCE] if source else default_source
    if not source.isprintable():
        source = "".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in source)
    return Origin(id, doc_id and doc_id[:MAX_DOC_ID], source, url, timestamp, uid)


class _Record(Struct, gc=False):
    schema: int
    id: str
    uid: str | None
    final: bool
    doc_id: str | None
    source: str
    url: str | None
    timestamp: int
    model: str


class Early(_Record, gc=False):
    """A chunked document's encoding, while its later chunks are still to come."""

    encoding: str | None
    confidence: float
    stage: str
    decided_at: int


class Judged(Early, gc=False):
    """A final verdict. The fields that need a full read are None under `--depth encoding`."""

    status: str
    size: int | None
    declared: str | None = None
    mislabelled: bool | None = None
    language: str | None = None
    garbled_ratio: float | None = None
    spans: tuple[Span, ...] | None = None
    lost_ratio: float | None = None
    http_status: int | UnsetType = UNSET
    headers: dict[str, str] | UnsetType = UNSET
    media_type: str | UnsetType = UNSET
    """What a binary or empty document was served as."""


class Rejected(_Record, gc=False):
    """The final verdict on a document that could not be judged."""

    status: str
    reason: Reason
    detail: str
    http_status: int | UnsetType = UNSET
    headers: dict[str, str] | UnsetType = UNSET


Final = Judged | Rejected

_decode_fields = msgspec.json.Decoder(dict[str, Any]).decode


def decode(value: bytes) -> Final | None:
    """A verdict that any release published; None for an early one. Raises `msgspec.DecodeError`."""
    fields = {"uid": None} | _decode_fields(value)
    if fields.get("final") is False:
        return None
    return msgspec.convert(fields, Rejected) if fields.get("status") == "rejected" else msgspec.convert(fields, Judged)


def main_kind(verdict: Final) -> str:
    """The kind of damage that covers the most bytes."""
    sizes: dict[str, int] = {}
    for span in getattr(verdict, "spans", None) or ():
        sizes[span.kind] = sizes.get(span.kind, 0) + span.end - span.start
    return max(sizes, key=sizes.__getitem__, default="unknown")


def served_as(verdict: Judged, content_type: str | None) -> Judged:
    """With the type of a document that has no text, which tells an image from a page that went wrong."""
    if verdict.encoding is None and content_type:
        verdict.media_type = media_type(content_type).essence[:MAX_SOURCE] or UNSET
    return verdict


# Fields are passed by position: these run once for each document, and keywords cost several times as much.
# fmt: off


def early(origin: Origin, model: str, found: Detection) -> Early:
    return Early(
        SCHEMA, origin.id, origin.uid, False, origin.doc_id, origin.source, origin.url, origin.timestamp, model,
        found.encoding, found.confidence, found.stage, found.decided_at,
    )


def judged(origin: Origin, model: str, found: Verdict) -> Judged:
    return Judged(
        SCHEMA, origin.id, origin.uid, True, origin.doc_id, origin.source, origin.url, origin.timestamp, model,
        found.encoding, found.confidence, found.stage, found.decided_at,
        found.status, found.size, found.declared, found.mislabelled, found.language, found.garbled_ratio, found.spans,
        found.lost_ratio, origin.http_status, origin.headers,
    )


def unchecked(origin: Origin, model: str, found: Detection | Verdict, size: int | None) -> Judged:
    """A final verdict on the encoding alone. Without an encoding, the stage is `binary` or `empty`."""
    return Judged(
        SCHEMA, origin.id, origin.uid, True, origin.doc_id, origin.source, origin.url, origin.timestamp, model,
        found.encoding, found.confidence, found.stage, found.decided_at,
        "unchecked" if found.encoding else found.stage, size, None, None, None, None, None, None,
        origin.http_status, origin.headers,
    )


def rejected(origin: Origin, model: str, why: Rejection) -> Rejected:
    return Rejected(
        SCHEMA, origin.id, origin.uid, True, origin.doc_id, origin.source, origin.url, origin.timestamp, model,
        "rejected", why.reason, why.detail, origin.http_status, origin.headers,
    )
