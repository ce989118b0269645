"""A few CJK characters, where there is little evidence."""

from collections.abc import Iterator
from random import Random

from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.corpus import Corpus, pick, runs
from benchmarks.accuracy.languages import CJK, CJK_PAIRS, LANGUAGES, in_legacy


def characters(length: int, corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in CJK_PAIRS:
        yield from written(pick(runs(corpus.messages(language), language, length), 1500, random), language, encoding)


def names(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in CJK:
        texts = pick(corpus.places(language), 500, random) + pick(corpus.trades(language), 300, random)
        texts += corpus.people(language, random, 400)
        for encoding in "UTF-8", *LANGUAGES[language].encodings:
            yield from written(texts, language, encoding)


def utf16(length: int, corpus: Corpus, random: Random) -> Iterator[Case]:
    for language in CJK:
        pieces = runs(corpus.messages(language), language, length)
        for encoding in "UTF-16LE", "UTF-16BE":
            yield from written(pick(pieces, 600, random), language, encoding)


def among_ascii(corpus: Corpus, random: Random) -> Iterator[Case]:
    english = [text for text in corpus.sentences("en") if text.isascii()]
    for language, encoding in CJK_PAIRS:
        # Drawn from running text, so that common characters come up as often as they are used.
        letters = [letter for text in corpus.sentences(language) for letter in runs([text], language, 1)]
        texts = []
        for _ in range(300):
            words = random.choice(english).split()
            for _ in range(random.randint(1, 3)):
                words.insert(random.randint(0, len(words)), random.choice(letters))
            texts.append(" ".join(words))
        yield from written(texts, language, encoding)


def repeats(corpus: Corpus, random: Random) -> Iterator[Case]:
    """A word said a hundred times is no more evidence than the word."""
    for language, encoding in CJK_PAIRS + in_legacy(("de", "fr", "cs", "tr", "ru", "el")):
        lengths = (2, 3) if language in CJK else (7,)
        words = [word for length in lengths for word in runs(corpus.messages(language), language, length)]
        words = pick([word for word in words if not word.isascii()], 100, random)
        texts = [(word + random.choice((" ", "\n", ", "))) * random.randint(5, 200) for word in words]
        yield from written(texts, language, encoding)
