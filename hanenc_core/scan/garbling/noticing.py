"""Finds the stretches of a text that may be garbage. Sound text seldom gets past the first, cheap test."""

from typing import Any, Final

import cython

from hanenc_core.scan.garbling.stories import Stories, compare_stories, evidence_at, is_hole
from hanenc_core.scan.hand_set import (
    CONTEXT,
    END_OF_GARBAGE,
    MOST_ODD_PLACES,
    SAMPLE,
    SURE,
    SUSPICIOUS,
    USUAL_LETTER,
    WORTH_NAMING,
    WORTH_RANKING,
)
from hanenc_core.scan.layout import (
    CJK_LANES,
    CLASSES,
    COLUMNS,
    ENGLISH_LANE,
    LANES,
    LETTER,
    MARK,
    NEVER,
    NOT_JAPANESE,
    TEXT,
    UTF8,
    WEB_LANE,
)
from hanenc_core.scan.model.scoring import (
    add_costs,
    expect_costs,
    first_lane_costing,
    least_cost,
    letter_row,
    start_lanes,
)
from hanenc_core.scan.model.tables import Model, Oddity, is_half_width, slot_of
from hanenc_core.scan.native import native, native_class

SOUND: Final = 0
ODD: Final = 1
DAMAGED: Final = 2

PLAIN_RUN: Final = 8
ZONE: Final = TEXT // 64 + 1  # characters

# One of those levels, and a bit for each zone of the text that gave cause for it.
Suspicion: Any = cython.struct(level=cython.int, zones=cython.ulonglong)
# The characters from `first` to `last`, and the log-odds that they are garbage.
Stretch: Any = cython.struct(first=cython.int, last=cython.int, evidence=cython.int)


@native
@cython.inline
def zones_of(first: cython.int, last: cython.int) -> cython.ulonglong:
    one: cython.ulonglong = 1
    return (one << (last - 1) // ZONE + 1) - (one << first // ZONE)


@native
def next_stretch(stories: cython.pointer[Stories], at: cython.int, end: cython.int, least: cython.int) -> Stretch:
    """The first with at least that evidence. If there is none, it is empty and stands at `end`."""
    found: Stretch = Stretch(at, at, 0)
    running: cython.int = 0
    raw: cython.int = 0  # repeats add no evidence, but they do belong to the stretch
    raw_peak: cython.int = 0
    while at < end:
        running += evidence_at(stories, at)
        raw += stories.odds[at]
        at += 1
        if raw > raw_peak:
            raw_peak, found.last, found.evidence = raw, at, max(running, found.evidence)
        if raw <= 0 or raw < raw_peak - END_OF_GARBAGE:
            if found.evidence >= least and raw_peak:
                return found
            found, running, raw, raw_peak = Stretch(at, at, 0), 0, 0, 0
    return found if found.evidence >= least and raw_peak else Stretch(end, end, 0)


@native
@cython.inline
def chain_cost(model: Model, before: cython.uint, slot: cython.uint) -> cython.int:
    """In the language that likes the pair best. Repeats form no chain: filler is made of them."""
    chain: cython.uint = model.chains.get(before << 16 | slot) if before != slot and model.script[before] >= MARK else 0
    cost: cython.int = NEVER
    lane: cython.int
    for lane in range(CJK_LANES if chain else 0):
        cost = min(cost, chain >> 8 * lane & 0xFF)
    return cost


@native
@cython.inline
def chain_credit(model: Model, text: cython.p_const_uint, at: cython.int, count: cython.int) -> cython.int:
    """Rare characters that form a word, as in 玻璃, are not odd. This is the credit of the pair that ends here."""
    if not 0 < at < count:
        return 0
    return max(model.rarity[slot_of(text[at])] - chain_cost(model, slot_of(text[at - 1]), slot_of(text[at])), 0)


@native
def mixes_languages(model: Model, text: cython.p_const_uint, stretch: Stretch) -> cython.bint:
    """Whether it has both hiragana and a Han character that Japanese lacks. Rare characters don't explain that."""
    has_hiragana: cython.bint = False
    has_foreign_han: cython.bint = False
    at: cython.int
    for at in range(stretch.first, stretch.last):
        has_hiragana |= 0x3041 <= text[at] <= 0x3096
        has_foreign_han |= model.odd_class[slot_of(text[at])] == NOT_JAPANESE
    return has_hiragana and has_foreign_han


@native
@cython.inline
def is_in_cjk(text: cython.p_const_uint, at: cython.int, is_wary: cython.bint) -> cython.bint:
    """Whether it is a CJK character. Until a document has had a fault, so is ASCII just after two, as in 安装XP."""
    if text[at] < 0x80 and at > 1 and not is_wary:
        return min(text[at - 2], text[at - 1]) >= 0x2E80 and max(text[at - 2], text[at - 1]) < 0xFF61
    return 0x2E80 <= text[at] < 0xFF61


@native
@cython.inline
def is_plain(text: cython.p_const_uint) -> cython.bint:
    """Whether PLAIN_RUN characters are all printable ASCII, which is never odd."""
    others: cython.uint = 0
    at: cython.int
    for at in range(PLAIN_RUN):  # branch-free, so that the C compiler vectorises it
        others |= text[at] - ord(" ") | text[at] + 1
    return others < 0x80


@native_class
class Noticer:
    model: Model
    lane: cython.int  # the language that the document has had so far
    alphabet: cython.int  # the last such that was alphabetic
    has_language: cython.bint
    alarm: cython.int

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model, self.lane, self.alphabet, self.alarm = model, ENGLISH_LANE, ENGLISH_LANE, SUSPICIOUS

    @native
    def follow_language(self, lane: cython.int) -> cython.void:
        self.lane, self.has_language = lane, True
        self.alphabet = lane if lane >= COLUMNS or lane == WEB_LANE else self.alphabet

    @native
    def guess_alphabet(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        """All but English is odd at first. This learns the language for a fraction of what the stories cost."""
        lanes = cython.declare(cython.sint[LANES])
        start_lanes(self.model, UTF8, lanes)
        add_costs(self.model, ord(" "), text, count, lanes)
        lane: cython.int = first_lane_costing(lanes, least_cost(lanes))
        self.alphabet, self.has_language = lane if lane >= COLUMNS else self.alphabet, True

    @native
    def grow_wary(self) -> cython.void:
        """Once a document has had a fault, it takes less to look for more."""
        self.alarm = 2 * SUSPICIOUS // 3

    @native
    @cython.inline
    def next_alarm(
        self, text: cython.p_const_uint, at: cython.Py_ssize_t, count: cython.int, with_chains: cython.bint
    ) -> cython.int:
        """Where oddities first add up to an alarm; `count` if nowhere."""
        oddities: cython.pointer[Oddity] = self.model.oddities
        steps: cython.p_const_uchar = self.model.odd_steps
        alarm: cython.int = self.alarm
        weight: cython.int = 1 + (self.lane >= COLUMNS)  # CJK text mixes scripts far more than other text does
        running: cython.int = 0
        before: cython.uint = slot_of(text[at - 1]) if at else ord(" ")
        last: Oddity = oddities[before]
        credit: cython.int = chain_credit(self.model, text, at, count) if with_chains else 0
        while at < count:
            stop: cython.Py_ssize_t = min(at + PLAIN_RUN, count)
            if not with_chains and before < 0x80 and stop < count and not running and is_plain(text + at):
                at, before = stop, text[stop - 1]
                last = oddities[before]
            while at < stop:
                slot: cython.uint = slot_of(text[at])
                odd: Oddity = oddities[slot]
                running += odd.alone + steps[last.odd_class * CLASSES + odd.odd_class] * weight
                if odd.is_alphabetic | last.is_alphabetic:
                    running += self.oddity_of_letters(before, slot)
                if with_chains:
                    running -= credit
                    credit = chain_credit(self.model, text, at + 1, count)
                    running -= credit
                running &= ~(running >> 31)  # max(running, 0), without a branch that would be mispredicted
                if running >= alarm:
                    return at
                # One character that Japanese lacks makes its whole run of Han such.
                odd.odd_class |= odd.han_mask * (last.odd_class == NOT_JAPANESE)
                before, last = slot, odd
                at += 1
        return at

    @native
    @cython.inline
    def oddity_of_letters(self, before: cython.uint, slot: cython.uint) -> cython.int:
        has_letter: cython.bint = self.model.script[before] == LETTER or self.model.script[slot] == LETTER
        if self.alphabet < COLUMNS or not ((has_letter and (before | slot) < 0x2000) or is_half_width(slot)):
            return 0
        return letter_row(self.model, before, slot)[self.alphabet] - USUAL_LETTER

    @native
    def suspect(self, text: cython.p_const_uint, count: cython.int) -> Suspicion:
        stories = cython.declare(Stories)
        zones: cython.ulonglong = 0
        odd_places: cython.int = 0
        done: cython.int = 0
        while True:
            alarm: cython.int = self.next_alarm(text, done, count, False)
            if alarm == count:
                return Suspicion(ODD if zones else SOUND, zones)
            is_cjk: cython.bint = is_in_cjk(text, alarm, self.alarm < SUSPICIOUS)
            start: cython.int = max(alarm - CONTEXT, done - 1, 0)
            end: cython.int = min(alarm + (CONTEXT if is_cjk else 8 * CONTEXT), count)
            at: cython.int
            for at in range(start, end):
                if is_hole(text[at]):
                    return Suspicion(DAMAGED, zones | zones_of(start, count))
                if at > start and is_filler(text, at) and text[at - 1] == text[at]:
                    zones |= zones_of(at, at + 1)
            if not is_cjk and not self.has_language and count - start >= 2 * SAMPLE:
                self.guess_alphabet(text + start, 4 * CONTEXT)
                continue
            expect_costs(self.model, text + start, end - start)
            if is_cjk and self.next_alarm(text, start, end, True) == end:
                done = alarm + 1
                continue
            may_be_rare: cython.bint = is_cjk and not mixes_languages(self.model, text, Stretch(start, end, 0))
            least: cython.int = (WORTH_RANKING if may_be_rare else WORTH_NAMING) * self.alarm // SUSPICIOUS
            compare_stories(self.model, text + start, end - start, self.lane, cython.address(stories))
            if next_stretch(cython.address(stories), 0, end - start, SURE).evidence:
                return Suspicion(DAMAGED, zones | zones_of(start, count))
            odd: Stretch = next_stretch(cython.address(stories), 0, end - start, least)
            if odd.evidence:
                odd_places += 1
                end = count if odd_places > MOST_ODD_PLACES else end
                zones |= zones_of(start + odd.first, end)
            else:
                self.follow_language(stories.lane)
            done = end


@native
@cython.inline
def is_filler(text: cython.p_const_uint, at: cython.int) -> cython.bint:
    """Debug builds fill unset, fresh, freed and guard memory with the bytes CC, CD, DD and FD. GBK reads 烫屯葺."""
    return text[at] == 0x70EB or text[at] == 0x5C6F or text[at] == 0x847A or text[at] == 0xE466
