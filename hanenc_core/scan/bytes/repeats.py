"""Takes immediate repeats out of bytes or characters, since ㅋㅋㅋㅋㅋㅋ says no more about a text than ㅋㅋ does."""

from typing import Any

import cython
from cython.cimports.libc.string import memcmp, memset

from hanenc_core.scan.hand_set import LONGEST_PERIOD
from hanenc_core.scan.native import native

Item: Any = cython.fused_type(cython.uchar, cython.uint)


@native
def drop_repeats(items: cython.pointer[Item], count: cython.int) -> cython.int:
    """Works in place, and returns the new count.

    Bytes go in fours, so that the rest stays in step in every encoding. Characters go in twos, so that doubles stay.
    """
    last_seen = cython.declare(cython.ushort[256])
    memset(last_seen, 0, cython.sizeof(last_seen))
    kept: cython.int = 0
    at: cython.int = 0
    while at < count:
        item: Item = items[at]
        period: cython.int = kept - last_seen[item & 0xFF]
        period <<= period & 1
        period <<= (period >> 1 & 1) * (cython.sizeof(item) == 1)
        fits: cython.bint = (period > 0) & (period <= min(LONGEST_PERIOD, kept, count - at))
        before: cython.pointer[Item] = items + kept - period * fits
        may_repeat: cython.bint = fits & (before[fits] == items[at + fits])
        if may_repeat and not memcmp(before, items + at, period * cython.sizeof(item)):
            at += period
            continue
        items[kept] = item
        last_seen[item & 0xFF] = kept
        kept += 1
        at += 1
    return kept
