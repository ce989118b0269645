"""`hanenc detect`'s work: the service's verdict on each document or row. It is done in worker processes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Literal

from msgspec import Struct

from consumer import verdicts
from consumer.cli.listing import Kind, coloured_row_of, kind_of, row_of
from consumer.documents.decompress import PIECE, Decompressor, too_large
from consumer.documents.document import Document
from consumer.documents.judge import Judge
from consumer.errors import Reason, Rejection
from consumer.files.output import json_lines
from consumer.files.parallel import Results
from consumer.files.reading import Found
from consumer.files.tables.opening import format_of, needs_field
from consumer.files.tables.reading import map_rows
from consumer.files.tables.table import Rows, Selection, Unreadable
from consumer.files.walk import File, name_of
from consumer.report.tally import Sample, Tally
from consumer.settings import Judging
from consumer.verdicts import Final, make_origin
from hanenc_core import analyze
from hanenc_core.scan._compiled import analyze_decoded

DEFAULT_SOURCE = "files"
_SAMPLE_PIECES = 4

type Form = Literal["json", "table", "coloured", "none"]

judge_for = cache(Judge)


class Judgement(Struct):
    """On one document, or on a batch of rows."""

    lines: bytes
    kinds: dict[Kind, int]
    tally: Tally | None


@dataclass(frozen=True)
class Auditor:
    judging: Judging
    form: Form
    is_reporting: bool
    takes_tables_whole: bool

    def judge_document(self, found: Found) -> Judgement:
        name, document = found.name, found.document
        if found.source and not self.takes_tables_whole and format_of(found.source):
            raise needs_field(found.source, document.content_type, self.judging.max_document_bytes)
        modified = found.file.modified_ns // 1_000_000
        origin = make_origin(name, modified, document.doc_id or name, None, document.url, DEFAULT_SOURCE)
        if document.http_status:
            origin.http_status = document.http_status
        start = _keep_start(document) if self.is_reporting else []
        verdict = judge_for(self.judging).verdict(origin, document)
        tally = Tally() if self.is_reporting else None
        if tally:
            content = _decompressed(start, document.content_encoding) if verdict.status == "garbled" else b""
            tally.add(Sample(verdict, content, document.content_type), _feed_of(verdict, name_of(found.file.path)))
        return Judgement(self._lines([verdict]), {kind_of(verdict): 1}, tally)

    def judge_table(self, selection: Selection, file: File, jobs: int) -> Results[Judgement]:
        return map_rows(partial(self._judge_rows, selection.content_type, file), selection, file, jobs)

    def _judge_rows(self, content_type: str | None, file: File, rows: Rows) -> Judgement:
        judge, name, modified = judge_for(self.judging), name_of(file.path), file.modified_ns // 1_000_000
        model, model_id, read_as = judge.model, judge.model_id, rows.read_as
        found: list[Final] = []
        tally = Tally() if self.is_reporting else None
        for number, value, url in rows.cells:
            id = f"{name}#{number}"
            origin = make_origin(id, modified, id, None, url, DEFAULT_SOURCE)
            verdict: Final
            if isinstance(value, Unreadable):
                verdict, value = judge.reject(origin, Rejection(Reason.UNREADABLE_RECORD, value.detail)), b""
            elif len(value) > judge.max_bytes:
                verdict = judge.reject(origin, too_large(judge.max_bytes))
            elif rows.is_decoded:
                verdict = verdicts.judged(origin, model_id, analyze_decoded(value, url, model))
                if read_as and verdict.encoding:
                    verdict.encoding, verdict.confidence = read_as.encoding, read_as.confidence
                    verdict.stage = read_as.stage
            else:
                verdict = verdicts.judged(origin, model_id, analyze(value, content_type, url=url, model=model))
            found.append(verdict)
            if tally:
                sample = Sample(verdict, value[: _SAMPLE_PIECES * PIECE], content_type, rows.is_decoded)
                tally.add(sample, _feed_of(verdict, name))
        return Judgement(self._lines(found), dict(Counter(map(kind_of, found))), tally)

    def _lines(self, found: list[Final]) -> bytes:
        if self.form == "json":
            return json_lines(found)
        return b"" if self.form == "none" else b"".join(map(row_of if self.form == "table" else coloured_row_of, found))


def _feed_of(verdict: Final, file_name: str) -> str:
    return file_name if verdict.source == DEFAULT_SOURCE else verdict.source


def _keep_start(document: Document) -> list[bytes]:
    """A list that fills with the body's first pieces as they are read."""
    if isinstance(document.body, bytes):
        return [document.body]
    kept: list[bytes] = []

    def keeping(pieces: Iterable[bytes]) -> Iterator[bytes]:
        room = _SAMPLE_PIECES * PIECE
        for piece in pieces:
            if room > 0:
                kept.append(piece)
                room -= len(piece)
            yield piece

    document.body = keeping(document.body)
    return kept


def _decompressed(start: list[bytes], content_encoding: str | None) -> bytes:
    pieces: list[bytes] = []
    with suppress(Rejection):
        decompressor = Decompressor(content_encoding, _SAMPLE_PIECES * PIECE)
        pieces.extend(islice(filter(None, decompressor.feed(b"".join(start), last=True)), 64))
    return b"".join(pieces)
