"""What each character of a text costs in two stories: that people wrote it, and that a fault made it.

Either story may change lanes at a price, since texts quote other languages and faults come on top of one another.
"""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memset

from hanenc_core.scan.bytes.ascii import is_digit, is_letter
from hanenc_core.scan.bytes.characters import is_undecodable
from hanenc_core.scan.hand_set import (
    CHANGE_OF_LANE,
    HOLE,
    LOST_CHARACTER,
    PLAIN_WORDS,
    RADICAL,
    SAME_BLOCK,
    SAME_RADICAL,
    SORTED,
)
from hanenc_core.scan.layout import (
    ALPHABETIC_COLUMN,
    BEFORE_ANY,
    BINARY_LANE,
    CJK_LANES,
    CLASSES,
    COLUMNS,
    GAP,
    GARBAGE_LANES,
    GARBLED_LANE,
    HAN,
    JAPANESE_LANE,
    LANES,
    LETTER,
    MARK,
    NAT,
    ORNAMENT_LANE,
    PRIVATE,
    REPLACEMENT,
    SYMBOL,
    TEXT,
    UTF8,
    WEB_LANE,
)
from hanenc_core.scan.model.scoring import SLICE, Terms, cost_in, expect_costs, fetch_terms, letter_row
from hanenc_core.scan.model.tables import Model, slot_of
from hanenc_core.scan.native import native, prefetch

OUT_OF_REACH: Final = 4000
SEEN_BITS: Final = 8

# What one character costs after another.
Step: Any = cython.struct(
    terms=Terms,
    as_older_japanese=cython.int,
    as_ornament=cython.int,
    row=cython.p_const_uchar,  # its letters' part, in each alphabetic lane
    is_in_run=cython.bint,  # of CJK characters, where languages seldom change
    at=cython.int,
)
Stories: Any = cython.struct(
    sound=cython.short[TEXT],
    odds=cython.short[TEXT],  # the log-odds that it is garbage
    is_fresh=cython.uchar[TEXT],  # whether those odds are evidence
    lane=cython.int,  # the sound lane that the text ends in
)


@native
@cython.inline
def is_hole(point: cython.uint) -> cython.bint:
    """Whether it is damage in itself. Nobody types the C1 controls."""
    return is_undecodable(point) or point == REPLACEMENT or 0x80 <= point < 0xA0


@native
def sound_costs(
    model: Model,
    text: cython.p_const_uint,
    count: cython.int,
    encoding: cython.int,
    first_lane: cython.int,
    costs: cython.p_short,
) -> cython.int:
    """Each character's cost after those before it, in the languages of the encoding. Returns the last one's lane."""
    entries = cython.declare(cython.short[2 * LANES])  # the second half is for the inside of a CJK run
    lanes = cython.declare(cython.short[LANES])
    found = cython.declare(Step[SLICE])
    steps = cython.declare(cython.short[LANES])
    lane: cython.int
    place: cython.int
    expect_costs(model, text, count)
    for lane in range(LANES):
        lanes[lane] = min(model.affinity[encoding * LANES + lane], OUT_OF_REACH)
    # The lanes of garbled and binary data are free here. They hold older Japanese and ornaments instead.
    lanes[GARBLED_LANE] = lanes[JAPANESE_LANE] + CHANGE_OF_LANE // 2
    lanes[BINARY_LANE] = lanes[WEB_LANE] + CHANGE_OF_LANE // 2
    for lane in range(LANES):
        entries[lane] = lanes[lane] + CHANGE_OF_LANE
        entries[LANES + lane] = entries[lane] + CHANGE_OF_LANE
    if encoding == UTF8:  # it starts as garbage does, and better in the document's own language
        for lane in range(LANES):
            lanes[lane] = min(lanes[lane], CHANGE_OF_LANE // 2)
        lanes[first_lane] = 0
        if first_lane < CJK_LANES:  # and after a drawing or a quotation it returns to that
            entries[first_lane] = CHANGE_OF_LANE // 2
    before: cython.uint = ord(" ")
    at: cython.int = 0
    while at < count:
        # Looking a slice up before any of it is scored lets the look-ups overlap.
        size: cython.int = 0
        while at < count and size < SLICE:
            slot: cython.uint = slot_of(text[at])
            if slot == GAP or is_hole(slot):
                costs[at] = HOLE if slot != GAP else LOST_CHARACTER // (3 if at and text[at - 1] == GAP else 1)
                at += 1
                continue
            composed: cython.uint = composed_with_next(model, text, at, count)
            slot = composed or slot
            look_up(model, before, slot, at, found + size)
            costs[at] = most_cost(model, before, slot, text, at)
            if composed:  # the accent is scored with its letter
                at += 1
                costs[at] = 0
            before = slot
            size += 1
            at += 1
        for place in range(size):
            terms: cython.pointer[Terms] = cython.address(found[place].terms)
            for lane in range(LANES):
                steps[lane] = cost_in(terms, ALPHABETIC_COLUMN) + found[place].row[lane]
            for lane in range(COLUMNS):
                steps[lane] = cost_in(terms, lane)
            steps[GARBLED_LANE], steps[BINARY_LANE] = found[place].as_older_japanese, found[place].as_ornament
            cost: cython.short = advance(lanes, entries + found[place].is_in_run * LANES, steps, LANES)
            costs[found[place].at] = min(costs[found[place].at], cost)
    lane = 0
    while count and lane < LANES - 1 and lanes[lane]:
        lane += 1
    return lane


@native
@cython.inline
def look_up(
    model: Model, before: cython.uint, slot: cython.uint, at: cython.int, found: cython.pointer[Step]
) -> cython.void:
    fetch_terms(model, before, slot, cython.address(found.terms))
    found.as_older_japanese = cost_in_older_japanese(model, before, slot, cython.address(found.terms))
    found.as_ornament = garbage_step(model, before, slot)[ORNAMENT_LANE] + model.as_ornament[slot]
    found.row, found.at = letter_row(model, before, slot), at
    found.is_in_run = min(model.script[before], model.script[slot]) >= HAN
    prefetch(found.row)


@native
@cython.inline
def most_cost(
    model: Model, before: cython.uint, slot: cython.uint, text: cython.p_const_uint, at: cython.int
) -> cython.int:
    """What it costs in any lane at most, as a second accent or as a member of a list."""
    if 0x300 <= slot < 0x370 and 0xC0 <= before < 0x2000:
        return SAME_BLOCK
    return cost_in_a_list(model, text, at) if slot >= 0x250 else OUT_OF_REACH


@native
@cython.inline
def cost_in_older_japanese(
    model: Model, before: cython.uint, slot: cython.uint, today: cython.pointer[Terms]
) -> cython.int:
    """Laws and letters before 1946 have katakana where hiragana stands today."""
    terms = cython.declare(Terms)
    if in_hiragana(before) == before and in_hiragana(slot) == slot:
        return cost_in(today, JAPANESE_LANE)
    fetch_terms(model, in_hiragana(before), in_hiragana(slot), cython.address(terms))
    return cost_in(cython.address(terms), JAPANESE_LANE)


@native
@cython.inline
def in_hiragana(slot: cython.uint) -> cython.uint:
    return slot - 0x60 if 0x30A1 <= slot <= 0x30F6 else slot


@native
@cython.inline
def is_accent(point: cython.uint) -> cython.bint:
    """Whether it is a combining accent, or one of the marks that voice a kana."""
    return 0x300 <= point < 0x370 or 0x3099 <= point <= 0x309A


@native
@cython.inline
def composed_with_next(model: Model, text: cython.p_const_uint, at: cython.int, count: cython.int) -> cython.uint:
    """The letter that this one makes with an accent that follows it, as in NFD; else 0."""
    has_accent: cython.bint = at + 1 < count and is_accent(text[at + 1]) and text[at] < 0x3100
    return model.compositions.get(text[at] << 16 | text[at + 1]) & 0xFFFF if has_accent else 0


@native
@cython.inline
def advance(
    lanes: cython.p_short, entries: cython.p_const_short, steps: cython.p_const_short, size: cython.int
) -> cython.short:
    """Adds a character to lanes whose best is zero, keeps it so, and returns what that took. Barred lanes stay so."""
    least: cython.short = 2 * OUT_OF_REACH
    lane: cython.int
    for lane in range(size):
        lanes[lane] = max(min(lanes[lane], entries[lane]), cython.cast(cython.short, entries[lane] - OUT_OF_REACH // 2))
        lanes[lane] += steps[lane]
        least = min(least, lanes[lane])
    for lane in range(size):
        lanes[lane] -= least
    return least


@native
@cython.inline
def cost_in_a_list(model: Model, text: cython.p_const_uint, at: cython.int) -> cython.int:
    """Unicode keeps like with like, so a list of fish or metals, or a drawing, keeps returning to one place."""
    script: cython.int = model.script[slot_of(text[at])]
    back: cython.int
    if script == SYMBOL and at and text[at] < 0x2580 and text[at] != text[at - 1] and is_no_drawing(text, at):
        return OUT_OF_REACH
    if script == SYMBOL and at and not PRIVATE <= slot_of(text[at]) < 0xF900 and text[at - 1] ^ text[at] < 0x80:
        return SAME_BLOCK
    if script == SYMBOL and at and text[at - 1] - text[at] + SORTED <= 2 * SORTED:
        return SAME_BLOCK  # icons, from one font
    for back in range(max(at - 3, 0) if script == HAN else at, at):
        if text[back] < text[at] + RADICAL and text[at] < text[back] + RADICAL:
            return SAME_RADICAL
    return OUT_OF_REACH


@native
@cython.inline
def is_no_drawing(text: cython.p_const_uint, at: cython.int) -> cython.bint:
    """A drawing does not start inside a word, and it seldom joins single lines to double ones."""
    is_in_word: cython.bint = at > 1 and is_letter(min(text[at - 2], 0x80))
    return is_in_word or (text[at] >= 0x2500 and (text[at] < 0x2550) != (text[at - 1] < 0x2550))


@native
@cython.inline
def garbage_step(model: Model, before: cython.uint, slot: cython.uint) -> cython.p_const_uchar:
    return model.garbage_transition + (model.char_class[before] * CLASSES + model.char_class[slot]) * GARBAGE_LANES


@native
def compare_stories(
    model: Model, text: cython.p_const_uint, count: cython.int, lane: cython.int, stories: cython.pointer[Stories]
) -> cython.void:
    """`lane` is the language that the document has had so far. Faults keep ASCII, so that costs the same in both."""
    entries = cython.declare(cython.short[GARBAGE_LANES])
    lanes = cython.declare(cython.short[GARBAGE_LANES])
    steps = cython.declare(cython.short[GARBAGE_LANES])
    at: cython.int
    for at in range(count):
        prefetch(model.garbage_within + (text[at] & 0xFFFF) * GARBAGE_LANES)
    stories.lane = sound_costs(model, text, count, UTF8, lane, stories.sound)
    for lane in range(GARBAGE_LANES):
        lanes[lane], entries[lane] = CHANGE_OF_LANE // 2, CHANGE_OF_LANE
    lanes[ORNAMENT_LANE] = entries[ORNAMENT_LANE] = OUT_OF_REACH
    before: cython.uint = ord(" ")
    plain: cython.int = 0
    is_composed: cython.bint = False
    for at in range(count):
        slot: cython.uint = REPLACEMENT if is_undecodable(text[at]) else slot_of(text[at])
        if is_composed:
            stories.odds[at], is_composed = 0, False
            continue
        composed: cython.uint = composed_with_next(model, text, at, count)
        slot, is_composed = composed or slot, composed != 0
        # Garbage is learned where it is dense. After plain words, it has no better chance to start than sound text has.
        plain = plain + 1 if (before | slot) < 0x80 else 0
        stories.odds[at] = -NAT if 1 < plain <= 1 + PLAIN_WORDS else 0
        if ((before | slot) >= 0x80 or slot == 0) and slot != GAP:
            step: cython.p_const_uchar = garbage_step(model, before, slot)
            choice: cython.p_const_uchar = model.garbage_within + slot * GARBAGE_LANES
            for lane in range(GARBAGE_LANES):
                steps[lane] = step[lane] + choice[lane]
            stories.odds[at] = stories.sound[at] - advance(lanes, entries, steps, GARBAGE_LANES)
            if is_in_unlisted_script(model, before, slot):
                stories.odds[at] = min(stories.odds[at], 0)
        before = before if slot == GAP else slot
    mark_fresh(model, text, count, stories.is_fresh)


@native
@cython.inline
def is_in_unlisted_script(model: Model, before: cython.uint, slot: cython.uint) -> cython.bint:
    """The model can't tell words from garbage in a script of which it knows no language."""
    is_unlisted: cython.bint = 0x700 <= slot < 0x2000 and model.letter[slot] <= BEFORE_ANY
    return is_unlisted and model.script[slot] == LETTER and model.char_class[before] == model.char_class[slot]


@native
def mark_fresh(model: Model, text: cython.p_const_uint, count: cython.int, is_fresh: cython.p_uchar) -> cython.void:
    """A repeat is no new evidence. Nor are characters that are listed: in their order, or each by itself."""
    seen = cython.declare(cython.uint[1 << SEEN_BITS])
    memset(seen, 0, cython.sizeof(seen))
    before: cython.uint = ord(" ")
    last: cython.uint = 0  # the last character beyond ASCII, other than a mark or a sign of Latin-1
    listed: cython.int = 0  # how many letters in their order the run starts with
    ascending: cython.int = 0
    at: cython.int
    for at in range(count):
        point: cython.uint = text[at]
        pair: cython.uint = (min(before, 0x80) if point < 0x80 else folded(model, before)) << 16 ^ folded(model, point)
        if point >= 0x80 and is_separator(point):
            pair = point  # in a list it follows anything
        elif at > 1 and before >= 0x80 and point >= 0x80 and is_letter(min(text[at - 2], 0x80)):
            pair += text[at - 2] << 24  # one fault in another word is news
        pair *= 0x61C88647
        ascending = ascending + 1 if before < point <= before + SORTED else 0
        is_fresh[at] = seen[pair >> 32 - SEEN_BITS] != pair and point != before and ascending < 2
        seen[pair >> 32 - SEEN_BITS] = pair
        if point >= 0x80:
            slot: cython.uint = slot_of(point)
            is_fresh[at] &= not repeats_in_other_case(model, text, at)
            if is_separator(before) and (at + 1 == count or is_separator(text[at + 1])):
                is_fresh[at] &= is_stray_after(model, last, slot) or is_hole(point)
            last = slot if model.script[slot] != MARK and slot >= 0xC0 else last
            listed = listed + 1 if lists_next(before, point) and listed else before < 0x80 or listed >= 3
            if listed >= 3:
                is_fresh[at] = is_fresh[at - 1] = is_fresh[at - 2] = False
        elif before >= 0x80:
            is_fresh[at] &= is_fresh[at - 1]
        before = point


@native
@cython.inline
def is_stray_after(model: Model, last: cython.uint, slot: cython.uint) -> cython.bint:
    """A list of letters keeps to one alphabet."""
    has_letter: cython.bint = model.script[slot] == LETTER or model.script[last] == LETTER
    return has_letter and min(slot, last) >= 0xC0 and model.char_class[slot] != model.char_class[last]


@native
@cython.inline
def lists_next(before: cython.uint, point: cython.uint) -> cython.bint:
    """Whether it is an accented letter that an alphabet would list after the other."""
    return 0xC0 <= before < point < 0x180


@native
@cython.inline
def repeats_in_other_case(model: Model, text: cython.p_const_uint, at: cython.int) -> cython.bint:
    """As where an alphabet is shown: Ää Öö, or æøåÆØÅ."""
    back: cython.int
    for back in range(max(at - 3, 0) if text[at] < 0x2000 else at, at):
        if text[back] != text[at] and folded(model, text[back]) == folded(model, text[at]):
            return True
    return False


@native
@cython.inline
def folded(model: Model, point: cython.uint) -> cython.uint:
    """The same for a letter and its capital."""
    letter: cython.uint = model.letter[slot_of(point)]
    return point if point < 0x80 or letter <= BEFORE_ANY else 0xD900 + letter


@native
@cython.inline
def is_separator(point: cython.uint) -> cython.bint:
    if point >= 0x80:
        return point == 0x3001 or point == 0xFF0C
    return not is_letter(point) and not is_digit(point) and point != ord("?")


@native
@cython.inline
def evidence_at(stories: cython.pointer[Stories], at: cython.int) -> cython.int:
    return stories.odds[at] * stories.is_fresh[at]
