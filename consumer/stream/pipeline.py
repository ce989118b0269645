"""Turns the records of one assignment's partitions into verdicts."""

from collections.abc import Iterable, Iterator

from consumer.documents.decompress import PIECE
from consumer.documents.formats import read_document
from consumer.documents.headers import (
    CHUNK_INDEX,
    CHUNK_LAST,
    CONTENT_ENCODING,
    CONTENT_TYPE,
    DOC_ID,
    SOURCE,
    URL,
    read_chunk,
    read_headers,
)
from consumer.documents.judge import Judge
from consumer.errors import Rejection
from consumer.settings import Chunking, Format
from consumer.stream.assembler import Assembler
from consumer.stream.faults import as_rejection
from consumer.stream.outbox import Outbox
from consumer.stream.partition import Partition
from consumer.stream.record import Record
from consumer.verdicts import Final

_RECORD_COST = 5000  # the work on any record, in bytes' worth of reading


class Pipeline:
    """Its methods yield between bounded steps. At each yield every partition's checkpoint agrees with the outbox, so
    the caller may publish and commit, or drop the pipeline for good."""

    def __init__(self, judge: Judge, format: Format, limits: Chunking, outbox: Outbox) -> None:
        self._judge = judge
        self._format = format
        self._outbox = outbox
        self.assembler = Assembler(judge, format, limits, outbox)

    def process(self, partition: Partition, records: Iterable[Record]) -> Iterator[None]:
        judge, add, lane, replay_to = self._judge, self._outbox.add, partition.number, partition.replay_to
        max_plain = judge.max_plain_bytes if self._format.input_format == "raw" else -1
        work = 0
        for record in records:
            offset, value = record.offset, record.value
            if offset < partition.position:  # a fetch starts at the start of a batch
                continue
            headers = read_headers(record.headers)
            size = len(value) if value else 0
            if CHUNK_INDEX in headers or CHUNK_LAST in headers:
                yield from self._chunk(partition, record, headers)
            elif offset < replay_to:
                pass
            elif value is None or size > max_plain or CONTENT_ENCODING in headers:
                yield from self._wrapped(partition, record, headers)
            else:
                origin = partition.origin(record, headers)
                try:
                    verdict: Final = judge.plain(origin, value, headers.get(CONTENT_TYPE))
                except Exception as error:
                    verdict = judge.reject(origin, as_rejection(error))
                add(verdict, record.key, lane, record)
            partition.position = offset + 1
            work += size + _RECORD_COST
            if work > PIECE:
                work = 0
                yield

    def reject_unreadable(self, partition: Partition, offsets: range, timestamp: int, why: Rejection) -> Iterator[None]:
        """Give a verdict to each offset of a batch that can't be taken apart."""
        for offset in range(max(offsets.start, partition.position, partition.replay_to), offsets.stop):
            origin = partition.origin(Record(offset, timestamp, None, None, ()), {})
            self._outbox.add(self._judge.reject(origin, why), None, partition.number)
            partition.position = offset + 1
            yield

    def _chunk(self, partition: Partition, record: Record, headers: dict[str, str]) -> Iterator[None]:
        try:
            chunk = read_chunk(headers)
        except Rejection as why:
            if record.offset >= partition.replay_to:
                verdict = self._judge.reject(partition.origin(record, headers), why)
                self._outbox.add(verdict, record.key, partition.number, record)
        else:
            yield from self.assembler.add(partition, record, headers, chunk)

    def _wrapped(self, partition: Partition, record: Record, headers: dict[str, str]) -> Iterator[None]:
        """A document in one record that is large, compressed, or inside JSON or WARC."""
        origin = partition.origin(record, headers)
        try:
            document = read_document(record.value, headers, self._format, self._judge.max_bytes)
            inner = {DOC_ID: document.doc_id, SOURCE: document.source, URL: document.url}
            origin = partition.origin(record, {name: headers.get(name) or text or "" for name, text in inner.items()})
            verdict: Final = yield from self._judge.steps(origin, document)
        except Exception as error:
            verdict = self._judge.reject(origin, as_rejection(error))
        self._outbox.add(verdict, record.key, partition.number, record)
