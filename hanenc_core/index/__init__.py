"""Keyword search in decoded text, through its two-character chains. The index is one SQLite file."""

from hanenc_core.index.chains import Block, Match, blocks_of, can_mark_words
from hanenc_core.index.store import Entry, Hit, Index, IndexFileError

__all__ = ["Block", "Entry", "Hit", "Index", "IndexFileError", "Match", "blocks_of", "can_mark_words"]
