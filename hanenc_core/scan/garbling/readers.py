"""Takes a sample of garbage, and lists the readers that may have made it."""

import cython

from hanenc_core.registry import ENCODINGS
from hanenc_core.scan.bytes.decoding import Text, part_of
from hanenc_core.scan.bytes.schemes import is_wide, scheme_of
from hanenc_core.scan.garbling.matches import Line, is_one_byte
from hanenc_core.scan.garbling.noticing import Stretch
from hanenc_core.scan.garbling.recoding import NO_CHARACTER, Encoded, as_read, can_encode, channel_of, encode_back
from hanenc_core.scan.hand_set import HIGH_IN_SAMPLE, RARE_READER, SAMPLE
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
def may_have_read(model: Model, read: cython.int, sample: Text) -> cython.bint:
    if scheme_of[read] == SEVEN_BIT_SCHEME or scheme_of[read] == UTF32_SCHEME or read == BINARY:
        return False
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
            return False
    if is_wide(read) or (bad and read != sample.encoding):
        return not bad and 4 * wide > 3 * sample.count
    return 4 * foreign <= high and high > 0 and (read != UTF8 or bad > 0)


@native
def list_readers(model: Model, sample: Text, readers: cython.p_sint) -> cython.int:
    """Those that may have made the sample. Of several that give the same bytes, the commonest stands for all."""
    encoded = cython.declare(Encoded)
    fingerprints = cython.declare(cython.uint[ENCODING_COUNT])
    count: cython.int = 0
    read: cython.int
    at: cython.int
    for read in range(ENCODING_COUNT):
        if may_have_read(model, read, sample):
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
