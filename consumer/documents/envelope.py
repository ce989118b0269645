"""Documents wrapped in JSON, as scrapy-cluster and most home-made crawlers send them."""

import codecs

import msgspec
import pybase64

from consumer.documents.document import Document
from consumer.documents.headers import CONTENT_ENCODING, CONTENT_TYPE
from consumer.errors import Reason, Rejection
from consumer.settings import Format


def read_envelope(value: bytes, format: Format) -> Document:
    try:
        envelope = msgspec.json.decode(value.removeprefix(codecs.BOM_UTF8), type=dict)
    except UnicodeDecodeError:
        raise Rejection(Reason.BAD_ENVELOPE, "the JSON is not UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Rejection(Reason.BAD_ENVELOPE, f"the value is not a JSON object: {error}") from None

    body = _field(envelope, format.body_field)
    if not isinstance(body, str):
        raise Rejection(Reason.BAD_ENVELOPE, f"the JSON has no string in {format.body_field!r} (--body-field)")
    headers = _field(envelope, format.headers_field)
    http = {name.lower(): value for name, value in headers.items()} if isinstance(headers, dict) else {}
    return Document(
        body=_from_base64(body) if format.input_format == "json-base64" else body,
        content_type=_text(_field(envelope, format.content_type_field)) or _text(http.get(CONTENT_TYPE)),
        content_encoding=_text(http.get(CONTENT_ENCODING)),
        url=_text(_field(envelope, format.url_field)),
        source=_text(_field(envelope, format.source_field)),
        doc_id=_text(_field(envelope, format.doc_id_field)),
    )


def _field(value: object, path: str) -> object:
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    outer, dot, inner = path.partition(".")
    return _field(value.get(outer), inner) if dot else None


def _text(value: object) -> str | None:
    """A string or number as text. A list is a repeated HTTP header, and is joined as HTTP joins it."""
    if isinstance(value, list):
        return ", ".join(item for item in value if isinstance(item, str))
    return str(value) if isinstance(value, str | int) else None


def _from_base64(body: str) -> bytes:
    try:
        # Strict, or text would pass as base64 with its punctuation dropped. MIME encoders break lines.
        return pybase64.b64decode(body.replace("\n", "").replace("\r", ""), validate=True)
    except ValueError:
        raise Rejection(Reason.BAD_ENVELOPE, "the body is not base64; for text, use --input-format json-text") from None
