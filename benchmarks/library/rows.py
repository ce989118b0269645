"""Times a table's rows through each interface, beside `ftfy.fix_encoding` on the same rows, on one core."""

import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ftfy
import pyarrow as pa
import pyarrow.parquet as pq
from rich.table import Table

from benchmarks.crawl import Crawl
from hanenc_core import arrow, repair
from tests.kafka.service import HANENC

_ROWS = 5000
_COPIES = 20  # of the rows, in a file, so that the command's start is a small part


def _cpu_seconds(call: Callable[[], object]) -> float:
    def now() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once() -> float:
        start = now()
        call()
        return now() - start

    return min(once() for _ in range(2))


def _per_row(texts: list[str], folder: Path) -> dict[str, float]:
    column = pa.array(texts)
    calls = {
        "ftfy.fix_encoding": lambda: list(map(ftfy.fix_encoding, texts)),
        "arrow.analyze": lambda: arrow.analyze(column),
        "arrow.repair": lambda: arrow.repair(column),
        "repair": lambda: list(map(repair, texts)),
    }
    seconds = {name: _cpu_seconds(call) for name, call in calls.items()}
    pq.write_table(pa.table({"text": texts * _COPIES}), folder / "rows.parquet", use_dictionary=False)
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    (folder / "rows.jsonl").write_text(lines * _COPIES, "utf-8")
    for command in (
        "detect rows.parquet --json",
        "detect rows.jsonl --json",
        "detect rows.parquet --report report.html",
        "convert rows.parquet --repair --force -o copy.parquet",
    ):
        words = [HANENC, *command.split(), "--field", "text", "--jobs", "1"]
        quiet = subprocess.DEVNULL
        run = partial(subprocess.run, words, cwd=folder, stdout=quiet, stderr=quiet, check=True)
        seconds[" ".join(command.split()[:3])] = _cpu_seconds(run) / _COPIES
    return {name: total / len(texts) for name, total in seconds.items()}


def rows() -> Table:
    table = Table("", "clean", "10% garbled", title="CPU µs for a row of 1 kB, and times as fast as ftfy")
    with tempfile.TemporaryDirectory() as folder:
        crawls = [Crawl(legacy=0, garbled=share) for share in (0, 0.1)]
        runs = [_per_row([row.decode() for row in crawl.texts(1000, _ROWS)], Path(folder)) for crawl in crawls]
    for name in runs[0]:
        table.add_row(name, *(f"{run[name] * 1e6:.1f} ({run['ftfy.fix_encoding'] / run[name]:.1f}×)" for run in runs))
    return table
