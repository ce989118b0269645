"""Sums up what a reader found, in numbers. A `Verdict` and a row of a table of verdicts are both made from these."""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.schemes import family_of, is_wide
from hanenc_core.scan.encoding.cascade import confidence_of
from hanenc_core.scan.encoding.strings import Decision
from hanenc_core.scan.garbling.recoding import NO_CHANNEL, reader_of, writer_of
from hanenc_core.scan.hand_set import HOPELESS
from hanenc_core.scan.layout import (
    AS_BINARY,
    AS_EMPTY,
    BINARY,
    BY_MAJORITY,
    CERTAIN,
    CJK_LANES,
    GBK_AS_UTF8,
    IS_BINARY,
    IS_CLEAN,
    IS_EMPTY,
    IS_GARBLED,
    MIXED,
    NO_ENCODING,
    UNDECODABLE,
    UTF8,
    UTF16BE,
    UTF16LE,
)
from hanenc_core.scan.native import native
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.spans import MOST_KEPT, MOST_SPANS, Finding, SpanList

NO_LANGUAGE: Final = CJK_LANES + 1
SPAN_LISTS: Final = 5

# The fields of a `Verdict` and of a `Span`, with numbers for names. BINARY stands for no encoding.
Summary: Any = cython.struct(
    encoding=cython.int,
    confidence=cython.double,
    stage=cython.int,
    decided_at=cython.longlong,
    status=cython.int,
    language=cython.int,
    declared=cython.int,
    mislabelled=cython.bint,
    garbled_ratio=cython.double,
    size=cython.longlong,
    lost_ratio=cython.double,
)
Place: Any = cython.struct(
    kind=cython.int,
    start=cython.longlong,
    end=cython.longlong,
    encoding=cython.int,
    written=cython.int,
    read=cython.int,
)


@native
def final_decision(reader: Reader) -> Decision:
    encoding: cython.int = reader.final_encoding()
    if encoding == reader.cascade.decision.encoding:
        return reader.cascade.decision
    if encoding == BINARY:
        return Decision(BINARY, AS_BINARY, HOPELESS)
    return Decision(encoding, BY_MAJORITY, reader.votes.lead(encoding))


@native
def declared_in(reader: Reader, encoding: cython.int) -> cython.int:
    """A browser obeys a byte order mark above all else, so a false one is the claim that matters."""
    if reader.has_mark() and encoding != reader.cascade.decision.encoding and encoding != BINARY:
        return reader.cascade.decision.encoding
    if reader.cascade.header == NO_ENCODING and reader.page.markup.declares_wide and is_wide(encoding):
        return encoding
    return reader.page.markup.declared if reader.cascade.header == NO_ENCODING else reader.cascade.header


@native
def summary_of(reader: Reader) -> Summary:
    decision: Decision = final_decision(reader)
    encoding: cython.int = decision.encoding
    is_early: cython.bint = encoding == reader.cascade.decision.encoding
    declared: cython.int = declared_in(reader, encoding)
    # The label `utf-16` names either byte order when a mark follows.
    agrees: cython.bint = declared == encoding or (reader.has_mark() and declared == UTF16LE and encoding == UTF16BE)
    text_bytes: cython.Py_ssize_t = reader.page.visible_bytes + reader.passages.hidden_bytes
    damaged: cython.Py_ssize_t = 0
    lost: cython.Py_ssize_t = 0
    status: cython.int = IS_EMPTY if decision.stage == AS_EMPTY else IS_BINARY
    if encoding != BINARY:
        lost = reader.findings.bytes_in_doubt()
        damaged = lost + reader.findings.damaged_bytes[family_of(encoding)] + reader.votes.unexplained_bytes(encoding)
        lost += reader.findings.lost_bytes[family_of(encoding)] + reader.votes.binary_bytes
        status = IS_GARBLED if damaged else IS_CLEAN
    added: cython.Py_ssize_t = reader.findings.added_bytes[family_of(encoding)] if damaged else 0
    has_language: cython.bint = encoding != BINARY and (reader.page.visible_bytes or reader.language.cjk_chars)
    return Summary(
        encoding,
        cython.cast(cython.double, confidence_of(reader.model, decision)) / CERTAIN,
        reader.cascade.stage() if is_early else decision.stage,
        reader.cascade.read if is_early and not reader.is_decoded else reader.size,
        status,
        reader.language.likeliest(reader.page.letters, encoding, reader.domain) if has_language else NO_LANGUAGE,
        BINARY if declared == NO_ENCODING else declared,
        declared != NO_ENCODING and encoding != BINARY and not agrees,
        min(cython.cast(cython.double, damaged - added) / max(text_bytes - added, 1), 1.0),
        reader.size,
        min(cython.cast(cython.double, min(lost, damaged - added)) / max(text_bytes - added, 1), 1.0),
    )


@native
def damaged_places(reader: Reader, encoding: cython.int, places: cython.pointer[Place]) -> cython.int:
    """Gives the first MOST_SPANS, in order and without overlap, and returns their count; -1 if memory ran out."""
    found = cython.declare(Finding[SPAN_LISTS * MOST_KEPT])
    family: cython.int = family_of(encoding)
    if reader.votes.stretches.out_of_memory or reader.findings.is_out_of_memory():
        return -1
    count: cython.int = 0
    item: Finding
    at: cython.int
    for at in range(reader.votes.stretches.count):
        item = reader.votes.stretches.items[at]
        item.kind = UNDECODABLE if item.encoding == BINARY else MIXED
        count = count if item.plausible >> family & 1 else insert_in_order(found, count, item)
    for at in range(reader.findings.damage.count):
        item = reader.findings.damage.items[at]
        count = insert_in_order(found, count, item) if family_of(item.encoding) == family else count
    if reader.findings.ascii_marks.are_damage():
        count = insert_all(found, count, reader.findings.ascii_marks.spans)
    if reader.findings.has_lost_tails():
        count = insert_all(found, count, reader.findings.lost_tails)
    if reader.findings.are_signs_sure:
        count = insert_all(found, count, reader.findings.weak_signs)
    kept: cython.int = 0
    for at in range(count):
        if kept < MOST_SPANS and (not kept or found[at].start >= places[kept - 1].end):
            places[kept] = place_of(found[at], encoding)
            kept += 1
    return kept


@native
def insert_all(found: cython.pointer[Finding], count: cython.int, spans: SpanList) -> cython.int:
    at: cython.int
    for at in range(spans.count):
        count = insert_in_order(found, count, spans.items[at])
    return count


@native
def insert_in_order(found: cython.pointer[Finding], count: cython.int, item: Finding) -> cython.int:
    at: cython.int = count
    while at and comes_before(item, found[at - 1]):
        found[at] = found[at - 1]
        at -= 1
    found[at] = item
    return count + 1


@native
@cython.inline
def comes_before(item: Finding, other: Finding) -> cython.bint:
    if item.start != other.start:
        return item.start < other.start
    return item.end < other.end if item.end != other.end else item.kind < other.kind


@native
def place_of(item: Finding, encoding: cython.int) -> Place:
    written: cython.int = BINARY
    read: cython.int = UTF8 if item.kind == GBK_AS_UTF8 else BINARY
    if item.channel != NO_CHANNEL:
        written, read = writer_of(item.channel), reader_of(item.channel)
    elif item.kind == MIXED:
        written, read = item.encoding, encoding
    return Place(item.kind, item.start, item.end, written if item.kind == MIXED else BINARY, written, read)
