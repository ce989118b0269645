"""Lays a tally out as HTML. The template escapes every value, and the page may load and run nothing."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from msgspec import structs

from consumer.files.output import safe
from consumer.files.tables.table import as_given
from consumer.report.tally import CLASSES, Sample, Tally
from consumer.verdicts import Final, main_kind
from hanenc_core import KINDS, Model, explain
from hanenc_core.explanation import Passage

_FEEDS = 25
_BARS = 12
_BYTES_PER_CHARACTER = 4  # at most
_SHOWN = 160  # characters of a passage


class Example(NamedTuple):
    verdict: Final
    passage: Passage | str
    """Or why the document can't be shown."""


def example_of(sample: Sample, model: Model) -> Example:
    verdict, content = sample.verdict, as_given(sample.content or b"", sample.is_decoded)
    if not (passages := explain(content, sample.content_type, url=verdict.url, model=model).passages):
        return Example(verdict, "Its start shows no damage: see hanenc explain.")
    kind = main_kind(verdict)
    chosen = max(passages, key=lambda passage: (passage.span.kind == kind, len(passage.where.text)))
    # Its neighbours are shown beside the repair too, where damaged ones would look like its failure.
    where, others = chosen.where, [passage.span for passage in passages if passage is not chosen]
    if any(0 <= where.start - span.end < _BYTES_PER_CHARACTER * len(where.before) for span in others):
        where = structs.replace(where, before="")
    if len(where.text) > _SHOWN or any(
        0 <= span.start - where.end < _BYTES_PER_CHARACTER * len(where.after) for span in others
    ):
        where = structs.replace(where, after="")
    return Example(verdict, structs.replace(chosen, where=where))


def page_of(title: str, tally: Tally, examples: Sequence[Example], failed_inputs: int = 0) -> bytes:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"text": _text, "percent": _percent, "number": "{:,}".format}
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    kinds = [(KINDS.get(kind, kind), count) for kind, count in tally.kinds.most_common(_BARS)]
    return template.render(
        title=title,
        failed_inputs=failed_inputs,
        total=tally.classes.total(),
        classes=[(name, tally.classes[name]) for name in CLASSES if tally.classes[name] or name in CLASSES[:4]],
        charts=[
            ("Kinds of garbling", kinds, tally.kinds.total()),
            ("Encodings", tally.encodings.most_common(_BARS), tally.encodings.total()),
            ("Languages", tally.languages.most_common(_BARS), tally.languages.total()),
        ],
        feeds=[(name, feed) for name, feed in tally.worst_feeds(_FEEDS) if feed.garbled],
        faults=[(fault, count, tally.first_with_fault[fault]) for fault, count in tally.faults.most_common(_BARS)],
        is_exact=tally.is_exact,
        examples=examples,
        phrases=KINDS,
    ).encode("utf-8", "backslashreplace")


def _text(text: str) -> str:
    return safe(text[:_SHOWN]) + "…" * (len(text) > _SHOWN)


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"
