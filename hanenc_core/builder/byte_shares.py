"""How often each byte and each pair of bytes occurs in CJK text of one encoding."""

from typing import NamedTuple

import numpy as np

from hanenc_core.builder.codes import DOUBLE_BYTE
from hanenc_core.builder.costs import Array
from hanenc_core.scan.layout import UTF8

MULTI_BYTE = (UTF8, *DOUBLE_BYTE)


class ByteShares(NamedTuple):
    """All per character of text."""

    leads: Array
    trails: Array
    inner_pairs: Array

    @property
    def pairs(self) -> Array:
        """Within characters and across their borders."""
        return np.asarray(self.inner_pairs + np.outer(self.trails, self.leads))


def byte_shares(codec: str, chars: Array) -> ByteShares:
    leads, trails, inner_pairs = np.full(256, 1e-3), np.full(256, 1e-9), np.zeros((256, 256))
    trails[slice(0x80, 0xC0) if codec == "utf-8" else slice(0x30, 0xFF)] = 1e-4
    for slot in np.flatnonzero(chars):
        code = chr(slot).encode(codec, "ignore")
        if len(code) > 1:
            leads[code[0]] += chars[slot]
            trails[code[-1]] += chars[slot]
            for at in range(len(code) - 1):
                inner_pairs[code[at], code[at + 1]] += chars[slot]
    return ByteShares(leads, trails, inner_pairs)
