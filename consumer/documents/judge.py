"""Judges documents: a small plain one in one call, any other in bounded steps."""

import sys
from collections.abc import Generator, Iterator

from consumer import verdicts
from consumer.documents.decompress import PIECE, Decompressor, too_large
from consumer.documents.document import Document
from consumer.errors import Rejection, UserError
from consumer.settings import Judging
from consumer.verdicts import Final, Judged, Origin, Rejected
from hanenc_core import Detection, Detector, ModelError, analyze, detect, load_model

_STEPS_BEFORE_MEASURING = 16


class Judge:
    def __init__(self, settings: Judging) -> None:
        try:
            self.model = load_model(settings.model)
        except (ModelError, OSError) as error:
            raise UserError(f"--model: {error}") from None
        self.model_id: str = self.model.id
        self.full = settings.depth == "full"
        self.max_bytes: int = settings.max_document_bytes
        self.max_plain_bytes = min(self.max_bytes, 4 * PIECE)

    def plain(self, origin: Origin, body: bytes, content_type: str | None) -> Judged:
        """The verdict on an uncompressed body of at most `max_plain_bytes`."""
        if self.full:
            return verdicts.judged(origin, self.model_id, analyze(body, content_type, model=self.model))
        return verdicts.unchecked(origin, self.model_id, detect(body, content_type, model=self.model), len(body))

    def steps(self, origin: Origin, document: Document) -> Generator[None, None, Judged]:
        """Work towards any document's verdict, yielding between bounded steps. Raises `Rejection`."""
        body = document.body
        if isinstance(body, str):
            return self._decoded(origin, body, document.content_type)
        if isinstance(body, bytes) and len(body) <= self.max_plain_bytes and not document.content_encoding:
            return self.plain(origin, body, document.content_type)
        reading = Reading(self, document)
        for data in (body,) if isinstance(body, bytes) else body:
            for step, _ in enumerate(reading.feed(data)):
                if step == _STEPS_BEFORE_MEASURING and data is body:
                    # Decompressing alone is much quicker than judging, so a bomb is refused before it costs much.
                    yield from (None for _ in Decompressor(document.content_encoding, self.max_bytes).feed(data))
                yield
            yield
        return (yield from reading.close(origin))

    def verdict(self, origin: Origin, document: Document) -> Final:
        """Any document's verdict, for callers with nothing to do between the steps."""
        steps = self.steps(origin, document)
        try:
            while True:
                next(steps)
        except StopIteration as done:
            judged: Judged = done.value
            return judged
        except Rejection as why:
            return self.reject(origin, why)

    def reject(self, origin: Origin, why: Rejection) -> Rejected:
        return verdicts.rejected(origin, self.model_id, why)

    def _decoded(self, origin: Origin, text: str, content_type: str | None) -> Judged:
        if len(text) > self.max_bytes or (found := analyze(text, content_type, model=self.model)).size > self.max_bytes:
            raise too_large(self.max_bytes)
        if self.full:
            return verdicts.judged(origin, self.model_id, found)
        return verdicts.unchecked(origin, self.model_id, found, found.size)


class Reading:
    """One document on its way through its decompressors into a `Detector`. It keeps no copy of the document."""

    __slots__ = ("_decompressor", "_detector", "_judge", "_received", "detection")

    def __init__(self, judge: Judge, document: Document) -> None:
        self._judge = judge
        self._decompressor = Decompressor(document.content_encoding, judge.max_bytes)
        self._detector = Detector(document.content_type, model=judge.model)
        self._received = 0
        self.detection: Detection | None = None
        """The encoding, from the moment that it is decided."""

    @property
    def memory(self) -> int:
        return sys.getsizeof(self._detector) + self._decompressor.memory

    def feed(self, data: bytes, last: bool = False) -> Iterator[None]:
        """Read the next bytes as they were sent, yielding between bounded steps. Raises `Rejection`."""
        self._received += len(data)
        if self._received > self._judge.max_bytes:
            raise too_large(self._judge.max_bytes)
        if self.detection and not self._judge.full:
            return
        for piece in self._decompressor.feed(data, last):
            if piece:
                self.detection = self._detector.feed(piece)
                if self.detection and not self._judge.full:
                    return
            yield

    def close(self, origin: Origin) -> Generator[None, None, Judged]:
        yield from self.feed(b"", last=True)
        model = self._judge.model_id
        if self._judge.full:
            return verdicts.judged(origin, model, self._detector.close())
        size = self._received if self._decompressor.is_identity else None
        return verdicts.unchecked(origin, model, self.detection or self._detector.close(), size)
