"""`hanenc detect`."""

import sys
from collections import Counter
from typing import Annotated

import typer

from consumer.cli.arguments import DAMAGE_FOUND, SOME_FAILED, AsJson, ContentType, Jobs, Paths
from consumer.cli.options import with_settings
from consumer.settings import MIB, Judging


@with_settings
def detect(
    judging: Judging,
    paths: Paths,
    as_json: AsJson = False,
    content_type: ContentType = None,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 if a document is garbled.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Leave out the progress bar and the summary.")] = False,
    jobs: Jobs = None,
) -> None:
    """Tell each document's encoding, language and garbling, without Kafka.

    Exits with 1 if an input could not be read or judged; the others are still judged.

    Example: hanenc detect --json saved-pages/ crawl.warc.gz > verdicts.jsonl
    """
    from consumer.cli.judging import HEADING, Kind, Lines, summary
    from consumer.files.output import standard_output, wants_colour
    from consumer.files.parallel import cores, map_documents
    from consumer.files.progress import Progress
    from consumer.files.walk import walk

    if check and judging.depth != "full":
        raise typer.BadParameter("--check needs --depth full, which looks for garbling")
    lines = Lines(judging, as_json, coloured=wants_colour())
    kinds: Counter[Kind] = Counter()
    with standard_output() as output, Progress("Judging", paths, not quiet) as progress:
        write = progress.above_bar(output) if output.isatty() else output.write
        for line, kind in progress.follow(map_documents(lines, walk(paths), content_type, jobs or cores(), 8 * MIB)):
            write(line if kinds or as_json else HEADING + line)
            kinds[kind] += 1
    if kinds.total() + progress.problems != 1 and not quiet:
        print(summary(kinds, progress.problems), file=sys.stderr)
    statuses = {status for status, _, _ in kinds}
    if progress.problems or "rejected" in statuses:
        raise typer.Exit(SOME_FAILED)
    if check and "garbled" in statuses:
        raise typer.Exit(DAMAGE_FOUND)
