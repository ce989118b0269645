import json

import numpy as np
import pytest

from hanenc_core import ModelError, analyze, load_model
from hanenc_core.builder.assemble import with_counts, with_signs
from hanenc_core.builder.codes import code_tables
from hanenc_core.builder.priors import prior_tables
from hanenc_core.model import STOCK
from hanenc_core.model.file import MAGIC, ModelFile
from hanenc_core.scan import layout
from tests.core.samples import HANS

FILE = ModelFile.read(STOCK)
TABLES = FILE.unpack(FILE.tables)


def test_stock_model_is_small_and_credits_its_inputs():
    assert STOCK.stat().st_size < 5_000_000
    assert FILE.sources
    assert all(source.version and source.licence and source.credit for source in FILE.sources)


@pytest.mark.slow
def test_committed_tables_are_what_the_builder_derives_from_the_committed_counts():
    statistics = FILE.unpack(FILE.statistics)
    tables = with_signs(with_counts(TABLES, statistics), statistics)
    assert [name for name in TABLES if tables[name] != TABLES[name]] == []


def test_committed_code_tables_are_the_decoders():
    assert [name for name, table in code_tables().items() if "labels" not in name and TABLES[name] != table] == []


def test_committed_priors_are_the_registrys():
    fitted = json.loads(FILE.unpack(FILE.statistics)["fitted"])["decisions"]
    assert [name for name, table in prior_tables(TABLES, fitted).items() if TABLES[name] != table] == []


def test_model_from_a_file():
    model = load_model(str(STOCK))
    assert model.id == load_model().id
    assert analyze(HANS.encode("gbk"), model=model) == analyze(HANS.encode("gbk"))


def with_tables(**changed):
    return ModelFile.of(
        FILE.sources, {name: table for name, table in (TABLES | changed).items() if table is not None}, {}
    ).to_bytes()


BROKEN = {
    "not a hanenc model": lambda data: b"",
    "checksum": lambda data: data[:-1000],
    "upgrade hanenc": lambda data: MAGIC + b"\x09\x00" + data[len(MAGIC) + 2 :],
    "table script has": lambda data: with_tables(script=b"\0"),
    "damaged: 'rarity'": lambda data: with_tables(rarity=None),
    "points outside": lambda data: with_tables(letter_pairs=np.full(layout.LETTERS**2, 65535, "<u2").tobytes()),
}


@pytest.mark.parametrize(("message", "damage"), BROKEN.items(), ids=BROKEN)
def test_unusable_file_is_refused(tmp_path, message, damage):
    path = tmp_path / "model"
    path.write_bytes(damage(STOCK.read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_model(path)


def test_missing_file_is_refused(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        load_model(tmp_path / "absent")
