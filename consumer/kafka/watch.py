"""Keeps readiness and the gauges up to date."""

import asyncio
import logging
import time

from consumer.errors import UserError
from consumer.kafka.brokers import Brokers
from consumer.kafka.connection import Cluster
from consumer.kafka.owner import Owner
from consumer.kafka.protocol import partition_name
from consumer.monitoring.health import Health
from consumer.monitoring.metrics import Metrics, Ownership
from consumer.settings import Settings
from consumer.stream.waiting import WaitingRoom

log = logging.getLogger(__name__)

_INTERVAL = 0.2
_GRACE = 5  # seconds in which a leader or the coordinator may move without anyone hearing of it
_SILENT = "Kafka does not answer"


class Watch:
    def __init__(
        self,
        settings: Settings,
        cluster: Cluster,
        brokers: Brokers,
        owner: Owner,
        waiting: WaitingRoom,
        metrics: Metrics,
        health: Health,
    ) -> None:
        self._named_topics = settings.topics.inputs
        self._rebalance_timeout = settings.consuming.rebalance_timeout
        self._cluster = cluster
        self._brokers = brokers
        self._owner = owner
        self._waiting = waiting
        self._metrics = metrics
        self._health = health

    async def run(self) -> None:
        while True:
            self._report()
            self._health.reading = trouble = self._trouble(time.monotonic())
            self._health.was_ready |= trouble is None
            if trouble == _SILENT or not self._health.publishing:
                self._health.beat()  # the main loop may be waiting for Kafka, which no restart would mend
            await asyncio.sleep(_INTERVAL)

    async def explain(self) -> None:
        """Log what lasts. Finding out why Kafka is silent takes time, so this is a task of its own."""
        complained = False
        while True:
            await asyncio.sleep(1)
            trouble = self._health.reading
            if not self._health.publishing:
                await self._fault()  # open connections may outlive a certificate that new ones need renewed
            if trouble is None and complained:
                log.info("reading works again")
            complained = trouble is not None and time.monotonic() > self._owner.changed_at + _GRACE
            if complained:
                self._metrics.errors["broker"] += trouble == _SILENT
                fault = await self._fault()
                log.error("not ready: %s", f"{_SILENT}: {fault}" if fault else trouble)

    def _trouble(self, now: float) -> str | None:
        owner, lately = self._owner, now - _GRACE
        throttled = {node for node, until in self._brokers.throttled_until.items() if until > lately}
        if self._brokers.heard_at < lately and not throttled:
            return _SILENT
        if missing := set(self._named_topics) - {tp.topic for tp in self._brokers.leaders}:
            self._metrics.errors["fetch"] += 1
            return f"topic {min(missing)} does not exist, or may not be read"
        if owner.owned is None:
            rebalancing = self._health.was_ready and now < owner.changed_at + self._rebalance_timeout
            return self._health.reading if rebalancing else "joining the consumer group"
        if owner.commits_fail_since and owner.commits_fail_since < lately:
            return "commits fail"
        if self._health.reading is None and owner.changed_at > lately:
            return None  # new partitions get time to start
        for tp in sorted(owner.owned):
            lane, leader = owner.lanes.get(tp), self._brokers.leaders.get(tp)
            if lane and not lane.trouble and leader and leader.node in throttled:
                continue
            if lane is None or lane.heard_at < lately:
                cause = lane.trouble or "its leader has not answered" if lane else "its committed offset is not known"
                return f"partition {partition_name(tp)} is not being read: {cause}"
        return None

    async def _fault(self) -> str | None:
        try:
            self._cluster.renew_certificate()
            await self._cluster.check()
        except UserError as error:
            return str(error)
        return None

    def _report(self) -> None:
        ownership = Ownership(
            len(self._owner.owned or ()), len(self._waiting), self._waiting.memory, self._waiting.spooled_bytes
        )
        for tp, lane in self._owner.lanes.items():
            if (end := lane.end) is not None:
                ownership.lag[tp] = max(0, end - lane.partition.position)
            if lane.placed:
                ownership.position[tp] = lane.partition.position
        self._metrics.ownership = ownership
