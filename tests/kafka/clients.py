"""librdkafka's clients, so that the service is checked against another implementation than its own."""

import logging
import uuid

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
)

from tests.kafka.processes import wait_for

_quiet = logging.getLogger("librdkafka")
_quiet.disabled = True


class Clients:
    address: str
    replicas = 1

    def _options(self, options):
        return {"bootstrap.servers": self.address, "logger": _quiet, "reconnect.backoff.max.ms": 500, **options}

    def admin(self):
        return AdminClient(self._options({}))

    def producer(self, options=None):
        defaults = {"enable.idempotence": True, "partitioner": "murmur2_random", "message.max.bytes": 64 << 20}
        return Producer(self._options({**defaults, "batch.size": 500_000, **(options or {})}))

    def consumer(self, topic=None, options=None):
        """With a topic, it reads all of its partitions from their start."""
        defaults = {"group.id": "tests", "enable.auto.commit": False, "fetch.wait.max.ms": 50}
        consumer = Consumer(self._options({**defaults, "fetch.queue.backoff.ms": 10, **(options or {})}))
        if topic:
            partitions = consumer.list_topics(topic, timeout=30).topics[topic].partitions
            consumer.assign([TopicPartition(topic, partition, 0) for partition in partitions])
        return consumer

    def create_topic(self, name=None, partitions=1, config=None, nodes=None):
        """Gives its name, which by default is a new one. `nodes` lists each partition's replicas, leader first."""
        name, admin = name or f"topic-{uuid.uuid4().hex[:8]}", self.admin()
        placing = {"replica_assignment": nodes} if nodes else {"replication_factor": self.replicas}
        admin.create_topics([NewTopic(name, partitions, config=config or {}, **placing)])[name].result(60)
        self.wait_until_served([TopicPartition(name, p) for p in range(partitions)], admin)
        return name

    def wait_until_served(self, partitions, admin):
        """The metadata names a new partition's leader a moment before it serves."""

        def served():
            asked = admin.list_offsets({partition: OffsetSpec.latest() for partition in partitions})
            return not any(answer.exception(60) is not None for answer in asked.values())

        wait_for(served, partitions[0].topic)

    def configure_topic(self, name, config):
        entries = [
            ConfigEntry(key, str(value), incremental_operation=AlterConfigOpType.SET) for key, value in config.items()
        ]
        resource, admin = ConfigResource("topic", name, incremental_configs=entries), self.admin()
        admin.incremental_alter_configs([resource])[resource].result(60)

        def applied():
            current = admin.describe_configs([resource])[resource].result(60)
            return all(current[key].value == str(value) for key, value in config.items())

        wait_for(applied, f"the new settings of {name}")

    def add_partitions(self, name, total):
        admin = self.admin()
        admin.create_partitions([NewPartitions(name, total)])[name].result(60)
        wait_for(lambda: len(admin.list_topics(name, timeout=30).topics[name].partitions) == total, "the partitions")

    def delete_topic(self, name):
        admin = self.admin()
        admin.delete_topics([name])[name].result(60)
        wait_for(lambda: name not in admin.list_topics(timeout=30).topics, f"the deletion of {name}")
