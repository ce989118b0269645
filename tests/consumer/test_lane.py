"""From fetched bytes to verdicts, on logs that are damaged, cut and fetched unreliably."""

import json
import random
import struct

import google_crc32c
import pytest
from aiokafka import TopicPartition
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from hypothesis import given, settings
from hypothesis import strategies as st

from consumer.documents.judge import Judge
from consumer.errors import Rejection
from consumer.kafka.batches import batches_in
from consumer.kafka.lane import Diverged, Lane
from consumer.kafka.protocol import Answer, Leader, Question
from consumer.kafka.records import runs_in
from consumer.monitoring.metrics import Metrics
from consumer.settings import MIB, Connection, Judging, Settings, Topics
from consumer.stream.outbox import Outbox
from consumer.stream.outputs import VERDICTS
from consumer.stream.pipeline import Pipeline
from consumer.stream.workbench import Workbench
from hanenc_core.steps import finished
from tests.texts import GBK, chunk_headers

LEADER = Leader(1, 0, "topic-id")


def batch(offset, records, epoch=0, codec=0):
    """Each record is a key, a value and headers."""
    builder = DefaultRecordBatchBuilder(2, codec, 0, -1, -1, -1, 1 << 30)
    for number, (key, value, headers) in enumerate(records):
        builder.append(number, 1000 + number, key, value, headers)
    data = builder.build()
    struct.pack_into(">qii", data, 0, offset, len(data) - 12, epoch)
    return bytes(data)


def pipeline(outbox):
    return Pipeline(Judge(Judging()), Settings(Connection(brokers="")), outbox)


def records_in(data):
    (only,) = batches_in(Answer(0, 1 << 40, 1 << 40, [], data, None), Question(LEADER, 0, -1))
    return [record for run in runs_in(only, pipeline(Outbox(Topics())).budget) for record in run.records]


SIZES = st.sampled_from([0, 1, 63, 64, 9000, 32_700, 32_768, 100_000, 262_100, 300_000])
FIELDS = st.none() | SIZES.map(lambda size: (GBK * 4000)[:size])
RECORDS = st.lists(st.tuples(FIELDS, FIELDS, st.lists(st.tuples(st.text(max_size=3), FIELDS), max_size=3)), min_size=1)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(RECORDS, st.integers(0, 4))
def test_records_of_any_size_come_out_as_they_went_in(records, codec):
    found = [(r.offset, r.timestamp, r.key, r.value, r.headers) for r in records_in(batch(7, records, codec=codec))]
    assert found == [(7 + number, 1000 + number, *record) for number, record in enumerate(records)]


@pytest.mark.parametrize("codec", range(5))
def test_nonsense_under_a_right_checksum_is_only_ever_rejected(codec):
    rng, rejected = random.Random(codec), 0
    whole = batch(0, [(b"key", GBK * copies, [("url", b"http://a/")]) for copies in (1, 500, 4000, 2)], codec=codec)
    for _ in range(300):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(62, len(whole))])])
        data[rng.choice([57, 60, *range(61, 80), rng.randrange(61, len(data))]) % len(data)] = rng.randrange(256)
        struct.pack_into(">i", data, 8, len(data) - 12)
        struct.pack_into(">I", data, 17, google_crc32c.value(bytes(data[21:])))
        try:
            records_in(bytes(data))
        except Rejection:
            rejected += 1
    assert rejected > 100


class Reader:
    """A lane, with a list of offset, epoch and batch for a broker's log."""

    def __init__(self):
        self.outbox, self.committed, self.verdicts = Outbox(Topics()), (0, ""), []
        self.metrics = Metrics(Settings(Connection(brokers="unused:1")), "model")
        self.restart()

    def restart(self):
        self.lane = Lane(TopicPartition("in", 0), self.committed, pipeline(self.outbox), self.metrics)

    def commit(self):
        point = self.lane.partition.checkpoint()
        self.committed = point.offset, point.metadata(4096)

    def fetch(self, log, most=1000):
        """As Kafka answers, in its Partition.readRecords. Whether there was anything."""
        if self.lane.has_news:
            return True
        question, end = self.lane.ask(LEADER), len(log)
        shared = [(epoch, offset + 1) for offset, epoch, _ in log if epoch <= question.last_epoch]
        epoch, epoch_end = shared[-1] if shared else (question.last_epoch, 0)
        if question.last_epoch >= 0 and (epoch < question.last_epoch or epoch_end < question.offset):
            self.lane.add(Diverged(question.offset, epoch, epoch_end))
            return True
        data = b"".join(data for _, _, data in log[question.offset :][:most])
        for each in batches_in(Answer(0, end, end, [], data, None), question):
            self.lane.add(each)
        return bool(data)

    def work(self):
        finished(self.lane.steps())
        self.verdicts += [json.loads(message.value) for message in self.outbox.take().messages[VERDICTS]]

    def catch_up(self, log):
        while self.fetch(log):
            self.work()


@pytest.mark.parametrize("seed", range(150))
def test_all_that_any_leader_ends_up_with_is_judged(seed):
    """Replicas that never copy from each other take turns to lead, while fetches are dropped and the owner changes."""
    rng, reader, names = random.Random(seed), Reader(), iter(range(10**6))
    replicas = [[]]
    for epoch in range(rng.randint(2, 8)):
        log = rng.choice(replicas)
        if rng.random() < 0.5:
            replicas.append(log := log[: rng.randint(0, len(log))])
        for _ in range(rng.randint(1, 12)):
            name = str(next(names))
            headers = chunk_headers(name, 0) if rng.random() < 0.15 else []  # never finished, so commits stay behind
            log.append((len(log), epoch, batch(len(log), [(name.encode(), b"text", headers)], epoch)))
            for step in rng.choices([reader.work, reader.commit, reader.restart, reader.lane.shed, None, None], k=3):
                step() if step else reader.fetch(log, rng.randint(1, 5))
    reader.work()
    reader.catch_up(log)

    judged = {verdict["doc_id"] for verdict in reader.verdicts} - {None}
    waiting = {attempt.origin.doc_id for attempt in reader.lane.partition.unfinished.values()}
    assert {records_in(data)[0].key.decode() for _, _, data in log} <= judged | waiting
    assert len({verdict["uid"] for verdict in reader.verdicts if verdict["doc_id"]}) == len(judged)


def chunks_in(epoch, *chunks):
    return [
        (n, epoch, batch(n, [(None, GBK * 9 * copies, chunk_headers("d", *place))], epoch))
        for n, copies, *place in chunks
    ]


@pytest.mark.parametrize("restart", [False, True])
def test_a_document_across_a_cut_is_judged_as_the_log_has_it_now(restart):
    reader, log = Reader(), chunks_in(0, (0, 1, 0), (1, 1, 1))
    reader.catch_up(log)
    if restart:
        reader.commit(), reader.restart()
    reader.catch_up(log[:1] + chunks_in(1, (1, 2, 1, True)))
    assert [verdict.get("size", "early") for verdict in reader.verdicts] == ["early", 27 * len(GBK)]


@pytest.mark.parametrize("loss", ["cut", "compacted"])
def test_an_early_verdict_gets_its_final_one_though_the_first_chunk_is_gone(loss):
    reader, other = Reader(), [(None, GBK, [])]
    log = [(0, 0, batch(0, other)), *chunks_in(0, (1, 1, 0)), (2, 0, batch(2, other))]
    reader.catch_up(log)
    reader.commit(), reader.restart()
    reader.catch_up([log[0], (1, 1, batch(1, other, 1))] if loss == "cut" else [log[0], (1, 0, b""), log[2]])
    early, final = (verdict for verdict in reader.verdicts if verdict["uid"] == "topic-id:0:0:1")
    assert (early["final"], final["reason"]) == (False, "missing_chunk")


@pytest.mark.parametrize(("at", "damage"), [(0, b"\x7f"), (16, b"\x01"), (23, b"\x7f"), (23, b"\xff"), (70, b"!")])
def test_a_damaged_header_costs_no_other_batch(at, damage):
    reader, log = Reader(), [(n, 0, batch(n, [(None, GBK, [])])) for n in range(4)]
    data = log[1][2]
    log[1] = 1, 0, data[:at] + damage + data[at + 1 :]
    reader.catch_up(log)
    assert [(v["id"], v.get("reason")) for v in reader.verdicts] == [
        (f"in:0:{n}", "unreadable_record" if n == 1 else None) for n in range(4)
    ]


def test_records_that_came_while_the_broker_was_answering_are_sound():
    data = b"".join(batch(offset, [(None, GBK, [])]) for offset in range(3))
    assert [each.intact for each in batches_in(Answer(0, 1, 1, [], data, None), Question(LEADER, 0, 0))] == [True] * 3


def test_a_batch_that_does_not_follow_the_position_is_not_taken():
    reader, log = Reader(), [(n, 0, batch(n, [(None, GBK, [])])) for n in range(3)]
    reader.lane.add(next(batches_in(Answer(0, 3, 3, [], log[2][2], None), Question(LEADER, 2, 0))))
    reader.work()
    assert (reader.verdicts, reader.lane.partition.position) == ([], 0)
    reader.catch_up(log)
    assert len(reader.verdicts) == 3


def test_huge_work_waits_for_other_huge_work_but_light_work_does_not():
    bench = Workbench()
    assert bench.claim("first", 60 * MIB)
    assert not bench.claim("second", 60 * MIB)
    assert bench.claim("third", 3 * MIB)
    assert sum(bench.claim(number, MIB) for number in range(20)) == 9
    assert bench.claim("first", 100 * MIB)
    bench.release("first")
    assert bench.claim("second", 60 * MIB)
