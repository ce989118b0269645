"""Cells whose bytes are not UTF-8, in a table that otherwise is. Programs append rows in their own encodings."""

import re

from hanenc_core import analyze, decode
from hanenc_core.conversion import DOUBTFUL


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


class Strays:
    def __init__(self, label: str) -> None:
        self._label = label
        self.kept = 0
        """How many cells no encoding surely reads whole. They keep their bytes."""

    def in_utf8(self, block: bytes, separator: str) -> bytes:
        if is_utf8(block):
            return block
        parts = re.split(rf"([\r\n{re.escape(separator)}])".encode(), block)
        strays = [place for place, part in enumerate(parts) if not is_utf8(part)]
        # A short cell says little alone, so they are judged together.
        found = analyze(b"\n".join(parts[place] for place in strays), self._label)
        for place in strays:
            text = decode(parts[place], f"text/plain; charset={found.encoding}")
            if found.confidence < DOUBTFUL or "\N{REPLACEMENT CHARACTER}" in text:
                self.kept += 1
            else:
                parts[place] = text.encode()
        return b"".join(parts)
