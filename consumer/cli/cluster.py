"""`hanenc cluster`."""

import pickle
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from consumer.cli.arguments import SOME_FAILED, AsJson, ContentType, FullJudging, Jobs, Paths, require_extra
from consumer.cli.options import with_settings
from consumer.errors import UserError
from consumer.settings import MIB


@with_settings
def cluster(
    flags: FullJudging,
    paths: Paths,
    groups: Annotated[
        int | None, typer.Option(min=1, max=50, help="How many groups to make. Default: as the texts suggest.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", file_okay=False, help="A new folder to sort the texts into, ready for train."),
    ] = None,
    as_json: AsJson = False,
    content_type: ContentType = None,
    jobs: Jobs = None,
) -> None:
    """Group unlabelled documents by the two-character chains that they share.

    Example: hanenc cluster dump/ --output sorted/
    """
    require_extra("train", "numpy", "hanenc cluster")
    from tempfile import TemporaryFile

    from consumer.cli.texts import TextReader
    from consumer.files.output import counted, json_line, safe, standard_output
    from consumer.files.parallel import map_documents, spooled
    from consumer.files.progress import Progress
    from consumer.files.walk import walk
    from consumer.files.workers import cores
    from hanenc_core.clustering import SKIMMED, Groups, sample_of

    if output and output.exists() and any(output.iterdir()):
        raise UserError("--output is not empty, and new groups would mix with what is there")
    reader = TextReader(flags.judging, repairing=True, visible_only=True)
    sizes: Counter[int | None] = Counter()
    with standard_output() as standard, TemporaryFile() as spool:
        with Progress("Reading", paths) as progress:
            for found in progress.follow(map_documents(reader, walk(paths), content_type, jobs or cores(), MIB)):
                pickle.dump((found.name, found.text if output else found.text[:SKIMMED]), spool)
        learned = Groups(sample_of(text[:SKIMMED] for _, text in spooled(spool)), groups)
        for name, text in spooled(spool):
            place = learned.place(text)
            group = None if place is None else place + 1
            sizes[group] += 1
            row = {"id": name, "group": group}
            standard.write(json_line(row) if as_json else f"{group or '-'}\t{safe(name)}\n".encode())
            if output and group:
                _keep(output / f"group-{group}", sizes[group], name, text)
    for group in sorted(filter(None, sizes)):
        typical = safe(" ".join(learned.typical_chains(group - 1)))
        print(f"group {group}: {counted(sizes[group], 'document')}, typically {typical}", file=sys.stderr)
    if sizes[None]:
        print(f"no group: {counted(sizes[None], 'document')} with too little text", file=sys.stderr)
    if progress.problems:
        raise typer.Exit(SOME_FAILED)


def _keep(folder: Path, number: int, name: str, text: str) -> None:
    from consumer.files.drafts import write_atomically

    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w.#-]+", "_", Path(name).name)[-50:]
    write_atomically(folder / f"{number:06}-{stem}.txt", text.encode())
