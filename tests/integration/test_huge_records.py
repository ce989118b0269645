"""The most that a broker with default settings accepts, for a service whose memory the kernel caps at 250 MB."""

import base64
import gzip
import json
import random
from compression import zstd

import pytest

from consumer.settings import MIB
from tests.integration.test_memory import LIMIT_MB, PAGE
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream
from tests.texts import GARBLED, GBK, SIMPLIFIED, chunk_headers

MB = 10**6
TEXT, BASE64 = ("--input-format", "json-text"), ("--input-format", "json-base64")
WORDS = "some plain words " * 1000


def words(size):
    return WORDS * (size // len(WORDS))


def wide_zstd(data, window_log=27):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: window_log})
    return packer.compress(data) + packer.flush()


def envelope(body, **others):
    return json.dumps({**others, "body": body})


# The Kafka codec, the service's flags, a batch's records as value, headers and key, and their outcome.
CASES = {
    "lz4, many records": ("lz4", (), lambda: [(b" " * MB, (), None)] * 230, "clean"),
    "lz4, one record": ("lz4", (), lambda: [(b" " * 230 * MB, (), None)], "batch_too_large"),
    "snappy": ("snappy", (), lambda: [(b" " * 20 * MB, (), None)], "clean"),
    "zstd, the largest record": ("zstd", (), lambda: [(b" " * 64 * MIB, (), None)] * 3, "clean"),
    "url": ("zstd", (), lambda: [(GBK, [("url", b"http://a/" + b"\xff" * 60 * MB)], None)], "clean"),
    "header name": ("zstd", (), lambda: [(GBK, [("n" * 60 * MB, b"")], None)], "clean"),
    "key": ("zstd", (), lambda: [(GARBLED, (), b"\xff" * 60 * MB)] * 3, "garbled"),
    "headers": ("zstd", (), lambda: [(GBK, [("", None)] * 5 * MB, None)], "memory_limit"),
    "unused JSON": ("zstd", TEXT, lambda: [(envelope("text", links=[{}] * 10 * MB), (), None)], "clean"),
    "JSON with an emoji": ("zstd", TEXT, lambda: [(envelope(words(60 * MB) + "😀"), (), None)], "clean"),
    "JSON with NaN": ("zstd", TEXT, lambda: [(envelope(words(50 * MB), n=float("nan")), (), None)], "clean"),
    "JSON's url": ("zstd", TEXT, lambda: [(envelope("text", url="😀" + words(60 * MB)), (), None)], "clean"),
    "base64": ("zstd", BASE64, lambda: [(envelope(base64.encodebytes(PAGE * 450).decode()), (), None)], "clean"),
}


@pytest.fixture
def stream(broker, tmp_path):
    with Stream(broker, tmp_path, partitions=12, input_config={}) as stream:
        yield stream


def send_batch(stream, codec, records, partition=0):
    options = {"compression.type": codec, "linger.ms": 60_000, "message.max.bytes": 10**9, "batch.size": 10**9}
    producer, errors = stream.broker.producer(options), []
    producer.list_topics(stream.input, timeout=30)
    for value, headers, key in records:
        producer.produce(stream.input, value, key, partition, lambda e, _: errors.append(e), headers=list(headers))
    assert (producer.flush(120), set(errors)) == (0, {None})


def outcomes(stream, service, count):
    def done():
        assert service.process.poll() is None, service.log.read_text()
        return service.metric("hanenc_documents_total") >= count

    wait_for(done, f"{count} verdicts", 200)
    print("peak MB:", service.peak_memory())
    assert service.peak_memory() < LIMIT_MB
    return [verdict.get("reason") or verdict["status"] for verdict in stream.finals(count)]


def start(stream, *flags):
    return stream.start("--quarantine-topic", stream.broker.create_topic(), *flags).wait_ready()


@pytest.mark.parametrize("case", CASES)
def test_one_batch(stream, case):
    codec, flags, records, outcome = CASES[case]
    service, records = start(stream, *flags).cap_memory(LIMIT_MB), records()
    send_batch(stream, codec, records)
    assert outcomes(stream, service, len(records)) == [outcome] * len(records)


def test_the_largest_record_on_every_partition(stream):
    service = start(stream).cap_memory(LIMIT_MB)
    service.freeze()
    for partition in range(stream.partitions):
        send_batch(stream, "zstd", [(b" " * 64 * MIB, (), None)], partition)
    service.thaw()
    assert outcomes(stream, service, stream.partitions) == ["clean"] * stream.partitions


def test_windows_within_windows(stream):
    # zstd reserves a whole window at once, which the cap would refuse although little of it is ever touched.
    service, spaces = start(stream), b" " * 200 * MB
    stored = gzip.compress(spaces, compresslevel=0)
    stream.send(wide_zstd(spaces[: 90 * MB]), {"content-encoding": "zstd"})
    stream.send(wide_zstd(spaces), {"content-encoding": "zstd"})
    stream.send(wide_zstd(wide_zstd(stored)), {"content-encoding": "gzip, zstd, zstd"})
    stream.send(wide_zstd(spaces), chunk_headers("d", 0, content_encoding="zstd"))
    stream.flush()
    assert outcomes(stream, service, 4) == ["clean"] + ["memory_limit"] * 3


@pytest.mark.parametrize("unfinished", [5000, 10_000])
def test_everything_at_once(stream, unfinished):
    """Unfinished documents, 100,000 hosts, a backlog on every partition, and huge records."""
    # The cap would also count what the service has given back to the system, so the peak is checked instead.
    service, rng = start(stream), random.Random(0)
    for number in range(unfinished):
        stream.send(GBK, chunk_headers(str(number), 0, url=f"https://example.cn/{number}"), partition=number % 12)
    stream.flush()
    wait_for(lambda: service.metric("hanenc_unfinished_documents") == unfinished, "the unfinished documents")
    service.freeze()
    for number in range(100_000):
        body = PAGE if number % 100 == 0 else GARBLED if number % 7 == 0 else GBK
        stream.send(body, {"url": f"https://host{number}.example.cn/"}, partition=rng.randrange(12))
        if number % 4000 == 0:
            size, partition = rng.choice([3 * MB, 7 * MB, 12 * MB, 60 * MB]), rng.randrange(12)
            send_batch(stream, "zstd", [(GARBLED + SIMPLIFIED.encode().ljust(size), (), None)], partition)
    stream.flush()
    service.thaw()
    refused = {"memory_limit"} if unfinished == 10_000 else set()
    assert set(outcomes(stream, service, 100_025)) == {"clean", "garbled", *refused}
    assert service.metric("hanenc_unfinished_documents") == unfinished
