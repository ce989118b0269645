"""Builds web pages from the wheels' real templates, styles and scripts, filled with text in one language."""

import html
import re
from functools import cache
from random import Random

from benchmarks.accuracy.corpus import Corpus

_SLOT = "\0"
_TRANSLATED = re.compile(r"\{%\s*blocktrans.*?endblocktrans\w*\s*%\}|\{%\s*trans.*?%\}", re.DOTALL)
_TEMPLATE_SYNTAX = re.compile(r"\{%\s*comment.*?endcomment\s*%\}|\{%.*?%\}|\{\{.*?\}\}|\{#.*?#\}", re.DOTALL)
# Without their template logic, these could be left open or declare an encoding.
_UNSAFE = re.compile(r"<(?:script|style|meta|html|head|body|title|textarea|template|[!?])|charset", re.IGNORECASE)


def page(corpus: Corpus, language: str, encoding: str, random: Random, meta: str = "") -> str:
    def sentence() -> str:
        return html.escape(random.choice(corpus.sentences(language, encoding)))

    head = f"{meta}<title>{sentence()}</title>\n<style>{random.choice(_assets(corpus, '.css'))}</style>"
    fragments = random.sample(_fragments(corpus), 3)
    body = [re.sub(_SLOT, lambda _: sentence(), fragment) for fragment in fragments]
    body += [f"<p>{sentence()} {sentence()}</p>" for _ in range(random.randint(2, 8))]
    random.shuffle(body)
    body.append(f"<script>{random.choice(_assets(corpus, '.js'))}</script>")
    return "\n".join(["<!DOCTYPE html>\n<html>\n<head>", head, "</head>\n<body>", *body, "</body>\n</html>\n"])


def meta_tag(label: str, random: Random) -> str:
    return random.choice(
        (f'<meta charset="{label}">', f'<meta http-equiv="Content-Type" content="text/html; charset={label}">')
    )


@cache
def _fragments(corpus: Corpus) -> list[str]:
    """Markup with slots where its text was. Those with English of their own would blur the page's language."""
    fragments = []
    for _, data in corpus.files(".html"):
        if data.isascii() and 300 < len(data) < 6000:
            markup = _TEMPLATE_SYNTAX.sub("", _TRANSLATED.sub(_SLOT, data.decode()))
            has_words = re.search("[A-Za-z<>]", re.sub(r"<[^<>]*>|&\w+;", "", markup))
            if "<" in markup and not has_words and not _UNSAFE.search(markup):
                fragments.append(markup)
    return fragments


@cache
def _assets(corpus: Corpus, suffix: str) -> list[str]:
    texts = (data.decode() for _, data in corpus.files(suffix) if data.isascii() and 200 < len(data) < 12_000)
    return [text for text in texts if not _UNSAFE.search(text) and "</s" not in text and "\\u" not in text]
