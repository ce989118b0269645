"""Names the channel that made a stretch of garbage.

Each reader that has the stretch's characters gives bytes, and the ranking of encodings says who may have written those.
A channel wins if the text that it restores is likelier than the stretch is as sound text, as garbage of no known
cause, and as what any other channel restores.
"""

from typing import Any, Final

import cython

from hanenc_core.registry import ENCODINGS
from hanenc_core.scan.bytes.decoding import Text, count_char, count_high, part_of
from hanenc_core.scan.bytes.schemes import is_wide, scheme_of
from hanenc_core.scan.encoding.cheap_tests import Scores
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.garbling.matches import Line, Match, no_match
from hanenc_core.scan.garbling.noticing import Stretch
from hanenc_core.scan.garbling.readers import list_readers, may_have_read, reader_prior, sample_of
from hanenc_core.scan.garbling.recoding import (
    NO_CHANNEL,
    STRIPPED_BACKSLASH,
    Encoded,
    channel_of,
    encode_back,
    is_bytewise,
    reader_of,
    writer_of,
)
from hanenc_core.scan.garbling.safety import (
    Census,
    census_of,
    has_commoner_twin,
    is_accident,
    is_faithful,
    is_in_one_case,
)
from hanenc_core.scan.garbling.trial import Trial, end_of_change, run_flawless_trial, run_trial, start_of_change
from hanenc_core.scan.hand_set import (
    ANY_HIGH_BYTE,
    CAUSE,
    CHARACTERS_PER_GAP,
    CLEARLY,
    CONTEXT,
    CONVINCING,
    DOS_WRITER,
    HOPELESS,
    KNOWN_CAUSE,
    LEGACY_WRITER,
    RANKING_EFFORT,
    SAMPLE,
    SHORT_LINE,
    SURE,
    WORTH_RANKING,
)
from hanenc_core.scan.layout import (
    BAD,
    BIG5,
    BINARY,
    CP950,
    DOUBLE_BYTE_SCHEME,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    HZ,
    ISO8859_1,
    NEVER,
    PASSAGE,
    REPLACEMENT,
    UTF8,
    WINDOWS_1252,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native, native_class
from hanenc_core.scan.ration import Ration

MOST_CAUSES: Final = 4

# No document is taken to be in these, but consoles write them, and other programs then misread that.
is_dos_page = cython.declare(cython.uchar[ENCODING_COUNT])
for _number, _row in enumerate(ENCODINGS):
    is_dos_page[_number] = _row.prior is None and bool(_row.languages)

# The best match so far, the gain of the best that restores another text, and where the sample ends.
Contest: Any = cython.struct(best=Match, second=cython.int, end=cython.int)


@native
@cython.inline
def are_kindred(read: cython.int, other: cython.int) -> cython.bint:
    return min(read, other) >= FIRST_SINGLE_BYTE or (read == CP950 and other == BIG5)


@native
def has_c1(text: Text) -> cython.bint:
    at: cython.int
    for at in range(text.count):
        if 0x80 <= text.chars[at] < 0xA0:
            return True
    return False


@native_class
class Namer:
    model: Model
    ranking: Ranking
    causes = cython.declare(cython.sint[MOST_CAUSES])  # the channels that the document is sure to have been through
    spent: Ration
    cause_count: cython.int
    is_case_lost: cython.bint  # a step after the misreading changed the case of its letters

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
    def by_sole_cause(self, text: Text, is_cut: cython.bint) -> Match:
        """Once UTF-8 has been read a byte at a time, a long line that is all valid that way needs no weighing."""
        trial = cython.declare(Trial)
        tried: cython.pointer[Trial] = cython.address(trial)
        channel: cython.int = self.causes[0]
        if self.cause_count != 1 or not is_bytewise(channel) or count_high(text) <= SHORT_LINE:
            return no_match()
        if not run_flawless_trial(self.model, channel, text, is_cut, tried) or is_in_one_case(self.model, tried):
            return no_match()
        return Match(channel, start_of_change(tried), end_of_change(tried), HOPELESS, HOPELESS, 0, 0, True)

    @native
    def by_known_causes(self, line: cython.pointer[Line], stretch: Stretch) -> Match:
        best: Match = no_match()
        at: cython.int
        for at in range(min(self.cause_count, MOST_CAUSES)):
            if may_have_read(self.model, reader_of(self.causes[at]), part_of(line.text, stretch.first, stretch.last)):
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
        count: cython.int = list_readers(self.model, sample, readers)
        spent_before: cython.Py_ssize_t = self.spent.trials
        is_replaced: cython.bint = count_char(sample, REPLACEMENT) > 0
        read: cython.int
        at: cython.int
        for read in readers[:count]:
            if read != UTF8:
                self.enter(cython.address(contest), channel_of(UTF8, read, 1), line, stretch)
            if is_replaced and scheme_of[read] == DOUBLE_BYTE_SCHEME:
                self.enter(cython.address(contest), channel_of(UTF8, read, 2), line, stretch)
        # A long run of valid UTF-8 is no accident, so then no other writer needs a turn.
        length: cython.int = contest.best.last - contest.best.first
        is_settled: cython.bint = contest.best.surplus > HOPELESS and CHARACTERS_PER_GAP * contest.best.gaps < length
        for read in readers[: 0 if is_settled or stretch.evidence < WORTH_RANKING else count]:
            if contest.best.is_safe and contest.best.surplus > HOPELESS and writer_of(contest.best.channel) != UTF8:
                # Fluent text is no accident either. Only a kindred reader may still do better.
                written: cython.int = writer_of(contest.best.channel)
                if are_kindred(read, reader_of(contest.best.channel)) and read != written:
                    self.enter(cython.address(contest), channel_of(written, read, 1), line, stretch)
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
        self.spent.searches += self.spent.trials - spent_before
        return best

    @native
    def follow(self, channel: cython.int, line: cython.pointer[Line], stretch: Stretch, reach: cython.int) -> Match:
        """Tries it within reach of the stretch, and on the rest of the line if it holds that far."""
        found: Match = self.try_channel(channel, line, stretch, reach, line.text.count, 0)
        if stretch.last + reach < line.text.count and found.last > stretch.last + reach - CONTEXT // 2:
            stretch.last = line.text.count
            return self.try_channel(channel, line, stretch, reach, line.text.count, 0)
        return found

    @native
    def enter(
        self, contest: cython.pointer[Contest], channel: cython.int, line: cython.pointer[Line], stretch: Stretch
    ) -> cython.void:
        to_matter: cython.int = self.price_of(channel) + max(contest.best.gain, 0) - CONVINCING
        found: Match = self.try_channel(channel, line, stretch, CONTEXT, contest.end, to_matter)
        if found.fingerprint != contest.best.fingerprint:
            contest.second = max(contest.second, min(found.gain, contest.best.gain))
        if found.gain > contest.best.gain:
            contest.best = found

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
            elif written >= FIRST_SINGLE_BYTE:
                self.ranking.set_prior(written, self.writer_prior(written))
        size: cython.int = min(encoded.size, PASSAGE)
        self.spent.trials += size * RANKING_EFFORT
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
    def writer_prior(self, written: cython.int) -> cython.int:
        return DOS_WRITER if is_dos_page[written] else self.model.prior[written]

    @native
    def price_of(self, channel: cython.int) -> cython.int:
        """A document pays for a cause once."""
        if self.knows(channel):
            return KNOWN_CAUSE
        price: cython.int = CAUSE + self.writer_prior(writer_of(channel)) + reader_prior(self.model, reader_of(channel))
        if channel == channel_of(WINDOWS_1252, ISO8859_1, 1):
            return CAUSE  # it explains controls, which are damage in any case
        if writer_of(channel) == reader_of(channel):
            return CAUSE + KNOWN_CAUSE + self.model.prior[writer_of(channel)]
        if writer_of(channel) != UTF8:
            return price + LEGACY_WRITER
        return price if reader_of(channel) >= FIRST_SINGLE_BYTE else price + LEGACY_WRITER // 2

    @native
    def try_channel(
        self,
        channel: cython.int,
        line: cython.pointer[Line],
        stretch: Stretch,
        reach: cython.int,
        limit: cython.int,
        least_gain: cython.int,
    ) -> Match:
        trial = cython.declare(Trial)
        tried: cython.pointer[Trial] = cython.address(trial)
        end: cython.int = min(stretch.last + reach, limit)
        start: cython.int = max(stretch.first - reach, line.done)
        gains: cython.bint = run_trial(self.model, channel, line, start, end, least_gain, tried)
        self.spent.trials += trial.end - trial.start
        if not gains:
            return no_match()
        census: Census = census_of(self.model, line, tried)
        if is_accident(self.model, channel, census, self.knows(channel)):
            return no_match()
        first: cython.int = start_of_change(tried)
        last: cython.int = end_of_change(tried)
        found: Match = Match(channel, first, last, 0, trial.gain, census.fingerprint, census.gaps, False)
        found = self.weighed(found, line, Stretch(stretch.first, min(stretch.last, end), 0))
        if found.is_safe and is_in_one_case(self.model, tried):
            self.is_case_lost |= found.surplus > SURE and has_commoner_twin(self.model, tried)
            found.is_safe = not self.is_case_lost
        found.is_safe = found.is_safe and is_faithful(self.model, line, stretch, tried, census)
        return found

    @native
    def weighed(self, found: Match, line: cython.pointer[Line], stretch: Stretch) -> Match:
        chars: cython.p_const_uint = line.text.chars
        written: cython.int = writer_of(found.channel)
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
