"""Any language read in any encoding, with no U+FFFD to give it away."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from random import Random

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.charsets import encode, new_characters
from benchmarks.accuracy.corpus import Corpus
from benchmarks.accuracy.languages import CJK_PAIRS, SINGLE_BYTE_PAIRS, in_utf8
from benchmarks.accuracy.suites import prose
from hanenc_core.encodings import decode_as

# Python's codecs. The builder makes garbage with the first group only. The registry lists the second too, so that
# repair can undo them. The third is unknown to both.
LEARNED = (
    *(
        "utf-8",
        "utf-16-le",
        "gb18030",
        "big5hkscs",
        "cp932",
        "euc_jp",
        "cp949",
        "latin-1",
        "cp1250",
        "cp1251",
        "cp1252",
    ),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "iso8859-2", "koi8-r", "cp866", "cp437", "mac_roman"),
)
LISTED = ("iso8859-4", "iso8859-5", "iso8859-7", "iso8859-13", "koi8-u", "mac_cyrillic", "cp852", "ptcp154")
UNKNOWN = ("cp737", "cp775", "cp855", "cp857", "cp862", "mac_greek", "mac_latin2", "hp_roman8", "koi8_t", "johab")

_PAIRS = CJK_PAIRS + SINGLE_BYTE_PAIRS + in_utf8(("de", "fr", "pl", "vi", "ru", "el", "ar", "hi", "th"))
_LEAST_WRONG = 6  # characters; fewer may be too little evidence for anyone
_ALTERATIONS: dict[str, Callable[[str], str]] = {
    "stripped": lambda text: re.sub("[\x80-\x9f]", "", text),
    "tidied": lambda text: " ".join(text.split()),
    "NFKC": lambda text: unicodedata.normalize("NFKC", text),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "lower": str.lower,
}


def misread(readers: Sequence[str], corpus: Corpus, random: Random) -> Iterator[Case]:
    """`original` is set even where bytes were lost."""
    for case, _ in _misread(readers, corpus, random):
        yield case


def reversible(corpus: Corpus, random: Random) -> Iterator[Case]:
    return (case for case, is_whole in _misread(LEARNED + LISTED, corpus, random) if is_whole)


def altered(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in misread(("latin-1", "cp1252", "gb18030", "cp932"), corpus, random):
        name = random.choice(list(_ALTERATIONS))
        text = _ALTERATIONS[name](case.data.decode())
        if text.encode() != case.data and new_characters(text, case.original or "") >= _LEAST_WRONG:
            yield case._replace(data=text.encode(), kind=name)


def escaped(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in misread(("cp1252", "gb18030"), corpus, random):
        text = case.data.decode()
        if random.random() < 0.5:
            yield case._replace(data=json.dumps({"text": text}).encode(), kind="JSON")
        else:
            yield case._replace(data=f"<p>{text.replace('<', '')}".encode("ascii", "xmlcharrefreplace"), kind="HTML")


def sparse(corpus: Corpus, random: Random) -> Iterator[Case]:
    """English in which only a few typographic marks were misread."""
    for case in prose.typeset_paragraphs(corpus, random):
        read = random.choice(("cp1252", "cp1251", "cp437", "gb18030", "cp932", "cp949"))
        text = case.data.decode("cp1252").encode().decode(read, "ignore")
        if case.language == "en" and len(re.findall(r"[^\0-\x7f]+", text)) >= 3:
            yield Case(text.encode(), "en", "UTF-8", kind=read)


def _misread(readers: Sequence[str], corpus: Corpus, random: Random) -> Iterator[tuple[Case, bool]]:
    for language, encoding in _PAIRS:
        for text in corpus.lines(language, encoding, 120, random):
            data, read = encode(text, encoding) or b"", random.choice(readers)
            text = decode_as(data, encoding)  # some code pages spell a letter in their own way
            reading = data.decode(read, "replace").replace("\ufffd", random.choice(("", "?")))
            if new_characters(reading, text) >= _LEAST_WRONG:
                case = Case(reading.encode(), language, "UTF-8", original=text, kind=f"as {read}")
                yield case, reading.encode(read, "ignore") == data
