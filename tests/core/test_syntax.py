import json

import pytest

from hanenc_core import analyze, detect, repair
from hanenc_core.content_type import media_type
from hanenc_core.registry import NUMBERS
from hanenc_core.scan._compiled import characters, syntax_of
from hanenc_core.scan.layout import HTML, JSON, PLAIN, TAGGED_TEXT, XML
from tests.core.samples import ENGLISH, HANS, KOREAN, misread

GARBLED = misread(HANS, "utf-8", "cp1252")


@pytest.mark.parametrize(
    ("data", "content_type", "syntax"),
    [
        (b"<!DOCTYPE html><p>", None, HTML),
        (b' \n<?xml version="1.0"?><a/>', None, XML),
        (b'{"a": 1}', None, JSON),
        (b'[{"a": 1}]', "application/octet-stream", JSON),
        (b"[1] is a footnote", "text/plain", PLAIN),
        (b"{braces} and <b>tags</b>", None, TAGGED_TEXT),
        (b"Warning: headers sent\n<html><head>", None, HTML),
        (b"<p>", "application/ld+json", JSON),
        (b"text", "application/xhtml+xml", HTML),
        (b'{"a": 1}', "text/html", JSON),
        (b"{}", "image/svg+xml", XML),
        (b"<p>", "text/html; profile=transcript", HTML),
        (b"<p>", "application/javascript", PLAIN),
    ],
)
def test_syntax_is_told_by_content_type_or_else_by_content(data, content_type, syntax):
    assert syntax_of(data, content_type)[0] == syntax


@pytest.mark.parametrize(
    ("header", "essence", "charset"),
    [
        ("text/html; charset=gbk, text/html; charset=big5", "text/html", "big5"),
        ("text/html; charset=gbk, text/html", "text/html", "gbk"),
        ("text/plain; charset=gbk, text/html", "text/html", ""),
        ("text/html; charset=gbk, */*", "text/html", "gbk"),
        ("text/html; charset=gbk; charset=big5", "text/html", "gbk"),
        ('TEXT/HTML; note="a, b; charset=big5"; Charset="g\\bk"', "text/html", "gbk"),
        ("text/html; x-charset=gbk", "text/html", ""),
        ("nonsense", "", ""),
    ],
)
def test_content_type_is_read_as_fetch_reads_it(header, essence, charset):
    assert media_type(header) == (essence, charset)


@pytest.mark.parametrize("content_type", [None, "text/plain", "text/markdown"])
@pytest.mark.parametrize("tag", ["<script>", "<style>", "<!--", '<a href="'])
def test_text_that_mentions_a_tag_keeps_its_language_and_shows_its_damage(tag, content_type):
    assert analyze(f"Use {tag} here.\n{HANS}".encode(), content_type).language == "zh-Hans"
    assert analyze(f"Use {tag} here.\n{HANS}\ncaf\ufffd".encode(), content_type).status == "garbled"


@pytest.mark.parametrize(("text", "language"), [(HANS, "zh-Hans"), (KOREAN, "ko"), (ENGLISH + "中", "other")])
def test_json_escapes_are_characters(text, language):
    document = json.dumps({"identifier": 7, "link": "https://example.org/some/long/path", "text": text})
    assert (analyze(document.encode()).language, analyze(document.encode()).status) == (language, "clean")


def test_garbling_spelt_as_escapes_is_found_and_repaired_to_valid_syntax():
    assert json.loads(repair(json.dumps({"text": GARBLED}))) == {"text": HANS}
    assert repair(b"<p>caf&Atilde;&copy; cr&#195;&#168;me &lt;</p>") == "<p>café crème &lt;</p>"


def test_escapes_in_plain_text_are_not_characters():
    assert analyze(json.dumps(HANS).encode(), "text/plain").language == "other"


def test_characters_of_a_passage():
    assert characters(rb"\u4e2d\ud83d\ude00a", NUMBERS["UTF-8"], ord("\\")) == [(0x4E2D, 0), (0x1F600, 6), (97, 18)]
    assert characters(b"&eacute;&#146;", NUMBERS["UTF-8"], ord("&")) == [(0xE9, 0), (0x2019, 8)]


@pytest.mark.parametrize("head", [b"%PDF-1.4\n", b"\r\n%PDF-2.0\n%\xe2\xe3\xcf\xd3\n"])
def test_pdf_is_binary_even_if_all_its_streams_are_text(head):
    data = head + b"1 0 obj <<>> stream\nBT (%b) Tj ET\nendstream\n" % ENGLISH.encode() * 50
    assert (detect(data).encoding, analyze(data).status) == (None, "binary")
    assert analyze(b"It opens with " + head[:12].strip()).status == "clean"
