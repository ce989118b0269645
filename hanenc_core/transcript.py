"""A document's text, from the one reading that also gives its verdict."""

from collections.abc import Callable, Generator, Iterable, Iterator
from heapq import merge
from itertools import chain
from typing import Protocol

from hanenc_core.encodings import BYTE_ORDER_MARK, decode_pieces, is_sliceable
from hanenc_core.mending import Mending
from hanenc_core.results import BytesLike, ContentType, Damage, Detection, Url, Verdict
from hanenc_core.scan._compiled import Detector, Model, damage_in, start_log, take_log
from hanenc_core.scan.layout import MIXED

MOST_ROUNDS = 5  # each round takes off one layer of misreading
_PIECE = 4096  # characters; the most that one step of a round reads


class Store(Protocol):
    """Keeps pieces of bytes, and gives the same pieces back any number of times. A list is one."""

    def append(self, piece: bytes, /) -> None: ...

    def __iter__(self) -> Iterator[bytes]: ...


class Transcript[S: Store]:
    """A `Detector` that keeps the document and all its damage. With stores on disk, its memory is bounded."""

    __slots__ = ("_content_type", "_model", "_new_store", "_url", "data", "detector", "log")

    def __init__(
        self,
        content_type: ContentType = None,
        *,
        url: Url = None,
        model: Model | None = None,
        decoded: bool = False,
        causes: Iterable[int] = (),
        new_store: Callable[[], S],
    ) -> None:
        self._content_type, self._url, self._model, self._new_store = content_type, url, model, new_store
        self.detector = Detector(content_type, url=url, model=model, decoded=decoded)
        start_log(self.detector, causes)
        self.data, self.log = new_store(), new_store()

    def feed(self, chunk: BytesLike) -> Detection | None:
        self.data.append(bytes(chunk))
        return self._read(chunk)

    def close(self) -> Verdict:
        verdict = self.detector.close()
        self._keep_log()
        return verdict

    def damage(self) -> Iterator[Damage]:
        """In order, once it is closed."""
        return merge(self._logged(of_stretches=True), self._logged(of_stretches=False))

    def decoded(self, encoding: str | None) -> Iterator[str]:
        return _without_mark(decode_pieces(self.data, encoding or "UTF-8"))

    def repaired(self) -> Generator[None, None, Iterator[str]]:
        """Works in short steps, and returns the text. Only text that a repair has changed is read again."""
        verdict = self.close()
        if verdict.status != "garbled":
            return self.decoded(verdict.encoding)
        draft, encoding, causes = self, verdict.encoding or "UTF-8", dict[int, None]()
        has_mended = False
        for number in range(MOST_ROUNDS + 1):
            damage = _noting_causes(draft.damage(), causes) if is_sliceable(encoding) else ()
            mending = Mending(draft.data, encoding, damage, self._model, avoids_gaps=has_mended)
            text = self._new_store()
            for piece in regrouped(_without_mark(mending) if draft is self else mending, _PIECE):
                text.append(piece.encode())
                yield
            if (is_sliceable(encoding) and not mending.has_changed) or number == MOST_ROUNDS:
                break
            has_mended |= mending.has_changed
            # A cause that one round was sure of is looked for all through the text in the next.
            draft = Transcript(
                self._content_type,
                url=self._url,
                model=self._model,
                decoded=True,
                causes=causes,
                new_store=self._new_store,
            )
            draft.data, encoding = text, "UTF-8"
            for chunk in text:
                draft._read(chunk)
                yield
            if draft.close().status != "garbled":
                break
        return map(bytes.decode, text)

    def _read(self, chunk: BytesLike) -> Detection | None:
        detection = self.detector.feed(chunk)
        self._keep_log()
        return detection

    def _keep_log(self) -> None:
        if found := take_log(self.detector):
            self.log.append(found)

    def _logged(self, of_stretches: bool) -> Iterator[Damage]:
        return chain.from_iterable(damage_in(self.detector, found, of_stretches) for found in self.log)


def regrouped(pieces: Iterable[str], size: int) -> Iterator[str]:
    """The same text in pieces of that many characters, but for the last."""
    held: list[str] = []
    count = 0
    for piece in pieces:
        held.append(piece)
        if (count := count + len(piece)) >= size:
            text, whole = "".join(held), count - count % size
            yield from (text[start : start + size] for start in range(0, whole, size))
            held, count = [text[whole:]], count - whole
    if count:
        yield "".join(held)


def _without_mark(pieces: Iterable[str]) -> Iterator[str]:
    pieces = filter(None, pieces)
    return chain([next(pieces, "").removeprefix(BYTE_ORDER_MARK)], pieces)


def _noting_causes(damage: Iterable[Damage], causes: dict[int, None]) -> Iterator[Damage]:
    for part in damage:
        if part.channel and part.kind != MIXED:
            causes[part.channel] = None
        yield part
