"""Documents in several records."""

import gzip
import random
from collections import Counter
from compression import zstd

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from consumer.documents.headers import read_chunk, read_headers
from consumer.settings import MIB, Chunking, Format, Judging
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.partition import Partition
from consumer.stream.record import Record
from hanenc_core.crawl.sending import split
from hanenc_core.steps import finished
from tests.consumer.owner import Owner, chunk, chunks, outcomes
from tests.texts import BIG5, GARBLED, GBK

A, B, C = b"a" * 10, b"b" * 20, b"c" * 40  # ASCII decides nothing early, and a size tells which chunks were read


def without_identity(verdict):
    return {name: value for name, value in verdict.items() if name not in ("id", "uid", "timestamp", "doc_id")}


@pytest.mark.parametrize("size", [1, 7, 100])
@pytest.mark.parametrize("body", [GBK * 3, GARBLED, gzip.compress(BIG5 * 9)], ids=["gbk", "garbled", "gzip"])
def test_cuts_do_not_change_the_verdict(body, size):
    owner, parts = Owner(), [body[start : start + size] for start in range(0, len(body), size)] + [b""]
    whole, cut = owner.finals((body, [("content-encoding", b"gzip")]), *chunks("d", parts, content_encoding="gzip"))
    assert without_identity(cut) == without_identity(whole)
    assert (cut["id"], cut["timestamp"], cut["doc_id"]) == ("in:0:1", 1001, "d")


def test_split_writes_what_the_service_reads(tmp_path):
    for size, records in (0, 1), (100, 1), (101, 2), (300, 3):
        (tmp_path / "file").write_bytes(b"x" * size)
        with (tmp_path / "file").open("rb") as file:
            sent = list(split(file, "d", [("source", b"s")], chunk_bytes=100))
        (verdict,) = Owner().finals(*sent)
        assert (len(sent), verdict["size"], verdict["source"], verdict["doc_id"]) == (records, size, "s", "d")


def test_the_early_verdict_comes_with_the_deciding_chunk_and_only_once():
    owner = Owner()
    assert owner.read(chunk("d", 0, A, source="feed")) == []
    (early,) = owner.read(chunk("d", 1, GBK * 20))
    assert (early["id"], early["final"], early["encoding"], early["source"]) == ("in:0:0", False, "gb18030", "feed")
    assert "status" not in early
    assert owner.read(chunk("d", 2, GBK)) == []
    owner.restart()
    assert outcomes(owner.read(chunk("d", 3, b"", last=True))) == [(0, len(A + GBK * 21))]


def test_commits_stay_at_the_first_chunk_of_the_oldest_unfinished_document():
    owner = Owner()
    owner.read(A, chunk("x", 0, A), chunk("y", 0, A), A)
    assert owner.commit() == 1
    owner.read(chunk("x", 1, B, last=True))
    assert owner.commit() == 2
    owner.restart()
    assert owner.read() == []  # the tail of x is no new, incomplete document
    assert outcomes(owner.read(chunk("y", 1, C, last=True))) == [(2, 50)]
    assert owner.commit() == 6


def d(number, value, last=False):
    return chunk("d", number, value, last)


CASES = {
    "repeats": ([d(0, A), d(0, A), d(1, B), d(1, B), d(0, A), d(2, C, True), d(2, C, True), d(1, B)], [(0, 70)]),
    "resent the same": ([d(0, A), d(1, B), d(0, A), d(1, B), d(2, C, True)], [(0, 70)]),
    "resent, another start": ([d(0, A), d(1, B), d(0, C), d(1, C, True)], [(0, "superseded"), (2, 80)]),
    "resent, same start": ([d(0, A), d(1, B), d(0, A), d(1, C), d(2, C, True)], [(0, "superseded"), (2, 90)]),
    "resent, shorter": ([d(0, A), d(1, B), d(2, C), d(0, A), d(1, B, True)], [(0, "superseded"), (3, 30)]),
    "resent in one chunk": ([d(0, A), d(0, A, True)], [(0, "superseded"), (1, 10)]),
    "crawled twice": ([d(0, A), d(1, B, True), d(0, A), d(1, B, True)], [(0, 30), (2, 30)]),
    "gap": ([d(0, A), d(2, B), d(3, B), d(4, C, True)], [(0, "missing_chunk")]),
    "gap, then resent": ([d(0, A), d(2, C, True), d(0, A), d(1, B), d(2, C, True)], [(0, "missing_chunk"), (2, 70)]),
    "no start": ([d(1, A), d(2, B), d(3, C, True)], [(0, "missing_chunk")]),
    "crawled again, no start": ([d(0, A), d(1, B, True), d(1, C, True)], [(0, 30), (2, "missing_chunk")]),
    "conflict": ([d(0, A), d(1, B), d(1, C), d(2, C, True)], [(0, "conflicting_chunk")]),
    "null chunk": ([d(0, A), d(1, None), d(2, C, True)], [(0, "null_value")]),
    "null start": ([d(0, None), d(1, C, True)], [(0, "null_value")]),
}


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_irregular_sequences(case, restarts):
    records, expected = CASES[case]
    owner, found = Owner(), []
    for record in records:
        found += owner.read(record)
        if restarts:
            owner.restart()
    assert outcomes(found + owner.read() + owner.wait(400)) == expected
    assert owner.commit() == len(records)


def test_a_late_repeat_of_chunk_0_is_no_new_document():
    owner = Owner()
    assert outcomes(owner.read(d(0, A), d(1, B, True), d(0, A)) + owner.wait(400)) == [(0, 30)]
    assert owner.commit() == 3


def test_a_time_out_gives_one_rejection():
    owner = Owner()
    owner.read(d(0, A))
    assert owner.wait(299) + owner.read(d(1, A)) + owner.wait(299) == []
    (verdict,) = owner.wait(3)
    assert (verdict["reason"], "--chunk-timeout" in verdict["detail"]) == ("chunk_timeout", True)
    owner.restart()
    assert owner.read(d(2, A), d(3, A, True)) + owner.wait(400) == []


def test_a_backlog_times_out_only_what_was_abandoned():
    owner = Owner()
    owner.read(d(0, A), chunk("abandoned", 0, A))
    owner.append(A, d(1, B, True))
    assert owner.wait(1000) == []
    assert outcomes(owner.read()) == [(2, 10), (0, 30)]
    owner.append(A)  # it need not catch up, only pass what was in the log when the wait ran out
    assert outcomes(owner.wait(1)) == [(1, "chunk_timeout")]


def test_an_outage_is_not_waiting_time():
    owner = Owner()
    owner.read(d(0, A))
    owner.partition.tick(1, 3600)
    assert owner.wait(1) == []


def test_past_the_count_the_longest_silent_document_goes():
    owner = Owner(limits=Chunking(max_unfinished=2))
    (verdict,) = owner.read(chunk("x", 0, A), chunk("y", 0, A), chunk("x", 1, A), chunk("z", 0, A))
    assert (verdict["doc_id"], verdict["reason"]) == ("y", "too_many_unfinished")
    assert "--max-unfinished (2)" in verdict["detail"]
    assert outcomes(owner.read(chunk("y", 1, A, True), chunk("x", 2, A, True))) == [(0, 30)]


def test_decompressors_windows_count_as_memory_and_the_heavy_go_first():
    start = zstd.compress(b"x" * 3 * MIB, options={zstd.CompressionParameter.window_log: 21})[:-1]
    owner = Owner(limits=Chunking(max_unfinished_bytes=8 * MIB))
    found = owner.read(chunk("light", 0, A), *(chunk(f"d{n}", 0, start, content_encoding="zstd") for n in range(4)))
    assert outcomes(found) == [(1, "unfinished_too_large")]


def test_the_default_count_fits_the_default_memory_and_one_checkpoint():
    owner = Owner()
    assert owner.read(*(chunk(f"d{n}", 0, A, url=f"https://example.cn/{n:0200}") for n in range(10_000))) == []
    assert outcomes(owner.read(chunk("d5000", 1, A, True))) == [(5000, 20)]
    owner.restart()
    assert owner.read() == []
    assert len(owner.partition.unfinished) == 9_999


def test_the_size_limit_is_on_the_joined_document():
    owner = Owner(judging=Judging(max_document_bytes=69))
    assert outcomes(owner.read(*chunks("d", [A, B, C, A, A]))) == [(0, "document_too_large")]


def test_depth_encoding():
    owner = Owner(judging=Judging(depth="encoding"))
    early, final = owner.read(*chunks("d", [GBK * 9, GARBLED]))
    assert (early["encoding"], final["encoding"], final["status"]) == ("gb18030", "gb18030", "unchecked")
    assert final["size"] == len(GBK * 9 + GARBLED)


def test_chunks_of_envelopes_are_refused_once():
    assert outcomes(Owner(Format(input_format="warc")).read(*chunks("d", [A, B, C]))) == [(0, "bad_chunk_header")]


@pytest.mark.parametrize(
    "headers",
    [
        *(
            [("doc-id", b"d"), ("chunk-index", index)]
            for index in (b"-1", b"1.0", b"1_0", b"", None, b"\xff", b"9" * 5000)
        ),
        [("doc-id", b"d"), ("chunk-index", "²".encode())],
        [("doc-id", b"d"), ("chunk-index", "１".encode())],
        [("doc-id", b"d"), ("chunk-index", b"0"), ("chunk-last", b"maybe")],
        [("doc-id", b"d"), ("chunk-last", b"true")],
        [("chunk-index", b"0")],
    ],
)
def test_nonsense_chunk_headers(headers):
    assert outcomes(Owner().read((A, headers, b"key"), B)) == [(0, "bad_chunk_header"), (1, 20)]


def test_header_names_and_the_flag_ignore_case():
    headers = [("Doc-ID", b"d"), ("CHUNK-INDEX", b" 07 "), ("Chunk-Last", b"True")]
    assert read_chunk(read_headers(headers)) == ("d", 7, True)


def random_log(rng):
    """Interleaved documents: whole, repeated, resent, cut off, and with gaps."""
    scripts = []
    for number in range(rng.randint(1, 8)):
        script = chunks(f"d{number}", [rng.choice([A, B, GBK * 9]) for _ in range(rng.randint(1, 5))])
        match rng.randrange(7):
            case 0:
                del script[rng.randrange(len(script))]
            case 1:
                at = rng.randrange(len(script))
                script.insert(at, script[at])
            case 2:
                script = script[: rng.randrange(len(script))] + chunks(f"d{number}", [script[0][0], C, C])
            case 3:
                script = [rng.choice([A, None])]
        scripts.append(script)
    log = []
    while scripts := [script for script in scripts if script]:
        log.append(rng.choice(scripts).pop(0))
    return log


@pytest.mark.parametrize("seed", range(300))
def test_restarts_lose_nothing_and_clean_ones_repeat_nothing(seed):
    rng = random.Random(seed)
    log = random_log(rng)
    steady = Owner()
    expected = steady.read(*log) + steady.wait(400)

    for clean, room in (True, 4096), (False, 4096), (True, 90):
        owner, found = Owner(), []
        for record in log:
            found += owner.read(record)
            if rng.random() < 0.3:
                owner.commit(room)
            if rng.random() < 0.3:
                owner.restart(clean, room)
        found += owner.read() + owner.wait(400)
        assert owner.commit() == len(log)
        if room < 4096:  # a checkpoint that had to be cut may add rejections, but loses no verdict
            assert {v["id"] for v in expected if v["final"]} <= {v["id"] for v in found if v["final"]}
            assert all(verdict in found for verdict in expected if "size" in verdict)
        elif clean:
            assert Counter(map(str, found)) == Counter(map(str, expected))
        else:
            assert set(map(str, found)) == set(map(str, expected))


def test_a_stored_checkpoint_stays_readable():
    stored = "hanenc/1:eAGbyi4yiYFVZOKkIxyGRsYmpmbmFkdYEpOSUwBZsgdB"
    assert Checkpoint.restore(7, stored) == Checkpoint(7, 20, (7, 12), 20, ((b"12345678", b"abcd"),))
    assert Checkpoint.restore(8, stored) == Checkpoint(8)


def test_a_checkpoint_keeps_its_log_and_fits_any_room():
    point = Checkpoint(7, 20, (7, 12), 20, (), "q1Sh-9_ISia_zwGINzRvyQ", ((0, 0), (3, 15)), ((7, 25),))
    assert Checkpoint.restore(7, point.metadata(4096)) == point
    assert all(len(point.metadata(room)) <= room for room in range(200))


def test_a_document_whose_chunk_is_being_read_is_not_pushed_out():
    owner, other = Owner(limits=Chunking(max_unfinished=1)), Partition("in", 1, Checkpoint(0))
    owner.read(d(0, A))
    owner.append(d(1, B * 5000, True))
    steps = owner.pipeline.process(owner.partition, owner.log)
    next(steps)
    finished(owner.pipeline.process(other, [Record(0, 0, None, *chunk("other", 0, A))]))
    finished(steps)
    assert outcomes(owner.read()) == [(0, len(A + B * 5000))]


@settings(derandomize=True, max_examples=50)
@given(st.text())
@example("hanenc/2:AAAA")
def test_foreign_metadata_is_ignored(text):
    assert Checkpoint.restore(5, text) == Checkpoint.restore(5, f"hanenc/1:{text}") == Checkpoint(5)
