"""Text whose language can be told from the text."""

import json
import re
import unicodedata
from collections.abc import Iterator
from random import Random

from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.charsets import holds
from benchmarks.accuracy.corpus import Corpus, pick, runs
from benchmarks.accuracy.languages import ALPHABETIC, CJK, CJK_PAIRS, HAN, KANA

_WITH_OTHERS = (*CJK, "fr", "ru")
_CHAT = (
    "ㅋㅋ",
    "ㅋㅋㅋㅋㅋ",
    "ㅎㅎ",
    "ㅎㅎㅎ",
    "ㅠㅠ",
    "ㅜㅜ",
    "ㅇㅇ",
    "ㄱㄱ",
    "ㄷㄷㄷ",
    "ㅇㅋ",
    "ㄱㅅ",
    "ㄴㄴ",
    "ㅊㅋㅊㅋ",
)
_MENTIONS = ("<script>", "<style>", "Use <script> here:", "Re: the <style> tag", "1. <script src=app.js>")


def sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in CJK_PAIRS:
        yield from written(_telling(corpus.sentences(language), language, 1000, random), language, encoding)
    for language in ALPHABETIC:
        yield from (Case(text.encode(), language, "UTF-8") for text in corpus.lines(language, "UTF-8", 50, random))


def ten_characters(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in CJK:
        pieces = runs(corpus.messages(language), language, 10)
        yield from written(_telling(pieces, language, 2000, random), language, "UTF-8")


def names(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in CJK:
        texts = [text for text in corpus.places(language) + corpus.trades(language) if len(text) >= 4]
        yield from written(_telling(texts, language, 800, random), language, "UTF-8")


def json_escapes(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in _WITH_OTHERS:
        for text in _telling(corpus.sentences(language), language, 200, random):
            data = json.dumps({"id": random.randrange(10**6), "text": text}).encode()
            yield Case(data, language, "UTF-8", random.choice(("application/json", None)))


def html_references(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in _WITH_OTHERS:
        for text in _telling(corpus.sentences(language), language, 200, random):
            form = random.choice(("&#{};", "&#x{:X};"))
            spelt = "".join(letter if letter.isascii() else form.format(ord(letter)) for letter in text)
            data = f"<html><body><p>{spelt}</p></body></html>".encode()
            yield Case(data, language, "UTF-8", random.choice(("text/html", None)))


def mentions_of_tags(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in _WITH_OTHERS:
        for _ in range(150):
            lines = _telling(corpus.lines(language, "UTF-8", 12, random), language, 4, random)
            mention = random.choice(_MENTIONS)
            # Only the header can say that a document which starts with a tag is plain text.
            content_type = "text/plain" if mention.startswith("<") else random.choice(("text/plain", None))
            yield Case(f"{mention} {' '.join(lines)}".encode(), language, "UTF-8", content_type)


def decomposed_hangul(corpus: Corpus, random: Random) -> Iterator[Case]:
    texts = pick(corpus.messages("ko"), 600, random)
    return written((unicodedata.normalize("NFD", text) for text in texts), "ko", "UTF-8")


def korean_chat(corpus: Corpus, random: Random) -> Iterator[Case]:
    words = runs(corpus.messages("ko"), "ko", 2)
    for encoding in "UTF-8", "EUC-KR":
        for _ in range(300):
            parts = random.sample(_CHAT, random.randint(1, 4)) + random.sample(words, random.randint(0, 2))
            random.shuffle(parts)
            yield from written([" ".join(parts) + random.choice(("", "!", "~", " ^^"))], "ko", encoding)


def both_scripts(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Phrases that translators into both scripts wrote alike, and that the Japanese ones never did."""
    traditional, japanese = ("\n".join(corpus.messages(it) + corpus.places(it)) for it in ("zh-Hant", "ja"))
    simplified = corpus.messages("zh-Hans")
    phrases = [phrase for length in (3, 4, 5, 6) for phrase in runs(simplified, "zh-Hans", length)]
    return written((it for it in phrases if it in traditional and it not in japanese), "zh-Hans", "UTF-8")


def _telling(texts: list[str], language: str, count: int, random: Random) -> list[str]:
    """A sample, without the texts that could as well be simplified Chinese."""
    if language == "zh-Hant":
        texts = [text for text in texts if not holds("".join(re.findall(f"[{HAN}]", text)), "gb2312")]
    elif language == "ja":
        texts = [text for text in texts if re.search(f"[{KANA}]", text)]
    return pick(texts, count, random)
