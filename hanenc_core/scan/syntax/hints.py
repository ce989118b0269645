"""What a caller says about a document besides its bytes: the Content-Type header and the URL."""

from typing import Any, Final

import cython

from hanenc_core.content_type import media_type
from hanenc_core.results import ContentType, Url
from hanenc_core.scan.bytes.ascii import find_byte
from hanenc_core.scan.layout import LANES, NO_ENCODING, UNSNIFFED
from hanenc_core.scan.model.tables import Model, domain_key, encoding_in
from hanenc_core.scan.native import native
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
    if url is None:
        return _no_domain
    spelt: bytes = url[:LONGEST_AUTHORITY].encode("utf-8", "replace")
    return domain_in(model, spelt, len(spelt))


@native
def domain_in(model: Model, url: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.p_const_uchar:
    """What each lane costs under the top-level domain of a URL or a bare host name, for as long as the model lives."""
    size = min(size, LONGEST_AUTHORITY)
    slash: cython.Py_ssize_t = find_byte(url, 0, size, ord("/")) if size else 0
    has_scheme: cython.bint = (
        slash + 1 < size and url[slash + 1] == ord("/") and (not slash or url[slash - 1] == ord(":"))
    )
    at: cython.Py_ssize_t = slash + 2 if has_scheme else 0
    start: cython.Py_ssize_t = 0
    end: cython.Py_ssize_t = 0
    is_in_port: cython.bint = False
    while at < size and url[at] not in b"/?#\\":
        if url[at] == ord("@"):
            start, end, is_in_port = 0, 0, False
        elif url[at] == ord(":"):
            is_in_port = True
        elif url[at] not in b". " and not is_in_port:
            start, end = at if at and url[at - 1] == ord(".") else start, at + 1
        at += 1
    number: cython.uint = model.domains.get(domain_key(url + start, end - start)) if start else 0
    return model.domain_costs + (number - 1) * LANES if number else _no_domain
