"""Each fault alone, and then many at random under load. The broker here is one that may be hurt."""

import asyncio
import time

import pytest
from confluent_kafka import TopicPartition

from consumer.kafka.service import Service
from consumer.settings import Connection, Consuming, Monitoring, Settings, Topics
from tests.integration import chaos
from tests.kafka.broker import Broker
from tests.kafka.processes import free_port, wait_for
from tests.kafka.service import get
from tests.texts import GARBLED, GBK, chunk_headers
from tests.tools.running import hanenc

TIGHT = {
    "offset.metadata.max.bytes": 1500,
    "socket.request.max.bytes": 1_046_528,  # as on Event Hubs
    "group.max.session.timeout.ms": 300_000,
}
SMALL_REQUESTS = "--max-request-bytes", "1MB"


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka"), properties=TIGHT) as broker:
        yield broker


@pytest.mark.parametrize(("fail", "mend"), [("freeze", "thaw"), ("kill", "start")])
def test_a_lost_broker_fails_only_readiness_and_times_nothing_out(stream, fail, mend):
    service = stream.start("--stall-timeout", 7, "--chunk-timeout", 8).wait_ready()
    stream.send(b"<p>", chunk_headers("d", 0))
    stream.send(GBK)
    stream.finals(1)
    getattr(stream.broker, fail)()
    try:
        ends = time.monotonic() + 11
        wait_for(lambda: service.probes() == (200, 503), "/readyz to fail")
        while time.monotonic() < ends:
            assert service.probes() == (200, 503)
            time.sleep(0.5)
        assert service.metric("hanenc_errors_total", kind="broker") > 0
        stream.send(GBK, chunk_headers("d", 1, last=True))
    finally:
        getattr(stream.broker, mend)()
    assert {verdict["status"] for verdict in stream.finals(2)} == {"clean"}
    service.wait_ready()


def test_a_refusing_output_topic_holds_the_offset_back(stream):
    stream.broker.configure_topic(stream.output, {"max.message.bytes": 100})
    stream.send(GBK, key=b"key")
    stream.flush()
    first = stream.start("--drain-timeout", 1)
    wait_for(lambda: first.metric("hanenc_errors_total", kind="publish") > 1, "failed deliveries")
    assert first.probes() == (200, 503)
    assert first.metric("hanenc_documents_total") == 0
    assert first.stop() == 1
    assert stream.committed() <= 0

    second = stream.start()
    wait_for(lambda: second.metric("hanenc_errors_total", kind="publish") > 0, "a failed delivery")
    stream.broker.configure_topic(stream.output, {"max.message.bytes": 1 << 20})
    stream.finals(1)
    assert second.wait_ready().stop() == 0
    assert (len(stream.everything()), stream.messages[0].key(), stream.committed()) == (1, b"key", 1)


def test_a_stop_during_an_outage_does_not_hang(stream):
    service = stream.start("--drain-timeout", 1).wait_ready()
    stream.broker.freeze()
    try:
        service.process.terminate()
        assert service.process.wait(20) in (0, 1)
    finally:
        stream.broker.thaw()
    assert "Traceback" not in service.log.read_text()


def test_offsets_lost_to_retention_are_counted_and_logged(stream):
    stream.send(GBK)
    first = stream.start()
    stream.finals(1)
    assert first.stop() == 0
    for _ in range(9):
        stream.send(GBK)
    stream.flush()
    admin = stream.broker.admin()
    for deletion in admin.delete_records([TopicPartition(stream.input, 0, 7)]).values():
        deletion.result(60)

    second = stream.start("--start-from", "latest")
    assert [verdict["id"].rpartition(":")[2] for verdict in stream.finals(4)] == ["0", "7", "8", "9"]
    assert second.metric("hanenc_lost_records_total", topic=stream.input) == 6
    assert any(entry["level"] == "error" and "6 records were deleted" in entry["message"] for entry in second.logs())


async def test_a_stuck_loop_fails_liveness(stream):
    port, stop = free_port(), asyncio.Event()
    settings = Settings(
        Connection(brokers=stream.broker.address),
        Topics(input_topic=(stream.input,), output_topic=stream.output),
        consuming=Consuming(group=stream.group),
        monitoring=Monitoring(metrics_host="127.0.0.1", metrics_port=port, stall_timeout=1),
    )
    running = asyncio.create_task(Service(settings).run(stop))
    await asyncio.sleep(0)
    await asyncio.to_thread(wait_for, lambda: get(port, "/readyz")[0] == 200, "the start")
    wait_for(lambda: get(port, "/healthz")[0] == 503, "/healthz to fail")  # blocks the loop
    await asyncio.to_thread(wait_for, lambda: get(port, "/healthz")[0] == 200, "/healthz to recover")
    stop.set()
    await running


def test_orderly_changes_under_load_repeat_nothing(stream):
    outcome = chaos.run(
        stream, ["join", "join", "leave", "restart", "leave", "join", "restart"], seed=1, flags=SMALL_REQUESTS
    )
    assert (outcome.lost, outcome.wrong, outcome.repeated) == (0, 0, 0)
    assert (outcome.lost_texts, outcome.wrong_texts) == (0, 0)


def test_every_fault_under_load_loses_nothing(stream):
    outcome = chaos.run(stream, chaos.schedule(10, seed=2), seed=2, flags=SMALL_REQUESTS)
    assert (outcome.lost, outcome.wrong, outcome.lost_texts, outcome.wrong_texts) == (0, 0, 0, 0)


def test_an_offset_past_the_logs_end_starts_the_partition_again(stream):
    stream.send(GBK)
    consumer = stream.broker.consumer(options={"group.id": stream.group})
    consumer.commit(offsets=[TopicPartition(stream.input, 0, 1000)], asynchronous=False)
    consumer.close()
    service = stream.start()
    stream.finals(1)
    assert service.metric("hanenc_errors_total", kind="offset_out_of_range") == 1
    assert service.metric("hanenc_lost_records_total") == 0


def test_commits_fit_the_brokers_limit_on_metadata(stream):
    stream.send(b"<p>", chunk_headers("open", 0))
    for number in range(200):
        stream.send(b"%d" % number, chunk_headers(str(number), 0, last=True))
    for expected in 200, 201:
        service = stream.start()
        stream.finals(expected)
        assert service.stop() == 0
        assert len(stream.everything()) == expected
        stream.send(GBK, chunk_headers("open", 1, last=True))


def test_requests_fit_a_broker_that_hangs_up_on_large_ones(stream, tmp_path):
    for number in range(24):
        (tmp_path / f"{number}.txt").write_bytes(GARBLED.ljust(400_000))
    limit, quarantine = SMALL_REQUESTS, stream.broker.create_topic(partitions=8)
    topic = stream.broker.create_topic(partitions=8)
    hanenc("send", "--brokers", stream.broker.address, "--topic", topic, *limit, *tmp_path.glob("*.txt"))
    service = stream.start("--input-topic", topic, "--quarantine-topic", quarantine, *limit)
    wait_for(lambda: service.metric("hanenc_quarantined_total") == 24, "the copies", 30)
    assert service.metric("hanenc_errors_total") == 0


def test_a_session_timeout_that_the_broker_refuses_says_so(stream):
    service = stream.start("--session-timeout", 600)
    assert service.process.wait(60) == 1
    assert "--session-timeout is outside" in service.logs()[-1]["message"]
