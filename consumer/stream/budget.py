"""What work on a document may cost: memory, processor time, and failures that are hanenc's own."""

import logging
import traceback
from time import monotonic, thread_time

from consumer.documents.steps import Steps
from consumer.errors import Reason, Rejection, UserError
from consumer.settings import MIB, Limits
from consumer.stream.outbox import Outbox
from consumer.stream.partition import Partition
from consumer.stream.record import Record
from consumer.stream.waiting import WaitingRoom
from consumer.verdicts import Final

log = logging.getLogger(__name__)


# Always free for one record, whatever unfinished documents hold. HTTP allows zstd a window of 8 MiB (RFC 9659).
_RESERVE = 10 * MIB
_QUICK = 0.0003  # seconds of steps that are taken as one, since a pause costs a tenth of a usual step


class Budget:
    def __init__(self, limits: Limits, waiting: WaitingRoom, outbox: Outbox) -> None:
        self.limits = limits
        self._memory = max(waiting.chunking.max_unfinished_bytes, limits.max_batch_bytes) + _RESERVE
        self._waiting = waiting
        self._outbox = outbox

    def check_memory(self, size: int) -> None:
        """Raise `Rejection` unless the work on one record may hold so many bytes."""
        if size > self._room:
            detail = f"the record needs more than the {self._room >> 20} MiB that --max-unfinished-bytes has left"
            raise Rejection(Reason.MEMORY_LIMIT, detail)

    def to_copy(self, verdict: Final, record: Record) -> Steps[Record | None]:
        """The record, once there is memory for its quarantine copy; None if it must do with a pointer."""
        if memory := self._outbox.memory_to_copy(verdict, record):
            yield memory
        return record if memory <= self._room else None

    @property
    def _room(self) -> int:
        return self._memory - self._waiting.memory

    def limited[T](self, steps: Steps[T], partition: Partition, first_offset: int) -> Steps[T]:
        """The same steps, charged to the document that starts at that offset. Raises `Rejection` at a limit."""
        limit, spent = self.limits.max_cpu_seconds, partition.spent.get(first_offset, 0.0)
        granted = 0
        while spent <= limit:
            began, pause_at = thread_time(), monotonic() + _QUICK
            try:
                while (memory := next(steps)) <= granted and monotonic() < pause_at:
                    pass
            except StopIteration as done:
                result: T = done.value
                return result
            finally:
                partition.spent[first_offset] = spent = spent + thread_time() - began
            if memory + partition.unpacking > _RESERVE:
                self.check_memory(memory + partition.unpacking)
            yield (granted := memory)
        raise Rejection(Reason.CPU_LIMIT, f"judging the document took more than --max-cpu-seconds ({limit:g} s)")

    def rejection(self, error: Exception, partition: Partition) -> Rejection:
        """A bug that one document meets costs only that document. One that all meet raises `UserError`."""
        if isinstance(error, Rejection):
            return error.bare()
        if isinstance(error, UserError):
            raise error
        # The exception's message is left out, as it may quote the document.
        name = type(error).__name__
        stack = "".join(traceback.format_tb(error.__traceback__))
        log.error("judging a document raised %s", name, extra={"stack": stack})
        partition.fail()
        if partition.failures >= self.limits.max_internal_errors:
            raise UserError(
                f"stopping, as {partition.failures} documents in a row of {partition.topic}:{partition.number} met "
                f"a bug ({name}); none of them is committed. Report it, or raise --max-internal-errors to pass them"
            ) from None
        return Rejection(Reason.INTERNAL_ERROR, f"hanenc failed on this document with {name}; please report it")
