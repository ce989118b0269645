"""Tells the language of the visible text.

One score per language sums the language patent's terms: marker rates, run lengths and script pairs are the steps
between classes, and the two-character chains refine them for as long as the answer is in doubt.
"""

from typing import Final

import cython
from cython.cimports.libc.string import memset

from hanenc_core.scan.hand_set import LEAST_TO_SAMPLE, LETTERS_PER_CJK, SAMPLING, SETTLED, VERSE
from hanenc_core.scan.layout import CJK_LANES, FULL_WIDTH, HANGUL, LANES, LETTER, MARK, NEVER, SPACE, UTF8
from hanenc_core.scan.model.scoring import Terms, cost_in, expect_costs, fetch_classes, fetch_terms
from hanenc_core.scan.model.tables import BARRED, Model, slot_of
from hanenc_core.scan.native import native, native_class

JAMO_BLOCK: Final = 0x11
PORTION: Final = 40  # characters that are scored between two looks at whether a sample will do


@native
@cython.inline
def add_cjk_columns(terms: cython.pointer[Terms], lanes: cython.p_sint) -> cython.void:
    lane: cython.int
    for lane in range(CJK_LANES):
        lanes[lane] += cost_in(terms, lane)


@native_class
class LanguageTally:
    model: Model
    costs = cython.declare(cython.longlong[CJK_LANES])
    cjk_chars: cython.Py_ssize_t
    letters: cython.Py_ssize_t  # beyond ASCII
    phase: cython.int  # characters until the next one that is sampled

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model = model

    @native
    def add(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        has_cjk: cython.uint = 0
        letters: cython.int = 0
        at: cython.Py_ssize_t
        for at in range(0 if self.cjk_chars else count):  # branch-free, so that the C compiler vectorises it
            has_cjk |= (text[at] >= 0x2E80) | (text[at] >> 8 == JAMO_BLOCK)
            letters += (text[at] >= 0xC0) & (text[at] < 0x2000)
        if not self.cjk_chars and not has_cjk:
            self.letters += letters
            return
        at = 0
        while count - at > 2 * PORTION and not self.may_sample():
            self.add_cjk(text + at, PORTION)
            at += PORTION
        self.add_cjk(text + at, count - at)

    @native
    @cython.inline
    def may_sample(self) -> cython.bint:
        nothing = cython.declare(cython.sint[CJK_LANES])
        memset(nothing, 0, cython.sizeof(nothing))
        return self.cjk_chars > LEAST_TO_SAMPLE and self.lead(nothing) >= SETTLED

    @native
    def add_cjk(self, text: cython.p_const_uint, count: cython.int) -> cython.void:
        lanes = cython.declare(cython.sint[CJK_LANES])
        terms = cython.declare(Terms)
        lane: cython.int
        for lane in range(CJK_LANES):
            lanes[lane] = 0
        is_sampling: cython.bint = self.may_sample()
        stride: cython.int = SAMPLING if is_sampling else 1
        cjk_chars: cython.int = 0
        letters: cython.int = 0
        at: cython.int = self.phase if is_sampling else 0
        while at < count:
            slot: cython.uint = slot_of(text[at])
            before: cython.uint = slot_of(text[at - 1]) if at else ord("\n")
            # A sample leaves out rare characters, or a table of them would outvote the prose.
            if self.is_scored(before, slot) and not (is_sampling and self.model.rarity[slot] > VERSE):
                fetch_classes(self.model, before, slot, cython.address(terms))
                add_cjk_columns(cython.address(terms), lanes)
            is_alphabetic: cython.bint = self.model.script[slot] == LETTER or 0xFF21 <= slot <= 0xFF5A
            cjk_chars += self.model.script[slot] >= FULL_WIDTH and not is_alphabetic
            letters += is_alphabetic
            at += stride
        self.phase = at - count
        if cjk_chars and not is_sampling and self.lead(lanes) < SETTLED:
            self.score_chains(text, count, lanes)
        for lane in range(CJK_LANES):
            self.costs[lane] += lanes[lane] * stride
        self.cjk_chars += cjk_chars * stride
        self.letters += letters * stride

    @native
    @cython.inline
    def is_scored(self, before: cython.uint, slot: cython.uint) -> cython.bint:
        """A repeat is no new evidence."""
        script: cython.int = self.model.script[slot]
        return (script >= MARK and slot != before) or (script == SPACE and self.model.script[before] == HANGUL)

    @native
    def score_chains(self, text: cython.p_const_uint, count: cython.int, lanes: cython.p_sint) -> cython.void:
        terms = cython.declare(Terms)
        before: cython.uint = ord("\n")
        at: cython.int
        expect_costs(self.model, text, count)
        for at in range(CJK_LANES):
            lanes[at] = 0
        for at in range(count):
            if self.is_scored(before, slot_of(text[at])):
                fetch_terms(self.model, before, slot_of(text[at]), cython.address(terms))
                add_cjk_columns(cython.address(terms), lanes)
            before = slot_of(text[at])

    @native
    def lead(self, added: cython.p_const_sint) -> cython.longlong:
        """How far the best language would be ahead of the second."""
        best: cython.longlong = self.costs[0] + added[0]
        second: cython.longlong = best + NEVER
        lane: cython.int
        for lane in range(1, CJK_LANES):
            cost: cython.longlong = self.costs[lane] + added[lane]
            best, second = min(best, cost), min(second, max(best, cost))
        return second - best

    @native
    def likeliest(
        self, ascii_letters: cython.Py_ssize_t, encoding: cython.int, domain: cython.p_const_uchar
    ) -> cython.int:
        """A CJK lane, or CJK_LANES for any other language. The encoding has a say: Big5 seldom holds Japanese."""
        if self.cjk_chars * LETTERS_PER_CJK <= self.letters + ascii_letters:
            return CJK_LANES
        affinity: cython.p_const_sint = self.model.affinity + encoding * LANES
        if affinity[0] == BARRED:  # it has the characters only as references
            affinity = self.model.affinity + UTF8 * LANES
        best: cython.int = 0
        lane: cython.int
        for lane in range(CJK_LANES):
            if self.costs[lane] + affinity[lane] + domain[lane] < self.costs[best] + affinity[best] + domain[best]:
                best = lane
        return best
