"""What a channel restores of a line: its cost, where it may end, and the signs that bytes were lost beside it."""

from typing import Any

import cython

from hanenc_core.scan.bytes.ascii import is_letter
from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.garbling.noticing import Stretch
from hanenc_core.scan.garbling.recoding import (
    APOSTROPHE,
    LOST_BYTE,
    NO_CHANNEL,
    Undone,
    is_shift,
    reader_of,
    writer_of,
)
from hanenc_core.scan.garbling.stories import Stories, is_hole
from hanenc_core.scan.hand_set import (
    CONTEXT,
    EDGE_AT_ASCII,
    EDGE_IN_RUN,
    LOST_CHARACTER,
    OUT_OF_STEP,
    VERSE,
    WEAK,
)
from hanenc_core.scan.layout import (
    BAD,
    FIRST_SINGLE_BYTE,
    GAP,
    NEVER,
    REPLACEMENT,
    UTF8,
)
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
def without_last_ascii(
    undone: cython.pointer[Undone], first: cython.int, last: cython.int, is_all_changed: cython.bint
) -> cython.int:
    """Where the changed characters end. A gap or an apostrophe keeps the letters after it, by which it is known."""
    end: cython.int = last
    while end > first + 1 and undone.chars[end - 1] < 0x80 and not is_all_changed:
        end -= 1
    return min(end + 3, last) if undone.chars[end - 1] == GAP or undone.chars[end - 1] == APOSTROPHE else end


@native
def has_text(undone: cython.pointer[Undone], may_be_ascii: cython.bint) -> cython.bint:
    """Whether undoing gave more characters than bad bytes, among those that stand together."""
    run: cython.int = 0
    bad: cython.int = 0
    longest: cython.int = 0
    at: cython.int
    for at in range(undone.count):
        bad += undone.chars[at] == BAD
        run = 0 if undone.chars[at] == BAD else run + (undone.chars[at] >= 0x80 or may_be_ascii)
        longest = max(longest, run)
    return longest > min(bad // 8, 2)


@native
@cython.inline
def cost_of_undone(channel: cython.int, point: cython.uint, cost: cython.int, replaced: cython.int) -> cython.int:
    """`replaced` is the cost of the first character that it comes from."""
    if point == GAP and is_shift(channel):
        return replaced // 2
    if writer_of(channel) != UTF8:
        return cost
    if point == REPLACEMENT:
        return LOST_CHARACTER // 2
    # Valid UTF-8 is seldom an accident, so unlikely characters are more often another layer of garbling.
    is_bytewise: cython.bint = reader_of(channel) >= FIRST_SINGLE_BYTE
    is_of_code_page: cython.bint = point < 0x2E0 or 0x370 <= point < 0x500 or 0x2010 <= point < 0x2600
    if is_hole(point) or (is_bytewise and is_of_code_page):
        return min(cost, LOST_CHARACTER + (cost - LOST_CHARACTER) // 4)
    return cost


@native
@cython.inline
def is_scrap(data: cython.p_const_uchar) -> cython.bint:
    """Whether this byte is all that is left of a character of UTF-8, with no mark for the rest."""
    return data[0] >= 0xC2 and data[0] != LOST_BYTE and data[1] != ord("?") and data[1] != LOST_BYTE


@native
def is_scar(undone: cython.pointer[Undone], costs: cython.p_const_short, at: cython.int) -> cython.bint:
    """Whether a question mark or a stray trail byte stands beside an unlikely character, or two such together."""
    chars: cython.p_const_uint = undone.chars
    if (
        1 < at < undone.count
        and min(chars[at - 1], chars[at]) > 0x3000
        and max(chars[at - 1], chars[at]) < 0xD800
        and costs[at - 1] + costs[at] > OUT_OF_STEP
    ):
        return True
    if not 0 < at < undone.count or not ord("?") <= chars[at] < 0x80 or chars[at - 1] < 0x80:
        return False
    if at + 1 == undone.count or chars[at + 1] < 0x80:
        return chars[at] != ord("?") and (at + 1 == undone.count or not is_letter(chars[at + 1]))
    return max(costs[at - 1], costs[at + 1], costs[min(at + 2, undone.count - 1)]) > VERSE


@native
def is_amid_garbage(
    line: cython.pointer[Line], at: cython.int, stretch: Stretch, is_before: cython.bint
) -> cython.bint:
    """Whether garbage goes on at a break, on the side that faces away from the match."""
    odds: cython.int = 0
    place: cython.int
    for place in range(max(at - 2 * is_before, line.done), min(at + 3 - 2 * is_before, line.text.count)):
        odds += line.stories.odds[place]
    ends_run: cython.bint = at + 1 >= line.text.count or min(line.text.chars[at], line.text.chars[at + 1]) < 0x80
    return odds > 0 and stretch.first + 1 < at <= stretch.last - (0 if ends_run else 3)


@native
def edge_cost(line: cython.pointer[Line], at: cython.int, way: cython.int, undone: cython.uint) -> cython.int:
    """What it costs to leave out the characters from `at` on, in that direction. The first would be undone as `undone`.

    Where garbage goes on in mid-word, bytes were lost there, and what is restored beside them may be wrong.
    """
    if not (line.first_high <= at if way < 0 else at <= line.last_high):
        return 0
    is_adjacent: cython.bint = line.done <= at < line.text.count and line.text.chars[at] >= 0x80
    odds: cython.int = 0
    place: cython.int = at
    while line.done <= place < line.text.count and (place - at) * way < CONTEXT // 2:
        odds += line.stories.odds[place]
        place += way
    if undone < 0x80 and not is_adjacent:
        return EDGE_AT_ASCII
    return NEVER // 4 if odds > WEAK else EDGE_IN_RUN
