"""A document's text: as it stands, or with its garbling undone."""

import re

from hanenc_core.encodings import ENCODINGS, NUMBERS, decode_as
from hanenc_core.results import BytesLike
from hanenc_core.scan._compiled import Model, analyze, find_damage, undo
from hanenc_core.scan.layout import GBK_AS_UTF8, HZ, LOST_TAIL, MIXED, UTF16LE

BYTE_ORDER_MARK = "\ufeff"
MOST_ROUNDS = 5  # each round takes off one layer of misreading
_DEBRIS = re.compile("[\x80-\u07ff]")


def decode(data: BytesLike, content_type: str | None = None, *, model: Model | None = None) -> str:
    """The text in `analyze`'s encoding, as a browser decodes it, without a byte order mark.

    Binary data has no encoding, and is read as UTF-8 with U+FFFD for what is not.
    """
    encoding = analyze(data, content_type, model=model).encoding
    return decode_as(bytes(data), encoding or "UTF-8").removeprefix(BYTE_ORDER_MARK)


def repair(data: BytesLike | str, content_type: str | None = None, *, model: Model | None = None) -> str:
    """The text with reversible garbling and mixed encodings undone. U+FFFD marks what was lost."""
    text, is_done = (data, False) if isinstance(data, str) else _repair_bytes(data, content_type, model)
    for _ in range(0 if is_done else MOST_ROUNDS):
        _, damage = find_damage(text, None, model)
        repaired = _mended(text.encode("utf-8", "surrogatepass"), "UTF-8", damage, model) if damage else text
        if repaired == text:
            break
        text = repaired
    return text


def _repair_bytes(data: BytesLike, content_type: str | None, model: Model | None) -> tuple[str, bool]:
    """The first round, which alone sees undecodable bytes, and whether it found the document clean."""
    verdict, damage = find_damage(data, content_type, model)
    encoding = verdict.encoding or "UTF-8"
    # A slice of a wide or stateful encoding can't be decoded alone; the later rounds mend those.
    sliceable = not UTF16LE <= NUMBERS[encoding] <= HZ
    return _mended(bytes(data), encoding, damage if sliceable else [], model).removeprefix(BYTE_ORDER_MARK), not damage


def _mended(data: bytes, encoding: str, damage: list[tuple[int, int, int, int, int]], model: Model | None) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, kind, misreading, read_in in damage:
        if misreading >= 0:
            mended = undo(data[start:end], read_in, misreading, model)
        elif kind == MIXED:
            mended = decode_as(data[start:end], ENCODINGS[read_in].name)
        elif kind == LOST_TAIL:
            mended = decode_as(data[start:end], encoding).rstrip("?\ufffd") + "\ufffd"
        elif kind == GBK_AS_UTF8:
            mended = _DEBRIS.sub("\ufffd", decode_as(data[start:end], encoding))
        else:
            continue
        pieces += decode_as(data[done:start], encoding), mended
        done = end
    return "".join([*pieces, decode_as(data[done:], encoding)])
