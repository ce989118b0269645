"""Works on files with all cores, and gives the results in the files' order.

Workers read the files themselves, a batch at a time, and leave their results in temporary files. So an archive of any
size needs no more memory than one document, however long its results wait for their turn. Where there are fewer files
than cores, the process that reads a file deals its documents or rows out to the spare ones.
"""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from consumer.documents.decompress import PIECE
from consumer.files.reading import Found, result_of, results_of
from consumer.files.walk import File, Problem
from consumer.files.workers import in_order, scratch_folder, workers

type Batch = list[File | Problem]
type Results[T] = Iterator[tuple[T | Problem, int]]
"""Each result, with how many more of the input's bytes are done."""
type Task[T] = Callable[[File, int], Results[T]]
"""The work on one file, given how many processes it may use."""

_FILE_COST = 16 << 10  # the work on any file, in bytes' worth of reading
_RESULTS_PER_PICKLE = 32
_LARGEST_HAND = 2 << 20


def map_documents[T](
    work: Callable[[Found], T], files: Iterable[File | Problem], content_type: str | None, jobs: int, batch_bytes: int
) -> Results[T]:
    """`work` and its results must pickle; `batch_bytes` should take it 20 ms or so."""
    return map_files(partial(_documents, work, content_type, batch_bytes), files, jobs, batch_bytes)


def map_files[T](task: Task[T], files: Iterable[File | Problem], jobs: int, batch_bytes: int) -> Results[T]:
    batches = _batches(files, batch_bytes)
    first = list(islice(batches, max(4, jobs)))
    if jobs == 1 or (len(first) < 4 and sum(_size(batch) > 2 * batch_bytes for batch in first) < 2):
        yield from _results(task, chain.from_iterable(chain(first, batches)), jobs)
        return
    share = max(jobs // len(first), 1)
    with scratch_folder() as folder, workers(min(jobs, len(first))) as pool:
        waiting: deque[Results[T]] = deque()
        for number, batch in enumerate(chain(first, batches)):
            if any(isinstance(file, File) and file.size is None for file in batch):
                waiting.append(_results(task, batch, 1))
            else:
                waiting.append(_collect(pool.submit(_work, task, batch, share, folder / str(number)).result))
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


def _results[T](task: Task[T], files: Iterable[File | Problem], jobs: int) -> Results[T]:
    for file in files:
        if isinstance(file, Problem):
            yield file, 0
        else:
            yield from task(file, jobs)


def _work[T](task: Task[T], batch: Batch, jobs: int, path: Path) -> Path:
    results = _results(task, batch, jobs)
    with path.open("wb") as file:
        while some := list(islice(results, _RESULTS_PER_PICKLE)):
            pickle.dump(some, file, pickle.HIGHEST_PROTOCOL)
    return path


def _collect(wait: Callable[[], Path]) -> Results[Any]:
    path = wait()
    with path.open("rb") as file:
        path.unlink()
        yield from chain.from_iterable(spooled(file))


def _documents[T](
    work: Callable[[Found], T], content_type: str | None, batch_bytes: int, file: File, jobs: int
) -> Results[T]:
    """A large archive is read here, and its documents are dealt out to workers."""
    if jobs == 1 or (file.size is not None and file.size <= 2 * batch_bytes):
        return results_of(work, file, content_type)

    def keep_or_do(found: Found) -> Found | T:
        return found if found.number and isinstance(found.document.body, bytes) else work(found)

    hands = _hands(results_of(keep_or_do, file, content_type), min(batch_bytes, _LARGEST_HAND))
    return chain.from_iterable(done for _, done in in_order(partial(_finish, work), hands, jobs))


def _hands[T](results: Results[Found | T], hand_bytes: int) -> Iterator[list[tuple[Found | T | Problem, int]]]:
    hand, size = [], 0
    for item, done in results:
        hand.append((item, done))
        body = item.document.body if isinstance(item, Found) else None
        size += _FILE_COST + (len(body) if isinstance(body, bytes) else PIECE)
        if size >= hand_bytes:
            yield hand
            hand, size = [], 0
    if hand:
        yield hand


def _finish[T](
    work: Callable[[Found], T], hand: list[tuple[Found | T | Problem, int]]
) -> list[tuple[T | Problem, int]]:
    return [(result_of(work, item) if isinstance(item, Found) else item, done) for item, done in hand]
