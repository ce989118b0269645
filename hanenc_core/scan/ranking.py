"""Ranks the encodings on a window of bytes by four tests of rising cost: code ranges, punctuation, frequency, words.

The first three come from one cheap pass. Only the encodings that survive it are tested for words.
"""

from typing import Final

import cython
from cython.cimports.libc.math import exp

from hanenc_core.scan.ascii import is_control
from hanenc_core.scan.context import add_context
from hanenc_core.scan.decoding import decode_run
from hanenc_core.scan.layout import (
    BAD,
    BINARY,
    CANDIDATES,
    GB18030,
    HZ,
    ISO2022_JP,
    ISO2022_KR,
    LANES,
    MARK,
    NAT,
    NEVER,
    NO_ENCODING,
    SINGLE_BYTE,
    SYMBOL,
    TEXT,
    UTF8,
    UTF16BE,
    UTF16LE,
)
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.scoring import ZERO_BYTE, languageless_cost, lone_cost, text_cost
from hanenc_core.scan.tables import Model, slot_of

CODE_RANGES: Final = 0
PUNCTUATION: Final = 1
FREQUENCY: Final = 2
WORDS: Final = 3
TESTS: Final = 4

HOPELESS: Final = 40 * NAT  # an encoding this far behind is dropped; two bad bytes alone never do it
NEGLIGIBLE: Final = 16 * NAT  # enough when no more text will come
CONVINCING: Final = 7 * NAT  # a thousand to one
SLACK_PER_BYTE: Final = 10  # the most that chains, or the case of letters, make up on frequency alone
COMMON_MARK: Final = 7 * NAT
RANDOM_BYTE: Final = 45  # log 256, and a little for the zeros that binary data is rich in
WASTED_BYTE: Final = 6 * NAT
TEMPERATURE: Final = 10  # a little above a nat, since real text strays from the model


@cython.freelist(4)
@native_class
class Ranking:
    """Running costs over any number of windows. `totals` starts at the priors, and NEVER marks a dropped encoding."""

    model: Model
    totals = cython.declare(cython.sint[CANDIDATES])
    cheap_tests = cython.declare(cython.sint[CANDIDATES * WORDS])
    fingerprints = cython.declare(cython.uint[CANDIDATES])  # equal where two encodings have read the same text
    phases = cython.declare(cython.uchar[CANDIDATES])  # bytes of the next window that the last character took
    modes = cython.declare(cython.uchar[CANDIDATES])
    waste = cython.declare(cython.sint[SINGLE_BYTE])
    tested = cython.declare(cython.uchar[CANDIDATES])  # in the last window

    @native
    def reset(self, allow_wide: cython.bint) -> cython.void:
        encoding: cython.int
        for encoding in range(CANDIDATES):
            is_wide: cython.bint = UTF16LE <= encoding < ISO2022_JP
            ruled_out: cython.bint = (is_wide and not allow_wide) or ISO2022_JP <= encoding <= ISO2022_KR
            self.totals[encoding] = NEVER if ruled_out else self.model.prior[encoding]
            self.fingerprints[encoding] = self.phases[encoding] = self.modes[encoding] = 0

    @native
    def favour(self, encoding: cython.int, bonus: cython.int) -> cython.void:
        if encoding != NO_ENCODING and self.totals[encoding] < NEVER:
            self.totals[encoding] -= bonus

    @native
    def weigh(self, data: cython.p_const_uchar, stop: cython.int, size: cython.int, margin: cython.int) -> cython.void:
        """Adds the characters that start before `stop`; the bytes up to `size` only complete the last one.

        An encoding that can't come within `margin` of the best is dropped without a test for words.
        """
        context = cython.declare(cython.sint[LANES])
        counts = cython.declare(cython.ushort[128])
        seen = cython.declare(cython.uchar[128])
        distinct: cython.int = 0
        high_bytes: cython.int = 0
        controls: cython.int = 0
        nuls: cython.int = 0
        ascii_cost: cython.int = 0
        at: cython.int
        for at in range(128):
            counts[at] = 0
        for at in range(stop):
            if data[at] < 0x80:
                controls += is_control(data[at])
                nuls += data[at] == 0
                ascii_cost += lone_cost(self.model, data[at - 1] if at else 0, data[at])
                continue
            high_bytes += 1
            counts[data[at] - 0x80] += 1
            if counts[data[at] - 0x80] == 1:
                seen[distinct] = data[at]
                distinct += 1
        for at in range(LANES):
            context[at] = 0
        if high_bytes and self.any_alive(SINGLE_BYTE, CANDIDATES - 1):
            add_context(self.model, data, stop, context)
        favourite: cython.int = NO_ENCODING
        encoding: cython.int
        for encoding in range(CANDIDATES):
            self.tested[encoding] = self.totals[encoding] < NEVER and encoding != BINARY
            if not self.tested[encoding]:
                continue
            if encoding < SINGLE_BYTE:
                self.run_cheap_tests(encoding, data, stop, size, nuls)
            else:
                self.run_cheap_tests_by_byte(encoding, counts, seen, distinct, ascii_cost)
            if favourite == NO_ENCODING or self.estimate(encoding) < self.estimate(favourite):
                favourite = encoding
        best: cython.int = NEVER
        if favourite != NO_ENCODING:
            best = self.totals[favourite] + self.run_word_test(favourite, data, stop, size, context)
            self.totals[favourite] = best
        for encoding in range(CANDIDATES):
            if self.tested[encoding] and encoding != favourite:
                if self.estimate(encoding) - SLACK_PER_BYTE * high_bytes > best + margin:
                    self.totals[encoding] = NEVER
                else:
                    self.totals[encoding] += self.run_word_test(encoding, data, stop, size, context)
                    best = min(best, self.totals[encoding])
        # Without controls, or with controls that only separate ASCII fields, it is text however unlikely.
        as_binary: cython.int = (stop - nuls) * RANDOM_BYTE + nuls * ZERO_BYTE
        self.totals[BINARY] += as_binary if nuls or (controls and high_bytes) else NEVER // 2
        self.fingerprints[BINARY] = 1
        self.drop_hopeless()

    @native
    def run_cheap_tests(
        self, encoding: cython.int, data: cython.p_const_uchar, stop: cython.int, size: cython.int, nuls: cython.int
    ) -> cython.void:
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        mode: cython.uchar = self.modes[encoding]
        skip: cython.int = self.phases[encoding]
        count: cython.int = decode_run(
            self.model, encoding, data + skip, stop - skip, size - skip, cython.address(mode), text, starts
        )
        bad: cython.int = 0
        wasted: cython.int = 0  # a wide encoding must not pass off several bytes for the price of one bad one
        marks: cython.int = 0
        frequency: cython.int = 0
        fingerprint: cython.uint = self.fingerprints[encoding]
        before: cython.uint = 0
        at: cython.int
        for at in range(count):
            slot: cython.uint = slot_of(text[at])
            cost: cython.int = lone_cost(self.model, before, slot)
            frequency += cost
            if slot == BAD or (slot < 0x20 and self.model.script[slot] == SYMBOL):
                wasted += starts[at + 1] - starts[at] - 1
            elif UTF16LE <= encoding <= UTF16BE and cost < self.model.rarity[slot] and not slot & 0x8080:
                wasted += slot >= 0x2000 or not nuls  # ASCII spaces and line ends are no run of symbols
            if slot >= 0x80:
                bad += slot == BAD
                wasted += encoding == GB18030 and starts[at + 1] - starts[at] == 4  # seldom used, easily matched
                marks += self.model.script[slot] == MARK and cost < COMMON_MARK
                fingerprint = fingerprint * 1000003 + text[at]
            before = slot
        if encoding == UTF8:
            frequency = min(frequency, languageless_cost(self.model, text, count))
        self.waste[encoding] = wasted * WASTED_BYTE
        self.fingerprints[encoding] = fingerprint
        self.note_tests(encoding, bad, marks, frequency + self.waste[encoding])

    @native
    def run_cheap_tests_by_byte(
        self,
        encoding: cython.int,
        counts: cython.p_const_ushort,
        seen: cython.p_const_uchar,
        distinct: cython.int,
        ascii_cost: cython.int,
    ) -> cython.void:
        """In a single-byte encoding order makes no difference to these tests, so each high byte is looked up once."""
        bad: cython.int = 0
        frequency: cython.int = ascii_cost
        fingerprint: cython.uint = self.fingerprints[encoding]
        at: cython.int
        for at in range(distinct):
            slot: cython.uint = self.model.single_byte[encoding << 8 | seen[at]]
            count: cython.int = counts[seen[at] - 0x80]
            bad += count * (slot == BAD)
            cost: cython.int = self.model.rarity[slot]
            frequency += count * cost
            if count > 2 and self.model.script[slot] == SYMBOL:  # those come in runs
                frequency -= (count - 1) * (cost - lone_cost(self.model, slot, slot))
            fingerprint = fingerprint * 1000003 + slot
        self.fingerprints[encoding] = fingerprint
        self.note_tests(encoding, bad, 0, frequency)

    @native
    @cython.inline
    def note_tests(
        self, encoding: cython.int, bad: cython.int, marks: cython.int, frequency: cython.int
    ) -> cython.void:
        tests: cython.p_sint = self.cheap_tests + encoding * WORDS
        tests[CODE_RANGES] = bad * self.model.rarity[BAD]
        tests[PUNCTUATION] = tests[CODE_RANGES] - marks * COMMON_MARK
        tests[FREQUENCY] = frequency

    @native
    @cython.inline
    def result(self, encoding: cython.int, test: cython.int) -> cython.int:
        return self.cheap_tests[encoding * WORDS + test]

    @native
    @cython.inline
    def estimate(self, encoding: cython.int) -> cython.int:
        return self.totals[encoding] + self.result(encoding, FREQUENCY)

    @native
    def run_word_test(
        self,
        encoding: cython.int,
        data: cython.p_const_uchar,
        stop: cython.int,
        size: cython.int,
        context: cython.p_const_sint,
    ) -> cython.int:
        text = cython.declare(cython.uint[TEXT])
        starts = cython.declare(cython.ushort[TEXT])
        handicaps = cython.declare(cython.sint[LANES])
        skip: cython.int = self.phases[encoding]
        count: cython.int = decode_run(
            self.model, encoding, data + skip, stop - skip, size - skip, self.modes + encoding, text, starts
        )
        self.phases[encoding] = max(skip + starts[count] - stop, 0)
        bits: cython.uint = 0
        at: cython.int
        for at in range(count):
            bits |= text[at]
        for at in range(LANES):
            handicaps[at] = context[at] + self.model.affinity[encoding * LANES + at] if bits >= 0x80 else 0
        cost: cython.int = text_cost(self.model, text, count, handicaps)
        if encoding == UTF8:
            cost = min(cost, languageless_cost(self.model, text, count))
        return cost + (self.waste[encoding] if encoding < SINGLE_BYTE else 0)

    @native
    def drop_hopeless(self) -> cython.void:
        """Binary is never dropped, since many binary formats open with text."""
        best: cython.int = self.totals[self.leader()]
        encoding: cython.int
        for encoding in range(CANDIDATES):
            if self.totals[encoding] < NEVER:
                self.totals[encoding] -= best
                if self.totals[encoding] > HOPELESS:
                    self.totals[encoding] = HOPELESS if encoding == BINARY else NEVER

    @native
    def pass_ascii(self) -> cython.void:
        """Plain ASCII lies between this window and the next, so no character or escape mode carries over."""
        encoding: cython.int
        for encoding in range(CANDIDATES):
            self.phases[encoding] = self.modes[encoding] = 0

    @native
    def leader(self) -> cython.int:
        best: cython.int = UTF8
        encoding: cython.int
        for encoding in range(CANDIDATES):
            if self.totals[encoding] < self.totals[best]:
                best = encoding
        return best

    @native
    def any_alive(self, first: cython.int, last: cython.int) -> cython.bint:
        encoding: cython.int
        for encoding in range(first, last + 1):
            if self.totals[encoding] < NEVER:
                return True
        return False

    @native
    def is_settled(self) -> cython.bint:
        leader: cython.int = self.leader()
        encoding: cython.int
        for encoding in range(CANDIDATES):
            if encoding != leader and self.totals[encoding] < (HOPELESS if encoding == BINARY else NEVER):
                return False
        return True

    @native
    def has_only_single_bytes(self) -> cython.bint:
        return not self.any_alive(UTF8, HZ) and self.totals[BINARY] >= HOPELESS

    @native
    def confidence(self) -> cython.double:
        """The share of the probability held by the encodings that read the same text as the leader."""
        leader: cython.int = self.leader()
        alike: cython.double = 0
        whole: cython.double = 0
        encoding: cython.int
        for encoding in range(CANDIDATES):
            if self.totals[encoding] < NEVER:
                odds: cython.double = exp(cython.cast(cython.double, -self.totals[encoding]) / TEMPERATURE)
                whole += odds
                alike += odds if self.fingerprints[encoding] == self.fingerprints[leader] else 0
        return alike / whole

    @native
    def deciding_test(self) -> cython.int:
        """The first test that, on the last window, put the leader convincingly ahead of all that read other text."""
        leader: cython.int = self.leader()
        test: cython.int
        rival: cython.int
        for test in range(WORDS):
            lead: cython.int = NEVER
            for rival in range(CANDIDATES):
                if self.tested[rival] and self.fingerprints[rival] != self.fingerprints[leader]:
                    lead = min(lead, self.result(rival, test) - self.result(leader, test))
            if lead >= CONVINCING:
                return test
        return WORDS
