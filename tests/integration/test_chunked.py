"""Chunked documents across restarts and time-outs, on Apache Kafka."""

from tests.kafka.processes import wait_for
from tests.texts import GBK, chunk_headers


def test_a_restart_between_chunks_repeats_and_invents_nothing(stream):
    stream.send(GBK * 9, chunk_headers("done", 0))
    stream.send(GBK * 9, chunk_headers("open", 0))
    stream.send(GBK, chunk_headers("done", 1, last=True))
    stream.send(GBK, chunk_headers("gap", 4))
    stream.send(GBK, key=b"single")
    first = stream.start()
    stream.finals(3)
    assert first.stop() == 0
    assert stream.committed() == 1
    assert [v["doc_id"] for v in stream.everything() if not v["final"]] == ["done", "open"]

    stream.send(GBK, chunk_headers("gap", 5, last=True))
    stream.send(GBK, chunk_headers("open", 1, last=True))
    second = stream.start()
    assert stream.finals(4)[1]["size"] == len(GBK) * 10
    assert second.stop() == 0
    assert stream.committed() == 7
    assert sorted(v["doc_id"] for v in stream.everything()) == ["done", "done", "gap", "open", "open", "single"]


def test_an_abandoned_document_times_out_and_frees_the_offset(stream):
    stream.send(b"<html>", chunk_headers("d", 0))
    service = stream.start("--chunk-timeout", 1)
    assert stream.finals(1)[0]["reason"] == "chunk_timeout"
    stream.send(GBK, chunk_headers("d", 1, last=True))
    wait_for(lambda: stream.committed() == 2, "the commit")
    assert service.metric("hanenc_ignored_chunks_total") == 1
    assert len(stream.everything()) == 1


def test_a_chunk_behind_an_open_transaction_is_not_late(stream):
    other = stream.broker.producer({"transactional.id": stream.group})
    other.init_transactions(60)
    stream.send(GBK, chunk_headers("d", 0))
    stream.flush()
    other.begin_transaction()
    other.produce(stream.input, GBK, partition=0)
    other.flush(60)
    stream.send(GBK, chunk_headers("d", 1, last=True))
    stream.send(b"<html>", chunk_headers("abandoned", 0), partition=1)
    stream.flush()
    stream.start("--chunk-timeout", 1)
    assert [verdict["doc_id"] for verdict in stream.finals(1)] == ["abandoned"]
    other.abort_transaction(60)
    assert stream.finals(2)[0]["size"] == 2 * len(GBK)


def test_a_deleted_topics_unfinished_documents_get_their_final_verdicts(stream):
    stream.send(GBK * 9, chunk_headers("d", 0))
    stream.flush()
    stream.start()
    wait_for(stream.everything, "the early verdict")
    stream.broker.delete_topic(stream.input)
    assert stream.finals(1, 40)[0]["reason"] == "missing_chunk"
