"""`hanenc run`."""

import typer

from consumer.cli.options import with_settings
from consumer.errors import UserError
from consumer.settings import (
    Chunking,
    Connection,
    Consuming,
    Format,
    Judging,
    Limits,
    Monitoring,
    Settings,
    Topics,
    Writing,
)


@with_settings
def run(
    connection: Connection,
    topics: Topics,
    format: Format,
    judging: Judging,
    writing: Writing,
    chunking: Chunking,
    limits: Limits,
    consuming: Consuming,
    monitoring: Monitoring,
) -> None:
    """Judge the documents on a Kafka topic, and publish their verdicts and, if asked, their text.

    Example: hanenc run --brokers localhost:9092 --input-topic documents --output-topic verdicts
    """
    import logging

    from consumer.kafka import loop
    from consumer.kafka.service import serve
    from consumer.monitoring import logs

    logs.configure(monitoring.log_level)
    try:
        loop.run(serve(Settings(connection, topics, format, judging, chunking, limits, consuming, monitoring, writing)))
    except UserError as error:
        logging.getLogger("consumer").error("%s", error)
        raise typer.Exit(1) from None
