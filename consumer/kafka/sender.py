"""Delivers messages to a topic in batches, trying again until the broker has every one.

The producer waits for all in-sync replicas but is not idempotent. aiokafka's idempotent one hangs in an outage and
breaks for good after one failed batch, while a repeated verdict is harmless: it is the same record again.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaProducer, errors
from murmurhash2 import murmurhash2

from consumer.kafka.adapter import client_of
from consumer.kafka.connection import FAILURES, Cluster, close_within
from consumer.stream.message import Message

_JAVA_SEED = 0x9747B28C
_BATCH_BYTES = 512 << 10
_MAX_PAUSE = 5
_CLOSE_SECONDS = 1
TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
# How a compacted topic refuses a message without a key. aiokafka has no class for the broker's INVALID_RECORD.
_INVALID = (errors.UnknownError, errors.CorruptRecordException)


def partition_for(key: bytes, partitions: int) -> int:
    """The partition that Java clients choose for a key."""
    return (murmurhash2(key, _JAVA_SEED) & 0x7FFFFFFF) % partitions


class Sender:
    def __init__(self, cluster: Cluster, on_failure: Callable[[str, BaseException], None]) -> None:
        self._cluster = cluster
        self._on_failure = on_failure
        self._producer: AIOKafkaProducer | None = None
        self._most = min(_BATCH_BYTES, cluster.max_request_bytes)
        self._batch_bytes: defaultdict[str, int] = defaultdict(lambda: self._most)
        self._in_flight = 0
        self._landed = asyncio.Event()

    async def producer(self) -> AIOKafkaProducer:
        if self._producer is None:
            self._producer = AIOKafkaProducer(
                **self._cluster.options,
                acks="all",
                max_batch_size=self._most,
            )
            await self._producer.start()
        return self._producer

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            await close_within(_CLOSE_SECONDS, producer.stop())
            await close_within(_CLOSE_SECONDS, client_of(producer).close())

    async def deliver(self, topic: str, messages: list[Message]) -> None:
        """Return once the broker has acknowledged them all. Messages with one key keep their order."""
        queues: dict[int, list[Message]] = {}
        pause = 0.1
        while True:
            try:
                async with asyncio.timeout(2 * self._cluster.request_timeout):
                    producer = await self.producer()
                    partitions = len(await producer.partitions_for(topic))
                queues = _by_partition(messages, partitions)
                drains = (self._drain(producer, topic, number, queue) for number, queue in queues.items())
                for outcome in await asyncio.gather(*drains, return_exceptions=True):
                    if outcome is not None:
                        raise outcome
                return
            except FAILURES as error:
                self._on_failure(topic, error)
            if queues:
                messages = [message for queue in queues.values() for message in queue]
            await self.close()  # a new producer has no stale batches, connections or metadata
            await asyncio.sleep(pause)
            pause = min(2 * pause, _MAX_PAUSE)

    async def _drain(self, producer: AIOKafkaProducer, topic: str, partition: int, queue: list[Message]) -> None:
        """Send a partition's messages, removing each batch from the queue once it is acknowledged."""
        while queue:
            batch, limit = producer.create_batch(), self._batch_bytes[topic]
            append, size = batch.append, batch.size if limit < self._most else None
            for message in queue:
                added = append(timestamp=None, key=message.key, value=message.value, headers=message.headers)
                if added is None or (size and size() >= limit):
                    break
            batch.close()
            count = batch.record_count()
            try:
                async with self._room_for(batch.size()), asyncio.timeout(2 * self._cluster.request_timeout):
                    await (await producer.send_batch(batch, topic, partition=partition))
            except TOO_LARGE:
                if count > 1:
                    self._batch_bytes[topic] = min(limit, batch.size()) // 2
                elif substitutes := queue[0].lighter():
                    queue[:1] = substitutes
                else:
                    raise
            except _INVALID:
                if all(message.key is not None for message in queue[:count]):
                    raise
                for message in queue:
                    if message.key is None:
                        message.key_by_uid()
            else:
                del queue[:count]
                if limit < self._most:  # one large message must not keep batches small for good
                    self._batch_bytes[topic] = limit + limit // 16 + 1

    @asynccontextmanager
    async def _room_for(self, size: int) -> AsyncIterator[None]:
        """aiokafka puts all batches for one broker in one request, and a broker hangs up on one that is too large."""
        if size > self._cluster.max_request_bytes:
            raise errors.MessageSizeTooLargeError
        while self._in_flight + size > self._cluster.max_request_bytes:
            self._landed.clear()
            await self._landed.wait()
        self._in_flight += size
        try:
            yield
        finally:
            self._in_flight -= size
            self._landed.set()


def _by_partition(messages: Iterable[Message], partitions: int) -> dict[int, list[Message]]:
    queues: defaultdict[int, list[Message]] = defaultdict(list)
    for message in messages:
        key = message.key
        queues[message.input_partition % partitions if key is None else partition_for(key, partitions)].append(message)
    return queues
