"""A Kafka record, as far as judging needs one."""

from collections.abc import Sequence

from msgspec import Struct

from consumer.documents.headers import Header


class Record(Struct):
    """aiokafka's compiled records have the same attributes, and stand in for these."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[Header]
