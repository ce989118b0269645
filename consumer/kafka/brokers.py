"""A connection to each broker, and what the brokers say about who leads each partition."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition, errors

from consumer.kafka.adapter import AIOKafkaConnection, OffsetRequest, by_topic
from consumer.kafka.connection import FAILURES, Address, Cluster
from consumer.kafka.protocol import READ_COMMITTED, Answer, Fetch, Leader, Metadata, Question

START, END = -2, -1


class Brokers:
    """Each call makes one try and may raise any of `FAILURES`. A silent broker holds up only the calls to itself."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._nodes: dict[int, Address] = {}
        self._connections: dict[Address, AIOKafkaConnection] = {}
        self._connecting: defaultdict[Address, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.leaders: dict[TopicPartition, Leader] = {}
        """Of the topics that were last asked about."""
        self.forbidden: set[str] = set()
        self.heard_at = time.monotonic()
        self.throttled_until: dict[int, float] = {}
        """By node. A quota's silence is no fault."""

    async def refresh(self, topics: Collection[str] | None) -> None:
        """Ask about some topics, or all. Any broker may answer, so that one with a stale view is soon overruled."""
        known = random.sample(list(self._nodes.values()), len(self._nodes))
        failure: Exception = errors.KafkaConnectionError()
        for address in dict.fromkeys([*known, *self._cluster.addresses]):
            try:
                response = await self._ask(address, Metadata(topics))
            except FAILURES as error:
                failure = error
                continue
            if response.brokers:  # one that is starting or stopping may know none
                self._nodes = {node: (host, port) for node, host, port, *_ in response.brokers}
                self.leaders = dict(Metadata.leaders(response))
                refused = errors.TopicAuthorizationFailedError.errno
                self.forbidden = {name for error, name, *_ in response.topics if error == refused}
                return
        raise failure

    async def fetch(
        self, node: int, questions: Mapping[TopicPartition, Question], max_bytes: int, wait_ms: int
    ) -> dict[TopicPartition, Answer]:
        request = Fetch(questions, max_bytes, wait_ms)
        response = await self._ask(self._address(node), request)
        if response.throttle_time_ms:  # the broker would not read our next request any sooner
            self.throttled_until[node] = time.monotonic() + response.throttle_time_ms / 1000
            await asyncio.sleep(response.throttle_time_ms / 1000)
        return dict(request.answers(response))

    async def offsets(
        self, node: int, partitions: Collection[TopicPartition], which: int, isolation: int = READ_COMMITTED
    ) -> dict[TopicPartition, int]:
        """The `START` or `END` of each log. Those that the broker would not tell are left out.

        `which` may also be a time in milliseconds, for the first record that is no earlier, or -1 if there is none.
        """
        topics = by_topic({tp: (tp.partition, which) for tp in partitions})
        response = await self._ask(self._address(node), OffsetRequest(-1, isolation, topics))
        return {
            TopicPartition(topic, number): offset
            for topic, answers in response.topics
            for number, error, _, offset in answers
            if not error and (offset >= 0 or which >= 0)
        }

    async def offsets_at_leaders(self, partitions: Iterable[TopicPartition], which: int) -> dict[TopicPartition, int]:
        """The same from each one's leader. It raises nothing, and leaves out those whose leader fails."""
        led: defaultdict[int, list[TopicPartition]] = defaultdict(list)
        for tp in self.leaders.keys() & partitions:
            led[self.leaders[tp].node].append(tp)
        found: dict[TopicPartition, int] = {}
        for node, its_own in led.items():
            with suppress(*FAILURES):
                found |= await self.offsets(node, its_own, which)
        return found

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def _address(self, node: int) -> Address:
        if node not in self._nodes:
            raise errors.LeaderNotAvailableError
        return self._nodes[node]

    async def _ask(self, address: Address, request: object) -> Any:
        async with self._connecting[address]:
            connection = self._connections.get(address)
            if connection is None or not connection.connected():
                connection = self._connections[address] = await self._cluster.connect(address)
        try:
            response = await connection.send(request)
        except FAILURES:
            connection.close()
            raise
        self.heard_at = time.monotonic()
        return response
