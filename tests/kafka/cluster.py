"""Three Apache Kafka brokers on loopback. Their controller is a fourth process, so that any of them may be hurt."""

from pathlib import Path

from confluent_kafka import ElectionType, TopicPartition

from tests.kafka.broker import Broker
from tests.kafka.clients import Clients
from tests.kafka.processes import wait_for

_CONTROLLER = 9


class Cluster(Clients):
    replicas = 3

    def __init__(self, directory):
        self.directory = Path(directory)
        self._controller = self._node(_CONTROLLER, "controller", "CONTROLLER")
        self.nodes = {number: self._node(number, "broker", "PLAINTEXT") for number in (1, 2, 3)}
        self._all = [self._controller, *self.nodes.values()]
        for node in self._all:
            node.configure({"controller.quorum.voters": f"{_CONTROLLER}@127.0.0.1:{self._all[0].ports['CONTROLLER']}"})
        self.address = ",".join(node.address for node in self.nodes.values())

    def _node(self, number, role, listener):
        (folder := self.directory / f"node-{number}").mkdir()
        node = Broker(folder, properties={"process.roles": role, "node.id": number})
        node.configure(
            {
                "listeners": f"{listener}://127.0.0.1:{node.ports[listener]}",
                "offsets.topic.replication.factor": 3,
                "auto.leader.rebalance.enable": "false",
                "replica.lag.time.max.ms": 6000,
            }
        )
        return node

    def __enter__(self):
        for node in self._all:
            node.format()
            node.launch()
        self.heal()
        return self

    def __exit__(self, *exception):
        for node in self._all:
            node.kill()

    def heal(self):
        """Bring back the brokers that are down or frozen, and wait until every replica is in sync."""
        for node in self.nodes.values():
            if node.process.poll() is not None:
                node.launch()
            node.thaw()
        for node in self.nodes.values():
            node.wait_until_up()
        admin = self.admin()

        def whole():
            found = admin.list_topics(timeout=30)
            partitions = [p for topic in found.topics.values() for p in topic.partitions.values()]
            return len(found.brokers) == 3 and all(len(p.isrs) == len(p.replicas) and p.leader > 0 for p in partitions)

        wait_for(whole, "all replicas to be in sync", 120)

    def state(self, topic, partition=0):
        """With its `leader` and `isrs`."""
        admin = self.admin()
        return admin.list_topics(topic, timeout=30).topics[topic].partitions[partition]

    def coordinator(self):
        """The node that coordinates every group, as their offsets' topic has one partition."""
        return self.nodes[self.state("__consumer_offsets").leader]

    def elect_uncleanly(self, topic, partition=0):
        admin = self.admin()

        def elected():
            admin.elect_leaders(ElectionType.UNCLEAN, [TopicPartition(topic, partition)]).exception(60)
            return self.state(topic, partition).leader > 0

        wait_for(elected, "an unclean election")
