"""Apache Kafka, two replicas, Prometheus and Alertmanager, under a crawl of 100,000 hosts."""

import json
import re
import subprocess
import time
from functools import partial

import pytest

from tests.deploy.alertmanager import Alertmanager
from tests.deploy.crawl import FOOTER, HOSTS, MISREAD, NEWS, ROUNDS_A_MINUTE, WIRE, Crawl
from tests.deploy.prometheus import MINUTE, Prometheus, hastened
from tests.deploy.tools import DASHBOARD, RULES
from tests.kafka.processes import wait_for
from tests.kafka.service import HANENC, Stream

PATIENCE = 15 * MINUTE + 120
pytestmark = pytest.mark.timeout(8 * PATIENCE)

BOARD = json.loads(DASHBOARD.read_text())
VARIABLES = {"$namespace": ".*", "$job": "hanenc", "$__rate_interval": "5m", "$__range": "1h"}


@pytest.fixture(scope="module")
def stream(broker, tmp_path_factory):
    with Stream(broker, tmp_path_factory.mktemp("replicas"), partitions=4) as stream:
        replicas = stream.start(), stream.start()
        wait_for(lambda: all(r.metric("hanenc_assigned_partitions") == 2 for r in replicas), "a shared topic", 120)
        yield stream


@pytest.fixture(scope="module")
def alertmanager(tmp_path_factory):
    with Alertmanager(tmp_path_factory.mktemp("alertmanager")) as alertmanager:
        yield alertmanager


@pytest.fixture(scope="module")
def prometheus(stream, alertmanager, tmp_path_factory):
    ports = [replica.port for replica in stream.services]
    with Prometheus(tmp_path_factory.mktemp("prometheus"), ports, alertmanager.port) as prometheus:
        wait_for(lambda: len(prometheus.query("up == 1")) == 2, "the first scrapes", PATIENCE)
        yield prometheus


@pytest.fixture(scope="module")
def crawl(stream, prometheus):
    with Crawl(stream) as crawl:
        # Long enough to visit every host, and for a false alarm to outlast its wait.
        wait_for(lambda: crawl.rounds >= 20 * ROUNDS_A_MINUTE > HOSTS / 1000, "a healthy crawl", 2 * PATIENCE)
        yield crawl


def example_of(alert, stream):
    """What the command in the alert's description prints."""
    _, *arguments = alert["annotations"]["description"].partition("See an example: ")[2].split()
    command = [HANENC, *arguments, "--brokers", stream.broker.address]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


EXPECTED = {
    ("HanencFeedGarbled", NEWS): r"is [34]\d% garbled: UTF-8 read as GBK The damage can be repaired in part",
    ("HanencFeedGarbled", "titles.example"): r"is \d% garbled: UTF-8 read as Latin-1 The damage can be repaired\. See",
    ("HanencFeedUnreadable", "empty.example"): r"has no text in \d+% of its documents: they are empty",
    ("HanencFeedUnreadable", "brotli.example"): r"has no text in \d+% of its documents: they are binary",
    (
        "HanencFeedLanguageChanged",
        "denied.example",
    ): r"has changed its language: \d+% of its documents are now not Chinese",
    ("HanencFeedSilent", WIRE): "has sent nothing",
}


def firing(prometheus, period=None):
    query = 'ALERTS{alertstate="firing"}'
    found = prometheus.query(f"max_over_time({query}[{period}])" if period else query)
    return {(labels["alertname"], labels.get("source")) for labels in found}


def test_each_broken_feed_fires_and_resolves_and_no_other_does(stream, prometheus, alertmanager, crawl):
    news = f'hanenc_feed_damage_total{{source="{NEWS}",kind="utf8-as-gbk"}}'
    assert prometheus.query(f'hanenc_feed_garbled_total{{source="{FOOTER}"}} > 100')
    assert not prometheus.query(f'{news} or hanenc_feed_documents_total{{source="denied.example"}}')

    crawl.is_broken, turned = True, time.monotonic()
    wait_for(lambda: firing(prometheus) == EXPECTED.keys(), "the alerts", PATIENCE)
    print(f"all fired within {(time.monotonic() - turned) / MINUTE:.1f} minutes")
    assert len(prometheus.query(news)) == 2
    assert "UTF-8 read as GBK" in example_of(*prometheus.firing("HanencFeedGarbled", source=NEWS), stream)
    for (name, source), words in EXPECTED.items():
        line, *_ = wait_for(partial(alertmanager.lines, f"[firing] {name}: {source} "), "a notification", PATIENCE)
        print(line)
        assert re.search(words, line)

    replica, port = stream.services[0], stream.services[0].port
    assert replica.stop() == 0
    stream.start("--metrics-port", port).wait_ready()
    prometheus.restart()
    time.sleep(12 * MINUTE)  # long enough for the new replica to take the faults for usual
    wait_for(lambda: firing(prometheus) == EXPECTED.keys(), "the alerts after the restarts", PATIENCE)

    crawl.is_broken, mended = False, time.monotonic()
    wait_for(lambda: not firing(prometheus), "the alerts to resolve", PATIENCE)
    print(f"all resolved within {(time.monotonic() - mended) / MINUTE:.1f} minutes")
    for name, source in EXPECTED:
        wait_for(partial(alertmanager.lines, f"[resolved] {name}: {source} "), "a notification", PATIENCE)
    assert firing(prometheus, "24h") == EXPECTED.keys()
    # Only those in the latest scrape: for a while after its restart, Prometheus also shows the old replica's.
    feeds = "count by (instance) (timestamp(hanenc_feed_documents_total) == on (instance) group_left timestamp(up))"
    assert len(prometheus.query(f"max_over_time({feeds}[2h:1m]) == 1001")) == 2


@pytest.mark.parametrize("panel", [p for p in BOARD["panels"] if p["type"] != "row"], ids=lambda panel: panel["title"])
def test_each_query_of_a_panel_has_data(panel, prometheus, crawl):
    assert panel["targets"]
    for target in panel["targets"]:
        query, now = (
            hastened(re.sub(r"\$\w+", lambda name: VARIABLES.get(name[0], name[0]), target["expr"])),
            time.time(),
        )
        start = now if target.get("instant") else now - 10 * MINUTE
        results = prometheus.api("query_range", query=query, start=start, end=now, step=MINUTE)["result"]
        assert any(value != "NaN" for result in results for _, value in result["values"]), query
        legend = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
        assert all(legend <= result["metric"].keys() for result in results)


def test_no_dashboard_variable_holds_a_feed_name():
    """Grafana pastes variables into queries, and some of its versions leave quotation marks unescaped."""
    assert [variable["name"] for variable in BOARD["templating"]["list"]] == ["datasource", "namespace", "job"]


def test_the_rules_run_and_read_only_series_that_exist(prometheus, crawl):
    assert {rule["health"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]} == {"ok"}
    missing = set(re.findall(r"([\w:]+){job=", RULES.read_text())) - set(prometheus.api("label/__name__/values"))
    # The next test makes these.
    assert missing <= {
        "trouble:hanenc_feeds:many",
        "instance:hanenc_process:unwatched",
        "source:hanenc_feed_languages:inherited",
    }


def test_500_garbled_feeds_are_one_page_and_are_forgotten_once_they_are_over(prometheus, alertmanager, crawl):
    before, crawl.many_are_broken = len(alertmanager.notifications()), True
    wait_for(lambda: prometheus.firing("HanencManyFeedsBroken"), "the alert", PATIENCE)
    time.sleep(10 * MINUTE)
    (page,) = alertmanager.notifications()[before:]
    print(*page)
    assert len(page) == 1
    assert re.match(r"\[firing] HanencManyFeedsBroken: [45]\d\d feeds are garbled at once.+ utf8-as-gbk", page[0])

    crawl.many_are_broken = False
    wait_for(lambda: not prometheus.query("ALERTS"), "the alert to resolve", 2 * PATIENCE)
    prometheus.restart(forgetting=True)
    time.sleep(8 * MINUTE)
    assert prometheus.query("hanenc_feed_damage_total > 20")
    assert not prometheus.query('max_over_time(ALERTS{alertname!="HanencAbsent"}[1h])')  # pending until a scrape


def test_one_burst_fires_and_hostile_names_stay_text(stream, prometheus, crawl):
    names = {name: name for name in ['a"} or up{b="\\', "{{ $value }}`%s$(id)", "<script>新闻</script>"]}
    names |= {b"a\n\x1b[2J\xff": "a\ufffd\ufffd[2J\\xff", "x" * 5000: "x" * 253}
    for name in names:
        for _ in range(60):
            crawl.send(name, MISREAD)
    for label in names.values():
        (alert,) = wait_for(lambda: prometheus.firing("HanencFeedGarbled", source=label), label, PATIENCE)  # noqa: B023
        assert alert["annotations"]["summary"] == f"{label} is 100% garbled: UTF-8 read as GBK"
        assert re.fullmatch(
            r"The damage [^\n]+\nSee an example: hanenc explain --id [\w-]+:\d:\d+", alert["annotations"]["description"]
        )
    assert all(replica.logs() for replica in stream.services)  # each line is still one JSON object
