"""HTML and XML that is already decoded: its charset declarations, and its visible text."""

import re
from collections.abc import Iterator
from itertools import takewhile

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
_INLINE = frozenset(
    {"a", "b", "big", "code", "em", "font", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u"}
)
_HIDING = frozenset({"script", "style", "template", "noscript", "iframe", "rt", "rp"})


def is_markup(text: str) -> bool:
    """Whether it opens as a page or a feed does. Prose and programs that only quote tags don't."""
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


def visible_text(markup: str) -> str:
    """The title and the text that a reader sees, a line for each block."""
    from turbohtml import TokenType, tokenize  # slow to import

    pieces, hidden_by = [], None
    for token in tokenize(markup.replace("<![CDATA[", "").replace("]]>", ""), capture_attributes=False):
        if (tag := token.tag) is None:
            if not hidden_by and token.type is TokenType.TEXT:
                pieces.append(token.data or "")
        elif hidden_by:  # an end tag may be left out, but not around raw text, which holds no tags
            hidden_by = None if tag == hidden_by or hidden_by in ("rt", "rp") else hidden_by
        elif tag in _HIDING and token.type is TokenType.START_TAG:
            hidden_by = tag
        elif tag not in _INLINE and tag != "ruby":
            pieces.append("\n")
    return "\n".join(filter(None, map(str.strip, "".join(pieces).splitlines())))
