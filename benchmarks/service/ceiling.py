"""The ceiling: aiokafka, tuned as hanenc tunes it, publishing a constant verdict and looking at no document.

Usage: python -m benchmarks.service.ceiling BROKERS INPUT OUTPUT GROUP [TEXTS]

With TEXTS, it also copies each body to that topic.
"""

import asyncio
import gc
import sys
import time

import uvloop
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from consumer.kafka.sender import partition_for

_VERDICT = b"v" * 430  # as long as a real one
_FETCH_BYTES = 4 << 20

type Fetched = dict[TopicPartition, list[ConsumerRecord]]


async def _publish(producer: AIOKafkaProducer, topic: str, fetched: Fetched, copies: bool) -> None:
    batches = [[producer.create_batch()] for _ in await producer.partitions_for(topic)]
    for records in fetched.values():
        for record in records:
            if record.headers[0][0] == "doc-id" and record.headers[2][0] != "chunk-last":
                continue
            queue = batches[partition_for(record.key, len(batches))]
            value = record.value if copies else _VERDICT
            while queue[-1].append(timestamp=None, key=record.key, value=value) is None:
                queue.append(producer.create_batch())
    sent = []
    while any(batches):
        for number, queue in enumerate(batches):
            if queue and (batch := queue.pop(0)).record_count():
                batch.close()
                sent.append(await producer.send_batch(batch, topic, partition=number))
    await asyncio.gather(*sent)


async def _main(brokers: str, source: str, sink: str, group: str, texts: str = "") -> None:
    async def publish(fetched: Fetched) -> None:
        if texts:
            await _publish(producer, texts, fetched, copies=True)
        await _publish(producer, sink, fetched, copies=False)

    consumer = AIOKafkaConsumer(
        source,
        bootstrap_servers=brokers,
        group_id=group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        fetch_max_bytes=_FETCH_BYTES,
        max_partition_fetch_bytes=_FETCH_BYTES,
        fetch_max_wait_ms=100,
    )
    async with AIOKafkaProducer(bootstrap_servers=brokers, acks="all", max_batch_size=512 << 10) as producer, consumer:
        gc.freeze()
        gc.set_threshold(50_000)
        committed_at, offsets = time.monotonic(), {}
        publishing = asyncio.create_task(asyncio.sleep(0))
        while True:
            fetched = await consumer.getmany(timeout_ms=100)
            await publishing
            if offsets and time.monotonic() > committed_at + 1:
                await consumer.commit(offsets)
                committed_at = time.monotonic()
            offsets |= {tp: records[-1].offset + 1 for tp, records in fetched.items()}
            publishing = asyncio.create_task(publish(fetched))


if __name__ == "__main__":
    uvloop.run(_main(*sys.argv[1:]))
