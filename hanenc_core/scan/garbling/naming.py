"""Names the channel that made a stretch of garbage.

Each reader that has the stretch's characters gives bytes, and the ranking of encodings says who may have written those.
A channel wins if the text that it restores is likelier than the stretch is as sound text, as garbage of no known
cause, and as what any other channel restores.
"""

from typing import Any, Final

import cython

from hanenc_core.scan.bytes.decoding import Text, count_char, part_of
from hanenc_core.scan.bytes.schemes import is_wide, scheme_of
from hanenc_core.scan.encoding.cheap_tests import Scores, fingerprint_of
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.garbling.matches import (
    Line,
    Match,
    cost_of_undone,
    edge_cost,
    has_text,
    is_amid_garbage,
    is_scar,
    is_scrap,
    no_match,
    without_last_ascii,
)
from hanenc_core.scan.garbling.noticing import Stretch, next_stretch
from hanenc_core.scan.garbling.recoding import (
    ENCODED,
    NO_CHANNEL,
    STRIPPED_BACKSLASH,
    Encoded,
    Undone,
    can_encode,
    channel_of,
    encode_back,
    is_shift,
    reader_of,
    undo_channel,
    writer_of,
)
from hanenc_core.scan.garbling.stories import Stories, compare_stories, sound_costs
from hanenc_core.scan.hand_set import (
    ANY_HIGH_BYTE,
    CAUSE,
    CLEARLY,
    CONTEXT,
    CONVINCING,
    EDGE_IN_RUN,
    FLUENT,
    HIGH_IN_SAMPLE,
    HOPELESS,
    KNOWN_CAUSE,
    LEGACY_WRITER,
    LOST_CHARACTER,
    RARE_READER,
    READER_ONLY,
    SAMPLE,
    SURE,
    WEAK,
    WORTH_RANKING,
)
from hanenc_core.scan.layout import (
    BAD,
    BINARY,
    CUT,
    DOUBLE_BYTE_SCHEME,
    ENCODING_COUNT,
    ENGLISH_LANE,
    FIRST_SINGLE_BYTE,
    GAP,
    HZ,
    ISO8859_1,
    NEVER,
    PASSAGE,
    REPLACEMENT,
    SEVEN_BIT_SCHEME,
    SHIFT_JIS,
    TEXT,
    UTF8,
    UTF32_SCHEME,
    WEB_LANE,
    WINDOWS_1252,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class

MOST_CAUSES: Final = 4

# The best match so far, the gain of the best that restores another text, and where the sample ends.
Contest: Any = cython.struct(best=Match, second=cython.int, end=cython.int)


@native
@cython.inline
def is_one_byte(point: cython.uint) -> cython.bint:
    """Whether a reader may have made it of one byte of a longer character."""
    return ord("?") < point < 0x2E80 or 0xF8F0 <= point < 0xF900 or 0xFF61 <= point < 0xFFA0


@native
def has_c1(text: Text) -> cython.bint:
    at: cython.int
    for at in range(text.count):
        if 0x80 <= text.chars[at] < 0xA0:
            return True
    return False


@native
def sample_of(line: cython.pointer[Line], stretch: Stretch) -> Text:
    """Words of single bytes are taken whole, so that a double-byte writer starts in step."""
    chars: cython.p_const_uint = line.text.chars
    first: cython.int = stretch.first
    last: cython.int = first
    high: cython.int = 0
    while last < min(first + SAMPLE, line.text.count) and high < HIGH_IN_SAMPLE:
        if last >= stretch.last and not is_one_byte(chars[last]):
            break
        high += chars[last] >= 0x80
        last += 1
    while first > line.done and stretch.first - first < HIGH_IN_SAMPLE and is_one_byte(chars[first - 1]):
        first -= 1
    return part_of(line.text, first, last)


@native_class
class Namer:
    model: Model
    ranking: Ranking
    causes = cython.declare(cython.sint[MOST_CAUSES])  # the channels that the document is sure to have been through
    cause_count: cython.int

    @cython.cfunc
    def begin(self, model: Model, ranking: Ranking) -> None:
        self.model, self.ranking = model, ranking

    @native
    def knows(self, channel: cython.int) -> cython.bint:
        at: cython.int
        for at in range(min(self.cause_count, MOST_CAUSES)):
            if self.causes[at] == channel:
                return True
        return False

    @native
    def remember(self, channel: cython.int) -> cython.void:
        if not self.knows(channel):
            self.causes[self.cause_count % MOST_CAUSES] = channel
            self.cause_count += 1

    @native
    def by_known_causes(self, line: cython.pointer[Line], stretch: Stretch) -> Match:
        best: Match = no_match()
        at: cython.int
        for at in range(min(self.cause_count, MOST_CAUSES)):
            if self.may_have_read(reader_of(self.causes[at]), part_of(line.text, stretch.first, stretch.last)):
                found: Match = self.follow(self.causes[at], line, stretch, CONTEXT)
                best = found if found.is_safe and found.gain > best.gain else best
        return best

    @native
    def by_any_cause(self, line: cython.pointer[Line], stretch: Stretch) -> Match:
        """Channels compete on a sample, and the winner is then given the whole stretch."""
        readers = cython.declare(cython.sint[ENCODING_COUNT])
        channels = cython.declare(cython.sint[4])
        sample: Text = sample_of(line, stretch)
        contest: Contest = Contest(no_match(), -NEVER, 0)
        contest.end = min(sample.chars - line.text.chars + sample.count + 1, line.text.count)
        count: cython.int = self.list_readers(sample, readers)
        is_replaced: cython.bint = count_char(sample, REPLACEMENT) > 0
        read: cython.int
        at: cython.int
        for read in readers[:count]:
            if read != UTF8:
                self.enter(cython.address(contest), channel_of(UTF8, read, 1), line, stretch)
            if is_replaced and scheme_of[read] == DOUBLE_BYTE_SCHEME:
                self.enter(cython.address(contest), channel_of(UTF8, read, 2), line, stretch)
        # A long run of valid UTF-8 is no accident, so then no other writer needs a turn.
        is_settled: cython.bint = contest.best.surplus > HOPELESS and not contest.best.gaps
        for read in readers[: 0 if is_settled or stretch.evidence < WORTH_RANKING else count]:
            if contest.best.is_safe and contest.best.surplus > HOPELESS and writer_of(contest.best.channel) != UTF8:
                # Fluent text is no accident either. Only a kindred reader may still do better.
                if min(read, reader_of(contest.best.channel)) >= FIRST_SINGLE_BYTE and read != writer_of(
                    contest.best.channel
                ):
                    self.enter(
                        cython.address(contest), channel_of(writer_of(contest.best.channel), read, 1), line, stretch
                    )
                continue
            for at in range(self.list_writers(read, sample, channels)):
                self.enter(cython.address(contest), channels[at], line, stretch)
        if has_c1(sample):
            self.enter(cython.address(contest), channel_of(WINDOWS_1252, ISO8859_1, 1), line, stretch)
        best: Match = contest.best
        is_clear: cython.bint = best.gain - contest.second >= (CONVINCING if best.gaps else CLEARLY)
        if (
            best.channel != NO_CHANNEL
            and best.surplus > 0
            and (best.first > line.first_high or best.last <= line.last_high)
        ):
            best = self.follow(best.channel, line, stretch, SAMPLE)
        best.is_safe &= is_clear
        return best

    @native
    def follow(self, channel: cython.int, line: cython.pointer[Line], stretch: Stretch, reach: cython.int) -> Match:
        """Tries it within reach of the stretch, and on the rest of the line if it holds that far."""
        found: Match = self.try_channel(channel, line, stretch, reach, line.text.count)
        if stretch.last + reach < line.text.count and found.last > stretch.last + reach - CONTEXT // 2:
            return self.try_channel(channel, line, Stretch(stretch.first, line.text.count, 0), reach, line.text.count)
        return found

    @native
    def enter(
        self, contest: cython.pointer[Contest], channel: cython.int, line: cython.pointer[Line], stretch: Stretch
    ) -> cython.void:
        found: Match = self.try_channel(channel, line, stretch, CONTEXT, contest.end)
        if found.fingerprint != contest.best.fingerprint:
            contest.second = max(contest.second, min(found.gain, contest.best.gain))
        if found.gain > contest.best.gain:
            contest.best = found

    @native
    def list_readers(self, sample: Text, readers: cython.p_sint) -> cython.int:
        """Those that may have made the sample. Of several that give the same bytes, the commonest stands for all."""
        encoded = cython.declare(Encoded)
        fingerprints = cython.declare(cython.uint[ENCODING_COUNT])
        count: cython.int = 0
        read: cython.int
        at: cython.int
        for read in range(ENCODING_COUNT):
            if self.may_have_read(read, sample):
                encode_back(self.model, channel_of(BINARY, read, 1), sample, cython.address(encoded))
                readers[count], fingerprints[count] = read, 0
                for at in range(encoded.size):
                    fingerprints[count] = fingerprints[count] * 31 + encoded.data[at]
                at = 0
                while fingerprints[at] != fingerprints[count]:
                    at += 1
                if at == count:
                    count += 1
                elif self.reader_prior(read) < self.reader_prior(readers[at]):
                    readers[at] = read
        return count

    @native
    def may_have_read(self, read: cython.int, sample: Text) -> cython.bint:
        if scheme_of[read] == SEVEN_BIT_SCHEME or scheme_of[read] == UTF32_SCHEME or read == BINARY:
            return False
        high: cython.int = 0
        foreign: cython.int = 0
        bad: cython.int = 0
        wide: cython.int = 0
        at: cython.int
        for at in range(sample.count):
            point: cython.uint = sample.chars[at]
            high += point >= 0x80 and point != REPLACEMENT
            bad += point == BAD
            wide += point >= 0x2000
            foreign += not can_encode(self.model, read, point)
            if foreign > 2 + high // 4:
                return False
        if is_wide(read) or (bad and read != sample.encoding):
            return not bad and 4 * wide > 3 * sample.count
        return 4 * foreign <= high and high > 0 and (read != UTF8 or bad > 0)

    @native
    def list_writers(self, read: cython.int, sample: Text, channels: cython.p_sint) -> cython.int:
        """The likeliest legacy writer, the next that gives another text, and the reader itself after a lost byte."""
        scores = cython.declare(Scores[ENCODING_COUNT])
        encoded = cython.declare(Encoded)
        encode_back(self.model, channel_of(BINARY, read, 1), sample, cython.address(encoded))
        self.ranking.reset(is_wide(read))
        written: cython.int
        for written in range(ENCODING_COUNT):
            if written == read or written == UTF8 or written == BINARY or written == HZ:
                self.ranking.set_prior(written, NEVER)
        size: cython.int = min(encoded.size, PASSAGE)
        self.ranking.weigh(encoded.data, size, size, CONVINCING, scores)
        count: cython.int = 0
        written = self.ranking.leader()
        while count < 2 and self.ranking.totals[written] < CONVINCING:
            channels[count] = channel_of(written, read, 1)
            count += 1
            self.ranking.drop_alike(written)
            written = self.ranking.leader()
        channels[count], channels[count + 1] = channel_of(read, read, 1), channel_of(read, read, STRIPPED_BACKSLASH)
        return count + 2 * (scheme_of[read] == DOUBLE_BYTE_SCHEME)

    @native
    @cython.inline
    def reader_prior(self, read: cython.int) -> cython.int:
        return READER_ONLY if self.model.prior[read] == NEVER else min(self.model.prior[read], RARE_READER)

    @native
    def price_of(self, channel: cython.int) -> cython.int:
        """A document pays for a cause once."""
        if self.knows(channel):
            return KNOWN_CAUSE
        price: cython.int = CAUSE + self.model.prior[writer_of(channel)] + self.reader_prior(reader_of(channel))
        if channel == channel_of(WINDOWS_1252, ISO8859_1, 1):
            return CAUSE  # it explains controls, which are damage in any case
        if writer_of(channel) == reader_of(channel):
            return CAUSE + KNOWN_CAUSE + self.model.prior[writer_of(channel)]
        if writer_of(channel) != UTF8:
            return price + LEGACY_WRITER
        return price if reader_of(channel) >= FIRST_SINGLE_BYTE else price + LEGACY_WRITER // 2

    @native
    def try_channel(
        self, channel: cython.int, line: cython.pointer[Line], stretch: Stretch, reach: cython.int, limit: cython.int
    ) -> Match:
        """Finds the range of greatest gain around the stretch in one pass, by keeping the cheapest start so far."""
        encoded = cython.declare(Encoded)
        undone = cython.declare(Undone)
        costs = cython.declare(cython.short[ENCODED])
        start: cython.int = max(stretch.first - reach, line.done)
        while start > line.done and is_one_byte(line.text.chars[start - 1]):
            start -= 1
        end: cython.int = min(stretch.last + reach, limit)
        undo_channel(
            self.model, channel, part_of(line.text, start, end), cython.address(encoded), cython.address(undone)
        )
        if not has_text(cython.address(undone), is_wide(reader_of(channel))):
            return no_match()
        sound_costs(self.model, undone.chars, undone.count, writer_of(channel), WEB_LANE, costs)
        is_shifted: cython.bint = is_shift(channel)
        is_open: cython.bint = end < line.text.count or line.is_cut
        gain: cython.int = 0
        summed: cython.int = start
        floor: cython.int = NEVER
        floor_at: cython.int = 0
        best: cython.int = -NEVER // 2
        first: cython.int = 0
        last: cython.int = 0
        at: cython.int
        for at in range(undone.count + 1):
            owner: cython.int = start + encoded.owners[undone.places[at]]
            while summed < owner:
                gain += LOST_CHARACTER // 2 if line.text.chars[summed] == REPLACEMENT else line.stories.sound[summed]
                summed += 1
            is_between: cython.bint = at == 0 or owner != start + encoded.owners[undone.places[at] - 1]
            if is_between or is_shifted:
                if gain - floor > best:
                    is_free: cython.bint = is_open and owner + 3 >= end
                    edge: cython.int = (
                        0 if is_free else edge_cost(line, owner, 1, undone.chars[at] if at < undone.count else 0)
                    )
                    edge = edge // 4 if is_shifted else edge
                    if gain - edge - floor > best:
                        best, first, last = gain - edge - floor, floor_at, at
                if gain < floor and at < undone.count:
                    edge = edge_cost(line, owner - 1, -1, undone.chars[at - 1] if at else 0)
                    edge = 0 if is_shifted and edge <= EDGE_IN_RUN else edge  # the fault is where it starts
                    if gain + edge < floor:
                        floor, floor_at = gain + edge, at
            if at < undone.count:
                gain -= cost_of_undone(channel, undone.chars[at], costs[at], line.stories.sound[owner])
                floor = NEVER if undone.chars[at] == BAD or undone.chars[at] == CUT else floor
        if last <= first or best <= 0:
            return no_match()
        found: Match = Match(channel, start + encoded.owners[undone.places[first]], 0, 0, best, 0, 0, False)
        kept: cython.int = without_last_ascii(cython.address(undone), first, last, is_wide(reader_of(channel)))
        found.last = start + encoded.owners[undone.places[kept] - 1] + 1
        whole: cython.int = 0
        scraps: cython.int = 0
        changed: cython.int = 0
        changed_cost: cython.int = 0
        for at in range(first, last):
            found.fingerprint += fingerprint_of(undone.chars[at]) if undone.chars[at] != GAP else 0
            if (
                undone.chars[at] != GAP
                and undone.chars[at] != line.text.chars[start + encoded.owners[undone.places[at]]]
            ):
                changed += 0x3040 < undone.chars[at] < 0xD800
                changed_cost += costs[at]
            found.gaps += undone.chars[at] == GAP
            whole += undone.chars[at] >= 0x80 and undone.chars[at] != GAP
            scraps += (
                undone.chars[at] == GAP
                and undone.places[at + 1] - undone.places[at] == 1
                and is_scrap(encoded.data + undone.places[at])
            )
        if scraps > whole + 1 and reader_of(channel) >= FIRST_SINGLE_BYTE:
            return no_match()  # any high bytes have that much of UTF-8's shape
        found = self.weighed(found, line, Stretch(stretch.first, min(stretch.last, end), 0))
        if writer_of(channel) == reader_of(channel) and (changed < 3 or changed_cost > changed * FLUENT):
            return no_match()  # any rare character is cheaper as a gap, so it takes a few words of prose
        is_bytewise: cython.bint = writer_of(channel) == UTF8 and reader_of(channel) >= FIRST_SINGLE_BYTE
        is_paired: cython.bint = scheme_of[writer_of(channel)] == DOUBLE_BYTE_SCHEME
        lost_below: cython.int = self.model.loses_bytes[reader_of(channel)]
        may_lose: cython.bint = is_paired and lost_below > (0 if writer_of(channel) == SHIFT_JIS else 0xA0)
        # A byte that vanished without a mark puts its neighbours out of step, and they come back as other text.
        for at in range(0 if is_shifted or is_bytewise or not found.is_safe else undone.count - is_open):
            owner = start + encoded.owners[undone.places[at]]
            is_broken: cython.bint = undone.chars[at] == BAD or undone.chars[at] == CUT
            found.is_safe &= not (is_broken and is_amid_garbage(line, owner, stretch, at < first))
            found.is_safe &= not (may_lose and first <= at <= last and is_scar(cython.address(undone), costs, at))
        if found.is_safe and writer_of(channel) != UTF8:
            found.is_safe = self.is_sound(
                undone.chars + first, min(last - first, TEXT), SURE if is_paired and not may_lose else WEAK
            )
        return found

    @native
    def is_sound(self, text: cython.p_const_uint, count: cython.int, most: cython.int) -> cython.bint:
        stories = cython.declare(Stories)
        compare_stories(self.model, text, count, ENGLISH_LANE, cython.address(stories))
        odds: cython.int = 0
        at: cython.int
        for at in range(count):
            odds += stories.odds[at]
        return odds < CLEARLY and not next_stretch(cython.address(stories), 0, count, most).evidence

    @native
    def weighed(self, found: Match, line: cython.pointer[Line], stretch: Stretch) -> Match:
        chars: cython.p_const_uint = line.text.chars
        written: cython.int = writer_of(found.channel)
        # ASCII at the start is the same either way.
        while found.first < found.last and chars[found.first] < 0x80 and not is_wide(reader_of(found.channel)):
            found.first += 1
        high: cython.int = 0
        fresh: cython.int = 0
        as_garbage: cython.int = 0
        left_over: cython.int = 0
        at: cython.int
        for at in range(found.first, found.last):
            high += chars[at] >= 0x80
            fresh += (chars[at] >= 0x80) * line.stories.is_fresh[at]
            as_garbage += line.stories.odds[at] * (chars[at] != REPLACEMENT) - ANY_HIGH_BYTE * (chars[at] == BAD)
        for at in range(stretch.first, stretch.last):
            left_over += line.stories.odds[at] * (chars[at] != REPLACEMENT and not found.first <= at < found.last)
        if not high or found.last <= stretch.first:
            return no_match()
        price: cython.int = self.price_of(found.channel)
        is_known: cython.bint = self.knows(found.channel)
        found.surplus = (found.gain if is_known else found.gain * max(fresh, 1) // high) - price
        found.gain -= price
        # Valid UTF-8 is no accident, however unlikely its characters.
        is_likely: cython.bint = written == UTF8 or found.gain > as_garbage - (0 if is_known else SURE)
        found.is_safe = (is_likely or (is_known and found.gain + CONVINCING > as_garbage)) and (
            is_known or left_over < max(as_garbage // 2, SURE)
        )
        return found
