"""For crawler authors: a fetched document as the Kafka records that hanenc reads."""

import io
import uuid
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from consumer.documents.headers import CONTENT_ENCODING, CONTENT_TYPE, MAX_TEXT_BYTES, SOURCE, URL, Header
from consumer.documents.split import CHUNK_BYTES, split

__all__ = ["Record", "records", "send"]


class Record(NamedTuple):
    key: bytes
    value: bytes
    headers: list[Header]


def records(
    body: bytes | IO[bytes],
    *,
    doc_id: str | None = None,
    url: str | None = None,
    source: str | None = None,
    content_type: str | None = None,
    content_encoding: str | None = None,
    chunk_bytes: int = CHUNK_BYTES,
) -> Iterator[Record]:
    """The records that carry one document: one, or several if it is large. Produce them in order, with any client.

    `body` is the bytes as the web server sent them, or a binary file of them. `doc_id` is also the key, which keeps
    the chunks on one partition. It defaults to a random one, so that two fetches of one URL can't mix.
    """
    if isinstance(body, str | io.TextIOBase):
        raise TypeError("the body must be bytes as they were fetched: a wrong decoding can't be undone")
    if chunk_bytes < 1:
        raise ValueError("chunk_bytes must be at least 1")
    key = _encoded(doc_id or uuid.uuid4().hex)
    given = {URL: url, SOURCE: source, CONTENT_TYPE: content_type, CONTENT_ENCODING: content_encoding}
    headers = [(name, _encoded(value)[:MAX_TEXT_BYTES]) for name, value in given.items() if value]
    file = io.BytesIO(body) if isinstance(body, bytes | bytearray | memoryview) else body
    return (Record(key, *record) for record in split(file, key.decode(), headers, chunk_bytes))


async def send(producer: Any, topic: str, body: bytes | IO[bytes], **details: Any) -> str:
    """Publish one document with a started `AIOKafkaProducer`, and give the `id` that its verdict will have.

    `details` are those of `records`. It returns once the broker has every record; run many at once for speed.
    """
    places = [
        await producer.send_and_wait(topic, value, key, headers=headers)
        for key, value, headers in records(body, **details)
    ]
    return f"{topic}:{places[0].partition}:{places[0].offset}"


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
