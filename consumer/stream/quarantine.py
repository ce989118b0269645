"""Copies of the documents that someone should look at."""

from collections.abc import Sequence

from consumer.documents.headers import POINTER, VERDICT
from consumer.documents.texts import memory_of
from consumer.stream.message import Message
from consumer.stream.record import Abridged, Record

_MAX_COPY_BYTES = 8 << 20


class Copy(Message, gc=False):
    """Its last header is the verdict."""

    def point(self) -> Copy:
        """Name the document's first record in place of holding it."""
        self.value, self.headers = b"", [(POINTER, self.verdict.id.encode()), self.headers[-1]]
        return self

    def lighter(self) -> Sequence[Message]:
        return (
            super().lighter()
            if self.headers[0][0] == POINTER and len(self.headers) == 2 and not self.value
            else (self.point(),)
        )


def size_of_copy(whole: Record) -> int:
    """0 if it must do with a pointer."""
    size = 1 + len(whole.value or b"") + memory_of(whole.headers)
    return 0 if size > _MAX_COPY_BYTES or isinstance(whole, Abridged) else size


def copy_of(verdict: Message, whole: Record | None) -> Copy:
    copy = Copy(verdict.key, None, [(VERDICT, verdict.value)], verdict.input_partition, verdict.verdict)
    if not (whole and size_of_copy(whole)):
        return copy.point()
    copy.value, copy.headers = whole.value, [*whole.headers, *copy.headers]
    return copy
