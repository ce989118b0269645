"""What a caller says about a document besides its bytes: the Content-Type header and the URL."""

from typing import Any, Final

import cython

from hanenc_core.content_type import media_type
from hanenc_core.results import ContentType, Url
from hanenc_core.scan.layout import LANES, NO_ENCODING, UNSNIFFED
from hanenc_core.scan.model.tables import Model, encoding_in
from hanenc_core.scan.syntax.labels import label_key

# A crawl repeats a few header values, so they are parsed once. These bound the memory that takes.
MOST_HEADERS: Final = 1024
LONGEST_HEADER: Final = 200
LONGEST_AUTHORITY: Final = 1024

Header: Any = cython.struct(syntax=cython.int, encoding=cython.int)

_parsed_headers = cython.declare(dict, {})
_no_domain = cython.declare(cython.uchar[LANES])


@cython.cfunc
@cython.exceptval(check=True)
def header_of(model: Model, content_type: ContentType) -> Header:
    if not content_type:
        return Header(UNSNIFFED, NO_ENCODING)
    parsed = _parsed_headers.get(content_type)
    if parsed is None:
        found = media_type(content_type)
        parsed = found.syntax, label_key(found.charset.encode("ascii", "ignore"))
        if len(_parsed_headers) == MOST_HEADERS:
            _parsed_headers.clear()
        if len(content_type) <= LONGEST_HEADER:
            _parsed_headers[content_type] = parsed
    syntax: cython.int
    label: cython.uint
    syntax, label = parsed
    return Header(syntax, encoding_in(model.labels.get(label)))


@cython.cfunc
@cython.exceptval(check=True)
def domain_of(model: Model, url: Url) -> cython.p_const_uchar:
    """What each lane costs under the URL's top-level domain. It is valid for as long as the model is."""
    if url is None:
        return _no_domain
    costs = model.domains.get(top_level_domain(url))
    if costs is None:
        return _no_domain
    return cython.cast(cython.p_const_uchar, cython.cast(cython.p_char, costs))


@cython.cfunc
def top_level_domain(url: str) -> str:
    """Of a URL, or of a bare host name. Much quicker than `urlsplit`, which would cost more than most verdicts."""
    size: cython.Py_ssize_t = min(len(url), LONGEST_AUTHORITY)
    slashes: cython.Py_ssize_t = url.find("//", 0, size)
    at: cython.Py_ssize_t = slashes + 2 if slashes == 0 or (slashes > 0 and url[slashes - 1] == ":") else 0
    start: cython.Py_ssize_t = 0
    end: cython.Py_ssize_t = 0
    is_in_port: cython.bint = False
    while at < size and url[at] not in "/?#\\":
        if url[at] == "@":
            start, end, is_in_port = 0, 0, False
        elif url[at] == ":":
            is_in_port = True
        elif url[at] not in ". " and not is_in_port:
            start, end = at if at and url[at - 1] == "." else start, at + 1
        at += 1
    return url[start:end].lower() if start else ""
