"""The most errors allowed in each suite, and in each class within it."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.accuracy.results import Result

FLOORS = Path(__file__).with_name("floors.toml")

_HEADER = """\
# The most errors allowed in each suite, and then in each language by encoding or kind.
# A class that is not listed may have none. `make accuracy ARGS=--accept` rewrites this file.
"""

Floors = dict[str, dict[str, Any]]
"""For each suite: `cases`, `errors`, and a table for each language."""


def read(path: Path) -> Floors:
    return tomllib.loads(path.read_text()) if path.exists() else {}


def breaches(result: Result, floors: Floors) -> Iterator[str]:
    name = result.suite.name
    if name not in floors:
        yield f"{name} has no floors: set them with --accept"
        return
    floor = floors[name]
    if len(result.cases) != floor["cases"]:
        yield f"{name} has {len(result.cases)} cases, but its floors are for {floor['cases']}: renew them with --accept"
        return
    if len(result.misses) > floor["errors"]:
        yield f"{name}: {len(result.misses)} wrong, {floor['errors']} allowed"
    for (language, encoding), errors in sorted(result.class_errors.items()):
        if errors > (allowed := floor.get(language, {}).get(encoding, 0)):
            size = result.class_sizes[language, encoding]
            yield f"{name}, {language} {encoding}: {errors} of {size} wrong, {allowed} allowed"


def accept(results: list[Result], path: Path, suite_names: list[str]) -> None:
    """Sets the floors of the suites that ran. The others in `suite_names` keep theirs."""
    floors = read(path) | {result.suite.name: _floor(result) for result in results}
    tables = [
        f'\n["{name}"]\n' + "".join(f"{key} = {_toml(value)}\n" for key, value in floors[name].items())
        for name in suite_names
        if name in floors
    ]
    path.write_text(_HEADER + "".join(tables))


def _floor(result: Result) -> dict[str, Any]:
    languages: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (language, encoding), errors in sorted(result.class_errors.items()):
        languages[language][encoding] = errors
    return {"cases": len(result.cases), "errors": len(result.misses), **languages}


def _toml(value: int | dict[str, int]) -> str:
    if isinstance(value, int):
        return str(value)
    return "{ " + ", ".join(f'"{key}" = {errors}' for key, errors in value.items()) + " }"
