"""Judges what a channel restores: whether it may be an accident, and whether any of it may be wrong."""

from typing import Any

import cython

from hanenc_core.scan.bytes.ascii import is_letter
from hanenc_core.scan.bytes.characters import NO_CHAR, next_char
from hanenc_core.scan.bytes.schemes import scheme_of
from hanenc_core.scan.encoding.cheap_tests import fingerprint_of
from hanenc_core.scan.garbling.matches import Line
from hanenc_core.scan.garbling.noticing import Stretch, next_stretch
from hanenc_core.scan.garbling.recoding import LOST_BYTE, is_bytewise, is_shift, reader_of, writer_of
from hanenc_core.scan.garbling.stories import Stories, compare_stories, is_hole
from hanenc_core.scan.garbling.trial import Trial, source_of
from hanenc_core.scan.hand_set import CLEARLY, CONVINCING, DOS_WRITER, FLUENT, OUT_OF_STEP, SURE, VERSE, WEAK
from hanenc_core.scan.layout import (
    ASCII_LETTER,
    BAD,
    CUT,
    DOUBLE_BYTE_SCHEME,
    ENGLISH_LANE,
    FIRST_SINGLE_BYTE,
    GAP,
    ISO8859_1,
    LETTER,
    MARK,
    PRIVATE,
    SYMBOL,
    TEXT,
    UTF8,
    WINDOWS_1252,
)
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native

# The characters of a trial's best range.
Census: Any = cython.struct(
    fingerprint=cython.uint,
    gaps=cython.int,
    scraps=cython.int,  # gaps of which one byte is left, with no mark for the rest
    whole=cython.int,  # the others beyond ASCII
    changed=cython.int,
    cjk=cython.int,  # the rest are among the changed
    cost=cython.int,
    lone_letters=cython.int,  # with no other of their alphabet beside them
    intruders=cython.int,  # in a word of ASCII, where they don't belong
    swapped_signs=cython.int,  # that were another sign before
    respelt=cython.int,  # small Latin letters that were others before
    is_varied=cython.bint,  # they are not all one character
)


@native
def census_of(model: Model, line: cython.pointer[Line], trial: cython.pointer[Trial]) -> Census:
    census: Census = Census(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, False)
    first_changed: cython.uint = 0
    chars: cython.p_const_uint = trial.undone.chars
    at: cython.int
    for at in range(trial.first, trial.last):
        point: cython.uint = chars[at]
        was: cython.uint = line.text.chars[source_of(trial, at)]
        if point == GAP:
            census.gaps += 1
            census.scraps += is_scrap(trial, at)
            continue
        census.fingerprint += fingerprint_of(point)
        census.whole += point >= 0x80
        if point == was:
            continue
        before: cython.uint = chars[at - 1] if at else 0
        after: cython.uint = chars[at + 1] if at + 1 < trial.undone.count else 0
        script: cython.int = model.script[slot_of(point)]
        is_one_for_one: cython.bint = source_of(trial, at + 1) == source_of(trial, at) + 1
        first_changed = first_changed or point
        census.is_varied |= point != first_changed
        census.changed += 1
        census.cjk += 0x3040 < point < 0xD800
        census.cost += trial.costs[at]
        census.lone_letters += script == LETTER and is_lone_letter(model, before, point, after)
        census.intruders += is_intruder(script, before, point, after)
        census.respelt += is_small_latin(model, point) and is_small_latin(model, was)
        census.swapped_signs += is_one_for_one and is_sign(model, point) and is_sign(model, was)
    return census


@native
@cython.inline
def is_scrap(trial: cython.pointer[Trial], at: cython.int) -> cython.bint:
    data: cython.p_const_uchar = trial.encoded.data + trial.undone.places[at]
    is_marked: cython.bint = data[0] == LOST_BYTE or data[1] == ord("?") or data[1] == LOST_BYTE
    return trial.undone.places[at + 1] - trial.undone.places[at] == 1 and data[0] >= 0xC2 and not is_marked


@native
@cython.inline
def is_latin(point: cython.uint) -> cython.bint:
    """Of a letter. Accents and phonetic letters count too."""
    return point < 0x370 or 0x1E00 <= point < 0x1F00


@native
@cython.inline
def is_small_latin(model: Model, point: cython.uint) -> cython.bint:
    return model.char_class[slot_of(point)] == model.char_class[0xE9]


@native
@cython.inline
def is_sign(model: Model, point: cython.uint) -> cython.bint:
    return SYMBOL <= model.script[slot_of(point)] <= MARK and not is_hole(point)


@native
def is_lone_letter(model: Model, before: cython.uint, point: cython.uint, after: cython.uint) -> cython.bint:
    """Those of Latin-1 are words by themselves, and Greek ones are symbols."""
    if point < 0x100 or 0x391 <= point <= 0x3C9:
        return False
    return not is_kindred(model, before, point) and not is_kindred(model, after, point)


@native
@cython.inline
def is_kindred(model: Model, other: cython.uint, letter: cython.uint) -> cython.bint:
    return ASCII_LETTER <= model.script[slot_of(other)] <= LETTER and is_latin(other) == is_latin(letter)


@native
@cython.inline
def is_intruder(script: cython.int, before: cython.uint, point: cython.uint, after: cython.uint) -> cython.bint:
    """A sign may start or end a word, and an apostrophe, a dash or an odd space may stand inside one."""
    sides: cython.int = is_letter(min(before, 0x80)) + is_letter(min(after, 0x80))
    if script == SYMBOL:
        return sides == 2 and point not in (0xA0, 0xAD, 0xB4)
    return sides > 0 and (script > MARK or (script == LETTER and not is_latin(point)))


@native
def is_accident(model: Model, channel: cython.int, census: Census, is_known: cython.bint) -> cython.bint:
    """Whether sound text would give as much."""
    if census.scraps > census.whole + 1 and reader_of(channel) >= FIRST_SINGLE_BYTE:
        return True  # any high bytes have that much of UTF-8's shape
    if writer_of(channel) == reader_of(channel):
        # Any rare character is cheaper as a gap, so it takes a few words of prose.
        return census.cjk < 3 or census.cost > (census.cjk + 1) * FLUENT
    if is_known or not census.changed:
        return False
    is_between_pages: cython.bint = min(writer_of(channel), reader_of(channel)) >= FIRST_SINGLE_BYTE
    if is_between_pages and not census.is_varied and reader_of(channel) not in (WINDOWS_1252, ISO8859_1):
        return True  # among so many code pages, some pair turns any one letter into a commoner one
    if is_between_pages and census.respelt == census.changed and model.prior[writer_of(channel)] >= DOS_WRITER:
        return True  # a language that the model does not list is likelier than so rare a writer
    # A letter and a sign, as in Ø±, are often valid UTF-8. And every sign is a commoner one in some other encoding.
    return census.changed == (census.lone_letters if writer_of(channel) == UTF8 else census.swapped_signs)


@native
def is_faithful(
    model: Model, line: cython.pointer[Line], stretch: Stretch, trial: cython.pointer[Trial], census: Census
) -> cython.bint:
    """Whether every character that it restores can be trusted."""
    channel: cython.int = trial.channel
    if is_bytewise(channel):
        return True  # UTF-8 finds its step again at each character
    may_lose: cython.bint = may_have_lost_bytes(model, trial)
    # A byte that vanished without a mark puts its neighbours out of step, and they come back as other text.
    at: cython.int
    for at in range(0 if is_shift(channel) else trial.undone.count - trial.is_open):
        is_broken: cython.bint = trial.undone.chars[at] == BAD or trial.undone.chars[at] == CUT
        if is_broken and is_amid_garbage(line, source_of(trial, at), stretch, at < trial.first):
            return False
        if may_lose and trial.first <= at <= trial.last and is_scar(trial, at):
            return False
    if writer_of(channel) == UTF8:
        return True
    is_paired: cython.bint = scheme_of[writer_of(channel)] == DOUBLE_BYTE_SCHEME
    is_misplaced: cython.bint = 2 * census.intruders >= census.changed > 0 and writer_of(channel) != reader_of(channel)
    return not is_misplaced and is_sound(model, trial, SURE if is_paired and not may_lose else WEAK)


@native
def may_have_lost_bytes(model: Model, trial: cython.pointer[Trial]) -> cython.bint:
    """Most readers lack only bytes below A1, which most double-byte text does not use."""
    lost_below: cython.int = model.loses_bytes[reader_of(trial.channel)]
    if scheme_of[writer_of(trial.channel)] != DOUBLE_BYTE_SCHEME or not lost_below:
        return False
    at: cython.int
    for at in range(trial.encoded.size):
        if 0x80 <= trial.encoded.data[at] < 0xA1:
            return True
    return lost_below > 0xA0


@native
def is_scar(trial: cython.pointer[Trial], at: cython.int) -> cython.bint:
    """Whether a question mark or a stray trail byte stands beside an unlikely character, or two such together."""
    chars: cython.p_const_uint = trial.undone.chars
    costs: cython.p_const_short = trial.costs
    count: cython.int = trial.undone.count
    if not 0 < at < count or chars[at - 1] < 0x80:
        return False
    if chars[at] >= 0x80:
        is_pair: cython.bint = min(chars[at - 1], chars[at]) > 0x3000 and max(chars[at - 1], chars[at]) < 0xD800
        is_private: cython.bint = PRIVATE <= chars[at] < 0xF900 and at < trial.last
        return is_private or (at > 1 and is_pair and costs[at - 1] + costs[at] > OUT_OF_STEP)
    if chars[at] < ord("?"):
        return False
    if at + 1 == count:
        return chars[at] != ord("?")
    if chars[at + 1] < 0x80:  # a lost lead and its trail, or a trail alone
        is_word: cython.bint = at + 2 < count and is_letter(min(chars[at + 2], 0x80))
        is_trail: cython.bint = chars[at + 1] > ord("?") and not is_word
        return is_trail if chars[at] == ord("?") else not is_letter(chars[at + 1])
    return max(costs[at - 1], costs[at + 1], costs[min(at + 2, count - 1)]) > VERSE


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
def is_sound(model: Model, trial: cython.pointer[Trial], most: cython.int) -> cython.bint:
    """Whether the restored text, and each part of it, has less than that evidence of being garbage itself."""
    stories = cython.declare(Stories)
    count: cython.int = min(trial.last - trial.first, TEXT)
    compare_stories(model, trial.undone.chars + trial.first, count, ENGLISH_LANE, cython.address(stories))
    odds: cython.int = 0
    at: cython.int
    for at in range(count):
        odds += stories.odds[at]
    return odds < CLEARLY and not next_stretch(cython.address(stories), 0, count, most).evidence


@native
def is_in_one_case(model: Model, trial: cython.pointer[Trial]) -> cython.bint:
    """Whether the garbage has only small letters or only capitals, as it has if a later step changed its case."""
    read: cython.int = reader_of(trial.channel)
    if read < FIRST_SINGLE_BYTE or writer_of(trial.channel) >= FIRST_SINGLE_BYTE:
        return False
    cases: cython.int = 0
    at: cython.int
    for at in range(trial.encoded.size):
        cases |= model.cases[read << 8 | trial.encoded.data[at]] >> 8
    return cases != 3


@native
def has_commoner_twin(model: Model, trial: cython.pointer[Trial]) -> cython.bint:
    """Whether some character would be a far commoner one, had one or two of its bytes been read in the other case."""
    twin = cython.declare(cython.uchar[4])
    cases: cython.p_const_ushort = model.cases + (reader_of(trial.channel) << 8)
    at: cython.int
    flips: cython.int
    place: cython.int
    for at in range(trial.first, trial.last):
        data: cython.p_const_uchar = trial.encoded.data + trial.undone.places[at]
        size: cython.int = trial.undone.places[at + 1] - trial.undone.places[at]
        rarity: cython.int = model.rarity[slot_of(trial.undone.chars[at])]
        for flips in range(1, 4 if 2 <= size <= 3 and trial.undone.chars[at] != GAP else 0):
            for place in range(size):
                twin[place] = cases[data[place]] & 0xFF if flips >> size - 1 - place & 1 else data[place]
            mode: cython.uchar = 0
            taken: cython.uint = next_char(model, writer_of(trial.channel), twin, size, cython.address(mode))
            if taken >> 24 == size and model.rarity[slot_of(taken & NO_CHAR)] + CONVINCING < rarity:
                return True
    return False
