"""Topics and offsets that go away, and failures that last."""

import sys

import pytest

from tests.kafka.processes import wait_for
from tests.texts import BIG5, GBK

BUGGY = """
from consumer.documents import judge
from consumer.cli import main
def analyze(data, *more, real=judge.analyze, **options):
    return 1 / 0 if data == b"bug" else real(data, *more, **options)
judge.analyze = analyze
main()
"""
ONE_BAD_HEARTBEAT = """
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.errors import UnknownError
from consumer.cli import main
async def fail(self, real=GroupCoordinator._do_heartbeat):
    GroupCoordinator._do_heartbeat = real
    raise UnknownError
GroupCoordinator._do_heartbeat = fail
main()
"""


def said(service, level, text):
    return any(entry["level"] == level and text in entry["message"] for entry in service.logs())


@pytest.mark.parametrize("meanwhile", ["running", "frozen", "stopped"])
def test_a_recreated_topic_is_judged_from_its_start_under_new_uids(stream, meanwhile):
    flags = "--start-from", "earliest" if meanwhile == "stopped" else "latest"
    service = stream.start(*flags).wait_ready()
    for _ in range(5):
        stream.send(GBK, timestamp=1000)
    stream.finals(5)
    if meanwhile == "stopped":
        assert service.stop() == 0
    elif meanwhile == "frozen":
        service.freeze()
    stream.broker.delete_topic(stream.input)
    if meanwhile == "running":
        wait_for(lambda: f"topic {stream.input} does not exist" in service.get("/readyz")[1], "/readyz to fail", 30)
        assert service.probes() == (200, 503)
    stream.broker.create_topic(stream.input, partitions=2)
    stream.producer = stream.broker.producer()
    for _ in range(8):
        stream.send(BIG5, timestamp=1000)
    stream.flush()
    if meanwhile == "stopped":
        service = stream.start(*flags)
    service.thaw()

    verdicts = {verdict["uid"]: verdict["encoding"] for verdict in stream.finals(13, 30)}
    assert sorted(verdicts.values()) == ["Big5"] * 8 + ["gb18030"] * 5
    assert service.metric("hanenc_resets_total", reason="no_commit" if meanwhile == "stopped" else "recreated") > 0
    service.wait_ready()


@pytest.mark.parametrize(("start_from", "skipped"), [("earliest", 0), ("latest", 7)])
def test_offsets_that_are_gone_are_logged_and_counted(stream, start_from, skipped):
    service = stream.start("--start-from", start_from).wait_ready()
    for _ in range(3):
        stream.send(GBK)
    stream.finals(3)
    assert service.metric("hanenc_resets_total") == 0
    assert service.stop() == 0
    for _ in range(4):
        stream.send(GBK)
    stream.flush()
    admin = stream.broker.admin()
    admin.delete_consumer_groups([stream.group])[stream.group].result(60)  # as offsets.retention.minutes would

    service = stream.start("--start-from", start_from).wait_ready()
    assert service.metric("hanenc_resets_total", reason="no_commit") == 1
    assert service.metric("hanenc_skipped_records_total", topic=stream.input) == skipped
    assert said(service, "warning", f"{stream.input}:0 has no committed offset")
    assert len({verdict["uid"] for verdict in stream.finals(3 if skipped else 7)}) == (3 if skipped else 7)


def test_a_partition_added_later_is_read_from_its_start(stream):
    service = stream.start("--start-from", "latest").wait_ready()
    service.freeze()
    stream.broker.add_partitions(stream.input, 3)
    stream.producer = stream.broker.producer()
    stream.send(GBK, partition=2)
    stream.flush()
    service.thaw()
    assert stream.finals(1, 30)[0]["id"] == f"{stream.input}:2:0"


def test_fetches_that_fail_for_good_fail_readiness_and_stop_no_other_partition(stream):
    stream.send(GBK)
    stream.send(GBK, partition=1)
    stream.flush()
    (segment,) = (stream.broker.directory / "data" / f"{stream.input}-0").glob("*.log")
    with segment.open("r+b") as file:
        file.seek(8)
        file.write(bytes(4))  # the batch's length
    service = stream.start()
    assert stream.finals(1)[0]["id"] == f"{stream.input}:1:0"
    wait_for(lambda: f"{stream.input}:0 is not being read: fetching fails" in service.get("/readyz")[1], "why", 15)
    assert service.probes() == (200, 503)
    assert service.metric("hanenc_errors_total", kind="fetch") > 0
    assert stream.committed(0) <= 0


def test_an_unexpected_answer_to_a_heartbeat_does_not_end_them(stream):
    service = stream.start(program=[sys.executable, "-c", ONE_BAD_HEARTBEAT])
    wait_for(lambda: service.metric("hanenc_rebalances_total") == 2, "a new join", 30)
    stream.send(GBK)
    stream.flush()
    wait_for(lambda: stream.committed() == 1, "a commit")
    assert service.stop() == 0


def test_a_run_of_internal_errors_stops_the_service_before_any_is_committed(stream):
    buggy = [sys.executable, "-c", BUGGY]
    for value in [b"bug"] * 19 + [GBK] + [b"bug"] * 10:
        stream.send(value)
    service = stream.start(program=buggy)
    stream.finals(30)
    wait_for(lambda: stream.committed() == 20, "a commit up to the run", 15)
    for _ in range(100):
        stream.send(b"bug")
    stream.flush()
    assert service.process.wait(30) == 1
    assert "20 documents in a row" in service.logs()[-1]["message"]
    assert stream.start(program=buggy).process.wait(30) == 1
    assert stream.committed() == 20

    stream.start()  # the mended release
    wait_for(lambda: stream.committed() == 130, "the rest")
    assert len({verdict["uid"] for verdict in stream.everything() if verdict["status"] == "clean"}) == 111
