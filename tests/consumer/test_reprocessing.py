import asyncio

from aiokafka import TopicPartition

from consumer.kafka.brokers import END, Brokers
from consumer.kafka.protocol import Leader
from consumer.kafka.reprocessing import Reprocessing
from consumer.settings import Connection, Settings

PARTITION = TopicPartition("documents", 0)


class ElectingBrokers(Brokers):
    """The partition has no leader until someone asks again."""

    def __init__(self):
        super().__init__(None)
        self.leaders = {PARTITION: Leader(-1, 0, "")}

    async def refresh(self, topics):
        self.leaders = {PARTITION: Leader(1, 1, "")}

    async def offsets(self, node, partitions, which):
        return dict.fromkeys(partitions, 7) if node == 1 else await super().offsets(node, partitions, which)


def test_a_stretch_waits_for_an_election_at_its_start():
    stretch = Reprocessing(Settings(Connection(brokers="")), ElectingBrokers(), {}, *[None] * 5)
    assert asyncio.run(asyncio.wait_for(stretch._offsets([PARTITION], END), 10)) == {PARTITION: 7}
