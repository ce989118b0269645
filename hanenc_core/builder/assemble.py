"""The last step of every build: from CJK counts and the tables that don't depend on them, a model file."""

from collections.abc import Sequence

import numpy as np

from hanenc_core.builder.cjk import cjk_tables
from hanenc_core.builder.counts import Counts, pack, unpack
from hanenc_core.builder.strings import string_tables
from hanenc_core.model.file import ModelFile, Source
from hanenc_core.scan._compiled import Model
from hanenc_core.scan.layout import SLOTS


def assemble(
    languages: Sequence[Counts], tables: dict[str, bytes], other_rarity: bytes, sources: tuple[Source, ...]
) -> ModelFile:
    statistics = pack(languages) | {"other_rarity": other_rarity}
    stored = unpack(statistics)  # so that the tables follow from what the file holds
    scripts = np.frombuffer(tables["script"], np.uint8)
    tables = tables | cjk_tables(stored, scripts, np.frombuffer(other_rarity, np.uint8))
    stringless = Model("", tables | {"exclusive": b"", "high_probability": bytes(SLOTS)})
    return ModelFile.of(sources, tables | string_tables(stringless, tables, stored), statistics)
