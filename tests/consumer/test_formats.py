"""Single records: plain, in JSON and in WARC; and what is done with bad ones."""

import base64
import gzip
import json
import random
import tracemalloc
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consumer.documents.codings import PIECE
from consumer.documents.document import Document
from consumer.documents.formats import read_document
from consumer.documents.judge import Judge
from consumer.settings import MIB, Format, Judging
from consumer.verdicts import Origin
from hanenc_core import analyze
from hanenc_core.steps import finished
from tests.consumer.owner import Owner, chunks, outcomes
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, UTF8

TEXT, BASE64, WARC = (Format(input_format=name) for name in ("json-text", "json-base64", "warc"))


def verdict_of(record, format=None, **judging):
    (verdict,) = Owner(format, Judging(**judging)).read(record)
    return verdict


def fields(verdict, *names):
    return tuple(verdict[name] for name in names)


@pytest.mark.parametrize(
    ("headers", "source"),
    [
        ({"url": b"HTTP://user:secret@WWW.Example.cn:81/a@b?c"}, "www.example.cn"),
        ({"url": b"http://[::1]:80/"}, "[::1]"),
        ({"url": "https://例子.中国#x".encode()}, "例子.中国"),
        ({"url": b"not a url"}, "in"),
        ({"url": b"file:///etc"}, "in"),
        ({"url": b"http://a/", "source": b"feed"}, "feed"),
        ({"url": b"http://a/", "source": None}, "a"),
        ({"source": b"\xff\n\x1b[2J"}, "\\xff\ufffd\ufffd[2J"),
        ({"source": b"s" * 1000}, "s" * 253),
    ],
)
def test_source(headers, source):
    assert verdict_of((GBK, list(headers.items())))["source"] == source


@pytest.mark.parametrize(("url", "encoding"), [(b"https://example.kr/", "EUC-KR"), (b"https://example.cn/", "gb18030")])
@pytest.mark.parametrize("coding", ["identity", "gzip"])
def test_the_url_is_evidence(url, encoding, coding):
    body = gzip.compress(b"\xb0\xa1") if coding == "gzip" else b"\xb0\xa1"
    assert verdict_of((body, [("url", url), ("content-encoding", coding.encode())]))["encoding"] == encoding


def test_binary_keys_and_huge_headers_give_a_small_verdict():
    verdict = verdict_of((GBK, [("url", b"http://a/" + b"\x01" * MIB), ("content-type", b"\xff" * MIB)], b"\xff" * MIB))
    assert (verdict["encoding"], len(verdict["url"]), verdict["doc_id"]) == ("gb18030", 8192, "\\xff" * 256)


def test_null_and_oversized_values():
    assert verdict_of(None)["reason"] == "null_value"
    assert verdict_of(GBK, max_document_bytes=len(GBK))["status"] == "clean"
    assert verdict_of(GBK, max_document_bytes=len(GBK) - 1)["reason"] == "document_too_large"


@pytest.mark.parametrize(
    ("value", "status"), [(GBK, "unchecked"), (b"plain", "unchecked"), (b"", "empty"), (bytes(range(256)), "binary")]
)
@pytest.mark.parametrize("compress", [False, True])
def test_depth_encoding_never_says_clean(value, status, compress):
    record = (gzip.compress(value), [("content-encoding", b"gzip")]) if compress else value
    assert fields(verdict_of(record, depth="encoding"), "status", "language", "spans") == (status, None, None)


def test_a_large_record_is_judged_in_steps():
    owner = Owner()
    owner.append((gzip.compress(GBK * 100_000), [("content-encoding", b"gzip")]), GBK * 100_000)
    assert sum(1 for _ in owner.pipeline.process(owner.partition, owner.log)) > 2 * len(GBK) * 100_000 / MIB
    assert outcomes(owner.read()) == [(0, len(GBK) * 100_000), (1, len(GBK) * 100_000)]


def test_a_bomb_is_refused_before_much_of_it_is_judged(monkeypatch):
    fed = []
    monkeypatch.setattr(
        "consumer.documents.judge.Detector", lambda *_, **__: SimpleNamespace(feed=lambda b: fed.append(len(b)))
    )
    bomb = gzip.compress(bytes(MIB)) * 300
    assert verdict_of((bomb, [("content-encoding", b"gzip")]))["reason"] == "document_too_large"
    assert 0 < sum(fed) < 8 * MIB


def test_a_document_can_be_judged_without_kafka():
    judge, origin = Judge(Judging(max_document_bytes=200)), Origin("id", None, "files", None, 0)
    assert judge.verdict(origin, Document(iter([GBK[:5], GBK[5:]]))) == judge.verdict(origin, Document(GBK))
    assert judge.verdict(origin, Document(GBK * 9)).reason == "document_too_large"


def test_a_bug_costs_one_document_and_is_logged_without_its_text(monkeypatch, caplog):
    owner = Owner()
    with monkeypatch.context() as patch:
        patch.setattr("consumer.documents.judge.analyze", lambda data, *_, **__: {}[data])
        assert outcomes(owner.read(b"private")) == [(0, "internal_error")]
    assert outcomes(owner.read(GBK)) == [(1, len(GBK))]
    assert "KeyError" in caplog.text
    assert "private" not in str(vars(caplog.records[0]))


def scrapy_cluster(body, **headers):
    return json.dumps(
        {
            "appid": "app", "crawlid": "crawl", "url": "http://news.example.cn/1", "response_url": "http://news.example.cn/1",
            "status_code": 200, "status_msg": "OK", "request_headers": {"Accept": ["*/*"]}, "encoding": "gb18030",
            "response_headers": {"Content-Type": ["text/html; charset=utf-8"], **headers},
            "body": body, "links": [], "attrs": None, "timestamp": "2027-01-02T10:00:00.000000",
        }
    ).encode()  # fmt: skip


def test_decoded_text_is_checked_but_its_stale_label_is_not_false():
    verdict = verdict_of(scrapy_cluster(f'<meta charset="gbk"><p>{SIMPLIFIED}'), TEXT)
    assert fields(verdict, "status", "encoding", "language", "mislabelled") == ("clean", "UTF-8", "zh-Hans", False)
    assert fields(verdict, "source", "url") == ("news.example.cn", "http://news.example.cn/1")
    assert verdict_of(scrapy_cluster(GARBLED.decode()), TEXT)["status"] == "garbled"
    assert verdict_of(scrapy_cluster(SIMPLIFIED), TEXT, max_document_bytes=100)["reason"] == "document_too_large"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_base64_bodies_with_their_http_headers(encode):
    value = scrapy_cluster(encode(gzip.compress(GBK)).decode(), **{"Content-Encoding": ["gzip"]})
    verdict = verdict_of((b"\xef\xbb\xbf" + value, [("content-type", b"application/json; charset=gbk")]), BASE64)
    assert fields(verdict, "encoding", "declared", "mislabelled", "size") == ("gb18030", "UTF-8", True, len(GBK))


def test_field_names_and_what_overrules_them():
    format = Format(input_format="json-text", body_field="page.html", source_field="meta.site", doc_id_field="n")
    value = json.dumps({"page": {"html": SIMPLIFIED}, "meta.site": "inner", "n": 7}).encode()
    assert fields(verdict_of((value, [], b"key"), format), "size", "source", "doc_id") == (len(UTF8), "inner", "7")
    assert verdict_of((value, [("source", b"outer")]), format)["source"] == "outer"


@pytest.mark.parametrize(
    "value",
    [
        b"json failed to parse",
        b"",
        b"[]",
        b"{}",
        b'{"body": 1}',
        b'{"body": "\xff"}',
        b'{"body": "a',
        b'{"a":' * 100_000,
    ],
    ids=range(8),
)
def test_broken_json(value):
    assert verdict_of(value, TEXT)["reason"] == "bad_envelope"


@pytest.mark.parametrize("odd", [float("nan"), float("-inf"), "cut \ud83d", "\ude00\ud83d", {"\ud83d": ["\\", 1e999]}])
def test_what_python_writes_in_another_field_costs_nothing(odd):
    body = f'{SIMPLIFIED} "NaN" \\ud83d \\ Infinity 😀'
    verdict = verdict_of(json.dumps({"title": odd, "body": body, "url": "http://a/NaN", "doc_id": odd}).encode(), TEXT)
    assert fields(verdict, "status", "size", "url") == ("clean", len(body.encode()), "http://a/NaN")


def test_half_a_surrogate_pair_in_the_body_is_a_lost_character():
    verdict = verdict_of(json.dumps({"body": f"{SIMPLIFIED}\ud83d"}).encode(), TEXT)
    assert fields(verdict, "language", "size") == ("zh-Hans", len(UTF8) + 3)


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("shift", range(13))
@pytest.mark.parametrize("unit", ["😀", "中", "\\", '\\"\n', GARBLED.decode() + "😀\\u"])
def test_a_long_body_is_read_the_same_wherever_its_pieces_end(unit, shift, ensure_ascii):
    body = "a" * shift + unit * (2 * PIECE // len(json.dumps(unit, ensure_ascii=ensure_ascii)[1:-1].encode()))
    value = json.dumps({"body": body, "n": float("nan") if shift % 2 else 0}, ensure_ascii=ensure_ascii).encode()
    assert b"".join(finished(read_document(value, {}, TEXT, 10 * MIB)).body) == body.encode()


def test_long_text_and_base64_get_the_verdicts_of_short_ones():
    text, data = f'<meta charset="big5">{SIMPLIFIED * 5000}{GARBLED.decode()}', GBK * 9000 + b"."
    for format, body, expected in (
        (TEXT, text, analyze(text)),
        (BASE64, base64.encodebytes(data).decode(), analyze(data)),
    ):
        verdict = verdict_of(json.dumps({"body": body}).encode(), format)
        names = "encoding", "status", "size", "declared", "language", "garbled_ratio"
        assert fields(verdict, *names) == tuple(getattr(expected, name) for name in names)
    assert verdict_of(b'{"body": "%s\xff"}' % (b"a" * MIB), TEXT)["reason"] == "bad_envelope"
    assert verdict_of(b'{"body": "%s"}' % (b"a" * (MIB + 1)), BASE64)["reason"] == "bad_envelope"


@pytest.mark.parametrize("body", ["<html>text</html>", SIMPLIFIED, "Some plain words"])
def test_text_is_not_taken_for_base64(body):
    assert "json-text" in verdict_of(scrapy_cluster(body), BASE64)["detail"]


def warc(block, kind="response", content_type="application/http; msgtype=response", uri="http://example.tw/a"):
    head = ["WARC/1.1", f"WARC-Type: {kind}", "WARC-Record-ID: <urn:uuid:1>", f"Content-Type: {content_type}"]
    head += [f"WARC-Target-URI: {uri}"] if uri else []
    return "\r\n".join([*head, f"Content-Length: {len(block)}", "", ""]).encode() + block + b"\r\n\r\n"


def response(body, *headers):
    return "\r\n".join(["HTTP/1.1 200 OK", "Content-Type: text/html; charset=big5", *headers, "", ""]).encode() + body


def in_http_chunks(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))


@pytest.mark.parametrize(
    "value",
    [
        warc(response(BIG5)),
        gzip.compress(warc(response(BIG5))),
        warc(response(BIG5, "Transfer-Encoding: chunked", "Content-Encoding: gzip")),
        warc(response(in_http_chunks(gzip.compress(BIG5)), "Transfer-Encoding: Chunked", "Content-Encoding: gzip")),
        warc(BIG5, "resource", "text/html; charset=big5"),
    ],
    ids=["plain", "gzipped", "stale headers", "chunked and compressed", "resource"],
)
def test_warc(value):
    verdict = verdict_of(value, WARC)
    assert fields(verdict, "encoding", "declared", "size") == ("Big5", "Big5", len(BIG5))
    assert fields(verdict, "source", "doc_id") == ("example.tw", "<urn:uuid:1>")


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (warc(b"GET / HTTP/1.1\r\n\r\n", "request"), "not_a_document"),
        (b"", "bad_warc"),
        (b"\r\n", "bad_warc"),
        (GBK, "bad_warc"),
        (warc(response(BIG5)) * 2, "bad_warc"),
        (warc(response(BIG5), uri=None), "bad_warc"),
        (gzip.compress(b"WARC/1.1\r\nA: " + b"a" * 20 * MIB), "bad_warc"),
        (gzip.compress(b"") * 100_000 + gzip.compress(warc(response(BIG5))), "bad_warc"),
        (gzip.compress(warc(response(bytes(20 * MIB)))), "document_too_large"),
        (warc(response(gzip.compress(bytes(20 * MIB)), "Content-Encoding: gzip")), "document_too_large"),
    ],
    ids=range(10),
)
def test_bad_warc(value, reason):
    assert verdict_of(value, WARC, max_document_bytes=10 * MIB)["reason"] == reason


def test_a_warc_record_is_never_held_whole():
    value, owner = (
        gzip.compress(warc(response(in_http_chunks(b"a " * 20 * MIB), "Transfer-Encoding: chunked"))),
        Owner(WARC),
    )
    tracemalloc.start()
    assert outcomes(owner.read(value)) == [(0, 40 * MIB)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * MIB


def test_quarantine_copies_single_records_and_points_to_others():
    owner, headers = Owner(quarantine=True), [("Url", b"\xff"), ("x", None)]
    _, *verdicts = owner.finals(GBK, (GARBLED, headers, b"k"), None, *chunks("d", [GARBLED, b"."]))
    copy, null, pointer = owner.quarantined
    assert (copy.key, copy.value, copy.headers[:-1]) == (b"k", GARBLED, headers)
    assert (null.value, pointer.value, pointer.headers[0]) == (None, b"", ("hanenc-pointer", b"in:0:3"))
    assert [json.loads(dict(message.headers)["hanenc-verdict"]) for message in owner.quarantined] == verdicts


def test_quarantine_may_also_keep_empty_and_binary_documents():
    owner = Owner(quarantine=("empty", "binary"))
    noise = random.Random(1).randbytes(1000)
    verdicts = owner.finals(GARBLED, b"", (noise, [("content-type", b"Text/HTML; charset=gbk")]))
    assert [copy.value for copy in owner.quarantined] == [b"", noise]
    assert [verdict.get("media_type") for verdict in verdicts] == [None, None, "text/html"]


NAMES = st.sampled_from(["url", "source", "doc-id", "content-type", "content-encoding", "chunk-index", "chunk-last"])
VALUES = st.none() | st.binary(max_size=9) | st.sampled_from([b"0", b"1", b"true", b"gzip", b"br", b"deflate", b"zstd"])
STARTS = st.sampled_from(
    [b"", b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b'{"body":"', b"WARC/1.1\r\n", warc(b"x" * 30)[:-34]]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from([Format(), TEXT, BASE64, WARC]), STARTS, st.binary(), st.lists(st.tuples(NAMES, VALUES)))
def test_any_record_gets_one_verdict(format, start, rest, headers):
    owner = Owner(format)
    (verdict,) = owner.finals((start + rest, headers)) + owner.wait(400)
    assert verdict.get("reason") != "internal_error"
