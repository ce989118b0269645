"""Searches for the input that `analyze` is slowest on, by changing the slowest so far and keeping what is slower still.

An input is a head, which may settle the encoding or open a tag, and then a piece that is repeated.
"""

import argparse
import time
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.accuracy.languages import CJK
from benchmarks.crawl import Crawl
from hanenc_core import analyze

SIZE = 16_000
_KEPT = 24
_SYNTAX = [
    b"\n",
    b" ",
    b"<p>",
    b'<a b="',
    b'"',
    b"&#233;",
    b"\\u00e9",
    b"?",
    b"\0",
    b"\x1b$B",
    b"~{",
    b"\xff\xfe",
    b"a",
]


class Input(NamedTuple):
    head: bytes
    piece: bytes

    def data(self) -> bytes:
        return self.head + self.piece * (SIZE // len(self.piece))


def seconds_per_byte(data: bytes, rounds: int) -> float:
    def once() -> float:
        start = time.thread_time()
        analyze(data)
        return time.thread_time() - start

    return min(once() for _ in range(rounds)) / len(data)


def changed(data: bytes, texts: list[bytes], random: Random) -> bytes:
    start = random.randint(0, len(data))
    size = random.choice([1, 2, 3, 8, 40, 400])
    text = random.choice(texts)
    new = random.choice(
        [b"", random.randbytes(size), random.choice(_SYNTAX), text[random.randrange(len(text)) :][:size], data[:size]]
    )
    return (data[:start] + new + data[start + random.choice([0, 1, size]) :])[: SIZE // 4]


def search(seconds: float, random: Random) -> list[tuple[float, Input]]:
    texts = Crawl(legacy=0.5, garbled=0.3).texts(1000, 200)
    costs: dict[Input, float] = {Input(b"", text[:40]): 0 for text in random.sample(texts, _KEPT)}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        head, piece = random.choice(list(costs))
        if random.random() < 0.2:
            tried = Input(changed(head, texts, random)[:200], piece)
        else:
            tried = Input(head, changed(piece, texts, random) or piece)
        quickest = min(costs, key=costs.__getitem__)
        if tried not in costs and seconds_per_byte(tried.data(), 1) > costs[quickest]:
            costs[tried] = seconds_per_byte(tried.data(), 2)
            del costs[min(costs, key=costs.__getitem__)]
    return sorted(((seconds_per_byte(found.data(), 5), found) for found in costs), reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.slowest", description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="for each search")
    parser.add_argument("--searches", type=int, default=4, help="each starts afresh, and may find another kind")
    options = parser.parse_args()
    clean = Crawl(CJK, legacy=0.5, garbled=0).texts(SIZE, 100)
    for seed in range(options.searches):
        cost, found = search(options.seconds, Random(seed))[0]
        times = cost / median(seconds_per_byte(text, 3) for text in clean)
        print(f"{times:,.0f} times clean text, {1e-6 / cost:.2f} MB/s: {found}", flush=True)


if __name__ == "__main__":
    main()
