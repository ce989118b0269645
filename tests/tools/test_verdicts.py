"""`hanenc verdicts`, on Kafka."""

import json
import time

import pytest

from tests.kafka.service import Stream
from tests.texts import GARBLED, GBK, SIMPLIFIED, chunk_headers
from tests.tools.running import hanenc

HOUR = 3_600_000
HOSTILE = "<script>alert(1)</script>\x1b[2J"
RELEASED = (
    b'{"schema":1,"id":"old:0:5","final":true,"doc_id":null,"source":"old.example","url":null,"timestamp":1798887834736,'
    b'"model":"3f9a1c07","encoding":"UTF-8","confidence":0.9999,"stage":"exclusive","decided_at":3,"status":"garbled",'
    b'"size":9,"declared":null,"mislabelled":false,"language":"zh-Hans","garbled_ratio":0.5,'
    b'"spans":[{"kind":"utf8-as-gbk","start":0,"end":9}]}'
)


@pytest.fixture(scope="module")
def stream(broker, tmp_path_factory):
    with Stream(broker, tmp_path_factory.mktemp("verdicts")) as stream:
        now = int(time.time() * 1000)
        stream.send(GARBLED, {"url": "http://news.example/old"}, timestamp=now - 5 * HOUR)
        stream.send(f"{HOSTILE} ".encode() + GARBLED, {"url": f"http://news.example/{HOSTILE}"}, timestamp=now - HOUR)
        stream.send(b"", {"url": "http://news.example/empty", "content-type": "text/html", "http-status": "503"})
        stream.send(GBK, {"url": "http://liar.example/", "content-type": "text/html; charset=utf-8"})
        stream.send(GBK, chunk_headers("d", 0))
        stream.send(GBK, chunk_headers("d", 1, last=True))
        stream.send(None)
        for _ in range(12_000):
            stream.send(GBK, partition=1)
        service = stream.start()
        stream.finals(12_006)
        assert service.stop() == 0
        for value in stream.messages[-1].value(), RELEASED, b"not a verdict":
            stream.send(value, topic=stream.output)
        stream.flush()
        yield stream


def verdicts(stream, *arguments, **options):
    return hanenc(
        "verdicts", "--brokers", stream.broker.address, "--output-topic", stream.output, *arguments, **options
    )


def test_which_urls_since_when_and_why(stream):
    done = verdicts(stream, "--source", "news.example", "--since", "2h")
    heading, *rows = done.out.splitlines()
    assert heading.split() == ["time", "status", "encoding", "language", "document"]
    assert len(rows) == 2
    assert "UTF-8 read as Latin-1; repairable" in rows[0] and "\x1b" not in done.out
    assert "served as text/html; HTTP 503" in rows[1]
    assert done.err.startswith("2 verdicts, from 20")


def test_json_lines_have_each_final_verdict_once_and_no_group_is_left(stream):
    done = verdicts(stream, "--json")
    found = [json.loads(line) for line in done.out.splitlines()]
    assert len({verdict["id"] for verdict in found}) == len(found) == 12_007
    assert json.loads(RELEASED) in found
    assert "1 record on the topic could not be read" in done.err
    groups = {group.group_id for group in stream.broker.admin().list_consumer_groups().result(30).valid}
    assert all(group.startswith(("group-", "tests")) for group in groups)


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (("--source", "News.Example,liar.example"), 4),
        (("--status", "garbled,rejected"), 4),
        (("--status", "mislabelled"), 1),
        (("--until", "3h", "--since", "6h"), 1),
    ],
)
def test_filters(stream, arguments, count):
    assert len(verdicts(stream, "--json", *arguments).out.splitlines()) == count


def test_a_report_shows_damage_beside_its_repair_and_keeps_text_as_text(stream, tmp_path):
    done = verdicts(stream, "--report", tmp_path / "report.html", "--since", "2h", "--source", "news.example")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not done.out
    assert f"<ins>{SIMPLIFIED}</ins>" in page and "<mark>æ" in page
    assert "Empty, HTTP 503" in page and "http://news.example/empty" in page
    assert "<script" not in page and "&lt;script&gt;" in page


def test_a_report_says_when_an_example_is_gone(stream, tmp_path):
    verdicts(stream, "--report", tmp_path / "report.html", "--source", "old.example")
    assert "be fetched" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (("--status", "bad"), 2, "not one of"),
        (("--since", "1h", "--until", "2h"), 2, "must be before"),
        (("--since", "noon"), 1, "not a time"),
        (("--output-topic", "absent"), 1, "does not exist"),
    ],
)
def test_mistakes(stream, arguments, code, complaint):
    assert complaint in verdicts(stream, *arguments, code=code).err
