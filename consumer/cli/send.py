"""`hanenc send`."""

from typing import Annotated

import typer

from consumer.cli.arguments import SOME_FAILED, ContentType, Paths
from consumer.cli.options import with_settings
from consumer.settings import MIB, Connection, check_topic_name
from hanenc_core.crawl.sending import CHUNK_BYTES


@with_settings
def send(
    connection: Connection,
    paths: Paths,
    topic: Annotated[
        str, typer.Option("--input-topic", "--topic", envvar="HANENC_INPUT_TOPIC", help="Topic that hanenc run reads.")
    ] = "documents",
    source: Annotated[str | None, typer.Option(help="Name of the feed, for alerts.")] = None,
    content_type: ContentType = None,
    chunk_bytes: Annotated[
        int, typer.Option(min=1, max=64 * MIB, help="A larger document goes in chunks of this size.")
    ] = CHUNK_BYTES,
) -> None:
    """Publish documents to Kafka with the headers that hanenc run reads, chunking large ones.

    Example: hanenc send --brokers localhost:9092 --source archive saved-pages/ crawl.warc.gz
    """
    from consumer.files.output import counted
    from consumer.files.progress import Progress
    from consumer.files.walk import walk
    from consumer.kafka import loop
    from consumer.kafka.connection import Cluster
    from consumer.kafka.upload import Upload
    from consumer.monitoring import logs

    check_topic_name(topic)
    logs.configure("critical")
    with Progress("Sending", paths) as progress:
        upload = Upload(Cluster(connection), topic, source, chunk_bytes, progress)
        loop.run(upload.run(walk(paths), content_type))
    amount = f"{counted(upload.size, 'byte')} in {counted(upload.records, 'record')}"
    print(f"Sent {counted(upload.documents, 'document')} to {topic}: {amount}")
    if progress.problems:
        raise typer.Exit(SOME_FAILED)
