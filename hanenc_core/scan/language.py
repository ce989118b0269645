"""Tells the language of the visible text.

One score per language sums the language patent's terms: marker rates, run lengths and script pairs are the script
transitions, and the two-character chains refine them for as long as the answer is in doubt.
"""

from typing import Final

import cython

from hanenc_core.results import Language
from hanenc_core.scan.layout import CJK_LANES, HAN, LANES, LETTER, MARK, NAT, SPACE
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.scoring import add_chain_costs, add_script_costs
from hanenc_core.scan.tables import Model, slot_of

LANGUAGES: tuple[Language, ...] = ("zh-Hans", "zh-Hant", "ja", "ko", "other")
SETTLED: Final = 60 * NAT
# A CJK character says about as much as three letters, and CJK text quotes Latin far more often than the reverse.
LETTERS_PER_CJK: Final = 7


@native_class
class LanguageTally:
    model: Model
    costs = cython.declare(cython.longlong[CJK_LANES])
    cjk_chars: cython.Py_ssize_t
    letters: cython.Py_ssize_t

    @native
    def add(self, text: cython.p_const_uint, count: cython.int, before: cython.uint) -> cython.void:
        lanes = cython.declare(cython.sint[CJK_LANES])
        lane: cython.int
        for lane in range(CJK_LANES):
            lanes[lane] = 0
        in_doubt: cython.bint = self.lead() < SETTLED
        cjk_chars: cython.int = 0
        letters: cython.int = 0
        at: cython.int
        for at in range(count):
            slot: cython.uint = slot_of(text[at])
            script: cython.int = self.model.script[slot]
            if script >= MARK or (script == SPACE and self.model.script[before] >= HAN):
                if in_doubt:
                    add_chain_costs(self.model, before, slot, lanes)
                else:
                    add_script_costs(self.model, before, slot, lanes)
                cjk_chars += script >= HAN
            else:
                letters += script == LETTER or 0x900 <= slot < 0x1E00  # the second are scripts with no lane
            before = slot
        for lane in range(CJK_LANES):
            self.costs[lane] += lanes[lane]
        self.cjk_chars += cjk_chars
        self.letters += letters

    @native
    def lead(self) -> cython.longlong:
        best: cython.longlong = min(self.costs[0], self.costs[1])
        second: cython.longlong = max(self.costs[0], self.costs[1])
        lane: cython.int
        for lane in range(2, CJK_LANES):
            best, second = min(best, self.costs[lane]), min(second, max(best, self.costs[lane]))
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
