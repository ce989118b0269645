"""Follows documents that come in several records, and gives each exactly one final verdict.

| The chunk | While its document is unfinished | Otherwise |
| --- | --- | --- |
| 0, new bytes | The earlier try is `superseded` | Starts a document |
| 0, the same bytes | Starts a retry, read beside the first try | Starts a document |
| The next one | Is read | |
| A later one | `missing_chunk` | Ignored if the document had its verdict, else `missing_chunk` |
| An earlier one, the same bytes | Ignored | |
| An earlier one, other bytes | A retry takes over; without one, `conflicting_chunk` | |

A retry is read by a detector of its own because only its later chunks tell a repeat from a changed document.
"""

from hashlib import blake2b

from consumer import verdicts
from consumer.documents.formats import is_raw, read_raw
from consumer.documents.judge import Judge
from consumer.documents.steps import Steps
from consumer.errors import Reason, Rejection
from consumer.settings import Settings
from consumer.stream.attempt import CHECKSUM_BYTES, Attempt, checksum, checksum_at
from consumer.stream.budget import Budget
from consumer.stream.outbox import Outbox
from consumer.stream.partition import CLOSED_IN_CHECKPOINT, Partition
from consumer.stream.record import Record, value_of
from consumer.stream.text_writer import TextWriter
from consumer.stream.waiting import WaitingRoom
from consumer.verdicts import Final, Judged
from hanenc_core.crawl.headers import Chunk

_CHECKSUMS_KEPT = 3 * CHECKSUM_BYTES  # of a judged document; few, since they go into commits
_SUPERSEDED = Rejection(Reason.SUPERSEDED, "the document was sent again from its start before this try had ended")
_LOST = Rejection(Reason.MISSING_CHUNK, "Kafka dropped the document's first chunk before its last one came")


def name_of(doc_id: str) -> bytes:
    """What an unfinished document is known by."""
    return blake2b(doc_id.encode(), digest_size=8).digest()


class Assembler:
    def __init__(
        self,
        judge: Judge,
        settings: Settings,
        waiting: WaitingRoom,
        budget: Budget,
        outbox: Outbox,
        texts: TextWriter | None,
    ) -> None:
        self._judge = judge
        self._format = settings.format
        self._copied = settings.writing.copy_header
        self._texts = texts
        self._outbox = outbox
        self._waiting = waiting
        self._budget = budget
        self._room_for_closed = self._max_closed = 3 * waiting.chunking.max_unfinished

    def add(self, partition: Partition, record: Record, headers: dict[str, str], chunk: Chunk) -> Steps[None]:
        """Deal with one chunk."""
        name = name_of(chunk.doc_id)
        its_checksum = checksum(record.value or b"")
        partition.unseen.discard(record.offset)
        try:
            if chunk.number == 0:
                attempt = self._start(partition, name, record, headers, its_checksum, chunk.last)
            else:
                attempt = self._continue(partition, name, record, chunk, its_checksum)
            if attempt is None:
                return
            self._waiting.leave((partition, name))
            first_offset, limited = partition.unfinished[name].offset, self._budget.limited
            yield from limited(attempt.feed(value_of(record), its_checksum), partition, first_offset)
            if chunk.last:
                verdict = yield from limited(attempt.reading.close(attempt.origin), partition, first_offset)
                if self._texts:
                    yield from self._texts.write(
                        attempt.reading, verdict, attempt.key, attempt.headers, partition, first_offset
                    )
                partition.failures = 0
                whole = None if chunk.number else (yield from self._budget.to_copy(verdict, record))
                self._close(partition, name, verdict, whole)
                return
            attempt.reading.rest()
        except Exception as error:
            why = self._budget.rejection(error, partition)
            if name in partition.unfinished:
                self._reject(partition, name, why)
            else:
                self._outbox.add(
                    self._judge.reject(partition.origin(record, headers, self._copied), why),
                    record.key,
                    partition.number,
                )
                self._remember(partition, name, b"")
            return
        self._wait(partition, name, replayed=record.offset < partition.replay_to)

    def expire(self, ended: Partition | None = None) -> None:
        """Reject the documents whose next chunk is overdue."""
        for (partition, name), why in self._waiting.overdue(ended):
            self._reject(partition, name, why)

    def reject_lost(self, partition: Partition, gone: range) -> None:
        """Give final verdicts to an earlier owner's unfinished documents whose first chunk the log no longer has."""
        for offset in sorted(offset for offset in partition.unseen if offset in gone):
            partition.unseen.remove(offset)
            self._outbox.add(self._judge.reject(partition.origin_of_lost(offset), _LOST), None, partition.number)

    def cut_off(self, partition: Partition, offset: int) -> None:
        """Reject the documents that start at or after an offset from which the log is gone."""
        self.reject_lost(partition, range(offset, partition.read_to + 1))
        for name in [name for name, attempt in partition.unfinished.items() if attempt.offset >= offset]:
            self._reject(partition, name, _LOST)

    def forget(self, partition: Partition) -> None:
        """Leave a partition's unfinished documents to its next owner."""
        for name in partition.unfinished:
            self._waiting.leave((partition, name))
        self._room_for_closed = min(self._max_closed, self._room_for_closed + len(partition.closed))

    def _start(
        self,
        partition: Partition,
        name: bytes,
        record: Record,
        headers: dict[str, str],
        its_checksum: bytes,
        last: bool,
    ) -> Attempt | None:
        earlier = partition.unfinished.get(name)
        if earlier and (last or checksum_at(earlier.checksums, 0) != its_checksum):
            self._reject(partition, name, _SUPERSEDED)
            earlier = None
        if earlier and earlier.next_number == 1:
            return self._ignore(partition, record)
        if not earlier and not partition.owes_verdict(record.offset):
            self._remember(partition, name, partition.closed.get(name, b""))
            return None
        if not is_raw(headers, self._format):
            raise Rejection(Reason.BAD_CHUNK_HEADER, "chunks need --input-format raw")
        origin = partition.origin(record, headers, self._copied)
        attempt = Attempt(record, origin, self._judge.begin(origin, read_raw(value_of(record), headers)))
        if earlier:
            earlier.retry = attempt
        else:
            partition.unfinished[name] = attempt
        return attempt

    def _continue(
        self, partition: Partition, name: bytes, record: Record, chunk: Chunk, its_checksum: bytes
    ) -> Attempt | None:
        attempt = partition.unfinished.get(name)
        if attempt is None:
            known = partition.closed.get(name)
            repeated = known is not None and checksum_at(known, chunk.number) in (b"", its_checksum)
            if not repeated and record.offset >= partition.replay_to:
                raise Rejection(Reason.MISSING_CHUNK, f"chunk {chunk.number} came without chunk 0")
            self._remember(partition, name, known or b"")
            return self._ignore(partition, record)
        if chunk.number > attempt.next_number:
            raise Rejection(Reason.MISSING_CHUNK, f"chunk {chunk.number} came in place of chunk {attempt.next_number}")
        if chunk.number == attempt.next_number:
            attempt.retry = None
            return attempt

        repeated = checksum_at(attempt.checksums, chunk.number) == its_checksum and not chunk.last
        retry = attempt.retry
        if retry and chunk.number == retry.next_number:
            if not repeated:
                self._reject(partition, name, _SUPERSEDED)
                partition.unfinished[name] = retry
            return retry
        if not repeated:
            raise Rejection(Reason.CONFLICTING_CHUNK, f"chunk {chunk.number} came twice, and not the same")
        return self._ignore(partition, record)

    def _ignore(self, partition: Partition, record: Record) -> Attempt | None:
        self._outbox.mail.ignored_chunks += record.offset >= partition.replay_to
        return None

    def _wait(self, partition: Partition, name: bytes, replayed: bool) -> None:
        attempt = partition.unfinished[name]
        if attempt.retry and attempt.retry.next_number == attempt.next_number:
            attempt.retry = None  # it has caught up, and is the same document
        if not attempt.announced and (found := attempt.reading.detection):
            attempt.announced = True
            if not replayed:
                early = verdicts.early(attempt.origin, self._judge.model_id, found)
                self._outbox.announce(early, attempt.key, partition.number)
        self._waiting.enter((partition, name), attempt.memory, attempt.spooled_bytes)
        for (crowded, its_name), why in self._waiting.overflow():
            self._reject(crowded, its_name, why)

    def _reject(self, partition: Partition, name: bytes, why: Rejection) -> None:
        attempt = partition.unfinished[name]
        nothing_followed = attempt.next_number == 1 and why.reason in (Reason.SUPERSEDED, Reason.CHUNK_TIMEOUT)
        if nothing_followed and checksum_at(partition.closed.get(name, b""), 0) == attempt.checksums:
            # It was no new document, but a late repeat of a judged one's first chunk.
            del partition.unfinished[name]
            self._waiting.leave((partition, name))
            self._outbox.mail.ignored_chunks += 1
        else:
            self._close(partition, name, self._judge.reject(attempt.origin, why))

    def _close(self, partition: Partition, name: bytes, verdict: Final, whole: Record | None = None) -> None:
        attempt = partition.unfinished[name]
        self._outbox.add(verdict, attempt.key, partition.number, whole)
        del partition.unfinished[name]
        self._waiting.leave((partition, name))
        self._remember(partition, name, bytes(attempt.checksums[:_CHECKSUMS_KEPT]) if type(verdict) is Judged else b"")

    def _remember(self, partition: Partition, name: bytes, checksums: bytes) -> None:
        """Note that a document has its verdict, so that its remaining chunks get none."""
        closed = partition.closed
        if name not in closed:
            if self._room_for_closed > 0:
                self._room_for_closed -= 1
            elif len(closed) >= CLOSED_IN_CHECKPOINT:
                closed.popitem(last=False)
        closed[name] = checksums
        closed.move_to_end(name)
