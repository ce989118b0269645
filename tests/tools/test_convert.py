import gzip
import stat
import time
from pathlib import Path

import pytest

from consumer.files.drafts import write_atomically
from hanenc_core.conversion import convert
from hanenc_core.markup import declaring_utf8, visible_text
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, TRADITIONAL, UTF8
from tests.tools.running import hanenc, warc

LOSSY = GBK * 3 + b"\xff" + GBK


@pytest.mark.parametrize(
    "template",
    [
        "<meta charset={}>",
        "<META CHARSET = '{}' />",
        '<meta content="text/html; charset={}" http-equiv="Content-Type">',
        "<meta http-equiv=content-type content=text/html;charset={}>",
        '<meta http-equiv="Content-Type" content="text/html; charset="{}">',
        '<?xml version="1.0" encoding="{}"?>\r\n<html>\r<meta charset="{}"/>',
        "<!-- <meta charset=gbk> --><script>'<meta charset=gbk>'</script><meta charset={}>",
        "<a title='<meta charset=gbk>'><meta name=about content='charset=gbk'><script src=a /><meta charset={}>",
        '<?xml version="1.0" encoding="{}"?><a><![CDATA[<meta charset=gbk>]]></a>',
    ],
)
@pytest.mark.parametrize("codec", ["gbk", "utf-16"])
def test_declarations_are_corrected_and_nothing_else(template, codec):
    page = template + "\r\n" + SIMPLIFIED + "&nbsp;<a href='cut"
    assert convert(page.replace("{}", "GB2312").encode(codec)).text == page.replace("{}", "utf-8")


def test_prose_that_quotes_a_tag_is_left_alone():
    text = f"{SIMPLIFIED} <meta charset=gbk>"
    assert convert(text.encode("gbk")).text == text


def test_a_page_keeps_the_byte_order_mark_that_is_its_only_declaration():
    assert convert(f"<p>{SIMPLIFIED}".encode("utf-16")).text == f"\ufeff<p>{SIMPLIFIED}"
    assert convert(SIMPLIFIED.encode("utf-16")).text == SIMPLIFIED


@pytest.mark.parametrize("unit", ["<!--", "<script>", "<script ", "<a ", "<a b='", "<![CDATA[", "<meta charset "])
def test_unclosed_markup_is_read_once(unit):
    start = time.process_time()
    assert declaring_utf8(unit * 300_000) == unit * 300_000
    assert time.process_time() - start < 60  # reading it again from each opening would take hours


def test_visible_text():
    page = "<title>题</title><style>a{}</style><p>编<b>码</b>&amp;<ruby>字<rt>zi</ruby>典<script>x</script>"
    assert visible_text(page + "<p><![CDATA[完]]>") == "题\n编码&字典\n完"


def test_standard_output(write):
    assert hanenc("convert", write("页 面", BIG5)).out == TRADITIONAL
    assert hanenc("convert", "-", "--bom", input=gzip.compress(GBK)).out == "\ufeff" + SIMPLIFIED
    assert hanenc("convert", "-").out == ""
    assert "try --repair" in hanenc("convert", "-", input=GARBLED).err
    repaired = hanenc("convert", "-", "--repair", "--check", input=GARBLED)
    assert (repaired.out, repaired.err) == (SIMPLIFIED, "")


def test_losses_are_told(write):
    assert "1 character lost" in hanenc("convert", write("a", LOSSY)).err
    hanenc("convert", "a", "--check", code=3)
    assert convert((SIMPLIFIED + "\ufffd").encode()).lost == 0


def test_nothing_is_replaced_unasked(write):
    original, other = write("a", GBK), write("b", "mine")
    Path("link").symlink_to("a")
    assert "--in-place" in hanenc("convert", "a", "-o", "link", "--force", code=1).err
    assert "--force" in hanenc("convert", "a", "-o", "b", code=1).err
    assert "overlaps" in hanenc("convert", "a", "b", "-o", ".", "--force", code=2).err
    assert "overlaps" in hanenc("convert", ".", "-o", "inner", code=2).err
    assert (original.read_bytes(), other.read_text()) == (GBK, "mine")
    hanenc("convert", "a", "-o", "b", "--force")
    assert other.read_bytes() == UTF8


def test_in_place_spares_what_it_would_harm(write):
    files = {"in/good": GBK, "in/lossy": LOSSY, "in/image": bytes(range(256)) * 9, "in/c": warc(("http://a/", GBK, {}))}
    for name, data in files.items():
        write(name, data).chmod(0o640)
    assert "converted 1 file" in hanenc("convert", "--in-place", "in", code=1).err
    assert {str(path): path.read_bytes() for path in Path("in").iterdir()} == files | {"in/good": UTF8}
    assert stat.S_IMODE(Path("in/good").stat().st_mode) == 0o640


def test_a_folder_is_mirrored(write):
    write("页 面/a", GBK), write("页 面/sub/b.gz", gzip.compress(BIG5))
    hanenc("convert", "页 面/", "-o", "out")
    assert (Path("out/a").read_bytes(), Path("out/sub/b").read_bytes()) == (UTF8, TRADITIONAL.encode())


def test_a_failed_write_leaves_the_old_file(write, monkeypatch):
    def fail(descriptor):
        raise OSError("disk full")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(write("a", "old"), b"new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a", "old")]
