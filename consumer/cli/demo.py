"""`hanenc demo`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from consumer.cli.arguments import require_extra
from consumer.cli.options import with_settings
from consumer.demo.samples import Input, samples
from consumer.errors import UserError
from consumer.files.walk import Problem, name_of, walk
from consumer.settings import Judging


@with_settings
def demo(
    judging: Judging,
    paths: Annotated[list[Path] | None, typer.Argument(exists=True, help="Files or folders; default: samples.")] = None,
) -> None:
    """Run the service on an embedded broker, feed it documents, and print their verdicts and texts.

    Example: hanenc demo saved-pages/
    """
    require_extra("demo", "confluent_kafka", "hanenc demo")
    from rich.console import Console

    from consumer.demo.cluster import judge_on_embedded_cluster
    from consumer.demo.report import metric_lines, verdict_table
    from consumer.kafka import loop
    from consumer.monitoring import logs

    logs.configure("error")
    with Console(stderr=True).status("Sending documents through an embedded Kafka cluster"):
        verdicts, metrics = loop.run(judge_on_embedded_cluster(_files(paths) if paths else samples(), judging))
    console = Console(width=None if Console().is_terminal else 160)
    console.print(verdict_table(verdicts))
    console.print(metric_lines(metrics), soft_wrap=True)


def _files(paths: list[Path]) -> Iterator[Input]:
    for found in walk(map(str, paths)):
        name = name_of(found.path)
        if isinstance(found, Problem):
            raise UserError(f"{name!r} can't be read: {found.cause}")
        try:
            with Path(found.path).open("rb") as file:
                yield name, file, []
        except OSError as error:
            raise UserError(f"{name!r} can't be read: {error.strerror}") from None
