"""The numbers that the model's tables and the compiled loops agree on."""

from typing import Final

# A cost is minus a log-probability, in eighths of a nat.
NAT: Final = 8
NEVER: Final = 1 << 28

# Places in hanenc_core.encodings.ENCODINGS.
UTF8: Final = 0
GB18030: Final = 1
BIG5: Final = 2
SHIFT_JIS: Final = 3
EUC_JP: Final = 4
EUC_KR: Final = 5
UTF16LE: Final = 6
UTF16BE: Final = 7
UTF32LE: Final = 8
UTF32BE: Final = 9
ISO2022_JP: Final = 10
ISO2022_KR: Final = 11
HZ: Final = 12
BINARY: Final = 13
SINGLE_BYTE: Final = 14  # windows-1252, and the first of the single-byte encodings
CANDIDATES: Final = 41
CODE_TABLES: Final = 42
NO_ENCODING: Final = -1

# Each language is a lane in a row of costs, so that one pass scores them all.
CJK_LANES: Final = 4  # zh-Hans, zh-Hant, ja, ko
ALPHABET_LANES: Final = 48
LANES: Final = CJK_LANES + ALPHABET_LANES
LETTERS: Final = 512  # room for the letters of all alphabets; letter 0 is the word boundary

# Scripts. Those from MARK on are scored by the CJK lanes' chains.
SPACE: Final = 0
DIGIT: Final = 1
ASCII_MARK: Final = 2
ASCII_LETTER: Final = 3
LETTER: Final = 4
SYMBOL: Final = 5
MARK: Final = 6
FULL_WIDTH: Final = 7  # digits and Latin letters
HAN: Final = 8
HIRAGANA: Final = 9
KATAKANA: Final = 10
HALF_WIDTH_KANA: Final = 11
HANGUL: Final = 12
SCRIPTS: Final = 16

# Tables have a slot for each character of the Basic Multilingual Plane. Surrogates are no characters,
# so their slots stand for everything else.
SLOTS: Final = 0x10000
EMOJI: Final = 0xD800
ASTRAL_HAN: Final = 0xD801
ASTRAL: Final = 0xD802
BAD: Final = 0xD803  # undecodable bytes
CUT: Final = 0xD804  # a character that the document's end cut short
GAP: Final = 0xD805  # bytes that a misreading lost
REPLACEMENT: Final = 0xFFFD

DOUBLE_BYTE_CODES: Final = 0x8000
FOUR_BYTE_CODES: Final = 39420  # gb18030's four-byte codes inside the Basic Multilingual Plane

# A run of characters whose oddities add up to this gets a closer look.
SUSPICIOUS: Final = 12 * NAT

# Places in hanenc_core.kinds.KIND_NAMES.
MIXED: Final = 0
UNDECODABLE: Final = 1
REPLACED: Final = 2
GBK_AS_UTF8: Final = 3
LOST_TAIL: Final = 4
REPLACEMENT_AS_GBK: Final = 5
DOUBLE_MISREADING: Final = 6
QUESTION_MARKS: Final = 7
FILLER: Final = 8
NONSENSE: Final = 9
FIRST_MISREADING: Final = 10

# The early decision weighs bytes a window at a time.
WINDOW: Final = 256
HISTORY: Final = 96  # the ASCII kept from before a window's first other byte

# The most bytes scored at once, and the most that one character reaches past such a limit.
PASSAGE: Final = 1024
LOOKAHEAD: Final = 4
TEXT: Final = PASSAGE + 4 * LOOKAHEAD
