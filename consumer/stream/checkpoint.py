"""What a commit stores beside its offset, so that the partition's next owner repeats no verdict and invents none.

The offset stays at the first chunk of the oldest unfinished document, so the next owner reads again records that
already have their verdicts. The checkpoint tells it which of them to work on.
"""

import base64
import zlib
from itertools import accumulate, pairwise

import msgspec
from msgspec import Struct, structs

from consumer.stream.epochs import Epochs

_PREFIX = "hanenc/1:"  # fields may be added at the end: a reader skips those that it does not know


class Checkpoint(Struct, frozen=True, array_like=True):
    offset: int
    """Where to read from."""
    read_to: int = 0
    """Every record before this was read. It has its verdict, unless it is part of an unfinished document."""
    unfinished: tuple[int, ...] = ()
    """The offsets, in order, at which the unfinished documents start."""
    listed_to: int = 0
    """That list is complete up to here. It is `read_to`, unless the list was too long to store."""
    closed: tuple[tuple[bytes, bytes], ...] = ()
    """The latest entries of `Partition.closed`, oldest first."""
    topic_id: str = ""
    """With the epochs, it tells whether the log is still the one that was read. Empty if it is not known."""
    epochs: Epochs = ()
    spent: tuple[tuple[int, int], ...] = ()
    """The first offset of each slow document without a verdict, and the tenths of a second spent on it so far."""

    def metadata(self, room: int) -> str:
        """As text of at most `room` characters. What has to be left out costs repeated verdicts, never lost ones."""
        if not (self.unfinished or self.closed or self.topic_id or self.epochs or self.spent):
            return ""
        gaps = tuple(after - before for before, after in pairwise((self.offset, *self.unfinished)))
        packed = zlib.compress(msgspec.msgpack.encode(structs.replace(self, unfinished=gaps)), 1)
        text = _PREFIX + base64.b64encode(packed).decode()
        return text if len(text) <= room else self._shortened().metadata(room)

    def _shortened(self) -> Checkpoint:
        if not (self.unfinished or self.closed):
            return Checkpoint(self.offset)
        if len(self.closed) > 16 or not self.unfinished:
            return structs.replace(self, closed=self.closed[len(self.closed) // 2 + 1 :])
        kept = len(self.unfinished) * 3 // 4
        return structs.replace(self, unfinished=self.unfinished[:kept], listed_to=self.unfinished[kept])

    @classmethod
    def restore(cls, offset: int, metadata: str | None) -> Checkpoint:
        """From a commit. Metadata that another program wrote, or that belongs to another offset, is ignored."""
        if not metadata or not metadata.startswith(_PREFIX):
            return cls(offset)
        try:
            stored = msgspec.msgpack.decode(zlib.decompress(base64.b64decode(metadata.removeprefix(_PREFIX))), type=cls)
        except ValueError, zlib.error, msgspec.DecodeError:
            return cls(offset)
        if stored.offset != offset:
            return cls(offset)
        return structs.replace(stored, unfinished=tuple(accumulate(stored.unfinished, initial=offset))[1:])
