"""The limits on unfinished documents: how many, how much memory, and how long."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from consumer.errors import Reason, Rejection
from consumer.settings import Chunking
from consumer.stream.heap import make_room_for
from consumer.stream.partition import MAX_TICK, Partition

type Name = tuple[Partition, bytes]


@dataclass(slots=True)
class _Wait:
    since: float
    memory: int
    spooled_bytes: int
    log_end: int | None = None
    """The partition's end when the wait ran out. A chunk that came in time lies before it."""


class WaitingRoom:
    """The unfinished documents of all partitions, from the one that has waited longest for a chunk."""

    def __init__(self, chunking: Chunking, max_spool_bytes: int) -> None:
        self.chunking = chunking
        self._max_spooled = max_spool_bytes // 2  # the rest is for the documents in hand
        self._waits: OrderedDict[Name, _Wait] = OrderedDict()
        self.memory = self.spooled_bytes = 0

    def __len__(self) -> int:
        return len(self._waits)

    def enter(self, name: Name, memory: int, spooled_bytes: int) -> None:
        """Begin the wait for a document's next chunk."""
        self.leave(name)
        self._waits[name] = _Wait(name[0].clock + MAX_TICK, memory, spooled_bytes)  # the clock may be a tick behind
        self.memory += memory
        self.spooled_bytes += spooled_bytes
        make_room_for(memory)

    def leave(self, name: Name) -> None:
        """Also while its chunk is being read, so that nothing rejects the document in the middle of that."""
        if wait := self._waits.pop(name, None):
            self.memory -= wait.memory
            self.spooled_bytes -= wait.spooled_bytes

    def overflow(self) -> Iterator[tuple[Name, Rejection]]:
        """Documents to reject until the limits hold. The longest silent go first, being the likeliest abandoned."""
        count, memory = self.chunking.max_unfinished, self.chunking.max_unfinished_bytes
        while len(self) > count:
            self.leave(name := next(iter(self._waits)))
            yield name, Rejection(Reason.TOO_MANY_UNFINISHED, f"unfinished documents passed --max-unfinished ({count})")
        while self.memory > memory:
            detail = f"unfinished documents passed --max-unfinished-bytes ({memory} bytes)"
            yield self._put_out(attrgetter("memory")), Rejection(Reason.UNFINISHED_TOO_LARGE, detail)
        while self.spooled_bytes > self._max_spooled:
            detail = f"unfinished documents passed half of --max-spool-bytes ({self._max_spooled} bytes)"
            yield self._put_out(attrgetter("spooled_bytes")), Rejection(Reason.SPOOL_LIMIT, detail)

    def _put_out(self, weight: Callable[[_Wait], int]) -> Name:
        """One heavy document must not push out thousands of light ones."""
        heavy = max(map(weight, self._waits.values())) // 2
        self.leave(name := next(name for name, wait in self._waits.items() if weight(wait) >= heavy))
        return name

    def overdue(self, ended: Partition | None = None) -> list[tuple[Name, Rejection]]:
        """Documents whose next chunk was not in the log when their wait ran out, however late we read that far.

        All of a partition that has `ended` are.
        """
        timeout = self.chunking.chunk_timeout
        why = Rejection(Reason.CHUNK_TIMEOUT, f"the next chunk did not come within --chunk-timeout ({timeout:g} s)")
        found = []
        for name, wait in self._waits.items():
            partition, _ = name
            if partition is ended:
                found.append((name, why))
            if partition is ended or partition.clock - wait.since < timeout:
                continue
            if wait.log_end is None:
                wait.log_end = partition.end
            if wait.log_end is not None and partition.position >= wait.log_end:
                found.append((name, why))
        return found
