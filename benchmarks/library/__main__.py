"""Times the library. Beside peers, each figure is the best of three rounds, in which they take turns."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from rich import print
from rich.table import Table

from benchmarks.library import texts
from benchmarks.library.peers import ANALYZERS, DETECTORS, Tool
from benchmarks.library.rows import rows
from hanenc_core import Detector, analyze, decode, detect, repair

ROUNDS = 3
MEGABYTE = 1_000_000


def best_times(tools: dict[str, Tool], documents: list[bytes], rounds: int = ROUNDS) -> dict[str, float]:
    """Seconds for all the documents."""

    def once(tool: Tool) -> float:
        start = time.perf_counter()
        for document in documents:
            tool(document)
        return time.perf_counter() - start

    runs = [{name: once(tool) for name, tool in tools.items()} for _ in range(rounds)]
    return {name: min(times[name] for times in runs) for name in tools}


def streamed(data: bytes, size: int) -> object:
    detector = Detector()
    for start in range(0, len(data), size):
        detector.feed(data[start : start + size])
    return detector.close()


def beside_peers(workloads: dict[str, list[bytes]]) -> Table:
    table = Table("call", "input", "bytes", "hanenc µs", "fastest peer", "its µs", "ratio", title="Beside the peers")
    calls: list[tuple[str, Tool, dict[str, Tool]]] = [
        ("detect", lambda data: detect(data), DETECTORS),
        ("analyze", lambda data: analyze(data), ANALYZERS),
    ]
    for call, ours, peers in calls:
        for name, documents in workloads.items():
            times = best_times(peers | {"hanenc": ours}, documents)
            peer = min(peers, key=times.__getitem__)
            own, theirs = (times[tool] / len(documents) * 1e6 for tool in ("hanenc", peer))
            size = sum(map(len, documents)) // len(documents)
            table.add_row(call, name, f"{size:,}", f"{own:.2f}", peer, f"{theirs:.2f}", f"{theirs / own:.1f}")
    return table


def interfaces(workloads: dict[str, list[bytes]]) -> Table:
    tools: dict[str, Tool] = {"analyze": analyze, "decode": decode, "repair": repair}
    tools |= {f"feed {size} B": partial(streamed, size=size) for size in (64, 1500, 65536)}
    table = Table("input", *tools, title="Each interface, MB/s")
    for name, documents in workloads.items():
        size = sum(map(len, documents)) / MEGABYTE
        table.add_row(name, *(f"{size / seconds:,.0f}" for seconds in best_times(tools, documents).values()))
    return table


def awkward_inputs(megabytes: int) -> Table:
    tools: dict[str, Tool] = {"detect": detect, "analyze": analyze, "repair": repair}
    table = Table("input", *tools, "repair's memory", title=f"MB/s at {megabytes} MB / at {10 * megabytes} MB")
    for name in texts.AWKWARD:
        sizes = (megabytes, 10 * megabytes)
        inputs = [texts.awkward(name, size * MEGABYTE) for size in sizes]
        times = [best_times(tools, [data], rounds=1) for data in inputs]
        rates = [
            " / ".join(f"{size / run[tool]:,.0f}" for size, run in zip(sizes, times, strict=True)) for tool in tools
        ]
        table.add_row(
            name, *rates, " / ".join(f"{peak_memory(partial(repair, data)) / len(data):.0f}×" for data in inputs)
        )
    return table


def peak_memory(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def two_threads(documents: list[bytes]) -> str:
    def on_threads(count: int) -> Tool:
        def run(_: bytes) -> object:
            with ThreadPoolExecutor(count) as pool:
                return list(pool.map(lambda _: [analyze(data) for data in documents * 10], range(2)))

        return run

    times = best_times({"one": on_threads(1), "two": on_threads(2)}, [b""])
    return f"Two threads analyze {times['one'] / times['two']:.2f} times as much as one."


parser = argparse.ArgumentParser(prog="make bench-library ARGS=…", description=__doc__)
parser.add_argument("--folder", type=Path, help="time these files instead of generated text")
parser.add_argument("--megabytes", type=int, default=1, help="the smaller size of the awkward inputs")
parser.add_argument("--only", choices=["peers", "rows", "interfaces", "awkward", "threads"])
options = parser.parse_args()

if options.folder:
    workloads = {"your files": [path.read_bytes() for path in sorted(options.folder.rglob("*")) if path.is_file()]}
    if not any(workloads["your files"]):
        parser.error(f"{options.folder} has no file with anything in it")
else:
    repair(texts.awkward("clean GBK", 100))  # loads the model and the decoders
    workloads = texts.workloads()
parts: dict[str, Callable[[], object]] = {
    "peers": partial(beside_peers, workloads),
    "rows": rows,
    "interfaces": partial(interfaces, workloads),
    "awkward": partial(awkward_inputs, options.megabytes),
    "threads": partial(two_threads, list(workloads.values())[-1]),
}
for part in [options.only] if options.only else parts:
    print(parts[part]())
