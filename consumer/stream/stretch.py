"""Picks out the documents whose first record falls in a stretch of time, and tells when a partition has no more."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from consumer.documents.headers import read_headers
from consumer.stream.assembler import name_of
from consumer.stream.partition import Partition
from consumer.stream.record import NO_TIMESTAMP, Record
from hanenc_core.crawl.headers import CHUNK_INDEX, DOC_ID

# Producers' clocks differ, so one late record does not end a stretch. So many in a row do.
LATE_RUN = 10_000


@dataclass
class Stretch:
    """Of one partition. Times are in milliseconds."""

    since: float
    until: float
    chunk_timeout: float
    end: float = math.inf
    """The log's end when `until` had passed."""
    _late: int = 0
    _latest: float = 0

    def select(self, partition: Partition, records: Iterable[Record]) -> Iterator[Record]:
        """A later chunk counts only if its document does. Each record is picked once those before it are dealt with."""
        for record in records:
            time = self.since if record.timestamp in (None, NO_TIMESTAMP) else record.timestamp or 0
            is_late = time >= self.until or record.offset >= self.end
            self._late, self._latest = (self._late + 1) * is_late, time
            headers = read_headers(record.headers)
            index = headers.get(CHUNK_INDEX, "").strip()
            goes_on = index and name_of(headers.get(DOC_ID, "")) in partition.unfinished
            is_first = not (index.isdecimal() and index.strip("0"))
            if goes_on or (is_first and time >= self.since and not is_late):
                yield record

    def is_read(self, partition: Partition) -> bool:
        """Whether no further document starts in it."""
        return partition.position >= self.end or self._late >= LATE_RUN

    @property
    def is_long_over(self) -> bool:
        """Whether a chunk that has not come by now was overdue."""
        return self._late >= LATE_RUN and self._latest > self.until + 1000 * self.chunk_timeout
