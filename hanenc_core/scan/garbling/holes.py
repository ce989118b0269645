"""Names the damage that leaves nothing to undo: undecodable bytes, U+FFFD, filler and lost last characters."""

from typing import Any

import cython

from hanenc_core.scan.bytes.characters import is_undecodable
from hanenc_core.scan.bytes.decoding import Text
from hanenc_core.scan.garbling.noticing import is_filler
from hanenc_core.scan.garbling.stories import is_hole
from hanenc_core.scan.hand_set import FLUENT, LEAST_FILLER
from hanenc_core.scan.layout import (
    CESU_8,
    FILLER,
    GBK_AS_UTF8,
    LOST_TAIL,
    NONSENSE,
    REPLACED,
    REPLACEMENT,
    SURROGATE,
    UNDECODABLE,
    UTF8,
)
from hanenc_core.scan.model.tables import Model
from hanenc_core.scan.native import native

Cluster: Any = cython.struct(kind=cython.int, first=cython.int, last=cython.int)


@native
def next_cluster(model: Model, text: Text, start: cython.int, end: cython.int) -> Cluster:
    """The first from `start` on. If there is none, it is empty and stands at `end`."""
    chars: cython.p_const_uint = text.chars
    at: cython.int
    for at in range(start, end):
        last: cython.int = at
        while last < end and is_surrogate_pair(text, last, end):
            last += 2
        if last > at:
            return Cluster(CESU_8, at, last)
        if is_hole(chars[at]):
            return cluster_of_holes(model, text, start, at, end)
        while last < end and chars[last] == chars[at] and is_filler(chars, at):
            last += 1
        if last - at >= LEAST_FILLER:
            return Cluster(FILLER, at, last)
    return Cluster(NONSENSE, end, end)


@native
@cython.inline
def is_surrogate_pair(text: Text, at: cython.int, end: cython.int) -> cython.bint:
    if at + 1 >= end or text.chars[at] != SURROGATE or text.chars[at + 1] != SURROGATE or not text.raw:
        return False
    halves: cython.p_const_uchar = text.raw + text.starts[at]
    return text.encoding == UTF8 and halves[0] == 0xED and halves[1] < 0xB0 and halves[4] >= 0xB0


@native
def cluster_of_holes(model: Model, text: Text, floor: cython.int, at: cython.int, end: cython.int) -> Cluster:
    chars: cython.p_const_uint = text.chars
    found: Cluster = Cluster(NONSENSE, at, at)
    bad: cython.int = 0
    replaced: cython.int = 0
    adjacent: cython.int = 0
    while at < end and at <= found.last + 3:
        if is_hole(chars[at]):
            bad += is_undecodable(chars[at])
            replaced += chars[at] == REPLACEMENT
            adjacent += at == found.last and at > found.first
            found.last = at + 1
        at += 1
    found.kind = UNDECODABLE if bad else REPLACED if replaced else NONSENSE
    if not bad and replaced >= 3 and adjacent:
        found.kind = GBK_AS_UTF8
        while found.first > floor and is_debris(model, chars[found.first - 1]):
            found.first -= 1
        while found.last < end and is_debris(model, chars[found.last]):
            found.last += 1
    elif found.last < end and chars[found.last] == ord("?") and found.first > 0 and chars[found.first - 1] >= 0x2000:
        found.kind = LOST_TAIL
        found.last += 1
    return found


@native
@cython.inline
def is_debris(model: Model, point: cython.uint) -> cython.bint:
    """Some GBK pairs happen to be valid UTF-8, and survive as stray letters of unrelated alphabets."""
    return 0x80 <= point < 0x800 and model.rarity[point] > FLUENT
