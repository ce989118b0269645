"""The text that cases are made from. It comes from pinned wheels, which are read and never installed."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random
from zipfile import ZipFile

import msgspec

from benchmarks.accuracy.charsets import encode
from benchmarks.accuracy.cleaning import clean
from benchmarks.accuracy.languages import CJK, LANGUAGES
from hanenc_core.builder.packages import catalogues, wheel
from hanenc_core.model.file import Source

CACHE = Path(__file__).parents[2] / ".cache" / "accuracy"
SOURCES = Path(__file__).with_name("sources.json")

_APPLICATIONS = ("django", "wagtail", "django-allauth", "django-cms", "sphinx")
_FAKER_LOCALES = {"zh-Hans": "zh_CN", "zh-Hant": "zh_TW", "ja": "ja_JP", "ko": "ko_KR"}
_KOREAN_PROSE = "konlpy/data/corpus/kolaw/constitution.txt"
# A message counts as a sentence from this many characters.
_CJK_SENTENCE, _ALPHABETIC_SENTENCE = 10, 30


class Corpus:
    def __init__(self, wheels: dict[str, ZipFile]) -> None:
        self._wheels = wheels
        self._messages: dict[str, list[str]] = {}
        self._sentences: dict[tuple[str, str], list[str]] = {}

    @classmethod
    def fetch(cls) -> Corpus:
        sources = msgspec.json.decode(SOURCES.read_bytes(), type=list[Source])
        return cls({source.name: wheel(source, CACHE) for source in sources})

    def messages(self, language: str) -> list[str]:
        """Running text of any length."""
        if language not in self._messages:
            self._messages[language] = clean(self._raw_messages[language], language)
        return self._messages[language]

    def sentences(self, language: str, encoding: str = "UTF-8") -> list[str]:
        """The longer messages that the encoding can hold."""
        if (language, encoding) not in self._sentences:
            shortest = _CJK_SENTENCE if language in CJK else _ALPHABETIC_SENTENCE
            self._sentences[language, encoding] = [
                text for text in self.messages(language) if len(text) >= shortest and encode(text, encoding)
            ]
        return self._sentences[language, encoding]

    def lines(self, language: str, encoding: str, count: int, random: Random) -> list[str]:
        """Some different sentences, of which to make a paragraph or an article."""
        return pick(self.sentences(language, encoding), count, random)

    def places(self, language: str) -> list[str]:
        """Names of countries, regions, languages and currencies."""
        names = self._place_catalogues.get(language, [])
        # A translator who leaves a foreign name as it is doesn't make it a word of the language.
        return clean((name for name in names if name not in self._original_places), language)

    def people(self, language: str, random: Random, count: int) -> list[str]:
        """Full names, in a CJK language."""
        family = clean(self.faker_strings(language, "person", "last_name"), language)
        given = clean(self.faker_strings(language, "person", "first_name"), language)
        if language == "ja":
            # The lists hold each name's reading too.
            family, given = ([name for name in names if not is_katakana(name)] for names in (family, given))
        return [random.choice(family) + random.choice(given) for _ in range(count)]

    def trades(self, language: str) -> list[str]:
        """Jobs, companies and parts of addresses, in a CJK language."""
        providers = ("job", "company", "address")
        return clean((text for provider in providers for text in self.faker_strings(language, provider)), language)

    def faker_strings(self, language: str, provider: str, prefix: str = "") -> Iterator[str]:
        """The strings in those of a provider's lists whose names start with `prefix`."""
        source = self._wheels["faker"].read(f"faker/providers/{provider}/{_FAKER_LOCALES[language]}/__init__.py")
        classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
        for statement in (statement for node in classes for statement in node.body):
            if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]).startswith(prefix):
                for node in ast.walk(statement):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        yield node.value

    def files(self, *suffixes: str) -> Iterator[tuple[str, bytes]]:
        for package in self._wheels.values():
            for name in sorted(package.namelist()):
                if name.endswith(suffixes):
                    yield name, package.read(name)

    @cached_property
    def _raw_messages(self) -> dict[str, list[str]]:
        messages: defaultdict[str, list[str]] = defaultdict(list)
        for name in _APPLICATIONS:
            for language, texts in catalogues(self._wheels[name]).items():
                messages[language] += texts
        english = set(messages["en"])
        for language in LANGUAGES.keys() - {"en"}:
            messages[language] = [text for text in messages[language] if text not in english]
        prose = self._wheels["konlpy"].read(_KOREAN_PROSE).decode()
        messages["ko"] += re.split(r"\n|(?<=다\.) ", prose)
        return messages

    @cached_property
    def _place_catalogues(self) -> dict[str, list[str]]:
        return catalogues(self._wheels["pycountry"])

    @cached_property
    def _original_places(self) -> set[str]:
        return set(self._place_catalogues["en"])


def pick(texts: list[str], count: int, random: Random) -> list[str]:
    """A sample, or all of them if there are too few."""
    return random.sample(texts, min(count, len(texts)))


def is_katakana(text: str) -> bool:
    return re.fullmatch("[ァ-ヴー]+", text) is not None


def runs(texts: list[str], language: str, length: int) -> list[str]:
    """The distinct pieces of exactly `length` letters of the language's script."""
    piece = re.compile(f"[{LANGUAGES[language].letters}]{{{length}}}")
    # Korean words are short, so longer pieces have to span the spaces.
    if language == "ko" and length > 4:
        piece = re.compile(f"(?:[{LANGUAGES[language].letters}] ?){{{length}}}")
    return list(dict.fromkeys(found.strip() for text in texts for found in piece.findall(text)))
