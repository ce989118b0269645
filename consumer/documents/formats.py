"""The input formats: how a record's value and headers become a document."""

from collections.abc import Mapping

from consumer.documents.document import Document
from consumer.documents.envelope import read_envelope
from consumer.documents.headers import TEXT_FORM
from consumer.documents.steps import Steps
from consumer.settings import Format
from hanenc_core.crawl.headers import CONTENT_ENCODING, CONTENT_TYPE


def read_document(value: bytes, headers: Mapping[str, str], format: Format, max_bytes: int) -> Steps[Document]:
    """The document in one record. Around JSON or WARC, the record's own content headers describe the wrapper."""
    if is_raw(headers, format):
        return read_raw(value, headers)
    if format.input_format == "warc":
        from consumer.documents.warc import read_warc  # its library takes 3 MB, which other formats need not pay

        return read_warc(value, max_bytes)
    return (yield from read_envelope(value, format))


def read_raw(value: bytes, headers: Mapping[str, str]) -> Document:
    form = headers.get(TEXT_FORM)
    return Document(value, headers.get(CONTENT_TYPE), headers.get(CONTENT_ENCODING), decoded=bool(form), text_form=form)


def is_raw(headers: Mapping[str, str], format: Format) -> bool:
    """A text that hanenc wrote has no wrapper, whatever the crawlers' records have."""
    return format.input_format == "raw" or TEXT_FORM in headers
