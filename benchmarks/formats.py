"""Times the service's core without Kafka: each input format and compression, and a scrape at the series limit."""

import base64
import gzip
import json
import time
from collections.abc import Callable
from compression import zstd
from functools import partial

import brotli
from prometheus_client import CollectorRegistry, generate_latest

from benchmarks.crawl import Crawl
from benchmarks.library import texts
from consumer.documents.judge import Judge
from consumer.monitoring.metrics import Metrics
from consumer.settings import Connection, Format, InputFormat, Judging, Settings
from consumer.stream.checkpoint import Checkpoint
from consumer.stream.outbox import Mail, Outbox
from consumer.stream.partition import Partition
from consumer.stream.pipeline import Pipeline
from consumer.stream.record import Record

SIZES = (200, 100_000, 1_000_000)


def _warc(body: bytes) -> bytes:
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body
    head = b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.cn/\r\nContent-Length: %d\r\n\r\n"
    return head % len(block) + block + b"\r\n\r\n"


# The format, the content-encoding, and how a body is wrapped.
FORMS: dict[str, tuple[InputFormat, bytes, Callable[[bytes], bytes]]] = {
    "raw": ("raw", b"", bytes),
    "gzip": ("raw", b"gzip", gzip.compress),
    "br": ("raw", b"br", partial(brotli.compress, quality=5)),
    "zstd": ("raw", b"zstd", zstd.compress),
    "json-text": ("json-text", b"", lambda body: json.dumps({"body": body.decode(errors="ignore")}).encode()),
    "json-base64": ("json-base64", b"", lambda body: b'{"body": "%s"}' % base64.b64encode(body)),
    "warc": ("warc", b"", _warc),
}


def judged(records: list[Record], input_format: InputFormat = "raw") -> Mail:
    settings = Settings(Connection(brokers=""), format=Format(input_format=input_format))
    outbox = Outbox(settings.topics)
    pipeline = Pipeline(Judge(Judging()), settings, outbox)
    for _ in pipeline.process(Partition("documents", 0, Checkpoint.restore(0, "")), records):
        pass
    mail = outbox.take()
    if len(mail.judged) != len(records):
        raise RuntimeError(f"{input_format}: some records were rejected")
    return mail


def best_seconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def time_formats() -> None:
    crawl = Crawl(["zh-Hans"], legacy=0, garbled=0)
    bodies = [(crawl.pages if size > 1000 else crawl.texts)(size, 1)[0] for size in SIZES]
    print("| µs a document |", " | ".join(f"{size:,} B" for size in SIZES), "|\n|" + " --- |" * (len(SIZES) + 1))
    for name, (input_format, coding, wrap) in FORMS.items():
        cells = []
        for body in bodies:
            value, headers = wrap(body), [("content-encoding", coding)] if coding else []
            records = [Record(offset, 0, None, value, headers) for offset in range(min(5000, 20_000_000 // len(body)))]
            cells.append(f"{best_seconds(partial(judged, records, input_format)) / len(records) * 1e6:,.0f}")
        print("|", name, "|", " | ".join(cells), "|")


def time_scrape() -> None:
    """Every feed with a place has two encodings, a kind of damage and a false label."""
    settings = Settings(connection=Connection(brokers="127.0.0.1:9092"))
    bodies = [texts.awkward(name, 200) for name in ("clean UTF-8", "clean GBK", "UTF-8 as Latin-1")]
    label = ("content-type", b"text/html; charset=utf-8")
    records = [
        Record(offset, 0, None, bodies[offset % 3], [("source", b"feed%d.example.cn" % (offset // 3)), label])
        for offset in range(6 * settings.monitoring.max_sources)
    ]
    metrics, registry = Metrics(settings, "stock"), CollectorRegistry()
    metrics.count(judged(records), 0)
    registry.register(metrics)
    lines = generate_latest(registry).count(b"\n")
    print(f"\nA scrape of {lines:,} lines takes {best_seconds(partial(generate_latest, registry)) * 1000:.0f} ms.")


if __name__ == "__main__":
    time_formats()
    time_scrape()
