import codecs
import gzip
import os
import pty
import subprocess
from contextlib import suppress

import msgspec
import psutil
import pytest

from consumer.cli import COMMANDS
from hanenc_core import analyze
from tests.kafka.service import HANENC
from tests.texts import BIG5, GARBLED, GBK, JAPANESE, SIMPLIFIED, UTF8
from tests.tools.running import ESCAPES, hanenc, is_inert, json_lines, warc

RESPONSES = [
    ("http://a.example/1", GBK, {"Content-Type": "text/html; charset=big5"}),
    ("http://b.example/2", gzip.compress(BIG5), {"Content-Encoding": "gzip"}),
    ("http://b.example/3", b"%x\r\n%s\r\n0\r\n\r\n" % (len(UTF8), UTF8), {"Transfer-Encoding": "chunked"}),
    ("http://b.example/4", GBK * 9000, {}),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"Example: hanenc {command}" in hanenc(command, "--help").out


def test_verdicts_are_the_librarys(write):
    files = {"页 面/a": GBK, "页 面/b/c": GARBLED, "页 面/d": JAPANESE.encode("utf-16") * 9000, "页 面/e": b""}
    for name, data in files.items():
        write(name, data)
    verdicts = json_lines("detect", "页 面")
    assert [verdict["id"] for verdict in verdicts] == list(files)
    for verdict, data in zip(verdicts, files.values(), strict=True):
        assert msgspec.json.decode(msgspec.json.encode(analyze(data))).items() <= verdict.items()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_and_byte_order_marks_change_nothing(write, end):
    text = (SIMPLIFIED + end) * 3
    for codec in "gbk", "utf-8", "utf-8-sig", "utf-16":
        write(codec, text.encode(codec))
    write("be", codecs.BOM_UTF16_BE + text.encode("utf-16-be"))
    assert [(v["status"], v["language"]) for v in json_lines("detect", ".")] == [("clean", "zh-Hans")] * 5


def test_table_summary_and_exit_codes(write):
    write("a", GBK), write("b", GARBLED)
    done = hanenc("detect", "a", "b")
    assert done.out.splitlines()[1].split() == ["clean", "gb18030", "zh-Hans", "a"]
    assert "UTF-8 read as Latin-1" in done.out
    assert "clean 1, garbled 1" in done.err
    assert "gb18030 1, UTF-8 1" in done.err
    hanenc("detect", "--check", "a")
    hanenc("detect", "--check", "a", "b", code=3)
    hanenc("detect", "--check", "--depth", "encoding", "b", code=2)
    done = hanenc("detect", "a", "missing", "b", code=1)
    assert "missing: No such file" in done.err
    assert len(done.out.splitlines()) == 3


def test_standard_input_and_compressed_files(write):
    write("page.gz", gzip.compress(BIG5))
    piped, zipped = json_lines("detect", "-", "page.gz", "--content-type", "text/plain; charset=big5", input=GBK * 9000)
    assert (piped["encoding"], piped["mislabelled"], piped["size"]) == ("gb18030", True, len(GBK) * 9000)
    assert (zipped["encoding"], zipped["size"]) == ("Big5", len(BIG5))
    (large,) = json_lines("detect", "page.gz", "--max-document-bytes", 10, code=1)
    assert large["reason"] == "document_too_large"


@pytest.mark.parametrize("form", ["plain", "gzipped records", "gzipped whole"])
def test_archives(write, form):
    archive = warc(*RESPONSES, gzip=form == "gzipped records")
    archive = gzip.compress(archive) if form == "gzipped whole" else archive
    write("crawl", archive)
    for verdicts in json_lines("detect", "crawl"), json_lines("detect", "-", input=archive):
        assert [(v["url"], v["encoding"], v["size"], v["mislabelled"]) for v in verdicts] == [
            ("http://a.example/1", "gb18030", len(GBK), True),
            ("http://b.example/2", "Big5", len(BIG5), False),
            ("http://b.example/3", "UTF-8", len(UTF8), False),
            ("http://b.example/4", "gb18030", len(GBK) * 9000, False),
        ]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_cut_archive_is_reported_after_its_whole_documents(write, zipped):
    write("crawl", warc(*RESPONSES, gzip=zipped)[:-500]), write("next", GBK)
    done = hanenc("detect", "crawl", "next", code=1)
    assert "crawl: the file is cut short" in done.err
    assert [line.split()[3] for line in done.out.splitlines()[1:]] == ["crawl#1", "crawl#2", "crawl#3", "next"]


def test_endless_archive_headers_are_refused(write):
    write("crawl", gzip.compress(b"WARC/1.0\r\nWARC-Type: " + b"x" * (8 << 20)))
    assert "headers pass" in hanenc("detect", "crawl", code=1).err


def test_names_stay_text(write):
    write(f"in/{ESCAPES}", GBK), write(os.fsdecode("in/编码".encode("gbk")), GBK)
    for flags in [], ["--json"]:
        done = hanenc("detect", "in", f"missing{ESCAPES}", *flags, code=1)
        assert is_inert(done.out + done.err)
        assert done.out.count("gb18030") == 2


@pytest.fixture
def many(write):
    for number in range(3000):
        write(f"many/{number:04}", (GBK, BIG5, GARBLED)[number % 3])
    write("many/1500.warc", warc(*RESPONSES))


def test_workers_give_the_same_lines_in_the_same_order(many):
    alone, together = (hanenc("detect", "many", "-", "--jobs", jobs, input=GBK) for jobs in (1, 3))
    assert (alone.out, alone.err) == (together.out, together.err)
    assert len(alone.out.splitlines()) == 1 + 3000 + len(RESPONSES) + 1


def test_workers_share_one_archive(write):
    archive = warc(*(RESPONSES[:3] * 200 + RESPONSES) * 3)[:-500]
    alone, together = (hanenc("detect", "-", "--jobs", jobs, input=archive, code=1) for jobs in (1, 3))
    assert (alone.out, alone.err) == (together.out, together.err)
    assert len(alone.out.splitlines()) == 3 * 604


@pytest.mark.parametrize("ending", ["closed pipe", "terminate"])
def test_an_early_end_is_quiet_and_leaves_nothing(many, tmp_path_factory, ending):
    scratch = tmp_path_factory.mktemp("scratch")
    command, env = [HANENC, "detect", "--json", "-j2", "many"], {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as process:
        process.stdout.readline()
        workers = psutil.Process(process.pid).children()
        if ending == "terminate":
            process.terminate()
            process.stdout.read()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (143 if ending == "terminate" else 141, b"")
    assert workers
    assert not psutil.wait_procs(workers, 20)[1]
    assert not list(scratch.iterdir())


def test_a_terminal_gets_a_progress_bar(write):
    write("a", GBK)
    screen, terminal = pty.openpty()
    slow_input = ["sh", "-c", '(sleep 3; cat a) | "$0" detect - a', HANENC]
    done = subprocess.run(slow_input, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    assert b"Judging" in shown
    assert done.stdout.count(b"gb18030") == 2
