"""Documents wrapped in JSON, as scrapy-cluster and most home-made crawlers send them."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

import msgspec
import pybase64
from msgspec import Raw

from consumer.documents.codings import PIECE
from consumer.documents.document import Document
from consumer.documents.headers import read_status
from consumer.documents.json_fields import ERRORS, pick, standardised, starts_with, string_pieces
from consumer.documents.steps import Steps
from consumer.errors import Reason, Rejection
from consumer.settings import Format
from hanenc_core.crawl.headers import CONTENT_ENCODING, CONTENT_TYPE

_decode_members = msgspec.json.Decoder(dict[str, Raw]).decode


def read_envelope(value: bytes, format: Format) -> Steps[Document]:
    json = memoryview(value)[len(codecs.BOM_UTF8) :] if value.startswith(codecs.BOM_UTF8) else value
    try:
        with suppress(msgspec.DecodeError):
            return _document(json, format)
        copy = yield from standardised(json)
        document = _document(copy, format)
    except ERRORS as error:
        raise _broken(error) from None
    document.wrapper_memory = copy.__len__
    return document


def _broken(error: Exception) -> Rejection:
    return Rejection(Reason.BAD_ENVELOPE, f"the value is not a JSON object in UTF-8: {error}")


def _document(json: bytes | memoryview, format: Format) -> Document:
    fields = pick(json, format.fields)
    decoded = format.input_format == "json-text"
    http = _http_headers(fields.get(format.headers_field))
    return Document(
        body=_body(fields.get(format.body_field), format.body_field, _to_utf8 if decoded else _from_base64),
        content_type=_text(fields.get(format.content_type_field)) or _text(http.get(CONTENT_TYPE)),
        content_encoding=None if decoded else _text(http.get(CONTENT_ENCODING)),
        url=_text(fields.get(format.url_field)),
        source=_text(fields.get(format.source_field)),
        doc_id=_text(fields.get(format.doc_id_field)),
        decoded=decoded,
        http_status=read_status(_text(fields.get(format.status_field))),
        look_up=partial(_look_up, json, http),
    )


def _body(
    field: Raw | None, name: str, to_bytes: Callable[[Iterable[str]], Iterator[bytes]]
) -> bytes | Iterator[bytes]:
    if field is None or not starts_with(field, b'"'):
        return _missing(name)
    return b"".join(to_bytes([msgspec.json.decode(field)])) if len(field) <= PIECE else to_bytes(_pieces(field))


def _missing(name: str) -> Iterator[bytes]:
    """It fails only when it is read, so that the verdict still says which fetch it was."""
    yield b""
    raise Rejection(Reason.BAD_ENVELOPE, f"the JSON has no string in {name!r} (--body-field)")


def _look_up(json: bytes | memoryview, http: dict[str, Raw], names: tuple[str, ...]) -> dict[str, str | None]:
    try:
        fields = {} if all(name.lower() in http for name in names) else pick(json, names)
        return {name: _text(http.get(name.lower()) or fields.get(name)) for name in names}
    except ERRORS as error:
        raise _broken(error) from None


def _http_headers(field: Raw | None) -> dict[str, Raw]:
    if field is None or not starts_with(field, b"{"):
        return {}
    if len(field) > PIECE:
        raise Rejection(Reason.BAD_ENVELOPE, f"the HTTP headers (--headers-field) pass {PIECE} bytes")
    return {name.lower(): value for name, value in _decode_members(field).items()}


def _text(field: Raw | None) -> str | None:
    """A string's start or a number, as text. A list is a repeated HTTP header, and is joined as HTTP joins it."""
    if field is None:
        return None
    if len(field) > PIECE:
        return next(string_pieces(field)) if starts_with(field, b'"') else None
    value = msgspec.json.decode(field)
    if isinstance(value, list):
        return ", ".join(item for item in value if isinstance(item, str))
    return str(value) if isinstance(value, str | int) else None


def _pieces(body: Raw) -> Iterator[str]:
    try:
        yield from string_pieces(body)
    except ERRORS as error:
        raise _broken(error) from None


def _to_utf8(texts: Iterable[str]) -> Iterator[bytes]:
    return map(str.encode, texts)


def _from_base64(texts: Iterable[str]) -> Iterator[bytes]:
    not_base64 = Rejection(Reason.BAD_ENVELOPE, "the body is not base64; for text, use --input-format json-text")
    rest = ""
    for text in texts:
        text = rest + text.replace("\n", "").replace("\r", "")  # MIME encoders break lines
        whole = len(text) - len(text) % 4
        try:
            # Strict, or text would pass as base64 with its punctuation dropped.
            yield pybase64.b64decode(text[:whole], validate=True)
        except ValueError:
            raise not_base64 from None
        rest = text[whole:]
    if rest:
        raise not_base64
