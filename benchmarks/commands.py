"""Times each command as users run it: on one short file, on a usual input, and on ten times that.

Run `make bench-commands`. The documents are generated, or with --folder, copies of your own.
"""

import argparse
import gzip
import io
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.crawl import Crawl
from benchmarks.service import workloads
from tests.kafka.broker import Broker
from tests.kafka.service import HANENC

# `out` is removed before each run.
COMMANDS = {
    "detect, pages": "detect --json pages",
    "detect, pages, one core": "detect --json --jobs 1 pages",
    "detect, short files": "detect --json short",
    "detect, one .warc.gz": "detect --json pages.warc.gz",
    "detect, one .warc.gz, one core": "detect --json --jobs 1 pages.warc.gz",
    "detect, one long file": "detect --json long",
    "send, pages": "send pages",
    "send, short files": "send short",
    "explain, one long file": "explain long",
    "convert --repair, one long file": "convert --repair long",
    "convert --repair, pages": "convert --repair pages --output out",
    "cluster, pages": "cluster pages",
    "train, pages": "train pages --output out",
    "index, pages": "index pages --index out",
    "index, pages, unchanged": "index pages",
    "search, absent keyword": "search 编码的探测",
    "search, common word": "search --word --names 的",
}
SHORT_FILES = 10_000
LONG_BYTES = 10_000_000
# A child starts with its parent's peak memory, so a small process stands between this one and the command.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def _write(folder: Path, bodies: list[bytes], count: int) -> None:
    folder.mkdir()
    for number, body in zip(range(count), itertools.cycle(bodies)):
        (folder / f"{number:06}").write_bytes(body)


def _prepare(folder: Path, pages: list[bytes], scale: int) -> None:
    """At scale 0, every input is one short document."""
    short = workloads.build("small", 1, None).bodies
    pages = pages * scale or Crawl(["zh-Hans"], garbled=0).texts(200, 1)
    _write(folder / "pages", pages, len(pages))
    _write(folder / "short", short, SHORT_FILES * scale or 1)
    longest = max(pages, key=len)
    (folder / "long").write_bytes(longest * (LONG_BYTES * scale // len(longest) or 1))
    with (folder / "pages.warc.gz").open("wb") as archive:
        for number, page in enumerate(pages):
            record, http = io.BytesIO(), StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            writer = WARCWriter(record, gzip=False)
            url = f"https://news.example.cn/{number}"
            writer.write_record(
                writer.create_warc_record(url, "response", io.BytesIO(page), len(page), http_headers=http)
            )
            archive.write(gzip.compress(record.getvalue(), 6))


def _run(command: str, folder: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the megabytes of the largest process."""
    out = folder / "out"
    shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, HANENC, *command.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    code, seconds, cpu, memory = done.stdout.split()
    if code != "0" and not (code == "1" and command.startswith("search")):
        sys.exit(f"hanenc {command} exited with {code}:\n{done.stderr}")
    return float(seconds), float(cpu), int(memory) / (1e6 if sys.platform == "darwin" else 1e3)


def _row(command: str, folders: list[Path], seconds: float) -> Iterator[str]:
    for folder in folders:
        if command.startswith("search") or command == "index pages":
            _run("index pages", folder)
        end, runs = time.monotonic() + seconds, []
        while not runs or time.monotonic() < end:
            runs.append(_run(command, folder))
        yield "{:.2f} s ({:.2f})".format(*min(runs))
    yield f"{min(runs)[2]:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("only", nargs="*", help="time only the rows whose names start so")
    parser.add_argument("--folder", type=Path, help="text files of your own to use as the pages")
    parser.add_argument("--seconds", type=float, default=1.5, help="repeat each run for this long, and take the best")
    options = parser.parse_args()
    chosen = {name: command for name, command in COMMANDS.items() if name.startswith(tuple(options.only or [""]))}
    pages = workloads.build("pages" if options.folder else "mix", 1, options.folder).bodies
    print(
        f"{os.cpu_count()} cores. Usual: {len(pages):,} pages of {sum(map(len, pages)) / 1e6:.0f} MB in all,", end=" "
    )
    print(f"{SHORT_FILES:,} short files, or one file of {LONG_BYTES / 1e6:.0f} MB. CPU seconds are in brackets.\n")
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folders = [root / str(scale) for scale in (0, 1, 10)]
        for folder in folders:
            folder.mkdir()
            _prepare(folder, pages, int(folder.name))
        if any(name.startswith("send") for name in chosen):
            (root / "kafka").mkdir()
            broker = stack.enter_context(Broker(root / "kafka"))
            os.environ.update(HANENC_BROKERS=broker.address, HANENC_INPUT_TOPIC=broker.create_topic(partitions=4))
        print("| | One short file | Usual | Ten times | Its memory |\n|" + " --- |" * 5)
        for name, command in chosen.items():
            print(f"| {name} | {' | '.join(_row(command, folders, options.seconds))} |", flush=True)


if __name__ == "__main__":
    main()
