"""A Kafka record, as far as judging needs one."""

from collections.abc import Sequence

from msgspec import Struct

from consumer.errors import Reason, Rejection
from hanenc_core.crawl.headers import Header

MAX_KEY_BYTES = 1 << 20
"""A longer key is not copied to the verdict's record."""

NO_TIMESTAMP = -1


class Record(Struct):
    """aiokafka's compiled records have the same attributes, and stand in for these."""

    offset: int
    timestamp: int | None
    """None in the oldest message format."""
    key: bytes | None
    value: bytes | None
    headers: Sequence[Header]


class Abridged(Record):
    """A record of which some part was too large to hold."""

    fault: Rejection | None = None
    """Why it has no value. None if only its key or a header was cut."""


def value_of(record: Record) -> bytes:
    """Raises `Rejection` if it has none."""
    if isinstance(record, Abridged) and record.fault:
        raise record.fault
    if record.value is None:
        raise Rejection(Reason.NULL_VALUE, "the record has no value")
    return record.value
