"""A judged document's text in the form that the text topic wants, and the headers that hold for it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, get_args

from consumer.documents.headers import TEXT_FORM
from consumer.documents.judge import MAX_TYPE
from consumer.documents.spool import Reel
from consumer.documents.steps import Steps
from consumer.settings import TextForm
from hanenc_core.content_type import media_type
from hanenc_core.crawl.headers import CHUNK_INDEX, CHUNK_LAST, CONTENT_ENCODING, CONTENT_TYPE, Header
from hanenc_core.encodings import BYTE_ORDER_MARK
from hanenc_core.markup import declaring_utf8_in, is_markup, visible_text_in
from hanenc_core.transcript import Transcript, regrouped

_FORMS = get_args(TextForm)  # each includes the work of those before it
_PIECE = 128 << 10  # characters
_ROUND_MEMORY = 1 << 20  # the ends of a few reels
# These describe the bytes that came, or are written anew.
_OUTDATED = frozenset(
    (
        *(CONTENT_TYPE, CONTENT_ENCODING, CHUNK_INDEX, CHUNK_LAST, "content-length", "content-range"),
        *("transfer-encoding", "content-md5", "content-digest", "repr-digest", "digest"),
    )
)
_CSS_CHARSET = re.compile(r'\A@charset "[^"]*";')
_media_type = lru_cache(256)(media_type)  # a crawl repeats a few values
_MAX_HEADER_BYTES = 64 << 10
_HEADER_OVERHEAD = 100  # a header's Python objects


class Text(NamedTuple):
    pieces: Iterator[str]
    headers: list[Header]
    """Those that describe it."""


def text_of(
    transcript: Transcript[Reel], encoding: str, content_type: str | None, form: TextForm, earlier_form: str | None
) -> Steps[Text]:
    """`earlier_form` is that of a text which hanenc wrote. No work is done on one twice."""
    done = _FORMS[: _FORMS.index(earlier_form) + 1] if earlier_form in _FORMS else ()
    pieces = transcript.decoded(encoding)
    if form != "decoded" and "repaired" not in done:
        rounds = transcript.repaired()
        try:
            while True:
                next(rounds)
                yield _ROUND_MEMORY
        except StopIteration as finished:
            pieces = finished.value
    return in_form(regrouped(pieces, _PIECE), content_type, form, done)


def in_form(pieces: Iterator[str], content_type: str | None, form: TextForm, done: Sequence[str] = ()) -> Text:
    """For text that needs no repair, or has had it. `done` has the forms that it has been through."""
    first, media = next(pieces, ""), _media_type((content_type or "")[:MAX_TYPE])
    first = _CSS_CHARSET.sub('@charset "utf-8";', first.lstrip(BYTE_ORDER_MARK))
    pieces, essence = chain([first], pieces), media.essence
    if "visible" not in done and is_markup(first, media.is_markup):
        pieces, essence = (
            (visible_text_in(pieces), "text/plain") if form == "visible" else (declaring_utf8_in(pieces), essence)
        )
    headers: list[Header] = [(CONTENT_TYPE, f"{essence[:255]}; charset=utf-8".encode())] if essence else []
    return Text(pieces, [*headers, (TEXT_FORM, (done[-1] if form in done else form).encode())])


def lasting_headers(own: Iterable[Header], inner: Mapping[str, str]) -> list[Header]:
    """A record's headers that still hold for its text, and those of `inner`, from its JSON or WARC, that it lacks.

    So that the text has room in a record, the longest are left out once all pass 64 KiB.
    """
    kept = [(name, value) for name, value in own if _lasts(name.lower())]
    if inner:
        names = {name.lower() for name, _ in kept}
        kept += [
            (name, value.encode()) for name, value in inner.items() if value and name not in names and _lasts(name)
        ]
    if memory_of(kept) > _MAX_HEADER_BYTES:
        room, fitting = _MAX_HEADER_BYTES, set()
        for place in sorted(range(len(kept)), key=lambda place: memory_of(kept[place : place + 1])):
            if (room := room - memory_of(kept[place : place + 1])) < 0:
                break
            fitting.add(place)
        return [kept[place] for place in sorted(fitting)]
    return kept


def memory_of(headers: Iterable[Header]) -> int:
    return sum([_HEADER_OVERHEAD + len(name) + len(value or b"") for name, value in headers])


def _lasts(name: str) -> bool:
    return name not in _OUTDATED and not name.startswith("hanenc-")
