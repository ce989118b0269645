"""The same job on other Kafka clients, with the fastest libraries that do it. Each delivers at least once.

Usage: python peers.py confluent|quix|faststream BROKERS INPUT OUTPUT GROUP
"""

import asyncio
import sys
import time
from typing import Any

import ftfy.badness
import msgspec
import pycld2
from turbohtml.detect import detect

_FETCH_BYTES = 4 << 20
# By default librdkafka pauses for a second whenever its queue of fetched records is full.
_CONSUMER = {"fetch.queue.backoff.ms": 5, "max.partition.fetch.bytes": _FETCH_BYTES, "fetch.wait.max.ms": 100}
_PRODUCER = {"acks": "all", "linger.ms": 5, "partitioner": "murmur2_random", "queue.buffering.max.messages": 1_000_000}


def judge(body: bytes, headers: dict[str, Any], offset: int) -> bytes:
    found = detect(body)
    text = body.decode(found.codec or "utf-8", "replace")
    try:
        language = pycld2.detect(text.encode(), bestEffort=True)[2][0][1]
    except pycld2.error:
        language = None
    url = headers["url"]
    verdict = {
        "id": offset,
        "url": url if isinstance(url, str) else url.decode(),
        "encoding": found.encoding,
        "language": language,
        "garbled": "\ufffd" in text or ftfy.badness.is_bad(text),
        "size": len(body),
    }
    return msgspec.json.encode(verdict)


def confluent(brokers: str, source: str, sink: str, group: str) -> None:
    from confluent_kafka import Consumer, Producer

    options = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
    consumer = Consumer({"bootstrap.servers": brokers, **options, **_CONSUMER})
    producer = Producer({"bootstrap.servers": brokers, **_PRODUCER})
    consumer.subscribe([source])
    committed_at, parts = time.monotonic(), {}
    while True:
        messages = consumer.consume(500, 0.1)
        for message in messages:
            body, headers = message.value(), dict(message.headers())
            if "chunk-index" in headers:
                parts.setdefault(message.key(), []).append(body)
                if "chunk-last" not in headers:
                    continue
                body = b"".join(parts.pop(message.key()))
            producer.produce(sink, judge(body, headers, message.offset()), message.key())
        producer.poll(0)
        if messages and not parts and time.monotonic() > committed_at + 1:
            producer.flush()
            consumer.commit()
            committed_at = time.monotonic()


def quix(brokers: str, source: str, sink: str, group: str) -> None:
    from quixstreams import Application

    app = Application(
        brokers,
        consumer_group=group,
        auto_offset_reset="earliest",
        commit_interval=1,
        consumer_extra_config=_CONSUMER,
        producer_extra_config=_PRODUCER,
        auto_create_topics=False,
        processing_guarantee="at-least-once",
    )
    frame = app.dataframe(app.topic(source, value_deserializer="bytes"))
    frame = frame.apply(lambda body, key, timestamp, headers: judge(body, dict(headers), timestamp), metadata=True)
    frame.to_topic(app.topic(sink, value_serializer="bytes"))
    app.run()


def faststream(brokers: str, source: str, sink: str, group: str) -> None:
    import uvloop
    from faststream import AckPolicy, FastStream
    from faststream.kafka import KafkaBroker, KafkaMessage

    broker = KafkaBroker(brokers, acks="all", max_batch_size=512 << 10, logger=None)

    async def as_bytes(message: Any) -> Any:
        return message.body

    @broker.subscriber(
        source,
        group_id=group,
        auto_offset_reset="earliest",
        batch=True,
        max_records=2000,
        batch_timeout_ms=100,
        fetch_max_bytes=_FETCH_BYTES,
        max_partition_fetch_bytes=_FETCH_BYTES,
        decoder=as_bytes,
        ack_policy=AckPolicy.ACK,
    )
    async def handle(message: KafkaMessage) -> None:
        # Its batch publishing is the fast way, and is given the advantage of setting no keys.
        verdicts = [judge(record.value, dict(record.headers), record.offset) for record in message.raw_message]
        await asyncio.gather(
            *(broker.publish_batch(*verdicts[n : n + 500], topic=sink) for n in range(0, len(verdicts), 500))
        )

    uvloop.run(FastStream(broker, logger=None).run())


if __name__ == "__main__":
    {"confluent": confluent, "quix": quix, "faststream": faststream}[sys.argv[1]](*sys.argv[2:])
