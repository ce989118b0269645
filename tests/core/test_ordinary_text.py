"""Text that is everywhere on the web, and that a model of clean prose alone gets wrong."""

import gzip
import unicodedata

import pytest

from hanenc_core import Detector, analyze, decode, detect, repair
from tests.core.samples import HANS, KOREAN, misread

TYPESET = [
    "Today’s meeting didn’t go well. It’s clear that we’re behind.",
    "It’s",
    "Tickets cost £12, or £8 for children.",
    "Acme® tools – built to last.",
    "She said “wait…” and left at 5°C.",
    "A 77 cm × 53 cm print, ½ price.",
]


@pytest.mark.parametrize("header", [None, "text/plain; charset=windows-1252", "text/html; charset=ISO-8859-1"])
@pytest.mark.parametrize("repeats", [1, 300])
@pytest.mark.parametrize("text", TYPESET)
def test_western_text_with_a_few_high_bytes(text, repeats, header):
    data = f"{text} ".encode("cp1252") * repeats
    verdict = analyze(data, header)
    assert (detect(data, header).encoding, verdict.encoding, verdict.mislabelled) == ("windows-1252",) * 2 + (False,)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("0001,ｽｽﾞｷ ｲﾁﾛｳ,ﾄｳｷｮｳ\r\n0002,ﾀｶﾊｼ ﾊﾅｺ,ｵｵｻｶ\r\n", "cp932"),
        ("0000012345ﾜﾀﾅﾍﾞ       ｹﾝｲﾁ        00000980\r\n" * 3, "cp932"),
        ("★★★☆☆ ┌──┐ ●○ （３）", "gbk"),
        ("★★★☆☆ ┌──┐ ●○ （３）", "big5"),
    ],
)
def test_tables_and_symbols(text, codec):
    assert decode(text.encode(codec)) == text


def test_cesu8_under_a_utf8_label():
    data = "Well done \ud83d\ude00\ud83d\udc4d".encode("utf-8", "surrogatepass")
    assert detect(data, "text/plain; charset=utf-8").encoding == "UTF-8"
    assert not analyze(data, "text/plain; charset=utf-8").mislabelled


@pytest.mark.parametrize("length", range(2, 40, 3))
@pytest.mark.parametrize(("text", "codec"), [(HANS, "gbk"), (KOREAN, "cp949")], ids=["zh", "ko"])
def test_valid_utf8_full_of_replacements_is_utf8(text, codec, length):
    damaged = misread(text[:length], codec, "utf-8")
    assert (detect(damaged.encode()).encoding, decode(damaged.encode())) == ("UTF-8", damaged)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("ㅋㅋㅋㅋㅋ ㅠㅠ", "ko"),
        ("ㅇㄱㄹㅇ", "ko"),
        (unicodedata.normalize("NFD", KOREAN), "ko"),
        ("Ｈｅｌｌｏ ｗｏｒｌｄ！", "other"),
        ("今天的工作", "zh-Hans"),
        ("我不知道", "zh-Hans"),
    ],
)
def test_language(text, language):
    assert analyze(text.encode()).language == language


@pytest.mark.parametrize(
    ("url", "encoding"),
    [
        ("https://news.example.cn/a.kr", "gb18030"),
        ("HTTP://user.cn:pw@EXAMPLE.CO.KR.:8080?x=a.cn", "EUC-KR"),
        ("example.kr/path", "EUC-KR"),
        ("//例子.中国", "gb18030"),
    ],
)
def test_domain_settles_what_the_bytes_leave_open(url, encoding):
    data, detector = b"\xb0\xa1", Detector(url=url)
    detector.feed(data)
    assert detect(data, url=url).encoding == analyze(data, url=url).encoding == detector.close().encoding == encoding
    assert decode(data, url=url) == repair(data, url=url) == data.decode(encoding)


@pytest.mark.parametrize(
    "url", ["https://example.kr/", "https://example.de", "http://[::1]/", "", "\udcff.", "." * 9000]
)
def test_domain_never_outweighs_a_sentence(url):
    verdict = analyze(HANS.encode("gbk"), url=url)
    assert (verdict.encoding, verdict.language) == ("gb18030", "zh-Hans")


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("╔" + "═" * 10 + "╗\n║   МЕНЮ   ║\n╚" + "═" * 10 + "╝\n", "cp866"),
        ("╔" + "═" * 30 + f"╗\n║{'Главное меню':^30}║\n╚" + "═" * 30 + "╝\n", "cp866"),
        ('(format t "~{~a~^, ~}" names)\n(format t "~{~s~%~}" rows)\n', "utf-8"),
        ("Għandi bżonn ngħid li l-ħajja f'Malta hija sabiħa ħafna.", "iso-8859-3"),
        ("台北市大安區忠孝東路四段216巷27弄3號\n" * 200, "utf-16le"),
    ],
    ids=["box", "wide box", "Lisp", "Maltese", "rows"],
)
def test_true_label_stands(text, codec):
    verdict = analyze(text.encode(codec), f"text/plain; charset={codec}")
    assert (decode(text.encode(codec), f"text/plain; charset={codec}"), verdict.mislabelled) == (text, False)


def test_numbered_rows_say_no_more_than_one():
    text = "".join(f"{number},tairora południowy\n" for number in range(300))
    assert decode(text.encode("iso8859-2")) == text


def test_xml_in_utf16_may_say_so():
    verdict = analyze('<?xml version="1.0" encoding="UTF-16"?><a>你好</a>'.encode("utf-16"))
    assert (verdict.declared, verdict.mislabelled) == (verdict.encoding, False)


def test_links_and_quoted_tags_leave_a_feed_its_language():
    link = "https://www.example.com/news/category/national/article-with-a-very-long-name.html"
    quoted = '&lt;p style="font-family: Arial, Helvetica, sans-serif; text-align: center"&gt;详情&lt;/p&gt;'
    item = f"<item><title>今日新闻</title><link>{link}</link><description>{quoted}</description></item>"
    assert analyze(f'<?xml version="1.0"?><rss>{item * 20}</rss>'.encode()).language == "zh-Hans"


def test_small_gzip_is_binary():
    assert analyze(gzip.compress(HANS[:20].encode()), "text/html; charset=utf-8").status == "binary"


def test_kana_in_gbk_do_not_decide_for_euc_jp():
    """The two have the same codes for them."""
    assert detect(f"ありがとうございました、またきてくださいね\n{HANS}".encode("gbk")).encoding == "gb18030"
