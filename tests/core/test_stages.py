"""The stages of the early decision, each through its own interface."""

import traceback
from pathlib import Path

import pytest

from hanenc_core import detect
from hanenc_core.builder.priors import LANGUAGE_IN_LANE
from hanenc_core.registry import NUMBERS
from hanenc_core.scan._compiled import evidence_in, lane_costs, rank, without_repeats
from tests.core.samples import ENGLISH, FRENCH, GREEK, HANS, HANT, JAPANESE, KOREAN, POLISH, RUSSIAN


def test_repeats_go_in_fours_so_that_every_encoding_stays_in_step():
    data = "好".encode("gbk") + "哈".encode("gbk") * 41 + "啊".encode("gbk")
    assert without_repeats(data).decode("gbk") == "好哈哈哈啊"


def test_evidence_is_each_word_with_high_bytes_once_and_the_ascii_words_beside_it():
    words, near = evidence_in(b"<p class=x>le caf\xe9 et un caf\xe9 noir</p>")
    assert (words, near) == (b"caf\xe9 ", b"le et un noir<")


def test_utf8_pasted_into_other_text_is_no_evidence():
    words, _ = evidence_in(FRENCH.encode("cp1252") + " crème".encode())
    assert b"\xe9" in words
    assert b"\xc3" not in words


@pytest.mark.parametrize(
    ("text", "language"),
    {
        HANS: "zh-Hans",
        HANT: "zh-Hant",
        JAPANESE: "ja",
        KOREAN: "ko",
        ENGLISH: "en",
        FRENCH: "fr",
        POLISH: "pl",
        RUSSIAN: "ru",
        GREEK: "el",
    }.items(),
    ids=range(9),
)
def test_a_text_is_cheapest_in_its_own_lane(text, language):
    costs = lane_costs(text)
    assert LANGUAGE_IN_LANE[min(LANGUAGE_IN_LANE, key=costs.__getitem__)].code == language


def test_ranking_drops_hopeless_encodings():
    costs = rank(HANS.encode("gbk"), True, None, None)
    assert {number: row[-1] for number, row in costs.items() if row[-1] is not None} == {NUMBERS["gb18030"]: 0}


def test_tracebacks_point_into_the_source():
    with pytest.raises(TypeError) as raised:
        detect(7)
    frame = traceback.extract_tb(raised.tb)[-1]
    lines = (Path(__file__).parents[2] / frame.filename).read_text("utf-8").splitlines()
    assert "PyObject_GetBuffer" in lines[frame.lineno - 1]
