"""Values for the chart, and what it renders from them."""

import json
import re

import yaml

from tests.deploy.tools import ROOT, run

CHART = ROOT / "helm"
REQUIRED = {"brokers": "kafka.invalid:9092", "image": {"repository": "registry.invalid/hanenc"}}
SWITCHES = "serviceMonitor", "prometheusRule", "dashboard", "podDisruptionBudget", "networkPolicy", "keda"
SECURE = {"tls": {"caSecret": "ca", "clientSecret": "client"}, "sasl": {"mechanism": "PLAIN", "secret": "login"}}
EVERYTHING = REQUIRED | SECURE | {switch: {"enabled": True} for switch in SWITCHES}
_MANUAL = (ROOT / "docs/security.md").read_text()
CONFLUENT, EVENT_HUBS, MSK = (REQUIRED | yaml.safe_load(text) for text in re.findall(r"(?s)```yaml(.*?)```", _MANUAL))


def render(values, *flags):
    """The resources, by kind."""
    text = run("helm", "template", "hanenc", CHART, "--namespace=crawl", "--values=-", *flags, input=json.dumps(values))
    return {resource["kind"]: resource for resource in yaml.safe_load_all(text)}
