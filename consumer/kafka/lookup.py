"""Fetches the document that a verdict's id names, as the service reads it. It joins no group and commits nothing."""

import re
from collections.abc import AsyncIterator, Iterator

from aiokafka import TopicPartition

from consumer.documents.document import Document
from consumer.documents.formats import read_document
from consumer.documents.headers import read_chunk, read_headers
from consumer.documents.judge import Judge, Reading
from consumer.documents.steps import Steps
from consumer.errors import Reason, Rejection, UserError
from consumer.kafka.brokers import END, START, Brokers
from consumer.kafka.connection import FAILURES, Cluster
from consumer.kafka.scanning import offset_in, records_in
from consumer.settings import Connection, Format, Judging, Limits, Settings, Size, check_topic_name
from consumer.stream.budget import Budget
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.outbox import Outbox
from consumer.stream.partition import Partition
from consumer.stream.pipeline import Pipeline
from consumer.stream.record import Record, value_of
from consumer.verdicts import Judged, Origin
from hanenc_core.crawl.headers import CHUNK_INDEX, CHUNK_LAST, DOC_ID, URL
from hanenc_core.steps import finished


async def fetch_document(cluster: Cluster, id: str, format: Format, max_bytes: Size) -> Document:
    """Raises `UserError` if the record can't be had, and `Rejection` if the service would reject it."""
    if not (parts := re.fullmatch(r"(.+):([0-9]{1,9}):([0-9]{1,18})", id.strip())):
        raise UserError(f"{id!r} is not a verdict's id, which reads TOPIC:PARTITION:OFFSET, as in documents:3:1041")
    check_topic_name(parts[1])
    place, offset = TopicPartition(parts[1], int(parts[2])), int(parts[3])
    await cluster.check()
    settings = Settings(Connection(brokers=""), format=format, limits=Limits(max_batch_bytes=max_bytes))
    keeper, outbox, brokers = _Keeper(max_bytes), Outbox(settings.topics), Brokers(cluster)
    pipeline = Pipeline(keeper, settings, outbox)
    try:
        records = _records(brokers, place, offset, pipeline.budget)
        first = await anext(records, None)
        if first is None or first.offset != offset:
            raise UserError(f"there is no record at {id}: it was compacted away, or its transaction was aborted")
        headers = read_headers(first.headers)
        if CHUNK_INDEX in headers or CHUNK_LAST in headers:
            await _assemble(
                pipeline, Partition(place.topic, place.partition, Checkpoint(offset)), outbox, first, records
            )
            document = keeper.document
        else:
            document = finished(read_document(value_of(first), headers, format, max_bytes))
        document.url = headers.get(URL) or document.url
        return document
    except FAILURES as error:
        raise UserError(f"{id} can't be fetched ({type(error).__name__})") from None
    finally:
        brokers.close()


async def _records(brokers: Brokers, place: TopicPartition, offset: int, budget: Budget) -> AsyncIterator[Record]:
    """From the offset to the partition's present end."""
    await brokers.refresh([place.topic])
    if place not in brokers.leaders:
        raise UserError(f"topic {place.topic} has no partition {place.partition}, does not exist, or may not be read")
    start, end = [await offset_in(brokers, place, which) for which in (START, END)]
    if offset < start:
        raise UserError(f"the record has left the topic's retention: the partition now starts at offset {start}")
    if offset >= end:
        raise UserError(f"there is no offset {offset} yet: the partition ends before {end}")
    async for record in records_in(brokers, place, range(offset, end), budget):
        yield record


async def _assemble(
    pipeline: Pipeline, partition: Partition, outbox: Outbox, first: Record, later: AsyncIterator[Record]
) -> None:
    """Give the service's assembler the document's records until it has a final verdict. Raises `Rejection`."""
    chunk = read_chunk(read_headers(first.headers))
    if chunk.number:
        raise Rejection(Reason.MISSING_CHUNK, f"the record is chunk {chunk.number}, not the start of a document")
    record: Record | None = first
    while record:
        headers = read_headers(record.headers)
        if headers.get(DOC_ID) == chunk.doc_id and CHUNK_INDEX in headers:
            finished(pipeline.process(partition, [record]))
            mail, id = outbox.take(), partition.origin(first, {}).id
            for rejection in mail.rejected:
                if rejection.id == id:
                    raise Rejection(rejection.reason, rejection.detail)
            if mail.judged:
                return
        record = await anext(later, None)
    (attempt,) = partition.unfinished.values()
    raise Rejection(Reason.MISSING_CHUNK, f"chunk {attempt.next_number} has not come")


class _Keeper(Judge):
    """Keeps the document that it has judged, and judges as little as it can."""

    document: Document

    def __init__(self, max_bytes: Size) -> None:
        super().__init__(Judging(depth="encoding", max_document_bytes=max_bytes))

    def begin(self, origin: Origin, document: Document) -> Reading:
        return _Keeping(self, document)


class _Keeping(Reading):
    def __init__(self, keeper: _Keeper, document: Document) -> None:
        super().__init__(keeper, document, None)
        self._keeper = keeper
        self._document = document
        self._chunks: list[bytes] = []

    def feed(self, data: bytes, last: bool = False) -> Steps[None]:
        self._chunks.append(data)
        return super().feed(data, last)

    def close(self, origin: Origin) -> Steps[Judged]:
        self._document.body, self._keeper.document = _freeing(self._chunks), self._document
        return super().close(origin)


def _freeing(chunks: list[bytes]) -> Iterator[bytes]:
    """Each is freed once it is read."""
    chunks.reverse()
    while chunks:
        yield chunks.pop()
