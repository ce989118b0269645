"""A record on its way out."""

from collections.abc import Sequence

from msgspec import Struct

from consumer.verdicts import Early, Final
from hanenc_core.crawl.headers import Header

_LONG_KEY_BYTES = 1024


class Message(Struct, gc=False):
    key: bytes | None
    value: bytes | None
    headers: list[Header]
    input_partition: int
    """The input partition, which places a message without a key."""
    verdict: Early | Final

    def key_by_uid(self) -> None:
        """Not by `id`: a compacted topic keeps one message for each key."""
        self.key = str(self.verdict.uid).encode()

    def lighter(self) -> Sequence[Message]:
        """What to publish in its place if it is too large even alone; nothing if nothing is left to give up."""
        if not self.key or len(self.key) <= _LONG_KEY_BYTES:
            return ()
        self.key_by_uid()
        return (self,)
