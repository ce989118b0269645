"""The service's metrics. Documents are tallied a delivery at a time, once the broker has their verdicts."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from operator import attrgetter
from typing import Literal, get_args

from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from consumer.errors import Reason
from consumer.monitoring.families import counter, gauge, split_id
from consumer.monitoring.feeds import Feeds
from consumer.monitoring.histogram import Histogram
from consumer.settings import Settings
from consumer.stream.outbox import Mail
from consumer.stream.outputs import QUARANTINE, TEXTS, VERDICTS

log = logging.getLogger(__name__)

Reset = Literal["truncated", "recreated", "no_commit"]

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)
_OUTCOME = attrgetter("status", "encoding", "language", "stage")
_SIZE, _DECIDED_AT, _TIMESTAMP = attrgetter("size"), attrgetter("decided_at"), attrgetter("timestamp")


@dataclass
class Ownership:
    """The state of the partitions that this process owns."""

    partitions: int = 0
    unfinished: int = 0
    unfinished_bytes: int = 0
    spooled_bytes: int = 0
    lag: dict[tuple[str, int], int] = field(default_factory=dict)
    position: dict[tuple[str, int], int] = field(default_factory=dict)


class Metrics(Collector):
    def __init__(self, settings: Settings, model_id: str) -> None:
        self._identity = (version("hanenc"), model_id, settings.judging.depth, settings.consuming.group)
        # Series that alerts watch exist from the start: `increase` does not see the step that creates one.
        self.errors = Counter(dict.fromkeys(("broker", "fetch", "publish", "commit", "offset_out_of_range"), 0))
        self.lost: Counter[str] = Counter()
        self._loss_times: dict[str, float] = {}
        self.skipped: Counter[str] = Counter()
        self._resets: Counter[tuple[str, str]] = Counter()
        self._reset_times: dict[tuple[str, str], float] = {}
        self._add_topics(settings.topics.inputs)
        self._rejections = Counter(dict.fromkeys(Reason, 0))
        self._documents: Counter[tuple[str, str | None, str | None]] = Counter({("rejected", None, None): 0})
        self._rejected_examples: dict[Reason, str] = {}
        self._stages: Counter[str] = Counter()
        self._bytes = self._early = self._quarantined = self._ignored_chunks = self._text_records = self._text_bytes = 0
        self.rebalances = 0
        self.ownership = Ownership()
        self._feeds = Feeds(settings.monitoring.max_sources)
        self._decided_at = Histogram(
            "hanenc_decided_at_bytes", "Bytes read before the encoding was decided.", [4**n for n in range(1, 13)]
        )
        self._latency = Histogram(
            "hanenc_latency_seconds", "From a document's Kafka timestamp to its acknowledged verdict.", _SECONDS
        )
        self._publish = Histogram("hanenc_publish_seconds", "Time for one delivery of verdicts to Kafka.", _SECONDS)

    @property
    def documents(self) -> int:
        return self._documents.total()

    def assigned(self, topics: Iterable[str]) -> None:
        self.rebalances += 1
        self._feeds.rebalanced(time.monotonic())
        self._add_topics(topics)

    def _add_topics(self, topics: Iterable[str]) -> None:
        for topic in topics:
            self.lost[topic] += 0
            self._loss_times.setdefault(topic, 0)
            self.skipped[topic] += 0
            for reason in get_args(Reset):
                self._resets[topic, reason] += 0
                self._reset_times.setdefault((topic, reason), 0)

    def lose(self, topic: str, records: int) -> None:
        self.lost[topic] += records
        self._loss_times[topic] = time.time()

    def reset(self, topic: str, reason: Reset) -> None:
        self._resets[topic, reason] += 1
        self._reset_times[topic, reason] = time.time()

    def count(self, mail: Mail, publish_seconds: float) -> None:
        judged, now = mail.judged, int(time.time() * 1000)
        for (status, encoding, language, stage), count in Counter(map(_OUTCOME, judged)).items():
            self._documents[status, encoding, language] += count
            self._stages[stage] += count
        self._bytes += sum(filter(None, map(_SIZE, judged)))
        self._decided_at.observe(map(_DECIDED_AT, judged))
        # A record may have no timestamp (-1), or one from a clock that runs ahead.
        ages = [now - sent if sent < now else 0 for sent in map(_TIMESTAMP, judged) if sent > 0]
        self._latency.observe(ages, unit=0.001)
        self._publish.observe([publish_seconds])
        self._documents["rejected", None, None] += len(mail.rejected)
        self._rejections.update(verdict.reason for verdict in mail.rejected)
        for reason, verdict in {verdict.reason: verdict for verdict in mail.rejected}.items():
            self._rejected_examples[reason] = verdict.id
            log.warning("rejected %s: %s", verdict.id, verdict.detail, extra={"about": reason, "id": verdict.id})
        self._early += len(mail.messages[VERDICTS]) - len(judged) - len(mail.rejected)
        self._quarantined += len(mail.messages[QUARANTINE])
        self._text_records += len(mail.messages[TEXTS])
        self._text_bytes += sum([len(message.value or b"") for message in mail.messages[TEXTS]])
        self._ignored_chunks += mail.ignored_chunks
        self._feeds.count(judged, mail.rejected, time.monotonic())

    def collect(self) -> Iterator[Metric]:
        ownership, place = self.ownership, ("topic", "partition")
        examples = {reason: split_id(id) for reason, id in dict(self._rejected_examples).items()}
        yield gauge("info", "What is running.", {self._identity: 1}, "version", "model", "depth", "group")
        yield counter("documents", "Final verdicts.", self._documents, "status", "encoding", "language")
        yield counter("document_bytes", "Bytes of judged documents, decompressed.", self._bytes)
        yield counter("decisions", "Judged documents, by the stage that decided the encoding.", self._stages, "stage")
        yield self._decided_at.family()
        yield self._latency.family()
        yield self._publish.family()
        yield counter("rejections", "Documents that could not be judged.", self._rejections, "reason")
        yield gauge(
            "rejection_example_offset",
            "Offset of the latest document rejected for a reason.",
            {(reason, topic, partition): offset for reason, (topic, partition, offset) in examples.items()},
            "reason",
            *place,
        )
        yield counter("early_verdicts", "Early verdicts on chunked documents.", self._early)
        yield counter("quarantined", "Copies and pointers put on the quarantine topic.", self._quarantined)
        yield counter("text_records", "Whole texts and chunks put on the text topic.", self._text_records)
        yield counter("text_bytes", "Their bytes of UTF-8.", self._text_bytes)
        yield counter("ignored_chunks", "Repeated chunks, and chunks of rejected documents.", self._ignored_chunks)
        yield gauge("unfinished_documents", "Chunked documents waiting for a chunk.", ownership.unfinished)
        yield gauge("unfinished_bytes", "Memory that those hold.", ownership.unfinished_bytes)
        yield gauge("unfinished_spool_bytes", "Disk space that those hold, for their text.", ownership.spooled_bytes)
        yield gauge("assigned_partitions", "Partitions that this process owns.", ownership.partitions)
        yield gauge("lag_records", "Offsets between the next record to judge and the log's end.", ownership.lag, *place)
        yield gauge("position_offset", "Offset of the next record to judge.", ownership.position, *place)
        yield counter("lost_records", "Offsets that Kafka deleted before they were judged.", self.lost, "topic")
        yield gauge("loss_timestamp_seconds", "When that last happened.", self._loss_times, "topic")
        yield counter("skipped_records", "Offsets that --start-from latest passed over.", self.skipped, "topic")
        why = "topic", "reason"
        yield counter("resets", "Partitions that could not go on from where they were.", self._resets, *why)
        yield gauge("reset_timestamp_seconds", "When that last happened.", self._reset_times, *why)
        yield counter("rebalances", "Assignments that this process has had.", self.rebalances)
        yield counter("errors", "Failed calls to Kafka.", self.errors, "kind")
        yield from self._feeds.collect()
