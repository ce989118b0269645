"""The limits on unfinished documents: how many, how much memory, and how long."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

from consumer.errors import Reason, Rejection
from consumer.settings import Chunking
from consumer.stream.heap import make_room_for
from consumer.stream.partition import MAX_TICK, Partition

Name = tuple[Partition, bytes]


@dataclass(slots=True)
class _Wait:
    since: float
    memory: int
    log_end: int | None = None
    """The partition's end when the wait ran out. A chunk that came in time lies before it."""


class WaitingRoom:
    """The unfinished documents of all partitions, from the one that has waited longest for a chunk."""

    def __init__(self, limits: Chunking) -> None:
        self.limits = limits
        self._waits: OrderedDict[Name, _Wait] = OrderedDict()
        self.memory = 0

    def __len__(self) -> int:
        return len(self._waits)

    def enter(self, name: Name, memory: int) -> None:
        """Begin the wait for a document's next chunk."""
        self.leave(name)
        self._waits[name] = _Wait(name[0].clock + MAX_TICK, memory)  # the clock may be a tick behind
        self.memory += memory
        make_room_for(memory)

    def leave(self, name: Name) -> None:
        """Also while its chunk is being read, so that nothing rejects the document in the middle of that."""
        if wait := self._waits.pop(name, None):
            self.memory -= wait.memory

    def overflow(self) -> Iterator[tuple[Name, Rejection]]:
        """Documents to reject until the limits hold. The longest silent go first, being the likeliest abandoned."""
        count, memory = self.limits.max_unfinished, self.limits.max_unfinished_bytes
        while len(self) > count:
            self.leave(name := next(iter(self._waits)))
            yield name, Rejection(Reason.TOO_MANY_UNFINISHED, f"unfinished documents passed --max-unfinished ({count})")
        while self.memory > memory:
            # But one document with a huge window must not push out thousands of light ones.
            heavy = max(wait.memory for wait in self._waits.values()) // 2
            self.leave(name := next(name for name, wait in self._waits.items() if wait.memory >= heavy))
            detail = f"unfinished documents passed --max-unfinished-bytes ({memory} bytes)"
            yield name, Rejection(Reason.UNFINISHED_TOO_LARGE, detail)

    def overdue(self) -> list[tuple[Name, Rejection]]:
        """Documents whose next chunk was not in the log when their wait ran out, however late we read that far."""
        timeout = self.limits.chunk_timeout
        why = Rejection(Reason.CHUNK_TIMEOUT, f"the next chunk did not come within --chunk-timeout ({timeout:g} s)")
        found = []
        for name, wait in self._waits.items():
            partition, _ = name
            if partition.clock - wait.since < timeout:
                continue
            if wait.log_end is None:
                wait.log_end = partition.end
            if wait.log_end is not None and partition.position >= wait.log_end:
                found.append((name, why))
        return found
