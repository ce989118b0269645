"""A crawl to time things on: real markup and sentences from pinned packages, in many languages, some garbled."""

from collections.abc import Sequence
from functools import cache
from random import Random

from benchmarks.accuracy.charsets import encode
from benchmarks.accuracy.corpus import Corpus
from benchmarks.accuracy.languages import LANGUAGES
from benchmarks.accuracy.pages import page
from hanenc_core.encodings import decode_as

# In percent, as a crawl that puts Chinese first might have them.
SHARES = {
    "zh-Hans": 40, "zh-Hant": 12, "ja": 10, "ko": 6, "en": 12, "ru": 5, "de": 3, "es": 3, "fr": 3,
    "pl": 2, "ar": 1, "th": 1, "tr": 1, "vi": 1,
}  # fmt: skip
LEGACY_SHARE = 0.2
GARBLED_SHARE = 0.05
_WRONG_READERS = ("windows-1252", "ISO-8859-1", "gb18030")

corpus = cache(Corpus.fetch)


class Crawl:
    def __init__(
        self, languages: Sequence[str] = tuple(SHARES), legacy: float = LEGACY_SHARE, garbled: float = GARBLED_SHARE
    ) -> None:
        """`legacy` is the share of documents in a legacy encoding, and `garbled` that of misread UTF-8."""
        self._languages, self._legacy, self._garbled = languages, legacy, garbled
        self._random = Random(0)

    def texts(self, size: int, count: int) -> list[bytes]:
        return [self._document(size, is_page=False) for _ in range(count)]

    def pages(self, size: int, count: int) -> list[bytes]:
        return [self._document(size, is_page=True) for _ in range(count)]

    def _document(self, size: int, is_page: bool) -> bytes:
        """Of about that many bytes. A long page is several, one after another."""
        random = self._random
        (language,) = random.choices(self._languages, [SHARES[name] for name in self._languages])
        is_garbled = random.random() < self._garbled
        encoding = LANGUAGES[language].encodings[0] if random.random() < self._legacy and not is_garbled else "UTF-8"
        sentences, data = corpus().sentences(language, encoding), bytearray()
        while len(data) < size:
            text = page(corpus(), language, encoding, random) if is_page else random.choice(sentences) + "\n"
            data += encode(text, encoding) or b""
        whole = decode_as(bytes(data[:size]), encoding).rstrip("\ufffd")
        if is_garbled:
            whole = decode_as(whole.encode(), random.choice(_WRONG_READERS))
        return encode(whole, encoding) or b""
