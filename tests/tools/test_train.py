import sys
from pathlib import Path

import pytest

from consumer.cli import main
from hanenc_core import analyze, detect, load_model
from hanenc_core.builder.adapt import Adaptation
from hanenc_core.model import STOCK
from hanenc_core.model.file import MAGIC, ModelFile
from tests.texts import BIG5, GARBLED, GBK, JAPANESE, SIMPLIFIED, TRADITIONAL
from tests.tools.running import hanenc, json_lines

HERBAL = Path(__file__).with_name("herbal.txt").read_text("utf-8")
FORMAT_1 = Path(__file__).with_name("herbal-format-1.hanenc")  # trained on HERBAL by a release with that format
TERMS = ["菝葜", "豨莶", "葶苈", "荜茇", "蟅虫", "薤白", "荠苨", "癥瘕", "瘿瘤", "鼽衄", "瘛疭"]


@pytest.fixture(scope="module")
def herbal_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("本 草")
    (folder / "notes.txt").write_bytes(HERBAL.replace("\n", "\r\n").encode("utf-16"))
    (folder / "english.txt").write_text("Nothing to learn here.")
    done = hanenc("train", folder, "--output", folder / "herbal.hanenc")
    assert "characters of zh-Hans" in done.out
    assert "left out 1 document" in done.err
    return folder / "herbal.hanenc"


def test_a_page_of_herbal_notes_removes_the_errors_on_its_terms(herbal_model):
    def misread(model):
        return [term for term in TERMS if detect(term.encode("gbk"), model=model).encoding != "gb18030"]

    assert len(misread(load_model())) >= 5
    assert misread(load_model(herbal_model)) == []


def test_a_model_of_format_1_keeps_what_it_learned_and_can_be_trained_further(tmp_path):
    assert FORMAT_1.read_bytes().startswith(MAGIC + b"\1\0")
    assert load_model(FORMAT_1).id == "33988a26"
    adaptation = Adaptation(FORMAT_1)
    adaptation.add(JAPANESE, "ja")
    (tmp_path / "further").write_bytes(adaptation.build().to_bytes())
    for model in load_model(FORMAT_1), load_model(tmp_path / "further"):
        assert {detect(term.encode("gbk"), model=model).encoding for term in TERMS} == {"gb18030"}
        assert detect("It’s".encode("cp1252"), model=model).encoding == "windows-1252"


@pytest.mark.parametrize("is_old", [False, True])
def test_other_text_is_judged_as_before(herbal_model, is_old):
    model = load_model(FORMAT_1 if is_old else herbal_model)
    for data in GBK, BIG5, GARBLED, JAPANESE.encode("euc_jp"), "Привет, мир".encode("cp1251"), "ขอบคุณ".encode("cp874"):
        before, after = analyze(data), analyze(data, model=model)
        assert (before.encoding, before.language, before.spans) == (after.encoding, after.language, after.spans)


def test_commands_take_the_model(herbal_model):
    (verdict,) = json_lines("detect", "--model", herbal_model, "-", input=TERMS[0].encode("gbk"))
    assert (verdict["encoding"], verdict["model"]) == ("gb18030", load_model(herbal_model).id)
    assert verdict["model"] != load_model().id


def test_line_ends_repeats_and_batches_change_no_count(monkeypatch):
    monkeypatch.setattr("hanenc_core.builder.adapt._BATCH_CHARACTERS", 60)
    adaptation = Adaptation()
    adaptation.add(f"{SIMPLIFIED}\r\n{SIMPLIFIED}\r{TRADITIONAL}\n{SIMPLIFIED[:4]}", "zh-Hans")
    assert adaptation.characters() == {"zh-Hans": sum(map(str.isalpha, SIMPLIFIED + TRADITIONAL)) + 4}


def test_unusable_models_are_refused(write):
    stock, whole = ModelFile.read(STOCK), STOCK.read_bytes()
    write("text", HERBAL)
    for content, message in {
        whole[:-9]: "damaged",
        MAGIC + b"\xff\x7f" + whole[len(MAGIC) + 2 :]: "upgrade hanenc",
        b"\x80\x04N.": "not a hanenc model",
        ModelFile(stock.id, stock.sources, stock.tables, stock.tables).to_bytes(): "statistics",
    }.items():
        (line,) = hanenc("train", "text", "-o", "new", "--model", write("old", content), code=1).err.splitlines()
        assert message in line
    assert not Path("new").exists()


def test_mistakes_cost_nothing(write):
    text = write("text", HERBAL)
    assert "not a model" in hanenc("train", text, "-o", text, code=1).err
    assert text.read_text() == HERBAL
    assert "folder does not exist" in hanenc("train", text, "-o", "missing/new", code=1).err
    assert "no Chinese" in hanenc("train", "-", "-o", "new", input=b"English", code=1).err


@pytest.mark.parametrize("arguments", [["train", "a", "-o", "b"], ["cluster", "a"]])
def test_a_missing_extra_gives_one_line(monkeypatch, capsys, arguments):
    monkeypatch.setitem(sys.modules, "numpy", None)
    with pytest.raises(SystemExit):
        main(arguments)
    (line,) = capsys.readouterr().err.splitlines()
    assert "pip install '.[train]'" in line
