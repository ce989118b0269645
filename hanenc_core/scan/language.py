"""Tells the language of the visible text.

One score per language sums the language patent's terms: marker rates, run lengths and script pairs are the script
transitions, and the two-character chains refine them for as long as the answer is in doubt.
"""

from typing import Final

import cython

from hanenc_core.results import Language
from hanenc_core.scan.layout import CJK_LANES, HAN, HANGUL, LANES, LETTER, MARK, NAT, NEVER, SPACE
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.scoring import add_chain_costs, add_script_costs
from hanenc_core.scan.tables import Model, slot_of

LANGUAGES: tuple[Language, ...] = ("zh-Hans", "zh-Hant", "ja", "ko", "other")
SETTLED: Final = 25 * NAT
# While the answer is settled, one character in this many stands for the rest: enough to notice a change.
SAMPLING: Final = 23
RARE: Final = 9 * NAT  # a sample leaves out rarer characters, or a table of them would outvote the prose
LEAST_TO_SAMPLE: Final = 100
# A CJK character says about as much as three letters, and CJK text quotes Latin far more often than the reverse.
LETTERS_PER_CJK: Final = 7


@native_class
class LanguageTally:
    model: Model
    costs = cython.declare(cython.longlong[CJK_LANES])
    cjk_chars: cython.Py_ssize_t
    letters: cython.Py_ssize_t
    phase: cython.int

    @native
    def add(self, text: cython.p_const_uint, count: cython.int, before: cython.uint) -> cython.void:
        lanes = cython.declare(cython.sint[CJK_LANES])
        lane: cython.int
        for lane in range(CJK_LANES):
            lanes[lane] = 0
        is_sampling: cython.bint = self.cjk_chars > LEAST_TO_SAMPLE and self.lead(lanes) >= SETTLED
        stride: cython.int = SAMPLING if is_sampling else 1
        cjk_chars: cython.int = 0
        letters: cython.int = 0
        at: cython.int = self.phase if is_sampling else 0
        while at < count:
            slot: cython.uint = slot_of(text[at])
            script: cython.int = self.model.script[slot]
            is_listed: cython.bint = is_sampling and self.model.rarity[slot] > RARE
            if not is_listed and self.is_scored(slot_of(text[at - 1]) if at else before, slot):
                add_script_costs(self.model, slot_of(text[at - 1]) if at else before, slot, lanes)
            cjk_chars += script >= HAN
            letters += script == LETTER or 0x900 <= slot < 0x1E00  # the second are scripts with no lane
            at += stride
        self.phase = at - count
        if cjk_chars and not is_sampling and self.lead(lanes) < SETTLED:
            self.score_chains(text, count, before, lanes)
        for lane in range(CJK_LANES):
            self.costs[lane] += lanes[lane] * stride
        self.cjk_chars += cjk_chars * stride
        self.letters += letters * stride

    @native
    @cython.inline
    def is_scored(self, before: cython.uint, slot: cython.uint) -> cython.bint:
        script: cython.int = self.model.script[slot]
        return script >= MARK or (script == SPACE and self.model.script[before] == HANGUL)

    @native
    def score_chains(
        self, text: cython.p_const_uint, count: cython.int, before: cython.uint, lanes: cython.p_sint
    ) -> cython.void:
        at: cython.int
        for at in range(CJK_LANES):
            lanes[at] = 0
        for at in range(count):
            if self.is_scored(before, slot_of(text[at])):
                add_chain_costs(self.model, before, slot_of(text[at]), lanes)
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
    def likeliest(self, encoding: cython.int) -> cython.int:
        """A place in LANGUAGES. The encoding has a say, since Big5 seldom holds Japanese."""
        if self.cjk_chars * LETTERS_PER_CJK <= self.letters:
            return CJK_LANES
        affinity: cython.p_const_uchar = self.model.affinity + encoding * LANES
        best: cython.int = 0
        lane: cython.int
        for lane in range(CJK_LANES):
            if self.costs[lane] + affinity[lane] < self.costs[best] + affinity[best]:
                best = lane
        return best
