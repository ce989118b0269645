import re

import yaml

from hanenc_core import KINDS
from tests.deploy.tools import ROOT, RULES, run

CASES = RULES.with_name("rules_test.yml")
ALERTS = {r["alert"]: r for g in yaml.safe_load(RULES.read_text())["groups"] for r in g["rules"] if "alert" in r}


def test_promtool():
    run("promtool", "check", "rules", "--lint-fatal", RULES)
    run("promtool", "test", "rules", CASES)


def test_every_alert_is_shown_quiet_and_then_firing():
    checks = [check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case.get("alert_rule_test", ())]
    for name in ALERTS:
        assert ["exp_alerts" in check for check in checks if check["alertname"] == name].index(True) > 0


def test_the_runbook_has_every_alert_and_threshold():
    runbook = (ROOT / "docs/runbook.md").read_text()
    for name, alert in ALERTS.items():
        assert alert["annotations"]["runbook_url"] == f"docs/runbook.md#{name.lower()}"
        assert f"\n## {name}\n" in runbook
        assert f"(#{name.lower()}) | {alert['labels']['severity']} | {alert.get('for', '0m')} |" in runbook
    for number, threshold in re.findall(r"([\d.]+) # (\w+)", RULES.read_text()):
        assert f"`{threshold}` ({number})" in runbook


def test_a_misreading_is_named_as_the_library_names_it():
    replacements = re.findall(r'reReplaceAll "(.*?)" "(.*?)"', ALERTS["HanencFeedGarbled"]["annotations"]["summary"])
    misreadings = {kind: phrase for kind, phrase in KINDS.items() if re.fullmatch(r"[\w-]+ read as [\w-]+", phrase)}
    assert len(misreadings) > 20
    for name, phrase in misreadings.items():
        for pattern, replacement in replacements:
            name = re.sub(pattern, replacement, name)
        assert name == phrase
