import json
import logging
import random
import re
from pathlib import Path

import pytest
from msgspec import structs
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from consumer.errors import Reason
from consumer.monitoring import logs
from consumer.monitoring.feeds import Feeds
from consumer.monitoring.histogram import Histogram
from consumer.monitoring.metrics import Metrics
from consumer.settings import Connection, Settings
from consumer.verdicts import Judged
from hanenc_core import Span
from tests.consumer.owner import Owner
from tests.texts import GARBLED

DOCS = Path(__file__).parents[2] / "docs"
SPANS = (Span("utf8-as-gbk", 0, 9),)


def verdict(source, damage=0.0, mislabelled=False, offset=0, spans=SPANS):
    return Judged(
        1, f"in:0:{offset}", None, True, None, source, None, 0, "m", "UTF-8", 1, "exclusive", 9,
        "garbled" if damage else "clean", 9, None, mislabelled, "zh-Hans", damage, spans if damage else (),
    )  # fmt: skip


def samples(collector, name):
    return {
        tuple(s.labels.values()): s.value for family in collector.collect() for s in family.samples if s.name == name
    }


def sources(feeds):
    return {source for (source,) in samples(feeds, "hanenc_feed_documents_total")}


def test_feeds_past_the_limit_share_one_label():
    feeds = Feeds(2)
    feeds.count([verdict("a"), verdict("b", 0.5), verdict("c", 0.25, True), verdict("(other)"), verdict("a")], [], 0)
    assert samples(feeds, "hanenc_feed_documents_total") == {("a",): 2, ("b",): 1, ("(other)",): 2}
    assert samples(feeds, "hanenc_feed_damage_total") == {("b", "utf8-as-gbk"): 0.5, ("(other)", "utf8-as-gbk"): 0.25}
    assert samples(feeds, "hanenc_feed_mislabelled_total") == {("a",): 0, ("b",): 0, ("(other)",): 1}


def test_the_kind_is_the_widest_and_the_example_among_the_worst():
    feeds, spans = Feeds(1), (Span("undecodable", 0, 5), Span("gbk-as-utf8", 5, 9), Span("gbk-as-utf8", 10, 14))
    feeds.count([verdict("a", 0.9, offset=7, spans=spans), verdict("a", 0.001, offset=8)], [], 0)
    assert samples(feeds, "hanenc_feed_garbled_total") == {("a", "gbk-as-utf8"): 1, ("a", "utf8-as-gbk"): 1}
    assert samples(feeds, "hanenc_feed_example_offset") == {("a", "garbled", "in", "0"): 7}


@pytest.mark.slow
def test_one_feed_that_turns_bad_among_100_000_gets_series_on_every_replica():
    """1,500 documents a second over three replicas, with one in twenty of everyone's garbled."""
    rng, replicas = random.Random(0), [Feeds(1000) for _ in range(3)]
    ever = [set() for _ in replicas]
    for second in range(0, 200, 2):
        for feeds, seen in zip(replicas, ever, strict=True):
            batch = [verdict(f"host{rng.randrange(100_000)}", rng.random() < 0.05) for _ in range(1000)]
            batch += [verdict("busy")] * 5 * (second >= 60)
            batch += [verdict("news", second >= 100 and rng.random() < 0.4)] * (second >= 10)
            feeds.count(batch, [], second)
            if second % 10 == 0:
                assert len(sources(feeds)) <= 1001
                seen |= sources(feeds)
    for feeds, seen in zip(replicas, ever, strict=True):
        assert {"news", "busy"} <= sources(feeds)
        assert samples(feeds, "hanenc_feed_damage_total")["news", "utf8-as-gbk"] >= 5
        assert len(seen) < 1500  # few series come and go


def without_text(source, status, **fields):
    return structs.replace(verdict(source), status=status, encoding=None, language=None, **fields)


TROUBLES = {
    "empty": (without_text("quiet", "empty"), "unreadable", 0),
    "binary": (without_text("quiet", "binary", media_type="text/html"), "unreadable", 0),
    "English": (structs.replace(verdict("quiet"), language="other"), "zh-Hans", 1),
    "titles": (verdict("quiet", 0.001), "spoilt", 0),
}


@pytest.mark.parametrize(("broken", "of", "usual"), TROUBLES.values(), ids=TROUBLES)
def test_a_quiet_feed_that_changes_gets_series_with_its_past(broken, of, usual):
    feeds = Feeds(10)
    for second in range(0, 900, 10):
        others = [verdict(f"busy{n % 20}") for n in range(200)] + [verdict(f"host{second}-{n}") for n in range(1200)]
        feeds.count([*others, *[broken if second >= 300 else verdict("quiet")] * 2], [], second)
        assert second > 300 or "quiet" not in sources(feeds)
    assert samples(feeds, "hanenc_feed_usual_ratio")["quiet", of] == usual


def test_only_what_was_due_to_have_text_is_unreadable():
    feeds = Feeds(1)
    due = [
        without_text("a", "empty", http_status=200),
        without_text("a", "binary"),
        without_text("a", "binary", media_type="application/json"),
    ]
    others = [without_text("a", "empty", http_status=304), without_text("a", "binary", media_type="image/png")]
    feeds.count(due + others, [], 0)
    assert samples(feeds, "hanenc_feed_unreadable_total") == {("a", "empty"): 1, ("a", "binary"): 2}


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_silent_feed_keeps_its_series_unless_it_has_moved_to_another_replica(has_moved):
    feeds = Feeds(8)
    for second in range(0, 3600, 10):
        if second == 600 and has_moved:
            feeds.rebalanced(second)
        feeds.count(
            [verdict("wire")] * 20 * (second < 600) + [verdict(f"host{n % 20}") for n in range(200)], [], second
        )
    assert ("wire" in sources(feeds)) != has_moved


def test_a_feed_with_false_labels_gets_series():
    feeds = Feeds(10)
    for second in range(60):
        feeds.count([verdict(f"host{n}") for n in range(50)] + [verdict("liar", mislabelled=True)], [], second)
    assert "liar" in sources(feeds)


def test_a_source_stays_text_in_the_exposition():
    name, metrics, owner = 'a"} 1\\n{b="\\', Metrics(Settings(Connection(brokers="unused")), "m"), Owner()
    owner.append((GARBLED, [("source", name.encode())]))
    list(owner.pipeline.process(owner.partition, owner.log))
    metrics.count(owner.outbox.take(), 0.01)
    registry = CollectorRegistry()
    registry.register(metrics)
    families = text_string_to_metric_families(generate_latest(registry).decode())
    assert {s.labels["source"] for f in families for s in f.samples if "source" in s.labels} == {name, "(other)"}


def test_histogram_buckets_include_their_bound():
    histogram = Histogram("h", "", [1, 10])
    histogram.observe([1000, 1001, 20_000], unit=0.001)
    histogram.observe([])
    assert [sample.value for sample in histogram.family().samples][:4] == [1, 2, 3, 3]


def test_the_manual_names_every_metric_and_reason():
    families = Metrics(Settings(Connection(brokers="unused")), "m").collect()
    names = {family.name + ("_total" if family.type == "counter" else "") for family in families}
    assert names == set(re.findall(r"^\| `(hanenc_(?!process)\w+)`", (DOCS / "metrics.md").read_text(), re.MULTILINE))
    assert all(f"| `{reason}` |" in (DOCS / "verdicts.md").read_text() for reason in Reason)


def test_logs_are_json_and_do_not_repeat(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.WARNING)
    logs.configure("debug")
    logs.include_client_library()
    for about in "a", "a", "b":
        logging.getLogger("consumer").error("failed\n%s", about, extra={"about": about})
    logging.getLogger("aiokafka.conn").debug("a request, with a password")
    entries = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [(entry["level"], entry["message"]) for entry in entries] == [("error", "failed\na"), ("error", "failed\nb")]
