"""Real data that is not prose."""

import unicodedata
import zlib
from collections.abc import Iterator
from random import Random

from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.corpus import Corpus, is_katakana

_HALF_WIDTH = {unicodedata.normalize("NFKC", chr(code)): chr(code) for code in range(0xFF66, 0xFFA0)}
_BULLETS = "★☆●○◆◇■□▲△◎※→←↑↓"
_BINARY_SUFFIXES = (".png", ".gif", ".jpg", ".ico", ".woff", ".woff2", ".ttf", ".eot", ".gz", ".svgz", ".xlsx", ".jar")


def half_width_kana(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Names as banks and payroll systems export them."""
    family, given = (
        [_half_width(name) for name in corpus.faker_strings("ja", "person", prefix) if is_katakana(name)]
        for prefix in ("last_name", "first_name")
    )
    for encoding in "Shift_JIS", "EUC-JP", "UTF-8":
        for _ in range(300):
            form = random.choice(("{0:07},{1} {2},{3}\r\n", "{0}\t{1}\t{2}\n", "{0:010}{1:<12}{2:<12}{3:08}\r\n"))
            rows = [
                form.format(
                    random.randrange(10**6), random.choice(family), random.choice(given), random.randrange(9999)
                )
                for _ in range(random.choice((1, 3, 10, 40)))
            ]
            yield from written(["".join(rows)], "ja", encoding)


def symbols(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Ratings, rules, lists and boxes, with no Han character."""
    words = [text for text in corpus.messages("en") if text.isascii() and len(text) < 20]

    def ornament() -> str:
        word, bullet, count = random.choice(words), random.choice(_BULLETS), random.randint(1, 5)
        rule = "─" * (len(word) // 2 + 1)
        forms = (
            f"{word} {'★' * count}{'☆' * (5 - count)}",
            f"{bullet * count} {word} {bullet * count}",
            f"┌{rule}┐\n│{word}│\n└{rule}┘",
            f"{bullet}\u3000{word}：{random.randrange(100)}％",
            f"【{word}】（{count}）",
        )
        return random.choice(forms)

    for language, encoding in ("zh-Hans", "gb18030"), ("zh-Hant", "Big5"):
        texts = ["\n".join(ornament() for _ in range(random.randint(1, 8))) for _ in range(400)]
        yield from written(texts, language, encoding)


def binary_files(corpus: Corpus, random: Random) -> Iterator[Case]:
    for name, data in corpus.files(*_BINARY_SUFFIXES):
        # Some fixtures are text or empty, whatever their names say.
        if b"\0" in data:
            yield Case(data[:100_000], "none", None, kind=name.rpartition(".")[2])


def pdfs(corpus: Corpus, random: Random) -> Iterator[Case]:
    for kind in "compressed", "uncompressed", "ascii":
        for _ in range(50):
            lines = corpus.lines("en" if kind == "ascii" else "fr", "windows-1252", random.randint(2, 60), random)
            shown = "".join(f"({line.replace('(', '').replace(')', '')}) '\n" for line in lines)
            content = f"BT /F1 11 Tf 13 TL 50 800 Td\n{shown}ET"
            stream = content.encode("ascii" if kind == "ascii" else "cp1252", "ignore")
            yield Case(_pdf(stream, kind), "none", None, kind=kind)


def _half_width(katakana: str) -> str:
    return "".join(_HALF_WIDTH.get(part, part) for part in unicodedata.normalize("NFD", katakana))


def _pdf(stream: bytes, kind: str) -> bytes:
    stream, coding = (zlib.compress(stream), b"/Filter/FlateDecode") if kind == "compressed" else (stream, b"")
    objects = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        b"<</Length %d%b>>\nstream\n%b\nendstream" % (len(stream), coding, stream),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    )
    body = b"%PDF-1.4\n" + (b"" if kind == "ascii" else b"%\xe2\xe3\xcf\xd3\n")
    index = b"xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return body + index + b"trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)
