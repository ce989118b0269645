import gzip
import json
from pathlib import Path

from bs4 import BeautifulSoup

from consumer.report.page import page_of
from consumer.report.tally import Sample, Tally
from consumer.verdicts import judged, make_origin
from hanenc_core import analyze
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED
from tests.tools.running import hanenc

HOSTILE = "</td><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}"


def report(*arguments, **options):
    done = hanenc("detect", *arguments, "--report", "report.html", **options)
    assert not done.out
    return BeautifulSoup(Path("report.html").read_text("utf-8"), "html.parser")


def cells(page, heading):
    table = page.find("h2", string=heading).find_next("table")
    return [[cell.get_text(strip=True) for cell in row("td")] for row in table("tr") if row("td")]


def test_rows_from_many_workers(write):
    texts = [SIMPLIFIED * 9] * 7 + [GARBLED.decode()] * 2 + [GBK.decode("utf-8", "replace")]
    lines = [
        json.dumps({"text": text, "url": f"http://{'good' if n < 7 else 'bad'}.cn/"}) for n, text in enumerate(texts)
    ]
    page = report(write("a.jsonl", "\n".join(lines * 600)), "--field", "text", "-j2")
    shares = [share.get_text(" ", strip=True) for share in page.select(".classes div")]
    assert shares == ["70.0% clean 4,200", "20.0% repairable 1,200", "0.0% partly lost 0", "10.0% lost 600"]
    assert cells(page, "Kinds of garbling")[0] == ["UTF-8 read as Latin-1", "1,200"]
    assert cells(page, "Encodings") == [["UTF-8", "6,000"]]
    assert [row[:3] for row in cells(page, "Worst hosts and files")] == [["bad.cn", "1,800", "1,800"]]
    assert page.ins.text == SIMPLIFIED


def test_files_and_a_pipe(write):
    write("in/a", BIG5), write("in/b.gz", gzip.compress(GARBLED + b"\n" * 2_000_000))
    page = report("in", "-", "missing", input=GBK + b"\xff" + GBK, code=1)
    assert {row[0] for row in cells(page, "Worst hosts and files")} == {"in/b.gz", "-"}
    assert page.ins.text == SIMPLIFIED and len(cells(page, "Examples")) == 2
    assert "1 input could not be read" in page.text


def test_no_garbled_neighbour_stands_beside_a_repair(write):
    misread = SIMPLIFIED.encode().decode("latin-1")
    page = report(write("a.txt", f"{misread[:30]}\n1. {misread}\n2. {misread[:30]}"))
    assert cells(page, "Examples")[0][2] == SIMPLIFIED


def test_text_stays_text(write):
    row = {"text": f"1 {HOSTILE} {GARBLED.decode()} {HOSTILE}", "url": f"http://<b>x/{HOSTILE}"}
    page = report(write("<i>.jsonl", json.dumps(row)), "--field", "text")
    assert not page.select("script, img, link, [src], [href]") and not page.h1.i
    assert HOSTILE in cells(page, "Examples")[0][0]


def test_only_a_report_is_replaced(write):
    write("a.html", BIG5), write("b.html", GBK)
    assert "not replaced" in hanenc("detect", "--report", "a.html", "b.html", code=1).err
    assert Path("a.html").read_bytes() == BIG5
    assert "folder" in hanenc("detect", "b.html", "--report", "absent/r.html", code=1).err
    assert report("a.html") != report("b.html")


def test_its_size_is_bounded():
    tally, verdict = Tally(), analyze(GARBLED)
    for host in range(100_000):
        tally.add(Sample(judged(make_origin("id", 0, None, None, None, "files"), "model", verdict)), f"{host}.cn")
    assert len(tally.feeds) <= 20_000 and len(tally.chosen_samples()) == 3
    assert len(page_of("title", tally, [])) < 20_000
