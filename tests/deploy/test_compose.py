"""No container engine is needed: Compose reads the file, and its parts are checked against each other."""

import json
from pathlib import Path

import pytest
import yaml

from consumer.settings import Consuming, Monitoring
from tests.deploy.tools import DEPLOY, ROOT, run


@pytest.fixture(scope="module")
def services():
    return json.loads(run("docker-compose", "--file", DEPLOY / "compose.yaml", "config", "--format=json"))["services"]


def test_files_exist_and_ports_stay_on_loopback(services):
    assert services.keys() == {"kafka", "hanenc", "prometheus", "alertmanager", "webhook", "grafana"}
    build = services["hanenc"]["build"]
    assert (Path(build["context"]), ROOT / build["dockerfile"]) == (ROOT, DEPLOY / "Dockerfile")
    bound = [volume for s in services.values() for volume in s.get("volumes", ()) if volume["type"] == "bind"]
    assert bound and all(Path(volume["source"]).is_file() for volume in bound)
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_the_services_find_each_other(services):
    hanenc, config = services["hanenc"], DEPLOY / "prometheus/prometheus.yml"
    assert (
        f"://{hanenc['environment']['HANENC_BROKERS']}"
        in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    )
    assert hanenc["stop_grace_period"] == f"{Consuming().drain_timeout + 10:.0f}s"
    run("promtool", "check", "config", config)
    run("amtool", "check-config", routes := DEPLOY / "alertmanager/alertmanager.yml")
    assert f"127.0.0.1:{services['webhook']['command'][-1]}/" in routes.read_text()
    (job,) = yaml.safe_load(config.read_text())["scrape_configs"]
    assert job["job_name"] == "hanenc"
    assert job["dns_sd_configs"] == [{"names": ["hanenc"], "type": "A", "port": Monitoring().metrics_port}]
