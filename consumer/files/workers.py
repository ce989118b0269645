"""Worker processes that never outlive the command."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from consumer.errors import UserError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


_DONE_ALONE = 2  # items; so little work does not repay starting processes


def cores() -> int:
    return os.process_cpu_count() or 1


def in_order[T, Item](
    work: Callable[[Any], T], items: Iterable[Item], jobs: int, part: Callable[[Item], Any] = lambda item: item
) -> Iterator[tuple[Item, T]]:
    """Each item with what `work` makes of its `part`, which is all that goes to a worker. Few are held at a time.

    If `items` raises, the results of those before the fault come first.
    """
    with ExitStack() as stack:
        pool = None
        waiting: deque[tuple[Item, Future[T]]] = deque()
        fault: list[Exception] = []
        for number, item in enumerate(_until_fault(items, fault)):
            if jobs == 1 or number < _DONE_ALONE:
                yield item, work(part(item))
                continue
            pool = pool or stack.enter_context(workers(jobs))
            waiting.append((item, pool.submit(work, part(item))))
            if len(waiting) > 2 * jobs:
                oldest, future = waiting.popleft()
                yield oldest, future.result()
        yield from ((item, future.result()) for item, future in waiting)
    if fault:
        raise fault[0]


def _until_fault[Item](items: Iterable[Item], fault: list[Exception]) -> Iterator[Item]:
    try:
        yield from items
    except Exception as error:
        fault.append(error)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    try:
        with TemporaryDirectory(prefix="hanenc-") as folder:
            yield Path(folder)
    except OSError as error:
        raise UserError(f"results can't be kept in the temporary folder (TMPDIR): {error.strerror}") from None


@contextmanager
def workers(jobs: int) -> Iterator[Executor]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork shares the model, and spares each worker 0.3 s of starting. It is not safe beside Arrow's threads.
    context = get_context("fork" if sys.platform == "linux" and "pyarrow" not in sys.modules else None)
    sys.stdout.flush()  # or each forked worker would write it again
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(143)))
        pool = stack.enter_context(ProcessPoolExecutor(jobs, context, initializer=_follow_parent))
        try:
            yield pool
        except BrokenProcessPool:
            raise UserError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            pool.terminate_workers()
            raise


def _follow_parent() -> None:
    """The parent deals with Ctrl-C, and no worker outlives it."""
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()
