"""Prometheus on loopback with the shipped rules, on a clock that may run faster."""

import json
import os
import re
import shutil
import time
from contextlib import suppress
from urllib.parse import urlencode

import yaml

from tests.deploy.tools import RULES, tool
from tests.kafka.processes import free_port, spawn, wait_for
from tests.kafka.service import get

SPEED = float(os.environ.get("HANENC_TEST_SPEED", "10"))
"""Every duration in rules and queries is divided by this. At 1, they are exactly as shipped.

At 20, two slow cores no longer evaluate the rules for 500 broken feeds in time, and alerts expire.
"""

MINUTE = 60 / SPEED
_SECONDS = {"s": 1, "m": 60, "h": 3600}


def hastened(text):
    def divided(duration):
        return f"{round(int(duration[1]) * _SECONDS[duration[2]] * 1000 / SPEED)}ms"

    return re.sub(r"\b(\d+)([smh])\b", divided, text)


class Prometheus:
    def __init__(self, directory, ports, alertmanager_port):
        self._directory = directory
        self._port = free_port()
        targets = [f"127.0.0.1:{port}" for port in ports]
        config = {
            "global": {"scrape_interval": hastened("30s"), "scrape_timeout": hastened("30s")},
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [f"127.0.0.1:{alertmanager_port}"]}]}]},
            "rule_files": ["rules.yml"],
            "scrape_configs": [{"job_name": "hanenc", "static_configs": [{"targets": targets}]}],
        }
        (directory / "prometheus.yml").write_text(yaml.safe_dump(config))
        (directory / "rules.yml").write_text(hastened(RULES.read_text()))

    def __enter__(self):
        flags = (
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            hastened("--rules.alert.resend-delay=1m"),
            hastened("--rules.alert.for-grace-period=1m"),
            hastened("--query.lookback-delta=5m"),
            f"--web.listen-address=127.0.0.1:{self._port}",
        )
        self._process = spawn([tool("prometheus"), *flags], self._directory / "prometheus.log", cwd=self._directory)
        wait_for(self._ready, "Prometheus to start", 120)
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def restart(self, away=0, forgetting=False):
        self._process.terminate()
        self._process.wait()
        if forgetting:
            shutil.rmtree(self._directory / "data")
        time.sleep(away)
        self.__enter__()

    def _ready(self):
        assert self._process.poll() is None, (self._directory / "prometheus.log").read_text()
        with suppress(OSError):
            return get(self._port, "/-/ready")[0] == 200

    def api(self, path, **parameters):
        status, body = get(self._port, f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, body
        return json.loads(body)["data"]

    def query(self, expression):
        """Each result's labels."""
        return [result["metric"] for result in self.api("query", query=hastened(expression))["result"]]

    def firing(self, name, **labels):
        wanted = {"alertname": name, **labels}.items()
        return [a for a in self.api("alerts")["alerts"] if a["state"] == "firing" and wanted <= a["labels"].items()]
