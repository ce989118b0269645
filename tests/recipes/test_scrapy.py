"""A real crawl, with the settings of the recipe."""

import json
import os
import re
import subprocess
import sys

from tests.kafka.broker import QUICK_START, jars
from tests.kafka.processes import free_port, spawn, wait_for
from tests.recipes.blocks import blocks
from tests.recipes.site import SITE
from tests.texts import SIMPLIFIED

SPIDER = """
import scrapy
from scrapy.http import JsonResponse, TextResponse


class Site(scrapy.Spider):
    name = "site"
    handle_httpstatus_list = [404]

    async def start(self):
        yield scrapy.Request(self.site + "/")

    def parse(self, response):
        if isinstance(response, TextResponse):
            title = response.json()["title"] if isinstance(response, JsonResponse) else None
            yield {"url": response.url, "text": response.text, "title": title, "id": response.meta.get("hanenc_id")}
            if title is None:
                yield from response.follow_all(css="a", meta={"hanenc_headers": {"job": 7}})
"""
ADDON, BROKERS = blocks("Scrapy")


def crawl(site, folder, settings):
    """Gives the items by their paths, and the log."""
    (folder / "spider.py").write_text(SPIDER)
    (folder / "consumer.py").write_text("raise SystemExit('a user\\'s own module')")
    (folder / "settings.py").write_text(
        f"TELNETCONSOLE_ENABLED = False\nROBOTSTXT_OBEY = True\nLOG_LEVEL = 'INFO'\n{settings}"
    )
    env = {**os.environ, "SCRAPY_SETTINGS_MODULE": "settings", "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-a", f"site={site}", "-O", "items.jsonl"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=200)
    items = map(json.loads, (folder / "items.jsonl").read_bytes().splitlines())
    return {item["url"].removeprefix(site): item for item in items}, done.stderr


def without_label(text):
    return re.sub("<meta[^>]*>", "", text)


def test_without_kafka_response_text_is_what_was_meant(site, tmp_path):
    items, log = crawl(site, tmp_path, f"{ADDON}HANENC_REPAIR = True")
    meant = {path: without_label(resource.text) for path, resource in SITE.items() if resource.text}
    assert {path: without_label(item["text"]) for path, item in items.items()} == meant, log
    assert items["/api"]["title"] == SIMPLIFIED


def test_from_a_crawl_through_kafka_to_a_java_client(site, stream, tmp_path):
    stream.with_texts().start("--copy-header", "job,last-modified")
    settings = f"{ADDON}{BROKERS.replace('kafka:9092', stream.broker.address)}HANENC_TOPIC = {stream.input!r}\n"
    items, log = crawl(site, tmp_path, f"{settings}HANENC_HEADERS = ['Last-Modified']")
    assert "'finish_reason': 'finished'" in log and "ERROR" not in log, log

    (source := tmp_path / "Texts.java").write_text(*blocks("Java"))
    java = ["java", *QUICK_START, "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", f"{jars()}/*", source]
    client = spawn(
        [*java, stream.broker.address, stream.text_topic, f"{stream.group}-java"], output := tmp_path / "java.out"
    )
    meant = {site + path: resource.text for path, resource in SITE.items() if resource.text}
    try:
        wait_for(lambda: output.read_bytes().count(b"}\n") >= len(meant) or client.poll(), "the Java client", 120)
    finally:
        client.kill()
    lines = [line for line in output.read_bytes().splitlines() if line.startswith(b"{")]
    assert {found["url"]: found["text"] for found in map(json.loads, lines)} == meant, output.read_text()[:2000]

    verdicts = {verdict["url"].removeprefix(site): verdict for verdict in stream.finals(len(SITE))}
    assert {path: verdict["http_status"] for path, verdict in verdicts.items()} == {
        p: r.status for p, r in SITE.items()
    }
    assert all(verdicts[path]["id"] == item["id"] for path, item in items.items())
    assert verdicts["/gzip"]["headers"] == {"job": "7", "last-modified": "Mon, 04 Jan 2027 00:00:00 GMT"}
    assert (verdicts["/logo"]["status"], verdicts["/garbled"]["status"]) == ("binary", "garbled")
    assert verdicts["/false-meta"]["mislabelled"]


def test_the_spider_closes_when_kafka_is_away(site, tmp_path):
    items, log = crawl(site, tmp_path, f"{ADDON}HANENC_BROKERS = '127.0.0.1:{free_port()}'\nHANENC_TIMEOUT = 2")
    assert not items
    assert "'finish_reason': 'hanenc_kafka_failed'" in log
