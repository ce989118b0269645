"""What is put on the input topic."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.crawl import Crawl
from hanenc_core.crawl.headers import Chunk, Header
from hanenc_core.crawl.sending import CHUNK_BYTES

_HOSTS = 500


@dataclass
class Workload:
    bodies: list[bytes]
    documents: int
    """How many are sent, going round the bodies."""

    def records(self) -> Iterator[tuple[int, bytes, bytes, list[Header]]]:
        """Each record's document number, key, value and headers."""
        for number, body in zip(range(self.documents), itertools.cycle(self.bodies)):
            key = b"%032d" % number
            url = b"https://www.site%d.example.cn/news/%d.html" % (number % _HOSTS, number)
            headers: list[Header] = [("url", url), ("content-type", b"text/html")]
            if not self.chunked:
                yield number, key, body, headers
                continue
            for index, start in enumerate(range(0, len(body), CHUNK_BYTES)):
                chunk = Chunk(key.decode(), index, last=start + CHUNK_BYTES >= len(body))
                yield number, key, body[start : start + CHUNK_BYTES], chunk.headers() + headers

    @property
    def chunked(self) -> bool:
        return len(self.bodies[0]) > 2 * CHUNK_BYTES


def build(name: str, scale: float, folder: Path | None) -> Workload:
    rng, crawl = random.Random(0), Crawl()
    if name == "small":
        bodies, documents = crawl.texts(200, 5000), 600_000
    elif name == "chunked":
        bodies, documents = crawl.pages(10_000_000, 4), 120
    elif name == "mix":
        sizes = (min(int(rng.lognormvariate(9.7, 1.3)), 900_000) for _ in range(400))
        bodies, documents = [crawl.pages(size, 1)[0] for size in sizes], 30_000
    elif folder:
        files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size < 1_000_000)
        bodies, documents = [path.read_bytes() for path in files], 15_000
    else:
        bodies, documents = crawl.pages(100_000, 200), 15_000
    return Workload(bodies, int(documents * scale))
