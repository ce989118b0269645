"""Lists the final verdicts on the output topic."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from heapq import heapify, heappop, heapreplace

import msgspec

from consumer.errors import Rejection, UserError
from consumer.kafka.brokers import END, START, Brokers
from consumer.kafka.connection import FAILURES, Cluster
from consumer.kafka.scanning import offset_in, records_in
from consumer.settings import Chunking, Limits, Topics, check_topic_name
from consumer.stream.budget import Budget
from consumer.stream.outbox import Outbox
from consumer.stream.record import Record
from consumer.stream.waiting import WaitingRoom
from consumer.verdicts import Final, Rejected, decode

_CLOCK_SKEW = 300_000  # milliseconds by which a crawler's clock may be ahead of the service's
_REMEMBERED = 500_000  # verdicts; a crash repeats about a second's worth


@dataclass(frozen=True)
class Query:
    sources: frozenset[str]
    """In lower case."""
    statuses: frozenset[str]
    since: int
    until: float
    """Of the documents' own timestamps, in milliseconds."""

    def matches(self, verdict: Final, written_at: int) -> bool:
        is_mislabelled = not isinstance(verdict, Rejected) and verdict.mislabelled
        return (
            self.since <= (verdict.timestamp if verdict.timestamp >= 0 else written_at) < self.until
            and (not self.sources or verdict.source.lower() in self.sources)
            and (
                not self.statuses
                or verdict.status in self.statuses
                or bool(is_mislabelled and "mislabelled" in self.statuses)
            )
        )


class Listing:
    def __init__(self, cluster: Cluster, topic: str, query: Query) -> None:
        check_topic_name(topic)
        self._cluster = cluster
        self._topic = topic
        self._query = query
        self.unreadable = 0
        """Records that are no verdicts."""

    async def verdicts(self) -> AsyncIterator[tuple[Final, bytes]]:
        """Each with its JSON, in the order of publishing and without repeats."""
        await self._cluster.check()
        brokers, seen = Brokers(self._cluster), dict[int, None]()
        try:
            async for verdict, value in self._merged(brokers):
                if (digest := hash(value)) not in seen:
                    if len(seen) == _REMEMBERED:
                        seen = dict.fromkeys(list(seen)[_REMEMBERED // 2 :])
                    seen[digest] = None
                    yield verdict, value
        except (*FAILURES, Rejection) as error:
            raise UserError(f"topic {self._topic} can't be read to its end ({type(error).__name__})") from None
        finally:
            brokers.close()

    async def _merged(self, brokers: Brokers) -> AsyncIterator[tuple[Final, bytes]]:
        await brokers.refresh([self._topic])
        if not brokers.leaders:
            raise UserError(f"topic {self._topic} does not exist, or may not be read: see --output-topic")
        budget = Budget(Limits(), WaitingRoom(Chunking(), 0), Outbox(Topics()))
        partitions = []
        for place in brokers.leaders:
            # A verdict is published after its document was, so none before this can match.
            end = await offset_in(brokers, place, END)
            start = await offset_in(
                brokers, place, self._query.since - _CLOCK_SKEW if self._query.since > _CLOCK_SKEW else START
            )
            partitions.append(
                self._matching(records_in(brokers, place, range(end if start < 0 else start, end), budget))
            )
        heads = [(head[0], number, head) for number, rest in enumerate(partitions) if (head := await anext(rest, None))]
        heapify(heads)
        while heads:
            _, number, (_, verdict, value) = heads[0]
            yield verdict, value
            if head := await anext(partitions[number], None):
                heapreplace(heads, (head[0], number, head))
            else:
                heappop(heads)

    async def _matching(self, records: AsyncIterator[Record]) -> AsyncIterator[tuple[int, Final, bytes]]:
        async for record in records:
            try:
                verdict = decode(record.value or b"")
            except msgspec.DecodeError, UnicodeDecodeError:
                self.unreadable += record.value is not None
                continue
            if verdict and self._query.matches(verdict, record.timestamp or 0):
                yield record.timestamp or 0, verdict, record.value or b""
