"""Whatever a record holds, the group, the probes, the drain and the other partitions go on."""

import gzip
import json
import sys
import time

import pytest

from consumer.settings import MIB
from tests.kafka.processes import wait_for
from tests.texts import GBK, chunk_headers

GZIP = {"content-encoding": "gzip"}
# A detector that needs 8 s for a megabyte of byte B1 or of é, as the real one once did, however fast that one becomes.
SLOW_DETECTOR = """
import time
from consumer.documents import judge
from consumer.cli import main
def toil(data):
    data = data.encode() if isinstance(data, str) else bytes(data)
    ends = time.thread_time() + 8e-6 * (data.count(b"\\xb1" * 16) + data.count("é".encode() * 8)) * 16
    while time.thread_time() < ends:
        pass
    return data.replace(b"\\xb1" * 16, b" " * 16).replace("é".encode() * 8, b" " * 16)
class Slow:
    def __init__(self, *arguments, real=judge.Detector, **options):
        self.real = real(*arguments, **options)
        self.close = self.real.close
    def feed(self, data):
        return self.real.feed(toil(data))
judge.analyze = lambda data, *more, real=judge.analyze, **options: real(toil(data), *more, **options)
judge.Detector = Slow
main()
"""
SLOW = [sys.executable, "-c", SLOW_DETECTOR]


def send_slow(stream, kind):
    """Gives the flags for it, and an ordinary document in the same format."""
    if kind == "json":
        producer = stream.broker.producer({"compression.type": "zstd"})
        producer.produce(stream.input, json.dumps({"body": "é" * 20_000_000}, ensure_ascii=False), partition=0)
        assert producer.flush(60) == 0
        return ["--input-format", "json-text"], json.dumps({"body": "text"})
    if kind == "gzip":
        stream.send(gzip.compress(b"\xb1" * 4 * MIB), GZIP)
    elif kind == "chunks":
        for number in range(8):
            stream.send(b"\xb1" * (MIB // 2), chunk_headers("slow", number, last=number == 7))
    else:  # more small ones than the service fetches ahead
        for _ in range(1500):
            stream.send(b"\xb1" * 16_000)
    stream.flush()
    return [], GBK


def seconds_for_a_verdict(stream, value):
    began, count = time.monotonic(), sum(":1:" in verdict["id"] for verdict in stream.everything())
    stream.send(value, partition=1)
    stream.flush()
    wait_for(lambda: sum(":1:" in verdict["id"] for verdict in stream.everything()) > count, "a verdict", 10)
    return time.monotonic() - began


@pytest.mark.parametrize("kind", ["gzip", "json", "chunks", "small"])
def test_a_slow_record_holds_up_nothing_else(stream, kind):
    flags, ordinary = send_slow(stream, kind)
    limits = "--session-timeout", 3, "--stall-timeout", 2, "--max-cpu-seconds", 1000
    service = stream.start(*flags, *limits, program=SLOW).wait_ready()
    waits = []
    for _ in range(4):
        time.sleep(1)
        waits.append(seconds_for_a_verdict(stream, ordinary))
        assert service.probes() == (200, 200)
    print("seconds:", waits)
    assert service.metric("hanenc_lag_records", partition="0") > 0
    assert service.metric("hanenc_rebalances_total") == 1
    service.process.terminate()
    assert service.process.wait(10) == 0
    assert stream.committed(1) == 4


@pytest.mark.parametrize("kind", ["gzip", "chunks"])
def test_restarts_cannot_begin_the_same_work_for_ever(stream, kind):
    send_slow(stream, kind)
    stream.send(GBK)
    stream.flush()

    def short_life():
        service = stream.start("--max-cpu-seconds", 4, program=SLOW).wait_ready()
        time.sleep(1.5)
        assert service.stop() == 0
        return stream.committed() > 0

    wait_for(short_life, "the work to end", 40)
    assert len(stream.services) > 1
    slow, ordinary = stream.finals(2)
    assert (slow["reason"], ordinary["status"]) == ("cpu_limit", "clean")
    assert "--max-cpu-seconds (4 s)" in slow["detail"]


def test_a_rebalance_keeps_the_work_on_a_partition_that_stays(stream):
    for partition in 0, 1:
        stream.send(gzip.compress(b"\xb1" * (MIB // 2)), GZIP, partition=partition)  # four seconds each
    stream.flush()
    service = stream.start("--max-cpu-seconds", 4.9, program=SLOW).wait_ready()
    wait_for(lambda: service.metric("hanenc_process_cpu_seconds_total") > 3, "the work to be under way")
    # A member that reads another topic makes the group rebalance, and takes none of these partitions.
    stream.start("--input-topic", stream.broker.create_topic())
    assert [verdict.get("size") for verdict in stream.finals(2)] == [MIB // 2] * 2
    assert service.metric("hanenc_rebalances_total") > 1
