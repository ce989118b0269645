"""Publishes files to the input topic. Unlike the service's sender, it gives up in an outage and says how far it got."""

import asyncio
from collections import deque
from collections.abc import Iterable

from aiokafka import AIOKafkaProducer, errors

from consumer.documents.pieces import as_file
from consumer.errors import UserError
from consumer.files.output import counted
from consumer.files.progress import Progress
from consumer.files.reading import Found, documents_in
from consumer.files.source import FAULTS, cause_of
from consumer.files.walk import File, Problem
from consumer.kafka.connection import Cluster, close_within
from consumer.kafka.sender import TOO_LARGE, partition_for
from hanenc_core.crawl import records

_HEADER_ROOM = 256 << 10
_RECORD_ROOM = 1 << 10  # for the key and headers of a usual record


class Upload:
    def __init__(self, cluster: Cluster, topic: str, source: str | None, chunk_bytes: int, progress: Progress) -> None:
        self._cluster = cluster
        self._topic = topic
        self._source = source
        self._chunk_bytes = chunk_bytes
        self._progress = progress
        self._unconfirmed: deque[tuple[asyncio.Future[object], int, bool]] = deque()
        """Each record's delivery, its size, and whether it ends a document."""
        self._in_flight = 0
        self.documents = self.records = self.size = 0
        """What the brokers have confirmed."""

    async def run(self, files: Iterable[File | Problem], content_type: str | None) -> None:
        await self._cluster.check()
        self._producer = producer = AIOKafkaProducer(
            # It does not try again, so it waits longer than the service.
            **self._cluster.options | {"request_timeout_ms": int(2000 * self._cluster.request_timeout)},
            acks="all",
            max_batch_size=self._chunk_bytes,
            max_request_size=self._chunk_bytes + _HEADER_ROOM,
        )
        try:
            await producer.start()
            self._partitions = len(await self._cluster.partitions(producer, self._topic))
            for file in files:
                if problem := file if isinstance(file, Problem) else await self._send_file(file, content_type):
                    self._progress.report(problem)
            await self._confirm(down_to=0)
        except errors.KafkaError as error:
            raise UserError(f"{self._explain(error)}; stopped after {counted(self.documents, 'document')}") from None
        finally:
            await close_within(1, producer.stop())

    async def _send_file(self, file: File, content_type: str | None) -> Problem | None:
        done = 0
        try:
            for found in documents_in(file, content_type):
                await self._send_document(found)
                if found.number:
                    self._progress.advance(found.position - done)
                    done = found.position
        except FAULTS as error:
            return Problem(file.path, cause_of(error))
        return None

    async def _send_document(self, found: Found) -> None:
        document = found.document
        # Every pipe has the same name, and chunks of two documents under one id would mix.
        doc_id = document.doc_id or (None if found.file.size is None else found.name)
        for key, value, headers in records(
            as_file(document.body),
            doc_id=doc_id,
            url=document.url,
            source=self._source,
            content_type=document.content_type,
            content_encoding=document.content_encoding,
            http_status=document.http_status,
            chunk_bytes=self._chunk_bytes,
        ):
            await self._confirm(down_to=self._cluster.max_request_bytes - len(value) - _RECORD_ROOM)
            # This waits while the partition's batch is full, which bounds the memory.
            partition = partition_for(key, self._partitions)
            delivery = await self._producer.send(self._topic, value, key, partition, headers=headers)
            self._unconfirmed.append((delivery, len(value), False))
            self._in_flight += len(value) + _RECORD_ROOM
            self._progress.advance(0 if found.number else len(value))
        self._unconfirmed[-1] = delivery, len(value), True

    async def _confirm(self, down_to: int) -> None:
        """Count what the brokers have, and wait until so few bytes are on their way that one request takes them."""
        while self._unconfirmed and (self._in_flight > down_to or self._unconfirmed[0][0].done()):
            delivery, size, ends_document = self._unconfirmed.popleft()
            await delivery
            self._in_flight -= size + _RECORD_ROOM
            self.records += 1
            self.size += size
            self.documents += ends_document

    def _explain(self, error: errors.KafkaError) -> str:
        if isinstance(error, TOO_LARGE):
            return f"topic {self._topic} takes no records this large: lower --chunk-bytes"
        if isinstance(error, errors.TopicAuthorizationFailedError):
            return f"not authorised to write to topic {self._topic}"
        return f"the brokers did not take a record ({type(error).__name__})"
