"""Garbles text as programs do."""

import re
from random import Random

from hanenc_core.registry import BY_NAME, MISREADINGS, Misreading


def garbled(text: str, language: str, random: Random) -> str:
    """Misread once, and now and then again; or with its emoji in halves, as CESU-8 has them."""
    rows = [row for row in MISREADINGS if language in (BY_NAME[row.written].languages or language).split()]
    # The commonest faults have the lowest thresholds.
    (row,) = random.choices(rows, [1 / row.threshold**2 for row in rows])
    match random.randrange(10):
        case 0:
            return re.sub("[ ，。]|$", "\ud83d\ude00", text, count=2)
        case 1:
            return _misread(_misread(text, row), Misreading("UTF-8", random.choice(("windows-1252", "gb18030")), 0))
        case 2:
            return re.sub(r"[^\0-\x7f]", "\ufffd", text)
        case 3:
            return text.encode().decode("latin-1")
    return _misread(text, row)


def _misread(text: str, row: Misreading) -> str:
    read = "latin-1" if row.read == row.written else BY_NAME[row.read].codec
    return text.encode(BY_NAME[row.written].codec, "ignore").decode(read, "replace")
