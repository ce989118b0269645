"""The stock model's recipe: learn the lanes, fit the decisions, derive the strings, and calibrate."""

import msgspec

from hanenc_core.builder.assemble import with_counts, with_signs
from hanenc_core.builder.assumptions import EXAMPLES
from hanenc_core.builder.codes import code_tables
from hanenc_core.builder.corpus import HELD_OUT_PACKAGE, Corpus
from hanenc_core.builder.counts import pack
from hanenc_core.builder.decisions import UNCALIBRATED, confidence_tables, fit_decisions
from hanenc_core.builder.examples import examples
from hanenc_core.builder.inputs import SOURCES
from hanenc_core.builder.lanes import Lanes
from hanenc_core.builder.priors import prior_tables
from hanenc_core.model.file import ModelFile
from hanenc_core.scan._compiled import Model
from hanenc_core.scan.layout import SLOTS


def build(corpus: Corpus, lanes: Lanes) -> ModelFile:
    statistics = pack(lanes.counts) | {"other_rarity": lanes.other_rarity}
    statistics["fitted"] = msgspec.json.encode(lanes.smoothing)
    tables = with_counts(code_tables() | lanes.tables, statistics) | UNCALIBRATED | {"oddity": bytes(SLOTS)}

    documents = examples(corpus.held_out, list(corpus.inputs.binary_files(HELD_OUT_PACKAGE)), EXAMPLES)
    parameters = fit_decisions(tables, documents[: EXAMPLES // 3])
    statistics["fitted"] = msgspec.json.encode(lanes.smoothing | {"decisions": parameters})
    tables = with_signs(tables | prior_tables(tables, parameters), statistics)
    return ModelFile.of(SOURCES, tables | confidence_tables(Model("", tables), documents), statistics)
