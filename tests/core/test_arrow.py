import sys
import threading
import tracemalloc

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanenc_core import Verdict, analyze, arrow, repair
from tests.core.samples import ALPHABETIC, BEYOND_PYTHON, CJK, FRENCH, HANS, JAPANESE, RUSSIAN, misread

TEXTS = [
    HANS,
    None,
    "",
    "plain",
    "\ufeff" + FRENCH,
    "\ufeff" + misread(FRENCH, "utf-8", "cp1252"),
    misread(HANS, "utf-8", "gbk"),
    f"{JAPANESE}\n{misread(RUSSIAN, 'cp1251', 'latin-1')}\n{HANS}\ufffd\ufffd",
    f"{HANS}\ufffd\n" * 150,
    "\0\1\2" * 20,
]
DOCUMENTS = [
    *(text and text.encode() if text != "" else b"" for text in TEXTS),
    *(text.encode(codec) for text, _, codec, _ in CJK),
    *(text.encode(codec) for text, codecs in ALPHABETIC.items() for codec in codecs),
    *(data for _, data in BEYOND_PYTHON.values()),
    HANS.encode()[:-1],
    HANS.encode("utf-16"),
    b'<meta charset="big5">' + HANS.encode("gbk"),
    HANS.encode() + b"\n" + HANS.encode("gbk"),
    bytes(range(256)),
]


def expected(value, *arguments, **named):
    if value is None:
        return dict.fromkeys(Verdict.__struct_fields__)
    verdict = analyze(value, *arguments, **named).to_dict()
    del verdict["codec"]
    return verdict


@pytest.mark.parametrize("type", arrow.TEXT_TYPES[:3] + arrow.BYTES_TYPES, ids=str)
def test_rows_get_what_single_calls_give(type):
    values = TEXTS if type in arrow.TEXT_TYPES else DOCUMENTS
    column = pa.array(values, type)
    assert arrow.analyze(column).to_pylist() == [*map(expected, values)]
    repaired = arrow.repair(column)
    repaired.validate(full=True)
    assert repaired.to_pylist() == [None if value is None else repair(value) for value in values]
    assert repaired.type == (type if type in arrow.TEXT_TYPES else pa.large_string())
    assert arrow.repair(column, verdicts=arrow.analyze(column)).equals(repaired)


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["x", *TEXTS, "y"])[1:-1],
        pa.chunked_array([TEXTS[:3], [], TEXTS[3:]]),
        pa.array(TEXTS).dictionary_encode(),
        TEXTS,
    ],
    ids=["slice", "chunks", "dictionary", "list"],
)
def test_any_form_of_column(column):
    assert arrow.analyze(column).equals(arrow.analyze(pa.array(TEXTS)))
    assert arrow.repair(column).to_pylist() == arrow.repair(pa.array(TEXTS)).to_pylist()


@pytest.mark.parametrize("values", [[], [None, None]])
@pytest.mark.parametrize("type", [pa.null(), pa.string(), pa.binary()], ids=str)
def test_a_column_without_text(values, type):
    assert arrow.analyze(pa.array(values, type)).to_pylist() == [*map(expected, values)]
    assert arrow.repair(pa.array(values, type)).to_pylist() == values


def test_each_row_has_its_own_url():
    data = "山田".encode("euc_jp")
    urls = ["https://example.JP/a", None, "example.kr", "http://user@example.cn:80"]
    found = arrow.analyze([data] * 4, "text/plain", url=pa.chunked_array([urls[:1], urls[1:]])).to_pylist()
    assert found == [expected(data, "text/plain", url=url) for url in urls]
    assert found[0] != found[1]


def test_more_spans_and_rows_than_are_taken_at_once():
    values = [f"{HANS}\ufffd\n" * 150] * 60 + ["ok"] * 70_000 + [TEXTS[6]]
    found = arrow.analyze(values)
    assert found.num_rows == len(values)
    assert found.take([0, 59, 60, 70_060]).to_pylist() == [expected(values[at]) for at in (0, 59, 60, 70_060)]


def test_a_string_with_stray_bytes_comes_back_valid():
    column = pa.array([HANS.encode()[:-1], HANS.encode() + b"\xff" + HANS.encode(), b"ok"]).view(pa.string())
    assert arrow.repair(column).to_pylist() == [HANS[:-1] + "\ufffd", f"{HANS}\ufffd{HANS}", "ok"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(DOCUMENTS) | st.binary(max_size=40), max_size=8))
def test_no_row_leaves_a_trace_on_the_next(values):
    alone = [arrow.analyze(pa.array([value], pa.binary())).to_pylist()[0] for value in values]
    assert arrow.analyze(pa.array(values, pa.binary())).to_pylist() == alone == [*map(expected, values)]


@pytest.mark.parametrize(
    ("column", "url", "message"),
    [
        (pa.array([1]), None, "holds int64, not strings or bytes"),
        ("text", None, "not one value"),
        (pa.table({"text": ["a"]}), None, "holds struct"),
        (["a"], [b"a"], "holds binary, not strings$"),
        (["a"], ["a", "b"], "2 URLs for 1 rows"),
    ],
)
def test_wrong_arguments_are_named(column, url, message):
    with pytest.raises((TypeError, ValueError), match=message):
        arrow.analyze(column, url=url)


def test_clean_rows_do_not_become_python_objects():
    column = pa.array([HANS * 10] * 2000)
    arrow.repair(column[:1])
    tracemalloc.start()
    arrow.repair(column)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < column.nbytes / 8


def test_other_threads_run_meanwhile():
    """With so long an interval, another thread gets a turn only if this one gives up the GIL."""
    from hanenc_core.scan._compiled import judge_column

    column = pa.array([HANS.encode()] * 50_000, pa.large_binary())
    judge_column(column[:1], column[:1], None, None, True)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        go.set()
        judge_column(column, column, None, None, True)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_lists_as_json_and_pandas_give_them():
    cut = HANS + "\ud83d"
    assert arrow.analyze([cut, float("nan")]).to_pylist() == [expected(cut), expected(None)]
    assert arrow.repair([cut, float("nan")]).to_pylist() == [repair(cut), None]
    assert arrow.repair(pa.array([None], pa.float64())).to_pylist() == [None]
