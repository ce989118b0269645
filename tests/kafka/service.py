"""`hanenc run` as a child process, and the topics around it."""

import json
import os
import re
import resource
import signal
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from confluent_kafka import KafkaException, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from tests.kafka.processes import spawn, wait_for
from tests.texts import TextReader

HANENC = Path(sys.executable).with_name("hanenc")
ROOMY = {"max.message.bytes": str(32 << 20)}
_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(port, path):
    """The HTTP status and body."""
    try:
        with _http.open(f"http://127.0.0.1:{port}{path}", timeout=20) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Service:
    def __init__(self, log, *flags, env=None, program=(HANENC,)):
        self.log = log
        command = [*program, "run", "--metrics-host", "127.0.0.1", "--metrics-port", 0, *flags]
        self.process = spawn(command, log, env={**os.environ, **(env or {})})

    @property
    def port(self):
        def announced():
            text = self.log.read_text()
            found = re.search(r'"metrics_port":(\d+)', text)
            assert found or self.process.poll() is None, f"hanenc exited:\n{text}"
            return found

        return int(wait_for(announced, "the service to start")[1])

    def get(self, path):
        return get(self.port, path)

    def probes(self):
        return self.get("/healthz")[0], self.get("/readyz")[0]

    def wait_ready(self):
        wait_for(lambda: self.get("/readyz")[0] == 200, "/readyz", 120)
        return self

    def samples(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return [
            s for family in families for s in family.samples if s.name == name and labels.items() <= s.labels.items()
        ]

    def metric(self, name, **labels):
        """The sum of the samples with these labels."""
        return sum(sample.value for sample in self.samples(name, **labels))

    def peak_memory(self):
        """The most megabytes that it has had resident. Without Linux's /proc, those that it has now."""
        status = Path(f"/proc/{self.process.pid}/status")
        if not status.exists():
            return psutil.Process(self.process.pid).memory_info().rss / 1e6
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6

    def fails_with(self, message):
        """Check that it exits with one line, which says so."""
        assert self.process.wait(60) == 1
        (entry,) = self.logs()
        assert message in entry["message"], entry

    def logs(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def stop(self):
        """SIGTERM; gives the exit code."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def cap_memory(self, megabytes):
        """From now on the kernel refuses it more memory to write to, used or not. Linux only."""
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (megabytes * 10**6,) * 2)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


class Tail:
    """Everything on a topic so far."""

    def __init__(self, broker, topic):
        self._consumer = broker.consumer(topic)
        self._topic = topic
        self._next = dict.fromkeys((tp.partition for tp in self._consumer.assignment()), 0)

    def poll(self):
        """The messages that have come since the last call."""
        messages = [message for message in self._consumer.consume(50_000, 0.05) if not message.error()]
        self._next.update((message.partition(), message.offset() + 1) for message in messages)
        return messages

    def drain(self):
        """All messages up to the topic's present end."""
        return list(self.messages_to_end())

    def messages_to_end(self):
        ends = wait_for(self._ends, f"the end of {self._topic}", 120)
        deadline = time.monotonic() + 600
        while any(self._next[p] < ends[p] for p in ends):
            assert time.monotonic() < deadline, f"{self._topic} was not read to its end"
            yield from self.poll()

    def _ends(self):
        """An idle client learns only now that the broker has restarted, and may have forgotten the topic."""
        with suppress(KafkaException):
            self._consumer.list_topics(self._topic, 30)
            return {p: self._consumer.get_watermark_offsets(TopicPartition(self._topic, p), 30)[1] for p in self._next}

    def close(self):
        self._consumer.close()


class Stream:
    """A fresh input topic, output topic and group, with the services that work on them."""

    def __init__(self, broker, directory, partitions=2, output_config=None, input_config=ROOMY, nodes=None):
        self.broker = broker
        self._directory = Path(directory)
        self.partitions = partitions
        self.group = f"group-{uuid.uuid4().hex[:8]}"
        self.input = broker.create_topic(partitions=partitions, config=input_config, nodes=nodes)
        self.output = broker.create_topic(partitions=3, config=output_config)
        self.producer = broker.producer()
        self.tail = Tail(broker, self.output)
        self.text_topic = ""
        self.services = []
        self.messages = []
        self.verdicts = []

    def with_texts(self, config=None):
        """Give the services that start from now on a text topic."""
        self.text_topic = self.broker.create_topic(partitions=3, config=config)
        self.text_tail, self._text_reader, self._texts = Tail(self.broker, self.text_topic), TextReader(), {}
        return self

    def texts(self):
        """The verdict, text and headers of each whole document on the text topic now, by id."""
        for message in self.text_tail.drain():
            if whole := self._text_reader.add(message.value(), message.headers()):
                self._texts[whole[0]["id"]] = whole
        return self._texts

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for service in self.services:
            service.kill()
        self.tail.close()
        if self.text_topic:
            self.text_tail.close()

    def start(self, *flags, env=None, **options):
        """Start a service. Its flags may overrule these settings."""
        settings = {
            "BROKERS": self.broker.address,
            "INPUT_TOPIC": self.input,
            "OUTPUT_TOPIC": self.output,
            "TEXT_TOPIC": self.text_topic,
            "GROUP": self.group,
        }
        env = {f"HANENC_{name}": value for name, value in settings.items()} | (env or {})
        log = self._directory / f"{self.group}-{len(self.services)}.log"
        self.services.append(Service(log, *flags, env=env, **options))
        return self.services[-1]

    def send(self, value, headers=(), key=None, partition=0, topic=None, **options):
        headers = list(headers.items() if isinstance(headers, dict) else headers)
        while True:
            try:
                return self.producer.produce(
                    topic or self.input, value, key, partition=partition, headers=headers, **options
                )
            except BufferError:
                self.producer.poll(0.05)

    def flush(self):
        assert self.producer.flush(120) == 0

    def finals(self, count, seconds=120):
        """Wait for so many documents' final verdicts. Gives all final verdicts so far, in input order."""
        self.flush()

        def enough():
            self._keep(self.tail.poll())
            return len({verdict.get("uid", verdict["id"]) for verdict in self.verdicts if verdict["final"]}) >= count

        wait_for(enough, f"{count} verdicts", seconds)
        finals = (verdict for verdict in self.verdicts if verdict["final"])
        return sorted(finals, key=lambda verdict: [part.zfill(20) for part in verdict["id"].split(":")])

    def everything(self):
        """All verdicts on the output topic now, early ones too."""
        self._keep(self.tail.drain())
        return self.verdicts

    def committed(self, partition=0):
        consumer = self.broker.consumer(options={"group.id": self.group})
        try:
            return consumer.committed([TopicPartition(self.input, partition)], 30)[0].offset
        finally:
            consumer.close()

    def _keep(self, messages):
        self.messages += messages
        self.verdicts += [json.loads(message.value()) for message in messages]
