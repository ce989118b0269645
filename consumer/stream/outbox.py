"""Verdicts and quarantine copies on their way out."""

from collections.abc import Sequence
from dataclasses import dataclass

from consumer.documents.headers import POINTER, VERDICT, Header
from consumer.stream.record import Record
from consumer.verdicts import Early, Final, Judged, Rejected, encode

Message = tuple[bytes | None, bytes | None, Sequence[Header], int, str]
"""Key, value and headers; the input partition, which places a message without a key; and the verdict's id."""

_MAX_COPY_BYTES = 8 << 20
_LONG_KEY_BYTES = 1024
_MESSAGE_BYTES = 1000  # a verdict's Python objects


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
        value = encode(verdict)
        self._verdicts.append((key, value, [], lane, verdict.id))
        self.memory += _MESSAGE_BYTES + 2 * len(value) + (len(key) if key else 0)
        if isinstance(verdict, Judged):
            self._judged.append(verdict)
        else:
            self._rejected.append(verdict)
        if self._quarantine and verdict.status in ("garbled", "rejected"):
            self._add_copy((key, None, [(VERDICT, value)], lane, verdict.id), whole)

    def add_early(self, verdict: Early, key: bytes | None, lane: int) -> None:
        value = encode(verdict)
        self._verdicts.append((key, value, [], lane, verdict.id))
        self.memory += _MESSAGE_BYTES + len(value)

    def take(self) -> Mail:
        mail = Mail(self._verdicts, self._quarantined, self._judged, self._rejected, self.ignored_chunks)
        self._empty()
        return mail

    def _add_copy(self, bare: Message, whole: Record | None) -> None:
        key, _, verdict_header, lane, id = bare
        size = len(whole.value or b"") + sum(len(value or b"") for _, value in whole.headers) if whole else 0
        if whole is None or size > _MAX_COPY_BYTES:
            self._quarantined.append(as_pointer(bare))
        else:
            self._quarantined.append((key, whole.value, [*whole.headers, *verdict_header], lane, id))
            self.memory += size


def as_pointer(copy: Message) -> Message:
    """A quarantine record that names its document's first record in place of holding it."""
    key, _, headers, lane, id = copy
    return key, b"", [(POINTER, id.encode()), headers[-1]], lane, id


def lighter(message: Message) -> Message | None:
    """What to publish in place of a message that is too large even alone; None if nothing is left to give up."""
    key, _, headers, _, _ = message
    if headers and (pointer := as_pointer(message)) != message:
        return pointer
    return keyed_by_id(message) if key and len(key) > _LONG_KEY_BYTES else None


def keyed_by_id(message: Message) -> Message:
    _, value, headers, lane, id = message
    return id.encode(), value, headers, lane, id
