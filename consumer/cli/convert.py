"""`hanenc convert`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from consumer.cli.arguments import (
    DAMAGE_FOUND,
    SOME_FAILED,
    ContentType,
    Field,
    FullJudging,
    Jobs,
    UrlField,
    selection_of,
)
from consumer.cli.options import with_settings
from consumer.errors import UserError
from consumer.settings import MIB

_CONTROLS = r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"


@with_settings
def convert(
    flags: FullJudging,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders; - is standard input.")],
    repair: Annotated[bool, typer.Option("--repair", help="Also undo garbling and mixed encodings.")] = False,
    field: Field = None,
    url_field: UrlField = None,
    max_lost_ratio: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="With --field, drop rows that repair leaves more damaged."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write, or a folder for several files.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Replace each file, unless that risks its text.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace existing output, or with --in-place, a file with a warning.")
    ] = False,
    bom: Annotated[bool, typer.Option("--bom", help="Start with a byte order mark, as Excel needs.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 if characters are lost or garbled.")] = False,
    content_type: ContentType = None,
    jobs: Jobs = None,
) -> None:
    """Write documents as UTF-8, correcting the charset that HTML and XML declare.

    The text goes to standard output unless you say where. Lost characters are reported on standard error.

    Example: hanenc convert --repair old.html --output new.html

    Example: hanenc convert --repair corpus.parquet --field text --max-lost-ratio 0.1 --output clean.parquet
    """
    from consumer.cli.cleaning import Cleaner
    from consumer.cli.converting import Converter
    from consumer.cli.destination import Destination
    from consumer.cli.judging import judge_for
    from consumer.files.output import counted, note, safe, standard_output
    from consumer.files.parallel import map_documents, map_files
    from consumer.files.progress import Progress
    from consumer.files.walk import walk
    from consumer.files.workers import cores

    selection = selection_of(field, url_field, content_type, flags.max_document_bytes)
    if max_lost_ratio is not None and not (selection and repair):
        raise typer.BadParameter("--max-lost-ratio needs --field and --repair")
    are_many = len(paths) > 1 or Path(paths[0]).is_dir()
    if in_place and output:
        raise typer.BadParameter("give --output or --in-place, not both")
    if are_many and not (in_place or output):
        raise typer.BadParameter("several files need --output FOLDER or --in-place")
    if are_many and output:
        _check_apart(output, paths)
    roots = tuple(paths) if are_many or (output and output.is_dir()) else None
    destination = Destination(force, in_place, output, roots)
    files = destination.one_to_a_target(walk(paths), decompresses=not selection)
    judge_for(flags.judging)  # so that a bad model is reported once, and not by each worker
    if selection:
        most_lost = 1 if max_lost_ratio is None else max_lost_ratio
        cleaner = Cleaner(flags.judging, repair, bom, destination, selection, most_lost)
        results = map_files(cleaner, files, (jobs or cores()), 2 * MIB)
    else:
        converter = Converter(flags.judging, repair, bom, destination)
        results = map_documents(converter, files, content_type, jobs or cores(), 2 * MIB)
    converted = damaged = 0
    with standard_output() as standard, Progress("Converting", paths, are_many or bool(selection)) as progress:
        for done in filter(None, progress.follow(results)):
            if done.data and standard.isatty():
                done.data = re.sub(_CONTROLS, lambda control: safe(control[0]), done.data.decode()).encode()
            standard.write(done.data or b"")
            standard.flush()
            for warning in filter(None, [done.remark, *done.warnings]):
                note(f"{done.name}: {warning}")
            converted += 1
            damaged += done.is_damaged
    if selection and not converted and not progress.problems:
        raise UserError("there are no rows to convert: --field takes JSON Lines, CSV and Parquet files")
    if are_many:
        failed = progress.problems - progress.problems_in_files
        note(f"converted {counted(converted, 'file')}, {damaged:,} with damage; {failed:,} not converted")
    raise typer.Exit(SOME_FAILED if progress.problems else DAMAGE_FOUND if check and damaged else 0)


def _check_apart(output: Path, paths: list[str]) -> None:
    """No output may land on an input or on another output, whatever --force says."""
    target, inputs = output.resolve(), [Path(path).resolve() for path in paths]
    names = [Path(path).resolve().name if Path(path).is_dir() else Path(path).name for path in paths]
    outputs = {target / name for name in names} if len(paths) > 1 else {target}
    places = {place for path in inputs for place in (path, *path.parents)}
    if outputs & places or {target, *target.parents} & set(inputs):
        raise typer.BadParameter("--output overlaps the input: choose another folder, or use --in-place")
    if len(set(names)) < len(names):
        raise typer.BadParameter("two inputs have the same name, and would share one output: give their common folder")
