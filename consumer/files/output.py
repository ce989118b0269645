"""Writes results and messages, as text that is safe on a terminal."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from consumer import verdicts
from consumer.errors import UserError

CLOSED_PIPE = 141  # what a shell reports for SIGPIPE
_JSON_ESCAPES = {point: f"\\u{point:04x}" for point in range(0x7F, 0xA0)}


def safe(text: str) -> str:
    """With its control characters spelt out."""
    if text.isprintable():
        return text
    from consumer.files.terminal import plain

    return plain(text).plain


def json_line(value: object) -> bytes:
    return json_lines([value])


def json_lines(values: Iterable[object]) -> bytes:
    return terminal_safe(verdicts.encode_lines(values))


def terminal_safe(json: bytes) -> bytes:
    """JSON escapes only the first block of control characters, and terminals obey the second too."""
    if b"\xc2" in json or b"\x7f" in json:
        return json.decode().translate(_JSON_ESCAPES).encode()
    return json


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say(line: str) -> None:
    """On standard output, in UTF-8 whatever the locale, as all results are."""
    with standard_output() as output:
        output.write(f"{safe(line)}\n".encode())


def note(message: str) -> None:
    print("hanenc:", safe(message), file=sys.stderr)


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Ends the program quietly if the reader goes away, and with one line if the disk is full."""
    try:
        # Under PYTHONUNBUFFERED, sys.stdout.buffer may write only a part of what it is given.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            yield output
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        raise UserError(f"the output can't be written: {error.strerror}") from None
