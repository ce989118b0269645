"""The library's inputs: each shape of document, and awkward ones."""

import random
from collections.abc import Callable

from benchmarks.accuracy.languages import CJK
from benchmarks.crawl import Crawl, corpus

FRENCH = "Dès le mois prochain, la bibliothèque fermera à neuf heures et accueillera les élèves.\n"
_COUNT = 200


def workloads() -> dict[str, list[bytes]]:
    """Clean documents of each shape, and then the crawl as it comes."""
    found = {}
    for name, crawl in ("UTF-8", Crawl(CJK, legacy=0, garbled=0)), ("legacy", Crawl(CJK, legacy=1, garbled=0)):
        found[f"CJK, short, {name}"] = crawl.texts(30, _COUNT)
        found[f"CJK text, {name}"] = crawl.texts(10_000, _COUNT)
        found[f"CJK page, {name}"] = crawl.pages(60_000, _COUNT)
    found["Single-byte text"] = Crawl(("ru", "de", "es", "fr", "pl", "tr"), legacy=1, garbled=0).texts(10_000, _COUNT)
    return found | {
        "The crawl's texts": Crawl().texts(10_000, _COUNT),
        "The crawl's pages": Crawl().pages(60_000, _COUNT),
    }


def _sentences() -> list[str]:
    return corpus().sentences("zh-Hans", "gb18030")


def _chinese(separator: str = "\n") -> str:
    return separator.join(_sentences())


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
        b"\n".join(line.encode("gb18030" if n % 2 else "utf-8") for n, line in enumerate(_sentences())),
    ),
    "random bytes": lambda: (b"", random.Random(0).randbytes(1 << 20)),
    "random high bytes": lambda: (b"", bytes(byte | 0x80 for byte in random.Random(0).randbytes(1 << 20))),
}


def awkward(name: str, size: int) -> bytes:
    head, piece = AWKWARD[name]()
    return (head + piece * (size // len(piece) + 1))[:size]
