"""Verdicts as lines of a table, and their summary."""

from collections import Counter

from consumer.files.output import counted, safe
from consumer.verdicts import Final, Rejected
from hanenc_core import KINDS
from hanenc_core.conversion import DOUBTFUL

type Kind = tuple[str, str | None, str | None]
"""Status, encoding and language."""

_ROW = "{:<9} {:<14} {:<8} {}\n".format
HEADING = _ROW("status", "encoding", "language", "document").encode()
_COLOURS = {"clean": 32, "garbled": 31, "rejected": 33}


def coloured_row_of(verdict: Final) -> bytes:
    status, gap, rest = row_of(verdict).partition(b" ")
    return b"\x1b[%dm%s\x1b[0m%s%s" % (_COLOURS.get(verdict.status, 0), status, gap, rest)


def summary(kinds: Counter[Kind], unreadable: int) -> str:
    lines = [counted(kinds.total(), "document") + (f"; {counted(unreadable, 'input')} failed" if unreadable else "")]
    for place, title in enumerate(("status", "encoding", "language")):
        tally: Counter[str | None] = Counter()
        for kind, count in kinds.items():
            tally[kind[place]] += count
        if shares := ", ".join(f"{name} {count:,}" for name, count in tally.most_common() if name):
            lines.append(f"  {title:<9} {shares}")
    return "\n".join(lines)


def kind_of(verdict: Final) -> Kind:
    if isinstance(verdict, Rejected):
        return verdict.status, None, None
    return verdict.status, verdict.encoding, verdict.language


def row_of(verdict: Final) -> bytes:
    status, encoding, language = kind_of(verdict)
    document = f"{verdict.id} {verdict.url}" if verdict.url else verdict.id
    if remarks := _remarks(verdict):
        document += f"  ({'; '.join(remarks)})"
    return _ROW(status, encoding or "-", language or "-", safe(document)).encode()


def _remarks(verdict: Final) -> list[str]:
    if isinstance(verdict, Rejected):
        return [verdict.detail]
    remarks = [f"falsely labelled {verdict.declared}"] if verdict.mislabelled else []
    if verdict.spans:
        kinds = dict.fromkeys(KINDS.get(span.kind, span.kind) for span in verdict.spans)
        remarks.append(f"{max(verdict.garbled_ratio or 0, 0.001):.1%} damaged: {', '.join(kinds)}")
        if verdict.lost_ratio is not None:
            remarks.append(f"{max(verdict.lost_ratio, 0.001):.1%} lost" if verdict.lost_ratio else "repairable")
    if verdict.media_type:
        remarks.append(f"served as {verdict.media_type}")
    if verdict.http_status and verdict.http_status != 200:
        remarks.append(f"HTTP {verdict.http_status}")
    if verdict.confidence < DOUBTFUL:
        remarks.append(f"only {verdict.confidence:.0%} sure")
    return remarks
