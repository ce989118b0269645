import pytest

from hanenc_core import Detector, analyze, detect
from tests.core.samples import HANS, RUSSIAN

BODY = HANS.encode("gbk")


@pytest.mark.parametrize(
    ("head", "declared"),
    [
        (b'<meta charset="gbk">', "gb18030"),
        (b"<META CHARSET = 'GB_2312' />", "gb18030"),
        (b"<meta http-equiv=Content-Type content=text/html;charset=cp936>", "gb18030"),
        (b'<meta content="text/html; charset=big5" http-equiv="content-type">', "Big5"),
        (b'<?xml version="1.0" encoding="EUC-KR"?>', "EUC-KR"),
        (b'<meta charset="utf-16">', "UTF-8"),
        (b'<meta charset="klingon"><meta charset="gbk"><meta charset="big5">', "gb18030"),
        (BODY + b" " * 9000 + b'<meta charset="gbk">', "gb18030"),
        (b'<meta data-charset="big5">', None),
        (b'<meta name="x" content="5" disc"><meta charset="gbk">', "gb18030"),
        (b'<meta name="x" content="a><meta charset="gbk">', "gb18030"),
        (b'<meta content="%b" charset="gbk">' % (b"long " * 900), "gb18030"),
        (b'<!-- <meta charset="big5"> -->', None),
        (b"<script>write('<meta charset=\"big5\">')</script>", None),
        (b'<meta name="description" content="why charset=big5 fails">', None),
        (b'<a title="<meta charset=big5>">', None),
    ],
)
def test_markup(head, declared):
    verdict = analyze(head + BODY)
    assert (verdict.encoding, verdict.declared) == ("gb18030", declared)
    assert verdict.mislabelled == (declared not in (None, "gb18030"))


@pytest.mark.parametrize(
    ("header", "declared"),
    [
        ("text/html; charset=gbk", "gb18030"),
        ('text/html;CHARSET="latin1"', "windows-1252"),
        ("text/html", "Big5"),
        ("text/html; charset=", "Big5"),
        ("text/html; charset=无效\udcff", "Big5"),
        ("text/plain", None),
    ],
)
def test_header_comes_before_markup(header, declared):
    verdict = analyze(b'<meta charset="big5">' + BODY, header)
    assert (verdict.encoding, verdict.declared) == ("gb18030", declared)


def test_declaration_waits_for_bytes_that_bear_it_out():
    detector = Detector("text/html; charset=gbk")
    assert detector.feed(b"<html>" * 2000) is None
    assert detector.feed(BODY).stage == "declared"


def test_declaration_decides_ascii_at_the_end():
    found = detect(b"<p>plain</p>", "text/html; charset=big5")
    assert (found.encoding, found.stage) == ("Big5", "declared")


def test_declaration_settles_what_the_bytes_leave_open():
    assert detect(b"\xb0\xa1", "text/plain; charset=gbk").encoding == "gb18030"
    assert detect(b"\xb0\xa1", "text/plain; charset=euc-kr").encoding == "EUC-KR"
    assert (
        detect("Biblioteca orașului".encode("iso8859-16"), "text/plain; charset=iso-8859-16").encoding == "ISO-8859-16"
    )


def test_false_single_byte_label_is_overruled():
    verdict = analyze(RUSSIAN.encode("koi8-r"), "text/html; charset=windows-1251")
    assert (verdict.encoding, verdict.mislabelled, verdict.status) == ("KOI8-R", True, "clean")


def test_utf16_label_names_either_byte_order():
    assert not analyze(("\ufeff" + HANS).encode("utf-16-be"), "text/plain; charset=utf-16").mislabelled


def test_decoded_text_declares_nothing():
    verdict = analyze('<meta charset="gbk">' + HANS, "text/html; charset=big5")
    assert (verdict.encoding, verdict.declared, verdict.mislabelled, verdict.status) == ("UTF-8", None, False, "clean")
