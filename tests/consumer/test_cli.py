import dataclasses
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from consumer.cli import main
from consumer.settings import MIB, Settings
from tests.kafka.service import HANENC
from tests.texts import BIG5, GBK

FLAGS = [
    "--" + field.name.replace("_", "-")
    for group in dataclasses.fields(Settings)
    for field in dataclasses.fields(group.type)
]


@pytest.fixture
def parsed(monkeypatch):
    """The settings that `hanenc run` would start the service with."""

    def parse(*arguments):
        found = []
        monkeypatch.setattr("consumer.kafka.service.serve", found.append)
        monkeypatch.setattr("consumer.kafka.loop.run", lambda coroutine: None)
        monkeypatch.setattr("consumer.monitoring.logs.configure", lambda level: None)
        with pytest.raises(SystemExit) as exit:
            main(["run", *arguments])
        assert not exit.value.code
        return found[0]

    return parse


def test_defaults(parsed):
    settings = parsed("--brokers", "kafka:9092")
    assert settings == Settings(settings.connection)
    assert (settings.topics.inputs, settings.topics.outputs) == (("documents",), ("verdicts",))
    assert (settings.consuming.group, settings.judging.max_document_bytes) == ("hanenc", 256 * MIB)


def test_flags_overrule_the_environment(parsed, monkeypatch):
    variables = {"BROKERS": "a:1", "INPUT_TOPIC": "x, y", "GROUP": "g", "TLS": "true", "MAX_DOCUMENT_BYTES": "1.5 KiB"}
    for name, value in variables.items():
        monkeypatch.setenv(f"HANENC_{name}", value)
    settings = parsed("--group", "h", "--fetch-bytes", "2MB")
    assert (settings.connection.brokers, settings.connection.tls, settings.topics.inputs) == ("a:1", True, ("x", "y"))
    assert (settings.consuming.group, settings.consuming.fetch_bytes) == ("h", 2_000_000)
    assert settings.judging.max_document_bytes == 1536


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--depth", "deep"], "--depth"),
        (["--metrics-port", "70000"], "--metrics-port"),
        (["--max-document-bytes", "lots"], "not a size"),
        (["--max-document-bytes", "0"], "at least 1"),
        (["--input-topic", "verdicts"], "own output"),
        (["--quarantine-topic", "documents"], "own output"),
        (["--quarantine-topic", "verdicts"], "must differ"),
        (["--output-topic", "a/b"], "not a topic name"),
        (["--input-pattern", "("], "regular expression"),
        (["--input-pattern", "a", "--input-topic", "b"], "not both"),
        (["--colour"], "--colour"),
    ],
)
def test_a_wrong_setting_gives_one_line(parsed, capsys, arguments, message):
    with pytest.raises(SystemExit) as exit:
        main(["run", "--brokers", "unused:1", *arguments])
    (line,) = capsys.readouterr().err.splitlines()
    assert exit.value.code
    assert message in line


def test_help_names_every_flag_and_variable_but_no_secret():
    env = {**os.environ, "HANENC_SASL_PASSWORD": "hunter2"}
    text = subprocess.run([HANENC, "run", "--help"], env=env, capture_output=True, text=True, check=True).stdout
    for flag in FLAGS:
        assert flag in text
        assert "HANENC_" + flag[2:].upper().replace("-", "_") in text
    assert "hunter2" not in text


def test_the_manual_names_every_flag():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert set(re.findall(r"^\| `(--[a-z-]+)`", manual, re.MULTILINE)) == set(FLAGS)


def test_help_loads_neither_kafka_nor_the_model():
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import consumer.cli as c; c.main(['--help'])"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"aiokafka", "confluent_kafka", "prometheus_client", "uvloop", "consumer.documents.judge"} & set(loaded)


def demo(*paths):
    return subprocess.run([HANENC, "demo", *paths], capture_output=True, text=True, check=True, timeout=200).stdout


@pytest.mark.slow
def test_demo_judges_its_samples():
    rows = {cells[0]: cells[1:] for cells in map(str.split, demo().splitlines()) if cells}
    assert rows["simplified"][:3] == rows["in-chunks"][:3] == ["clean", "gb18030", "zh-Hans"]
    assert rows["korean"][:3] == ["clean", "EUC-KR", "ko"]
    assert (rows["read-as-gbk"][0], rows["image"][0], rows["broken-gzip"][0]) == ("garbled", "binary", "rejected")
    assert rows["read-as-latin1"][3].startswith("颱風過後，山區")
    assert rows['hanenc_rejections_total{reason="corrupt_compression"}'] == ["1"]


@pytest.mark.slow
def test_demo_judges_files_larger_than_its_broker_keeps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("页 面").mkdir()
    Path("页 面/large").write_bytes(GBK * (12 * MIB // len(GBK)))
    Path("页 面/[red]\x1b[2J").write_bytes(BIG5)
    output = demo("页 面")
    assert re.search(r"页 面/large +clean +gb18030", output)
    assert re.search(r"页 面/\[red]\\x1b\[2J +clean +Big5", output)
