import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanenc_core import analyze, explain
from tests.texts import BIG5, GARBLED, GBK, JAPANESE, SIMPLIFIED, TRADITIONAL, UTF8
from tests.tools.running import ESCAPES, hanenc, is_inert, json_lines, warc

DAMAGED = f"{TRADITIONAL}\n{GARBLED.decode()}\n{TRADITIONAL}"


@pytest.mark.parametrize(("data", "codec"), [(GBK, "gbk"), (BIG5, "big5"), (UTF8, "utf-8")])
@pytest.mark.parametrize("head", [b"", b"<!-- <meta charset=koi8-r> --><p>"])
def test_the_exclusive_string_is_shown_in_its_place(data, codec, head):
    data = head + data
    found = explain(data)
    (clue,) = found.clues
    where = clue.where
    assert (clue.kind, where.end) == ("exclusive", found.verdict.decided_at)
    assert bytes.fromhex(clue.hex) == data[where.start : where.end]
    assert bytes.fromhex(clue.hex) in where.text.encode(codec)
    assert where.before + where.text + where.after in data.decode(codec)
    assert found.ranking.candidates[0].encoding == found.verdict.encoding
    assert found.ranking.candidates[0].behind["words"] == 0


@pytest.mark.parametrize(
    ("data", "clues"),
    [
        (SIMPLIFIED.encode("utf-16"), [("bom", "UTF-16LE", 0, 2)]),
        (b"abc " + JAPANESE.encode("iso2022_jp"), [("escape", "ISO-2022-JP", 4, 7)]),
        (b'<p><meta charset="big5">', [("declaration", "Big5", 3, 24)]),
        (b"plain", []),
        (b"", []),
    ],
)
def test_other_clues(data, clues):
    assert [(c.kind, c.encoding, c.where.start, c.where.end) for c in explain(data).clues] == clues


@pytest.mark.parametrize("codec", ["utf-8", "gb18030", "utf-16", "utf-32-be", None])
def test_a_passage_stands_beside_its_repair(codec):
    (passage,) = explain(DAMAGED.encode(codec) if codec else DAMAGED).passages
    assert (passage.where.text, passage.repaired) == (GARBLED.decode(), SIMPLIFIED)
    assert passage.where.before == (TRADITIONAL + "\n")[-24:]
    assert passage.where.after == ("\n" + TRADITIONAL)[:24]


def test_only_the_start_of_a_long_passage_is_repaired():
    (passage,) = explain(GARBLED * 2000).passages
    assert passage.span.end == len(GARBLED) * 2000
    assert 1000 < passage.where.end <= 4096
    assert passage.repaired.startswith(SIMPLIFIED * 3)


def test_an_overruled_start():
    found = explain(BIG5 + b"\n" + (GBK + b"\n") * 9)
    assert (found.early.encoding, found.verdict.encoding) == ("Big5", "gb18030")
    assert found.ranking.candidates[0].encoding == "gb18030"
    assert found.passages[0].repaired.strip() == TRADITIONAL


PIECES = [GBK, BIG5, GARBLED, b"\xff\xfe", b"\x1b$B", b"~{", b"<meta charset=gbk>", b"\n", JAPANESE.encode("utf-16-be")]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=12), max_size=8).map(b"".join))
def test_any_bytes_are_explained(data):
    found = explain(data)
    assert found.verdict == analyze(data)
    assert tuple(passage.span for passage in found.passages) == found.verdict.spans


def test_the_command_shows_it_all_and_obeys_nothing(write):
    name = write(f"页 面 {ESCAPES}", f"{SIMPLIFIED * 9}\n[bold red]\x1b[2J {GARBLED.decode()} \x1b]0;x\x07[/]\n")
    page = hanenc("explain", name).out
    assert is_inert(page)
    for part in "Exclusive string of UTF-8", "code ranges", "utf8-as-latin1", f"[bold red]\\x1b[2J ⟦{SIMPLIFIED}⟧":
        assert part in page
    assert is_inert(hanenc("explain", name, "--json").out)


def test_one_document_of_an_archive(write):
    write("c.warc.gz", warc(("http://a.example/", GBK, {}), ("http://b.example/", BIG5, {})))
    assert json_lines("explain", "c.warc.gz#2")[0]["verdict"]["encoding"] == "Big5"
    assert "c.warc.gz#1" in hanenc("explain", "c.warc.gz", code=1).err
    assert "no such document" in hanenc("explain", "c.warc.gz#3", code=1).err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [([], 2, "either"), (["--id", "t:0:0"], 2, "--brokers"), (["."], 1, "folder"), (["missing"], 1, "No such file")],
)
def test_mistakes_get_one_line(arguments, code, message):
    (line,) = hanenc("explain", *arguments, code=code).err.splitlines()
    assert message in line
