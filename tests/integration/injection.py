"""Makes each `await` of the service raise, once, in a service of its own, and checks that nothing is skipped.

    python -m tests.integration.injection BROKER

It runs as a program because it loads the service's modules with every `await x` changed to `await _hazard(site, x)`.
"""

import ast
import asyncio
import contextvars
import importlib.abc
import importlib.machinery
import json
import logging
import sys
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aiokafka import errors
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import NewTopic

from tests.kafka.clients import Clients
from tests.kafka.service import Tail
from tests.texts import GARBLED, GBK, chunk_headers

SITES = set()
DOCUMENTS = 400
_DELETED = 3


@dataclass
class Fault:
    site: str
    error: type
    after: bool
    """Whether the awaited call is completed first, so that its result is lost."""
    passes: int
    """How often the site is left alone first."""
    fired: bool = False


@dataclass
class Trial:
    faults: list[Fault]
    reached: Counter = field(default_factory=Counter)
    group: str = field(default_factory=lambda: uuid.uuid4().hex)


_trial = contextvars.ContextVar("trial")


async def _hazard(site, awaited):
    trial = _trial.get()
    trial.reached[site] += 1
    for fault in trial.faults:
        if fault.site == site and not fault.fired and trial.reached[site] > fault.passes:
            fault.fired = True
            if fault.after:
                await awaited
            elif asyncio.iscoroutine(awaited):
                awaited.close()
            raise fault.error
    return await awaited


class _Hazards(ast.NodeTransformer, importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if name.startswith("consumer.kafka.") and not name.endswith(".reprocessing"):  # that commits nothing
            spec = importlib.machinery.PathFinder.find_spec(name, path)
            spec.loader = self
            return spec
        return None

    def exec_module(self, module):
        self._module = module.__name__.rpartition(".")[2]
        source = importlib.machinery.SourceFileLoader("", module.__spec__.origin).get_data(module.__spec__.origin)
        tree = ast.fix_missing_locations(self.visit(ast.parse(source)))
        module._hazard = _hazard
        exec(compile(tree, module.__spec__.origin, "exec"), vars(module))

    def visit_Await(self, node):
        called = ast.unparse(node.value.func if isinstance(node.value, ast.Call) else node.value)
        SITES.add(site := f"{self._module}:{node.lineno}:{node.col_offset} {called}")
        self.generic_visit(node)
        node.value = ast.Call(ast.Name("_hazard", ast.Load()), [ast.Constant(site), node.value], [])
        return node


class Bench(Clients):
    """One input topic, whose second partition has lost its first records. Each trial has its own group and output."""

    def __init__(self, address):
        self.address = address
        self._admin = self.admin()
        self.input = self.create_topic(partitions=2)
        self.bin = self.create_topic()
        producer = self.producer({"batch.num.messages": 20})
        for _ in range(_DELETED):
            producer.produce(self.input, GBK, partition=1)
        self.firsts, self.ends = set(), [0, _DELETED]
        for number in range(DOCUMENTS):
            partition = number % 2
            self.firsts.add((partition, self.ends[partition]))
            parts = [chunk_headers(str(number), n, n == 2) for n in range(3)] if number % 25 == 0 else [[]]
            for headers in parts:
                producer.produce(self.input, GBK if number % 3 else GARBLED, partition=partition, headers=headers)
            self.ends[partition] += len(parts)
        assert producer.flush(60) == 0
        for deletion in self._admin.delete_records([TopicPartition(self.input, 1, _DELETED)]).values():
            deletion.result(60)

    def prepare(self, trials):
        topics = [NewTopic(trial.group + suffix, 1, 1) for trial in trials for suffix in ("", "-text")]
        for created in self._admin.create_topics(topics).values():
            created.result(60)
        self.wait_until_served([TopicPartition(topic.topic, 0) for topic in topics], self._admin)
        for trial in trials:
            start = ConsumerGroupTopicPartitions(trial.group, [TopicPartition(self.input, 1, 0)])
            self._admin.alter_consumer_group_offsets([start])[trial.group].result(60)

    def committed(self, trial):
        asked = ConsumerGroupTopicPartitions(trial.group, [TopicPartition(self.input, n) for n in (0, 1)])
        answer = self._admin.list_consumer_group_offsets([asked])[trial.group].result(60)
        return [tp.offset for tp in sorted(answer.topic_partitions, key=lambda tp: tp.partition)]

    def check(self, trial):
        """Raise if a commit has passed a document without a verdict and a text. Whether all have them."""
        committed, tail = self.committed(trial), Tail(self, trial.group)
        verdicts = [json.loads(message.value()) for message in tail.drain()]
        tail.close()
        assert all("reason" not in verdict for verdict in verdicts), trial.faults
        judged = {tuple(map(int, verdict["id"].split(":")[1:])) for verdict in verdicts if verdict["final"]}
        tail = Tail(self, f"{trial.group}-text")
        written = {json.loads(dict(message.headers())["hanenc-verdict"])["id"] for message in tail.drain()}
        tail.close()
        judged &= {tuple(map(int, id.split(":")[1:])) for id in written}
        skipped = {(number, offset) for number, offset in self.firsts - judged if offset < committed[number]}
        assert not skipped, f"{trial.faults} skipped {sorted(skipped)}"
        return committed == self.ends

    async def run(self, trial):
        """Start the service again after each failure, as Kubernetes would, until it has committed everything."""
        from consumer import settings
        from consumer.kafka.service import Service

        _trial.set(trial)
        for _ in range(3):
            stop = asyncio.Event()
            service = Service(
                settings.Settings(
                    settings.Connection(brokers=self.address),
                    settings.Topics(
                        input_topic=(self.input,),
                        output_topic=trial.group,
                        quarantine_topic=self.bin,
                        text_topic=f"{trial.group}-text",
                    ),
                    consuming=settings.Consuming(group=trial.group, fetch_bytes=4096, session_timeout=6),
                    monitoring=settings.Monitoring(metrics_host="127.0.0.1", metrics_port=0),
                )
            )
            running = asyncio.create_task(service.run(stop))
            async with asyncio.timeout(90):
                while not running.done() and await asyncio.to_thread(self.committed, trial) != self.ends:
                    await asyncio.wait([running], timeout=0.5)
                stop.set()
                with suppress(Exception):
                    await running
            if await asyncio.to_thread(self.check, trial):
                return
        raise AssertionError(f"{trial.faults} keeps the service from finishing")


async def _main(address):
    bench, seats = Bench(address), asyncio.Semaphore(24)

    async def seated(trial):
        async with seats:
            await bench.run(trial)

    # A site that only a fault leads to is tried together with that fault, in the next round.
    trials, tried, fired = [Trial([])], set(), []
    while trials:
        bench.prepare(trials)
        await asyncio.gather(*map(seated, trials))
        fired += [fault.site for trial in trials for fault in trial.faults[-1:] if fault.fired]
        new = {site: trial for trial in trials for site in trial.reached.keys() - tried}
        tried |= new.keys()
        trials = [
            Trial([*(replace(fault, fired=False) for fault in trial.faults), last])
            for site, trial in new.items()
            for last in (
                Fault(site, errors.KafkaConnectionError, after=True, passes=trial.reached[site] // 4),
                Fault(site, RuntimeError, after=False, passes=trial.reached[site] // 8),
                Fault(site, TimeoutError, after=False, passes=0),
            )
        ]
    print(json.dumps({"faults": len(fired), "sites": len(set(fired)), "unreached": sorted(SITES - set(fired))}))


if __name__ == "__main__":
    sys.meta_path.insert(0, _Hazards())
    logging.disable()
    from consumer.kafka import loop

    loop.run(_main(sys.argv[1]))
