"""Derives each character's oddity: how much likelier it is in garbled text than in sound text.

The scan adds oddities up, and looks closer only where they run high, so this table sets its speed and not its verdict.
"""

from collections.abc import Mapping

import numpy as np

from hanenc_core.builder.assumptions import ODD_HAN, ODD_OTHER, ODD_STEP, ODDITY_CAUTION, RAREST_SIGN
from hanenc_core.builder.byte_shares import DOUBLE_BYTE, ByteShares
from hanenc_core.builder.classes import class_table, script_table
from hanenc_core.builder.codes import double_bytes
from hanenc_core.builder.costs import Array, to_costs
from hanenc_core.scan import layout
from hanenc_core.scan.hand_set import LEAST_FILLER, SUSPICIOUS
from hanenc_core.scan.layout import NAT, NOT_JAPANESE, SLOTS

_WORTH_A_LOOK = SUSPICIOUS / 2 + NAT  # two such steps raise an alarm, though common characters lie between them


def oddity_table(
    tables: Mapping[str, bytes], rarity: Array, shares: Mapping[str, ByteShares], in_lanes: Array
) -> Array:
    """`in_lanes` is each character's cost within its class, in each lane of garbage."""
    # The model's own classes, since this Python may know more of Unicode than the one that built it.
    scripts, classes = (np.frombuffer(tables[name], np.uint8) for name in ("script", "char_class"))
    slots = np.arange(SLOTS)
    in_garbling = np.minimum(to_costs(_garbled_shares(shares) * ODDITY_CAUTION), ODD_HAN * NAT)
    is_made = (scripts == layout.HAN) | (classes == classes[ord("ア")])
    in_garbling = np.minimum(in_garbling, np.where(is_made, in_lanes.min(axis=1) + 2.0 * NAT, in_garbling))
    oddity = rarity - np.where(scripts >= layout.MARK, in_garbling, ODD_OTHER * NAT)
    oddity[scripts == layout.LETTER] = 0  # the scan looks at their pairs
    is_sign = (scripts == layout.SYMBOL) & (slots >= 0x250) & (rarity <= RAREST_SIGN * NAT)
    oddity[is_sign] = np.minimum(oddity[is_sign], NAT)
    oddity[[0xA0, 0x3000, *np.flatnonzero(scripts == layout.FULL_WIDTH)]] = 0
    oddity[:0x80] = np.where(scripts[:0x80] == layout.SYMBOL, 4 * NAT, -NAT)
    oddity[[ord(" "), 0x1B, layout.CUT]] = 0
    filler = [ord(bytes([byte, byte]).decode("gb18030")) for byte in b"\xcc\xcd\xdd\xfd"]
    oddity[filler] = np.maximum(oddity[filler], SUSPICIOUS / LEAST_FILLER + 1)
    oddity[[layout.BAD, layout.SURROGATE, layout.REPLACEMENT, *range(0x80, 0xA0)]] = SUSPICIOUS
    return np.asarray(np.clip(oddity, -128, 127), np.int8)


def odd_classes() -> Array:
    """Each slot's class, except that the Han characters which Japanese lacks have one of their own."""
    is_foreign = np.array([not chr(slot).encode("cp932", "ignore") for slot in range(SLOTS)])
    return np.where(is_foreign & (script_table() == layout.HAN), NOT_JAPANESE, class_table()).astype(np.uint8)


def odd_steps(chances: Array) -> Array:
    """The oddity of each step between those classes. `chances` are by column."""
    classes, scripts = class_table(), script_table()
    sound = [*range(layout.CJK_LANES), layout.WEB_LANE, layout.ALPHABETIC_COLUMN]
    steps = np.maximum(to_costs(chances[sound].max(axis=0)) - ODD_STEP * NAT, 0)
    # A CJK character or a sign inside a word is worth a look. No-break spaces and soft hyphens belong there.
    letters = np.unique(classes[(scripts == layout.ASCII_LETTER) | (scripts == layout.LETTER)])
    strangers = np.setdiff1d(
        classes[(scripts >= layout.HAN) | (scripts == layout.SYMBOL)], classes[[0xA0, 0xAD, 0x200C]]
    )
    for places in np.ix_(letters, strangers), np.ix_(strangers, letters):
        steps[places] = np.maximum(steps[places], _WORTH_A_LOOK)
    is_ascii = np.isin(np.arange(layout.CLASSES), classes[:0x80])
    steps[np.ix_(is_ascii, is_ascii)] = steps[:, classes[layout.CUT]] = 0
    han, kana = classes[ord("字")], classes[[ord("あ"), ord("ア")]]
    # Korean puts particles after Han characters, but seldom joins those to the end of a word.
    hangul = np.unique(classes[scripts == layout.HANGUL])
    steps[hangul, han] = np.maximum(steps[hangul, han], _WORTH_A_LOOK)
    steps[NOT_JAPANESE] = steps[han]
    steps[:, NOT_JAPANESE] = steps[:, han]
    steps[NOT_JAPANESE, kana] = steps[kana, NOT_JAPANESE] = 2 * _WORTH_A_LOOK  # one is enough
    return np.asarray(steps, np.uint8)


def _garbled_shares(written_in: Mapping[str, ByteShares]) -> Array:
    """Each character's share of the text, under the misreading that makes it most often."""
    shares = np.zeros(SLOTS)
    for written, counted in written_in.items():
        # Three-byte characters fall out of step with a double-byte reader; others stay in step.
        pairs = (counted.pairs / 3 if written == "UTF-8" else counted.inner_pairs)[0x80:]
        if written in ("gb18030", "EUC-JP", "EUC-KR"):  # after a lost byte, these stay out of step
            made = double_bytes(written)
            out_of_step = np.outer(counted.trails, counted.leads)[0x80:]
            shares = np.maximum(shares, np.bincount(made[made < SLOTS], out_of_step[made < SLOTS], SLOTS))
        for read in set(DOUBLE_BYTE) - {written}:
            made = double_bytes(read)
            is_changed = (made < SLOTS) & (True if written == "UTF-8" else made != double_bytes(written))
            shares = np.maximum(shares, np.bincount(made[is_changed], pairs[is_changed], SLOTS))
    return shares
