"""A progress bar on a terminal, and the inputs that failed on the way."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO, Self

from consumer.files.output import counted, note
from consumer.files.walk import File, PassedOver, Problem, name_of, walk

if TYPE_CHECKING:
    from rich.progress import Progress as Bar


_DELAY = 0.3  # seconds; a short run shows no bar
_REFRESH = 0.1
_ERASE_LINE = b"\r\x1b[2K"


class Progress:
    def __init__(self, label: str, paths: list[str], wanted: bool = True) -> None:
        self._label = label
        self._paths = paths
        self._is_shown = wanted and sys.stderr.isatty()
        self._bar: Bar | None = None
        self._due = time.monotonic() + _DELAY
        self._done = 0
        self.problems = 0
        self.problems_in_files = 0
        """Those with one of a file's documents or rows."""
        self._passed_over = 0
        self._first_passed_over = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()
        if self._passed_over:
            files = f"{counted(self._passed_over, 'file')}, such as {self._first_passed_over}"
            note(f"passed over {files}: name any that is a table")

    def follow[T](self, results: Iterable[tuple[T | Problem, int]]) -> Iterator[T]:
        """The good results. Problems are reported and counted."""
        for result, size in results:
            self.advance(size)
            if isinstance(result, PassedOver):
                self._passed_over += 1
                self._first_passed_over = self._first_passed_over or name_of(result.path)
            elif isinstance(result, Problem):
                self.report(result)
            else:
                yield result

    def above_bar(self, terminal: BinaryIO) -> Callable[[bytes], object]:
        """A way to write lines to the terminal that the bar is on. The bar comes back at its next refresh."""

        def write(line: bytes) -> None:
            terminal.write(_ERASE_LINE + line if self._bar else line)
            terminal.flush()

        return write

    def report(self, problem: Problem) -> None:
        self.problems += 1
        self.problems_in_files += problem.number is not None
        note(f"{name_of(problem.path, problem.number)}: {problem.cause}")

    def advance(self, size: int) -> None:
        self._done += size
        if self._is_shown and time.monotonic() > self._due:
            self._bar = self._bar or self._start()
            self._bar.update(self._bar.task_ids[0], completed=self._done, refresh=True)
            self._due = time.monotonic() + _REFRESH

    def _start(self) -> Bar:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            *progress.Progress.get_default_columns(),
            progress.DownloadColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task(self._label, total=self._total())
        bar.start()
        return bar

    def _total(self) -> int | None:
        total = 0
        for file in walk(self._paths):
            if isinstance(file, File):
                if file.size is None:
                    return None
                total += file.size
        return total
