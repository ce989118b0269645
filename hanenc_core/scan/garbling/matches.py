"""A line of text, and the part of it that came through a channel."""

from typing import Any

import cython

from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.garbling.recoding import NO_CHANNEL
from hanenc_core.scan.garbling.stories import Stories
from hanenc_core.scan.layout import NEVER
from hanenc_core.scan.native import native

# One line of a passage. Its characters before `done` are dealt with.
Line: Any = cython.struct(
    text=Text,
    stories=cython.pointer[Stories],
    done=cython.int,
    first_high=cython.int,  # of those that are left, the first and the last beyond ASCII
    last_high=cython.int,
    is_cut=cython.bint,
)
# The characters from `first` to `last` came through `channel`. `surplus` is the log-odds of that against sound text.
Match: Any = cython.struct(
    channel=cython.int,
    first=cython.int,
    last=cython.int,
    surplus=cython.int,
    gain=cython.int,  # the same, counting repeats too
    fingerprint=cython.uint,
    gaps=cython.int,
    is_safe=cython.bint,  # what it restores is likely in itself, and clearly ahead of anything else
)


@native
def line_from(text: Text, stories: cython.pointer[Stories], done: cython.int, is_cut: cython.bint) -> Line:
    line: Line = Line(text, stories, done, done, text.count - 1, is_cut)
    while line.first_high < text.count and text.chars[line.first_high] < 0x80:
        line.first_high += 1
    while line.last_high > done and text.chars[line.last_high] < 0x80:
        line.last_high -= 1
    return line


@native
@cython.inline
def no_match() -> Match:
    return Match(NO_CHANNEL, 0, 0, -NEVER, -NEVER, 0, 0, False)


@native
@cython.inline
def is_one_byte(point: cython.uint) -> cython.bint:
    """Whether a reader may have made it of one byte of a longer character."""
    return ord("?") < point < 0x2E80 or 0xF8F0 <= point < 0xF900 or 0xFF61 <= point < 0xFFA0
