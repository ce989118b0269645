"""Sentences, paragraphs and articles with no label."""

from collections.abc import Iterator
from random import Random

from benchmarks.accuracy import typesetting
from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.corpus import Corpus, pick
from benchmarks.accuracy.languages import CJK, CJK_PAIRS, SINGLE_BYTE_PAIRS, Pairs, in_legacy

_UNICODE_FORMS = ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")
_SOME_LANGUAGES = (*CJK, "en", "fr", "pl", "ru", "ar", "hi", "th")


def sentences(pairs: Pairs, count: int, corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in pairs:
        texts = [text for text in corpus.sentences(language, encoding) if not text.isascii()]
        yield from written(pick(texts, count, random), language, encoding)


def paragraphs(pairs: Pairs, count: int, corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in pairs:
        texts = [" ".join(corpus.lines(language, encoding, 6, random)) for _ in range(count)]
        yield from written(texts, language, encoding)


def place_lists(corpus: Corpus, random: Random) -> Iterator[Case]:
    places = {language: corpus.places(language) for language in dict(SINGLE_BYTE_PAIRS)}
    for language, encoding in SINGLE_BYTE_PAIRS:
        yield from written([", ".join(pick(places[language], 5, random)) for _ in range(80)], language, encoding)


def typeset_sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in typesetting.LANGUAGES:
        texts = corpus.lines(language, "windows-1252", 1500 if language == "en" else 400, random)
        yield from written([typesetting.typeset(text, language, random) for text in texts], language, "windows-1252")


def typeset_paragraphs(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in typesetting.LANGUAGES:
        for _ in range(800 if language == "en" else 150):
            lines = corpus.lines(language, "windows-1252", random.randint(3, 15), random)
            share = random.choice((0.1, 0.5, 1))
            lines = [typesetting.typeset(line, language, random) if random.random() < share else line for line in lines]
            yield from written([" ".join(lines)], language, "windows-1252")


def wide(corpus: Corpus, random: Random) -> Iterator[Case]:
    """UTF-16 and UTF-32 without a mark, where even English is a test."""
    for language in _SOME_LANGUAGES:
        for encoding in _UNICODE_FORMS:
            for text in corpus.lines(language, encoding, 60, random):
                yield Case(text.encode(encoding), language, encoding)


def marked(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in _SOME_LANGUAGES:
        for encoding in "UTF-8", *_UNICODE_FORMS:
            texts = corpus.lines(language, encoding, 30, random)
            yield from written(("\ufeff" + text for text in texts), language, encoding)


def escaped(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in ("ja", "ISO-2022-JP"), ("ko", "ISO-2022-KR"), ("zh-Hans", "HZ-GB-2312"):
        yield from written(pick(corpus.messages(language), 600, random), language, encoding)


def seven_bit(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Real code has the tildes and braces of HZ."""
    for text in corpus.lines("en", "UTF-8", 500, random):
        if text.isascii():
            yield Case(text.encode(), "en", "UTF-8")
    for name, data in corpus.files(".js", ".css", ".sty", ".svg"):
        if data and data.isascii():
            yield Case(data[:20_000], "en", "UTF-8", kind=name.rpartition(".")[2])


def damaged_articles(corpus: Corpus, random: Random) -> Iterator[Case]:
    """A high byte is dropped, and the end is cut anywhere."""
    for language, encoding in CJK_PAIRS:
        texts = ["\n".join(corpus.lines(language, encoding, 15, random)) for _ in range(250)]
        for case in written(texts, language, encoding):
            lost = random.choice([place for place, byte in enumerate(case.data) if byte >= 0x80])
            yield case._replace(data=(case.data[:lost] + case.data[lost + 1 :])[: -random.randint(1, 9)])


def mixed(corpus: Corpus, random: Random) -> Iterator[Case]:
    """At least three quarters of the characters, and of the lines, are in one encoding."""
    for language, legacy in in_legacy((*CJK, "ru")):
        for major, minor in (legacy, "UTF-8"), ("UTF-8", legacy):
            for _ in range(60):
                lines = corpus.lines(language, legacy, 24, random)
                many, few = "\n".join(lines[4:]), "\n".join(lines[:4])
                parts = [*written([many], language, major), *written([few], language, minor)]
                if len(parts) == 2 and len(many) >= 3 * len(few):
                    random.shuffle(parts)
                    data = b"\n".join(part.data for part in parts)
                    yield Case(data, language, major, kind=f"{major}-with-{minor}")
