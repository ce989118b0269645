"""Adapts a model's CJK lanes to a user's own text."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hanenc_core.builder.assemble import with_counts, with_signs
from hanenc_core.builder.classes import script_table, slots_of
from hanenc_core.builder.counts import Counts, pack, unpack
from hanenc_core.model import STOCK, ModelError, load_model
from hanenc_core.model.file import ModelFile, Source
from hanenc_core.registry import CJK_LANGUAGES
from hanenc_core.scan.layout import HAN

LANGUAGES = tuple(language.code for language in CJK_LANGUAGES)
"""In the order of the lanes."""
WEIGHT = 0.1
HALF_WEIGHT_AT = 1000  # characters; with less text, a few names must not become a language's commonest words
_BATCH_CHARACTERS = 2_000_000


class _Lane:
    """Counts one language a batch at a time, so that memory follows the chains and not the text."""

    def __init__(self) -> None:
        self._lines: dict[str, None] = {}  # a site's menus count once a batch, not once a page
        self._waiting = 0
        self.characters = 0
        self.counts: Counts | None = None

    def add(self, text: str) -> None:
        for line in map(str.strip, text.splitlines()):
            if not line.isascii() and line not in self._lines:
                for start in range(0, len(line), _BATCH_CHARACTERS):
                    self._lines[line[start : start + _BATCH_CHARACTERS]] = None
                    self._waiting += min(len(line) - start, _BATCH_CHARACTERS)
                    if self._waiting >= _BATCH_CHARACTERS:
                        self.count()

    def count(self) -> None:
        lines, self._lines, self._waiting = self._lines, {}, 0
        if characters := int(np.count_nonzero(script_table()[slots_of("".join(lines))] >= HAN)):
            batch = Counts.of_lines(lines)
            self.counts = Counts.mix([(self.characters, self.counts), (characters, batch)]) if self.counts else batch
            self.characters += characters


class Adaptation:
    """Give it good text with `add`, then `build` the model. Raises ModelError if `base` can't be used."""

    def __init__(self, base: Path | None = None) -> None:
        load_model(base)  # which checks the tables
        self._base = ModelFile.read(base or STOCK)
        self._tables = self._base.unpack(self._base.tables)
        self._statistics = self._base.unpack(self._base.statistics)
        try:
            self._languages = unpack(self._statistics)
        except KeyError, ValueError:
            raise ModelError(f"{base} is damaged: its statistics can't be read") from None
        self._lanes = {language: _Lane() for language in LANGUAGES}
        self._digest = hashlib.sha256()

    def add(self, text: str, language: str) -> None:
        """`language` is one of `LANGUAGES`."""
        self._lanes[language].add(text)
        self._digest.update(text.encode("utf-8", "surrogatepass"))

    def characters(self) -> Mapping[str, int]:
        """How many Han, kana and Hangul characters each language has been taught, if any."""
        for lane in self._lanes.values():
            lane.count()
        return {language: lane.characters for language, lane in self._lanes.items() if lane.characters}

    def build(self, weight: float = WEIGHT) -> ModelFile:
        """`weight` is the share of a language's statistics that ample new text gets."""
        if not 0 < weight < 1:
            raise ValueError("the weight must lie between 0 and 1")
        if not self.characters():
            raise ValueError("there is no Chinese, Japanese or Korean text to learn from")
        languages = []
        for known, lane in zip(self._languages, self._lanes.values(), strict=True):
            share = weight * lane.characters / (lane.characters + HALF_WEIGHT_AT)
            languages.append(Counts.mix([(1 - share, known), (share, lane.counts)]) if lane.counts else known)
        source = Source("own text", f"added to model {self._base.id}", "", "", self._digest.hexdigest())
        statistics = self._statistics | pack(languages)
        tables = with_signs(with_counts(self._tables, statistics), statistics)
        return ModelFile.of((*self._base.sources, source), tables, statistics)
