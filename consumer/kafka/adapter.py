"""Every use of what aiokafka does not document. Nothing is patched, and `check_hooks` finds what a release has moved.

`AIOKafkaConsumer` is not used. It keeps positions of its own, which move before the caller has the records; it unpacks
a whole fetch at once; and it sends no leader epochs, so it reads on through a log that was cut. The service takes
aiokafka's connections, wire types, record parser and group protocol, and fetches for itself.
"""

import inspect
import re
from collections.abc import Collection, Mapping
from typing import Any

import aiokafka
from aiokafka import AIOKafkaClient, AIOKafkaProducer, ConsumerRebalanceListener, TopicPartition, errors

from consumer.errors import UserError


def _unsupported(lack: str) -> UserError:
    return UserError(f"aiokafka {aiokafka.__version__} lacks {lack}: install the version that hanenc requires")


try:
    from aiokafka.client import ConnectionGroup
    from aiokafka.conn import AIOKafkaConnection, collect_hosts, create_conn
    from aiokafka.consumer.group_coordinator import GroupCoordinator
    from aiokafka.consumer.subscription_state import SubscriptionState
    from aiokafka.protocol import types as wire
    from aiokafka.protocol.api import RequestStruct, Response
    from aiokafka.protocol.commit import OffsetCommitRequest, OffsetFetchRequest
    from aiokafka.protocol.fetch import FetchRequest
    from aiokafka.protocol.group import JoinGroupRequest, SyncGroupRequest
    from aiokafka.protocol.metadata import MetadataRequest
    from aiokafka.protocol.offset import OffsetRequest
    from aiokafka.record.default_records import DefaultRecordBatch
    from aiokafka.record.memory_records import MemoryRecords
    from aiokafka.record.util import decode_varint
except ImportError as error:
    raise _unsupported(f"a name ({error.msg.partition(' (')[0]})") from None

__all__ = [
    "AIOKafkaConnection",
    "Commit",
    "DefaultRecordBatch",
    "FetchRequest",
    "Member",
    "MemoryRecords",
    "MetadataRequest",
    "OffsetRequest",
    "RequestStruct",
    "Response",
    "by_topic",
    "check_hooks",
    "client_of",
    "collect_hosts",
    "create_conn",
    "decode_varint",
    "wire",
]

# The methods that are called or overridden, and the attributes that the constructor sets.
_HOOKS: dict[type, str] = {
    AIOKafkaClient: "bootstrap close ready send set_topics force_metadata_update cluster _conns",
    AIOKafkaConnection: "send close connected _request_timeout",
    AIOKafkaProducer: "client",
    FetchRequest: "prepare",
    GroupCoordinator: "check_errors close coordinator_dead ensure_coordinator_known request_rejoin "
    "generation member_id _coordination_task _send_req",
    SubscriptionState: "register_fetch_waiters subscribe subscribe_pattern",
}
_COORDINATOR_MOVED = (errors.NotCoordinatorForGroupError, errors.GroupCoordinatorNotAvailableError)

type Commit = tuple[int, str]
"""An offset and its metadata."""


def check_hooks() -> None:
    """Raise `UserError` if a name is gone, rather than fail in the middle of some later fault."""
    for owner, names in _HOOKS.items():
        attributes = inspect.getattr_static(owner, "__init__").__code__.co_names
        for name in names.split():
            if not hasattr(owner, name) and name not in attributes:
                raise _unsupported(f"{owner.__name__}.{name}")


def by_topic[T](entries: Mapping[TopicPartition, T]) -> list[tuple[str, list[T]]]:
    """As requests list partitions."""
    topics: dict[str, list[T]] = {}
    for tp, entry in entries.items():
        topics.setdefault(tp.topic, []).append(entry)
    return list(topics.items())


def client_of(producer: AIOKafkaProducer) -> AIOKafkaClient:
    return producer.client


class _GroupClient(AIOKafkaClient):  # type: ignore[misc]
    """Waits long only to join the group. With one time-out for all, a frozen broker would hold up each call as long."""

    def __init__(self, options: Mapping[str, Any], rebalance_timeout: float) -> None:
        super().__init__(**{**options, "metadata_max_age_ms": 10_000})  # how soon new topics and partitions are found
        self._usual_timeout = options["request_timeout_ms"] / 1000
        self._join_timeout = self._usual_timeout + rebalance_timeout

    async def send(self, node_id: int, request: object, *, group: int = ConnectionGroup.DEFAULT) -> Any:
        if not await self.ready(node_id, group=group):
            raise errors.NodeNotReadyError(node_id)
        joins = isinstance(request, JoinGroupRequest | SyncGroupRequest)
        self._conns[node_id, group]._request_timeout = self._join_timeout if joins else self._usual_timeout
        return await super().send(node_id, request, group=group)


class Member:
    """A process's place in its consumer group."""

    def __init__(
        self, options: Mapping[str, Any], group: str, session_timeout: float, rebalance_timeout: float
    ) -> None:
        self._client = _GroupClient(options, max(rebalance_timeout, session_timeout))
        self._group = group
        self._session_timeout = session_timeout
        self._rebalance_timeout = rebalance_timeout
        self._coordinator: GroupCoordinator = None

    async def join(self, topics: Collection[str], pattern: str | None, listener: ConsumerRebalanceListener) -> None:
        """Begin to join. From then on the listener hears of each rebalance."""
        await self._client.bootstrap()
        subscription = SubscriptionState()
        subscription.register_fetch_waiters(set())  # it reports errors to these too, and must have a set
        self._coordinator = GroupCoordinator(
            self._client,
            subscription,
            group_id=self._group,
            enable_auto_commit=False,
            session_timeout_ms=int(self._session_timeout * 1000),
            heartbeat_interval_ms=int(min(1, self._session_timeout / 4) * 1000),
            rebalance_timeout_ms=int(self._rebalance_timeout * 1000),
            max_poll_interval_ms=1 << 50,  # nobody polls; /healthz tells of a stuck process
        )
        if pattern:
            subscription.subscribe_pattern(re.compile(pattern), listener)
        else:
            subscription.subscribe(set(topics), listener)
        self._client.set_topics(topics)

    def check(self) -> None:
        """Raise what the group protocol has met since the last call: `UserError` if it has ended for good."""
        try:
            self._coordinator.check_errors()
        except errors.KafkaError as error:
            if self._coordinator._coordination_task.done():
                raise UserError(f"the consumer group's client has failed: {error}") from None
            self._coordinator.request_rejoin()  # nothing else starts heartbeats again once one has failed
            raise

    async def committed(self, partitions: Collection[TopicPartition]) -> dict[TopicPartition, Commit | None]:
        """None for a partition without a commit. One that the coordinator would not tell about is left out.

        aiokafka's own call overlooks an error on the whole response, as from a coordinator that is still loading, and
        reports that nothing was ever committed.
        """
        topics = by_topic({tp: tp.partition for tp in partitions})
        response = await self._ask(OffsetFetchRequest(self._group, topics))
        if code := getattr(response, "error_code", 0):
            raise self._error(code)
        return {
            TopicPartition(topic, number): (offset, metadata or "") if offset >= 0 else None
            for topic, answers in response.topics
            for number, offset, metadata, code in answers
            if not (code and self._error(code))
        }

    async def commit(self, commits: Mapping[TopicPartition, Commit]) -> dict[TopicPartition, errors.KafkaError | None]:
        """Try once. Gives each partition's error, or None, so that one that fails holds back no other."""
        topics = by_topic({tp: (tp.partition, *commit) for tp, commit in commits.items()})
        identity = self._coordinator.generation, self._coordinator.member_id
        response = await self._ask(OffsetCommitRequest(self._group, *identity, -1, topics))
        return {
            TopicPartition(topic, number): self._error(code) if code else None
            for topic, answers in response.topics
            for number, code in answers
        }

    async def leave(self) -> None:
        if self._coordinator:
            await self._coordinator.close()
        await self._client.close()

    async def _ask(self, request: object) -> Any:
        await self._coordinator.ensure_coordinator_known()
        return await self._coordinator._send_req(request)

    def _error(self, code: int) -> errors.KafkaError:
        error = errors.for_code(code)(self._group)
        if isinstance(error, _COORDINATOR_MOVED):
            self._coordinator.coordinator_dead()
        return error
