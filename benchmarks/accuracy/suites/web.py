"""Pages, labels and addresses."""

import codecs
from collections.abc import Iterator
from itertools import chain
from random import Random

from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.charsets import same_text
from benchmarks.accuracy.corpus import Corpus, pick, runs
from benchmarks.accuracy.languages import (
    CJK,
    CJK_PAIRS,
    LANGUAGES,
    RARE_PAIRS,
    SINGLE_BYTE_PAIRS,
    in_legacy,
    in_utf8,
)
from benchmarks.accuracy.pages import meta_tag, page
from benchmarks.accuracy.suites import prose

_PAGE_PAIRS = CJK_PAIRS + SINGLE_BYTE_PAIRS + in_utf8(("de", "fr", "pl", "vi", "ru", "ar", "hi", "th"))
# What servers and templates say by default, and what a browser takes it for.
_DEFAULT_LABELS = {
    "utf-8": "UTF-8",
    "iso-8859-1": "windows-1252",
    "gb2312": "gb18030",
    "big5": "Big5",
    "shift_jis": "Shift_JIS",
    "windows-1251": "windows-1251",
}
_USUAL_LABELS = {
    "gb18030": ("gb2312", "GBK", "gb18030"),
    "windows-1252": ("windows-1252", "ISO-8859-1"),
    "windows-1254": ("windows-1254", "ISO-8859-9"),
    "windows-874": ("windows-874", "TIS-620"),
    "EUC-KR": ("euc-kr", "ks_c_5601-1987"),
}


def pages(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in _PAGE_PAIRS:
        texts = [page(corpus, language, encoding, random) for _ in range(_page_count(language))]
        yield from written(texts, language, encoding)


def truly_labelled_pages(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in _PAGE_PAIRS:
        for _ in range(_page_count(language)):
            yield from _labelled_page(corpus, language, encoding, _true_label(encoding, random), random)


def falsely_labelled_pages(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in _PAGE_PAIRS:
        for _ in range(_page_count(language)):
            label = random.choice(list(_DEFAULT_LABELS))
            for case in _labelled_page(corpus, language, encoding, label, random):
                if not same_text(case.data, _DEFAULT_LABELS[label], encoding):
                    yield case._replace(mislabelled=True)


def truly_labelled_typeset(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in chain(prose.typeset_sentences(corpus, random), prose.typeset_paragraphs(corpus, random)):
        yield _with_true_label(case, random)


def truly_labelled_sentences(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in prose.sentences(CJK_PAIRS + SINGLE_BYTE_PAIRS + RARE_PAIRS, 80, corpus, random):
        yield _with_true_label(case, random)
    for language, encoding in CJK_PAIRS:
        for case in written(pick(runs(corpus.messages(language), language, 2), 200, random), language, encoding):
            yield _with_true_label(case, random)


def false_marks(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in prose.paragraphs(in_legacy(CJK), 50, corpus, random):
        yield case._replace(data=codecs.BOM_UTF8 + case.data, mislabelled=True)


def cesu8(corpus: Corpus, random: Random) -> Iterator[Case]:
    """Java and some databases write each half of a surrogate pair as three bytes."""
    for language in (*CJK, "en", "fr", "ru"):
        for text in pick(corpus.messages(language), 150, random):
            faces = "".join("\ud83d" + chr(random.randint(0xDE00, 0xDE4F)) for _ in range(random.randint(1, 4)))
            data = f"{text} {faces}".encode("utf-8", "surrogatepass")
            yield Case(data, language, "UTF-8", "text/plain; charset=utf-8")


def fitting_domains(corpus: Corpus, random: Random) -> Iterator[Case]:
    for language, encoding in CJK_PAIRS + SINGLE_BYTE_PAIRS:
        if language in CJK:
            texts = pick(runs(corpus.messages(language), language, 2), 500, random)
        else:
            texts = pick(
                [text for text in corpus.messages(language) if len(text) < 30 and not text.isascii()], 80, random
            )
        # Traditional characters in GBK are written on the mainland.
        domain = "cn" if encoding == "gb18030" else LANGUAGES[language].domain
        yield from (case._replace(url=_address(domain)) for case in written(texts, language, encoding))


def misleading_domains(corpus: Corpus, random: Random) -> Iterator[Case]:
    for case in prose.paragraphs(CJK_PAIRS + SINGLE_BYTE_PAIRS, 40, corpus, random):
        abroad = [it.domain for it in LANGUAGES.values() if it.encodings and case.encoding not in it.encodings]
        yield case._replace(url=_address(random.choice(abroad)))


def _page_count(language: str) -> int:
    return 60 if language in CJK else 15


def _address(domain: str) -> str:
    return f"https://www.example.{domain}/news/1.html"


def _true_label(encoding: str, random: Random) -> str:
    return random.choice(_USUAL_LABELS.get(encoding, (encoding,)))


def _with_true_label(case: Case, random: Random) -> Case:
    label = _true_label(case.encoding or "", random)
    if random.random() < 0.5:
        return case._replace(content_type=f"text/plain; charset={label}")
    return case._replace(data=f"<html><head>{meta_tag(label, random)}</head><body><p>".encode() + case.data)


def _labelled_page(corpus: Corpus, language: str, encoding: str, label: str, random: Random) -> Iterator[Case]:
    in_header = random.random() < 0.5
    text = page(corpus, language, encoding, random, "" if in_header else meta_tag(label, random))
    for case in written([text], language, encoding):
        yield case._replace(content_type=f"text/html; charset={label}" if in_header else "text/html")
