"""The text topic and reprocessing, on Kafka."""

import time

from consumer.settings import MIB
from tests.kafka.processes import wait_for
from tests.texts import BIG5, GARBLED, GBK, SIMPLIFIED, TRADITIONAL, UTF8, chunk_headers

HOUR = 3_600_000


def test_a_refusing_text_topic_holds_back_the_offset_and_the_verdict(stream):
    stream.with_texts({"max.message.bytes": "100"})
    stream.send(GBK, {"job": "7"})
    stream.flush()
    first = stream.start("--drain-timeout", 1)
    wait_for(lambda: first.metric("hanenc_errors_total", kind="publish") > 1, "failed deliveries")
    assert first.stop() == 1
    assert (stream.committed() < 1, stream.everything()) == (True, [])
    stream.broker.configure_topic(stream.text_topic, {"max.message.bytes": MIB})
    second = stream.start()
    stream.finals(1)
    ((_, text, headers),) = stream.texts().values()
    assert (text, headers["job"]) == (SIMPLIFIED, b"7")
    assert second.metric("hanenc_text_bytes_total") == len(UTF8)


def test_chunks_fit_a_topic_with_a_low_limit(stream):
    stream.with_texts({"max.message.bytes": "70000"})
    stream.send(GBK * 20_000, key="a")
    stream.send(BIG5 * 900, {"long": "x" * 60_000})
    stream.send(GARBLED)
    stream.start()
    stream.finals(3)
    found = [text for _, (_, text, _) in sorted(stream.texts().items())]
    assert found == [SIMPLIFIED * 20_000, TRADITIONAL * 900, SIMPLIFIED]


def test_a_256_mib_document_whose_encoding_changes_late(stream):
    line, producer = (
        f"<p class='text'>{SIMPLIFIED}</p>{' ' * 900}\n",
        stream.broker.producer({"compression.type": "zstd"}),
    )
    lines = MIB // 2 // len(line.encode())
    for number in range(512):
        value = line.encode("utf-8" if number < 100 else "gbk") * lines
        producer.produce(stream.input, value, partition=0, headers=chunk_headers("large", number, number == 511))
    assert producer.flush(120) == 0
    service = stream.with_texts().start("--session-timeout", 4, "--stall-timeout", 4).wait_ready()
    (verdict,) = stream.finals(1, 300)
    assert (verdict.get("encoding"), verdict["stage"]) == ("gb18030", "majority")
    print("peak MB:", service.peak_memory())
    assert service.peak_memory() < 250
    assert service.metric("hanenc_rebalances_total") == 1
    assert stream.texts()[verdict["id"]][1] == line * (512 * lines)


def test_ten_thousand_unfinished_documents_and_a_backlog_of_texts(stream):
    for number in range(10_000):
        stream.send(GBK * 20, chunk_headers(str(number), 0, url=f"https://example.cn/{number}"))
    for _ in range(200):
        stream.send(GBK * 9000)
    service = stream.with_texts().start()
    wait_for(lambda: service.metric("hanenc_documents_total", status="clean") == 200, "the verdicts", 300)
    print("unfinished:", service.metric("hanenc_unfinished_documents"), "peak MB:", service.peak_memory())
    assert service.metric("hanenc_unfinished_documents") > 8500
    assert service.peak_memory() < 250


def test_a_stretch_is_judged_again_beside_the_live_group(stream):
    now = int(time.time() * 1000)
    stream.send(GBK, chunk_headers("before", 0), timestamp=now - 5 * HOUR)
    stream.send(GBK, timestamp=now - 3 * HOUR)
    stream.send(GBK, chunk_headers("before", 1, last=True), timestamp=now - 3 * HOUR)
    stream.send(GBK, timestamp=now)  # from a clock that is wrong
    stream.send(BIG5, chunk_headers("over", 0), timestamp=now - 2 * HOUR)
    stream.send(GBK, timestamp=now)
    stream.send(BIG5, chunk_headers("over", 1, last=True), timestamp=now)
    stream.send(GBK, partition=1, timestamp=now - 9 * HOUR)
    live = stream.start().wait_ready()
    stream.finals(6)
    wait_for(lambda: stream.committed() == 7, "the commit")

    stream.with_texts()
    again = stream.start("--start-from", "4h", "--until", "1h", "--metrics-port", live.port)
    assert again.process.wait(60) == 0, again.log.read_text()
    found = {id.partition(":")[2]: text for id, (_, text, _) in stream.texts().items()}
    assert found == {"0:1": SIMPLIFIED, "0:4": TRADITIONAL * 2}
    assert "2 documents" in again.log.read_text()
    assert (live.metric("hanenc_rebalances_total"), stream.committed()) == (1, 7)


def test_a_stretch_without_an_end_stops_at_the_logs_end_and_commits_nothing(stream):
    for _ in range(3):
        stream.send(GBK)
    stream.flush()
    assert stream.start("--start-from", "2001-01-01").process.wait(60) == 0
    assert (len(stream.everything()), stream.committed() < 0) == (3, True)


def test_a_stretch_that_is_stopped_early_says_so(stream):
    service = stream.start("--until", int(time.time()) + 600)
    stream.send(GBK)
    stream.finals(1)
    assert service.stop() == 1
    assert "before the end of the stretch" in service.logs()[-1]["message"]


def test_a_stretch_ends_though_its_topic_was_deleted_before_then(stream):
    service = stream.start("--start-from", "1h", "--until", int(time.time()) + 10)
    stream.send(GBK)
    stream.finals(1)
    stream.broker.delete_topic(stream.input)
    assert service.process.wait(60) == 0, service.log.read_text()
