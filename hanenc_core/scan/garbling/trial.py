"""Tries one channel on part of a line: what it restores there, and over which range that gains most."""

from typing import Any

import cython

from hanenc_core.scan.bytes.decoding import Text, part_of
from hanenc_core.scan.bytes.schemes import is_wide
from hanenc_core.scan.garbling.matches import Line, is_one_byte
from hanenc_core.scan.garbling.recoding import (
    APOSTROPHE,
    ENCODED,
    Encoded,
    Undone,
    is_bytewise,
    is_shift,
    reader_of,
    undo_channel,
    writer_of,
)
from hanenc_core.scan.garbling.stories import is_hole, sound_costs
from hanenc_core.scan.hand_set import (
    CONTEXT,
    EDGE_AT_ASCII,
    EDGE_IN_RUN,
    LOST_CHARACTER,
    SAME_BLOCK,
    SAME_RADICAL,
    WEAK,
)
from hanenc_core.scan.layout import BAD, CUT, GAP, NEVER, REPLACEMENT, SURROGATE, SYMBOL, UTF8, WEB_LANE
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

Trial: Any = cython.struct(
    channel=cython.int,
    start=cython.int,  # the line's characters that were undone
    end=cython.int,
    is_open=cython.bint,  # the text goes on after them
    encoded=Encoded,
    undone=Undone,
    costs=cython.short[ENCODED],  # of each undone character, as sound text
    first=cython.int,  # the best range of undone characters, and its gain
    last=cython.int,
    gain=cython.int,
)


@native
def run_trial(
    model: Model,
    channel: cython.int,
    line: cython.pointer[Line],
    start: cython.int,
    end: cython.int,
    least_gain: cython.int,
    trial: cython.pointer[Trial],
) -> cython.bint:
    """Says whether any range gains by the channel. It may say no where the gain would be under `least_gain`."""
    while start > line.done and is_one_byte(line.text.chars[start - 1]):
        start -= 1
    trial.channel, trial.start, trial.end, trial.is_open = channel, start, end, end < line.text.count or line.is_cut
    undone: cython.pointer[Undone] = cython.address(trial.undone)
    undo_channel(model, channel, part_of(line.text, start, end), cython.address(trial.encoded), undone)
    if not has_text(undone, is_wide(reader_of(channel))) or not may_gain(model, line, trial, least_gain):
        return False
    sound_costs(model, undone.chars, undone.count, writer_of(channel), WEB_LANE, trial.costs)
    find_best_range(line, trial)
    return trial.first < trial.last and trial.gain > 0


@native
def run_flawless_trial(
    model: Model, channel: cython.int, text: Text, is_cut: cython.bint, trial: cython.pointer[Trial]
) -> cython.bint:
    """Says whether the channel undoes the whole text, with nothing lost or left over. It scores nothing."""
    undone: cython.pointer[Undone] = cython.address(trial.undone)
    undo_channel(model, channel, text, cython.address(trial.encoded), undone)
    trial.channel, trial.start, trial.first = channel, 0, 0
    trial.last = undone.count - (is_cut and undone.chars[undone.count - 1] == CUT)
    has_flaw: cython.bint = False
    at: cython.int
    for at in range(trial.last):
        has_flaw |= (undone.chars[at] >= BAD) & (undone.chars[at] <= SURROGATE)
    return not has_flaw


@native
@cython.inline
def source_of(trial: cython.pointer[Trial], at: cython.int) -> cython.int:
    """The line's character in which an undone character starts."""
    return trial.start + trial.encoded.owners[trial.undone.places[at]]


@native
@cython.inline
def source_before(trial: cython.pointer[Trial], at: cython.int) -> cython.int:
    """The line's character in which the one before it ends."""
    return trial.start + trial.encoded.owners[trial.undone.places[at] - 1]


@native
def may_gain(model: Model, line: cython.pointer[Line], trial: cython.pointer[Trial], least: cython.int) -> cython.bint:
    """A quick bound, which spares most trials their scoring. Context at best halves what characters cost alone."""
    gain: cython.int = 0
    summed: cython.int = trial.start
    at: cython.int
    for at in range(trial.undone.count):
        slot: cython.uint = slot_of(trial.undone.chars[at])
        while summed < source_of(trial, at + 1):
            gain += line.stories.sound[summed]
            summed += 1
        if slot != GAP and slot != REPLACEMENT:
            gain -= min(model.rarity[slot] // 2, SAME_BLOCK if model.script[slot] == SYMBOL else SAME_RADICAL)
        gain = 0 if slot == BAD or slot == CUT else max(gain, 0)
        if gain >= least:
            return True
    return False


@native
def find_best_range(line: cython.pointer[Line], trial: cython.pointer[Trial]) -> cython.void:
    """One pass is enough, as it keeps the cheapest start so far."""
    chars: cython.p_const_uint = trial.undone.chars
    count: cython.int = trial.undone.count
    is_shifted: cython.bint = is_shift(trial.channel)
    gain: cython.int = 0
    summed: cython.int = trial.start
    floor: cython.int = NEVER
    floor_at: cython.int = 0
    trial.first, trial.last, trial.gain = 0, 0, -NEVER // 2
    at: cython.int
    for at in range(count + 1):
        source: cython.int = source_of(trial, at)
        while summed < source:
            gain += LOST_CHARACTER // 2 if line.text.chars[summed] == REPLACEMENT else line.stories.sound[summed]
            summed += 1
        if at == 0 or source != source_before(trial, at) or is_shifted:
            if gain - floor > trial.gain or is_shifted:
                is_free: cython.bint = trial.is_open and source + 3 >= trial.end
                edge: cython.int = 0 if is_free else edge_cost(line, source, 1, chars[at] if at < count else 0)
                if is_shifted and edge:  # another lost byte ends it, and leaves half a character as a gap
                    edge = edge // 4 - line.stories.sound[source] // 2
                if gain - edge - floor > trial.gain:
                    trial.first, trial.last, trial.gain = floor_at, at, gain - edge - floor
            if gain < floor and at < count:
                edge = edge_cost(line, source - 1, -1, chars[at - 1] if at else 0)
                edge = 0 if is_shifted and edge <= EDGE_IN_RUN else edge  # the fault is where it starts
                if gain + edge < floor:
                    floor, floor_at = gain + edge, at
        if at < count:
            gain -= cost_of_undone(trial.channel, chars[at], trial.costs[at], line.stories.sound[source])
            floor = NEVER if chars[at] == BAD or chars[at] == CUT else floor


@native
def start_of_change(trial: cython.pointer[Trial]) -> cython.int:
    """In the line. Bytes of ASCII at the start are the same either way."""
    place: cython.int = trial.undone.places[trial.first]
    end: cython.int = 0 if is_wide(reader_of(trial.channel)) else trial.undone.places[trial.last]
    while place < end and trial.encoded.data[place] < 0x80:
        place += 1
    return trial.start + trial.encoded.owners[place]


@native
def end_of_change(trial: cython.pointer[Trial]) -> cython.int:
    """In the line. A gap or an apostrophe keeps the letters after it, by which it is known."""
    chars: cython.p_const_uint = trial.undone.chars
    end: cython.int = trial.last
    while end > trial.first + 1 and chars[end - 1] < 0x80 and not is_wide(reader_of(trial.channel)):
        end -= 1
    if chars[end - 1] == GAP or chars[end - 1] == APOSTROPHE:
        end = min(end + 3, trial.last)
    return max(source_before(trial, end) + 1, source_of(trial, end))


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
    is_of_code_page: cython.bint = point < 0x2E0 or 0x370 <= point < 0x500 or 0x2010 <= point < 0x2600
    if is_hole(point) or (is_bytewise(channel) and is_of_code_page):
        return min(cost, LOST_CHARACTER + (cost - LOST_CHARACTER) // 4)
    return cost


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
