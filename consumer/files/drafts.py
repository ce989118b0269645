"""Writes files whole or not at all, through a draft that takes the old file's place."""

import errno
import os
import re
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

is_draft = re.compile(r"\.hanenc-[0-9a-f]{12}").fullmatch
"""Only a crash leaves one behind."""


def write_atomically(path: Path, data: bytes) -> None:
    with drafted(path) as file:
        file.write(data)


@contextmanager
def drafted(path: Path) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one. Symbolic links, permissions and attributes stay. Raises OSError."""
    if path.exists() and not path.is_file():  # /dev/null, say, which must not be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".hanenc-{os.urandom(6).hex()}")
    with _removed_in_the_end(draft):
        with draft.open("xb") as file:
            if path.exists():
                _copy_properties(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _removed_in_the_end(draft: Path) -> Iterator[None]:
    """Ctrl-C raises an exception, but these signals would end the process on the spot."""

    def remove_and_end(number: int, _frame: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, remove_and_end))
        stack.callback(draft.unlink, missing_ok=True)
        yield


def _copy_properties(old: Path, new: Path) -> None:
    status = old.stat()
    with suppress(PermissionError):
        os.chown(new, status.st_uid, status.st_gid)
    for name in _attributes(old):  # access control lists are among them
        try:
            if name not in _attributes(new) or os.getxattr(new, name) != os.getxattr(old, name):
                os.setxattr(new, name, os.getxattr(old, name))
        except OSError as error:
            raise OSError(error.errno, f"its extended attribute {name} can't be kept") from None
    with suppress(PermissionError):
        new.chmod(status.st_mode)


def _attributes(path: Path) -> list[str]:
    try:
        return os.listxattr(path) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return []
