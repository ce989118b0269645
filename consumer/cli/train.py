"""`hanenc train`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from consumer.cli.arguments import SOME_FAILED, ContentType, FullJudging, Jobs, Paths, require_extra
from consumer.cli.options import with_settings
from consumer.errors import UserError
from consumer.settings import MIB


@with_settings
def train(
    flags: FullJudging,
    paths: Paths,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The model file to write.")],
    language: Annotated[
        Literal["zh-Hans", "zh-Hant", "ja", "ko"] | None,
        typer.Option(help="The language of all the text. Default: each document's own, as detected."),
    ] = None,
    weight: Annotated[
        float, typer.Option(min=0.001, max=0.9, help="The share of a language's statistics that your text gets.")
    ] = 0.1,
    content_type: ContentType = None,
    jobs: Jobs = None,
) -> None:
    """Adapt the model to your own good text: medical terms, a dialect, a game's names.

    It starts from the stock model, or from --model. Every command that judges text takes the result as --model.

    Example: hanenc train herbal-texts/ --output herbal.hanenc
    """
    for module in "numpy", "webencodings":
        require_extra("train", module, "hanenc train")
    from rich.console import Console

    from consumer.cli.texts import TextReader
    from consumer.files.drafts import write_atomically
    from consumer.files.output import counted, note, say
    from consumer.files.parallel import map_documents
    from consumer.files.progress import Progress
    from consumer.files.walk import name_of, walk
    from consumer.files.workers import cores
    from hanenc_core import ModelError
    from hanenc_core.builder.adapt import LANGUAGES, Adaptation

    _check_output(output)
    try:
        adaptation = Adaptation(flags.model)
    except ModelError as error:
        raise UserError(f"--model: {error}") from None
    reader, unused = TextReader(flags.judging, repairing=False, visible_only=True), 0
    with Progress("Reading", paths) as progress:
        for found in progress.follow(map_documents(reader, walk(paths), content_type, jobs or cores(), MIB)):
            its_language = language or found.verdict.language
            if not found.text or its_language not in LANGUAGES:
                unused += 1
            elif any(span.kind in ("undecodable", "mixed-encoding") for span in found.verdict.spans):
                note(f"{found.name}: left out, as parts are not {found.verdict.encoding}: see convert --repair")
            else:
                # The model's false alarms are what the user may be here to cure, so the user's word counts.
                if found.verdict.spans:
                    note(f"{found.name}: learned as good text, though it looks garbled: see hanenc explain")
                adaptation.add(found.text, its_language)
    if unused:
        note(f"left out {counted(unused, 'document')} in which no Chinese, Japanese or Korean was found")
    try:
        with Console(stderr=True).status("Deriving the tables"):
            model = adaptation.build(weight)
        write_atomically(output, model.to_bytes())
    except ValueError as error:
        raise UserError(str(error)) from None
    except OSError as error:
        raise UserError(f"--output can't be written: {error.strerror}") from None
    learned = ", ".join(f"{counted(count, 'character')} of {name}" for name, count in adaptation.characters().items())
    say(f"Wrote model {model.id} to {name_of(str(output))}, with {learned}")
    if progress.problems:
        raise typer.Exit(SOME_FAILED)


def _check_output(output: Path) -> None:
    """Before the work, not after it."""
    from hanenc_core.model.file import MAGIC

    if not os.access(output.parent, os.W_OK):
        raise UserError("--output: its folder does not exist, or can't be written")
    if output.is_file():
        with output.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise UserError("--output names a file that is not a model, so it is not replaced")
