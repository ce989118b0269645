"""The accuracy gate labels its cases rightly, and fails when it should. These tests need none of its wheels."""

from pathlib import Path
from random import Random

import msgspec
import pytest

from benchmarks.accuracy import calibration, floors, questions, report
from benchmarks.accuracy.cases import Case, written
from benchmarks.accuracy.charsets import encode, same_text
from benchmarks.accuracy.cleaning import clean
from benchmarks.accuracy.corpus import SOURCES
from benchmarks.accuracy.damage import misread
from benchmarks.accuracy.questions import Claim, Outcome
from benchmarks.accuracy.results import Result, Suite
from benchmarks.accuracy.suites import SUITES
from benchmarks.accuracy.typesetting import typeset
from hanenc_core.encodings import decode_as
from hanenc_core.model.file import Source

SUITE = Suite("encoding/example", "An example", lambda corpus, random: [], questions.encoding)


def result(*, french: int = 0, polish: int = 0, size: int = 100, confidence: float = 0.99) -> Result:
    """Two classes of `size` cases, with so many errors in each."""
    cases, outcomes = [], []
    for language, encoding, errors in ("fr", "windows-1252", french), ("pl", "ISO-8859-2", polish):
        for number in range(size):
            cases.append(Case(b"%d" % number, language, encoding))
            outcomes.append(Outcome(number >= errors, "", Claim("words", confidence, 1, number >= errors)))
    return Result(SUITE, cases, outcomes)


def accepted(run: Result, path: Path) -> floors.Floors:
    floors.accept([run], path, [SUITE.name])
    return floors.read(path)


def test_a_run_passes_its_own_floors_and_so_does_a_better_one(tmp_path: Path) -> None:
    allowed = accepted(result(french=3, polish=1), tmp_path / "floors.toml")
    assert not list(floors.breaches(result(french=3, polish=1), allowed))
    assert not list(floors.breaches(result(french=2), allowed))


def test_a_worse_class_fails_though_the_suite_is_better(tmp_path: Path) -> None:
    allowed = accepted(result(french=5), tmp_path / "floors.toml")
    assert list(floors.breaches(result(polish=1), allowed)) == [
        "encoding/example, pl ISO-8859-2: 1 of 100 wrong, 0 allowed"
    ]


def test_missing_or_stale_floors_fail(tmp_path: Path) -> None:
    assert "no floors" in next(floors.breaches(result(), {}))
    assert "floors are for 200" in next(floors.breaches(result(size=50), accepted(result(), tmp_path / "floors.toml")))


def test_accepting_one_suite_keeps_the_others_and_drops_those_that_are_gone(tmp_path: Path) -> None:
    path = tmp_path / "floors.toml"
    path.write_text('["kept"]\ncases = 5\nerrors = 1\nja = { EUC-JP = 1 }\n["gone"]\ncases = 1\nerrors = 0\n')
    floors.accept([result()], path, ["kept", SUITE.name])
    assert floors.read(path) == {
        "kept": {"cases": 5, "errors": 1, "ja": {"EUC-JP": 1}},
        SUITE.name: {"cases": 200, "errors": 0},
    }


@pytest.mark.parametrize(
    ("confidence", "errors", "fails"),
    [(0.99, 2, False), (0.99, 8, False), (0.99, 20, True), (1, 0, False), (1, 1, True), (0.5, 100, False)],
)
def test_only_clear_overconfidence_fails(confidence: float, errors: int, fails: bool) -> None:
    assert bool(list(calibration.breaches([result(french=errors, confidence=confidence)]))) == fails


def test_the_report_names_the_worst_class(capsys: pytest.CaptureFixture[str]) -> None:
    report.suites([result(french=1, polish=4)], {}, markdown=True)
    assert "| An example | 200 | 5 | 2.50 | pl ISO-8859-2 4/100 |" in capsys.readouterr().out


def test_an_encoding_is_right_if_it_gives_the_same_text() -> None:
    assert same_text("café".encode("cp1252"), "windows-1250", "windows-1252")
    assert not same_text("père".encode("cp1252"), "windows-1250", "windows-1252")
    assert not same_text(b"text", None, "UTF-8")
    assert not same_text(b"\0\1", "UTF-8", None)


def test_questions_tell_a_right_answer_from_a_wrong_one() -> None:
    case = Case("我们的研究表明，城市里的公园越多越好。".encode("gbk"), "zh-Hans", "gb18030")
    assert all(ask(case, None).right for ask in (questions.encoding_and_label, questions.language, questions.clean))
    assert not questions.encoding(case._replace(encoding="Big5"), None).right
    assert not questions.encoding_and_label(case._replace(mislabelled=True), None).right
    assert not questions.language(case._replace(language="ja"), None).right
    assert not questions.garbled(case, None).right


@pytest.mark.parametrize(
    ("text", "encoding", "spelt"),
    [("“Știri”", "ISO-8859-2", '"Ştiri"'), ("Việt", "windows-1258", "Vi\xea\u0323t"), ("会员", "Big5", None)],
)
def test_text_is_spelt_as_the_encoding_allows(text: str, encoding: str, spelt: str | None) -> None:
    data = encode(text, encoding)
    assert (data and decode_as(data, encoding)) == spelt


def test_text_that_becomes_ascii_makes_no_case() -> None:
    assert not list(written(["plain", "“quoted”"], "pl", "ISO-8859-2"))


def test_cleaning_drops_placeholders_and_the_wrong_script() -> None:
    (text,) = clean(
        ["删除<b>%(name)s</b>吗", "刪除這個頁面", "Delete this 页", "ページを削除", "页面\ufffd"], "zh-Hans"
    )
    assert text.strip("删除吗").isdigit()


def test_only_a_misreading_that_loses_nothing_is_reversible() -> None:
    assert misread("UTF-8", "gb18030", "用户") == ("鐢ㄦ埛".encode(), True)
    assert misread("UTF-8", "gb18030", "用") == ("鐢\ufffd".encode(), False)


def test_typesetting_curls_what_is_there() -> None:
    assert typeset('It is not "ready"...', "en", Random(0)) == "It isn’t “ready”…"


def test_suites_have_distinct_names_and_sources_are_pinned() -> None:
    assert len({suite.name for suite in SUITES}) == len(SUITES)
    assert floors.read(floors.FLOORS).keys() <= {suite.name for suite in SUITES}
    for source in msgspec.json.decode(SOURCES.read_bytes(), type=list[Source]):
        assert len(source.sha256) == 64
        assert source.licence
        assert source.credit
