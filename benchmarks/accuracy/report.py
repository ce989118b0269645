"""Prints the figures, for a terminal or as Markdown."""

from typing import NamedTuple

from benchmarks.accuracy import calibration
from benchmarks.accuracy.results import Result
from hanenc_core.encodings import decode_as

PEER_SAMPLE = 2000
"""The most cases of a suite that the peers get, since they are slow."""

_WORST_CLASSES = 3
_EXCERPT = 100

Rows = list[list[str]]


class BestPeer(NamedTuple):
    names: list[str]
    cases: int
    errors: int
    own_errors: int
    """hanenc's errors on the same cases."""


def suites(results: list[Result], peers: dict[str, BestPeer | None], markdown: bool) -> None:
    rows = [["Input" if markdown else "Suite", "Cases", "Wrong", "% wrong", "Worst classes"]]
    if peers:
        rows[0].insert(4, "Best peer, % wrong")
    for result in results:
        suite, size, errors = result.suite, len(result.cases), len(result.misses)
        worst = _worst_classes(result, 1 if markdown else _WORST_CLASSES)
        rows.append([suite.title if markdown else suite.name, f"{size:,}", f"{errors:,}", _share(errors, size), worst])
        if peers:
            rows[-1].insert(4, _peer(peers[suite.name], size))
    _table(rows, markdown)
    print(f"{sum(len(result.cases) for result in results):,} cases.")
    if peers:
        print(f"Peers get only the bytes, and a sample of {PEER_SAMPLE:,} cases where a suite has more.")


def classes(results: list[Result], markdown: bool) -> None:
    rows = [["Suite", "Language", "Encoding or kind", "Cases", "Wrong", "% wrong"]]
    for result in results:
        for group, size in sorted(result.class_sizes.items()):
            errors = result.class_errors[group]
            rows.append([result.suite.name, *group, f"{size:,}", f"{errors:,}", _share(errors, size)])
    _table(rows, markdown)


def misses(results: list[Result]) -> None:
    for result in results:
        for case, outcome in result.misses:
            text = decode_as(case.data, case.encoding) if case.encoding else case.data.decode("latin-1")
            context = "".join(f" [{given}]" for given in (case.content_type, case.url) if given)
            where = f"{result.suite.name}, {' '.join(case.group)}{context}"
            print(f"{where}: {text[:_EXCERPT]!r} gave {outcome.answer[:_EXCERPT]!r}")


def confidence(results: list[Result], markdown: bool) -> None:
    if not (stages := calibration.by_stage(results)):
        return
    for heading, tallies in ("Stage", stages), ("Confidence", calibration.by_band(results)):
        rows = [[heading, "Cases", "Errors expected", "Errors observed"]]
        rows += [[key, f"{it.count:,}", f"{it.expected:,.1f}", f"{it.observed:,}"] for key, it in tallies.items()]
        _table(rows, markdown)
    print(calibration.RULE)
    if short := calibration.short_claims(results):
        sure = [claim for claim in short if claim.confidence >= calibration.SURE]
        print(
            f"Of {len(short):,} texts of two or four CJK characters, {_share(len(sure), len(short))}% got a confidence "
            f"of {calibration.SURE} or more, and {sum(not claim.right for claim in sure):,} of those were wrong."
        )
    if (distance := calibration.early_exit(results)) is not None:
        print(f"On undeclared Chinese pages, `detect` stopped a median of {distance:g} bytes into the non-ASCII text.")


def _worst_classes(result: Result, count: int) -> str:
    errors, sizes = result.class_errors, result.class_sizes
    worst = sorted(errors, key=lambda group: (-errors[group] / sizes[group], group))[:count]
    return ", ".join(f"{' '.join(group)} {errors[group]}/{sizes[group]}" for group in worst)


def _peer(peer: BestPeer | None, suite_size: int) -> str:
    if peer is None:
        return ""
    names = ", ".join(peer.names) if len(peer.names) < 3 else f"{len(peer.names)} peers"
    sample = f"; hanenc {_share(peer.own_errors, peer.cases)} on the sample" if peer.cases < suite_size else ""
    return f"{_share(peer.errors, peer.cases)} ({names}{sample})"


def _share(part: int, whole: int) -> str:
    if not part:
        return "0"
    # One error must not round to none.
    percent = 100 * part / whole
    return f"{percent:.2f}" if percent >= 0.01 else f"{percent:.3f}"


def _table(rows: Rows, markdown: bool) -> None:
    if markdown:
        lines = [f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    else:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
    print("", *lines, "", sep="\n")
