"""Turns what the loops found into the results that users get."""

from typing import Any, Final

import cython

from hanenc_core.registry import ENCODING_NAMES, ENCODINGS, KIND_NAMES, LANGUAGE_NAMES, OWN_CODECS, STAGES, STATUSES
from hanenc_core.results import Detection, Span, Verdict
from hanenc_core.scan.bytes.extensions import EVERY_CODEC
from hanenc_core.scan.bytes.schemes import family_of
from hanenc_core.scan.encoding.cascade import Cascade, confidence_of
from hanenc_core.scan.layout import CERTAIN, ENCODING_COUNT, IS_GARBLED, STAGE_COUNT
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.spans import MOST_SPANS
from hanenc_core.scan.summary import Place, Summary, damaged_places, summary_of

KEPT: Final = 2039  # a prime

# As C variables, these need no dictionary look-up on each call.
_NAMES = cython.declare(tuple, ENCODING_NAMES)
_LANGUAGES = cython.declare(tuple, LANGUAGE_NAMES)
_STATUSES = cython.declare(tuple, STATUSES)
_OWN_CODECS = cython.declare(tuple, tuple([OWN_CODECS.get(row.name, ()) for row in ENCODINGS]))
_STAGES = cython.declare(tuple, STAGES)
_Detection = cython.declare(object, Detection)
_Verdict = cython.declare(object, Verdict)
_kept_detections = cython.declare(list, [None] * KEPT)
_kept_keys = cython.declare(cython.longlong[KEPT])


@cython.cfunc
def detection_of(cascade: Cascade) -> Detection:
    """Building a result takes as long as finding it, so recent ones are kept."""
    stage: cython.int = cascade.stage()
    confidence: cython.int = confidence_of(cascade.model, cascade.decision)
    key: cython.longlong = ((cascade.read * ENCODING_COUNT + cascade.decision.encoding) * STAGE_COUNT + stage) << 14
    key = (key + 1 + confidence) << 2 | cascade.failing_codecs & 3
    place: cython.Py_ssize_t = key % KEPT
    if _kept_keys[place] != key:
        chance: cython.double = cython.cast(cython.double, confidence) / CERTAIN
        found = _Detection(_NAMES[cascade.decision.encoding], chance, _STAGES[stage], cascade.read)
        _kept_detections[place] = with_codec(found, cascade.decision.encoding, cascade.failing_codecs)
        _kept_keys[place] = key
    return _kept_detections[place]


@cython.cfunc
@cython.inline
def with_codec(result: Any, encoding: cython.int, failing: cython.uint) -> Any:
    """With the first of Python's own codecs that does not fail, where that depends on the document."""
    for codec in _OWN_CODECS[encoding]:
        if not failing & 1:
            result.__dict__["codec"] = codec
            break
        failing >>= 1
    return result


@cython.cfunc
def verdict_of(reader: Reader) -> Verdict:
    found: Summary = summary_of(reader)
    verdict = _Verdict(
        _NAMES[found.encoding],
        found.confidence,
        _STAGES[found.stage],
        found.decided_at,
        _STATUSES[found.status],
        _LANGUAGES[found.language],
        _NAMES[found.declared],
        found.mislabelled,
        spans_of(reader, found.encoding) if found.status == IS_GARBLED else (),
        found.garbled_ratio,
        found.size,
        found.lost_ratio,
    )
    # Python's codecs would raise on damage, and keep the mark.
    is_irregular: cython.bint = found.status == IS_GARBLED or reader.has_mark()
    failing: cython.uint = EVERY_CODEC if is_irregular else reader.passages.failing_codecs[family_of(found.encoding)]
    return with_codec(verdict, found.encoding, failing)


@cython.cfunc
def spans_of(reader: Reader, encoding: cython.int) -> tuple[Span, ...]:
    places = cython.declare(Place[MOST_SPANS])
    count: cython.int = damaged_places(reader, encoding, places)
    if count < 0:
        raise MemoryError
    spans = []
    place: Place
    for place in places[:count]:
        names = _NAMES[place.encoding], _NAMES[place.written], _NAMES[place.read]
        spans.append(Span(KIND_NAMES[place.kind], place.start, place.end, *names))
    return tuple(spans)
