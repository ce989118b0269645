"""Faults that need a cluster. The documents are web pages in several encodings."""

import time

import pytest

from tests.integration import chaos
from tests.kafka.cluster import Cluster
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream
from tests.texts import GBK, chunk_headers, page


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


@pytest.fixture
def broker(cluster):
    cluster.heal()
    return cluster


def send(stream, names, partition=0):
    for number, name in enumerate(names):
        stream.send(page(number)[0], key=name, partition=partition)
    stream.flush()


def names(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def test_a_rolling_restart_and_a_lost_coordinator_lose_nothing(broker, tmp_path):
    with Stream(broker, tmp_path, partitions=6) as stream:
        faults = ["join", "rolling_restart", "coordinator_kill", "restart", "coordinator_freeze"]
        outcome = chaos.run(stream, faults, seed=3, rate=300, flags=["--start-from", "latest"])
    print(outcome)
    assert (outcome.lost, outcome.wrong, outcome.lost_texts, outcome.wrong_texts) == (0, 0, 0, 0)


def test_a_start_while_the_coordinator_moves_still_finds_the_commit(stream):
    service = stream.start("--start-from", "latest").wait_ready()
    assert service.stop() == 0
    send(stream, names("waiting", 20))
    stream.broker.coordinator().kill()
    service = stream.start("--start-from", "latest", "--connect-timeout", 60)
    assert [verdict["doc_id"] for verdict in stream.finals(20)] == names("waiting", 20)


@pytest.mark.parametrize("while_stopped", [True, False])
def test_what_replaces_records_after_an_unclean_election_is_judged(broker, tmp_path, while_stopped):
    first, second = broker.nodes[1], broker.nodes[2]
    with Stream(broker, tmp_path, partitions=1, nodes=[[1, 2]]) as stream:
        send(stream, names("kept", 100))
        second.stop()
        stream.send(b"<p>", chunk_headers("open", 0))
        send(stream, names("dropped", 199))
        service = stream.start()
        stream.finals(299)
        if while_stopped:
            assert service.stop() == 0
        first.stop()
        second.start()
        broker.elect_uncleanly(stream.input)
        stream.producer = broker.producer()
        send(stream, names("new", 500))  # past the old end, so that no offset is out of range
        if while_stopped:
            service = stream.start()

        expected = {*names("kept", 100), *names("dropped", 199), *names("new", 500)}
        verdicts = stream.finals(len(expected) + 1, 30)
        by_uid = {verdict["uid"]: verdict for verdict in verdicts}
        assert {verdict["doc_id"] for verdict in by_uid.values() if "size" in verdict} == expected
        assert [verdict["reason"] for verdict in by_uid.values() if "size" not in verdict] == ["missing_chunk"]
        assert all(by_uid[verdict["uid"]] == verdict for verdict in verdicts)
        assert len({verdict["id"] for verdict in verdicts}) == 600
        for verdict in verdicts:
            if str(verdict["doc_id"]).startswith("new"):
                assert verdict["encoding"] == page(int(verdict["doc_id"][3:]))[1]
        assert service.metric("hanenc_resets_total", topic=stream.input, reason="truncated") == 1
        assert any("dropped 200 offsets" in entry["message"] for entry in service.logs() if entry["level"] == "error")
        wait_for(lambda: stream.committed() == 600, "the commit")


def test_a_partition_without_a_leader_stops_no_other(broker, tmp_path):
    with Stream(broker, tmp_path, partitions=3, nodes=[[1], [2], [3]]) as stream:
        for partition in range(3):
            send(stream, names(f"{partition}-", 10), partition)
        stream.send(GBK[:4], chunk_headers("abandoned", 0), partition=0)
        stream.flush()
        broker.nodes[3].stop()
        service = stream.start("--chunk-timeout", 1)
        assert stream.finals(21, 30)[10]["reason"] == "chunk_timeout"
        wait_for(lambda: stream.committed(1) == 10, "the others' commits")
        wait_for(lambda: f"{stream.input}:2 is not being read: it has no leader" in service.get("/readyz")[1], "why")
        for _ in range(4):
            assert service.probes() == (200, 503)
            time.sleep(0.5)
        broker.nodes[3].start()
        assert len(stream.finals(31)) == 31
        service.wait_ready()
