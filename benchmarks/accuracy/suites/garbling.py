"""Garbled text, and clean text that must not be taken for it."""

from collections.abc import Iterator
from itertools import chain, islice
from random import Random

from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.corpus import Corpus, pick
from benchmarks.accuracy.damage import DAMAGES, Damage
from benchmarks.accuracy.languages import ALPHABETIC, CJK, CJK_PAIRS, SINGLE_BYTE_PAIRS, in_utf8
from benchmarks.accuracy.suites import prose

_CLEAN_LINES = 20


def sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    for damage in DAMAGES:
        if not damage.needs_context:
            for language in damage.languages:
                yield from islice(_garbled(damage, language, corpus, random), 150)


def lines_in_articles(corpus: Corpus, random: Random) -> Iterator[Case]:
    for damage in DAMAGES:
        for language in damage.languages:
            for line in islice(_garbled(damage, language, corpus, random), 40):
                lines = corpus.lines(language, "UTF-8", _CLEAN_LINES, random)
                place = random.randint(0, len(lines))
                before, after = "\n".join([*lines[:place], ""]), "\n".join(["", *lines[place:]])
                original = line.original and before + line.original + after
                yield line._replace(data=before.encode() + line.data + after.encode(), original=original)


def after_a_mention(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Plain text that names a tag must not hide the damage after it."""
    for case in sentences(corpus, random):
        if case.kind in ("utf8-as-gbk", "gbk-as-latin1", "gbk-as-utf8"):
            mention = random.choice((b"The <script> tag: ", b"The <style> tag: "))
            yield case._replace(data=mention + case.data, content_type=random.choice(("text/plain", None)))


def valid_utf8(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Garbled text that was saved as UTF-8 is UTF-8, however unlikely its characters are."""
    for case in sentences(corpus, random):
        if not case.data.isascii() and case.data.decode(errors="replace").encode() == case.data:
            yield case


def reversible_sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    # Few sentences survive a multi-byte misreading whole, so those are picked before the count is capped.
    for damage in DAMAGES:
        if not damage.needs_context:
            for language in damage.languages:
                yield from islice((case for case in _garbled(damage, language, corpus, random) if case.original), 150)


def reversible_lines(corpus: Corpus, random: Random) -> Iterator[Case]:
    return (case for case in lines_in_articles(corpus, random) if case.original)


def clean_sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    yield from prose.sentences(CJK_PAIRS, 1000, corpus, random)
    yield from prose.sentences(in_utf8(ALPHABETIC), 150, corpus, random)
    yield from prose.sentences(SINGLE_BYTE_PAIRS, 50, corpus, random)


def clean_typeset(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in chain(prose.typeset_sentences(corpus, random), prose.typeset_paragraphs(corpus, random)):
        yield case._replace(data=case.data.decode("cp1252").encode(), encoding="UTF-8")


def clean_names(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in CJK:
        for names in corpus.places(language), corpus.trades(language), corpus.people(language, random, 1000):
            lists = [random.choice("、 \n").join(pick(names, random.choice((1, 3, 20)), random)) for _ in range(300)]
            yield from written(lists, language, "UTF-8")


def unchanged(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Clean text, which `repair` must leave as it is."""
    for case in prose.paragraphs(in_utf8(CJK + ALPHABETIC), 40, corpus, random):
        yield case._replace(original=case.data.decode())


def _garbled(damage: Damage, language: str, corpus: Corpus, random: Random) -> Iterator[Case]:
    for text in corpus.lines(language, "UTF-8", 1000, random):
        if (garbled := damage.apply(text)) and garbled.data != text.encode():
            yield Case(garbled.data, language, "UTF-8", original=text if garbled.reversible else None, kind=damage.kind)
