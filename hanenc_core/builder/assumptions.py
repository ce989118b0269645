"""The builder's main figures that no text can give, with their reasons. The registry has the priors of encodings."""

# The share of a CJK language's statistics that each source gets. Word lists are broad, so they weigh most. They can't
# be fitted on the running text at hand, which is mostly about software.
CHINESE_SOURCES = {"wordfreq": 50, "rime": 22, "cantonese": 1, "software": 12, "literature": 14}
CANTONESE_IN_TRADITIONAL = 10  # in place of the 1 above: Hong Kong writes it, in traditional characters
OTHER_SOURCES = {"wordfreq": 60, "web": 30, "software": 20}  # for all other languages
HONG_KONG_FORMS = 1 / 7  # of traditional Chinese, the rest having Taiwan's

# Of the lines in a language, the share that is set in each style of styles.py.
COMMON, OCCASIONAL, RARE = 0.06, 0.012, 0.003
ENUMERATIONS = 0.3  # in Chinese: news has 、 about once in a hundred characters, and the corpus's verse never

# A slot that stands for many characters costs the choice among them, as if so many were equally likely.
EMOJI_IN_USE, ASTRAL_HAN_IN_USE, ASTRAL_IN_USE, SURROGATES_IN_USE = 400, 1700, 20_000, 64

# How to share out probability among characters that no text showed: national standards chose the useful ones.
UNSEEN_WEIGHT = 0.1
WEIGHT_IN_CHARSET = {"gbk": 0.4, "big5hkscs": 1, "gb2312": 2, "big5": 2, "shift_jis": 2, "euc_kr": 2, "cp1252": 8}
WEIGHT_IN_A_CODE_PAGE = 100  # of a letter or a line of a box: some language or program needs it all the time
UNSEEN_ON_THE_WEB = 1e-7  # the share of a character of weight 1; the web's list ends near five times this
CJK_ON_THE_WEB = 30  # times less for those: the list gives them a small share, and they are tens of thousands
GREEK_OUTSIDE_ITS_LANE = 1 / 4  # for each small letter: words of them are all Greek, so they need no catch-all
RAREST_SCRIPT = 5e-4  # its share of the web's characters: Lao's and Khmer's are near this

# Sizes.
MOST_CHAINS = 240_000  # keeps their hash table at 4 MB
SINGLETON_DISCOUNT = 0.7  # the usual absolute discount: most chains seen once will not be seen again
LEAST_LETTER = 1e-4  # a letter that is rarer in every language, and in no code page, is `unknown`
LEAST_PAIR = 3e-7  # a pair of letters that is rarer in every language shares a row with the other rare pairs
HELD_OUT = 12  # one line in this many is kept for fitting the decisions

# Strings that decide at sight, in nats.
EXCLUSIVE_MARGIN = 2.0  # taken off each lead, as a text is searched in many places and the first hit decides
RAREST_EXCLUSIVE = 16.0  # a rarer string would seldom save any work
HIGH_PROBABILITY_RATIO = 3.4  # the patent's N: thirty times likelier
RAREST_HIGH_PROBABILITY = 8.0
UTF16_FRAGMENT = 3.5  # half of a CJK character

# The documents on which decisions are fitted and calibrated: the share that has each trait.
EXAMPLES = 120_000
LABELLED, FALSELY_LABELLED = 0.3, 0.015
WITH_DOMAIN, WITH_FOREIGN_DOMAIN = 0.2, 0.015
DAMAGED, CUT_SHORT, IN_FOREIGN_ENCODING, BINARY = 0.01, 0.02, 0.01, 0.01
AMID_ENGLISH = 0.03
GARBLED, MARKED = 0.1, 0.1  # of those in Unicode
FALSELY_MARKED = 0.0001  # of those in a double-byte encoding
OVERRULING = 50  # how much worse it is to overrule a true label than to make another error
DRIFT = 60  # nats for moving a parameter by a factor of e, so that one which few examples bear on stays near its guess

# Garbling.
ALTERED = 0.2  # the share of misread text that a later step strips, normalises or changes the case of
LINES_PER_LANE = 12_000
BLIND_STAYING = 0.8  # the chance that a character drawn blindly is of the last one's class
# In nats.
LOST_BYTES = 8.0  # a gap in restored text costs what a character does
RAREST_SIGN = 14.0  # sound text may hold any one sign, however seldom the web does
ODD_STEP = 5.0  # a step between classes that costs more than this in every language is odd
ODD_HAN, ODD_OTHER = 10.75, 7.0  # rarer characters are odd even if no misreading makes them
ODDITY_CAUTION = 0.6  # each character is given its worst misreading, so their shares add up to more than one
