"""From the paths on a command line to the files behind them."""

import os
import stat
from collections.abc import Iterable, Iterator

from msgspec import Struct

from consumer.files.drafts import is_draft

STANDARD_INPUT = "-"


class File(Struct, gc=False):
    path: str
    size: int | None = None
    """None for a pipe, which can be read only once, and only by this process."""
    modified_ns: int = 0
    is_given: bool = True
    """Whether the user named it, and not only its folder."""


class Problem(Struct, gc=False):
    """An input that could not be used. It never stops the others."""

    path: str
    cause: str
    number: int | None = None
    """Which of an archive's documents or a table's rows, if the others could be used."""


class PassedOver(Problem, gc=False):
    """A file beside those that were asked for, such as a data set's notes. It is counted, and is no failure."""


def name_of(path: str, number: int | None = None) -> str:
    """What a file, or an archive's document, is called. It is valid Unicode, though the path may be in GBK, say."""
    name = path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")
    return name if number is None else f"{name}#{number}"


def walk(paths: Iterable[str]) -> Iterator[File | Problem]:
    """In the order given, and by name inside a folder. There, pipes, devices and links to folders are passed over."""
    for path in paths:
        if path == STANDARD_INPUT:
            yield File(path)
        else:
            yield from _visit(path, is_given=True)


def _visit(path: str, is_given: bool = False) -> Iterator[File | Problem]:
    try:
        status = os.stat(path)  # noqa: PTH116  A Path for each file would cost more than judging it.
        if stat.S_ISREG(status.st_mode):
            yield File(path, status.st_size, status.st_mtime_ns, is_given)
        elif stat.S_ISDIR(status.st_mode):
            if is_given or not os.path.islink(path):  # noqa: PTH114
                for inner in sorted([entry.path for entry in os.scandir(path) if not is_draft(entry.name)]):
                    yield from _visit(inner)
        elif is_given:
            yield File(path)
    except OSError as error:
        yield Problem(path, error.strerror or str(error))
