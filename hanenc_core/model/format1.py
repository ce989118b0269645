"""Opens model files of format 1, in which training had changed only the statistics of Han, kana and Hangul.

Those are laid over the stock model, which supplies all else.
"""

import struct
from collections.abc import Callable

type Section = dict[str, bytes]

_LEARNED = ((0x3041, 0x30FB), (0x30FC, 0x3100), (0x3400, 0x4DC0), (0x4E00, 0xA000), (0xAC00, 0xD7A4), (0xF900, 0xFB00))
_LANES = 4
_ENCODINGS = ("UTF-8", "gb18030", "Big5", "Shift_JIS", "EUC-JP", "EUC-KR")  # numbered from 1
_PAIR = struct.Struct("<II")


def upgraded_tables(old: Section, stock: Section) -> Section:
    """Raises KeyError, ValueError or struct.error for damaged ones."""
    changed = {name: bytearray(stock[name]) for name in ("within_class", "unchained", "rarity", "frequency", "oddity")}
    columns = len(stock["within_class"]) // len(stock["rarity"])
    is_learned = bytearray(len(stock["rarity"]))
    for start, end in _LEARNED:
        is_learned[start:end] = b"\1" * (end - start)
        for lane in range(_LANES):
            costs = old["within_script"][start * _LANES + lane : end * _LANES : _LANES]
            changed["within_class"][start * columns + lane : end * columns : columns] = costs
        changed["unchained"][start * _LANES : end * _LANES] = old["unchained"][start * _LANES : end * _LANES]
        changed["rarity"][start:end] = changed["frequency"][start:end] = old["rarity"][start:end]
        changed["oddity"][start:end] = old["oddity"][start:end]
    tables = stock | {name: bytes(table) for name, table in changed.items()}
    tables["chains"] = _kept(old["chains"], lambda key: is_learned[key >> 16] == 1)
    tables["chains"] += _kept(stock["chains"], lambda key: not is_learned[key >> 16])
    # A string decides at sight only if both models hold it to be exclusive.
    owners = dict(_PAIR.iter_unpack(old["exclusive"]))
    for number, name in enumerate(_ENCODINGS, 1):
        keys = {key for key, owner in owners.items() if owner == number}
        tables[f"exclusive/{name}"] = _kept(stock[f"exclusive/{name}"], keys.__contains__)
    return tables


def upgraded_statistics(old: Section, stock: Section) -> Section:
    return stock | {name: old[name] for name in ("chars", "key_steps", "chains")}


def _kept(pairs: bytes, is_wanted: Callable[[int], bool]) -> bytes:
    kept = bytearray()
    for key, value in _PAIR.iter_unpack(pairs):
        if is_wanted(key):
            kept += _PAIR.pack(key, value)
    return bytes(kept)
