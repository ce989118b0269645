"""What is put on the input topic."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hanenc_core.crawl.headers import Chunk, Header
from hanenc_core.crawl.sending import CHUNK_BYTES

_SENTENCES = {
    ("utf-8", "utf-8", "utf-8", "gbk"): [
        "记者从交通部门了解到，新的地铁线路将在明年春天开通。",
        "这家公司去年的收入增长了百分之十二，其中一半来自海外市场。",
        "专家建议，冬季要注意保暖，每天保持适当的运动。",
        "学校图书馆延长了开放时间，受到了学生们的欢迎。",
        "由于连日降雨，部分地区的蔬菜价格有所上涨。",
    ],
    ("utf-8", "big5"): [
        "市政府表示，這項計畫預計在三年內完成。",
        "許多遊客專程來到這裡，欣賞山上的櫻花。",
        "醫師提醒，長時間使用電腦應該定時休息。",
    ],
    ("utf-8", "shift_jis"): ["来月から新しい料金が適用されます。", "この町には古い建物がたくさん残っています。"],
}
_MARKUP = (
    '<div class="item item-{0}" data-id="{1}"><a href="https://www.example.cn/news/2027/{1}.html" target="_blank">'
    '<img src="/images/{1}.jpg" width="120" height="80"></a><script>track({{id: {1}, slot: {0}}});</script>\n'
    "<p>{2}</p></div>\n"
)
_HOSTS = 5000


@dataclass
class Workload:
    bodies: list[bytes]
    documents: int
    """How many are sent, going round the bodies."""

    def records(self) -> Iterator[tuple[int, bytes, bytes, list[Header]]]:
        """Each record's document number, key, value and headers."""
        for number, body in zip(range(self.documents), itertools.cycle(self.bodies)):
            key = b"%032d" % number
            url = b"https://www.site%d.example.cn/news/%d.html" % (number * number % _HOSTS, number)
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


def _document(rng: random.Random, size: int, garbled: bool = False) -> bytes:
    (codecs, sentences), *_ = rng.choices(list(_SENTENCES.items()), weights=[7, 2, 1])
    codec, parts, total = "utf-8" if garbled else rng.choice(codecs), [], 0
    while total < size - 30:
        text = "".join(rng.choices(sentences, k=1 if size < 1000 else rng.randint(0, 2)))
        if garbled:
            text = text.encode().decode("latin-1" if size % 2 else "gbk", "replace")
        part = text if size < 1000 else _MARKUP.format(rng.randrange(9), rng.randrange(10**8), text)
        parts.append(part.encode(codec))
        total += len(parts[-1])
    return b"".join(parts)


def build(name: str, scale: float, folder: Path | None) -> Workload:
    rng = random.Random(0)
    if name == "small":
        bodies, documents = [_document(rng, 200) for _ in range(1000)], 600_000
    elif name == "chunked":
        bodies, documents = [_document(rng, 10_000_000) for _ in range(4)], 120
    elif name == "mix":
        sizes = (min(int(rng.lognormvariate(9.7, 1.3)), 900_000) for _ in range(400))
        bodies, documents = [_document(rng, size, garbled=n % 20 == 19) for n, size in enumerate(sizes)], 30_000
    elif folder:
        files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size < 1_000_000)
        bodies, documents = [path.read_bytes() for path in files], 15_000
    else:
        bodies, documents = [_document(rng, 100_000) for _ in range(100)], 15_000
    return Workload(bodies, int(documents * scale))
