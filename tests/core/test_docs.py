import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_examples_run(page):
    failed, attempted = doctest.testfile(str(Path(__file__).parents[2] / page), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed
