"""The text topic, and the crawl's own facts in verdicts."""

import base64
import gzip
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consumer.errors import UserError
from consumer.settings import MIB, Connection, Consuming, Format, Judging, Settings, Topics, Writing
from consumer.stream.stretch import LATE_RUN, Stretch
from hanenc_core import repair
from tests.consumer.owner import Owner, chunk, chunks, outcomes
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, TRADITIONAL, UTF8, TextReader

PAGE = f'<html><meta charset="big5"><script>var a = 1</script><p>{SIMPLIFIED}</p><p>A &amp; B</p>'
CORRECTED = PAGE.replace("big5", "utf-8")


def writer(format=None, judging=None, **writing):
    return Owner(format, judging, writing=Writing(**writing))


def texts_of(messages):
    reader = TextReader()
    return list(filter(None, (reader.add(message.value, message.headers) for message in messages)))


def warc(body, *headers):
    http = b"\r\n".join([b"HTTP/1.1 404 Not Found", *headers, b"", body])
    head = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.cn/\r\nWARC-Date: 2020-01-02T00:00:00Z\r\n"
    return f"{head}Content-Length: {len(http)}\r\n\r\n".encode() + http + b"\r\n\r\n"


def envelope(body):
    headers = {"Content-Type": ["text/html"], "ETag": ["v7"]}
    return json.dumps(
        {"body": body, "url": "http://a.cn/", "status_code": 404, "response_headers": headers, "crawlid": 12}
    ).encode()


WRAPPED = {
    "json-text": envelope(PAGE),
    "json-base64": envelope(base64.b64encode(PAGE.encode("gbk")).decode()),
    "warc": warc(gzip.compress(PAGE.encode("gbk")), b"Content-Type: text/html", b"Content-Encoding: gzip", b"ETag: v7"),
}


def test_a_text_has_its_key_its_verdict_and_the_headers_that_still_hold():
    owner = writer()
    outdated = [("Content-Encoding", b"gzip"), ("content-length", b"99"), ("content-type", b"text/html; charset=gbk")]
    own = [("url", b"http://a.cn/"), ("X-Job", b"\xff1"), ("X-Job", None)]
    (verdict,) = owner.finals((gzip.compress(PAGE.encode("gbk")), [*outdated, *own], b"key"))
    (record,) = owner.texts
    assert (record.key, record.value.decode()) == (b"key", CORRECTED)
    assert record.headers[:-1] == [*own, ("content-type", b"text/html; charset=utf-8"), ("hanenc-text", b"repaired")]
    assert (record.headers[-1][0], json.loads(record.headers[-1][1])) == ("hanenc-verdict", verdict)


def test_only_text_documents_get_one_and_verdicts_are_the_same_either_way():
    documents = [
        b"",
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        None,
        GARBLED * 300,
        GBK + UTF8,
        *chunks("d", [BIG5, BIG5]),
    ]
    owner = writer()
    assert owner.read(*documents) == Owner().read(*documents)
    assert [text for _, text, _ in texts_of(owner.texts)] == [SIMPLIFIED * 300, SIMPLIFIED * 2, TRADITIONAL * 2]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("decoded", f"<title>题</title><p>{GARBLED.decode()}</p><p>a &lt;b&gt; c"),
        ("repaired", f"<title>题</title><p>{SIMPLIFIED}</p><p>a &lt;b&gt; c"),
        ("visible", f"题\n{SIMPLIFIED}\na <b> c"),
    ],
)
def test_each_form_and_feeding_it_back(form, expected):
    owner = writer(text_form=form)
    owner.read(f"<title>题</title><p>{GARBLED.decode()}</p><p>a &lt;b&gt; c".encode())
    (record,) = owner.texts
    assert record.value.decode() == expected

    again = writer(Format(input_format="warc"), text_form=form)
    again.read((record.value, record.headers))
    assert again.texts[0].value == record.value
    assert [name for name, _ in again.texts[0].headers] == [name for name, _ in record.headers]


def test_a_text_that_hanenc_wrote_is_never_taken_for_another_encoding():
    assert Owner().finals(("Â©".encode("latin-1"), [("hanenc-text", b"repaired")]))[0]["confidence"] == 1


@pytest.mark.parametrize("format", WRAPPED)
def test_wrapped_documents_bring_their_status_and_headers(format):
    names = ("ETag", "X-Job", "crawlid", "WARC-Date", "absent")
    owner = writer(Format(input_format=format), copy_header=names)
    (verdict,) = owner.finals((WRAPPED[format], [("x-job", b"7"), ("content-type", b"application/json")]))
    own = {"WARC-Date": "2020-01-02T00:00:00Z"} if format == "warc" else {"crawlid": "12"}
    assert (verdict["http_status"], verdict["headers"]) == (404, {"ETag": "v7", "X-Job": "7", **own})
    ((_, text, headers),) = texts_of(owner.texts)
    assert text == CORRECTED
    assert (headers["url"], headers["x-job"], headers["etag"]) == (b"http://a.cn/", b"7", b"v7")
    assert headers["content-type"] == b"text/html; charset=utf-8"


def test_raw_records_bring_them_too_even_when_rejected():
    headers = [("http-status", b"503"), ("Job", b"a" * 5000)]
    owner = writer(copy_header=("job",))
    verdicts = owner.finals(
        (GBK, headers), (None, headers), *chunks("d", [GBK, GBK], http_status="503", job="a" * 5000)
    )
    assert [(verdict["http_status"], verdict["headers"]) for verdict in verdicts] == [(503, {"job": "a" * 1024})] * 3
    assert Owner().finals((GBK, [("http-status", b"teapot")]))[0].keys().isdisjoint({"http_status", "headers"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [('{"a": "x<y", "b": "<b>"}',) * 2, ('\ufeff\ufeff@charset "gbk"; a {}', '@charset "utf-8"; a {}')],
)
def test_what_is_no_page_keeps_its_syntax(body, expected):
    owner = writer(text_form="visible")
    owner.read((body.encode(), [("content-type", b"text/css" if "@" in body else b"text/html")]))
    assert owner.texts[0].value.decode() == expected


def test_a_fetch_without_a_body_is_rejected_under_its_own_name():
    (verdict,) = writer(Format(input_format="json-text"), copy_header=("crawlid",)).finals(envelope(None))
    assert (verdict["reason"], verdict["http_status"], verdict["headers"]) == ("bad_envelope", 404, {"crawlid": "12"})


def test_depth_encoding_gives_the_decoded_text():
    owner = writer(judging=Judging(depth="encoding"), text_form="decoded")
    owner.read(*chunks("d", [GBK * 999, GBK]))
    assert texts_of(owner.texts)[0][1] == SIMPLIFIED * 1000
    with pytest.raises(UserError, match="--text-form decoded"):
        Settings(Connection(brokers="b"), Topics(text_topic="t"), judging=Judging(depth="encoding"))


def test_the_service_never_reads_its_text_topic():
    with pytest.raises(UserError, match="both read and written"):
        Topics(input_topic=("pages",), text_topic="pages")
    assert "texts" in Topics(input_pattern=".*", text_topic="texts").subscription_pattern


def test_a_large_text_is_cut_between_characters_and_a_refused_chunk_is_cut_again():
    owner, text = writer(), (SIMPLIFIED + "😀") * 20_000
    owner.read(*chunks("d", [text.encode()[:1_000_001], text.encode()[1_000_001:]], url="http://a.cn/"))
    assert [dict(record.headers)["chunk-index"] for record in owner.texts] == [b"0", b"1", b"2"]
    assert all(len(record.value) < 1_000_000 and dict(record.headers)["doc-id"] == b"d" for record in owner.texts)
    first, second, third = owner.texts
    ((_, joined, headers),) = texts_of([first, *second.lighter(), *third.lighter()])
    assert (joined, headers["url"]) == (text, b"http://a.cn/")


def test_huge_headers_leave_room_for_the_text():
    owner = writer()
    owner.read((GBK, [("small", b"1"), ("huge", bytes(900_000))], bytes(900_000)))
    (record,) = owner.texts
    assert ("small", b"1") in record.headers
    assert len(record.key) + sum(len(value) for _, value in record.headers) < 10_000


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from([GBK, UTF8, GARBLED, GARBLED.decode("latin-1").encode(), b"\n" * 9, b"\xff", b"a " * 999]),
        min_size=1,
        max_size=30,
    ),
    st.integers(1, 300),
)
def test_the_text_is_the_librarys_wherever_the_chunks_were_cut(parts, size):
    data, owner = b"".join(parts), writer()
    (verdict,) = owner.finals(*chunks("d", [data[at : at + size] for at in range(0, len(data), size)]))
    assert [text for _, text, _ in texts_of(owner.texts)] == ([repair(data)] if verdict["encoding"] else [])
    assert owner.spool.used_bytes == 0


def test_a_restart_in_the_middle_of_a_document_still_gives_all_its_text():
    owner = writer()
    owner.read(chunk("d", 0, GBK))
    owner.restart()
    owner.read(chunk("d", 1, GBK, last=True))
    assert texts_of(owner.texts)[0][1] == SIMPLIFIED * 2


def test_a_former_owner_that_wakes_does_not_break_a_text_off():
    owner, former = writer(), writer()
    for each in owner, former:
        each.finals(GBK * 30_000)
    first, second, *rest = owner.texts
    assert rest
    assert [text for _, text, _ in texts_of([first, second, former.texts[0], *rest])] == [SIMPLIFIED * 30_000]


def test_a_full_spool_puts_out_the_heavy_and_silent_documents():
    owner = writer(max_spool_bytes=2 * MIB)
    found = owner.finals(chunk("light", 0, GBK), chunk("a", 0, GBK * 7000), chunk("b", 0, GBK * 7000), GBK * 30_000)
    assert outcomes(found) == [(1, "spool_limit"), (3, "spool_limit")]
    assert outcomes(owner.finals(chunk("light", 1, GBK, last=True))) == [(0, 2 * len(GBK))]


def test_a_spool_that_fails_stops_the_service_and_blames_no_document(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="--spool-dir"):
        writer(spool_dir=tmp_path / "absent")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.pwrite", full)
    owner = writer()
    with pytest.raises(UserError, match="No space left"):
        owner.read(GBK * 9000)
    assert owner.commit() == 0


@pytest.mark.parametrize("form", ["repaired", "visible"])
@pytest.mark.parametrize("opening", ["<p>", "<script>", "<!--"])
def test_one_endless_element_takes_little_memory(form, opening):
    owner, value = writer(text_form=form), f"{SIMPLIFIED} abc ".encode() * 3000
    owner.append(*chunks("d", [b"<html><p>first</p>" + opening.encode() + GARBLED, *[value] * 60]))
    tracemalloc.start()
    size = 0
    for _ in owner.pipeline.process(owner.partition, owner.log):
        size += sum(len(message.value) for messages in owner.outbox.take().messages.values() for message in messages)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * MIB
    assert (size > 20 * MIB) == (form == "repaired" or opening == "<p>")


def test_a_stretch_has_the_documents_that_start_in_it():
    owner = Owner()  # the record at offset N has the time 1000 + N
    owner.append(chunk("before", 0, GBK), GBK, GBK, chunk("before", 1, GBK, True), chunk("over", 0, GBK), GBK)
    owner.append(chunk("after", 0, GBK), chunk("over", 1, GBK, True), chunk("after", 1, GBK, True), *[GBK] * LATE_RUN)
    stretch = Stretch(1002, 1005, 300)
    for _ in owner.pipeline.process(owner.partition, stretch.select(owner.partition, owner.log)):
        pass
    owner.log.clear()
    assert outcomes(owner.finals()) == [(2, len(GBK)), (4, 2 * len(GBK))]
    assert stretch.is_read(owner.partition)


@pytest.mark.parametrize(
    "text", ["2027-01-04T08:00+08:00", "2027-01-04", "2027-01-04 00:00Z", "1799020800", "1799020800000"]
)
def test_times(text):
    assert Consuming(until=text).stretch == (0, 1799020800000)


def test_times_that_make_no_stretch():
    assert Consuming(start_from="latest").stretch is None
    since, until = Consuming(start_from="2h", until="30m ago").stretch
    assert until - since == pytest.approx(90 * 60_000, abs=1000)
    with pytest.raises(UserError, match="not a time"):
        Consuming(start_from="yesterday")
    with pytest.raises(UserError, match="later"):
        Consuming(start_from="1h", until="2h")
