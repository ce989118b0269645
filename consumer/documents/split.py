"""The sending side of the chunk format."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import IO

from consumer.documents.headers import DOC_ID, Chunk, Header

CHUNK_BYTES = 512 << 10
"""With its headers, a chunk of this size fits the default limits of brokers and clients."""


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
