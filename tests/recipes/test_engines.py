import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.core.samples import FRENCH, HANS, misread
from tests.recipes.blocks import run

TEXTS = [HANS, misread(HANS, "utf-8", "cp1252"), misread(HANS, "gbk", "utf-8"), FRENCH, None] * 500
CLEANED = [
    {"number": number, "text": HANS if number % 5 == 1 else text}
    for number, text in enumerate(TEXTS)
    if number % 5 != 2
]


@pytest.fixture
def source(tmp_path):
    pq.write_table(pa.table({"number": range(len(TEXTS)), "text": TEXTS}), tmp_path / "in.parquet", row_group_size=600)
    return str(tmp_path / "in.parquet")


def test_polars(source, tmp_path):
    run("Polars", source=source, target=tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == CLEANED


def test_spark(source, tmp_path, monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        gateway = spark.sparkContext._gateway.proc
        run("Spark", spark=spark, source=source, target=str(tmp_path / "out"))
    gateway.kill()
    gateway.wait()
    assert pq.read_table(tmp_path / "out").sort_by("number").to_pylist() == CLEANED


def test_datatrove(source, tmp_path):
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.readers import ParquetReader
    from datatrove.pipeline.writers import ParquetWriter

    steps = [
        ParquetReader(str(tmp_path), glob_pattern="in.parquet"),
        run("datatrove")["Repair"](),
        ParquetWriter(str(tmp_path / "out")),
    ]
    LocalPipelineExecutor(steps, logging_dir=str(tmp_path / "logs")).run()
    written = pq.read_table(tmp_path / "out").to_pylist()
    assert [row["text"] for row in written] == [row["text"] for row in CLEANED if row["text"]]
