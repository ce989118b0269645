"""Messages on their way out."""

from dataclasses import dataclass

from consumer.documents.texts import memory_of
from consumer.settings import Topics
from consumer.stream.message import Message
from consumer.stream.outputs import OUTPUTS, QUARANTINE, VERDICTS, Output
from consumer.stream.quarantine import copy_of, size_of_copy
from consumer.stream.record import MAX_KEY_BYTES, Record
from consumer.verdicts import Early, Final, Judged, Rejected, encode
from hanenc_core.crawl.headers import Header

_NO_HEADERS: list[Header] = []
_MESSAGE_BYTES = 1000  # a message's and its verdict's Python objects


@dataclass
class Mail:
    """What is published together, and counted together once the broker has it."""

    messages: dict[Output, list[Message]]
    judged: list[Judged]
    rejected: list[Rejected]
    ignored_chunks: int = 0

    def __bool__(self) -> bool:
        return bool(self.ignored_chunks) or any(self.messages.values())


class Outbox:
    def __init__(self, topics: Topics) -> None:
        self._quarantined = topics.quarantined
        self._empty()

    def _empty(self) -> None:
        self.mail = Mail({output: [] for output in OUTPUTS}, [], [])
        self._verdicts = self.mail.messages[VERDICTS]
        self.memory = 0

    def add(self, verdict: Final, key: bytes | None, input_partition: int, whole: Record | None = None) -> None:
        """Add a final verdict. `whole` is the document's record, if it has only one."""
        message = self.announce(verdict, key, input_partition)
        if isinstance(verdict, Judged):
            self.mail.judged.append(verdict)
        else:
            self.mail.rejected.append(verdict)
        if verdict.status in self._quarantined:
            self.put(QUARANTINE, copy_of(message, whole))

    def announce(self, verdict: Early | Final, key: bytes | None, input_partition: int) -> Message:
        """Only put a verdict on the output topic, which is all that an early one needs. It is `put`, made quick."""
        value, key_size = encode(verdict), len(key) if key else 0
        message = Message(key, value, _NO_HEADERS, input_partition, verdict)
        if key_size > MAX_KEY_BYTES:
            message.key_by_uid()
        self._verdicts.append(message)
        self.memory += _MESSAGE_BYTES + VERDICTS.copies * len(value) + key_size
        return message

    def put(self, output: Output, message: Message) -> None:
        self.mail.messages[output].append(message)
        size = len(message.key or b"") + len(message.value or b"") + memory_of(message.headers)
        self.memory += _MESSAGE_BYTES + output.copies * size

    def memory_to_copy(self, verdict: Final, whole: Record) -> int:
        """What publishing the record's quarantine copy takes; 0 if it gets none."""
        return QUARANTINE.copies * size_of_copy(whole) if verdict.status in self._quarantined else 0

    def take(self) -> Mail:
        mail = self.mail
        self._empty()
        return mail
