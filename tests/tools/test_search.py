import os
import sqlite3
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from hanenc_core.index import Entry, Index, IndexFileError, blocks_of
from tests.texts import GBK, SIMPLIFIED
from tests.tools.running import ESCAPES, hanenc, is_inert, json_lines, warc

TEXT = "第一行没有那个词。\n字符编码决定了文字怎样保存，编码器负责转换。\n"
WORDS = [
    "编码",
    "编码器",
    "研究",
    "生命",
    "的",
    "日本語",
    "です",
    "한국어",
    "𠀀",
    "😀",
    "code",
    "Code",
    "ß",
    "SS",
    "OR",
]
SYNTAX = [*"\"'*%_^-:()\\ \0", "\n", "\r\n", "\r", "か\u3099", "が"]
texts = st.lists(st.sampled_from(WORDS + SYNTAX) | st.text(max_size=2), max_size=25).map("".join)


def scanned(documents, keyword, match, ignore_case):
    fold = str.casefold if ignore_case else str
    keyword = fold(normalize("NFC", keyword))
    for number, text in enumerate(documents):
        for place, line in enumerate(normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
            edges = set(accumulate((len(fold(word)) for word in WordBreaker(line, "")), initial=0))
            if any(
                fold(line).startswith(keyword, at)
                and (match in ("substring", "suffix") or at in edges)
                and (match in ("substring", "prefix") or at + len(keyword) in edges)
                for at in range(len(fold(line)))
            ):
                yield number, place, line


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(texts, min_size=1, max_size=4), st.data())
def test_results_equal_a_scan(documents, data):
    everything = "".join([*documents, *WORDS]).replace("\r", "").replace("\n", "")
    cuts = data.draw(
        st.lists(st.tuples(st.integers(0, len(everything) - 1), st.integers(1, 5)), min_size=4, max_size=4)
    )
    with (
        TemporaryDirectory() as folder,
        Index.open(Path(folder, "index"), writing=True) as index,
        patch("hanenc_core.index.chains._BLOCK", 8),
    ):
        index.add(Entry(b"gone"), blocks_of(everything, True), True)
        for number, text in enumerate(documents):
            index.add(Entry(b"kept", number), blocks_of(text, True), True)
        index.remove(b"gone")
        for keyword in (everything[start : start + size] for start, size in cuts):
            for match in "substring", "word", "prefix", "suffix":
                for ignore_case in False, True:
                    hits = list(index.search(keyword, match, ignore_case))
                    expected = list(scanned(documents, keyword, match, ignore_case))
                    assert [(hit.entry.number, hit.line, hit.text) for hit in hits] == expected
                    assert all(
                        normalize("NFC", keyword).casefold() in hit.text[hit.start : hit.end].casefold() for hit in hits
                    )


def found(*arguments, code=0):
    return [(hit["id"], hit["line"], hit["column"]) for hit in json_lines("search", *arguments, code=code)]


def test_one_keyword_in_every_encoding(write):
    write("文 档/1", TEXT.encode("gbk"))
    write("文 档/2", TEXT.replace("\n", "\r\n").encode("utf-16"))
    write("文 档/3", TEXT.replace("\n", "\r").encode("utf-8-sig"))
    write("文 档/4", TEXT.encode().decode("latin-1"))
    write("文 档/5", warc(("http://a.example/", GBK, {}), ("http://b.example/", TEXT.encode("gbk"), {})))
    write("文 档/6", "這個檔案使用大五碼，字元的編碼方式與眾不同。".encode("big5"))
    assert "Indexed 7 documents" in hanenc("index", "文 档").out
    assert found("编码") == [(f"文 档/{name}", 2, 3) for name in ("1", "2", "3", "4", "5#2")]
    assert found("編碼", "--word") == [("文 档/6", 1, 14)]
    assert found("码", "--suffix", "--limit", 1) == [("文 档/1", 2, 4)]
    assert found("编", "--prefix", "--limit", 1) == [("文 档/1", 2, 3)]
    assert found("编", "--word", code=1) == found("编码 OR 文字", code=1) == []
    assert hanenc("search", "-l", "字").out.count("\n") == 6


def test_a_second_run_takes_in_changes(write):
    write("same", TEXT), write("changed", TEXT), write("gone", TEXT)
    hanenc("index", ".")
    write("changed", SIMPLIFIED), write("new", TEXT), Path("gone").unlink()
    assert "Indexed 2 documents in hanenc.index; 1 file unchanged, 1 removed" in hanenc("index", ".", "new").out
    assert hanenc("search", "-l", "编码").out.split() == ["same", "new"]
    assert hanenc("search", "-l", "公园").out.split() == ["changed"]


def test_a_failed_file_is_tried_again(write):
    write("a", TEXT)
    assert "--max-document-bytes" in hanenc("index", "a", "--max-document-bytes", 9, code=1).err
    hanenc("index", "a")
    assert found("编码") == [("a", 2, 3)]


def test_visible_text_only(write):
    write("a.html", f"<p title='属性'>{SIMPLIFIED}编<b>码</b>")
    hanenc("index", "--visible", "a.html")
    assert found("编码")
    assert not found("属性", code=1)


def test_results_stay_text(write):
    write(f"in/{ESCAPES}", f"{SIMPLIFIED * 5}编码\x1b[2J\x07")
    hanenc("index", "in")
    assert is_inert(hanenc("search", "编码").out + hanenc("search", "编码", "--json").out)


def test_other_files_are_refused_and_kept(write):
    assert "no index" in hanenc("search", "a", code=2).err
    notes = write("notes", TEXT * 50)
    assert "not a database" in hanenc("index", "--index", notes, notes, code=1).err
    assert notes.read_text() == TEXT * 50
    hanenc("index", notes)
    assert "at least one character" in hanenc("search", "", code=2).err
    for pragma, message in ("user_version = 2", "upgrade hanenc"), ("application_id = 7", "not a hanenc index"):
        with closing(sqlite3.connect("hanenc.index")) as connection:
            connection.execute(f"PRAGMA {pragma}")
        assert message in hanenc("search", "a", code=2).err


def test_without_the_segmenter_only_substrings_are_found(tmp_path):
    with Index.open(tmp_path / "index", writing=True) as index:
        index.add(Entry(b"a"), blocks_of(TEXT, mark_words=False), has_words=False)
        assert [hit.line for hit in index.search("码")] == [2]
        with pytest.raises(IndexFileError, match="words"):
            list(index.search("编码", "word"))


def test_an_ascii_locale(write):
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    hanenc("index", write("文档", TEXT), "--index", "索引", env=env)
    assert hanenc("search", "编码", "--index", "索引", env=env).out.startswith("文档:2: 字符编码")
