"""Ranks the encodings on windows of bytes, each by the cost of what it reads in the lane that suits that best.

The cheap tests pick a favourite. The others are scored in full only while they have a chance against it.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log
from cython.cimports.libc.string import memset

from hanenc_core.scan.bytes.ascii import find_byte
from hanenc_core.scan.bytes.decoding import decode_run
from hanenc_core.scan.bytes.schemes import is_wide, keeps_ascii, scheme_of
from hanenc_core.scan.encoding.byte_pairs import BytePairs, add_slice_of_pairs, least_so_far, split_pairs
from hanenc_core.scan.encoding.cheap_tests import ByteCounts, Scores, count_bytes, test_bytes, test_text
from hanenc_core.scan.encoding.evidence import Evidence, WordMemory, ascii_cost, sift, weigh_context
from hanenc_core.scan.hand_set import CONTEXT_GAIN, CONVINCING, HOPELESS
from hanenc_core.scan.layout import (
    BINARY,
    BY_CODE_RANGES,
    BY_FREQUENCY,
    BY_WORDS,
    CHEAP_TESTS,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    GARBLED_LANE,
    HZ,
    LANES,
    NAT,
    NEVER,
    NO_ENCODING,
    SEVEN_BIT_SCHEME,
    TEXT,
    UTF8,
    UTF32_SCHEME,
    WEB_LANE,
)
from hanenc_core.scan.model.scoring import SLICE, add_slice_costs, first_lane_costing, least_cost, start_lanes
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class

# One window, as the encodings see it. Those that keep ASCII read only the evidence, and the others every byte.
Window: Any = cython.struct(
    data=cython.p_const_uchar,
    stop=cython.int,
    size=cython.int,
    evidence=Evidence,
    context=cython.sint[LANES],
    near_cost=cython.int,
    far_cost=cython.int,  # -1 until it is needed
    ascii_frequency=cython.int,
    pairs=BytePairs,
)


@native
@cython.inline
def is_off_course(spent: cython.int, budget: cython.int, done: cython.int, count: cython.int) -> cython.bint:
    """Whether the first `done` characters have cost hopelessly more than their share of the budget."""
    return spent > HOPELESS + min(budget, NEVER // TEXT) * done // count


@cython.freelist(4)
@native_class
class Ranking:
    """Running costs over any number of windows. `totals` starts at the priors, and NEVER marks a dropped encoding."""

    model: Model
    domain: cython.p_const_uchar  # what each lane costs under the document's top-level domain
    memory: WordMemory
    totals = cython.declare(cython.sint[ENCODING_COUNT])
    fingerprints = cython.declare(cython.uint[ENCODING_COUNT])
    is_labelled = cython.declare(cython.uchar[ENCODING_COUNT])
    lanes = cython.declare(cython.uchar[ENCODING_COUNT])  # the last window's lane, plus one; staying in it is free
    phases = cython.declare(cython.uchar[ENCODING_COUNT])  # bytes of the next window that the last character took
    modes = cython.declare(cython.uchar[ENCODING_COUNT])

    @cython.cfunc
    def begin(self, model: Model) -> None:
        self.model = model

    @native
    def reset(self, is_document_start: cython.bint) -> cython.void:
        """Elsewhere the encoding is not a wide one. Escape sequences, not statistics, announce ISO-2022."""
        memset(cython.address(self.memory), 0, cython.sizeof(WordMemory))
        encoding: cython.int
        for encoding in range(ENCODING_COUNT):
            is_announced: cython.bint = scheme_of[encoding] == SEVEN_BIT_SCHEME and encoding != HZ
            is_out: cython.bint = is_announced or (is_wide(encoding) and not is_document_start)
            self.totals[encoding] = NEVER if is_out else self.model.prior[encoding]
            self.fingerprints[encoding] = self.is_labelled[encoding] = self.lanes[encoding] = 0
        self.pass_ascii()

    @native
    def set_prior(self, encoding: cython.int, cost: cython.int) -> cython.void:
        self.totals[encoding] = cost

    @native
    def add_label(self, encoding: cython.int) -> cython.void:
        """A labelled encoding starts ahead of all, and loses ground only on text that is implausible in it."""
        if encoding != NO_ENCODING and self.is_alive(encoding) and not self.is_labelled[encoding]:
            self.is_labelled[encoding] = True
            self.totals[encoding] -= self.model.prior[encoding] + self.model.label_lead
            self.totals[BINARY] -= self.model.label_lead * self.is_alive(BINARY)  # servers label anything

    @native
    def weigh(
        self,
        data: cython.p_const_uchar,
        stop: cython.int,
        size: cython.int,
        margin: cython.int,
        scores: cython.pointer[Scores],
    ) -> cython.void:
        """Adds the characters that start before `stop`; the bytes up to `size` only complete the last one.

        An encoding that can't come within `margin` of the best is dropped. `scores` gets each one's cheap tests.
        """
        window = cython.declare(Window)
        costs = cython.declare(cython.sint[ENCODING_COUNT])
        window.data, window.stop, window.size, window.far_cost, window.pairs.count = data, stop, size, -1, -1
        sift(cython.address(self.memory), data, stop, size, cython.address(window.evidence))
        if not window.evidence.stop and self.reads_only_evidence():
            memset(scores, 0, ENCODING_COUNT * cython.sizeof(Scores))
            return
        window.near_cost = weigh_context(self.model, cython.address(window.evidence), window.context)
        favourite: cython.int = self.run_cheap_tests(cython.address(window), scores)
        best: cython.int = NEVER // 2
        cheapest: cython.int = NEVER
        encoding: cython.int
        turn: cython.int
        for turn in range(ENCODING_COUNT):
            encoding = favourite if turn == 0 else 0 if turn == favourite else turn
            costs[encoding] = NEVER
            if scores[encoding].count >= 0:
                allowance: cython.int = self.allowance(encoding, cython.address(window))
                budget: cython.int = best + margin + allowance - self.totals[encoding]
                costs[encoding] = self.run_word_test(encoding, cython.address(window), scores + encoding, budget)
                best = min(best, self.totals[encoding] + costs[encoding])
                cheapest = min(cheapest, costs[encoding])
        if scores[UTF8].count > 0 and not scores[UTF8].costs[BY_CODE_RANGES] and not window.evidence.controls:
            # It may be what was left of a rival's text, after a reader dropped all that is not UTF-8.
            # Such scraps form no words, so they cost what their characters do alone.
            sifted: cython.int = NEVER
            for encoding in range(ENCODING_COUNT):
                if encoding != UTF8 and encoding != BINARY and scores[encoding].count > 0:
                    alone: cython.int = scores[encoding].costs[BY_FREQUENCY] + NAT * scores[encoding].count
                    # Bytes are sifted in pairs, however many characters those are.
                    alone -= NAT * (window.evidence.high_bytes // 2) * (encoding >= FIRST_SINGLE_BYTE)
                    sifted = min(sifted, max(alone, cheapest))
            sifted += self.model.affinity[UTF8 * LANES + GARBLED_LANE]
            costs[UTF8] = min(costs[UTF8], sifted - self.model.utf8_accident * window.evidence.high_bytes)
            cheapest = min(cheapest, costs[UTF8])
        for encoding in range(ENCODING_COUNT):
            cost: cython.int = max(costs[encoding] - self.allowance(encoding, cython.address(window)), cheapest)
            self.totals[encoding] = NEVER if costs[encoding] == NEVER else self.totals[encoding] + cost
        self.drop_hopeless()

    @native
    @cython.inline
    def allowance(self, encoding: cython.int, window: cython.pointer[Window]) -> cython.int:
        """By how much a labelled encoding's text may be less likely than a rival's and still count as its equal."""
        return self.is_labelled[encoding] * self.model.label_allowance * window.evidence.high_bytes

    @native
    def run_cheap_tests(self, window: cython.pointer[Window], scores: cython.pointer[Scores]) -> cython.int:
        """Returns the favourite."""
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        counted = cython.declare(ByteCounts)
        evidence: cython.pointer[Evidence] = cython.address(window.evidence)
        count_bytes(self.model, evidence.words, evidence.stop, cython.address(counted))
        at: cython.int
        window.ascii_frequency = 0
        for at in range(evidence.near_count):
            window.ascii_frequency += self.model.frequency[evidence.near[at]]
        for at in range(evidence.far_count):
            window.ascii_frequency += self.model.frequency[evidence.far[at]]
        favourite: cython.int = UTF8
        least: cython.int = NEVER
        encoding: cython.int
        for encoding in range(ENCODING_COUNT):
            if not self.is_alive(encoding) or not self.may_be_in(encoding, window):
                scores[encoding].count = -1
                continue
            if encoding >= FIRST_SINGLE_BYTE:
                scores[encoding] = test_bytes(self.model, encoding, cython.address(counted))
            else:
                mode: cython.uchar = self.modes[encoding]
                count: cython.int = self.read(encoding, window, cython.address(mode), text, starts)
                scores[encoding] = test_text(self.model, text, starts, count)
                scores[encoding].costs[BY_FREQUENCY] -= 0 if keeps_ascii(encoding) else window.ascii_frequency
            self.fingerprints[encoding] = self.fingerprints[encoding] * 31 + scores[encoding].fingerprint
            if self.totals[encoding] + scores[encoding].costs[BY_FREQUENCY] < least:
                favourite, least = encoding, self.totals[encoding] + scores[encoding].costs[BY_FREQUENCY]
        self.fingerprints[BINARY] = 1
        return favourite

    @native
    @cython.inline
    def may_be_in(self, encoding: cython.int, window: cython.pointer[Window]) -> cython.bint:
        evidence: cython.pointer[Evidence] = cython.address(window.evidence)
        if encoding == BINARY:
            # Without controls, or with controls that only separate ASCII fields, it is text however unlikely.
            return evidence.nuls or (evidence.controls and evidence.high_bytes)
        if encoding == HZ and evidence.high_bytes and not self.modes[HZ]:
            return self.is_labelled[HZ] or find_byte(window.data, 0, window.stop, ord("~")) < window.stop
        return scheme_of[encoding] != UTF32_SCHEME or evidence.nuls or window.stop < 4

    @native
    @cython.inline
    def read(
        self,
        encoding: cython.int,
        window: cython.pointer[Window],
        mode: cython.p_uchar,
        text: cython.p_uint,
        starts: cython.p_ushort,
    ) -> cython.int:
        skip: cython.int = self.phases[encoding]
        if keeps_ascii(encoding):
            stop: cython.int = window.evidence.stop - skip
            size: cython.int = window.evidence.size - skip
            return decode_run(self.model, encoding, window.evidence.words + skip, stop, size, mode, text, starts)
        return decode_run(
            self.model, encoding, window.data + skip, window.stop - skip, window.size - skip, mode, text, starts
        )

    @native
    def run_word_test(
        self, encoding: cython.int, window: cython.pointer[Window], scores: cython.pointer[Scores], budget: cython.int
    ) -> cython.int:
        """The window's cost, less that of its ASCII words; NEVER once it is clear that this will pass `budget`."""
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        lanes = cython.declare(cython.sint[LANES])
        if encoding != BINARY and scores.costs[BY_FREQUENCY] - CONTEXT_GAIN * scores.count > budget:
            return NEVER
        if encoding >= FIRST_SINGLE_BYTE:
            return self.score_code_page(encoding, window, budget) if scores.count else 0
        count: cython.int = self.read(encoding, window, self.modes + encoding, text, starts)
        stop: cython.int = window.evidence.stop if keeps_ascii(encoding) else window.stop
        self.phases[encoding] = max(self.phases[encoding] + starts[count] - stop, 0)
        rest: cython.int = scores.wasted - (0 if keeps_ascii(encoding) else self.cost_as_ascii(window))
        if not count:
            return rest
        self.start(encoding, window, lanes)
        least: cython.int = 0
        at: cython.int
        for at in range(0, count, SLICE):
            if is_off_course(least, budget - rest, at, count):
                return NEVER
            add_slice_costs(self.model, text[at - 1] if at else ord(" "), text + at, min(count - at, SLICE), lanes)
            least = least_cost(lanes)
        return self.keep_best_lane(encoding, lanes, least) + rest

    @native
    def score_code_page(self, encoding: cython.int, window: cython.pointer[Window], budget: cython.int) -> cython.int:
        lanes = cython.declare(cython.sint[LANES])
        pairs: cython.pointer[BytePairs] = cython.address(window.pairs)
        if pairs.count < 0:
            split_pairs(self.model, window.evidence.words, window.evidence.stop, pairs)
        self.start(encoding, window, lanes)
        at: cython.int
        for at in range(0, pairs.count, SLICE):
            if at and is_off_course(least_so_far(pairs, at, lanes), budget, at, pairs.count):
                return NEVER
            add_slice_of_pairs(self.model, encoding, pairs, at, lanes)
        for at in range(LANES):
            lanes[at] += pairs.ascii_costs[at]
        return self.keep_best_lane(encoding, lanes, least_cost(lanes))

    @native
    @cython.inline
    def keep_best_lane(self, encoding: cython.int, lanes: cython.p_const_sint, least: cython.int) -> cython.int:
        self.lanes[encoding] = first_lane_costing(lanes, least) + 1
        return least

    @native
    @cython.inline
    def start(self, encoding: cython.int, window: cython.pointer[Window], lanes: cython.p_sint) -> cython.void:
        lane: cython.int
        start_lanes(self.model, encoding, lanes)
        if self.is_labelled[encoding] and window.evidence.high_bytes:  # it vouches for a language that has no lane
            lanes[WEB_LANE] = self.model.affinity[UTF8 * LANES + WEB_LANE]
        for lane in range(LANES):
            lanes[lane] += self.domain[lane]
        if self.lanes[encoding]:
            lanes[self.lanes[encoding] - 1] = 0
        if keeps_ascii(encoding):
            for lane in range(LANES):
                lanes[lane] += window.context[lane]

    @native
    def cost_as_ascii(self, window: cython.pointer[Window]) -> cython.int:
        lanes = cython.declare(cython.sint[LANES])
        if window.far_cost < 0:
            window.far_cost = ascii_cost(self.model, window.evidence.far, window.evidence.far_count, lanes)
        return window.near_cost + window.far_cost

    @native
    def drop_hopeless(self) -> cython.void:
        """Binary is never dropped, since many binary formats open with text."""
        best: cython.int = self.totals[self.leader()]
        encoding: cython.int
        for encoding in range(ENCODING_COUNT):
            behind: cython.int = self.totals[encoding] - best
            self.totals[encoding] = behind if behind <= HOPELESS else HOPELESS if encoding == BINARY else NEVER

    @native
    def drop_alike(self, encoding: cython.int) -> cython.void:
        """Drops it, and all that read the same text."""
        other: cython.int
        for other in range(ENCODING_COUNT):
            if self.fingerprints[other] == self.fingerprints[encoding]:
                self.totals[other] = NEVER

    @native
    def pass_ascii(self) -> cython.void:
        """Plain ASCII lies between this window and the next, so no character or escape mode carries over."""
        memset(self.phases, 0, ENCODING_COUNT)
        memset(self.modes, 0, ENCODING_COUNT)
        self.memory.is_in_word = False

    @native
    def leader(self) -> cython.int:
        best: cython.int = UTF8
        encoding: cython.int
        for encoding in range(ENCODING_COUNT):
            if self.totals[encoding] < self.totals[best]:
                best = encoding
        return best

    @native
    @cython.inline
    def is_alive(self, encoding: cython.int) -> cython.bint:
        return self.totals[encoding] < NEVER

    @native
    @cython.inline
    def is_rival(self, encoding: cython.int) -> cython.bint:
        return self.totals[encoding] < (HOPELESS if encoding == BINARY else NEVER)

    @native
    def count_rivals(self, end: cython.int) -> cython.int:
        """How many of the encodings numbered below `end` are still in the running, the leader too."""
        count: cython.int = 0
        encoding: cython.int
        for encoding in range(end):
            count += self.is_rival(encoding)
        return count

    @native
    def reads_only_evidence(self) -> cython.bint:
        """Whether a window of ASCII and of words that have been seen can change nothing."""
        encoding: cython.int
        for encoding in range(FIRST_SINGLE_BYTE):
            if self.is_rival(encoding) and not keeps_ascii(encoding):
                return False
        return True

    @native
    def needs_every_byte(self) -> cython.bint:
        """Whether ASCII may not be skipped, as some encoding is reading it as other text."""
        encoding: cython.int
        for encoding in range(FIRST_SINGLE_BYTE):
            if self.is_alive(encoding) and (is_wide(encoding) or self.modes[encoding]):
                return True
        return False

    @native
    def lead(self) -> cython.int:
        """The log-odds of the leader's text against all other readings."""
        leader: cython.int = self.leader()
        alike: cython.double = 0
        others: cython.double = 0
        encoding: cython.int
        for encoding in range(ENCODING_COUNT):
            if self.is_rival(encoding):
                odds: cython.double = exp(cython.cast(cython.double, -self.totals[encoding]) / NAT)
                if self.fingerprints[encoding] == self.fingerprints[leader]:
                    alike += odds
                else:
                    others += odds
        return cython.cast(cython.int, log(alike / others) * NAT) if others else HOPELESS

    @native
    def deciding_test(self, scores: cython.pointer[Scores]) -> cython.int:
        """The first test that, on the last window, put the leader convincingly ahead of all that read other text."""
        leader: cython.int = self.leader()
        test: cython.int
        rival: cython.int
        for test in range(CHEAP_TESTS if scores[leader].count > 0 else 0):
            lead: cython.int = NEVER
            for rival in range(ENCODING_COUNT):
                if scores[rival].count >= 0 and self.fingerprints[rival] != self.fingerprints[leader]:
                    lead = min(lead, scores[rival].costs[test] - scores[leader].costs[test])
            if lead >= CONVINCING:
                return test
        return BY_WORDS
