"""No record stalls a partition or costs another its verdict."""

import gzip
import json
import random

import pytest

from consumer.settings import MIB
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream, Tail
from tests.texts import GARBLED, GBK, chunk_headers

GZIP = {"content-encoding": "gzip"}


def outcomes(verdicts):
    return [verdict.get("reason") or verdict["status"] for verdict in verdicts]


def test_bad_records_among_good_ones(stream):
    cases = [
        ((None, {}, b"key"), "null_value"),
        ((GBK, {"url": None, "content-type": b"\xff\xfe"}, b"\x00\xff"), "clean"),
        ((GBK, {"url": b"http://a/" + b"\x01" * 2 * MIB}), "clean"),
        ((GBK, {}, random.Random(0).randbytes(2 * MIB)), "clean"),  # too large a key for the output topic
        ((GBK, {"doc-id": "d", "chunk-index": "one"}), "bad_chunk_header"),
        ((gzip.compress(GBK)[:12] + b"\xff" * 50, GZIP), "corrupt_compression"),
        ((gzip.compress(bytes(16 * MIB)) * 64, GZIP), "document_too_large"),
    ]
    for arguments, _ in cases:
        stream.send(*arguments)
        stream.send(GBK)
    service = stream.start()
    assert outcomes(stream.finals(2 * len(cases))) == [each for _, outcome in cases for each in (outcome, "clean")]
    wait_for(lambda: service.metric("hanenc_rejections_total") == 4, "the metrics")
    assert service.metric("hanenc_rejection_example_offset", reason="document_too_large") == 12
    assert service.metric("hanenc_errors_total") == 0
    assert service.peak_memory() < 250


@pytest.mark.parametrize("codec", ["none", "lz4"])
def test_a_header_name_that_is_not_utf8_costs_nothing(stream, codec):
    producer = stream.broker.producer({"linger.ms": 5000, "compression.type": codec})
    for number in range(5):
        headers = [(b"\xff\xfe" if number == 2 else b"name", None), ("source", f"s{number}")]
        producer.produce(stream.input, GBK * 9, b"k%d" % number, partition=0, headers=headers, timestamp=1000 + number)
    producer.produce(stream.input, GBK * 9, b"other", partition=1, timestamp=9)
    producer.flush(60)
    stream.start()
    verdicts = stream.finals(6)
    assert [(v["doc_id"], v["source"], v["timestamp"]) for v in verdicts[:5]] == [
        (f"k{n}", f"s{n}", 1000 + n) for n in range(5)
    ]
    assert [verdict["size"] for verdict in verdicts] == [len(GBK) * 9] * 6


def test_a_batch_damaged_on_the_brokers_disk(stream):
    for value in GBK, b"<to be damaged>", GBK:
        stream.send(value)
        stream.flush()
    (segment,) = (stream.broker.directory / "data" / f"{stream.input}-0").glob("*.log")
    with segment.open("r+b") as file:
        file.seek(segment.read_bytes().index(b"<to be damaged>"))
        file.write(b"!")
    stream.start()
    assert outcomes(stream.finals(3)) == ["clean", "unreadable_record", "clean"]


def test_a_kafka_batch_that_is_a_bomb(stream):
    producer = stream.broker.producer({"compression.type": "zstd", "message.max.bytes": 500 * MIB})
    for value in GBK, bytes(400 * MIB), GBK:
        producer.produce(stream.input, value, partition=0)
        producer.flush(60)
    service = stream.start()
    assert outcomes(stream.finals(3)) == ["clean", "batch_too_large", "clean"]
    assert service.peak_memory() < 250


def test_records_larger_than_a_fetch(stream):
    for number in range(20):
        stream.send(GBK * 3000, partition=number % 2)
    stream.start("--fetch-bytes", "100kB")
    assert outcomes(stream.finals(20)) == ["clean"] * 20


def test_a_compacted_output_topic_with_small_batches(broker, tmp_path):
    with Stream(broker, tmp_path, output_config={"cleanup.policy": "compact", "max.message.bytes": "5000"}) as stream:
        for number in range(500):
            stream.send(GBK, key=b"%d" % number if number % 2 else None)
        service = stream.start()
        stream.finals(500)
        assert service.stop() == 0
        assert len(stream.everything()) == 500


def test_quarantine(stream):
    quarantine, headers = stream.broker.create_topic(), [("url", b"http://a/"), ("odd", b"\xff")]
    stream.send(GBK, key=b"clean")
    stream.send(GARBLED, headers, b"garbled")
    stream.send(None, key=b"null")
    stream.send(GARBLED + b" " * 2 * MIB, key=b"oversized")
    stream.send(GARBLED, chunk_headers("d", 0), b"chunked")
    stream.send(GARBLED, chunk_headers("d", 1, last=True), b"chunked")
    service = stream.start("--quarantine-topic", quarantine)
    _, *verdicts = stream.finals(5)
    assert service.stop() == 0

    tail = Tail(stream.broker, quarantine)
    copies = tail.drain()
    tail.close()
    assert [(m.key(), m.value(), m.headers()[:-1]) for m in copies] == [
        (b"garbled", GARBLED, headers),
        (b"null", None, []),
        (b"oversized", b"", [("hanenc-pointer", f"{stream.input}:0:3".encode())]),
        (b"chunked", b"", [("hanenc-pointer", f"{stream.input}:0:4".encode())]),
    ]
    assert [json.loads(dict(m.headers())["hanenc-verdict"]) for m in copies] == verdicts


def test_json_envelopes(stream):
    stream.send(json.dumps({"html": GARBLED.decode(), "url": "http://a.cn/"}))
    stream.send(b"json failed to parse")
    stream.start("--input-format", "json-text", "--body-field", "html")
    verdicts = stream.finals(2)
    assert (outcomes(verdicts), verdicts[0]["source"]) == (["garbled", "bad_envelope"], "a.cn")
