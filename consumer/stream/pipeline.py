"""Turns partitions' records into verdicts and texts."""

from collections.abc import Iterable

from consumer.documents.document import Document
from consumer.documents.formats import is_raw, read_document, read_raw
from consumer.documents.headers import TEXT_FORM, read_chunk, read_headers
from consumer.documents.judge import Judge
from consumer.documents.steps import STEP, Steps
from consumer.documents.texts import lasting_headers
from consumer.errors import Rejection
from consumer.settings import Settings
from consumer.stream.assembler import Assembler
from consumer.stream.budget import Budget
from consumer.stream.outbox import Outbox
from consumer.stream.partition import Partition
from consumer.stream.record import Record, value_of
from consumer.stream.text_writer import RECORD_BYTES, TextWriter
from consumer.stream.waiting import WaitingRoom
from consumer.verdicts import Final
from hanenc_core.crawl.headers import (
    CHUNK_INDEX,
    CHUNK_LAST,
    CONTENT_ENCODING,
    CONTENT_TYPE,
    DOC_ID,
    HTTP_STATUS,
    MAX_TEXT_BYTES,
    SOURCE,
    URL,
)

_RECORD_COST = 300  # so that a step has at most some fifty records


class Pipeline:
    """Its methods work in steps. At each pause every partition's checkpoint agrees with the outbox, so the caller may
    publish and commit, turn to another partition, or give this one up for good."""

    def __init__(self, judge: Judge, settings: Settings, outbox: Outbox) -> None:
        self._judge = judge
        self._format = settings.format
        self._copied = settings.writing.copy_header
        self._outbox = outbox
        self.waiting = WaitingRoom(settings.chunking, settings.writing.max_spool_bytes)
        self.budget = Budget(settings.limits, self.waiting, outbox)
        record_bytes = min(RECORD_BYTES, settings.connection.max_request_bytes)
        self._texts = TextWriter(settings.writing.text_form, record_bytes, self.budget, outbox) if judge.spool else None
        self.assembler = Assembler(judge, settings, self.waiting, self.budget, outbox, self._texts)

    def process(self, partition: Partition, records: Iterable[Record]) -> Steps[None]:
        judge, add, number, replay_to = self._judge, self._outbox.add, partition.number, partition.replay_to
        may_be_plain = self._format.input_format == "raw" and (judge.full or not self._texts)
        max_plain = judge.max_plain_bytes if may_be_plain else -1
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
            elif (
                value is None
                or size > max_plain
                or CONTENT_ENCODING in headers
                or TEXT_FORM in headers
                or not (verdict := self._plain(partition, record, value, headers))
            ):
                verdict = yield from self._wrapped(partition, record, headers)
                add(verdict, record.key, number, (yield from self.budget.to_copy(verdict, record)))
                partition.spent.pop(offset, None)
                work = STEP  # its last step may have been long
            else:
                add(verdict, record.key, number, record)
            partition.position = offset + 1
            work += size + _RECORD_COST
            if work > STEP:
                work = 0
                yield 0

    def reject_batch(self, partition: Partition, offsets: range, timestamp: int, why: Rejection) -> Steps[None]:
        """Give a verdict to each offset that is left of a batch that can't be taken apart."""
        for offset in range(max(offsets.start, partition.read_to), offsets.stop):
            origin = partition.origin(Record(offset, timestamp, None, None, ()), {})
            self._outbox.add(self._judge.reject(origin, why), None, partition.number)
            partition.position = offset + 1
            yield 0

    def _plain(self, partition: Partition, record: Record, body: bytes, headers: dict[str, str]) -> Final | None:
        """A small, raw document, in one step. None if its text is wanted and needs repair, which takes more."""
        origin, content_type = partition.origin(record, headers, self._copied), headers.get(CONTENT_TYPE)
        try:
            verdict = self._judge.plain(origin, body, content_type)
            if self._texts:
                if verdict.status == "garbled":
                    return None
                self._texts.write_plain(record, content_type, verdict, partition.number)
        except Exception as error:
            return self._judge.reject(origin, self.budget.rejection(error, partition))
        partition.failures = 0
        return verdict

    def _chunk(self, partition: Partition, record: Record, headers: dict[str, str]) -> Steps[None]:
        try:
            chunk = read_chunk(headers)
        except Rejection as why:
            if record.offset >= partition.replay_to:
                verdict = self._judge.reject(partition.origin(record, headers, self._copied), why)
                whole = yield from self.budget.to_copy(verdict, record)
                self._outbox.add(verdict, record.key, partition.number, whole)
        else:
            yield from self.assembler.add(partition, record, headers, chunk)

    def _wrapped(self, partition: Partition, record: Record, headers: dict[str, str]) -> Steps[Final]:
        """A document in one record that is large, compressed or inside JSON or WARC, or whose text needs repair."""
        origin, limited, offset = None, self.budget.limited, record.offset
        try:
            inner: dict[str, str] = {}
            if is_raw(headers, self._format):
                document = read_raw(value_of(record), headers)
            else:
                unwrapping = read_document(value_of(record), headers, self._format, self._judge.max_bytes)
                document = yield from limited(unwrapping, partition, offset)
                inner = self._inner_headers(document)
                headers = inner | {name: text for name, text in headers.items() if text or name not in inner}
            origin = partition.origin(record, headers, self._copied)
            verdict: Final
            if self._texts:
                reading = yield from limited(self._judge.read(origin, document), partition, offset)
                verdict = judged = yield from limited(reading.close(origin), partition, offset)
                kept = lasting_headers(record.headers, inner)
                yield from self._texts.write(reading, judged, record.key, kept, partition, offset)
            else:
                verdict = yield from limited(self._judge.steps(origin, document), partition, offset)
            partition.failures = 0
        except Exception as error:
            why = self.budget.rejection(error, partition)
            verdict = self._judge.reject(origin or partition.origin(record, headers, self._copied), why)
        return verdict

    def _inner_headers(self, document: Document) -> dict[str, str]:
        """What its JSON or WARC says, as the headers that a raw record would have."""
        found = {DOC_ID: document.doc_id, SOURCE: document.source, URL: document.url}
        found[HTTP_STATUS] = str(document.http_status or "")
        if self._copied:
            found = {name.lower(): text for name, text in document.look_up(self._copied).items()} | found
        return {name: text[:MAX_TEXT_BYTES] for name, text in found.items() if text}
