"""One small input for each kind of fault that users report against other detectors. Model-written, model-labelled."""

import base64
import json
from pathlib import Path

import pytest

from hanenc_core import analyze, decode, repair

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    data, content_type = base64.b64decode(case["data"]), case.get("content_type")
    verdict = analyze(data, content_type)
    found = {
        "text": decode(data, content_type),
        "repaired": repair(data, content_type),
        "encoding": verdict.encoding,
        "status": verdict.status,
        "language": verdict.language,
    }
    assert {field: found[field] for field in case["expect"]} == case["expect"], case["why"]
