"""How often each byte and each pair of bytes occurs in CJK text of one encoding."""

from typing import NamedTuple

import numpy as np

from hanenc_core.builder.costs import Array, normalised, to_probabilities
from hanenc_core.registry import BY_NAME, ENCODINGS
from hanenc_core.scan.layout import CJK_LANES

DOUBLE_BYTE = tuple(encoding.name for encoding in ENCODINGS if encoding.leads and encoding.prior is not None)
MULTI_BYTE = ("UTF-8", *DOUBLE_BYTE)


class ByteShares(NamedTuple):
    """All per character of text."""

    leads: Array
    trails: Array
    inner_pairs: Array

    @property
    def pairs(self) -> Array:
        """Within characters and across their borders."""
        return np.asarray(self.inner_pairs + np.outer(self.trails, self.leads))


def byte_shares(name: str, languages: Array, tables: dict[str, bytes]) -> ByteShares:
    """`languages` are the characters' shares in each CJK language."""
    affinity = np.frombuffer(tables[f"affinity/{name}"], np.uint8)
    chars = normalised(to_probabilities(affinity[:CJK_LANES])) @ languages
    leads, trails, inner_pairs = np.full(256, 1e-3), np.full(256, 1e-9), np.zeros((256, 256))
    trails[slice(0x80, 0xC0) if name == "UTF-8" else slice(0x30, 0xFF)] = 1e-4
    for slot in np.flatnonzero(chars):
        code = chr(slot).encode(BY_NAME[name].codec, "ignore")
        if len(code) > 1:
            leads[code[0]] += chars[slot]
            trails[code[-1]] += chars[slot]
            for at in range(len(code) - 1):
                inner_pairs[code[at], code[at + 1]] += chars[slot]
    return ByteShares(leads, trails, inner_pairs)
