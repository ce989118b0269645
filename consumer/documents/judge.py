"""Judges documents: a small plain one in one call, any other in bounded steps."""

import sys

from consumer import verdicts
from consumer.documents.decompress import Decompressor, too_large
from consumer.documents.document import Document
from consumer.documents.spool import Reel, Spool
from consumer.documents.steps import STEP, Steps
from consumer.errors import Rejection, UserError
from consumer.settings import MIB, Judging
from consumer.verdicts import Final, Judged, Origin, Rejected
from hanenc_core import Detection, Detector, ModelError, analyze, detect, load_model
from hanenc_core.steps import finished
from hanenc_core.transcript import Transcript

_STEPS_BEFORE_MEASURING = 4 * MIB // STEP
MAX_TYPE = 256
_TRANSCRIPT_BYTES = 1200  # its objects and its reels'


class Judge:
    def __init__(self, settings: Judging, spool: Spool | None = None) -> None:
        """With a spool, each `Reading` keeps its document, so that the text can be written."""
        self.spool = spool
        try:
            self.model = load_model(settings.model)
        except (ModelError, OSError) as error:
            raise UserError(f"--model: {error}") from None
        self.model_id: str = self.model.id
        self.full = settings.depth == "full"
        self.max_bytes: int = settings.max_document_bytes
        # Deciding the encoding alone is quick on any input.
        self.max_plain_bytes = min(self.max_bytes, STEP if self.full else MIB)

    def plain(self, origin: Origin, body: bytes, content_type: str | None) -> Judged:
        """The verdict on an uncompressed body of at most `max_plain_bytes`."""
        if self.full:
            verdict = verdicts.judged(
                origin, self.model_id, analyze(body, content_type, url=origin.url, model=self.model)
            )
        else:
            found = detect(body, content_type, url=origin.url, model=self.model)
            verdict = verdicts.unchecked(origin, self.model_id, found, len(body))
        return verdict if verdict.encoding else verdicts.served_as(verdict, content_type)

    def steps(self, origin: Origin, document: Document) -> Steps[Judged]:
        """Work towards any document's verdict. Raises `Rejection`."""
        body, is_plain = document.body, not (document.content_encoding or document.decoded)
        if is_plain and isinstance(body, bytes) and len(body) <= self.max_plain_bytes:
            return self.plain(origin, body, document.content_type)
        reading = yield from self.read(origin, document)
        return (yield from reading.close(origin))

    def read(self, origin: Origin, document: Document) -> Steps[Reading]:
        """Feed a whole document to a new `Reading`."""
        body, reading, wrapper = document.body, self.begin(origin, document), document.wrapper_memory
        for data in (body,) if isinstance(body, bytes) else body:
            memory = 0
            for step, memory in enumerate(reading.feed(data)):
                if step == _STEPS_BEFORE_MEASURING and data is body:
                    # Decompressing alone is much quicker than judging, so a bomb is refused before it costs much.
                    ahead = Decompressor(document.content_encoding, self.max_bytes)
                    yield from (memory + wrapper() + ahead.memory for _ in ahead.feed(data))
                    del ahead
                yield memory + wrapper()
            if data is not body:
                yield memory + wrapper()  # getting a piece is work, even if the piece is not read
        return reading

    def begin(self, origin: Origin, document: Document) -> Reading:
        return Reading(self, document, origin.url)

    def verdict(self, origin: Origin, document: Document) -> Final:
        """Any document's verdict, for callers with nothing to do between the steps."""
        try:
            return finished(self.steps(origin, document))
        except Rejection as why:
            return self.reject(origin, why)

    def reject(self, origin: Origin, why: Rejection) -> Rejected:
        return verdicts.rejected(origin, self.model_id, why)


class Reading:
    """One document on its way through its decompressors into a `Detector`. Only a spool keeps a copy of it."""

    __slots__ = (
        *("_decompressor", "_detector", "_judge", "_received", "_reels"),
        *("content_type", "detection", "size", "text_form", "transcript"),
    )

    def __init__(self, judge: Judge, document: Document, url: str | None) -> None:
        self._judge = judge
        self._decompressor = Decompressor(document.content_encoding, judge.max_bytes)
        self._received = 0
        self.size = 0
        """Decompressed, so far."""
        self.detection: Detection | None = None
        """The encoding, from the moment that it is decided."""
        self.transcript: Transcript[Reel] | None = None
        self._reels: tuple[Reel, ...] = ()
        content_type, model, decoded = document.content_type, judge.model, document.decoded
        self.content_type, self.text_form = content_type and content_type[:MAX_TYPE], document.text_form
        if judge.spool is None:
            self._detector = Detector(content_type, url=url, model=model, decoded=decoded)
            return
        self.transcript = Transcript(
            content_type, url=url, model=model, decoded=decoded, new_store=judge.spool.new_reel
        )
        self._detector, self._reels = self.transcript.detector, (self.transcript.data, self.transcript.log)

    @property
    def memory(self) -> int:
        """While it waits for a chunk."""
        kept = _TRANSCRIPT_BYTES + sys.getsizeof(self.content_type) + self.spooled_bytes // 4096 if self._reels else 0
        return sys.getsizeof(self._detector) + self._decompressor.memory + kept

    @property
    def spooled_bytes(self) -> int:
        return sum([reel.spooled_bytes for reel in self._reels])

    def rest(self) -> None:
        """Its next bytes may be long in coming."""
        for reel in self._reels:
            reel.flush()

    def feed(self, data: bytes, last: bool = False) -> Steps[None]:
        """Read the next bytes as they were sent. Raises `Rejection`."""
        self._received += len(data)
        if self._received > self._judge.max_bytes:
            raise too_large(self._judge.max_bytes)
        if self._may_stop:
            return
        for piece in self._decompressor.feed(data, last):
            view, memory = memoryview(piece), len(piece) + self._decompressor.memory
            self.size += len(piece)
            for start in range(0, len(piece) or 1, STEP):
                yield memory + sum([reel.memory for reel in self._reels])
                if self._judge.full or not self.detection:
                    self.detection = (self.transcript or self._detector).feed(view[start : start + STEP])
                elif self.transcript:
                    self.transcript.data.append(piece[start : start + STEP])
                if self._may_stop:
                    return

    @property
    def _may_stop(self) -> bool:
        return self.detection is not None and not (self._judge.full or self.transcript)

    def close(self, origin: Origin) -> Steps[Judged]:
        if not self._decompressor.is_identity:
            yield from self.feed(b"", last=True)
        model = self._judge.model_id
        if self._judge.full:
            return verdicts.served_as(verdicts.judged(origin, model, self._detector.close()), self.content_type)
        size = self._received if self._decompressor.is_identity else None
        verdict = verdicts.unchecked(origin, model, self.detection or self._detector.close(), size)
        return verdicts.served_as(verdict, self.content_type)
