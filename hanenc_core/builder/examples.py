"""Makes documents of held-out text, with the labels, domains and faults that crawls have."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from hanenc_core.builder import assumptions
from hanenc_core.builder.channels import garbled
from hanenc_core.builder.priors import LANGUAGE_IN_LANE
from hanenc_core.builder.styles import styled
from hanenc_core.encodings import decode_as
from hanenc_core.registry import ENCODINGS, Encoding, Language, Scheme

_DEFAULT_LABELS = ("UTF-8", "UTF-8", "windows-1252", "windows-1252", "gb18030", "Big5", "Shift_JIS", "windows-1251")
_CATCH_ALL = ("windows-1252", "windows-1251")  # what the languages without a lane were written in
_DOMAINS = [language.domains.split()[0] for language in LANGUAGE_IN_LANE.values() if language.domains]


@dataclass
class Example:
    data: bytes
    encoding: str
    label: str | None = None
    url: str | None = None
    _judged: dict[int, bool] = field(default_factory=dict)

    @property
    def content_type(self) -> str | None:
        return self.label and f"text/html; charset={self.label}"

    def is_read_by(self, number: int) -> bool:
        """Whether the encoding of this number gives the right text."""
        if number not in self._judged:
            name = ENCODINGS[number].name
            is_text = "binary" not in (name, self.encoding)
            self._judged[number] = name == self.encoding or (is_text and self._text(name) == self._text(self.encoding))
        return self._judged[number]

    def _text(self, name: str) -> str:
        return decode_as(self.data, name).lstrip("\ufeff")


def examples(lines: Mapping[str, Sequence[str]], binary_files: Sequence[bytes], count: int) -> list[Example]:
    """`lines` are by language. Rare encodings and languages are drawn more often than they occur, so that all count."""
    random = Random(0)
    known = [language for language in LANGUAGE_IN_LANE.values() if lines.get(language.code)]
    codes = {language.code for language in known}
    others = [Language(code, 0.01) for code in sorted(lines) if code not in codes and lines[code]]
    encodings = [row for row in ENCODINGS if row.prior is not None and row.scheme != Scheme.BINARY]
    made: list[Example] = []
    while len(made) < count:
        if random.random() < assumptions.BINARY:
            data = random.choice(binary_files)
            made.append(Example(data[: random.randint(min(64, len(data)), len(data))], "binary"))
            continue
        (encoding,) = random.choices(encodings, [math.exp(-(row.prior or 0) / 2) for row in encodings])
        languages = known + others
        if encoding.languages and random.random() > assumptions.IN_FOREIGN_ENCODING:
            languages = [language for language in known if language.code in encoding.languages.split()]
            languages += others if encoding.name in _CATCH_ALL else []
        (language,) = random.choices(languages, [math.sqrt(language.share) for language in languages])
        text = _text(lines[language.code], language.code, random)
        if random.random() < assumptions.AMID_ENGLISH:
            quoted = random.choice(text.split() or [""])[: random.randint(1, 8)]
            around = lines[random.choice(("en", "en", "en", "id"))]  # Indonesian is all ASCII too
            text = " ".join([random.choice(around), quoted, random.choice(around)])
        if example := _written(text, language, encoding, random):
            made.append(example)
    return made


def _text(lines: Sequence[str], language: str, random: Random) -> str:
    """A few characters, a sentence, a paragraph or a list."""
    chosen = [line[:300] for line in random.choices(lines, k=random.choice((1, 1, 1, 1, 2, 6)))]
    if random.random() < 0.5:
        chosen = list(styled(chosen, language, random))
    text = random.choice((" ", "\n", '</a></li>\n<li class="item"><a href="/news/">')).join(chosen)
    if random.random() < 0.4:
        pieces = re.findall(f"[\u3041-\ud7a3]{{2,{random.choice((2, 4, 10))}}}", text) or re.findall(r"\S+ ?\S*", text)
        return str(random.choice(pieces or [text]))
    return text


def _written(text: str, language: Language, encoding: Encoding, random: Random) -> Example | None:
    def happens(share: float) -> bool:
        return random.random() < share

    if encoding.name == "UTF-8" and happens(assumptions.GARBLED):
        text = garbled(text, language.code, random)
    if not encoding.languages and happens(assumptions.MARKED):
        text = "\ufeff" + text
    data = text.encode(encoding.codec, "surrogatepass" if encoding.name == "UTF-8" else "ignore")
    if text.isascii() and encoding.languages:
        return None
    if encoding.name != "UTF-8" and data.decode(encoding.codec) != text:
        return None
    if len(data) > 20 and happens(assumptions.DAMAGED):
        lost = random.randrange(len(data))
        data = data[:lost] + data[lost + (encoding.scheme not in (Scheme.UTF16, Scheme.UTF32)) :]
    if len(data) > 8 and happens(assumptions.CUT_SHORT):
        data = data[: random.randint(8, len(data))]
    if encoding.scheme == Scheme.DOUBLE_BYTE and happens(assumptions.FALSELY_MARKED):
        data = "\ufeff".encode() + data
    example = Example(data, encoding.name)
    if happens(assumptions.LABELLED):
        example.label = encoding.name
    elif happens(assumptions.FALSELY_LABELLED):
        example.label = random.choice(_DEFAULT_LABELS)
    if language.domains and happens(assumptions.WITH_DOMAIN):
        example.url = f"example.{language.domains.split()[0]}"
    elif happens(assumptions.WITH_FOREIGN_DOMAIN):
        example.url = f"example.{random.choice(_DOMAINS)}"
    return example
