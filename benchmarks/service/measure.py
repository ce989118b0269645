"""Runs a contender on a topic, and measures it from outside."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from confluent_kafka import TopicPartition

from benchmarks.service.workloads import Workload
from tests.kafka.broker import Broker
from tests.kafka.processes import spawn, wait_for
from tests.kafka.service import Tail

PARTITIONS = 4
Command = Sequence[str | Path]
"""In it, `{brokers}`, `{input}`, `{output}`, `{texts}` and `{group}` are filled in."""


@dataclass
class Speed:
    per_second: float
    per_cpu_second: float
    broker_cores: float


def fill(broker: Broker, workload: Workload) -> str:
    topic, producer = broker.create_topic(partitions=PARTITIONS), broker.producer()
    for number, key, value, headers in workload.records():
        while len(producer) > 500_000_000 // max(len(value), 10_000):
            producer.poll(0.01)
        producer.produce(topic, value, key, partition=number % PARTITIONS, headers=headers)
    assert producer.flush(300) == 0
    return str(topic)


@contextmanager
def _running(broker: Broker, command: Command, topic: str, count: int) -> Iterator[tuple[str, list[psutil.Process]]]:
    output = broker.create_topic(partitions=PARTITIONS, config={"message.timestamp.type": "LogAppendTime"})
    texts = broker.create_topic(partitions=PARTITIONS)
    names = {"brokers": broker.address, "input": topic, "output": output, "texts": texts, "group": uuid.uuid4().hex}
    log = broker.directory / f"{output}.log"
    processes = [spawn([str(word).format(**names) for word in command], log) for _ in range(count)]
    try:
        yield output, [psutil.Process(process.pid) for process in processes]
    except TimeoutError as error:
        raise RuntimeError(f"{error}; the contender wrote:\n{log.read_text()[-2000:]}") from None
    finally:
        for process in processes:
            process.kill()
            process.wait()
        broker.delete_topic(output)
        broker.delete_topic(texts)


def _cpu(processes: Sequence[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def throughput(broker: Broker, command: Command, topic: str, records: int, seconds: float, count: int = 1) -> Speed:
    """Output records a second on a backlog: from the first verdicts until `records` are out or the time is up."""
    with _running(broker, command, topic, count) as (output, processes):
        client, kafka = broker.consumer(), [psutil.Process(broker.process.pid)]

        def sample() -> tuple[int, float, float, float]:
            ends = (client.get_watermark_offsets(TopicPartition(output, p), 30)[1] for p in range(PARTITIONS))
            return sum(ends), time.monotonic(), _cpu(processes), _cpu(kafka)

        # Both ends of the window lie just after a delivery, since slow contenders publish in bursts.
        def after(done: int) -> tuple[int, float, float, float]:
            return tuple(wait_for(lambda: (now := sample())[0] > done and now, "verdicts", 30))

        first = last = after(sample()[0])
        if count > 1:
            wait_for(lambda: all(process.cpu_percent(0.1) >= 10 for process in processes), "all members to work")
            first = last = after(sample()[0])
        while last[0] < 0.9 * records and last[1] < first[1] + seconds:
            time.sleep(0.05)
            last = after(last[0])
        client.close()
    done, elapsed, cpu, broker_cpu = (end - start for start, end in zip(first, last, strict=True))
    return Speed(done / elapsed, done / cpu, broker_cpu / elapsed)


def p99_latency(broker: Broker, command: Command, workload: Workload, rate: float, seconds: float) -> float:
    """Milliseconds from handing a document to the crawler's producer until the broker appends its verdict."""
    topic, producer = broker.create_topic(partitions=PARTITIONS), broker.producer({"linger.ms": 2})
    warm_up = int(rate)
    records, sent_at = list(replace(workload, documents=int(rate * seconds) + warm_up).records()), []
    with _running(broker, command, topic, 1) as (output, _):
        tail = Tail(broker, output)
        for number, key, value, headers in records[:PARTITIONS]:
            producer.produce(topic, value, key, partition=number, headers=headers)
        wait_for(tail.poll, "the first verdicts")
        tail.close()  # reading along would take the contender's share of the processors
        began = time.time()
        for number, key, value, headers in records:
            if (early := began + number / rate - time.time()) > 0.001:
                producer.poll(0)
                time.sleep(early)
            sent_at.append(time.time() * 1000)
            while len(producer) > 90_000:
                producer.poll(0.001)
            producer.produce(topic, value, key, partition=number % PARTITIONS, headers=headers)
        producer.flush(60)
        tail, verdicts = Tail(broker, output), []
        time.sleep(1)
        wait_for(lambda: verdicts.extend(tail.poll()) or len(verdicts) >= len(records) + PARTITIONS, "all verdicts")
        tail.close()
    broker.delete_topic(topic)
    waits = sorted(m.timestamp()[1] - sent_at[number] for m in verdicts if (number := int(m.key())) >= warm_up)
    return float(waits[len(waits) * 99 // 100])
