"""Why a document got its verdict, as plain values. Their text is the document's own, so escape it to show it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct, structs

from hanenc_core.encodings import BYTE_ORDER_MARK, decode_as, is_sliceable
from hanenc_core.markup import declarations
from hanenc_core.mending import Mending
from hanenc_core.registry import ENCODINGS, TESTS
from hanenc_core.results import BytesLike, Damage, Detection, Span, Url, Verdict
from hanenc_core.scan._compiled import Model, analyze, detect, rank
from hanenc_core.scan.layout import HISTORY, NAT, PASSAGE, STRING_SIZE, WINDOW
from hanenc_core.text import repair, transcribe

_CONTEXT = 24  # characters on each side of an excerpt
_HEAD = 1 << 20  # bytes in which a declaration is looked for
_LONGEST_PASSAGE = 4096  # bytes
_WIDE = ("UTF-16", "UTF-32")
_STATEFUL = ("ISO-2022", "HZ")
_TELLING_BYTE = rb"[^\t\n\v\f\r\x1b -\x7f]"


class Excerpt(Struct, frozen=True):
    """The bytes `data[start:end]` as text in the verdict's encoding, between their neighbours."""

    start: int
    end: int
    before: str
    text: str
    after: str


class Clue(Struct, frozen=True):
    """A string that decided the encoding, or helped to."""

    kind: str
    """`bom`, `declaration`, `escape`, `exclusive` or `high_probability`."""
    encoding: str
    """What it speaks for."""
    hex: str
    where: Excerpt
    """Widened to whole characters; `start` and `end` are the string's own."""


class Candidate(Struct, frozen=True):
    encoding: str
    reading: str
    """How the ranked bytes read in it."""
    behind: dict[str, float | None]
    """For each test, the nats by which it trails that test's best. None where it was dropped before the test."""


class Ranking(Struct, frozen=True):
    """The four statistical tests on `data[start:end]`, whether or not the verdict needed them. Best first."""

    start: int
    end: int
    candidates: tuple[Candidate, ...]


class Passage(Struct, frozen=True):
    span: Span
    where: Excerpt
    """Of a long passage, about the first 4 kB."""
    repaired: str | None
    """None where nothing can be restored."""


class Explanation(Struct, frozen=True):
    verdict: Verdict
    early: Detection
    """What `detect` says, which the full read may have overruled."""
    clues: tuple[Clue, ...]
    ranking: Ranking | None
    """None where there is nothing to rank: ASCII, escape sequences, or text that came decoded."""
    passages: tuple[Passage, ...]
    """One for each of the verdict's spans."""


def explain(
    data: BytesLike | str, content_type: str | None = None, *, url: Url = None, model: Model | None = None
) -> Explanation:
    """`analyze`'s verdict with its evidence: the deciding string, each test's ranking, and each passage's repair."""
    is_decoded = isinstance(data, str)
    data = data if isinstance(data, str) else bytes(data)
    transcript = transcribe(data, content_type, url, model)
    verdict, damage = transcript.close(), list(transcript.damage())
    raw = data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
    passages = tuple(_passage(raw, verdict.encoding or "UTF-8", span, damage, model) for span in verdict.spans)
    if is_decoded:
        as_given = Detection(verdict.encoding, verdict.confidence, verdict.stage, verdict.decided_at)
        return Explanation(verdict, as_given, (), None, passages)
    early = detect(raw, content_type, url=url, model=model)
    return Explanation(
        verdict, early, tuple(_clues(raw, verdict, early, model)), _ranking(raw, verdict, url, model), passages
    )


def _clues(data: bytes, verdict: Verdict, early: Detection, model: Model | None) -> Iterator[Clue]:
    if (encoding := early.encoding) is None:
        return

    def clue(kind: str, start: int, end: int, speaks_for: str = encoding) -> Clue:
        return Clue(kind, speaks_for, data[start:end].hex(" ").upper(), _widened(data, encoding, start, end))

    end = early.decided_at
    if early.stage == "bom":
        yield clue("bom", 0, len(BYTE_ORDER_MARK.encode(encoding)))
    for tag, _ in islice(declarations(data[:_HEAD].decode("latin-1")), 1) if verdict.declared else ():
        if named := analyze(data[tag], model=model).declared:
            yield clue("declaration", tag.start, tag.stop, named)
    if encoding.startswith(_STATEFUL):
        if escape := re.search(rb"\x1b(?:\$[()]?[@-Z]|\(I)|~\{", data):
            yield clue("escape", *escape.span())
    elif early.stage == "high_probability":
        yield clue("high_probability", end - 2, end)
    elif early.stage in ("exclusive", "declared"):  # a declaration takes the credit for the string that bore it out
        start = max(end - STRING_SIZE, 0)
        alone = detect(data[start:end], model=model)
        if early.stage == "exclusive" or (alone.stage, alone.encoding) == ("exclusive", encoding):
            yield clue("exclusive", start, end)


def _ranking(data: bytes, verdict: Verdict, url: Url, model: Model | None) -> Ranking | None:
    encoding = verdict.encoding or ""
    if not encoding or encoding.startswith(_STATEFUL):
        return None
    if encoding.startswith(_WIDE):
        start, first, end = 0, 0, min(len(data), WINDOW)
    elif window := _window(data, verdict):
        start, first, end = window
    else:
        return None
    costs = rank(data[start:end], start == 0, url, model)
    best = [
        min((cost for row in costs.values() if (cost := row[at]) is not None), default=0) for at in range(len(TESTS))
    ]
    # Those that were dropped follow, by their cost in frequency and bad bytes.
    order = sorted(costs, key=lambda at: (costs[at][3] is None, costs[at][3], costs[at][2] + costs[at][0]))
    candidates = (
        Candidate(
            ENCODINGS[number].name,
            decode_as(data[first:end], ENCODINGS[number].name).removeprefix(BYTE_ORDER_MARK),
            {
                test: None if cost is None else (cost - least) / NAT
                for test, cost, least in zip(TESTS, costs[number], best, strict=True)
            },
        )
        for number in order
    )
    return Ranking(start, end, tuple(candidates))


def _window(data: bytes, verdict: Verdict) -> tuple[int, int, int] | None:
    """The start, first telling byte and end of the first evidence outside any passage in another encoding."""
    search, floor = re.compile(_TELLING_BYTE).search, 0
    found = search(data)
    for span in verdict.spans:
        if found and span.encoding and span.start <= found.start() < span.end and (later := search(data, span.end)):
            found, floor = later, span.end
    if not found:
        return None
    start = max(found.start() - HISTORY, floor)
    end = min(max(start + WINDOW, verdict.decided_at), start + PASSAGE, len(data))
    # A character cut in two would count against the multi-byte encodings, and no byte below 0x30 is part of one.
    if end < len(data):
        end = next((at for at in range(end, end - 32, -1) if data[at] < 0x30), end)
    return start, found.start(), end


def _passage(data: bytes, encoding: str, span: Span, damage: list[Damage], model: Model | None) -> Passage:
    end = min(span.end, span.start + _LONGEST_PASSAGE)
    inside = damage[slice(*(bisect_left(damage, place, key=lambda part: part.start) for place in (span.start, end)))]
    if len(inside) > 1 and inside[-1].end > end:  # it is best cut between two of its parts
        end = inside.pop().start
    where = _excerpt(data, encoding, span.start, end)
    text = where.text
    if is_sliceable(encoding):
        shifted = [structs.replace(part, start=part.start - span.start, end=part.end - span.start) for part in inside]
        text = "".join(Mending([data[span.start : end]], encoding, shifted, model))
    text = repair(text, model=model)
    return Passage(span, where, None if text == where.text else text)


def _excerpt(data: bytes, encoding: str, start: int, end: int) -> Excerpt:
    """`start` and `end` lie between characters."""
    reach = 4 * _CONTEXT + 4
    if encoding.startswith(_STATEFUL):
        before, through, everything = (decode_as(data[:stop], encoding) for stop in (start, end, end + reach))
        text, after = through[len(before) :], everything[len(through) :]
    else:
        before = _text_before(data, encoding, start, reach)
        text, after = decode_as(data[start:end], encoding), decode_as(data[end : end + reach], encoding)
    return Excerpt(start, end, before.removeprefix(BYTE_ORDER_MARK)[-_CONTEXT:], text, after[:_CONTEXT])


def _text_before(data: bytes, encoding: str, end: int, reach: int) -> str:
    """Decoding from the middle of a character ends in the middle of one, so the right start loses least."""
    starts = [0] if end <= reach + 4 else range(end - reach, end - reach + 4)
    return min((decode_as(data[start:end], encoding) for start in starts), key=lambda text: text.count("\ufffd"))


def _widened(data: bytes, encoding: str, start: int, end: int) -> Excerpt:
    """An excerpt of the whole characters that these bytes touch."""
    if encoding.startswith(_STATEFUL):
        around = _excerpt(data, encoding, start, start)
        return Excerpt(
            start, end, around.before, data[start:end].decode("latin-1"), _excerpt(data, encoding, end, end).after
        )
    origin = start
    while origin > max(start - PASSAGE, 0) and data[origin - 1] >= 0x30:
        origin -= 1

    def is_between_characters(at: int) -> bool:
        return not decode_as(data[origin:at], encoding).endswith("\ufffd")

    first = next(filter(is_between_characters, range(start, max(start - 4, -1), -1)), start)
    last = next(filter(is_between_characters, range(end, end + 4)), end)
    whole = _excerpt(data, encoding, first, last)
    return Excerpt(start, end, whole.before, whole.text, whole.after)
