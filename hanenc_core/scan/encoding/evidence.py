"""Sorts a window's words by what they say about the encoding.

Words with high bytes are read differently by each encoding. ASCII words beside them hint at the language: one accented
letter can't tell French è from Czech č, but its neighbours can. Other ASCII is as often markup as prose.
"""

from typing import Any, Final

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.bytes.ascii import is_digit, is_telling
from hanenc_core.scan.bytes.utf8 import is_utf8
from hanenc_core.scan.hand_set import MOST_CONTEXTS, NOT_UTF8
from hanenc_core.scan.layout import BINARY_LANE, ENGLISH_LANE, GARBLED_LANE, LANES, NEVER, TEXT, UTF8, WEB_LANE
from hanenc_core.scan.model.scoring import add_costs
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

REMEMBERED_BITS: Final = 6
REMEMBERED: Final = 1 << REMEMBERED_BITS

# The words that a document has had lately. An entry is a hash, with a count in its low byte. `beyond_utf8` is how many
# more of its words could not be UTF-8 than could.
WordMemory: Any = cython.struct(entries=cython.uint[REMEMBERED], is_in_word=cython.bint, beyond_utf8=cython.int)

Evidence: Any = cython.struct(
    words=cython.uchar[TEXT],
    stop=cython.int,  # characters start before this in `words`; the bytes up to `size` only complete the last
    size=cython.int,
    near=cython.uint[TEXT],
    near_count=cython.int,
    far=cython.uint[TEXT],
    far_count=cython.int,
    quotations=cython.int,  # runs of words with high bytes, among ASCII ones
    high_bytes=cython.int,
    controls=cython.int,
    nuls=cython.int,
)


@native
@cython.inline
def is_word_byte(byte: cython.uchar) -> cython.bint:
    """No other byte is ever part of a longer character, in an encoding that keeps ASCII."""
    return (byte >= 0x40) | is_digit(byte) | is_telling(byte)


@native
@cython.inline
def is_news(memory: cython.pointer[WordMemory], key: cython.uint, most: cython.int) -> cython.bint:
    """Counts a sighting, and says whether there have been no more than `most`."""
    key = cython.cast(cython.uint, key * 0x61C88647)
    # A key has four places, the latest first, or two keys that share one would keep making each other news.
    entry: cython.p_uint = memory.entries + (key >> 32 - REMEMBERED_BITS & ~3)
    way: cython.int = 0
    while way < 3 and (entry[way] ^ key) >> 8:
        way += 1
    found: cython.uint = key >> 8 << 8 if (entry[way] ^ key) >> 8 else entry[way]
    while way:
        entry[way] = entry[way - 1]
        way -= 1
    entry[0] = found
    if cython.cast(cython.int, entry[0] & 0xFF) == most:
        return False
    entry[0] += 1
    return True


@native
@cython.inline
def is_evidence(
    memory: cython.pointer[WordMemory],
    data: cython.p_const_uchar,
    size: cython.int,
    word: cython.uint,
    high_part: cython.uint,
) -> cython.bint:
    """A repeat is no new evidence: a word counts once, and its high bytes in a few words.

    Nor is UTF-8 that was pasted into a document in another encoding.
    """
    if not is_news(memory, ~word, 1) or not is_news(memory, high_part, MOST_CONTEXTS):
        return False
    if not is_utf8(data, size):
        memory.beyond_utf8 += 1
    elif memory.beyond_utf8 < NOT_UTF8:
        memory.beyond_utf8 -= 1
    else:
        return False
    return True


@native
def sift(
    memory: cython.pointer[WordMemory],
    data: cython.p_const_uchar,
    stop: cython.int,
    size: cython.int,
    found: cython.pointer[Evidence],
) -> cython.void:
    found.stop = found.near_count = found.far_count = found.high_bytes = found.controls = found.nuls = 0
    found.quotations = 0
    follows_ascii: cython.bint = True
    phrase: cython.int = 0  # where its ASCII words start in `near`
    phrase_tells: cython.bint = False
    is_resumed: cython.bint = memory.is_in_word
    place: cython.int
    at: cython.int = 0
    while at < stop:
        start: cython.int = at
        word: cython.uint = 1
        high_part: cython.uint = 0
        high_bytes: cython.int = 0
        controls: cython.int = 0
        while at < stop and is_word_byte(data[at]):
            word = word * 33 + data[at]
            high_part = high_part * 257 + data[at] if data[at] >= 0x80 else high_part
            high_bytes += data[at] >> 7
            controls += (data[at] < 0x20) & is_telling(data[at])
            found.nuls += data[at] == 0
            at += 1
        ends_phrase: cython.bint = at == stop or data[at] in b"<>=\n"
        tells: cython.bint = high_bytes or controls or is_resumed
        memory.is_in_word = tells and at == stop and size > stop
        at += at < stop
        phrase_tells |= tells
        if not tells:
            for place in range(start, at):
                found.near[found.near_count + place - start] = data[place]
            found.near_count += at - start
            follows_ascii |= at - start > 2
        elif (
            controls
            or is_resumed
            or memory.is_in_word
            or is_evidence(memory, data + start, at - start, word, high_part)
        ):
            memcpy(found.words + found.stop, data + start, at - start)
            found.stop += at - start
            found.high_bytes += high_bytes
            found.controls += controls
            found.quotations += follows_ascii
            follows_ascii = False
        is_resumed = False
        if ends_phrase or at == stop:
            if not phrase_tells:
                memcpy(found.far + found.far_count, found.near + phrase, 4 * (found.near_count - phrase))
                found.far_count += found.near_count - phrase
                found.near_count = phrase
            phrase, phrase_tells = found.near_count, False
    found.size = found.stop + (size - stop) * memory.is_in_word
    memcpy(found.words + found.stop, data + stop, found.size - found.stop)


@native
def ascii_cost(model: Model, text: cython.p_const_uint, count: cython.int, lanes: cython.p_sint) -> cython.int:
    """Its cost in the likeliest lane. `lanes` gets each lane's own, without the lane's prior."""
    lane: cython.int
    for lane in range(LANES):
        lanes[lane] = 0
    if not count:
        return 0
    add_costs(model, ord(" "), text, count, lanes)
    return least_with_priors(model, lanes)


@native
@cython.inline
def least_with_priors(model: Model, lanes: cython.p_const_sint) -> cython.int:
    least: cython.int = NEVER
    lane: cython.int
    for lane in range(LANES):
        least = min(least, lanes[lane] + model.affinity[UTF8 * LANES + lane])
    return least


@native
def weigh_context(model: Model, found: cython.pointer[Evidence], handicaps: cython.p_sint) -> cython.int:
    """Handicaps each lane by how much worse than all together it explains the ASCII words nearby. Returns their cost.

    There are two other accounts, each at a price: that those words are English, or in any other language.
    """
    cost: cython.int = ascii_cost(model, found.near, found.near_count, handicaps)
    handicaps[WEB_LANE] = handicaps[GARBLED_LANE] = handicaps[BINARY_LANE] = NEVER
    best: cython.int = least_with_priors(model, handicaps) if found.near_count else 0
    cap: cython.int = min(handicaps[ENGLISH_LANE] - best + model.amid_english * found.quotations, model.amid_any)
    lane: cython.int
    for lane in range(LANES):
        handicaps[lane] = min(handicaps[lane] - best, cap)
    handicaps[WEB_LANE] = handicaps[GARBLED_LANE] = handicaps[BINARY_LANE] = 0  # they hold every language
    return cost
