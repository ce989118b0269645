"""Completes a model's tables with those that follow from the CJK counts, which is all that training changes."""

import msgspec
import numpy as np

from hanenc_core.builder.byte_shares import MULTI_BYTE, byte_shares
from hanenc_core.builder.cjk import cjk_tables
from hanenc_core.builder.classes import class_sums, class_table, script_table
from hanenc_core.builder.costs import to_costs, to_probabilities
from hanenc_core.builder.counts import unpack
from hanenc_core.builder.oddity import oddity_table
from hanenc_core.builder.strings import string_tables
from hanenc_core.scan._compiled import Model
from hanenc_core.scan.layout import CJK_LANES, COLUMNS, LETTER, MARK, SLOTS

_LEAST_CLASS_SHARE = 0.002  # a text that uses a class at all uses it this much


def with_counts(tables: dict[str, bytes], statistics: dict[str, bytes]) -> dict[str, bytes]:
    """Adds the costs of CJK characters and chains."""
    languages = unpack(statistics)
    tables = tables | cjk_tables(languages, tables, msgspec.json.decode(statistics["fitted"])["cjk"])
    within = to_probabilities(np.frombuffer(tables["within_class"], np.uint8).reshape(SLOTS, COLUMNS)[:, :CJK_LANES].T)
    shares = np.maximum([class_sums(language.chars) for language in languages], _LEAST_CLASS_SHARE)[:, class_table()]
    in_cjk = to_costs((within * shares).max(axis=0) * (script_table() >= MARK))
    rarity = np.minimum(in_cjk, np.frombuffer(statistics["other_rarity"], np.uint8))
    frequency = np.where(script_table() > MARK, rarity, np.frombuffer(tables["frequency"], np.uint8))
    return tables | {"rarity": rarity.tobytes(), "frequency": frequency.tobytes()}


def with_signs(tables: dict[str, bytes], statistics: dict[str, bytes]) -> dict[str, bytes]:
    """Adds what gives an encoding or garbling away at sight: strings and oddities."""
    languages = unpack(statistics)
    chars = np.stack([language.chars for language in languages])
    shares = {name: byte_shares(name, chars, tables) for name in MULTI_BYTE}
    rarity = np.frombuffer(tables["rarity"], np.uint8)
    in_garbage = np.frombuffer(tables["garbage_within"], np.uint8).reshape(SLOTS, -1)
    tables = tables | {"oddity": oddity_table(tables, rarity, shares, in_garbage).tobytes()}
    letters = list(map(chr, np.flatnonzero((script_table() == LETTER) & (rarity < 64))))
    pairs = [chr(key >> 16) + chr(key & 0xFFFF) for key in languages[0].keys.tolist()]
    return tables | string_tables(Model("", tables), pairs, letters, shares)
