"""The input formats: how a record's value and headers become a document."""

from collections.abc import Mapping

from consumer.documents.document import Document
from consumer.documents.envelope import read_envelope
from consumer.documents.headers import CONTENT_ENCODING, CONTENT_TYPE
from consumer.documents.steps import Steps
from consumer.documents.warc import read_warc
from consumer.settings import Format


def read_document(value: bytes, headers: Mapping[str, str], format: Format, max_bytes: int) -> Steps[Document]:
    """The document in one record. Around JSON or WARC, the record's own content headers describe the wrapper."""
    if format.input_format == "raw":
        return read_raw(value, headers)
    if format.input_format == "warc":
        return read_warc(value, max_bytes)
    return (yield from read_envelope(value, format))


def read_raw(value: bytes, headers: Mapping[str, str]) -> Document:
    return Document(value, headers.get(CONTENT_TYPE), headers.get(CONTENT_ENCODING))
