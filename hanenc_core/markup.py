"""HTML and XML that is already decoded: its charset declarations, and its visible text."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turbohtml import Token

# What may hold a look-alike of a meta tag is matched too, and so passed over. Each part also ends with the text, which
# keeps the time linear. turbohtml's rewriter is no use here: it changes line ends, and drops a cut last tag.
_PARTS = r"""(?isx)
    <!--(?:-?>|.*?(?:-->|\Z))
  | <!\[CDATA\[.*?(?:]]>|\Z)
  | <(?P<raw>script|style|textarea|xmp)(?=[\s>])[^>]*+(?<!/)>.*?(?:</(?P=raw)|\Z)
  | <(?P<name>\??[a-z][^\s/>]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)(?:>|\Z)
"""
_ATTRIBUTE = r"""([^\s/=]++)(?:\s*+=\s*+("[^"]*"|'[^']*'|\S*))?"""
_LABEL = r"""\s*=[\s"']*+([^\s"';/>?]+)"""
_JSON = re.compile(r'\s*[\[{][\s\[{]*"')
_LONGEST_TAG = 4096
_LINE_BREAK = re.compile(r"(?<!\s)\s*?[\n-\r\x1c-\x1e\x85\u2028\u2029]\s*")  # those of `str.splitlines`
# XML's own ways, in which an HTML tokenizer would see a comment, or a script that never ends.
_NO_TEXT = re.compile(r"(?i)<!\[CDATA\[|]]>|<(?:script|style|iframe|noscript|template|textarea|title)\b[^<>]*+(?<=/)>")
_INLINE = frozenset(
    {"a", "b", "big", "code", "em", "font", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u"}
)
_HIDING = frozenset({"script", "style", "template", "noscript", "iframe", "rt", "rp"})


def is_markup(text: str, is_called_so: bool = False) -> bool:
    """Whether it opens as a page or a feed does. Prose and programs that only quote tags don't.

    If its type or name says so, that is enough, unless it is JSON: many servers call everything HTML.
    """
    if is_called_so and not _JSON.match(text):
        return True
    return bool(re.match(r"\s*<(?:[?!%]|[A-Za-z][\w:.-]*[\s/>])", text, re.ASCII))


def declarations(text: str) -> Iterator[tuple[slice, slice]]:
    """Where each XML declaration or meta tag that names a charset stands, and where its label does."""
    mentions = re.compile("charset|encoding", re.IGNORECASE).search
    last = max((opening.start() for opening in re.finditer(r"<(?i:meta|\?xml)", text)), default=-1)
    for tag in takewhile(lambda tag: tag.start() <= last, re.finditer(_PARTS, text)):
        name = (tag["name"] or "").lower()
        if name not in ("meta", "?xml") or not mentions(tag[0]):
            continue
        attributes = {
            found[1].lower(): found for found in re.compile(_ATTRIBUTE).finditer(text, *tag.span("attributes"))
        }
        is_header = "http-equiv" in attributes and "content-type" in attributes["http-equiv"][0].lower()
        key = "encoding" if name == "?xml" else "charset"
        # In a header's tag the label may stand anywhere, as authors often get its quotes wrong.
        holder = tag if is_header else attributes.get(key)
        for label in re.compile(key + _LABEL, re.IGNORECASE).finditer(text, *holder.span()) if holder else ():
            yield slice(*tag.span()), slice(*label.span(1))


def declaring_utf8(text: str) -> str:
    """With each declaration naming UTF-8, and every other character as it was."""
    pieces, done = [], 0
    for _, label in declarations(text):
        if text[label].lower() != "utf-8":
            pieces += [text[done : label.start], "utf-8"]
            done = label.stop
    return "".join([*pieces, text[done:]])


def declaring_utf8_in(pieces: Iterable[str]) -> Iterator[str]:
    """The same for a page that comes in pieces. A tag in a comment or a script that a cut divides may change too."""
    return map(declaring_utf8, _cut_before_tags(pieces))


def visible_text(markup: str) -> str:
    """The title and the text that a reader sees, a line for each block."""
    return "".join(visible_text_in([markup]))


def visible_text_in(pieces: Iterable[str]) -> Iterator[str]:
    """The same for a page that comes in pieces."""
    has_begun, blank = False, ""
    for piece in _shown(_cut_before_tags(pieces)):
        text = _LINE_BREAK.sub("\n", blank + piece)
        inked = text.rstrip() if has_begun else text.strip()
        blank = text[len(text.rstrip()) :][:_LONGEST_TAG]
        has_begun |= bool(inked)
        yield inked


def _shown(pieces: Iterable[str]) -> Iterator[str]:
    from turbohtml import TokenType  # slow to import

    hidden_by = None
    for tokens in _tokens(pieces):
        shown = []
        for token in tokens:
            if (tag := token.tag) is None:
                if not hidden_by and token.type is TokenType.TEXT:
                    shown.append(token.data or "")
            elif hidden_by:  # an end tag may be left out, but not around raw text, which holds no tags
                hidden_by = None if tag == hidden_by or hidden_by in ("rt", "rp") else hidden_by
            elif tag in _HIDING and token.type is TokenType.START_TAG:
                hidden_by = tag
            elif tag not in _INLINE and tag != "ruby":
                shown.append("\n")
        yield "".join(shown)


def _tokens(pieces: Iterable[str]) -> Iterator[list[Token]]:
    """The tokenizer holds a token until it ends, so one that outlasts a whole piece is ended and opened again."""
    from turbohtml import Tokenizer, TokenType

    tokenizer, opened = Tokenizer(capture_attributes=False), ""
    for piece in pieces:
        tokens = list(tokenizer.feed(_NO_TEXT.sub("", piece)))
        if tokens:
            opened = f"<{tokens[-1].tag}>" if tokens[-1].type is TokenType.START_TAG else ""
        elif len(piece) > _LONGEST_TAG:
            tokens = list(tokenizer.close())
            tokenizer.reset()
            is_comment = tokens and tokens[-1].type is TokenType.COMMENT
            list(tokenizer.feed("<!--" if is_comment else opened if tokens else "<br a="))
        yield tokens
    yield list(tokenizer.close())


def _cut_before_tags(pieces: Iterable[str]) -> Iterator[str]:
    """So that no tag or reference of ordinary length is divided."""
    held = ""
    for piece in pieces:
        if held:
            near_end = max(len(held) - _LONGEST_TAG, 0)
            cut = next((at for mark in "<&" if (at := held.rfind(mark, near_end)) >= 0), len(held))
            yield held[:cut]
            held = held[cut:]
        held += piece
    yield held
