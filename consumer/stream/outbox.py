"""Verdicts and quarantine copies on their way out."""

from collections.abc import Sequence
from dataclasses import dataclass

from consumer.documents.headers import POINTER, VERDICT, Header
from consumer.stream.record import MAX_KEY_BYTES, Abridged, Record
from consumer.verdicts import Early, Final, Judged, Rejected, encode

Message = tuple[bytes | None, bytes | None, Sequence[Header], int, Early | Final]
"""Key, value and headers; the input partition, which places a message without a key; and the verdict."""

_NO_HEADERS: list[Header] = []
_QUARANTINED = ("garbled", "rejected")
_MAX_COPY_BYTES = 8 << 20
_COPIES_ON_THE_WAY = 5  # aiokafka's, of a message that it sends
_LONG_KEY_BYTES = 1024
_MESSAGE_BYTES = 1000  # a verdict's Python objects
_HEADER_BYTES = 150  # a header's


@dataclass
class Mail:
    """What is published together, and counted together once the broker has it."""

    verdicts: list[Message]
    quarantined: list[Message]
    judged: list[Judged]
    rejected: list[Rejected]
    ignored_chunks: int


class Outbox:
    def __init__(self, quarantine: bool) -> None:
        self._quarantine = quarantine
        self._empty()

    def _empty(self) -> None:
        self._verdicts: list[Message] = []
        self._quarantined: list[Message] = []
        self._judged: list[Judged] = []
        self._rejected: list[Rejected] = []
        self.ignored_chunks = 0
        self.memory = 0

    def __bool__(self) -> bool:
        return bool(self._verdicts or self.ignored_chunks)

    def add(self, verdict: Final, key: bytes | None, lane: int, whole: Record | None = None) -> None:
        """Add a final verdict. `whole` is the document's record, if it has only one."""
        message = self.publish(verdict, key, lane)
        if isinstance(verdict, Judged):
            self._judged.append(verdict)
        else:
            self._rejected.append(verdict)
        if self._quarantine and verdict.status in _QUARANTINED:
            copy: Message = message[0], None, [(VERDICT, message[1])], lane, verdict
            if whole and (memory := self.memory_to_copy(verdict, whole)):
                self._quarantined.append((copy[0], whole.value, [*whole.headers, *copy[2]], lane, verdict))
                self.memory += memory
            else:
                self._quarantined.append(as_pointer(copy))

    def memory_to_copy(self, verdict: Final, whole: Record) -> int:
        """What publishing the record's quarantine copy takes; 0 if it gets none."""
        if not self._quarantine or verdict.status not in _QUARANTINED or isinstance(whole, Abridged):
            return 0
        size = len(whole.value or b"") + sum(_HEADER_BYTES + len(name) + len(v or b"") for name, v in whole.headers)
        return 0 if size > _MAX_COPY_BYTES else _MESSAGE_BYTES + _COPIES_ON_THE_WAY * size

    def publish(self, verdict: Early | Final, key: bytes | None, lane: int) -> Message:
        """Only put a verdict on the output topic, which is all that an early one needs."""
        value, key_size = encode(verdict), len(key) if key else 0
        message: Message = key, value, _NO_HEADERS, lane, verdict
        if key_size > MAX_KEY_BYTES:
            message = keyed_by_uid(message)
        self._verdicts.append(message)
        self.memory += _MESSAGE_BYTES + 2 * len(value) + key_size
        return message

    def take(self) -> Mail:
        mail = Mail(self._verdicts, self._quarantined, self._judged, self._rejected, self.ignored_chunks)
        self._empty()
        return mail


def as_pointer(copy: Message) -> Message:
    """A quarantine record that names its document's first record in place of holding it."""
    key, _, headers, lane, verdict = copy
    return key, b"", [(POINTER, verdict.id.encode()), headers[-1]], lane, verdict


def lighter(message: Message) -> Message | None:
    """What to publish in place of a message that is too large even alone; None if nothing is left to give up."""
    key, _, headers, _, _ = message
    if headers and (pointer := as_pointer(message)) != message:
        return pointer
    return keyed_by_uid(message) if key and len(key) > _LONG_KEY_BYTES else None


def keyed_by_uid(message: Message) -> Message:
    """Not by `id`: a compacted topic keeps one message for each key."""
    _, value, headers, lane, verdict = message
    return str(verdict.uid).encode(), value, headers, lane, verdict
