"""`hanenc detect`'s work: the service's verdict on each document, as a line of a table or of JSON."""

from collections import Counter
from functools import cache

from consumer.documents.judge import Judge
from consumer.files.output import counted, json_line, safe
from consumer.files.reading import Found
from consumer.settings import Judging
from consumer.verdicts import Final, Rejected, make_origin
from hanenc_core import KINDS

Kind = tuple[str, str | None, str | None]
"""Status, encoding and language."""

DEFAULT_SOURCE = "files"
_ROW = "{:<9} {:<14} {:<8} {}\n".format
HEADING = _ROW("status", "encoding", "language", "document").encode()
_COLOURS = {"clean": 32, "garbled": 31, "rejected": 33}

judge_for = cache(Judge)


class Lines:
    """Gives a document's line. Called in worker processes, each of which loads the model once."""

    def __init__(self, judging: Judging, as_json: bool, coloured: bool) -> None:
        self._settings = judging, as_json, coloured
        self._judge = judge_for(judging)
        self._format = json_line if as_json else self._coloured_row if coloured else row_of

    def __reduce__(self) -> tuple[object, ...]:
        return Lines, self._settings

    def __call__(self, found: Found) -> tuple[bytes, Kind]:
        name, document = found.name, found.document
        modified = found.file.modified_ns // 1_000_000
        origin = make_origin(name, modified, document.doc_id or name, None, document.url, DEFAULT_SOURCE)
        if document.http_status:
            origin.http_status = document.http_status
        verdict = self._judge.verdict(origin, document)
        return self._format(verdict), _kind(verdict)

    @staticmethod
    def _coloured_row(verdict: Final) -> bytes:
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


def _kind(verdict: Final) -> Kind:
    if isinstance(verdict, Rejected):
        return verdict.status, None, None
    return verdict.status, verdict.encoding, verdict.language


def row_of(verdict: Final) -> bytes:
    status, encoding, language = _kind(verdict)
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
    if verdict.confidence < 0.9:
        remarks.append(f"only {verdict.confidence:.0%} sure")
    return remarks
