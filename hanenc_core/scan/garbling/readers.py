"""Takes a sample of garbage, and lists the readers that may have made it."""

from typing import Final

import cython

from hanenc_core.registry import ENCODINGS
from hanenc_core.scan.bytes.decoding import Text, part_of
from hanenc_core.scan.bytes.schemes import is_wide, scheme_of
from hanenc_core.scan.garbling.matches import Line, is_one_byte
from hanenc_core.scan.garbling.noticing import Stretch
from hanenc_core.scan.garbling.recoding import NO_CHARACTER, Encoded, as_read, can_encode, channel_of, encode_back
from hanenc_core.scan.garbling.stories import is_hole
from hanenc_core.scan.hand_set import CONTEXT, HIGH_IN_SAMPLE, LONGEST_WORDS, RARE_READER, SAMPLE
from hanenc_core.scan.layout import (
    BAD,
    BINARY,
    ENCODING_COUNT,
    NAT,
    NEVER,
    REPLACEMENT,
    SEVEN_BIT_SCHEME,
    UTF8,
    UTF32_SCHEME,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

# How much of a sample a reader has the characters for.
TOO_LITTLE: Final = 0
PARTLY: Final = 1
WHOLLY: Final = 2

prior_as_reader = cython.declare(cython.sint[ENCODING_COUNT])
for _place, _encoding in enumerate(ENCODINGS):
    prior_as_reader[_place] = round(_encoding.reader_prior * NAT)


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


@native
def may_have_words(line: Text, sample: Text) -> cython.bint:
    """Whether it has enough spaces and marks around it to be an alphabet, read in pairs. Thai has few."""
    first: cython.int = sample.chars - line.chars
    wide: cython.int = 0
    words: cython.int = 1
    at: cython.int
    for at in range(max(first - CONTEXT, 1), min(first + sample.count + CONTEXT, line.count)):
        is_break: cython.bint = line.chars[at] < ord("@") or is_hole(line.chars[at])
        wide += not is_break
        words += is_break
    return wide < words * LONGEST_WORDS


@native
def fit_as_reader(model: Model, read: cython.int, sample: Text) -> cython.int:
    if scheme_of[read] == SEVEN_BIT_SCHEME or scheme_of[read] == UTF32_SCHEME or read == BINARY:
        return TOO_LITTLE
    high: cython.int = 0
    foreign: cython.int = 0
    bad: cython.int = 0
    wide: cython.int = 0
    at: cython.int
    for at in range(sample.count):
        point: cython.uint = as_read(model, read, sample, at)
        if point == NO_CHARACTER:
            continue
        high += point >= 0x80 and point != REPLACEMENT
        bad += point == BAD
        wide += point >= 0x2000
        foreign += not can_encode(model, read, point)
        if foreign > 2 + high // 4:
            return TOO_LITTLE
    fits: cython.bint = 4 * foreign <= high and high > 0 and (read != UTF8 or bad > 0)
    if is_wide(read) or (bad and read != sample.encoding):
        fits = not bad and 4 * wide > 3 * sample.count
    return TOO_LITTLE if not fits else PARTLY if foreign else WHOLLY


@native
def list_readers(
    model: Model, sample: Text, fits: cython.p_const_uchar, fit: cython.int, readers: cython.p_sint
) -> cython.int:
    """Those that have that fit. Of several that give the same bytes, the commonest stands for all."""
    encoded = cython.declare(Encoded)
    fingerprints = cython.declare(cython.uint[ENCODING_COUNT])
    count: cython.int = 0
    read: cython.int
    at: cython.int
    for read in range(ENCODING_COUNT):
        if fits[read] == fit:
            encode_back(model, channel_of(BINARY, read, 1), sample, cython.address(encoded))
            readers[count], fingerprints[count] = read, 0
            for at in range(encoded.size):
                fingerprints[count] = fingerprints[count] * 31 + encoded.data[at]
            at = 0
            while fingerprints[at] != fingerprints[count]:
                at += 1
            if at == count:
                count += 1
            elif reader_prior(model, read) < reader_prior(model, readers[at]):
                readers[at] = read
    return count


@native
@cython.inline
def reader_prior(model: Model, read: cython.int) -> cython.int:
    return prior_as_reader[read] if model.prior[read] == NEVER else min(model.prior[read], RARE_READER)
