"""A document's text: as it stands, or with its garbling undone."""

import html
import json
import re

from hanenc_core.encodings import decode_as
from hanenc_core.registry import BY_NAME, ENCODINGS, Scheme
from hanenc_core.results import BytesLike, ContentType, Url
from hanenc_core.scan._compiled import Model, analyze, find_damage, undo
from hanenc_core.scan.layout import CESU_8, EUC_JP, GBK_AS_UTF8, LOST_TAIL, MIXED, UNDECODABLE

Damage = tuple[int, int, int, int, int, int]
"""Start, end, kind, channel, encoding and escape, as `find_damage` gives them."""

BYTE_ORDER_MARK = "\ufeff"
MOST_ROUNDS = 5  # each round takes off one layer of misreading
# GBK bytes that happen to be valid UTF-8: letters of other alphabets, and lone characters between two losses.
_DEBRIS = re.compile("[\x80-\u07ff]|(?<=[\ufffd\x80-\u07ff])[^\x00-\x7f](?=[\ufffd\x80-\u07ff])")
# Browsers show these as Windows has them, but programs that write EUC-JP mean the characters of JIS X 0208.
_JIS_FORMS = str.maketrans("～∥－￠￡￢", "〜‖−¢£¬")
_GAP = "\ufffd".encode()
_SURROGATES = re.compile(rb"(?:\xed[\xa0-\xbf][\x80-\xbf])+")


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
    earlier: list[Damage] = []
    if isinstance(data, str):
        text = data
    else:  # only this round sees undecodable bytes
        verdict, damage = find_damage(data, content_type, url, model)
        encoding = verdict.encoding or "UTF-8"
        earlier = damage if is_sliceable(encoding) else []
        text = mended(bytes(data), encoding, earlier, model).removeprefix(BYTE_ORDER_MARK)
        if not damage:
            return text
    for _ in range(MOST_ROUNDS):
        # A cause that one round was sure of is looked for all through the text in the next.
        causes = dict.fromkeys(channel for _, _, kind, channel, _, _ in earlier if channel >= 0 and kind != MIXED)
        raw, (_, damage) = text.encode("utf-8", "surrogatepass"), find_damage(text, content_type, url, model, causes)
        if earlier:  # what an earlier round left beside its gaps is in pieces, which may pass for other text
            damage = [part for part in damage if part[3] < 0 or _GAP not in raw[max(part[0] - 3, 0) : part[1] + 3]]
        repaired = mended(raw, "UTF-8", damage, model) if damage else text
        if repaired == text:
            break
        text, earlier = repaired, earlier + damage
    return text


def is_sliceable(encoding: str) -> bool:
    """Whether a passage can be mended from its bytes alone, which is not so in a wide or stateful encoding."""
    return BY_NAME[encoding].scheme not in (Scheme.UTF16, Scheme.UTF32, Scheme.SEVEN_BIT)


def mended(data: bytes, encoding: str, damage: list[Damage], model: Model | None) -> str:
    """The text with one layer taken off each damaged passage."""
    pieces: list[str] = []
    done = 0
    for start, end, kind, channel, read_in, escape in damage:
        if channel >= 0:
            passage = _spelt(undo(data[start:end], read_in, escape, channel, model), data[start:end], chr(escape))
            if channel & 0xFF == EUC_JP and kind != MIXED:
                passage = passage.translate(_JIS_FORMS)
        elif kind in (CESU_8, UNDECODABLE) and _SURROGATES.fullmatch(data, start, end):
            halves = data[start:end].decode("utf-8", "surrogatepass")
            passage = halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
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


def _spelt(passage: str, original: bytes, escape: str) -> str:
    """So that the document's syntax stays valid."""
    if escape == "\\":
        return re.sub(
            r'["\\\0-\x1f]',
            lambda char: char[0] if char[0] == "\t" and b"\t" in original else json.dumps(char[0])[1:-1],
            passage,
        )
    if escape == "&" and not re.search(b"[&<\"']", original):  # else they are spelt as they were
        return html.escape(passage)
    return passage
