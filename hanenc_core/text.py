"""A document's text: as it stands, or with its garbling undone."""

import re

from hanenc_core.encodings import decode_as
from hanenc_core.registry import BY_NAME, ENCODINGS, Scheme
from hanenc_core.results import BytesLike, ContentType, Url
from hanenc_core.scan._compiled import Model, analyze, find_damage, undo
from hanenc_core.scan.layout import GBK_AS_UTF8, LOST_TAIL, MIXED

Damage = tuple[int, int, int, int, int, int]
"""Start, end, kind, misreading, encoding and escape, as `find_damage` gives them."""

BYTE_ORDER_MARK = "\ufeff"
MOST_ROUNDS = 5  # each round takes off one layer of misreading
# GBK bytes that happen to be valid UTF-8: letters of other alphabets, and lone characters between two losses.
_DEBRIS = re.compile("[\x80-\u07ff]|(?<=[\ufffd\x80-\u07ff])[^\x00-\x7f](?=[\ufffd\x80-\u07ff])")
_ESCAPED = re.compile(r"\\u[0-9a-fA-F]{4}")


def decode(data: BytesLike, content_type: ContentType = None, *, url: Url = None, model: Model | None = None) -> str:
    """The text in `analyze`'s encoding, as a browser decodes it, without a byte order mark.

    Binary data has no encoding, and is read as UTF-8 with U+FFFD for what is not.
    """
    encoding = analyze(data, content_type, url=url, model=model).encoding
    return decode_as(bytes(data), encoding or "UTF-8").removeprefix(BYTE_ORDER_MARK)


def repair(
    data: BytesLike | str, content_type: ContentType = None, *, url: Url = None, model: Model | None = None
) -> str:
    """The text with reversible garbling and mixed encodings undone. U+FFFD marks what was lost."""
    text, is_done = (data, False) if isinstance(data, str) else _repair_bytes(data, content_type, url, model)
    for _ in range(0 if is_done else MOST_ROUNDS):
        _, damage = find_damage(text, content_type, url, model)
        repaired = mended(text.encode("utf-8", "surrogatepass"), "UTF-8", damage, model) if damage else text
        if repaired == text:
            break
        text = repaired
    return text


def _repair_bytes(data: BytesLike, content_type: ContentType, url: Url, model: Model | None) -> tuple[str, bool]:
    """The first round, which alone sees undecodable bytes, and whether it found the document clean."""
    verdict, damage = find_damage(data, content_type, url, model)
    encoding = verdict.encoding or "UTF-8"
    now = damage if is_sliceable(encoding) else []  # the later rounds mend the others
    return mended(bytes(data), encoding, now, model).removeprefix(BYTE_ORDER_MARK), not damage


def is_sliceable(encoding: str) -> bool:
    """Whether a passage can be mended from its bytes alone, which is not so in a wide or stateful encoding."""
    return BY_NAME[encoding].scheme not in (Scheme.UTF16, Scheme.UTF32, Scheme.SEVEN_BIT)


def mended(data: bytes, encoding: str, damage: list[Damage], model: Model | None) -> str:
    """The text with one layer taken off each damaged passage."""
    pieces: list[str] = []
    done = 0
    for start, end, kind, misreading, read_in, escape in damage:
        if misreading >= 0:
            passage = undo(data[start:end], read_in, escape, misreading, model)
            if escape == ord("\\") and "\\" in passage + _ESCAPED.sub("", decode_as(data[start:end], encoding)):
                continue  # the JSON might not stay valid
        elif kind == MIXED:
            passage = decode_as(data[start:end], ENCODINGS[read_in].name)
        elif kind == LOST_TAIL:
            passage = decode_as(data[start:end], encoding).rstrip("?\ufffd") + "\ufffd"
        elif kind == GBK_AS_UTF8:
            passage = _DEBRIS.sub("\ufffd", decode_as(data[start:end], encoding))
        else:
            continue
        pieces += decode_as(data[done:start], encoding), passage
        done = end
    return "".join([*pieces, decode_as(data[done:], encoding)])
