"""`hanenc explain`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from consumer.cli.arguments import AsJson, ContentType, Field, FullJudging, selection_of
from consumer.cli.options import with_settings
from consumer.errors import Rejection, UserError
from consumer.files.tables.table import Selection, Unreadable, as_given
from consumer.settings import Connection, Format, Size, setting

if TYPE_CHECKING:
    from consumer.files.walk import File

type Fetched = tuple[str, bytes | str, str | None, str | None]
"""A document's name, content, Content-Type and URL."""


@dataclass(frozen=True, kw_only=True)
class Kafka(Connection):
    brokers: str = setting("Kafka brokers to fetch --id from, as HOST:PORT, comma-separated.", "")


@with_settings
def explain(
    flags: FullJudging,
    kafka: Kafka,
    format: Format,
    path: Annotated[
        str | None, typer.Argument(help="A file, FILE#N for its Nth document or row, or - for standard input.")
    ] = None,
    id: Annotated[str | None, typer.Option("--id", help="A verdict's id, to fetch its document from Kafka.")] = None,
    field: Field = None,
    save: Annotated[Path | None, typer.Option(help="Also write the document's bytes to this new file.")] = None,
    passages: Annotated[int, typer.Option(min=0, help="Most damaged passages to show.")] = 10,
    as_json: AsJson = False,
    content_type: ContentType = None,
) -> None:
    """Show why a document got its verdict: the deciding string, each test's ranking, and damage beside its repair.

    Example: hanenc explain page.html

    Example: hanenc explain --brokers localhost:9092 --id documents:3:1041
    """
    from consumer.cli.judging import judge_for
    from consumer.files.drafts import write_atomically
    from consumer.files.output import json_line, safe, standard_output
    from hanenc_core import explanation

    if bool(path) == bool(id):
        raise typer.BadParameter("give either a file or --id")
    model, limit = judge_for(flags.judging).model, flags.max_document_bytes
    url_field = format.url_field if field and format.url_field != Format().url_field else None
    selection = selection_of(field, url_field, content_type, limit)
    try:
        fetched = _from_file(path, selection, limit) if path else _from_kafka(id or "", kafka, format, limit)
        name, content, served_as, url = fetched
    except Rejection as why:
        raise UserError(f"{safe(path or id or '')} can't be judged ({why.reason}): {why.detail}") from None
    if save:
        try:
            if save.is_file():
                raise UserError(f"--save: {safe(str(save))} exists already")
            write_atomically(save, content.encode() if isinstance(content, str) else content)
        except OSError as error:
            raise UserError(f"--save: {safe(str(save))} can't be written: {error.strerror}") from None
    found = explanation.explain(content, content_type or served_as, url=url, model=model)
    with standard_output() as output:
        if as_json:
            output.write(json_line(found))
            return
        from rich.console import Console, Group

        from consumer.cli.explaining import laid_out

        console = Console(width=None if output.isatty() else 160, highlight=False)
        with console.capture() as page:
            console.print(Group(*laid_out(name, found, passages)))
        output.write(re.sub(" +\n", "\n", page.get()).encode())


def _from_file(path: str, selection: Selection | None, max_bytes: int) -> Fetched:
    from consumer.files.output import safe
    from consumer.files.reading import documents_in
    from consumer.files.source import FAULTS, cause_of
    from consumer.files.walk import Problem, name_of, walk

    number, shown = None, safe(name_of(path))
    try:
        if (parts := re.fullmatch(r"(.+)#([0-9]{1,12})", path, re.DOTALL)) and not Path(path).exists():
            path, number = parts[1], int(parts[2])
        if Path(path).is_dir():
            raise UserError(f"{shown} is a folder: explain takes one document, and detect takes many")
        (file,) = walk([path])
        if isinstance(file, Problem):
            raise UserError(f"{shown}: {file.cause}")
        if selection:
            return _from_table(file, number, selection)
        for found in documents_in(file):
            if found.source and number:
                raise UserError(f"{shown}: it is no archive; for a table's row, give --field too")
            if found.number == number:
                name = " ".join(filter(None, (found.name, found.document.url)))
                return name, found.content(max_bytes), found.document.content_type, found.document.url
            if number is None:
                raise UserError(f"{shown} is an archive: name one document as detect lists it, such as {shown}#1")
    except FAULTS as error:
        raise UserError(f"{shown}: {cause_of(error)}") from None
    raise UserError(f"{shown}: there is no such document")


def _from_table(file: File, number: int | None, selection: Selection) -> Fetched:
    from consumer.files.source import Source
    from consumer.files.tables.opening import open_table
    from consumer.files.walk import name_of

    if number is None:
        raise OSError("name one row as detect lists it, with # and its number")
    with Source(file) as source:
        for batch in open_table(source, selection).batches():
            for _, value, url in (cell for cell in batch.rows.cells if cell[0] == number):
                if isinstance(value, Unreadable):
                    raise OSError(value.detail)
                name = " ".join(filter(None, (name_of(file.path, number), url)))
                return name, as_given(value, batch.rows.is_decoded), None, url
    raise OSError("there is no such row")


def _from_kafka(id: str, kafka: Kafka, format: Format, max_bytes: Size) -> Fetched:
    from consumer.files.reading import content_of
    from consumer.kafka import loop
    from consumer.kafka.connection import Cluster
    from consumer.kafka.lookup import fetch_document
    from consumer.monitoring import logs

    if not kafka.brokers:
        raise typer.BadParameter("--id needs --brokers, or HANENC_BROKERS")
    logs.configure("critical")
    document = loop.run(fetch_document(Cluster(kafka), id, format, max_bytes))
    name, content = " ".join(filter(None, (id, document.url))), content_of(document, max_bytes)
    return name, content.decode() if document.decoded else content, document.content_type, document.url
