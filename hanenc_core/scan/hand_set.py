"""Every threshold of the compiled loops that the builder does not fit, with its reason."""

from typing import Final

from hanenc_core.scan.layout import NAT

# Stopping early. These trade work for a stated risk.
HOPELESS: Final = 40 * NAT  # an encoding this far behind is dropped; two bad bytes alone never do it
NEGLIGIBLE: Final = 16 * NAT  # the same when no more text will come: one chance in nine million
CONVINCING: Final = 7 * NAT  # a thousand to one; names the stage, and says what a passage may be
CONTEXT_GAIN: Final = 2 * NAT  # the most that context makes a wrong reading's characters cheaper, on average
STRING_REACH: Final = 64  # high bytes; a text that shows no deciding string by then is left to the statistics

# High-probability strings decide at max(LEAST_SIGHTINGS, bytes read / BYTES_PER_SIGHTING): the patent's rule.
LEAST_SIGHTINGS: Final = 6
BYTES_PER_SIGHTING: Final = 16

# Repeats.
LONGEST_PERIOD: Final = 48  # bytes or characters; a longer repeat is made of words, which are counted
MOST_CONTEXTS: Final = 6  # words in which the same high bytes count as evidence
NOT_UTF8: Final = 4  # words that can't be UTF-8; three bad bytes already make it HOPELESS

# Passages in another encoding than the document's.
NEIGHBOURLY: Final = 64  # passages this many bytes apart, or fewer, are neighbours
SWITCH: Final = 24 * NAT  # what a passage must gain to be called another encoding's
SWITCH_FROM_BROKEN_UTF8: Final = 4 * NAT  # that is damage either way, so it needs less
BINARY_SHARE: Final = 8  # a document is binary when one byte in this many is
BYTES_PER_CONTROL: Final = 32  # amid binary data, text has fewer controls than this, and is longer

# Language.
LETTERS_PER_CJK: Final = 7  # defines `other`; CJK text quotes Latin far more often than the reverse
SETTLED: Final = 25 * NAT  # with such a lead, chains add nothing and a sample will do
SAMPLING: Final = 23  # one character in this many: enough to notice a change
LEAST_TO_SAMPLE: Final = 100  # characters

# Garbling: noticing.
SUSPICIOUS: Final = 12 * NAT  # a run of characters whose oddities add up to this gets a closer look
SAMPLE: Final = 12  # characters past such an alarm that a trial search sees
REPEATED: Final = 3 * NAT  # rules, alphabets and rows of signs are runs from one Unicode block: rare once,
SAME_BLOCK: Final = 6 * NAT  # and likely after

# Garbling: misreadings. Each one's own threshold is in the registry.
LOST_BYTE_COST: Final = 5 * NAT
EDGE_AT_ASCII: Final = 6 * NAT  # garbling seldom starts or ends in mid-paragraph,
EDGE_IN_RUN: Final = 12 * NAT  # and more seldom in mid-word
LIKELY: Final = 10 * NAT  # the most that a restored character may cost; verse averages 9
FLUENT: Final = 7 * NAT  # prose averages less, and ends the search
OVERWHELMING: Final = 60 * NAT  # a gain that ends the search though it explains only a part
LONE_CHARACTER: Final = 14 * NAT  # one restored character among ASCII may be an accident
MARK_COST: Final = 4 * NAT

# Garbling: nonsense and filler.
VERSE: Final = 19 * NAT // 2  # what a character costs in the hardest sound text
NONSENSE_EXCESS: Final = 36 * NAT
MOST_PER_CHARACTER: Final = 6 * NAT  # so that a few very rare characters are not enough
PUNCTUATED: Final = 8 * NAT  # what each punctuation mark speaks for sound text
RADICAL: Final = 300  # code points; Han characters this close often share a radical
LEAST_NONSENSE: Final = 10
LEAST_FILLER: Final = 3

# Garbling: question marks. People type them too, so they count only when a document has many.
LEAST_QUESTION_RUNS: Final = 2
LEAST_QUESTION_MARKS: Final = 10
LEAST_LOST_TAILS: Final = 3
PARTICLE: Final = 2  # a character whose chains take no more than this from it nearly always ends a word
