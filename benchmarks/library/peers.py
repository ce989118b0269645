"""The other detectors, and the fastest stack of libraries that does `analyze`'s job."""

from collections.abc import Callable

import cchardet
import chardet
import chardetng_py
import charset_normalizer
import ftfy.badness
import pycld2
from resiliparse.parse.encoding import detect_encoding
from turbohtml import detect as turbohtml

Tool = Callable[[bytes], object]

DETECTORS: dict[str, Tool] = {
    "chardet": lambda data: chardet.detect(data),
    "charset-normalizer": lambda data: charset_normalizer.detect(data),
    "cchardet": lambda data: cchardet.detect(data),
    "chardetng": lambda data: chardetng_py.detect(data, allow_utf8=True),
    "resiliparse": lambda data: detect_encoding(data),
    "turbohtml": lambda data: turbohtml.detect(data),
}


def _stack(data: bytes) -> object:
    text = data.decode(turbohtml.detect(data).codec or "utf-8", "replace")
    try:
        language = pycld2.detect(text.encode())
    except pycld2.error:  # it refuses control characters
        language = None
    return language, ftfy.badness.is_bad(text)


ANALYZERS: dict[str, Tool] = {"turbohtml + CLD2 + ftfy": _stack}
