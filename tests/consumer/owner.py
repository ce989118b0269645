"""The service's synchronous core on one partition, with a list for a log."""

import json

from consumer.documents.judge import Judge
from consumer.documents.spool import Spool
from consumer.settings import Connection, Settings, Topics
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.outbox import Outbox
from consumer.stream.outputs import QUARANTINE, TEXTS, VERDICTS
from consumer.stream.partition import Partition
from consumer.stream.pipeline import Pipeline
from consumer.stream.record import Record
from tests.texts import chunk_headers


def chunk(doc_id, number, value, last=False, **headers):
    return value, chunk_headers(doc_id, number, last, **headers)


def chunks(doc_id, values, **headers):
    return [chunk(doc_id, n, value, n == len(values) - 1, **({} if n else headers)) for n, value in enumerate(values)]


class Owner:
    """A record is a value, or a tuple of value, headers and perhaps key."""

    def __init__(self, format=None, judging=None, limits=None, quarantine=False, writing=None):
        """With `writing`, it has a text topic."""
        topics = Topics(
            quarantine_topic="quarantine" if quarantine else None,
            quarantine_status=quarantine if isinstance(quarantine, tuple) else (),
            text_topic=writing and "texts",
        )
        groups = {"format": format, "judging": judging, "chunking": limits, "writing": writing}
        settings = Settings(Connection(brokers=""), topics, **{name: group for name, group in groups.items() if group})
        self.spool = writing and Spool(writing.spool_dir, writing.max_spool_bytes)
        self._settings = Judge(settings.judging, self.spool), settings
        self.outbox = Outbox(topics)
        self.texts = []
        self.log = []
        self.quarantined = []
        self._committed = 0, ""
        self._take_partition()

    def append(self, *records):
        for record in records:
            value, headers, key = (*record, None)[:3] if isinstance(record, tuple) else (record, [], None)
            self.log.append(Record(len(self.log), 1000 + len(self.log), key, value, headers))

    def read(self, *records):
        """Append records and read to the log's end. Gives the new verdicts."""
        self.append(*records)
        for _ in self.pipeline.process(self.partition, self.log[self.partition.position :]):
            pass
        return self._published()

    def finals(self, *records):
        return [verdict for verdict in self.read(*records) if verdict["final"]]

    def wait(self, seconds):
        """Let time pass with the broker answering, but read nothing."""
        for _ in range(seconds):
            self.partition.tick(len(self.log), 1)
        self.pipeline.assembler.expire()
        return self._published()

    def commit(self, room=4096):
        point = self.partition.checkpoint()
        self._committed = point.offset, point.metadata(room)
        assert len(self._committed[1]) <= room
        return self._committed[0]

    def restart(self, clean=True, room=4096):
        if clean:
            self.commit(room)
        self._take_partition()

    def _take_partition(self):
        self.pipeline = Pipeline(*self._settings, self.outbox)
        self.partition = Partition("in", 0, Checkpoint.restore(*self._committed))
        self.partition.enter(epoch=0)

    def _published(self):
        mail = self.outbox.take()
        self.quarantined += mail.messages[QUARANTINE]
        self.texts += mail.messages[TEXTS]
        return [json.loads(message.value) for message in mail.messages[VERDICTS]]


def outcomes(verdicts):
    """Each verdict as its document's first offset, and its reason or else its size."""
    return [(int(v["id"].rpartition(":")[2]), v.get("reason") or v.get("size", "early")) for v in verdicts]
