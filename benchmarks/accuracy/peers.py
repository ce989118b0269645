"""Puts a suite's question to other libraries."""

import codecs
from collections.abc import Callable
from functools import cache, partial
from random import Random
from typing import Any

import ftfy
import ftfy.badness
import pycld2
import webencodings
from charset_normalizer.md import mess_ratio

from benchmarks.accuracy import questions
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.charsets import codec, same_text
from benchmarks.accuracy.languages import LANGUAGES
from benchmarks.accuracy.report import PEER_SAMPLE, BestPeer
from benchmarks.accuracy.results import Result
from benchmarks.library.peers import DETECTORS, Tool
from hanenc_core.encodings import decode_as

Peer = Callable[[Case], bool]
"""Says whether a library is right about a case."""

_WHATWG_NAMES = {
    **{name.lower(): name for writing in LANGUAGES.values() for name in writing.encodings + writing.rare_encodings},
    "utf-8": "UTF-8",
    "gbk": "gb18030",
    "iso-2022-jp": "ISO-2022-JP",
    "iso-8859-8-i": "ISO-8859-8",
}
# A peer that names a narrower or wider member of the family gets the credit.
_FAMILIES = {
    **dict.fromkeys(("cp932", "shift_jis_2004", "shift_jisx0213"), "Shift_JIS"),
    **dict.fromkeys(("euc_jp", "euc_jis_2004", "euc_jisx0213"), "EUC-JP"),
    **dict.fromkeys(("cp949", "euc_kr"), "EUC-KR"),
    **dict.fromkeys(("cp950", "big5hkscs"), "Big5"),
    "cp874": "windows-874",
    "mac-cyrillic": "x-mac-cyrillic",
}
_CLD2_LANGUAGES = {"zh": "zh-Hans", "zh-Hant": "zh-Hant", "ja": "ja", "ko": "ko"}
# charset-normalizer's own default for giving up on a reading.
_MESS_THRESHOLD = 0.2


def best(result: Result) -> BestPeer | None:
    peers = _PEERS.get(result.suite.question)
    if not peers or not result.suite.has_peers:
        return None
    sample = Random(result.suite.name).sample(range(len(result.cases)), min(PEER_SAMPLE, len(result.cases)))
    errors = {name: sum(not peer(result.cases[index]) for index in sample) for name, peer in peers.items()}
    fewest = min(errors.values())
    names = [name for name in errors if errors[name] == fewest]
    return BestPeer(names, len(sample), fewest, sum(not result.outcomes[index].right for index in sample))


def _detects(detector: Tool, case: Case) -> bool:
    answer: Any = detector(case.data)
    label = answer["encoding"] if isinstance(answer, dict) else getattr(answer, "encoding", answer)
    if label is None or case.encoding is None:
        return label is None and case.encoding is None
    if (name := _whatwg_name(label)) and same_text(case.data, name, case.encoding):
        return True
    try:
        text, truth = (case.data.decode(name, "replace") for name in (label, codec(case.encoding)))
    except LookupError:
        return False
    return text.removeprefix("\ufeff") == truth.removeprefix("\ufeff")


@cache
def _whatwg_name(label: str) -> str | None:
    try:
        python_name = codecs.lookup(label).name
    except LookupError:
        python_name = label
    found = webencodings.lookup(label) or webencodings.lookup(python_name)
    return _WHATWG_NAMES.get(found.name) if found else _FAMILIES.get(python_name)


def _text(case: Case) -> str:
    """These peers take text, so they are given the true encoding."""
    return decode_as(case.data, case.encoding or "UTF-8")


def _cld2(case: Case) -> bool:
    is_html = case.content_type == "text/html" or case.data.startswith((b"<!DOCTYPE", b"<html"))
    try:
        code = pycld2.detect(_text(case).encode(), isPlainText=not is_html, bestEffort=True)[2][0][1]
    except pycld2.error:  # It refuses control characters.
        return False
    return _CLD2_LANGUAGES.get(code, "other") == case.reported_language


def _alarms(*, wanted: bool) -> dict[str, Peer]:
    return {
        "ftfy": lambda case: ftfy.badness.is_bad(_text(case)) == wanted,
        "charset-normalizer": lambda case: (mess_ratio(_text(case)) >= _MESS_THRESHOLD) == wanted,
    }


_DETECTORS: dict[str, Peer] = {name: partial(_detects, detector) for name, detector in DETECTORS.items()}
_PEERS: dict[questions.Question, dict[str, Peer]] = {
    questions.encoding: _DETECTORS,
    questions.encoding_and_label: _DETECTORS,
    questions.majority: _DETECTORS,
    questions.language: {"CLD2": _cld2},
    questions.garbled: _alarms(wanted=True),
    questions.clean: _alarms(wanted=False),
    questions.repaired: {"ftfy": lambda case: ftfy.fix_encoding(_text(case)) == case.original},
}
