"""Generated input. Sentences are walks over the stock model's chains, so they use a real text's range of characters."""

import random
from collections.abc import Callable
from functools import cache

import numpy as np

from hanenc_core.builder.counts import unpack
from hanenc_core.model import STOCK
from hanenc_core.model.file import ModelFile

LEGACY_CODECS = ("gb18030", "big5hkscs", "cp932", "cp949")  # for each of the model's CJK languages
RUSSIAN = "Городская библиотека будет работать до девяти вечера, а по выходным ждёт детей и их родителей.\n"
FRENCH = "Dès le mois prochain, la bibliothèque fermera à neuf heures et accueillera les élèves.\n"
_ITEM = '<li class="item n{0}"><a href="/news/2027/{1}.html" data-track="list-{0}" target="_blank">{2}</a></li>\n'
_SCRIPT = "<script>window.slots.push({{id: {1}, size: [300, 250], lazy: true, position: 'side-{0}'}});</script>\n"


@cache
def sentences(language: int) -> list[str]:
    file = ModelFile.read(STOCK)
    counts = unpack(file.unpack(file.statistics))[language]
    rng = np.random.default_rng(language)
    starts = np.searchsorted(counts.keys, np.arange(0x10000, dtype=np.uint32) << 16)
    fresh = iter(rng.choice(0x10000, 100_000, p=counts.chars / counts.chars.sum()).tolist())

    def after(slot: int) -> int:
        chains = np.cumsum(counts.chains[starts[slot] : starts[min(slot + 1, 0xFFFF)]])
        place = int(np.searchsorted(chains, rng.random() * counts.chars[slot]))
        return int(counts.keys[starts[slot] + place]) & 0xFFFF if place < len(chains) else next(fresh)

    def sentence() -> str:
        slots = [next(fresh)]
        for _ in range(rng.integers(15, 60)):
            slots.append(after(slots[-1]))
        codec = LEGACY_CODECS[language]
        return "".join(map(chr, slots)).encode(codec, "ignore").decode(codec)

    return [sentence() for _ in range(1000)]


def documents(shape: str, legacy: bool) -> list[bytes]:
    rng = random.Random(0)

    def text(lines: list[str]) -> str:
        if shape == "short":
            return rng.choice(lines)[:10]
        if shape == "text":
            return "\n".join(rng.sample(lines, 100))
        rows = (rng.choice([_ITEM, _ITEM, _SCRIPT]) for _ in range(500))
        head = "".join(_SCRIPT.format(0, number) for number in range(10))
        return head + "".join(
            row.format(rng.randrange(9), rng.randrange(10**8), rng.choice(lines)[:20]) for row in rows
        )

    return [text(sentences(n % 4)).encode(LEGACY_CODECS[n % 4] if legacy else "utf-8") for n in range(100)]


def single_byte_documents() -> list[bytes]:
    pairs = [(RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r"), (RUSSIAN, "cp866"), (FRENCH, "cp1252")]
    return [(text * 130).encode(codec) for text, codec in pairs] * 25


def _chinese(separator: str = "\n") -> str:
    return separator.join(sentences(0))


# Each gives a head, and a piece that is repeated after it.
AWKWARD: dict[str, Callable[[], tuple[bytes, bytes]]] = {
    "clean UTF-8": lambda: (b"", _chinese().encode()),
    "clean GBK": lambda: (b"", _chinese().encode("gb18030")),
    "clean UTF-16": lambda: (b"", _chinese().encode("utf-16-le")),
    "all ASCII": lambda: (b"", b"The town library stays open until nine from next month.\n"),
    "one line": lambda: (b"", _chinese("").encode()),
    "never decisive": lambda: (b"", FRENCH.encode("cp1252")),
    "unclosed tag": lambda: (b'<a title="', _chinese().encode()),
    "unclosed comment": lambda: (b"<!--", _chinese().encode()),
    "only tags": lambda: (b"", b"<a><b>"),
    "UTF-8 as Latin-1": lambda: (b"", _chinese().encode().decode("latin-1").encode()),
    "UTF-8 as GBK": lambda: (b"", _chinese().encode().decode("gb18030", "replace").encode()),
    "GBK as UTF-8": lambda: (b"", _chinese().encode("gb18030").decode("utf-8", "replace").encode()),
    "garbled in scraps": lambda: (b"", "cafÃ©s Ã©lÃ¨ves 中 ".encode()),
    "lines in two encodings": lambda: (
        b"",
        b"\n".join(line.encode("gb18030" if n % 2 else "utf-8") for n, line in enumerate(sentences(0))),
    ),
    "random bytes": lambda: (b"", random.Random(0).randbytes(1 << 20)),
    "random high bytes": lambda: (b"", bytes(byte | 0x80 for byte in random.Random(0).randbytes(1 << 20))),
}


def awkward(name: str, size: int) -> bytes:
    head, piece = AWKWARD[name]()
    return (head + piece * (size // len(piece) + 1))[:size]
