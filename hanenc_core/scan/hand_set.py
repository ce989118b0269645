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
GLANCE: Final = 64  # bytes by which a passage is told from junk
JUNK_BYTE: Final = 9 * NAT // 2  # at a glance, CJK text costs under 4.2 a byte, and random bytes over 4.6
FREE_JUNK: Final = 512  # bytes of junk that are weighed in full,
BYTES_PER_JUNK: Final = 32  # and one more for each so many of the document

# Language.
LETTERS_PER_CJK: Final = 7  # defines `other`; CJK text quotes Latin far more often than the reverse
SETTLED: Final = 25 * NAT  # with such a lead, chains add nothing and a sample will do
SAMPLING: Final = 23  # one character in this many: enough to notice a change
LEAST_TO_SAMPLE: Final = 100  # characters
VERSE: Final = 19 * NAT // 2  # what a character costs in the hardest sound text
FLUENT: Final = 7 * NAT  # and in prose, at most

# Garbling: what to look at. These set the speed, and err towards looking.
SUSPICIOUS: Final = 9 * NAT  # oddities that add up to this get a closer look
USUAL_LETTER: Final = 3 * NAT  # a letter of sound text costs 2.5 on average, and one drawn blindly 5
WORTH_NAMING: Final = 3 * NAT  # in an alphabet, whose garbage may be one letter
WORTH_RANKING: Final = 8 * NAT  # in CJK text, where rare characters often give less; and for any writer but UTF-8
CONTEXT: Final = 12  # characters on each side
SAMPLE: Final = 160  # characters on which channels compete,
HIGH_IN_SAMPLE: Final = 48  # and the most of them that are beyond ASCII
CHARACTERS_PER_GAP: Final = 8  # UTF-8 loses one character a run to a double-byte reader, and other bytes far more
MOST_ODD_PLACES: Final = 6  # in a passage; with more, all the rest is looked at closely without asking first
# Effort is counted in characters tried. A search for a cause takes about 1,500, and following one 2 for each byte.
FREE_EFFORT: Final = 16_000
BYTES_PER_SEARCH_EFFORT: Final = 2
EFFORT_PER_BYTE: Final = 3
RANKING_EFFORT: Final = 3  # for each byte

# Garbling: the two stories.
CHANGE_OF_LANE: Final = 6 * NAT  # text changes language about once in four hundred characters
HOLE: Final = 28 * NAT
LOST_CHARACTER: Final = 9 * NAT
ANY_HIGH_BYTE: Final = 5 * NAT  # one of 128; a channel must say which a bad byte was, so garbage must too
SAME_BLOCK: Final = 3 * NAT  # drawings use a few dozen signs of one Unicode block
RADICAL: Final = 300  # code points; Han characters this close often share a radical,
SAME_RADICAL: Final = 8 * NAT  # and then cost the choice among the 1,800 near the last three
SORTED: Final = 4  # code points between the members of a sorted table
PLAIN_WORDS: Final = 4  # nats; in Western text, one character in fifty is beyond ASCII
END_OF_GARBAGE: Final = 24 * NAT

# Garbling: what is believed. `make accuracy` has false alarms if these are much lower, and misses if much higher.
SURE: Final = 18 * NAT  # the price of garbage of no known cause
CAUSE: Final = 6 * NAT  # that of a channel, beside the priors of its writer and reader
LEGACY_WRITER: Final = 8 * NAT  # any bytes are valid in one, so accidents are commoner than with UTF-8
DOS_WRITER: Final = 7 * NAT  # the prior of a DOS page as a writer, the same as IBM866 has in the registry
RARE_READER: Final = 6 * NAT  # wrong guesses make rare encodings commoner as readers
KNOWN_CAUSE: Final = 4 * NAT
CLEARLY: Final = 2 * NAT  # the lead over the next channel, for a repair
EDGE_AT_ASCII: Final = 6 * NAT  # garbling seldom starts or ends in mid-paragraph,
EDGE_IN_RUN: Final = 12 * NAT  # and more seldom in mid-word
WEAK: Final = 11 * NAT  # garbage enough to doubt a repair for
SHORT_LINE: Final = 12  # characters beyond ASCII; a longer misreading raises an alarm by itself
WEAK_SIGN: Final = 7 * NAT  # a sign with less evidence is none
FADING: Final = NAT // 2  # what each sound character beyond ASCII takes from the signs before it
OUT_OF_STEP: Final = 26 * NAT  # for two characters together; hard verse averages 19

# Garbling: marks that people also type, which count only when a document has many.
LEAST_FILLER: Final = 3
LEAST_QUESTION_MARKS: Final = 10
LEAST_MARKED_PLACES: Final = 4  # different glyph numbers, or words with a question mark inside,
BYTES_PER_LOST_LETTER: Final = 512  # each within this of the last; English has an apostrophe every 300
LEAST_LOST_TAILS: Final = 3
PARTICLE: Final = 2  # a character whose chains take no more than this from it nearly always ends a word
