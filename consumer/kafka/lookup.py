"""Fetches the document that a verdict's id names. It joins no group and commits nothing."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator

from aiokafka import AIOKafkaConsumer, TopicPartition, errors

from consumer.documents.decompress import too_large
from consumer.documents.document import Document
from consumer.documents.formats import read_document
from consumer.documents.headers import CHUNK_INDEX, CHUNK_LAST, DOC_ID, URL, read_chunk, read_headers
from consumer.errors import Reason, Rejection, UserError
from consumer.kafka.connection import FAILURES, Cluster, close_within
from consumer.settings import Format, check_topic_name
from consumer.stream.record import Record

_PATIENCE = 30  # seconds for each answer


async def fetch_document(cluster: Cluster, id: str, format: Format, max_bytes: int) -> Document:
    """Raises `UserError` if the record can't be had, and `Rejection` if the service would reject it."""
    if not (parts := re.fullmatch(r"(.+):([0-9]{1,9}):([0-9]{1,18})", id.strip())):
        raise UserError(f"{id!r} is not a verdict's id, which reads TOPIC:PARTITION:OFFSET, as in documents:3:1041")
    check_topic_name(parts[1])
    place, offset = TopicPartition(parts[1], int(parts[2])), int(parts[3])
    await cluster.check()
    consumer = AIOKafkaConsumer(
        **cluster.options,
        enable_auto_commit=False,
        auto_offset_reset="none",
        isolation_level="read_committed",
        fetch_max_wait_ms=20,
    )
    try:
        async with asyncio.timeout(_PATIENCE):
            await consumer.start()
            end = await _seek(consumer, place, offset)
        records = _records(consumer, place, end)
        first = await anext(records, None)
        if first is None or first.offset != offset:
            raise UserError(f"there is no record at {id}: it was compacted away, or its transaction was aborted")
        headers = read_headers(first.headers)
        document = read_document(first.value, headers, format, max_bytes)
        if CHUNK_INDEX in headers or CHUNK_LAST in headers:
            document.body = await _chunks(first, records, max_bytes)
        document.url = headers.get(URL) or document.url
        return document
    except UnicodeDecodeError:
        raise UserError(f"{id} can't be fetched: a record in its batch has a header name that is not UTF-8") from None
    except (*FAILURES, errors.CorruptRecordException) as error:
        raise UserError(f"{id} can't be fetched ({type(error).__name__})") from None
    finally:
        await close_within(1, consumer.stop())


async def _seek(consumer: AIOKafkaConsumer, place: TopicPartition, offset: int) -> int:
    """Go to the offset, and give the partition's end."""
    # Asking for a mistyped topic by name would create it, on brokers that do that.
    metadata = await consumer._client.fetch_all_metadata()
    if place.partition not in (metadata.partitions_for_topic(place.topic) or ()):
        raise UserError(f"topic {place.topic} has no partition {place.partition}, does not exist, or may not be read")
    consumer.assign([place])
    consumer.seek(place, offset)
    start: int = (await consumer.beginning_offsets([place]))[place]
    end: int = (await consumer.end_offsets([place]))[place]
    if offset < start:
        raise UserError(f"the record has left the topic's retention: the partition now starts at offset {start}")
    if offset >= end:
        raise UserError(f"there is no offset {offset} yet: the partition ends before {end}")
    return end


async def _records(consumer: AIOKafkaConsumer, place: TopicPartition, end: int) -> AsyncIterator[Record]:
    while (position := await consumer.position(place)) < end:
        async with asyncio.timeout(_PATIENCE):
            batch: list[Record] = []
            while not batch and await consumer.position(place) == position:
                batch = (await consumer.getmany(place, timeout_ms=200)).get(place, [])
        for record in batch:
            yield record


async def _chunks(first: Record, later: AsyncIterator[Record], max_bytes: int) -> Iterator[bytes]:
    chunk = read_chunk(read_headers(first.headers))
    if chunk.number:
        raise Rejection(Reason.MISSING_CHUNK, f"the record is chunk {chunk.number}, not the start of a document")
    values, is_whole = [first.value or b""], chunk.last
    size = len(values[0])
    while not is_whole:
        if (record := await anext(later, None)) is None:
            raise Rejection(Reason.MISSING_CHUNK, f"chunk {len(values)} has not come")
        headers, value = read_headers(record.headers), record.value or b""
        if headers.get(DOC_ID) != chunk.doc_id or CHUNK_INDEX not in headers:
            continue
        _, number, last = read_chunk(headers)
        if number > len(values):
            raise Rejection(Reason.MISSING_CHUNK, f"chunk {number} came in place of chunk {len(values)}")
        if number == len(values):
            values.append(value)
            size, is_whole = size + len(value), last
        elif value != values[number]:
            raise Rejection(Reason.CONFLICTING_CHUNK, f"chunk {number} came again at offset {record.offset}, changed")
        if size > max_bytes:
            raise too_large(max_bytes)
    values.reverse()
    return (values.pop() for _ in range(len(values)))  # each is freed once it is read
