"""Puts a report on disk, and never in the place of something else."""

import os
from pathlib import Path

from consumer.errors import UserError
from consumer.files.drafts import write_atomically
from consumer.files.output import safe

_SIGNATURE = b'<meta name="generator" content="hanenc">'


def check_target(path: Path) -> None:
    """Before the work, not after it. In `--report a.html b.html`, the first was perhaps meant as an input."""
    if str(path) == "-":
        raise UserError("--report takes a file's name; standard output is for the verdicts")
    if path.is_file():
        with path.open("rb") as file:
            if (start := file.read(512)) and _SIGNATURE not in start:
                raise UserError(
                    f"--report: {safe(str(path))} exists and is no report of hanenc's, so it is not replaced"
                )
    elif not path.exists() and not os.access(path.parent, os.W_OK):
        raise UserError(f"--report: the folder {safe(str(path.parent))} does not exist, or can't be written")


def save(path: Path, page: bytes) -> None:
    try:
        write_atomically(path, page)
    except OSError as error:
        raise UserError(f"--report: {safe(str(path))} can't be written: {error.strerror}") from None
