"""`hanenc verdicts`."""

import math
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from consumer.cli.arguments import AsJson, FullJudging, Report
from consumer.cli.options import with_settings
from consumer.errors import Rejection, UserError
from consumer.settings import Connection, Format, Status, setting
from consumer.times import milliseconds

if TYPE_CHECKING:
    from consumer.kafka.connection import Cluster
    from consumer.kafka.listing import Listing
    from consumer.report.page import Example
    from consumer.report.tally import Tally
    from consumer.verdicts import Final

_STATUSES = (*get_args(Status), "mislabelled")


@dataclass(frozen=True, kw_only=True)
class Output:
    output_topic: str = setting("Topic with the verdicts.", "verdicts")


@with_settings
def verdicts(
    connection: Connection,
    output: Output,
    format: Format,
    flags: FullJudging,
    source: Annotated[list[str] | None, typer.Option(help="Only this feed; repeat it for more.")] = None,
    status: Annotated[list[str] | None, typer.Option(help=f"Only these, of {', '.join(_STATUSES)}.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Such as 2h or 2027-01-04T08:00Z.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="The same, for the end.")] = None,
    as_json: AsJson = False,
    report: Report = None,
) -> None:
    """List the final verdicts on Kafka: which documents, since when, and why. It joins no group.

    Example: hanenc verdicts --brokers localhost:9092 --source news.example.cn --since 2h --status garbled
    """
    from consumer.kafka import loop
    from consumer.kafka.connection import Cluster
    from consumer.kafka.listing import Listing, Query
    from consumer.monitoring import logs
    from consumer.report.saving import check_target, save

    statuses = frozenset(name for item in status or () for name in item.replace(",", " ").split())
    if unknown := statuses - {*_STATUSES}:
        raise typer.BadParameter(f"--status {min(unknown)!r} is not one of {', '.join(_STATUSES)}")
    times = milliseconds(since, "--since") if since else 0, milliseconds(until, "--until") if until else math.inf
    if times[0] >= times[1]:
        raise typer.BadParameter("--since must be before --until")
    # A name that a crawler chose may have a comma of its own.
    sources = frozenset(name.lower() for item in source or () for name in (item, *item.split(",")))
    if report:
        check_target(report)
    logs.configure("critical")
    cluster = Cluster(connection)
    listing = Listing(cluster, output.output_topic, Query(sources, statuses, *times))
    tally = loop.run(_list(listing, as_json, is_quiet=bool(report) and not as_json))
    if report:
        from consumer.report.page import page_of

        examples = [loop.run(_example(found.verdict, cluster, format, flags)) for found in tally.chosen_samples()]
        about = ", ".join(source or [f"Topic {output.output_topic}"]) + (f", since {_shown(times[0])}" if since else "")
        save(report, page_of(about + (f" ({', '.join(sorted(statuses))} only)" if statuses else ""), tally, examples))


async def _list(listing: Listing, as_json: bool, is_quiet: bool) -> Tally:
    from consumer.cli.listing import HEADING, row_of
    from consumer.files.output import counted, note, standard_output, terminal_safe
    from consumer.report.tally import Sample, Tally

    tally, statuses, first, last = Tally(), Counter[str](), math.inf, -math.inf
    with standard_output() as output:
        async for verdict, value in listing.verdicts():
            if as_json:
                output.write(terminal_safe(value) + b"\n")
            elif not is_quiet:
                heading = b"" if statuses else b"%-21s%s" % (b"time", HEADING)
                output.write(b"%s%-21s%s" % (heading, _shown(verdict.timestamp).encode(), row_of(verdict)))
            tally.add(Sample(verdict), verdict.source)
            statuses[verdict.status] += 1
            if verdict.timestamp >= 0:
                first, last = min(first, verdict.timestamp), max(last, verdict.timestamp)
    period = f", from {_shown(first)} to {_shown(last)}" if first <= last else ""
    shares = "".join(f"; {name} {count:,}" for name, count in statuses.most_common())
    print(f"{counted(statuses.total(), 'verdict')}{period}{shares}", file=sys.stderr)
    if listing.unreadable:
        note(f"{counted(listing.unreadable, 'record')} on the topic could not be read as a verdict")
    return tally


async def _example(verdict: Final, cluster: Cluster, format: Format, flags: FullJudging) -> Example:
    """Its document comes from the input topic, if that still has it."""
    from consumer.cli.judging import judge_for
    from consumer.files.reading import content_of
    from consumer.kafka.lookup import fetch_document
    from consumer.report.page import Example, example_of
    from consumer.report.tally import Sample

    try:
        document = await fetch_document(cluster, verdict.id, format, flags.max_document_bytes)
        content = content_of(document, flags.max_document_bytes)
    except (UserError, Rejection) as error:
        return Example(verdict, f"It can't be fetched: {error}")
    if getattr(verdict, "size", None) != len(content):
        return Example(verdict, "The document that is there now is not the one that was judged so.")
    sample = Sample(verdict, content, document.content_type, document.decoded)
    return example_of(sample, judge_for(flags.judging).model)


def _shown(time: float) -> str:
    if not 0 <= time < 2.5e14:  # a producer may set any time
        return "-"
    return datetime.fromtimestamp(time / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
