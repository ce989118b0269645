"""The demo's tables."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.table import Column, Table
from rich.text import Text

from consumer.files.terminal import plain
from consumer.monitoring.metrics import Metrics
from hanenc_core import KINDS

_COLOURS = {"clean": "green", "garbled": "red", "rejected": "yellow"}
_SHOWN = ("hanenc_documents", "hanenc_document_bytes", "hanenc_decisions", "hanenc_rejections", "hanenc_text_records")


def verdict_table(verdicts: Iterable[dict[str, Any]]) -> Table:
    fixed = (Column(name, no_wrap=True) for name in ("status", "encoding", "language"))
    text = Column("text", no_wrap=True, max_width=24, overflow="ellipsis")
    table = Table(
        Column("document", overflow="fold"), *fixed, text, Column("why", overflow="fold"), box=box.SIMPLE_HEAD
    )
    for verdict in verdicts:
        status = plain(verdict["status"], _COLOURS.get(verdict["status"], ""))
        found = (plain(verdict.get(name) or "") for name in ("encoding", "language"))
        table.add_row(
            plain(verdict["doc_id"]), status, *found, plain(" ".join(verdict["text"].split())), plain(_why(verdict))
        )
    return table


def _why(verdict: dict[str, Any]) -> str:
    if verdict["status"] == "rejected":
        return str(verdict["detail"])
    if spans := verdict["spans"]:
        kinds = dict.fromkeys(KINDS.get(span["kind"], span["kind"]) for span in spans)
        return f"{verdict['garbled_ratio']:.0%} damaged: {', '.join(kinds)}"
    if verdict["mislabelled"]:
        return f"falsely labelled {verdict['declared']}"
    return f"{verdict['stage']} at byte {verdict['decided_at']:,}" if verdict["encoding"] else ""


def metric_lines(metrics: Metrics) -> Text:
    lines = []
    for sample in (sample for family in metrics.collect() if family.name in _SHOWN for sample in family.samples):
        labels = ",".join(f'{name}="{value}"' for name, value in sample.labels.items())
        if sample.value:
            lines.append(f"{sample.name}{f'{{{labels}}}' if labels else ''} {sample.value:.0f}")
    return Text("\n".join(lines), "dim")
