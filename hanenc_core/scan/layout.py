"""The numbers that the model's tables and the compiled loops agree on."""

from typing import Final

from hanenc_core.registry import (
    ALPHABETIC_LANGUAGES,
    CJK_LANGUAGES,
    ENCODINGS,
    KIND_NAMES,
    NUMBERS,
    STAGES,
    STATUSES,
    TESTS,
    Scheme,
)

# A cost is minus a log-probability, in eighths of a nat.
NAT: Final = 8
IMPOSSIBLE: Final = 255  # in a table of bytes
NEVER: Final = 1 << 28  # in a sum

UTF8: Final = NUMBERS["UTF-8"]
GB18030: Final = NUMBERS["gb18030"]
BIG5: Final = NUMBERS["Big5"]
CP950: Final = NUMBERS["CP950"]
SHIFT_JIS: Final = NUMBERS["Shift_JIS"]
EUC_JP: Final = NUMBERS["EUC-JP"]
UTF16LE: Final = NUMBERS["UTF-16LE"]
UTF16BE: Final = NUMBERS["UTF-16BE"]
UTF32LE: Final = NUMBERS["UTF-32LE"]
UTF32BE: Final = NUMBERS["UTF-32BE"]
ISO2022_JP: Final = NUMBERS["ISO-2022-JP"]
ISO2022_KR: Final = NUMBERS["ISO-2022-KR"]
HZ: Final = NUMBERS["HZ-GB-2312"]
BINARY: Final = NUMBERS["binary"]
WINDOWS_1252: Final = NUMBERS["windows-1252"]
ISO8859_1: Final = NUMBERS["ISO-8859-1"]
ENCODING_COUNT: Final = len(ENCODINGS)
FIRST_SINGLE_BYTE: Final = sum(encoding.scheme != Scheme.SINGLE_BYTE for encoding in ENCODINGS)
NO_ENCODING: Final = -1

DOUBLE_BYTE_SCHEME: Final = Scheme.DOUBLE_BYTE
SINGLE_BYTE_SCHEME: Final = Scheme.SINGLE_BYTE
UTF16_SCHEME: Final = Scheme.UTF16
UTF32_SCHEME: Final = Scheme.UTF32
SEVEN_BIT_SCHEME: Final = Scheme.SEVEN_BIT

# A lane is one account of a text, most often a language. One pass scores all lanes. The first few have a column each in
# the tables by character. The alphabetic languages share the last column, and each adds the cost of its letters.
CJK_LANES: Final = len(CJK_LANGUAGES)
WEB_LANE: Final = CJK_LANES  # any script, and any mixture of them
GARBLED_LANE: Final = CJK_LANES + 1  # text that was misread before it was saved
BINARY_LANE: Final = CJK_LANES + 2
ALPHABETIC_COLUMN: Final = CJK_LANES + 3
COLUMNS: Final = CJK_LANES + 4
JAPANESE_LANE: Final = [language.code for language in CJK_LANGUAGES].index("ja")
ENGLISH_LANE: Final = COLUMNS + [language.code for language in ALPHABETIC_LANGUAGES].index("en")
LANES: Final = 64

CLASSES: Final = 128  # room for the classes of character that the builder tells apart
NOT_JAPANESE: Final = CLASSES - 1  # in noticing, the Han characters that Japanese lacks are a class of their own
LETTERS: Final = 512  # room for the letters of all alphabets
# These three are no letters of an alphabet.
BOUNDARY: Final = 0
OTHER_LETTER: Final = 1
BEFORE_ANY: Final = 2

# Scripts are broad groups of classes. Those from MARK on have two-character chains.
SPACE: Final = 0
DIGIT: Final = 1
ASCII_MARK: Final = 2
ASCII_LETTER: Final = 3
LETTER: Final = 4
SYMBOL: Final = 5
MARK: Final = 6
FULL_WIDTH: Final = 7  # digits and Latin letters
HAN: Final = 8
KANA: Final = 9
HANGUL: Final = 10

# Tables have a slot for each character of the Basic Multilingual Plane. Surrogates are no characters,
# so their slots stand for everything else.
SLOTS: Final = 0x10000
EMOJI: Final = 0xD800
ASTRAL_HAN: Final = 0xD801
ASTRAL: Final = 0xD802
BAD: Final = 0xD803  # undecodable bytes
CUT: Final = 0xD804  # a character that the document's end cut short
GAP: Final = 0xD805  # bytes that a misreading lost
SURROGATE: Final = 0xD806  # one in UTF-8's form, as CESU-8 writes half an emoji
UNKNOWN: Final = 0xD807  # whatever comes before a non-ASCII character that is picked from the middle of a text
PRIVATE: Final = 0xE000  # the first for private use, whose planes share its slot
REPLACEMENT: Final = 0xFFFD

DOUBLE_BYTE_CODES: Final = 0x8000
MISREAD_BY: Final = 24  # from this bit on, a double-byte code has one for each of Python's codecs that misreads it
FOUR_BYTE_CODES: Final = 39420  # gb18030's four-byte codes inside the Basic Multilingual Plane

# Garbage has lanes of its own, which know classes and characters but no pairs. One of them is sound text after all.
GARBAGE_LANES: Final = 64
ORNAMENT_LANE: Final = 0

BY_CODE_RANGES: Final = STAGES.index("code_ranges")
BY_PUNCTUATION: Final = STAGES.index("punctuation")
BY_FREQUENCY: Final = STAGES.index("frequency")
BY_WORDS: Final = STAGES.index("words")
BY_BOM: Final = STAGES.index("bom")
BY_DECLARATION: Final = STAGES.index("declared")
BY_ASCII: Final = STAGES.index("ascii")
BY_ESCAPE: Final = STAGES.index("escape")
BY_EXCLUSIVE: Final = STAGES.index("exclusive")
BY_HIGH_PROBABILITY: Final = STAGES.index("high_probability")
BY_MAJORITY: Final = STAGES.index("majority")
AS_BINARY: Final = STAGES.index("binary")
AS_EMPTY: Final = STAGES.index("empty")
STAGE_COUNT: Final = len(STAGES)
CHEAP_TESTS: Final = len(TESTS) - 1

IS_CLEAN: Final = STATUSES.index("clean")
IS_GARBLED: Final = STATUSES.index("garbled")
IS_BINARY: Final = STATUSES.index("binary")
IS_EMPTY: Final = STATUSES.index("empty")

# A lead is the log-odds of a decision against all rivals. For each stage, a table gives the confidence of each lead.
LEAST_LEAD: Final = -4 * NAT
LEADS: Final = 256
CERTAIN: Final = 10000  # confidences are in ten-thousandths

MIXED: Final = KIND_NAMES.index("mixed-encoding")
UNDECODABLE: Final = KIND_NAMES.index("undecodable")
REPLACED: Final = KIND_NAMES.index("replacement")
GBK_AS_UTF8: Final = KIND_NAMES.index("gbk-as-utf8")
LOST_TAIL: Final = KIND_NAMES.index("lost-tail")
REPLACEMENT_AS_GBK: Final = KIND_NAMES.index("replacement-as-gbk")
DOUBLE_MISREADING: Final = KIND_NAMES.index("double-misreading")
QUESTION_MARKS: Final = KIND_NAMES.index("question-marks")
FILLER: Final = KIND_NAMES.index("filler")
CESU_8: Final = KIND_NAMES.index("cesu-8")
NONSENSE: Final = KIND_NAMES.index("nonsense")

# Syntaxes.
UNSNIFFED: Final = 0
HTML: Final = 1
XML: Final = 2
JSON: Final = 3
PLAIN: Final = 4
TAGGED_TEXT: Final = 5  # of no stated type, and not opening as a page does: it may hold tags, but no scripts

# The early decision weighs bytes a window at a time.
WINDOW: Final = 256
HISTORY: Final = 96  # the ASCII kept from before a window's first other byte
STRING_SIZE: Final = 4  # of an exclusive string

# The most bytes scored at once, and the most that one character reaches past such a limit.
PASSAGE: Final = 1024
LOOKAHEAD: Final = 4
TEXT: Final = PASSAGE + 4 * LOOKAHEAD
