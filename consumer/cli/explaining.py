"""An explanation, laid out for a terminal. All of the document's text goes through `plain`."""

import re
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from consumer.files.output import counted
from consumer.files.terminal import plain
from hanenc_core import KINDS
from hanenc_core.explanation import Clue, Excerpt, Explanation, Passage, Ranking
from hanenc_core.registry import TESTS

_STAGES = {
    "bom": "its byte order mark",
    "declared": "its declaration, which the bytes bear out",
    "ascii": "having nothing but ASCII",
    "escape": "an escape sequence",
    "exclusive": "an exclusive string",
    "high_probability": "a count of high-probability strings",
    "code_ranges": "the test of code ranges",
    "punctuation": "the test of punctuation",
    "frequency": "the test of character frequency",
    "words": "the test of words",
    "majority": "the majority of its passages",
}
_CLUES = {
    "bom": "Byte order mark of {}",
    "declaration": "Declaration of {}",
    "escape": "Escape sequence of {}",
    "exclusive": "Exclusive string of {}",
    "high_probability": "Last of the high-probability strings of {}",
}
_STATUS_STYLES = {"clean": "bold green", "garbled": "bold red"}
_LONGEST_PASSAGE = 200
_LEADERS = 5


def laid_out(name: str, explanation: Explanation, most_passages: int) -> Iterator[RenderableType]:
    verdict = explanation.verdict
    yield plain(name, "bold")
    yield _indented(_facts(explanation))
    for clue in explanation.clues:
        yield from _clue(clue)
    if explanation.ranking:
        yield from _ranking(explanation.ranking, {verdict.encoding, verdict.declared})
    for passage in explanation.passages[:most_passages]:
        yield from _passage(passage)
    if left := len(explanation.passages[most_passages:]):
        yield Text(f"\n{counted(left, 'more passage')} listed in the verdict: raise --passages to see them.")


def _facts(explanation: Explanation) -> Table:
    verdict, early = explanation.verdict, explanation.early
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    damage = f", {max(verdict.garbled_ratio, 0.001):.1%} of the text damaged" if verdict.spans else ""
    if verdict.spans:
        damage += f", {max(verdict.lost_ratio, 0.001):.1%} beyond repair" if verdict.lost_ratio else ", all repairable"
    table.add_row("status", Text.assemble((verdict.status, _STATUS_STYLES.get(verdict.status, "")), damage))
    table.add_row("size", counted(verdict.size, "byte"))
    if verdict.encoding:
        table.add_row("encoding", f"{verdict.encoding}, {verdict.confidence:.2%} sure")
        is_given = verdict.stage == "declared" and not verdict.declared
        stage = "coming as text" if is_given else _STAGES.get(verdict.stage, verdict.stage)
        table.add_row("decided by", f"{stage} ({verdict.stage}), after {counted(verdict.decided_at, 'byte')}")
        table.add_row("language", verdict.language or "none")
    if early.encoding != verdict.encoding:
        table.add_row(
            "overruled", f"the first {counted(early.decided_at, 'byte')} said {early.encoding or early.stage}"
        )
    if verdict.declared:
        table.add_row("declared", verdict.declared + (", which the bytes contradict" if verdict.mislabelled else ""))
    return table


def _clue(clue: Clue) -> Iterator[RenderableType]:
    code = "" if clue.kind == "declaration" else f": {clue.hex}"
    yield _heading(_CLUES[clue.kind].format(clue.encoding), clue.where.start, clue.where.end, code)
    if clue.kind != "bom":
        yield _indented(_marked(clue.where, clue.where.text, "bold cyan"))


def _ranking(ranking: Ranking, always: set[str | None]) -> Iterator[RenderableType]:
    yield _heading("Ranking", ranking.start, ranking.end, ": each test's place, and the nats behind its best")
    tests = (Column(test.replace("_", " "), no_wrap=True) for test in TESTS)
    table = Table(
        Column("encoding", no_wrap=True),
        *tests,
        Column("reads as", overflow="fold"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    candidates = ranking.candidates
    winners = {next(c.encoding for c in candidates if c.behind[test] == 0) for test in TESTS[:-1]}
    for place, candidate in enumerate(candidates):
        if place < _LEADERS or candidate.encoding in always | winners:
            cells = (_standing(candidate.behind[test], [c.behind[test] for c in candidates]) for test in TESTS)
            reading = _shown(candidate.reading[:12])
            reading.truncate(24, overflow="ellipsis")
            table.add_row(candidate.encoding, *cells, reading, style="" if place else "bold")
    yield _indented(table)


def _standing(behind: float | None, everyone: list[float | None]) -> str:
    if behind is None:
        return "dropped"
    place = 1 + sum(other is not None and other < behind for other in everyone)
    return f"#{place} +{behind:,.1f}" if behind else "#1"


def _passage(passage: Passage) -> Iterator[RenderableType]:
    span, where = passage.span, passage.where
    what = KINDS[span.kind]
    if span.encoding:
        what += f", {span.encoding}"
    elif span.written and "codepage" in span.kind:
        what += f", here {span.written} as {span.read}"
    yield _heading("Damage", span.start, span.end, f": {what} ({span.kind})")
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    table.add_row("found", _marked(where, where.text, "bold red"))
    lost = Text(
        "none: the cause is not known" if span.kind == "nonsense" else "none: the characters are lost", "italic"
    )
    table.add_row("repair", lost if passage.repaired is None else _marked(where, passage.repaired, "bold green"))
    yield _indented(table)


def _heading(title: str, start: int, end: int, rest: str) -> Text:
    return Text.assemble("\n", (title, "bold"), f" at bytes {start:,} to {end:,}{rest}")


def _marked(where: Excerpt, text: str, style: str) -> Text:
    """The brackets show the passage where there is no colour."""
    text = text if len(text) <= _LONGEST_PASSAGE else text[:_LONGEST_PASSAGE] + "…"
    return Text.assemble(_shown(where.before), "⟦", _shown(text, style), "⟧", _shown(where.after))


def _shown(text: str, style: str = "") -> Text:
    return plain(re.sub("[ \t\r\n\u3000]+", " ", text), style)


def _indented(content: RenderableType) -> Padding:
    return Padding.indent(content, 2)
