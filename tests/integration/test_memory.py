"""Memory is bounded by the settings, whatever waits in Kafka."""

from compression import zstd

from consumer.settings import MIB
from tests.kafka.processes import wait_for
from tests.kafka.service import Stream
from tests.texts import GBK, chunk_headers

LIMIT_MB = 250
PAGE = (b"<p class='text'>" + GBK + b"</p>" + b" " * 900) * 100


def judged(service, count):
    wait_for(lambda: service.metric("hanenc_documents_total") >= count, f"{count} verdicts", 300)
    return service.metric("hanenc_documents_total")


def test_ten_times_the_backlog_takes_no_more(stream):
    peaks = []
    for pages in 400, 4000:
        for number in range(pages):
            stream.send(PAGE, partition=number % 2)
        for number in range(100 * pages):
            stream.send(GBK, partition=number % 2)
        stream.flush()
        service = stream.start()
        judged(service, 101 * pages)
        peaks.append(service.peak_memory())
        assert service.stop() == 0
    print("peak MB:", peaks)
    assert max(peaks) < min(LIMIT_MB, peaks[0] + 40)


def test_a_blocked_output_stops_the_reading(stream):
    stream.broker.configure_topic(stream.output, {"max.message.bytes": 100})
    for _ in range(100_000):
        stream.send(GBK)
    stream.flush()
    service = stream.start()
    wait_for(lambda: service.metric("hanenc_errors_total", kind="publish") > 4, "failed deliveries")
    assert service.metric("hanenc_lag_records") > 50_000
    assert service.peak_memory() < LIMIT_MB


def test_a_blocked_output_stops_the_reading_of_many_partitions(broker, tmp_path):
    with Stream(broker, tmp_path, partitions=60, output_config={"max.message.bytes": "100"}) as stream:
        for number in range(240):
            for _ in range(1000):
                stream.send(GBK.ljust(1000), partition=number % 60)
        stream.flush()
        service = stream.start()
        wait_for(lambda: service.metric("hanenc_errors_total", kind="publish") > 6, "failed deliveries")
        print("peak MB:", service.peak_memory())
        assert service.peak_memory() < LIMIT_MB / 2


def test_at_both_limits_of_unfinished_documents(stream):
    for number in range(10_100):
        stream.send(GBK, chunk_headers(f"plain{number}", 0, url=f"https://example.cn/{number}"))
    service = stream.start()
    assert {verdict["reason"] for verdict in stream.finals(100)} == {"too_many_unfinished"}
    wait_for(lambda: service.metric("hanenc_unfinished_documents") == 10_000, "the gauge")
    print("peak MB:", service.peak_memory())

    for number in range(100, 10_100):  # the memory that these free must serve the windows that follow
        if number % 100:
            stream.send(b"", chunk_headers(f"plain{number}", 1, last=True))
    wide_open = zstd.compress(PAGE * 50, options={zstd.CompressionParameter.window_log: 22})[:-1]
    for number in range(60):
        stream.send(wide_open, chunk_headers(f"zstd{number}", 0, content_encoding="zstd"))
    stream.send(b"")
    wait_for(lambda: service.metric("hanenc_documents_total", status="empty") == 1, "the last record", 300)
    assert service.metric("hanenc_rejections_total", reason="unfinished_too_large") > 30
    print("peak MB:", service.peak_memory())
    assert service.peak_memory() < LIMIT_MB


def test_a_256_mib_document_starves_neither_heartbeats_nor_probes(stream):
    # Kafka's compression puts the whole document into one fetch.
    producer, chunk = (
        stream.broker.producer({"compression.type": "zstd"}),
        (PAGE * 6)[: MIB // 2 - 1000].ljust(MIB // 2),
    )
    for number in range(512):
        producer.produce(stream.input, chunk, partition=0, headers=chunk_headers("large", number, number == 511))
    assert producer.flush(120) == 0
    service = stream.start("--session-timeout", 4, "--stall-timeout", 4).wait_ready()

    def done():
        assert service.get("/healthz")[0] == 200
        return service.metric("hanenc_documents_total")

    wait_for(done, "the verdict", 300)
    assert stream.finals(1)[0]["size"] == 256 * MIB
    assert service.metric("hanenc_rebalances_total") == 1
    print("peak MB:", service.peak_memory())
    assert service.peak_memory() < LIMIT_MB
