"""Ranks the rivals of a document's encoding on one passage that it may explain badly."""

from typing import Any

import cython
from cython.cimports.libc.string import memcpy

from hanenc_core.scan.bytes.repeats import drop_repeats
from hanenc_core.scan.bytes.schemes import family_of, scheme_of
from hanenc_core.scan.encoding.cheap_tests import Scores
from hanenc_core.scan.encoding.ranking import Ranking
from hanenc_core.scan.hand_set import CONVINCING, HOPELESS, NEGLIGIBLE, NEIGHBOURLY, SWITCH, SWITCH_FROM_BROKEN_UTF8
from hanenc_core.scan.layout import (
    BY_CODE_RANGES,
    DOUBLE_BYTE_SCHEME,
    ENCODING_COUNT,
    FIRST_SINGLE_BYTE,
    HZ,
    LOOKAHEAD,
    NEVER,
    TEXT,
    UTF8,
)
from hanenc_core.scan.native import native

# What is known before a passage is ranked.
Expectation: Any = cython.struct(
    main=cython.int,
    is_provisional=cython.bint,  # the document's encoding is not decided yet, so it has no head start
    has_bad_bytes=cython.bint,  # in the main encoding
    neighbour=cython.int,  # the encoding of the last passage that was not in the main one
    distance=cython.Py_ssize_t,  # in bytes, from that passage
)
# `plausible` has a bit for each family of encodings that could have written the passage.
Choice: Any = cython.struct(encoding=cython.int, plausible=cython.int)


@native
def head_start(expected: Expectation, encoding: cython.int, prior: cython.int) -> cython.int:
    """How far the main encoding starts ahead of this one."""
    if encoding == expected.main:
        return 0
    if prior == NEVER or encoding == HZ or family_of(encoding) == family_of(expected.main):
        return NEVER
    is_sound: cython.bint = not expected.has_bad_bytes and not expected.is_provisional
    if encoding >= FIRST_SINGLE_BYTE and scheme_of[expected.main] == DOUBLE_BYTE_SCHEME and is_sound:
        return NEVER  # its words of odd length would have left bad bytes
    switch: cython.int = SWITCH_FROM_BROKEN_UTF8 if expected.main == UTF8 and expected.has_bad_bytes else SWITCH
    if encoding == expected.neighbour and expected.distance <= NEIGHBOURLY:
        # A neighbour's say fades with its distance.
        return switch * (NEIGHBOURLY + 3 * expected.distance) // (4 * NEIGHBOURLY)
    return prior if expected.is_provisional else prior + switch


@native
def choose_encoding(
    ranking: Ranking, expected: Expectation, data: cython.p_const_uchar, stop: cython.int, size: cython.int
) -> Choice:
    passage = cython.declare(cython.uchar[TEXT])
    scores = cython.declare(Scores[ENCODING_COUNT])
    memcpy(passage, data, stop)
    kept: cython.int = drop_repeats(cython.cast(cython.p_uchar, passage), stop)
    ahead: cython.int = min(size - stop, LOOKAHEAD)
    memcpy(passage + kept, data + stop, ahead)
    ranking.reset(False)
    encoding: cython.int
    for encoding in range(ENCODING_COUNT):
        ranking.set_prior(encoding, head_start(expected, encoding, ranking.totals[encoding]))
    ranking.weigh(passage, kept, kept + ahead, HOPELESS if expected.is_provisional else NEGLIGIBLE, scores)
    best: cython.int = ranking.leader()
    plausible: cython.int = 1 << family_of(best)
    for encoding in range(ENCODING_COUNT):
        is_close: cython.bint = ranking.totals[encoding] < (HOPELESS if expected.is_provisional else CONVINCING)
        if is_close and scores[encoding].count >= 0 and not scores[encoding].costs[BY_CODE_RANGES]:
            plausible |= 1 << family_of(encoding)
    return Choice(best, plausible)
