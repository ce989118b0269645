"""Turns what the loops found into the results that users get."""

from typing import Any, Final

import cython

from hanenc_core.registry import CJK_LANGUAGES, ENCODINGS, KIND_NAMES, OWN_CODECS, STAGES, Scheme
from hanenc_core.results import Detection, Span, Verdict
from hanenc_core.scan.bytes.extensions import EVERY_CODEC
from hanenc_core.scan.bytes.schemes import family_of, is_wide
from hanenc_core.scan.encoding.cascade import Cascade, confidence_of
from hanenc_core.scan.encoding.strings import Decision
from hanenc_core.scan.garbling.recoding import NO_CHANNEL, reader_of, writer_of
from hanenc_core.scan.hand_set import HOPELESS
from hanenc_core.scan.layout import (
    AS_BINARY,
    AS_EMPTY,
    BINARY,
    BY_MAJORITY,
    CERTAIN,
    ENCODING_COUNT,
    GBK_AS_UTF8,
    MIXED,
    NO_ENCODING,
    STAGE_COUNT,
    UNDECODABLE,
    UTF16BE,
    UTF16LE,
)
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.spans import MOST_SPANS, Finding, SpanList

KEPT: Final = 2039  # a prime

# As C variables, these need no dictionary look-up on each call.
_NAMES = cython.declare(tuple, tuple([None if row.scheme == Scheme.BINARY else row.name for row in ENCODINGS]))
_LANGUAGES = cython.declare(tuple, (*[language.code for language in CJK_LANGUAGES], "other"))
_OWN_CODECS = cython.declare(tuple, tuple([OWN_CODECS.get(row.name, ()) for row in ENCODINGS]))
_STAGES = cython.declare(tuple, STAGES)
_Detection = cython.declare(object, Detection)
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
def final_decision(reader: Reader) -> Decision:
    encoding: cython.int = reader.final_encoding()
    if encoding == reader.cascade.decision.encoding:
        return reader.cascade.decision
    if encoding == BINARY:
        return Decision(BINARY, AS_BINARY, HOPELESS)
    return Decision(encoding, BY_MAJORITY, reader.votes.lead(encoding))


@cython.cfunc
def declared_in(reader: Reader, encoding: cython.int) -> cython.int:
    """A browser obeys a byte order mark above all else, so a false one is the claim that matters."""
    cascade: Cascade = reader.cascade
    if reader.has_mark() and encoding != cascade.decision.encoding and encoding != BINARY:
        return cascade.decision.encoding
    if cascade.header == NO_ENCODING and reader.page.markup.declares_wide and is_wide(encoding):
        return encoding
    return reader.page.markup.declared if cascade.header == NO_ENCODING else cascade.header


@cython.cfunc
def verdict_of(reader: Reader) -> Verdict:
    decision: Decision = final_decision(reader)
    encoding: cython.int = decision.encoding
    is_early: cython.bint = encoding == reader.cascade.decision.encoding
    declared: cython.int = declared_in(reader, encoding)
    # The label `utf-16` names either byte order when a mark follows.
    agrees: cython.bint = declared == encoding or (reader.has_mark() and declared == UTF16LE and encoding == UTF16BE)
    text_bytes: cython.Py_ssize_t = reader.page.visible_bytes + reader.passages.hidden_bytes
    damaged: cython.Py_ssize_t = 0
    lost: cython.Py_ssize_t = 0
    if encoding != BINARY:
        lost = reader.findings.bytes_in_doubt()
        damaged = lost + reader.findings.damaged_bytes[family_of(encoding)] + reader.votes.unexplained_bytes(encoding)
        lost += reader.findings.lost_bytes[family_of(encoding)] + reader.votes.binary_bytes
    added: cython.Py_ssize_t = reader.findings.added_bytes[family_of(encoding)] if damaged else 0
    has_language: cython.bint = encoding != BINARY and (reader.page.visible_bytes or reader.language.cjk_chars)
    verdict = Verdict(
        _NAMES[encoding],
        cython.cast(cython.double, confidence_of(reader.model, decision)) / CERTAIN,
        _STAGES[reader.cascade.stage() if is_early else decision.stage],
        reader.cascade.read if is_early and not reader.is_decoded else reader.size,
        "empty"
        if decision.stage == AS_EMPTY
        else "binary"
        if encoding == BINARY
        else "garbled"
        if damaged
        else "clean",
        _LANGUAGES[reader.language.likeliest(reader.page.letters, encoding, reader.domain)] if has_language else None,
        None if declared == NO_ENCODING else _NAMES[declared],
        bool(declared != NO_ENCODING and encoding != BINARY and not agrees),
        spans_of(reader, encoding) if damaged else (),
        min(cython.cast(cython.double, damaged - added) / max(text_bytes - added, 1), 1.0),
        reader.size,
        min(cython.cast(cython.double, min(lost, damaged - added)) / max(text_bytes - added, 1), 1.0),
    )
    is_irregular: cython.bint = damaged or reader.has_mark()  # Python's codecs would raise, or keep the mark
    return with_codec(
        verdict, encoding, EVERY_CODEC if is_irregular else reader.passages.failing_codecs[family_of(encoding)]
    )


@cython.cfunc
def spans_of(reader: Reader, encoding: cython.int) -> tuple[Span, ...]:
    spans = []
    channel: cython.int
    for start, end, kind, channel, read_in in damage_of(reader, encoding)[:MOST_SPANS]:
        written, read = None, "UTF-8" if kind == GBK_AS_UTF8 else None
        if channel != NO_CHANNEL:
            written, read = _NAMES[writer_of(channel)], _NAMES[reader_of(channel)]
        elif kind == MIXED:
            written, read = _NAMES[read_in], _NAMES[encoding]
        spans.append(Span(KIND_NAMES[kind], start, end, written if kind == MIXED else None, written, read))
    return tuple(spans)


@cython.cfunc
def damage_of(reader: Reader, encoding: cython.int) -> list[tuple[int, int, int, int, int]]:
    """(start, end, kind, channel, encoding) of each damaged passage, in order and without overlap."""
    family: cython.int = family_of(encoding)
    found: list[tuple[int, int, int, int, int]] = []
    spans: SpanList
    at: cython.Py_ssize_t
    for spans in (
        reader.votes.stretches,
        reader.findings.damage,
        reader.findings.ascii_marks.spans,
        reader.findings.lost_tails,
        reader.findings.weak_signs,
    ):
        if spans.out_of_memory:
            raise MemoryError
        for at in range(spans.count):
            item: Finding = spans.items[at]
            if spans is reader.votes.stretches:
                counts: cython.bint = not item.plausible >> family & 1
                item.kind = UNDECODABLE if item.encoding == BINARY else MIXED
            elif spans is reader.findings.damage:
                counts = family_of(item.encoding) == family
            elif spans is reader.findings.weak_signs:
                counts = reader.findings.are_signs_sure
            elif spans is reader.findings.ascii_marks.spans:
                counts = reader.findings.ascii_marks.are_damage()
            else:
                counts = reader.findings.has_lost_tails()
            if counts:
                found.append((item.start, item.end, item.kind, item.channel, item.encoding))
    apart: list[tuple[int, int, int, int, int]] = []
    for span in sorted(found):
        if not apart or span[0] >= apart[len(apart) - 1][1]:
            apart.append(span)
    return apart
