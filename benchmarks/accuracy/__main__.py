"""Measures accuracy and calibration. Exits with 1 if a class is worse than its floor, or a stage is overconfident."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.accuracy import calibration, floors, report
from benchmarks.accuracy.corpus import Corpus
from benchmarks.accuracy.results import run
from benchmarks.accuracy.suites import SUITES
from hanenc_core import ModelError, load_model
from hanenc_core.builder.packages import InputError


def _parser() -> argparse.ArgumentParser:
    names = ", ".join(suite.name for suite in SUITES)
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.accuracy", description=__doc__, epilog=f"Suites: {names}"
    )
    parser.add_argument("prefixes", nargs="*", metavar="PREFIX", help="run only the suites whose names start so")
    parser.add_argument("--accept", action="store_true", help="set the floors of these suites from this run")
    parser.add_argument("--misses", action="store_true", help="list the wrong cases")
    parser.add_argument("--classes", action="store_true", help="give the figures for every language and encoding")
    parser.add_argument("--peers", action="store_true", help="add the best peer; `make accuracy-peers` installs them")
    parser.add_argument("--markdown", action="store_true", help="print the tables for the docs")
    parser.add_argument("--model", type=Path, metavar="FILE", help="measure this model in place of the stock one")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    for prefix in options.prefixes:
        if not any(suite.name.startswith(prefix) for suite in SUITES):
            parser.error(f"no suite's name starts with {prefix!r}; --help lists them")
    chosen = [suite for suite in SUITES if suite.name.startswith(tuple(options.prefixes) or "")]
    if options.peers:
        try:
            from benchmarks.accuracy import peers
        except ModuleNotFoundError as error:
            parser.error(f"{error}: `make accuracy-peers` installs the peers")
    try:
        model = load_model(options.model) if options.model else None
        corpus = Corpus.fetch()
    except (ModelError, InputError, OSError, subprocess.CalledProcessError) as error:
        parser.error(str(error))

    results = [run(suite, corpus, model) for suite in chosen]
    if options.misses:
        report.misses(results)
    if options.classes:
        report.classes(results, options.markdown)
    best_peers = {result.suite.name: peers.best(result) for result in results} if options.peers else {}
    report.suites(results, best_peers, options.markdown)
    report.confidence(results, options.markdown)

    if options.accept:
        floors.accept(results, floors.FLOORS, [suite.name for suite in SUITES])
    allowed = floors.read(floors.FLOORS)
    failures = [breach for result in results for breach in floors.breaches(result, allowed)]
    # Confidence is a promise about the whole mix of cases, which a few hard suites alone need not keep.
    if all(suite in chosen for suite in SUITES if suite.name.startswith("encoding/")):
        failures += calibration.breaches(results)
    elif calibration.by_stage(results):
        print("Calibration is judged only when every encoding suite runs.")
    sys.stdout.flush()
    for failure in failures:
        print(f"FAILED: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
