"""Derives each character's oddity: how much likelier it is in garbled text than in sound text.

The scan adds oddities up, and looks closer only where they run high, so this table sets its speed and not its verdict.
"""

import numpy as np

from hanenc_core.builder.byte_shares import MULTI_BYTE, byte_shares
from hanenc_core.builder.codes import DOUBLE_BYTE, double_bytes
from hanenc_core.builder.costs import Array, to_costs
from hanenc_core.encodings import ENCODINGS
from hanenc_core.scan import layout
from hanenc_core.scan.layout import NAT, SLOTS

NONSENSE = 10.75 * NAT  # rarer characters are odd even if no misreading makes them
CAUTION = 0.6  # the shares below take the worst misreading for each character, so they add up to more than one
# The CJK lanes written in each encoding.
_LANES = {layout.UTF8: (0, 1, 2, 3), layout.GB18030: (0,), layout.BIG5: (1,), layout.EUC_KR: (3,)}
_JAPANESE = (2,)


def oddity_table(chars: Array, rarity: Array, scripts: Array) -> Array:
    slots = np.arange(SLOTS)
    is_cjk = scripts >= layout.MARK
    oddity = rarity - np.where(is_cjk, np.minimum(to_costs(_garbled_shares(chars) * CAUTION), NONSENSE), 7.0 * NAT)
    # Sound text seldom has several accented letters in a row, however common each is.
    is_accented = (scripts == layout.LETTER) & (slots < 0x250)
    oddity[is_accented] = np.maximum(oddity[is_accented], layout.SUSPICIOUS / 4)
    is_symbol = (scripts == layout.SYMBOL) & (slots >= 0x250) & (rarity < 15 * NAT)
    is_unmodelled_script = (slots >= 0x900) & (slots < 0x1E00)
    oddity[is_symbol] = np.where(is_unmodelled_script, 0, np.minimum(oddity, NAT))[is_symbol]
    oddity[[0xA0, 0x3000, *np.flatnonzero(scripts == layout.FULL_WIDTH)]] = 0
    oddity[:0x80] = np.where(scripts[:0x80] == layout.SYMBOL, 4 * NAT, -NAT)
    oddity[[ord(" "), 0x1B, layout.CUT]] = 0
    filler = [ord(bytes([byte, byte]).decode("gb18030")) for byte in b"\xcc\xcd\xdd\xfd"]
    oddity[filler] = np.maximum(oddity[filler], layout.SUSPICIOUS / 3 + 1)
    oddity[[layout.BAD, layout.REPLACEMENT, *range(0x80, 0xA0)]] = layout.SUSPICIOUS
    return np.asarray(np.clip(oddity, -128, 127), np.int8)


def _garbled_shares(chars: Array) -> Array:
    """Each character's share of the text, under the misreading that makes it most often."""
    shares = np.zeros(SLOTS)
    for written in MULTI_BYTE:
        counted = byte_shares(ENCODINGS[written].codec, chars[list(_LANES.get(written, _JAPANESE))].mean(axis=0))
        # Three-byte characters fall out of step with a double-byte reader; others stay in step.
        pairs = (counted.pairs / 3 if written == layout.UTF8 else counted.inner_pairs)[0x80:]
        if written in (layout.GB18030, layout.EUC_JP, layout.EUC_KR):  # after a lost byte, these stay out of step
            made = double_bytes(written)
            out_of_step = np.outer(counted.trails, counted.leads)[0x80:]
            shares = np.maximum(shares, np.bincount(made[made < SLOTS], out_of_step[made < SLOTS], SLOTS))
        for read in set(DOUBLE_BYTE) - {written}:
            made = double_bytes(read)
            is_changed = (made < SLOTS) & (True if written == layout.UTF8 else made != double_bytes(written))
            shares = np.maximum(shares, np.bincount(made[is_changed], pairs[is_changed], SLOTS))
    return shares
