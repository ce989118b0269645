"""librdkafka's embedded cluster, with a crawler on one side of the service and a reader on the other."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
from confluent_kafka import Consumer, Producer, TopicPartition

from consumer.demo.samples import Input
from consumer.documents.headers import VERDICT
from consumer.errors import UserError
from consumer.kafka.service import Service
from consumer.monitoring.metrics import Metrics
from consumer.settings import Connection, Judging, Monitoring, Settings, Topics, Writing
from hanenc_core.crawl.headers import CHUNK_INDEX
from hanenc_core.crawl.sending import split

_INPUT, _OUTPUT, _TEXTS = "documents", "verdicts", "texts"
# A partition of this cluster keeps only its last 5 MiB, so the crawler never gets further ahead than this.
_AHEAD_BYTES = 3 << 20
_RECORD_BYTES = 2000  # allows for the verdict, whose topic is as short
_PATIENCE = 60
_EXCERPT_BYTES = 400


class _Crawl:
    def __init__(self) -> None:
        quiet = logging.getLogger("librdkafka")
        quiet.disabled = True
        self._producer = Producer({"test.mock.num.brokers": 1, "logger": quiet})
        (broker,) = self._producer.list_topics(_INPUT, timeout=10).brokers.values()
        self.address = f"{broker.host}:{broker.port}"
        topics = [self._producer.list_topics(name, timeout=10).topics[name] for name in (_OUTPUT, _TEXTS)]
        options = {"bootstrap.servers": self.address, "group.id": "demo", "enable.auto.commit": False}
        options["auto.offset.reset"] = "earliest"
        self._reader = Consumer({**options, "fetch.wait.max.ms": 20, "logger": quiet})
        self._reader.assign(
            [TopicPartition(str(topic.topic), number, 0) for topic in topics for number in topic.partitions]
        )
        self._records = self._documents = 0
        self.verdicts: list[dict[str, Any]] = []
        self.excerpts: dict[str, str] = {}
        """How each text starts, by its verdict's id."""

    async def send(self, inputs: Iterable[Input], metrics: Metrics) -> None:
        ahead = 0
        for name, file, headers in inputs:
            for value, all_headers in split(file, name, headers):
                if ahead > _AHEAD_BYTES:
                    await self._catch_up(metrics)
                    ahead = 0
                self._producer.produce(_INPUT, value, name.encode(), partition=0, headers=list(all_headers))
                self._records += 1
                ahead += len(value) + _RECORD_BYTES
            self._documents += 1
        await self._catch_up(metrics)
        # Texts were published first, but may be fetched later. The start of a huge one may be gone already.
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                while any(verdict.get("encoding") and verdict["id"] not in self.excerpts for verdict in self.verdicts):
                    await self._read()

    async def _catch_up(self, metrics: Metrics) -> None:
        async with asyncio.timeout(_PATIENCE):
            while (
                metrics.ownership.position.get((_INPUT, 0), -1) < self._records or len(self.verdicts) < self._documents
            ):
                await self._read()

    async def _read(self) -> None:
        self._producer.poll(0)
        for message in self._reader.consume(10_000, 0):
            value, headers = message.value() or b"", dict(message.headers() or ())
            if VERDICT in headers and headers.get(CHUNK_INDEX, b"0") == b"0":
                id = msgspec.json.decode(headers[VERDICT] or b"")["id"]
                self.excerpts[id] = value[:_EXCERPT_BYTES].decode("utf-8", "ignore")
            elif (
                message.topic() == _OUTPUT and not message.error() and (verdict := msgspec.json.decode(value))["final"]
            ):
                self.verdicts.append(verdict)
        await asyncio.sleep(0.02)

    def close(self) -> None:
        self._reader.close()


async def judge_on_embedded_cluster(inputs: Iterable[Input], judging: Judging) -> tuple[list[dict[str, Any]], Metrics]:
    """The final verdicts as read back, in the order sent and with the start of their `text`; and the metrics."""
    crawl, stop = _Crawl(), asyncio.Event()
    monitoring = Monitoring(metrics_host="127.0.0.1", metrics_port=0)
    writing = Writing(text_form="visible" if judging.depth == "full" else "decoded")
    connection, topics = Connection(brokers=crawl.address), Topics(text_topic=_TEXTS)
    service = Service(Settings(connection, topics, judging=judging, monitoring=monitoring, writing=writing))
    sending = asyncio.create_task(crawl.send(inputs, service.metrics))
    sending.add_done_callback(lambda _: stop.set())
    try:
        await service.run(stop)
        await sending
    except TimeoutError:
        raise UserError(f"the embedded cluster gave no verdict for {_PATIENCE} s") from None
    finally:
        crawl.close()
    verdicts = [verdict | {"text": crawl.excerpts.get(verdict["id"], "")} for verdict in crawl.verdicts]
    return sorted(verdicts, key=lambda verdict: int(verdict["id"].rpartition(":")[2])), service.metrics
