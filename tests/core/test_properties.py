"""What holds for all bytes. `make test-checked` runs these with bounds checks on."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from hanenc_core import KINDS, Detector, analyze, decode, detect, repair
from tests.core.samples import ALPHABETIC, CJK, ENGLISH, HANS, HANT, misread

seeded = settings(derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck))

PIECES = [
    *(text.encode(codec) for text, _, codec, _ in CJK),
    *(text.encode(codecs[0]) for text, codecs in ALPHABETIC.items()),
    *(
        misread(HANT, written, read).encode()
        for written in ("utf-8", "gbk", "big5")
        for read in ("utf-8", "gb18030", "cp1252", "cp932")
    ),
    *(b"<", b">", b"<!--", b"-->", b"<script>", b"</script>", b'<a b="', b'"', b"<meta charset=gbk>", b"<![CDATA["),
    *(b"&#20013;", b"&#x", b"????", b"\n", b" ", b"\0", b"\x1b$B", b"\x1b(I", b"\x1b$)C\x0e", b"~{", b"~}"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\xef\xbf\xbd", b"\x81\x30", b"\x8f", b"\xcc", ENGLISH.encode()),
]
pieces = st.one_of(st.sampled_from(PIECES), st.binary(min_size=1, max_size=30))
runs = st.builds(lambda piece, cut, times: piece[cut:] * times, pieces, st.integers(0, 1), st.sampled_from([1, 3, 90]))
documents = st.lists(runs, max_size=12).map(b"".join)
headers = st.one_of(
    st.none(), st.text(max_size=9), st.sampled_from(["gbk", "utf-16", "hz"]).map("a; charset={}".format)
)


@seeded
@given(documents, headers)
@example(Path(__file__).with_name("fuzzed").joinpath("damage-beside-a-forced-cut").read_bytes(), None)
def test_any_bytes_get_a_coherent_verdict(data, header):
    verdict = analyze(data, header)
    edges = [edge for span in verdict.spans for edge in (span.start, span.end)]
    assert [0, *edges, len(data)] == sorted([0, *edges, len(data)])
    assert all(span.start < span.end and span.kind in KINDS for span in verdict.spans)
    assert bool(verdict.spans) == (verdict.status == "garbled") == (verdict.garbled_ratio > 0)
    assert (verdict.encoding is None) == (verdict.status in ("binary", "empty"))
    assert 0 <= verdict.lost_ratio <= verdict.garbled_ratio <= 1
    assert 0 < verdict.confidence <= 1
    assert detect(data, header).decided_at <= verdict.size == len(data)
    if verdict.status == "clean":
        assert repair(data, header) == decode(data, header)
    else:
        assert isinstance(repair(data, header), str)


@seeded
@given(documents, headers, st.lists(st.sampled_from([1, 2, 3, 7, 64, 255, 4096, 9000]), min_size=1, max_size=5))
def test_cuts_never_change_a_result(data, header, sizes):
    detector, at, found = Detector(header), 0, detect(data, header)
    while at < len(data):
        for size in sizes:
            early = detector.feed(data[at : at + size])
            at += size
            if found.decided_at < len(data):
                assert early == (found if at >= found.decided_at else None)
    assert detector.close() == analyze(data, header)


@seeded
@given(st.text(st.characters(), max_size=200))
def test_any_text_is_repaired_or_left_alone(text):
    assert repair(text) == text or analyze(text).status == "garbled"


@pytest.mark.parametrize("line", [HANS.encode(), misread(HANS, "gbk", "cp1252").encode(), HANT.encode("big5")])
def test_detector_memory_stops_growing(line):
    chunk = (HANS.encode() + b"\n" + line + ENGLISH.encode() + b" ????? \n") * 200
    detector = Detector()
    assert sys.getsizeof(detector) < 9000
    sizes = []
    for _ in range(10):
        detector.feed(chunk)
        sizes.append(sys.getsizeof(detector))
    assert sizes[1] == sizes[-1] < 32000


def test_closed_detector():
    detector = Detector()
    assert detector.close() == detector.close() == analyze(b"")
    with pytest.raises(ValueError, match="closed"):
        detector.feed(b"more")


def test_threads_agree():
    documents = [piece * 300 for piece in PIECES]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyze, documents)) == [analyze(data) for data in documents]


def test_detector_shared_between_threads_refuses_rather_than_mixes():
    detector, chunk, accepted = Detector(), HANS.encode() * 5000, []

    def feed():
        for _ in range(20):
            try:
                detector.feed(chunk)
                accepted.append(len(chunk))
            except RuntimeError:
                pass

    threads = [threading.Thread(target=feed) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (detector.close().size, detector.close().status) == (sum(accepted), "clean")
