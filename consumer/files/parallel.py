"""Works on many files with all cores, and gives the results in the files' order.

Workers read the files themselves, a batch at a time, and leave their results in temporary files. So an archive of any
size needs no more memory than one document, however long its results wait for their turn.
"""

import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from consumer.documents.decompress import PIECE
from consumer.errors import UserError
from consumer.files.reading import Found, result_of, results_of
from consumer.files.walk import File, Problem

T = TypeVar("T")
Batch = list[File | Problem]
Results = Iterator[tuple[T | Problem, int]]

_FILE_COST = 16 << 10  # the work on any file, in bytes' worth of reading
_RESULTS_PER_PICKLE = 32
_LARGEST_HAND = 2 << 20


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_documents(
    work: Callable[[Found], T], files: Iterable[File | Problem], content_type: str | None, jobs: int, batch_bytes: int
) -> Results[T]:
    """`results_of` for each file. `work` and its results must pickle; `batch_bytes` should take it 20 ms or so."""
    batches = _batches(files, batch_bytes)
    first = list(islice(batches, 4))
    if jobs == 1 or (len(first) < 4 and sum(_size(batch) > 2 * batch_bytes for batch in first) < 2):
        for file in chain.from_iterable(chain(first, batches)):  # too few to give each worker its own
            if jobs > 1 and isinstance(file, File) and (file.size is None or file.size > 2 * batch_bytes):
                yield from _dealt_out(work, file, content_type, jobs, batch_bytes)
            else:
                yield from _results(work, [file], content_type)
        return
    with _workers(jobs) as (pool, folder):
        waiting: deque[Results[T]] = deque()
        for number, batch in enumerate(chain(first, batches)):
            if any(isinstance(file, File) and file.size is None for file in batch):
                waiting.append(_results(work, batch, content_type))
            else:
                waiting.append(_collect(pool.submit(_work, work, batch, content_type, folder / str(number)).result))
            if len(waiting) > 2 * jobs:
                yield from waiting.popleft()
        yield from chain.from_iterable(waiting)


def spooled(file: IO[bytes]) -> Iterator[Any]:
    """What this program pickled into a temporary file of its own."""
    file.seek(0)
    with suppress(EOFError):
        while True:
            yield pickle.load(file)


def _size(batch: Batch) -> int:
    return sum(file.size or 0 for file in batch if isinstance(file, File))


def _batches(files: Iterable[File | Problem], batch_bytes: int) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for file in files:
        batch.append(file)
        size += _FILE_COST + (file.size or 0 if isinstance(file, File) else 0)
        if size >= batch_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _results(work: Callable[[Found], T], batch: Batch, content_type: str | None) -> Results[T]:
    for file in batch:
        if isinstance(file, Problem):
            yield file, 0
        else:
            yield from results_of(work, file, content_type)


def _work(work: Callable[[Found], T], batch: Batch, content_type: str | None, path: Path) -> Path:
    results = _results(work, batch, content_type)
    with path.open("wb") as file:
        while some := list(islice(results, _RESULTS_PER_PICKLE)):
            pickle.dump(some, file, pickle.HIGHEST_PROTOCOL)
    return path


def _dealt_out(
    work: Callable[[Found], T], file: File, content_type: str | None, jobs: int, batch_bytes: int
) -> Results[T]:
    """One file, which if it is an archive is read here while the workers take its documents."""

    def keep_or_do(found: Found) -> Found | T:
        return found if found.number and isinstance(found.document.body, bytes) else work(found)

    with ExitStack() as stack:
        pool, waiting = None, deque[Any]()
        hand: list[tuple[Found | T | Problem, int]] = []
        size = 0
        for item, done in results_of(keep_or_do, file, content_type):
            hand.append((item, done))
            body = item.document.body if isinstance(item, Found) else None
            size += _FILE_COST + (len(body) if isinstance(body, bytes) else PIECE)
            if len(hand) > 1 and size >= min(batch_bytes, _LARGEST_HAND):
                pool = pool or stack.enter_context(_workers(jobs))[0]
                waiting.append(pool.submit(_finish, work, hand))
                hand, size = [], 0
            if len(waiting) > 2 * jobs:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
        yield from _finish(work, hand)


def _finish(work: Callable[[Found], T], hand: list[tuple[Found | T | Problem, int]]) -> list[tuple[T | Problem, int]]:
    return [(result_of(work, item) if isinstance(item, Found) else item, done) for item, done in hand]


def _collect(wait: Callable[[], Path]) -> Results[Any]:
    path = wait()
    with path.open("rb") as file:
        path.unlink()
        yield from chain.from_iterable(spooled(file))


@contextmanager
def _workers(jobs: int) -> Iterator[tuple[Any, Path]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children
    from tempfile import TemporaryDirectory

    sys.stdout.flush()  # or each forked worker would write it again
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: sys.exit(143)))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="hanenc-")))
        pool = stack.enter_context(ProcessPoolExecutor(jobs, initializer=_follow_parent))
        try:
            yield pool, folder
        except BrokenProcessPool:
            raise UserError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            for worker in active_children():
                worker.terminate()
            raise


def _follow_parent() -> None:
    """The parent deals with Ctrl-C, and no worker outlives it."""
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()
