"""Metadata and Fetch in the versions that have topic ids and leader epochs, which aiokafka lacks.

Older brokers get aiokafka's versions, and their answers are given the same shape.
The layouts are those of https://kafka.apache.org/protocol.
"""

import base64
from collections.abc import Collection, Iterator, Mapping
from io import SEEK_CUR, BytesIO
from typing import Any, NamedTuple

from aiokafka import TopicPartition, errors

from consumer.kafka.adapter import FetchRequest, MetadataRequest, RequestStruct, Response, by_topic, wire
from consumer.stream.epochs import UNKNOWN

READ_UNCOMMITTED, READ_COMMITTED = 0, 1
_FETCH, _METADATA = 1, 3
_NEWER_ERRORS = {
    74: "FencedLeaderEpoch",
    75: "UnknownLeaderEpoch",
    78: "OffsetNotAvailable",
    100: "UnknownTopicId",
    103: "InconsistentTopicId",
}

type Versions = Mapping[int, tuple[int, int]]
"""The lowest and highest version that a broker takes, by API."""


class Leader(NamedTuple):
    node: int
    """Negative while the partition has no leader."""
    epoch: int
    topic_id: str
    """As Kafka's tools print it; empty if the brokers have none."""


class Question(NamedTuple):
    """What to fetch from a partition."""

    leader: Leader
    offset: int
    last_epoch: int
    """That of the record before the offset. The broker checks that its log agrees."""


class Answer(NamedTuple):
    error: int
    high_watermark: int
    end: int
    """Where committed records end."""
    aborted: list[tuple[int, int]]
    """Each aborted transaction's producer and first offset."""
    data: bytes | memoryview
    diverging: tuple[int, int] | None
    """If the log does not agree: the last epoch that it may share with us, and where that ends."""


def error_name(code: int) -> str:
    return _NEWER_ERRORS.get(code) or errors.for_code(code).__name__.removesuffix("Error")


class _TopicId:
    @staticmethod
    def encode(text: str) -> bytes:
        return base64.urlsafe_b64decode(text + "==") if text else bytes(16)

    @staticmethod
    def decode(data: BytesIO) -> str:
        id = data.read(16)
        return base64.urlsafe_b64encode(id).decode().rstrip("=") if any(id) else ""

    repr = staticmethod(str)


class _Records:
    """As a view of the response, since each batch is copied out anyway."""

    @staticmethod
    def decode(data: BytesIO) -> memoryview:
        size = max(wire.UnsignedVarInt32.decode(data) - 1, 0)
        end = data.seek(size, SEEK_CUR)
        return memoryview(data.getvalue())[end - size : end]

    repr = staticmethod(len)


_TEXT, _INT, _LONG = wire.CompactString("utf-8"), wire.Int32, wire.Int64


def _struct(*tagged: tuple[int, str, Any], **fields: Any) -> Any:
    return wire.Schema(*fields.items(), tagged_fields=tagged)


def _list(*tagged: tuple[int, str, Any], **fields: Any) -> Any:
    return wire.CompactArray(_struct(*tagged, **fields))


def _api(key: int, version: int, request: Any, response: Any) -> Any:
    api = {"API_KEY": key, "API_VERSION": version}
    answer = type("Answer", (Response,), {**api, "SCHEMA": response})
    return type("Question", (RequestStruct,), {**api, "SCHEMA": request, "RESPONSE_TYPE": answer})


_NODES = wire.CompactArray(_INT)
_Metadata10 = _api(
    _METADATA,
    10,
    _struct(
        topics=_list(id=_TopicId, name=_TEXT),
        create=wire.Boolean,
        cluster_operations=wire.Boolean,
        topic_operations=wire.Boolean,
    ),
    _struct(
        throttle_time_ms=_INT,
        brokers=_list(node=_INT, host=_TEXT, port=_INT, rack=_TEXT),
        cluster_id=_TEXT,
        controller=_INT,
        topics=_list(
            error=wire.Int16,
            name=_TEXT,
            id=_TopicId,
            internal=wire.Boolean,
            partitions=_list(
                error=wire.Int16, number=_INT, leader=_INT, epoch=_INT, replicas=_NODES, isr=_NODES, offline=_NODES
            ),
            operations=_INT,
        ),
        operations=_INT,
    ),
)


def _fetch_api(version: int, topic: Any) -> Any:
    questions = _list(number=_INT, leader_epoch=_INT, offset=_LONG, last_epoch=_INT, log_start=_LONG, max_bytes=_INT)
    answers = _list(
        (0, "diverging", _struct(epoch=_INT, end=_LONG)),
        number=_INT,
        error=wire.Int16,
        high_watermark=_LONG,
        last_stable=_LONG,
        log_start=_LONG,
        aborted=_list(producer=_LONG, first_offset=_LONG),
        preferred_replica=_INT,
        records=_Records,
    )
    request = _struct(
        replica=_INT,
        max_wait_ms=_INT,
        min_bytes=_INT,
        max_bytes=_INT,
        isolation=wire.Int8,
        session=_INT,
        session_epoch=_INT,
        topics=_list(topic=topic, partitions=questions),
        forgotten=_list(topic=topic, partitions=_NODES),
        rack=_TEXT,
    )
    topics = _list(topic=topic, partitions=answers)
    response = _struct(throttle_time_ms=_INT, error_code=wire.Int16, session=_INT, topics=topics)
    return _api(_FETCH, version, request, response)


_Fetch12, _Fetch13 = _fetch_api(12, _TEXT), _fetch_api(13, _TopicId)


def _takes(versions: Versions, api: Any) -> bool:
    lowest, highest = versions.get(api.API_KEY, (0, 0))
    return bool(lowest <= api.API_VERSION <= highest)


class Metadata:
    """Asks about some topics, or about all. It creates none."""

    def __init__(self, topics: Collection[str] | None) -> None:
        self._topics = None if topics is None else list(topics)

    def prepare(self, versions: Versions) -> Any:
        if _takes(versions, _Metadata10):
            topics = None if self._topics is None else [("", name) for name in self._topics]
            return _Metadata10(topics, False, False, False)
        return MetadataRequest(self._topics, allow_auto_topic_creation=False).prepare(versions)

    @staticmethod
    def leaders(response: Any) -> Iterator[tuple[TopicPartition, Leader]]:
        for topic in response.topics:
            has_ids = response.API_VERSION >= 10
            id, partitions = (topic[2], topic[4]) if has_ids else ("", topic[-1])
            for _, number, node, epoch, *_ in partitions:
                yield TopicPartition(topic[1], number), Leader(node, epoch if has_ids else UNKNOWN, id)


class Fetch:
    """Asks one broker for records. The first partition that has any gets a whole batch, however large."""

    def __init__(self, questions: Mapping[TopicPartition, Question], max_bytes: int, wait_ms: int) -> None:
        self._max_bytes = max_bytes
        self._limits = wait_ms, 1, max_bytes, READ_COMMITTED
        self._topics = by_topic({tp: (tp.partition, question) for tp, question in questions.items()})
        self._ids = {tp.topic: question.leader.topic_id for tp, question in questions.items()}

    def prepare(self, versions: Versions) -> Any:
        size, topics = self._max_bytes, self._topics
        if not _takes(versions, _Fetch12):
            plain = [(topic, [(number, q.offset, size) for number, q in asked]) for topic, asked in topics]
            return FetchRequest(*self._limits, plain).prepare(versions)
        by_id = _takes(versions, _Fetch13) and all(self._ids.values())
        checked = [
            (
                self._ids[topic] if by_id else topic,
                [(n, q.leader.epoch, q.offset, q.last_epoch, -1, size) for n, q in qs],
            )
            for topic, qs in topics
        ]
        return (_Fetch13 if by_id else _Fetch12)(-1, *self._limits, 0, -1, checked, [], "")

    def answers(self, response: Any) -> Iterator[tuple[TopicPartition, Answer]]:
        """Raises `KafkaError` if the whole request failed."""
        if code := getattr(response, "error_code", 0):
            raise errors.for_code(code)()
        version, names = response.API_VERSION, {id: name for name, id in self._ids.items()}
        for topic, partitions in response.topics:
            for number, error, high_watermark, last_stable, *rest in partitions:
                diverging = rest.pop() if version >= 12 else None
                aborted, data = rest[-3 if version >= 11 else -2], rest[-1]
                end = last_stable if last_stable >= 0 else high_watermark
                answer = Answer(error, high_watermark, end, aborted or [], data or b"", diverging)
                yield TopicPartition(names[topic] if version >= 13 else topic, number), answer


def partition_name(tp: TopicPartition) -> str:
    """As logs and verdicts' ids spell it."""
    return f"{tp.topic}:{tp.partition}"
