"""The main job, on Apache Kafka."""

import socket
import time

import pytest

from hanenc_core import analyze, load_model
from tests.kafka.processes import wait_for
from tests.kafka.service import Tail
from tests.texts import BIG5, GARBLED, GBK, JAPANESE, SIMPLIFIED, UTF8


def test_documents_get_their_verdicts_and_are_counted(stream):
    before = time.time() * 1000
    stream.send(GBK, {"URL": "https://News.Example.cn:8080/a", "Content-Type": "text/html; charset=utf-8"}, b"first")
    stream.send(BIG5, {"source": "books", "doc-id": "b1"}, b"second")
    stream.send(JAPANESE.encode("shift_jis"))
    stream.send(GARBLED, {"source": "books"})
    stream.send(b"")
    service = stream.start()
    first, second, third, garbled, empty = stream.finals(5)

    expected = analyze(GBK, "text/html; charset=utf-8")
    assert before - 1 <= first.pop("timestamp") <= time.time() * 1000
    assert first.pop("uid") not in (second["uid"], None)
    assert first == {
        "schema": 1, "id": f"{stream.input}:0:0", "final": True, "doc_id": "first", "source": "news.example.cn",
        "url": "https://News.Example.cn:8080/a", "status": "clean", "encoding": "gb18030",
        "confidence": expected.confidence, "stage": expected.stage, "decided_at": expected.decided_at, "size": len(GBK),
        "declared": "UTF-8", "mislabelled": True, "language": "zh-Hans", "garbled_ratio": 0, "spans": [],
        "lost_ratio": 0, "model": load_model().id,
    }  # fmt: skip
    assert (second["encoding"], second["language"], second["source"], second["doc_id"]) == (
        "Big5",
        "zh-Hant",
        "books",
        "b1",
    )
    assert (third["encoding"], third["source"], third["doc_id"]) == ("Shift_JIS", stream.input, None)
    assert (garbled["status"], garbled["spans"][0]["kind"]) == ("garbled", "utf8-as-latin1")
    assert (empty["status"], empty["encoding"]) == ("empty", None)

    wait_for(lambda: service.metric("hanenc_documents_total") == 5, "the metrics")
    assert service.metric("hanenc_documents_total", status="clean", encoding="Big5", language="zh-Hant") == 1
    assert service.metric("hanenc_feed_garbled_total", source="books", kind="utf8-as-latin1") == 1
    assert service.metric("hanenc_feed_example_offset", source="books", problem="garbled", partition="0") == 3
    assert service.metric("hanenc_latency_seconds_count") == 5
    wait_for(lambda: len(service.samples("hanenc_lag_records")) == 2, "the lag")
    assert service.metric("hanenc_lag_records") == 0
    assert [service.get(path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]

    assert service.stop() == 0
    assert stream.committed() == 5
    assert "error" not in {entry["level"] for entry in service.logs()}
    assert SIMPLIFIED[:4] not in service.log.read_text()


def test_verdicts_keep_the_key_and_are_partitioned_as_java_clients_do(stream):
    keys = [bytes(range(200, 200 + length)) + b"%d" % length for length in range(40)]
    reference = stream.broker.create_topic(partitions=3)
    for key in keys:
        stream.send(UTF8, key=key)
        stream.producer.produce(reference, b"", key)
    stream.start()
    stream.finals(len(keys))
    tail = Tail(stream.broker, reference)
    assert {m.key(): m.partition() for m in stream.messages} == {m.key(): m.partition() for m in tail.drain()}
    tail.close()


def test_every_codec_is_read_and_aborted_transactions_are_not(stream):
    for codec in "gzip", "snappy", "lz4", "zstd":
        producer = stream.broker.producer({"compression.type": codec, "transactional.id": f"{stream.group}-{codec}"})
        producer.init_transactions(60)
        for key, finish in (b"aborted", producer.abort_transaction), (codec.encode(), producer.commit_transaction):
            producer.begin_transaction()
            producer.produce(stream.input, GBK * 50, key, partition=0)
            producer.flush(60)
            finish(60)
    service = stream.start()
    assert [(v["doc_id"], v["size"]) for v in stream.finals(4)] == [
        (c, len(GBK) * 50) for c in ("gzip", "snappy", "lz4", "zstd")
    ]
    wait_for(lambda: stream.committed() == 16, "a commit past the last transaction marker")
    assert service.stop() == 0
    assert len(stream.everything()) == 4


def test_start_from_latest_and_depth_encoding(stream):
    stream.send(BIG5)
    stream.flush()
    stream.start("--start-from", "latest", "--depth", "encoding")
    wait_for(lambda: stream.committed() == 1, "the starting point's commit")
    stream.send(GBK)
    (verdict,) = stream.finals(1)
    assert (verdict["status"], verdict["encoding"], verdict["language"]) == ("unchecked", "gb18030", None)


def test_a_pattern_finds_new_topics_but_never_the_services_own(stream):
    prefix = stream.group
    first, output, quarantine = (stream.broker.create_topic(f"{prefix}.{name}") for name in ("a", "out", "bad"))
    stream.send(GARBLED, topic=first)
    stream.flush()
    flags = "--input-pattern", f"{prefix}.*", "--output-topic", output, "--quarantine-topic", quarantine
    service = stream.start(*flags, env={"HANENC_INPUT_TOPIC": ""})
    wait_for(lambda: service.metric("hanenc_quarantined_total") == 1, "the first topic's verdict")
    second, sent = stream.broker.create_topic(f"{prefix}.b"), 2
    stream.send(GBK, topic=second)
    while service.metric("hanenc_rebalances_total") < 2:  # so that the rebalance finds work to commit
        stream.send(GBK, topic=first)
        sent += 1
        time.sleep(0.1)
    stream.flush()
    wait_for(
        lambda: {s.labels["topic"] for s in service.samples("hanenc_lag_records")} == {first, second}, "both topics"
    )
    wait_for(lambda: service.metric("hanenc_documents_total") >= sent, "the second topic's verdict")
    assert (service.metric("hanenc_documents_total"), service.metric("hanenc_errors_total", kind="commit")) == (sent, 0)


def test_several_input_topics(stream):
    other = stream.broker.create_topic()
    stream.send(GBK)
    stream.send(BIG5, topic=other)
    stream.start(env={"HANENC_INPUT_TOPIC": f"{stream.input}, {other}"})
    assert {v["source"]: v["encoding"] for v in stream.finals(2)} == {stream.input: "gb18030", other: "Big5"}


@pytest.mark.parametrize("flag", ["--input-topic", "--output-topic"])
def test_a_missing_topic_gives_one_line(stream, flag):
    stream.start(flag, "nowhere", "--connect-timeout", 3).fails_with("topic nowhere does not exist")


def test_an_unreachable_or_silent_broker_gives_one_line(stream):
    with socket.socket() as refusing, socket.create_server(("127.0.0.1", 0)) as silent:
        refusing.bind(("127.0.0.1", 0))
        for port, message in (
            (refusing.getsockname()[1], "can't be reached"),
            (silent.getsockname()[1], "did not answer"),
        ):
            stream.start("--brokers", f"127.0.0.1:{port}", "--connect-timeout", 1).fails_with(message)


def test_a_taken_port_or_a_bad_model_gives_one_line(stream, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        stream.start("--metrics-port", taken.getsockname()[1]).fails_with("can't serve metrics")
    (tmp_path / "model").write_bytes(b"not a model")
    stream.start("--model", tmp_path / "model").fails_with("--model")
