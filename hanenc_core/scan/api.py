"""The calls that users make. They are compiled too, since a Python wrapper would cost more than most detections."""

from typing import Any, Final

import cython
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

from hanenc_core.model import load_model
from hanenc_core.results import BytesLike, ContentType, Detection, Url, Verdict
from hanenc_core.scan.bytes.extensions import codecs_that_fail
from hanenc_core.scan.encoding.cascade import DECIDED, Cascade
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native_class
from hanenc_core.scan.reader import Reader
from hanenc_core.scan.syntax.hints import Header, domain_of, header_of
from hanenc_core.scan.verdicts import detection_of, verdict_of

CODEC_REACH: Final = 1 << 18  # bytes; a longer document gets the codec that suits any, so `detect` still stops early
HELD_GIL: Final = 8192  # bytes; below this, handing the GIL over costs more than it frees

_stock = cython.declare(Model, None)
_spare_reader = cython.declare(Reader, None)


@cython.cfunc
@cython.inline
def chosen(model: Model | None) -> Model:
    global _stock
    if model is not None:
        return model
    if _stock is None:
        _stock = load_model()
    return _stock


@cython.cfunc
def hold(data: Any, view: cython.pointer[cython.Py_buffer]) -> None:
    if isinstance(data, memoryview) and not data.c_contiguous:
        data = data.tobytes()
    PyObject_GetBuffer(data, view, PyBUF_SIMPLE)


@cython.cfunc
def feed_reader(reader: Reader, data: object) -> None:
    view = cython.declare(cython.Py_buffer)
    hold(data, cython.address(view))
    if view.len <= HELD_GIL:
        reader.feed(cython.cast(cython.p_const_uchar, view.buf), view.len)
    else:
        with cython.nogil:
            reader.feed(cython.cast(cython.p_const_uchar, view.buf), view.len)
    PyBuffer_Release(cython.address(view))


@cython.cfunc
def new_reader(model: Model | None) -> Reader:
    reader: Reader = Reader.__new__(Reader)
    reader.begin(chosen(model))
    return reader


@cython.cfunc
def read_whole(reader: Reader, data: object, content_type: ContentType, url: Url, is_decoded: cython.bint) -> Reader:
    is_str: cython.bint = isinstance(data, str)
    reader.start(header_of(reader.model, content_type), domain_of(reader.model, url), is_decoded or is_str)
    feed_reader(reader, data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data)
    reader.finish()
    return reader


@cython.cfunc
def judge_whole(
    data: object, content_type: ContentType, url: Url, model: Model | None, is_decoded: cython.bint
) -> Verdict:
    """The spare reader is taken while it works, so a call from another thread makes its own."""
    global _spare_reader
    reader: Reader | None = _spare_reader
    _spare_reader = None
    if reader is None or reader.model is not chosen(model):
        reader = new_reader(model)
        reader.prepare_reuse()
    verdict = verdict_of(read_whole(reader, data, content_type, url, is_decoded))
    _spare_reader = reader
    return verdict


@cython.cfunc
@cython.inline
def new_cascade(model: Model | None) -> Cascade:
    cascade: Cascade = Cascade.__new__(Cascade)
    cascade.begin(chosen(model))
    return cascade


@cython.cfunc
@cython.inline
def run_cascade(cascade: Cascade, data: object, content_type: ContentType, url: Url) -> Cascade:
    header: Header = header_of(cascade.model, content_type)
    cascade.start(header.syntax, header.encoding, domain_of(cascade.model, url))
    view = cython.declare(cython.Py_buffer)
    hold(data, cython.address(view))
    start: cython.p_const_uchar = cython.cast(cython.p_const_uchar, view.buf)
    cascade.feed(start, min(view.len, HELD_GIL))
    if cascade.state != DECIDED and view.len > HELD_GIL:
        with cython.nogil:
            cascade.feed(start + HELD_GIL, view.len - HELD_GIL)
    cascade.finish()
    if view.len <= CODEC_REACH:
        cascade.failing_codecs = codecs_that_fail(cascade.model, cascade.decision.encoding, start, view.len)
    PyBuffer_Release(cython.address(view))
    return cascade


def detect(
    data: BytesLike, content_type: ContentType = None, *, url: Url = None, model: Model | None = None
) -> Detection:
    """The encoding, from the first decisive evidence.

    `content_type` is the HTTP header's value. Of `url`, the top-level domain is weak evidence.
    """
    return detection_of(run_cascade(new_cascade(model), data, content_type, url))


def analyze(
    data: BytesLike | str, content_type: ContentType = None, *, url: Url = None, model: Model | None = None
) -> Verdict:
    """Encoding, language and garbling, from the whole document.

    A `str` is taken as already decoded: its declarations are ignored, and spans count its UTF-8 bytes.
    """
    return judge_whole(data, content_type, url, model, False)


def analyze_decoded(utf8: BytesLike, url: Url, model: Model | None) -> Verdict:
    """What `analyze` gives for the `str` with these bytes. They may hold some that are not UTF-8."""
    return judge_whole(utf8, None, url, model, True)


@native_class
class Detector:
    """Judges a document that arrives in chunks, in bounded memory. Use one per document, in one thread at a time."""

    reader: Reader
    verdict: Verdict | None
    is_busy: cython.bint

    def __init__(
        self, content_type: ContentType = None, *, url: Url = None, model: Model | None = None, decoded: bool = False
    ) -> None:
        """With `decoded`, the chunks are the UTF-8 of a `str`, and are judged as `analyze` judges one."""
        self.check_idle()
        reader: Reader = new_reader(model)
        reader.start(header_of(reader.model, content_type), domain_of(reader.model, url), decoded)
        self.reader, self.verdict = reader, None

    def feed(self, chunk: BytesLike) -> Detection | None:
        """Reads the next chunk. Gives the detection from the moment that it is decided, and None until then."""
        self.check_idle()
        if self.verdict is not None:
            raise ValueError("this Detector is closed; make a new one for each document")
        self.is_busy = True
        try:
            feed_reader(self.reader, chunk)
        finally:
            self.is_busy = False
        return detection_of(self.reader.cascade) if self.reader.cascade.state == DECIDED else None

    def close(self) -> Verdict:
        """Ends the document. The verdict equals `analyze`'s, wherever the cuts fell."""
        self.check_idle()
        if self.verdict is None:
            self.reader.finish()
            self.verdict = verdict_of(self.reader)
        return self.verdict

    @cython.cfunc
    def check_idle(self) -> None:
        if self.is_busy:
            raise RuntimeError("another thread is feeding this Detector")

    def __sizeof__(self) -> int:
        return self.reader.__sizeof__()
