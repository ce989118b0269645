"""One Apache Kafka node on loopback, for tests, benchmarks and `make broker`.

with Broker(directory) as broker:
    topic = broker.create_topic(partitions=4)
"""

import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from confluent_kafka import KafkaException

from tests.kafka.clients import Clients
from tests.kafka.processes import free_port, spawn, wait_for

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"
QUICK_START = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
"""JVM options for tests. A benchmark wants the optimising compiler, so it passes its own."""


def jars():
    """The folder with Kafka's jars, fetched from Maven Central on first use."""
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        raise RuntimeError(f"Apache Kafka needs Java 25 and Maven, but {' and '.join(missing)} can't be found")
    folder = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=CACHE))
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
        subprocess.run(["mvn", "-q", "-B", "-f", POM, goal, f"-DoutputDirectory={partial}"], check=True)
        partial.rename(folder)
    return folder


class Broker(Clients):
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
        self.configure(settings)

    def configure(self, properties):
        """For its next start. The last line for a name counts."""
        with self._config.open("a") as file:
            file.writelines(f"{name}={value}\n" for name, value in properties.items())

    def __enter__(self):
        self.format()
        self.start()
        return self

    def format(self):
        storage = [*self._java, "kafka.tools.StorageTool", "format", "-t", "aGFuZW5jLXRlc3RzLTAwMQ", "-c", self._config]
        if spawn(storage, self.log).wait():
            raise RuntimeError(f"Kafka's storage could not be formatted:\n{self.log.read_text()[-2000:]}")

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.launch()
        self.wait_until_up()

    def launch(self):
        self.process = spawn([*self._java, "kafka.Kafka", self._config], self.log)

    def wait_until_up(self):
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
