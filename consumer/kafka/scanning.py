"""Reads a topic as far as it goes now. It joins no group and commits nothing."""

from collections.abc import AsyncIterator

from aiokafka import TopicPartition, errors

from consumer.kafka.batches import batches_in
from consumer.kafka.brokers import Brokers
from consumer.kafka.protocol import Question
from consumer.kafka.records import runs_in
from consumer.settings import MIB
from consumer.stream.budget import Budget
from consumer.stream.epochs import UNKNOWN
from consumer.stream.record import Record


async def offset_in(brokers: Brokers, place: TopicPartition, which: int) -> int:
    """As `Brokers.offsets` gives it, for a partition whose leader is known."""
    if (offset := (await brokers.offsets(brokers.leaders[place].node, [place], which)).get(place)) is None:
        raise errors.LeaderNotAvailableError
    return offset


async def records_in(brokers: Brokers, place: TopicPartition, offsets: range, budget: Budget) -> AsyncIterator[Record]:
    leader, offset = brokers.leaders[place], offsets.start
    while offset < offsets.stop:
        question = Question(leader, offset, UNKNOWN)
        if (answer := (await brokers.fetch(leader.node, {place: question}, MIB, 0)).get(place)) is None:
            continue  # a quota was passed
        if answer.error:
            raise errors.for_code(answer.error)()
        for batch in batches_in(answer, question):
            for run in runs_in(batch, budget):
                for record in run.records:
                    if record.offset >= offset:
                        yield record
            offset = batch.next_offset
        if offset == question.offset:
            raise errors.CorruptRecordException
