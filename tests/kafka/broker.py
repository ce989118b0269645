"""One Apache Kafka node on loopback, for tests, benchmarks and `make broker`.

with Broker(directory) as broker:
    topic = broker.create_topic(partitions=4)
"""

import hashlib
import logging
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, OffsetSpec

from tests.kafka.processes import free_port, spawn, wait_for

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"
QUICK_START = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
"""JVM options for tests. A benchmark wants the optimising compiler, so it passes its own."""

_quiet = logging.getLogger("librdkafka")
_quiet.disabled = True


def jars():
    """The folder with Kafka's jars, fetched from Maven Central on first use."""
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        raise RuntimeError(f"Apache Kafka needs Java 17 and Maven, but {' and '.join(missing)} can't be found")
    folder = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=CACHE))
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
        subprocess.run(["mvn", "-q", "-B", "-f", POM, goal, f"-DoutputDirectory={partial}"], check=True)
        partial.rename(folder)
    return folder


class Broker:
    def __init__(self, directory, port=None, properties=None, listeners=None, jvm=QUICK_START):
        """`listeners` maps the names of further listeners to their security protocols."""
        self.directory = Path(directory)
        self.log = self.directory / "broker.log"
        self._config = self.directory / "server.properties"
        self._java = ["java", *jvm, "-Djava.net.preferIPv4Stack=true", "-cp", f"{jars()}/*"]
        self._java.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self.ports = {name: free_port() for name in protocols} | ({"PLAINTEXT": port} if port else {})
        self.address = f"127.0.0.1:{self.ports['PLAINTEXT']}"
        self.process = None
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{self.ports['CONTROLLER']}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
            "listeners": ",".join(f"{name}://127.0.0.1:{number}" for name, number in self.ports.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "log.dirs": self.directory / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
            "log.cleaner.dedupe.buffer.size": 4 << 20,
            **(properties or {}),
        }
        self._config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

    def __enter__(self):
        storage = [*self._java, "kafka.tools.StorageTool", "format", "-t", "aGFuZW5jLXRlc3RzLTAwMQ", "-c", self._config]
        if spawn(storage, self.log).wait():
            raise RuntimeError(f"Kafka's storage could not be formatted:\n{self.log.read_text()[-2000:]}")
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.process = spawn([*self._java, "kafka.Kafka", self._config], self.log)
        wait_for(self._answers, "Kafka to start", 180)

    def stop(self):
        self.process.terminate()
        self.process.wait(90)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _answers(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"Kafka exited:\n{self.log.read_text()[-3000:]}")
        with suppress(OSError, KafkaException), socket.create_connection(("127.0.0.1", self.ports["PLAINTEXT"]), 1):
            return bool(self.admin().list_topics(timeout=2).brokers)
        return False

    # Clients here are librdkafka's, so that the service is checked against another implementation than its own.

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

    def create_topic(self, name=None, partitions=1, config=None):
        """Gives its name, which by default is a new one."""
        name, admin = name or f"topic-{uuid.uuid4().hex[:8]}", self.admin()
        admin.create_topics([NewTopic(name, partitions, 1, config=config or {})])[name].result(60)

        def served():  # the metadata names a partition's leader a moment before it serves
            asked = admin.list_offsets({TopicPartition(name, p): OffsetSpec.latest() for p in range(partitions)})
            return not any(answer.exception(60) is not None for answer in asked.values())

        wait_for(served, name)
        return name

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


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    port = int(sys.argv[1]) if sys.argv[1:] else 9092
    properties = {"auto.create.topics.enable": "true", "num.partitions": 4}
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as folder,
        Broker(folder, port, properties) as broker,
    ):
        print(f"Apache Kafka is up until Ctrl-C. Try: .venv/bin/hanenc run --brokers {broker.address}", flush=True)
        broker.process.wait()


if __name__ == "__main__":
    main()
