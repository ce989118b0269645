"""Faults under load, with every verdict and text compared to what was sent. `make soak` runs it at length."""

import argparse
import itertools
import json
import random
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from tests.kafka.broker import Broker
from tests.kafka.cluster import Cluster
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, TRADITIONAL, UTF8, TextReader, chunk_headers, page

_ANYWHERE = ["join", "leave", "restart", "kill", "pause", "refuse_writes"]
FAULTS = {
    1: [*_ANYWHERE, "broker_stop", "broker_kill", "broker_freeze"],
    3: [*_ANYWHERE, "rolling_restart", "coordinator_kill", "coordinator_freeze"],
}
"""By the number of brokers."""
_SESSION_TIMEOUT = 6
_SHORT = [(GBK, SIMPLIFIED), (BIG5, TRADITIONAL), (UTF8, SIMPLIFIED), (GARBLED, SIMPLIFIED)]


def _page(number):
    body, encoding = page(number)
    return body, body.decode({"Big5": "cp950"}.get(encoding, encoding))


@dataclass
class Outcome:
    documents: int
    lost: int
    """Documents without a final verdict."""
    wrong: int
    """Verdicts that were rejections, had the wrong id or size, or differed from their duplicates."""
    repeated: int
    lost_texts: int
    wrong_texts: int


class Crawler(threading.Thread):
    """Sends single documents and interleaved chunked ones at a steady rate, and notes where each one landed."""

    def __init__(self, stream, seed, rate, at_least):
        super().__init__(daemon=True)
        self._stream, self._rng, self._rate, self._at_least = stream, random.Random(seed), rate, at_least
        self.stopping = False
        self.sizes = {}
        self.texts = {}
        self.ids = {}

    def run(self):
        began, unfinished = time.monotonic(), []
        for number in itertools.count():
            if self.stopping and number >= self._at_least:
                break
            body, text = _page(number // 7) if number % 7 == 0 else self._rng.choice(_SHORT)
            if number % 5000 == 0:  # its text takes several records
                body, text = body * (300_000 // len(body)), text * (300_000 // len(body))
            bodies = [body] * (self._rng.randint(2, 6) if number % 20 == 0 else 1)
            self.texts[str(number)] = hash(text * len(bodies))
            self.sizes[str(number)] = sum(map(len, bodies))
            records = self._send(str(number), bodies, self._rng.randrange(self._stream.partitions))
            if next(records):
                unfinished.append(records)
            while len(unfinished) > 30:
                if not next(unfinished[at := self._rng.randrange(len(unfinished))]):
                    del unfinished[at]
            if number % 100 == 0:
                self._stream.producer.poll(0)
                time.sleep(max(0, began + number / self._rate - time.monotonic()))
        for records in unfinished:
            list(records)

    def _send(self, name, bodies, partition):
        """Sends a record at each step, and yields whether more remain."""
        for number, body in enumerate(bodies):
            last = number == len(bodies) - 1
            headers = chunk_headers(name, number, last) if len(bodies) > 1 else ()
            self._stream.send(body, headers, name, partition, **({} if number else {"on_delivery": self._landed}))
            yield not last

    def _landed(self, error, message):
        assert not error, error
        self.ids[message.key().decode()] = f"{message.topic()}:{message.partition()}:{message.offset()}"


class Faults:
    def __init__(self, stream, rng, flags):
        self._stream, self._broker, self._rng, self._flags = stream, stream.broker, rng, flags
        self.members = []

    def join(self):
        if len(self.members) == 3:
            self.leave()
        self.members.append(self._stream.start("--session-timeout", _SESSION_TIMEOUT, *self._flags).wait_ready())

    def leave(self):
        if len(self.members) == 1:
            self.join()
        self._take().stop()

    def restart(self):
        self._take().stop()
        self.join()

    def kill(self):
        self._take().kill()
        self.join()

    def pause(self):
        """A member that the group has given up on wakes with work in hand."""
        member = self._rng.choice(self.members)
        member.freeze()
        time.sleep(_SESSION_TIMEOUT + 2)
        member.thaw()

    def broker_stop(self):
        self._broker.stop()
        self._broker.start()

    def broker_kill(self):
        self._broker.kill()
        self._broker.start()

    def broker_freeze(self):
        self._broker.freeze()
        time.sleep(self._rng.uniform(2, 13))
        self._broker.thaw()

    def refuse_writes(self):
        topic = self._rng.choice([self._stream.output, self._stream.text_topic])
        self._broker.configure_topic(topic, {"max.message.bytes": 100})
        time.sleep(self._rng.uniform(1, 4))
        self._broker.configure_topic(topic, {"max.message.bytes": 1 << 20})

    # These need three brokers.

    def rolling_restart(self):
        for node in self._broker.nodes.values():
            node.stop()
            self._broker.heal()

    def coordinator_kill(self):
        self._broker.coordinator().kill()
        time.sleep(_SESSION_TIMEOUT)
        self._broker.heal()

    def coordinator_freeze(self):
        self._broker.coordinator().freeze()
        time.sleep(2 * _SESSION_TIMEOUT)
        self._broker.heal()

    def _take(self):
        return self.members.pop(self._rng.randrange(len(self.members)))


def schedule(count, seed, brokers=1):
    """Every kind of fault in turn, with more kills, shuffled."""
    faults = list(itertools.islice(itertools.cycle([*FAULTS[brokers], "kill"]), count))
    random.Random(seed).shuffle(faults)
    return faults


def run(stream, names, seed, rate=1500, at_least=0, flags=()):
    rng = random.Random(seed)
    stream.with_texts()
    faults, crawler = Faults(stream, rng, flags), Crawler(stream, seed, rate, at_least)
    faults.join()
    crawler.start()
    try:
        for name in names:
            time.sleep(rng.uniform(0.2, 2))
            print(time.strftime("%X"), name, flush=True)
            getattr(faults, name)()
            assert all(member.process.poll() is None for member in faults.members), "a member exited"
    finally:
        crawler.stopping = True
    crawler.join()
    stream.flush()

    seen, outcome = {}, Outcome(len(crawler.sizes), len(crawler.sizes), 0, 0, 0, 0)

    def check(messages):
        for message in messages:
            verdict, name = json.loads(message.value()), message.key().decode()
            if (slot := (name, verdict["final"])) in seen:
                outcome.repeated += 1
                outcome.wrong += seen[slot] != hash(message.value())
                continue
            seen[slot] = hash(message.value())
            outcome.lost -= verdict["final"]
            outcome.wrong += verdict["id"] != crawler.ids[name]
            outcome.wrong += verdict["final"] and verdict.get("size") != crawler.sizes[name]
        return outcome.lost == 0

    with suppress(TimeoutError):
        wait_for(lambda: check(stream.tail.poll()), "every verdict", 120 + outcome.documents / 5000)
    for member in faults.members:
        assert member.wait_ready().get("/healthz")[0] == 200
        member.stop()
    check(stream.tail.drain())
    outcome.lost_texts, outcome.wrong_texts = _compare_texts(stream, crawler.texts)
    return outcome


def _compare_texts(stream, expected):
    reader, missing, wrong = TextReader(), set(expected), 0
    for message in stream.text_tail.messages_to_end():
        if whole := reader.add(message.value(), message.headers()):
            missing.discard(name := message.key().decode())
            wrong += hash(whole[1]) != expected[name]
    return len(missing), wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000, help="the least to send")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--brokers", type=int, choices=FAULTS, default=1)
    options = parser.parse_args()
    rate = options.documents / (5 * options.faults)  # a fault takes about five seconds
    kafka, names = Broker if options.brokers == 1 else Cluster, schedule(options.faults, options.seed, options.brokers)
    with tempfile.TemporaryDirectory() as folder, kafka(folder) as broker, Stream(broker, folder, 6) as stream:
        outcome = run(stream, names, options.seed, rate, options.documents)
    print(outcome)
    sys.exit(bool(outcome.lost or outcome.wrong or outcome.lost_texts or outcome.wrong_texts))


if __name__ == "__main__":
    main()
