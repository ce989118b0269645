"""Where a partition without a committed offset starts, and what that may have cost."""

import logging

from aiokafka import TopicPartition

from consumer.kafka.brokers import END, Brokers
from consumer.kafka.lane import RECREATED
from consumer.kafka.protocol import Leader, partition_name
from consumer.monitoring.metrics import Metrics
from consumer.settings import Settings

log = logging.getLogger(__name__)


class Starts:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._topics = settings.topics
        self._from_latest = settings.consuming.start_from == "latest"
        self._metrics = metrics
        self._topic_ids: dict[TopicPartition, str] = {}
        self._has_run_before = False

    async def survey(self, brokers: Brokers) -> None:
        """Note what exists before this process does anything."""
        output = self._topics.output_topic
        await brokers.refresh(None if self._topics.input_pattern else (*self._topics.inputs, output))
        self._topic_ids = {tp: leader.topic_id for tp, leader in brokers.leaders.items()}
        # Kafka keeps no trace of a group whose offsets have expired. Only its verdicts show that it was there.
        ends = await brokers.offsets_at_leaders([tp for tp in brokers.leaders if tp.topic == output], END)
        self._has_run_before = any(ends.values())

    def choose(self, tp: TopicPartition, leader: Leader, log_start: int, log_end: int) -> int:
        where = partition_name(tp)
        surveyed = self._topic_ids.get(tp)
        if surveyed != leader.topic_id:
            # All its records came while this process ran, so even --start-from latest means them.
            if surveyed is not None:
                self._metrics.reset(tp.topic, "recreated")
                log.error("%s: %s", where, RECREATED, extra={"about": where})
            return log_start
        start = log_end if self._from_latest else log_start
        self._metrics.skipped[tp.topic] += start - log_start
        outcome = f"it starts at offset {start}, passing over {start - log_start} records"
        if self._has_run_before and log_end:
            self._metrics.reset(tp.topic, "no_commit")
            cause = "the group's offsets may have expired, or the group or the topic is new"
            message = "%s has no committed offset, though there are verdicts already: %s; %s"
            log.warning(message, where, cause, outcome, extra={"about": where})
        else:
            log.info("%s has no committed offset, so %s", where, outcome)
        return start
