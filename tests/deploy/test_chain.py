"""Apache Kafka, two replicas and Prometheus, under a crawl of 100,000 hosts."""

import json
import re
import subprocess
import time

import pytest

from tests.deploy.crawl import FOOTER, HOSTS, MISREAD, NEWS, ROUNDS_A_MINUTE, Crawl
from tests.deploy.prometheus import MINUTE, Prometheus, hastened
from tests.deploy.tools import DASHBOARD, RULES
from tests.kafka.processes import wait_for
from tests.kafka.service import HANENC, Stream

PATIENCE = 15 * MINUTE + 120
pytestmark = pytest.mark.timeout(5 * PATIENCE)

BOARD = json.loads(DASHBOARD.read_text())
VARIABLES = {"$namespace": ".*", "$job": "hanenc", "$__rate_interval": "5m", "$__range": "1h"}


@pytest.fixture(scope="module")
def stream(broker, tmp_path_factory):
    with Stream(broker, tmp_path_factory.mktemp("replicas"), partitions=4) as stream:
        replicas = stream.start(), stream.start()
        wait_for(lambda: all(r.metric("hanenc_assigned_partitions") == 2 for r in replicas), "a shared topic", 120)
        yield stream


@pytest.fixture(scope="module")
def prometheus(stream, tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("prometheus"), [replica.port for replica in stream.services]) as prometheus:
        wait_for(lambda: len(prometheus.query("up == 1")) == 2, "the first scrapes", PATIENCE)
        yield prometheus


@pytest.fixture(scope="module")
def crawl(stream, prometheus):
    with Crawl(stream) as crawl:
        # Long enough to visit every host, and for a false alarm to outlast its wait.
        wait_for(lambda: crawl.rounds >= 12 * ROUNDS_A_MINUTE > HOSTS / 1000, "a healthy crawl", PATIENCE)
        yield crawl


def example_of(alert, stream):
    """What the command in the alert's description prints."""
    _, *arguments = alert["annotations"]["description"].removeprefix("See an example: ").split()
    command = [HANENC, *arguments, "--brokers", stream.broker.address]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_feed_that_turns_bad_fires_and_resolves_and_no_other_does(stream, prometheus, crawl):
    news = f'hanenc_feed_damage_total{{source="{NEWS}",kind="utf8-as-gbk"}}'
    assert prometheus.query(f'hanenc_feed_garbled_total{{source="{FOOTER}"}} > 100')
    assert not prometheus.query(news)

    crawl.news_is_bad, turned = True, time.monotonic()
    (alert,) = wait_for(lambda: prometheus.firing("HanencFeedGarbled", source=NEWS), "the alert", PATIENCE)
    crawl.news_is_bad, mended = False, time.monotonic()
    summary = alert["annotations"]["summary"]
    assert re.fullmatch(r"news\.example\.cn is [34]\d% garbled: UTF-8 read as GBK", summary)
    assert len(prometheus.query(news)) == 2

    wait_for(lambda: not prometheus.firing("HanencFeedGarbled"), "the alert to resolve", PATIENCE)
    minutes = (mended - turned) / MINUTE, (time.monotonic() - mended) / MINUTE
    print(f"{summary}; fired after {minutes[0]:.1f} minutes, and resolved after {minutes[1]:.1f}")
    ever = prometheus.query('max_over_time(ALERTS{alertstate="firing"}[24h])')
    assert [(labels["alertname"], labels.get("source")) for labels in ever] == [("HanencFeedGarbled", NEWS)]
    assert not prometheus.query("max_over_time(count by (instance) (hanenc_feed_documents_total)[2h:1m]) > 1001")
    assert "UTF-8 read as GBK" in example_of(alert, stream)


@pytest.mark.parametrize("panel", [p for p in BOARD["panels"] if p["type"] != "row"], ids=lambda panel: panel["title"])
def test_each_query_of_a_panel_has_data(panel, prometheus, crawl):
    assert panel["targets"]
    for target in panel["targets"]:
        query, now = hastened(re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], target["expr"])), time.time()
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
    assert set(re.findall(r"([\w:]+){job=", RULES.read_text())) <= set(prometheus.api("label/__name__/values"))


def test_one_burst_fires_and_hostile_names_stay_text(stream, prometheus, crawl):
    names = {name: name for name in ['a"} or up{b="\\', "{{ $value }}`%s$(id)", "<script>新闻</script>"]}
    names |= {b"a\n\x1b[2J\xff": "a\ufffd\ufffd[2J\\xff", "x" * 5000: "x" * 253}
    for name in names:
        for _ in range(60):
            crawl.send(name, MISREAD)
    for label in names.values():
        (alert,) = wait_for(lambda: prometheus.firing("HanencFeedGarbled", source=label), label, PATIENCE)  # noqa: B023
        assert alert["annotations"]["summary"] == f"{label} is 100% garbled: UTF-8 read as GBK"
        assert re.fullmatch(r"See an example: hanenc explain --id [\w-]+:\d:\d+", alert["annotations"]["description"])
    assert all(replica.logs() for replica in stream.services)  # each line is still one JSON object
