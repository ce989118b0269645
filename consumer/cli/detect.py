"""`hanenc detect`."""

import sys
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from consumer.cli.arguments import (
    DAMAGE_FOUND,
    SOME_FAILED,
    AsJson,
    ContentType,
    Field,
    Jobs,
    Paths,
    Report,
    UrlField,
    selection_of,
)
from consumer.cli.options import with_settings
from consumer.errors import UserError
from consumer.settings import MIB, Judging

if TYPE_CHECKING:
    from consumer.cli.judging import Form


@with_settings
def detect(
    judging: Judging,
    paths: Paths,
    field: Field = None,
    url_field: UrlField = None,
    whole: Annotated[bool, typer.Option("--whole", help="Judge a JSON Lines or CSV file as one document.")] = False,
    as_json: AsJson = False,
    report: Report = None,
    content_type: ContentType = None,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 if a document is garbled.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Leave out the progress bar and the summary.")] = False,
    jobs: Jobs = None,
) -> None:
    """Tell each document's encoding, language and garbling, without Kafka.

    Exits with 1 if an input could not be read or judged; the others are still judged.

    Example: hanenc detect --json saved-pages/ crawl.warc.gz > verdicts.jsonl

    Example: hanenc detect corpus.parquet --field text --report report.html
    """
    from consumer.cli.judging import Auditor, judge_for
    from consumer.cli.listing import HEADING, Kind, summary
    from consumer.files.output import standard_output, wants_colour
    from consumer.files.parallel import map_documents, map_files
    from consumer.files.progress import Progress
    from consumer.files.walk import name_of, walk
    from consumer.files.workers import cores
    from consumer.report.saving import check_target
    from consumer.report.tally import Tally

    selection = selection_of(field, url_field, content_type, judging.max_document_bytes)
    if (check or selection) and judging.depth != "full":
        raise typer.BadParameter(f"{'--check' if check else '--field'} needs --depth full, which looks for garbling")
    if selection and whole:
        raise typer.BadParameter("give --field or --whole, not both")
    if report:
        check_target(report)
    model = judge_for(judging).model
    form: Form = "json" if as_json else "none" if report else "coloured" if wants_colour() else "table"
    auditor = Auditor(judging, form, bool(report), whole)
    if selection:
        results = map_files(partial(auditor.judge_table, selection), walk(paths), jobs or cores(), 2 * MIB)
    else:
        results = map_documents(auditor.judge_document, walk(paths), content_type, jobs or cores(), 8 * MIB)
    kinds, tally, heading = Counter[Kind](), Tally(), b"" if as_json else HEADING
    with standard_output() as output, Progress("Judging", paths, not quiet) as progress:
        write = progress.above_bar(output) if output.isatty() else output.write
        for judgement in progress.follow(results):
            if judgement.lines:
                write(heading + judgement.lines)
                heading = b""
            for kind, count in judgement.kinds.items():
                kinds[kind] += count
            if judgement.tally:
                tally.merge(judgement.tally)
    if selection and not kinds and not progress.problems:
        raise UserError("there are no rows to judge: --field takes JSON Lines, CSV and Parquet files")
    if (kinds.total() + progress.problems != 1 or report) and not quiet:
        print(summary(kinds, progress.problems), file=sys.stderr)
    if report and (kinds or not progress.problems):
        from consumer.report.page import example_of, page_of
        from consumer.report.saving import save

        title = ", ".join(map(name_of, paths)) + (f", field {selection.field}" if selection else "")
        examples = [example_of(sample, model) for sample in tally.chosen_samples()]
        save(report, page_of(title, tally, examples, progress.problems))
    statuses = {status for status, _, _ in kinds}
    if progress.problems or "rejected" in statuses:
        raise typer.Exit(SOME_FAILED)
    if check and "garbled" in statuses:
        raise typer.Exit(DAMAGE_FOUND)
