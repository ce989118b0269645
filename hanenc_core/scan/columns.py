"""Judges all the rows of an Arrow column in one loop, without the GIL. `hanenc_core.arrow` is its public side."""

from typing import Any, Final

import cython
from cython.cimports.cpython.buffer import PyBuffer_Release
from cython.cimports.cpython.exc import PyErr_CheckSignals

from hanenc_core.results import ContentType
from hanenc_core.scan.api import hold, new_reader
from hanenc_core.scan.layout import IS_GARBLED
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.spans import MOST_SPANS
from hanenc_core.scan.summary import Place, Summary, damaged_places, summary_of
from hanenc_core.scan.syntax.hints import Header, domain_in, header_of

VERDICT_NUMBERS: Final = 12
SPAN_NUMBERS: Final = 6
SPAN_ROOM: Final = 4096
BYTES_AT_ONCE: Final = 1 << 22  # between two looks for Ctrl-C

# Arrow keeps a column's values in one buffer, and where each starts in another.
Values: Any = cython.struct(starts=cython.pointer[cython.longlong], data=cython.p_const_uchar)


@native_class
class Column:
    """An array of the type `large_binary`, held in place."""

    values: Values
    starts_view: cython.Py_buffer
    data_view: cython.Py_buffer

    def __init__(self, array: Any) -> None:
        _, starts, data = array.buffers()
        hold(starts, cython.address(self.starts_view))
        hold(data or b"", cython.address(self.data_view))
        first: cython.Py_ssize_t = array.offset
        self.values.starts = cython.cast(cython.pointer[cython.longlong], self.starts_view.buf) + first
        self.values.data = cython.cast(cython.p_const_uchar, self.data_view.buf)

    def __dealloc__(self) -> None:
        PyBuffer_Release(cython.address(self.starts_view))
        PyBuffer_Release(cython.address(self.data_view))

    @native
    @cython.inline
    def data_at(self, row: cython.Py_ssize_t) -> cython.p_const_uchar:
        return self.values.data + self.values.starts[row]

    @native
    @cython.inline
    def size_at(self, row: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.values.starts[row + 1] - self.values.starts[row]


@native_class
class ColumnJudge:
    """Every field of a result is written as a double, a column for each."""

    reader: Reader
    header: Header
    is_decoded: cython.bint
    documents: Column
    urls: Column
    rows: cython.Py_ssize_t
    done: cython.Py_ssize_t
    verdicts: cython.pointer[cython.double]
    spans = cython.declare(cython.double[SPAN_NUMBERS * SPAN_ROOM])
    span_count: cython.int  # of those in `spans`
    all_spans: cython.Py_ssize_t

    @native
    def judge_some(self) -> cython.bint:
        """Goes on while there is room for spans. False if memory ran out."""
        places = cython.declare(Place[MOST_SPANS])
        size: cython.Py_ssize_t = 0
        at: cython.int
        self.span_count = 0
        while self.done < self.rows and size < BYTES_AT_ONCE and self.span_count + MOST_SPANS <= SPAN_ROOM:
            found: Summary = self.judge(self.done)
            count: cython.int = damaged_places(self.reader, found.encoding, places) if found.status == IS_GARBLED else 0
            if count < 0:
                return False
            for at in range(count):
                self.write_span(places[at])
            self.write_verdict(found)
            size += found.size + 1
        return True

    @native
    def judge(self, row: cython.Py_ssize_t) -> Summary:
        domain: cython.p_const_uchar = domain_in(self.reader.model, self.urls.data_at(row), self.urls.size_at(row))
        self.reader.start(self.header, domain, self.is_decoded)
        self.reader.feed(self.documents.data_at(row), self.documents.size_at(row))
        self.reader.finish()
        return summary_of(self.reader)

    @native
    def write_verdict(self, found: Summary) -> cython.void:
        """In the order of a `Verdict`'s fields. For its spans stands how many there have been so far."""
        numbers = cython.declare(cython.double[VERDICT_NUMBERS])
        numbers = [
            found.encoding, found.confidence, found.stage, found.decided_at, found.status, found.language,
            found.declared, found.mislabelled, self.all_spans, found.garbled_ratio, found.size, found.lost_ratio,
        ]  # fmt: skip
        field: cython.int
        for field in range(VERDICT_NUMBERS):
            self.verdicts[field * self.rows + self.done] = numbers[field]
        self.done += 1

    @native
    def write_span(self, place: Place) -> cython.void:
        """In the order of a `Span`'s fields."""
        numbers = cython.declare(cython.double[SPAN_NUMBERS])
        numbers = [place.kind, place.start, place.end, place.encoding, place.written, place.read]
        field: cython.int
        for field in range(SPAN_NUMBERS):
            self.spans[field * SPAN_ROOM + self.span_count] = numbers[field]
        self.span_count += 1
        self.all_spans += 1


def judge_column(
    documents: Any, urls: Any, content_type: ContentType, model: Model | None, is_decoded: cython.bint
) -> tuple[bytearray, bytes]:
    """The numbers of the verdicts and of their spans, field after field. The arrays are valid and equally long."""
    judge: ColumnJudge = ColumnJudge.__new__(ColumnJudge)
    judge.reader = new_reader(model)
    judge.reader.prepare_reuse()
    judge.header, judge.is_decoded = header_of(judge.reader.model, content_type), is_decoded
    judge.documents, judge.urls, judge.rows = Column(documents), Column(urls), len(documents)
    verdicts = bytearray(VERDICT_NUMBERS * judge.rows * cython.sizeof(cython.double))
    judge.verdicts = cython.cast(cython.pointer[cython.double], cython.cast(cython.p_char, verdicts))
    spans = [bytearray() for _ in range(SPAN_NUMBERS)]
    field: cython.int
    while judge.done < judge.rows:
        with cython.nogil:
            has_memory: cython.bint = judge.judge_some()
        if not has_memory:
            raise MemoryError
        for field in range(SPAN_NUMBERS):
            numbers: cython.p_char = cython.cast(cython.p_char, judge.spans + field * SPAN_ROOM)
            spans[field] += numbers[: judge.span_count * cython.sizeof(cython.double)]
        PyErr_CheckSignals()
    return verdicts, b"".join(spans)
