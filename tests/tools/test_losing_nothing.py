import gzip
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from hanenc_core.index import blocks_of
from tests.kafka.service import HANENC
from tests.texts import BIG5, GBK, SIMPLIFIED, UTF8
from tests.tools.running import hanenc, json_lines


def test_two_files_never_share_an_output(write):
    write("in/p.html", GBK), write("in/p.html.gz", gzip.compress(BIG5))
    done = hanenc("convert", "in", "-o", "out", "--force", code=1)
    assert "in/p.html.gz: not converted, since in/p.html is written to out/p.html" in done.err
    assert "converted 1 file" in done.err
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {"p.html": UTF8}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_no_draft(write, ending):
    command = [HANENC, "convert", "-", "--field", "text", "-o", "out/a.jsonl"]

    def heed():
        signal.signal(ending, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        while not list(Path().glob("out/.hanenc-*")):
            process.stdin.write(b'{"text": "words"}\n' * 100_000)
        process.send_signal(ending)
        assert process.wait(20) and b"Traceback" not in process.stderr.read()
    assert not list(Path("out").iterdir())


def test_interrupted_workers_leave_no_draft(write):
    for name in "abcd":
        write(f"in/{name}.jsonl", b'{"text": "words"}\n' * 1_000_000)
    with subprocess.Popen([HANENC, "convert", "in", "--field", "text", "-o", "out", "-j2"]) as process:
        while not list(Path().glob("out/.hanenc-*")) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(60) == 143
    assert not list(Path("out").glob(".*"))


def test_a_crashs_draft_is_no_document(write):
    write("in/.hanenc-0123456789ab", UTF8[:7]), write("in/.hidden", GBK)
    assert [verdict["id"] for verdict in json_lines("detect", "in")] == ["in/.hidden"]


def test_in_place_keeps_extended_attributes(write):
    os.setxattr(write("a", GBK), "user.origin", b"http://a.cn/")
    hanenc("convert", "--in-place", "a")
    assert (Path("a").read_bytes(), os.getxattr("a", "user.origin")) == (UTF8, b"http://a.cn/")


def test_in_place_splits_hard_links_only_by_force(write):
    Path("b").hardlink_to(write("a", GBK))
    assert "1 other hard link" in hanenc("convert", "--in-place", "a", code=1).err
    assert Path("a").samefile("b")
    assert "1 other hard link" in hanenc("convert", "--in-place", "a", "--force").err
    assert (Path("a").read_bytes(), Path("b").read_bytes()) == (UTF8, GBK)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f72", "\u0301"])
def test_runs_of_marks_are_indexed(marks):
    """Sorting the whole run would take hours, and so pass the tests' time limit."""
    assert len(list(blocks_of("e" + marks * 1_000_000, mark_words=True))) == 1


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("command", ["index in", "cluster in", "convert in -o out", "detect in --report r.html"])
def test_a_full_disk_gets_a_message(write, command, jobs):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    for number in range(200):
        write(f"in/{number}", SIMPLIFIED * 30)
    assert hanenc(*command.split(), "-j", jobs, code=1, preexec_fn=limit_files).err.count("hanenc: ")
