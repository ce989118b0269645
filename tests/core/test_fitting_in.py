"""What lets hanenc stand in a program that was written for something else."""

import codecs
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanenc_core import Detector, analyze, compat, decode, detect
from hanenc_core.crawl import records
from hanenc_core.encodings import decode_as, decode_pieces
from hanenc_core.markup import declaring_utf8, declaring_utf8_in, visible_text, visible_text_in
from hanenc_core.registry import ENCODINGS
from tests.core.samples import BEYOND_PYTHON, HANS

NAMES = [row.name for row in ENCODINGS if row.prior is not None and row.name != "binary"]


@pytest.mark.parametrize(("text", "data"), BEYOND_PYTHON.values(), ids=BEYOND_PYTHON)
def test_codec_gives_the_text_that_decode_does(text, data):
    stream = Detector()
    results = [
        detect(data),
        analyze(data),
        stream.feed(data * 9),
        stream.close(),
        pickle.loads(pickle.dumps(detect(data))),
    ]
    assert decode(data) == text
    for codec in {result.codec for result in results} | {compat.detect(data)["encoding"]}:
        assert data.decode(codec) == text
        assert "".join(codecs.iterdecode((bytes([byte]) for byte in data), codec)) == text


def test_ordinary_documents_get_pythons_own_names():
    found = [detect(HANS.encode(codec)).codec for codec in ("gbk", "utf-8", "utf-8-sig", "utf-16")]
    assert found == ["gb18030", "utf-8", "utf-8-sig", "utf_16"]
    assert analyze("這家書店已經營業超過三十年".encode("big5")).codec == "cp950"
    assert detect(b"").codec is None


def test_a_euro_sign_long_after_the_decision_counts():
    data = HANS.encode("gbk") * 500 + b"\x80"
    assert data.decode(detect(data).codec).endswith("€")
    assert data.decode(analyze(data).codec).endswith("€")


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(NAMES), st.lists(st.binary(max_size=6) | st.sampled_from([b"\x81\x30", b"\x8f\xb0", b"\xa4"])))
def test_pieces_decode_as_the_whole_does(name, pieces):
    if name.startswith(("ISO-2022", "HZ")):
        data = "abc 日本 def".encode({"ISO-2022-JP": "iso2022_jp", "ISO-2022-KR": "iso2022_kr"}.get(name, "hz"))
        pieces = [data[at : at + 1 + len(pieces)] for at in range(0, len(data), 1 + len(pieces))]
    assert "".join(decode_pieces(pieces, name)) == decode_as(b"".join(pieces), name)


@pytest.mark.parametrize("size", [1, 7, 50])
def test_a_page_in_pieces_reads_as_the_whole_does(size):
    page = "<meta charset='gbk'><title> 题 </title><style>a{}</style><p>a &amp; <b>b</b> \r\n\n c</p><!-- x --><p>d "
    pieces = [page[at : at + size] for at in range(0, len(page), size)]
    assert "".join(visible_text_in(pieces)) == visible_text(page) == "题\na & b\nc\nd"
    assert "".join(declaring_utf8_in(pieces)) == declaring_utf8(page)


def test_iso_2022_jp_may_stay_in_one_mode_for_any_length():
    data = ("日本語の文章" * 200_000).encode("iso2022_jp")
    pieces = [data[at : at + 16_385] for at in range(0, len(data), 16_385)]
    assert "".join(decode_pieces(pieces, "ISO-2022-JP")) == "日本語の文章" * 200_000


def test_a_script_that_closes_itself_hides_nothing():
    assert visible_text('<script src="a.js"/><p>one<svg><style/></svg><iframe src="a" /><p>two') == "one\ntwo"


def test_chardets_dictionary():
    assert compat.detect(HANS.encode("gbk")) == {"encoding": "gb18030", "confidence": 0.9999, "language": "zh"}
    assert compat.detect(b"") == {"encoding": None, "confidence": 0.0, "language": None}
    with pytest.raises(TypeError):
        compat.detect(HANS)


def test_results_as_dictionaries_and_spans_as_slices():
    garbled = HANS.encode().decode("latin-1")
    text = f"😀 标题\n{garbled}\n结束"
    verdict = analyze(text)
    assert text[verdict.spans[0].slice_of(text)] == garbled
    found = json.loads(json.dumps(verdict.to_dict()))
    assert (found["codec"], found["status"], found["spans"][0]["kind"]) == ("utf-8", "garbled", "utf8-as-latin1")
    assert detect(b"plain").to_dict().keys() == {"encoding", "confidence", "stage", "decided_at", "codec"}


def test_header_values_may_be_bytes():
    (record,) = records(b"x", doc_id=b"id", content_type=b"text/html", http_status=200, headers={"Job": b"\xff"})
    assert dict(record.headers) == {
        "doc-id": b"id",
        "job": b"\xff",
        "content-type": b"text/html",
        "http-status": b"200",
    }
    with pytest.raises(ValueError, match="chunk-index"):
        records(b"x", headers={"chunk-index": "1"})
