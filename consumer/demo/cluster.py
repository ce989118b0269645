"""librdkafka's embedded cluster, with a crawler on one side of the service and a reader on the other."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

import msgspec
from confluent_kafka import Consumer, Producer, TopicPartition

from consumer.demo.samples import Input
from consumer.documents.split import split
from consumer.errors import UserError
from consumer.kafka.service import Service
from consumer.monitoring.metrics import Metrics
from consumer.settings import Connection, Judging, Monitoring, Settings

_INPUT, _OUTPUT = "documents", "verdicts"
# A partition of this cluster keeps only its last 5 MiB, so the crawler never gets further ahead than this.
_AHEAD_BYTES = 3 << 20
_RECORD_BYTES = 2000  # allows for the verdict, whose topic is as short
_PATIENCE = 60


class _Crawl:
    def __init__(self) -> None:
        quiet = logging.getLogger("librdkafka")
        quiet.disabled = True
        self._producer = Producer({"test.mock.num.brokers": 1, "logger": quiet})
        (broker,) = self._producer.list_topics(_INPUT, timeout=10).brokers.values()
        self.address = f"{broker.host}:{broker.port}"
        partitions = self._producer.list_topics(_OUTPUT, timeout=10).topics[_OUTPUT].partitions
        options = {"bootstrap.servers": self.address, "group.id": "demo", "enable.auto.commit": False}
        self._reader = Consumer({**options, "fetch.wait.max.ms": 20, "logger": quiet})
        self._reader.assign([TopicPartition(_OUTPUT, partition, 0) for partition in partitions])
        self._records = self._documents = 0
        self.verdicts: list[dict[str, Any]] = []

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

    async def _catch_up(self, metrics: Metrics) -> None:
        async with asyncio.timeout(_PATIENCE):
            while (
                metrics.progress.position.get((_INPUT, 0), -1) < self._records or len(self.verdicts) < self._documents
            ):
                self._producer.poll(0)
                records = [msgspec.json.decode(message.value() or b"{}") for message in self._reader.consume(10_000, 0)]
                self.verdicts += [record for record in records if record.get("final")]
                await asyncio.sleep(0.02)

    def close(self) -> None:
        self._reader.close()


async def judge_on_embedded_cluster(inputs: Iterable[Input], judging: Judging) -> tuple[list[dict[str, Any]], Metrics]:
    """The final verdicts as read back from the output topic, in the order sent, and the service's metrics."""
    crawl, stop = _Crawl(), asyncio.Event()
    monitoring = Monitoring(metrics_host="127.0.0.1", metrics_port=0)
    service = Service(Settings(Connection(brokers=crawl.address), judging=judging, monitoring=monitoring))
    sending = asyncio.create_task(crawl.send(inputs, service.metrics))
    sending.add_done_callback(lambda _: stop.set())
    try:
        await service.run(stop)
        await sending
    except TimeoutError:
        raise UserError(f"the embedded cluster gave no verdict for {_PATIENCE} s") from None
    finally:
        crawl.close()
    return sorted(crawl.verdicts, key=lambda verdict: int(verdict["id"].rpartition(":")[2])), service.metrics
