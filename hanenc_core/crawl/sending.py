"""Makes the records that carry a document, and publishes them."""

import io
import uuid
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import IO, Any, NamedTuple

from hanenc_core.crawl.headers import (
    CHUNK_INDEX,
    CHUNK_LAST,
    CONTENT_ENCODING,
    CONTENT_TYPE,
    DOC_ID,
    HTTP_STATUS,
    MAX_TEXT_BYTES,
    SOURCE,
    URL,
    Chunk,
    Header,
)

CHUNK_BYTES = 512 << 10
"""With its headers, a chunk of this size fits the default limits of brokers and clients."""

Value = str | bytes | int | None


class Record(NamedTuple):
    key: bytes
    value: bytes
    headers: list[Header]


def records(
    body: bytes | IO[bytes],
    *,
    doc_id: Value = None,
    url: Value = None,
    source: Value = None,
    content_type: Value = None,
    content_encoding: Value = None,
    http_status: int | None = None,
    headers: Mapping[str, Value] | None = None,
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
    own = {name.lower(): value for name, value in (headers or {}).items()}
    if taken := own.keys() & {DOC_ID, CHUNK_INDEX, CHUNK_LAST}:
        raise ValueError(f"the header {min(taken)} belongs to the chunk format, and can't be given in `headers`")
    key = _encoded(doc_id or uuid.uuid4().hex)
    given = {URL: url, SOURCE: source, CONTENT_TYPE: content_type, CONTENT_ENCODING: content_encoding}
    own |= {name: value for name, value in given.items() if value}
    own |= {HTTP_STATUS: str(int(http_status))} if http_status else {}
    about = [(name, _encoded(value)[:MAX_TEXT_BYTES]) for name, value in own.items() if value is not None]
    file = io.BytesIO(body) if isinstance(body, bytes | bytearray | memoryview) else body
    return (Record(key, *record) for record in split(file, key.decode("utf-8", "backslashreplace"), about, chunk_bytes))


async def send(producer: Any, topic: str, body: bytes | IO[bytes], **details: Any) -> str:
    """Publish one document with a started `AIOKafkaProducer`, and give the `id` that its verdict will have.

    `details` are those of `records`. It returns once the broker has every record; run many at once for speed.
    """
    places = [
        await producer.send_and_wait(topic, value, key, headers=headers)
        for key, value, headers in records(body, **details)
    ]
    return f"{topic}:{places[0].partition}:{places[0].offset}"


def split(
    file: IO[bytes], doc_id: str, headers: Sequence[Header] = (), chunk_bytes: int = CHUNK_BYTES
) -> Iterator[tuple[bytes, list[Header]]]:
    """The value and headers of each record that carries a document. Send them in order, under one key."""
    value = file.read(chunk_bytes)
    for number in count():
        following = file.read(chunk_bytes)
        if number == 0 and not following:
            yield value, [(DOC_ID, doc_id.encode()), *headers]
        else:
            yield value, [*Chunk(doc_id, number, last=not following).headers(), *(() if number else headers)]
        if not following:
            return
        value = following


def _encoded(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode("utf-8", "backslashreplace")
