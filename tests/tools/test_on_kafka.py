"""`hanenc send`, its function for crawlers, and `hanenc explain --id`, on Apache Kafka."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from hanenc_core import crawl
from tests.kafka.service import HANENC
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, chunk_headers
from tests.tools.running import hanenc, json_lines, warc

LARGE = (GBK + b"\n") * 20_000 + BIG5
OF_THE_TRANSPORT = {"id": None, "uid": None, "timestamp": None, "source": None}


def test_sent_files_get_the_verdicts_that_detect_gives(stream, write):
    write("页 面/a", GBK), write("页 面/empty", b""), write("页 面/large", LARGE), write("页 面/z", gzip.compress(BIG5))
    write(
        "c.warc.gz",
        warc(("http://a.example/", GBK, {"Content-Type": "text/html; charset=big5"}), ("http://b.example/", LARGE, {})),
    )
    brokers = ("--brokers", stream.broker.address)
    done = hanenc(
        "send", *brokers, "--topic", stream.input, "--source", "feed", "页 面", "missing", "c.warc.gz", code=1
    )
    assert "missing: No such file" in done.err
    assert "Sent 6 documents" in done.out
    assert "12 records" in done.out
    stream.start()
    finals = {verdict["doc_id"]: verdict for verdict in stream.finals(6)}
    assert {verdict["source"] for verdict in finals.values()} == {"feed"}
    for expected in json_lines("detect", "页 面", "c.warc.gz"):
        assert finals[expected["doc_id"]] | OF_THE_TRANSPORT == expected | OF_THE_TRANSPORT

    for name in "页 面/large", "页 面/z":
        (found,) = json_lines("explain", *brokers, "--id", finals[name]["id"], "--save", Path(name).name)
        assert found["verdict"].items() <= finals[name].items()
    assert (Path("large").read_bytes(), Path("z").read_bytes()) == (LARGE, BIG5)


def test_a_topic_with_a_low_limit_names_the_cure(broker):
    topic = broker.create_topic(config={"max.message.bytes": "70000"})
    command = ("send", "--brokers", broker.address, "--topic", topic, "-")
    assert "--chunk-bytes" in hanenc(*command, input=LARGE, code=1).err
    assert "Sent 1 document " in hanenc(*command, "--chunk-bytes", 60000, input=LARGE).out


async def test_a_crawler_sends_with_one_call(stream):
    async with AIOKafkaProducer(bootstrap_servers=stream.broker.address, acks="all") as producer:
        id = await crawl.send(producer, stream.input, LARGE, url="https://news.example/1")
    stream.start()
    (verdict,) = stream.finals(1)
    assert (verdict["id"], verdict["size"], verdict["source"]) == (id, len(LARGE), "news.example")


def test_a_crawler_may_not_send_decoded_text():
    with pytest.raises(TypeError, match="must be bytes"):
        crawl.records(SIMPLIFIED)


def test_explain_follows_chunks_and_envelopes_and_says_what_is_missing(stream):
    stream.send(GBK, chunk_headers("a", 0))
    stream.send(BIG5, chunk_headers("b", 0))
    stream.send(GBK, chunk_headers("a", 0))
    stream.send(json.dumps({"body": GARBLED.decode()}))
    stream.send(GBK, chunk_headers("a", 1, last=True))
    stream.flush()
    command = ("explain", "--brokers", stream.broker.address, "--id")
    assert json_lines(*command, f"{stream.input}:0:0")[0]["verdict"]["size"] == 2 * len(GBK)
    assert SIMPLIFIED in hanenc(*command, f"{stream.input}:0:3", "--input-format", "json-text").out
    for id, message in {
        f"{stream.input}:0:1": "chunk 1 has not come",
        f"{stream.input}:0:4": "not the start",
        f"{stream.input}:0:5": "no offset 5",
        f"{stream.input}:7:0": "no partition 7",
        "mistyped:0:0": "does not exist",
        "nonsense": "TOPIC:PARTITION:OFFSET",
    }.items():
        (line,) = hanenc(*command, id, code=1).err.splitlines()
        assert message in line
    admin = stream.broker.admin()
    assert "mistyped" not in admin.list_topics(timeout=30).topics


def test_explain_joins_irregular_chunks_as_the_service_does(stream):
    def send(name, *parts):
        for number, value, *last in parts:
            stream.send(value, chunk_headers(name, number, bool(last)))

    send("null", (0, GBK), (1, None), (2, GBK, "last"))
    send("resent", (0, GBK), (0, BIG5), (1, BIG5, "last"))
    send("retried", (0, GBK), (1, GBK), (0, GBK), (1, GBK * 2), (2, GBK, "last"))
    stream.start()
    verdicts = stream.finals(5)
    assert [verdict.get("reason") for verdict in verdicts] == ["null_value", "superseded", None, "superseded", None]
    for verdict in verdicts:
        command = "explain", "--brokers", stream.broker.address, "--id", verdict["id"]
        if "reason" in verdict:
            assert f"({verdict['reason']})" in hanenc(*command, code=1).err
        else:
            assert json_lines(*command)[0]["verdict"].items() <= verdict.items()


def test_send_gives_up_in_an_outage_and_says_so(broker):
    topic = broker.create_topic()
    command = [HANENC, "send", "--brokers", broker.address, "--topic", topic, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(LARGE)  # it reads only once it has reached the topic
        broker.freeze()
        try:
            out, err = process.communicate(LARGE, timeout=200)
        finally:
            broker.thaw()
    assert (process.returncode, out) == (1, b"")
    assert b"stopped after 0 documents" in err
