"""Names under which Python and its libraries decode a document as `decode` does.

Python's own codec is used where it gives the same text. Elsewhere the name is one that is registered
here. lxml passes a name to iconv and not to Python, so each is also one of iconv's.
"""

import codecs
from encodings import normalize_encoding
from encodings.aliases import aliases
from functools import partial
from typing import Any

from hanenc_core.encodings import decode_as, incremental_decoder
from hanenc_core.registry import BY_NAME, CODEC_ALIASES, REGISTERED_CODECS

# These are the exception: BeautifulSoup follows the mark only if lxml refuses the name.
_WITH_MARK = {"UTF-8": "utf-8-sig", "UTF-16": "utf_16", "UTF-32": "utf_32"}


def codec_for_any(encoding: str | None, stage: str) -> str | None:
    """The one that is right whatever the document holds."""
    if encoding is None:
        return None
    if stage == "bom":
        return _WITH_MARK[encoding[: len("UTF-16")]]
    return REGISTERED_CODECS.get(encoding) or CODEC_ALIASES.get(encoding) or BY_NAME[encoding].codec


def _search(name: str) -> codecs.CodecInfo | None:
    for encoding, codec in REGISTERED_CODECS.items():
        if _plain(codec) == _plain(name):
            python = codecs.lookup(BY_NAME[encoding].codec)
            return codecs.CodecInfo(
                python.encode,
                partial(_decode, encoding),
                incrementalencoder=python.incrementalencoder,
                incrementaldecoder=partial(_new_decoder, encoding),
                streamwriter=python.streamwriter,
                name=codec,
            )
    return None


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _decode(encoding: str, data: Any, errors: str = "strict") -> tuple[str, int]:
    return decode_as(data, encoding), len(data)


def _new_decoder(encoding: str, errors: str = "strict") -> codecs.IncrementalDecoder:
    return incremental_decoder(encoding)


# Python 3.15 gives some of these names to its narrower codecs, and iconv has no other for Windows' GBK.
for _name in REGISTERED_CODECS.values():
    aliases.pop(normalize_encoding(_name), None)
codecs.register(_search)
