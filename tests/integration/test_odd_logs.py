"""Logs that are valid but unusual. librdkafka reads each too, and hanenc must see the same records."""

import random
import struct
import sys
import time
from contextlib import suppress

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.record.legacy_records import LegacyRecordBatchBuilder
from confluent_kafka import KafkaError

from tests.kafka.broker import Broker
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream
from tests.texts import GBK

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
COMPACTED = {
    "cleanup.policy": "compact",
    "segment.ms": 300,
    "delete.retention.ms": 100,
    "min.cleanable.dirty.ratio": 0.0,
}
# The service as it runs against a broker that knows only the older versions of Fetch and Metadata.
ON_OLDER_BROKERS = """
import sys
from aiokafka.conn import AIOKafkaConnection as Connection
from consumer.cli import main
look_up, fetch, metadata = Connection._do_version_lookup, int(sys.argv.pop(1)), int(sys.argv.pop(1))
async def older(self):
    await look_up(self)
    self._versions |= {1: (4, fetch), 3: (0, metadata)}
Connection._do_version_lookup = older
main()
"""


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    properties = {"log.cleaner.backoff.ms": 100, "log.initial.task.delay.ms": 0}
    with Broker(tmp_path_factory.mktemp("kafka"), properties=properties) as broker:
        yield broker


def transactional(broker, id, codec="none"):
    producer = broker.producer({"transactional.id": id, "compression.type": codec})
    producer.init_transactions(60)
    return producer


def has_empty_control_batch(stream):
    for segment in (stream.broker.directory / "data" / f"{stream.input}-0").glob("*.log"):
        data, at = b"", 0
        with suppress(FileNotFoundError):  # the cleaner is at work
            data = segment.read_bytes()
        while at + 61 <= len(data):
            length, attributes, count = struct.unpack_from(">8xi9xh34xi", data, at)
            if attributes & 0x20 and not count:
                return True
            at += 12 + length
    return False


def compact_until_a_marker_is_empty(stream):
    stream.broker.configure_topic(stream.input, COMPACTED)
    fenced = transactional(stream.broker, stream.group)
    fenced.begin_transaction()
    fenced.produce(stream.input, GBK, b"overwritten", partition=0)
    fenced.flush(60)
    transactional(stream.broker, stream.group)

    def emptied():
        stream.send(GBK, key=b"overwritten")
        stream.flush()
        time.sleep(0.4)
        return has_empty_control_batch(stream)

    wait_for(emptied, "the cleaner")
    stream.broker.configure_topic(stream.input, {"cleanup.policy": "delete", "segment.ms": 10**9, "retention.ms": -1})


def write_odd_log(stream, rng):
    """Transactions that overlap, commit and abort, among plain records of every codec and of many sizes."""
    broker, open_ones = stream.broker, set()
    plain = [broker.producer({"compression.type": codec}) for codec in CODECS]
    in_transactions = [transactional(broker, f"{stream.group}-{codec}", codec) for codec in CODECS]
    for _ in range(60):
        producer = rng.choice(plain + in_transactions)
        if producer in in_transactions and producer not in open_ones:
            producer.begin_transaction()
            open_ones.add(producer)
        for _ in range(rng.choice([1, 3, 40])):
            value = rng.choice([None, b"", GBK, GBK * rng.randrange(60), GBK * rng.randrange(900)])
            headers = [("source", b"%d" % rng.randrange(99)), ("other", None)][: rng.randrange(3)]
            key = b"%d" % rng.randrange(600)
            producer.produce(stream.input, value, key, partition=rng.randrange(2), headers=headers)
        assert producer.flush(60) == 0
        if producer in open_ones and rng.random() < 0.5:
            rng.choice([producer.commit_transaction, producer.abort_transaction])(60)
            open_ones.remove(producer)
    for producer in open_ones:
        producer.abort_transaction(60)


def read_by_librdkafka(stream):
    """What each committed record's verdict must say, and each partition's end."""
    consumer = stream.broker.consumer(stream.input, {"isolation.level": "read_committed", "enable.partition.eof": True})
    found, ends = [], {}
    while len(ends) < stream.partitions:
        message = consumer.poll(60)
        if message.error():
            assert message.error().code() == KafkaError._PARTITION_EOF
            ends[message.partition()] = message.offset()
            continue
        source = dict(message.headers() or ()).get("source", stream.input.encode())
        size = None if message.value() is None else len(message.value())
        id = f"{stream.input}:{message.partition()}:{message.offset()}"
        found.append((id, message.key().decode(), source.decode(), message.timestamp()[1], size))
    consumer.close()
    return sorted(found), ends


def check_same_records(stream, *flags, **options):
    expected, ends = read_by_librdkafka(stream)
    stream.group += "+"
    before = len(stream.everything())
    service = stream.start(*flags, **options)
    wait_for(lambda: all(stream.committed(number) == end for number, end in ends.items()), "commits at the ends", 30)
    assert service.metric("hanenc_errors_total") == 0
    assert service.stop() == 0
    verdicts = stream.everything()[before:]
    assert sorted((v["id"], v["doc_id"], v["source"], v["timestamp"], v.get("size")) for v in verdicts) == expected
    assert len({verdict["uid"] for verdict in verdicts}) == len(expected)
    return len(expected)


def test_an_empty_control_batch_costs_no_record(stream):
    compact_until_a_marker_is_empty(stream)
    for number in range(600):
        stream.send(GBK, key=b"%d" % number, partition=number % 2)
    stream.flush()
    assert check_same_records(stream) > 600


@pytest.mark.parametrize("seed", range(2))
def test_hanenc_sees_the_records_that_librdkafka_sees(broker, tmp_path, seed):
    rng = random.Random(seed)
    with Stream(broker, tmp_path) as stream:
        write_odd_log(stream, rng)
        whole = check_same_records(stream, "--fetch-bytes", "20kB")  # so that fetches start inside transactions
        compact_until_a_marker_is_empty(stream)
        assert 50 < check_same_records(stream) < whole
        write_odd_log(stream, rng)
        fetch, metadata = [(11, 5), (12, 10)][seed]
        check_same_records(stream, program=[sys.executable, "-c", ON_OLDER_BROKERS, fetch, metadata])


@pytest.mark.parametrize("codec", ["snappy", "lz4"])
async def test_the_framing_of_java_clients_and_a_record_without_a_timestamp(stream, codec):
    options = {"bootstrap_servers": stream.broker.address, "compression_type": codec, "max_batch_size": 1 << 20}
    async with AIOKafkaProducer(**options) as producer:
        batch = producer.create_batch()
        for copies in 1, 2000, 5:
            batch.append(timestamp=-1, key=None, value=GBK * copies)
        await (await producer.send_batch(batch, stream.input, partition=0))
    service = stream.start()
    assert [(v["size"], v["timestamp"]) for v in stream.finals(3)] == [(len(GBK) * n, -1) for n in (1, 2000, 5)]
    wait_for(lambda: stream.committed() == 3, "the commit", 15)
    assert service.stop() == 0


def test_a_log_from_before_kafka_had_timestamps(stream):
    """Brokers take no such records any more, but still serve those on their disks."""
    stream.broker.configure_topic(stream.input, {"retention.ms": -1})
    stream.broker.stop()
    old = LegacyRecordBatchBuilder(magic=0, compression_type=0, batch_size=1 << 20)
    for offset in range(3):
        old.append(offset, timestamp=None, key=None, value=GBK)
    folder = stream.broker.directory / "data"
    (folder / f"{stream.input}-0" / f"{0:020}.log").write_bytes(old.build())
    for file in [folder / ".kafka_cleanshutdown", *(folder / f"{stream.input}-0").glob("*index")]:
        file.unlink()  # so that the broker reads the segment anew
    stream.broker.start()
    stream.send(GBK)
    service = stream.start()
    assert [verdict["timestamp"] > 0 for verdict in stream.finals(4, 30)] == [False, False, False, True]
    wait_for(lambda: stream.committed() == 4, "the commit", 15)
    assert service.stop() == 0
