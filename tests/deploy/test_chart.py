"""What the chart renders, and what it refuses."""

import dataclasses
import json
import re
from typing import get_args

import pytest
import yaml

from consumer.settings import Settings
from tests.deploy.chart import CHART, CONFLUENT, EVENT_HUBS, EVERYTHING, MSK, REQUIRED, render
from tests.deploy.tools import DASHBOARD, ROOT, RULES, run

SCHEMA = json.loads((CHART / "values.schema.json").read_text())["properties"]


def pod_of(resources):
    return resources["Deployment"]["spec"]["template"]["spec"]


def env_of(resources):
    return {variable["name"]: variable.get("value") for variable in pod_of(resources)["containers"][0]["env"]}


def alerts_of(resources):
    rules = (rule for group in resources["PrometheusRule"]["spec"]["groups"] for rule in group["rules"])
    return {rule["alert"]: rule for rule in rules if "alert" in rule}


def test_lint(tmp_path):
    (tmp_path / "values.json").write_text(json.dumps(EVERYTHING))
    run("helm", "lint", "--strict", CHART, "--values", tmp_path / "values.json")


def test_brokers_and_an_image_are_enough():
    resources = render(REQUIRED)
    assert resources.keys() == {"Deployment", "Service"}
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[1]
    assert pod_of(resources)["containers"][0]["image"] == f"registry.invalid/hanenc:{version}"


def test_the_schema_and_the_defaults_are_the_services():
    fields = [field for group in dataclasses.fields(Settings) for field in dataclasses.fields(group.type)]
    flags = {f.name.replace("_", "-"): f for f in fields if not f.name.startswith(("brokers", "tls", "sasl"))}
    del flags["until"]  # a Deployment would judge its stretch again and again
    assert SCHEMA["settings"]["properties"].keys() == flags.keys()
    for flag, schema in SCHEMA["settings"]["properties"].items():
        assert "enum" not in schema or flag == "start-from" or schema["enum"] == list(get_args(flags[flag].type))
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())["settings"]
    assert defaults == {flag: flags[flag].default for flag in defaults}


def test_the_text_topic_gets_a_folder_to_write_in():
    resources = render(REQUIRED | {"settings": {"text-topic": "texts"}})
    (mount,) = pod_of(resources)["containers"][0]["volumeMounts"]
    assert mount["mountPath"] == env_of(resources)["HANENC_SPOOL_DIR"]
    assert pod_of(resources)["volumes"] == [{"name": mount["name"], "emptyDir": {}}]
    assert "volumes" not in pod_of(render(REQUIRED | {"settings": {"text-topic": "texts", "spool-dir": "/mine"}}))


def test_the_schema_knows_every_alert_and_threshold():
    known = SCHEMA["prometheusRule"]["properties"]
    assert known["alerts"]["properties"].keys() == set(re.findall(r"alert: (\w+)", RULES.read_text()))
    assert known["thresholds"]["properties"].keys() == set(re.findall(r"\d # (\w+)", RULES.read_text()))


def test_settings_arrive_as_they_were_typed():
    settings = {"input-topic": ["a", "b"], "fetch-bytes": 8_000_000, "max-sources": 0, "group": 'no: "$(HOME)"\n'}
    resources = render(
        REQUIRED | {"brokers": ["a:1", "b:2"], "settings": settings}, "--set=settings.drain-timeout=90.5"
    )
    expected = {"BROKERS": "a:1,b:2", "INPUT_TOPIC": "a,b", "FETCH_BYTES": "8000000", "MAX_SOURCES": "0"}
    expected |= {"GROUP": 'no: "$$(HOME)"\n', "DRAIN_TIMEOUT": "90.5"}
    assert {name: env_of(resources)[f"HANENC_{name}"] for name in expected} == expected
    assert pod_of(resources)["terminationGracePeriodSeconds"] == 101


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("brokers=", "set brokers"),
        ("brokers=PLAINTEXT://kafka:9092", "/brokers"),
        ("image.repository=", "set image.repository"),
        ("replicaCount=2", "replicaCount"),
        ("settings.input-topics=a", "input-topics"),
        ("settings.sasl-password=a", "sasl-password"),
        ("settings.depth=encoding", "HanencFeedGarbled could never fire"),
        ("settings.depth=encoding,prometheusRule.alerts.HanencFeedGarbled.enabled=false", "Mislabelled could never"),
        ("settings.input-topic=a,settings.input-pattern=a.*", "not both"),
        ("sasl.secret=", "SASL needs both"),
        ("sasl.mechanism=OAUTHBEARER", "keda.authentication"),
        ("sasl.extensions.pool=a", "sasl.extensions needs sasl.mechanism OAUTHBEARER"),
        ("sasl.tokenFile=/token", "sasl.tokenFile needs sasl.mechanism OAUTHBEARER"),
        ("serviceAccount.annotations.role=a", "needs serviceAccount.create"),
        ("keda.minReplicas=9", "above keda.maxReplicas"),
        ("prometheusRule.thresholds.garbledShare=40", "garbledShare"),
        ("serviceMonitor.interval=5m", "interval"),
    ],
)
def test_refusal(change, complaint):
    with pytest.raises(AssertionError, match=complaint):
        render(EVERYTHING, "--set", change)


@pytest.mark.parametrize("mechanism", ["PLAIN", "OAUTHBEARER"])
@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("", "in the clear: set tls.enabled, or allow it with sasl.withoutTls"),
        ("--set=keda.enabled=true,keda.authentication=ours", "in the clear"),
        ("--set-string=sasl.withoutTls=false", "withoutTls"),
        ("--set=settings.sasl-without-tls=true", "sasl-without-tls"),
        ("--set=settings.sasl-without-tls=true --skip-schema-validation", "belongs under tls or sasl"),
    ],
)
def test_a_secret_in_the_clear_is_refused(mechanism, flags, complaint):
    with pytest.raises(AssertionError, match=complaint):
        render(REQUIRED | {"sasl": {"mechanism": mechanism, "secret": "login"}}, *flags.split())


@pytest.mark.parametrize(
    ("change", "tls", "without_tls"),
    [
        ("sasl.withoutTls=true", False, "true"),
        ("sasl.mechanism=SCRAM-SHA-512", False, None),
        ("tls.enabled=true", True, None),
        ("tls.caSecret=ca", True, None),
        ("tls.clientSecret=client", True, None),
        ("tls.enabled=true,sasl.withoutTls=true", True, "true"),
    ],
)
def test_hanenc_and_keda_agree_on_tls(change, tls, without_tls):
    values = REQUIRED | {"sasl": {"mechanism": "PLAIN", "secret": "login"}, "keda": {"enabled": True}}
    resources = render(values, "--set", change)
    env, (trigger,) = env_of(resources), resources["ScaledObject"]["spec"]["triggers"]
    assert ("HANENC_TLS" in env, "tls" in trigger["metadata"]) == (tls, tls)
    assert env.get("HANENC_SASL_WITHOUT_TLS") == without_tls


def test_the_manuals_logins_arrive():
    assert env_of(render(CONFLUENT))["HANENC_SASL_EXTENSION"] == "identityPoolId=pool-abc1,logicalCluster=lkc-abc123"
    env = env_of(render(EVENT_HUBS))
    assert (env["HANENC_SASL_USERNAME"], env["HANENC_REQUEST_TIMEOUT"]) == ("$$ConnectionString", "60")
    resources = render(MSK)
    assert env_of(resources)["HANENC_SASL_TOKEN_FILE"] == "/token/msk"
    assert [volume["name"] for volume in pod_of(resources)["volumes"]] == ["token"]


@pytest.mark.parametrize(
    "extensions", [{"auth": "a"}, {"a_b": "a"}, *({"pool": value} for value in ("", "a,b=c", "a b=c", "a\x01", "a\n"))]
)
def test_an_extension_cannot_hold_another(extensions):
    with pytest.raises(AssertionError, match="schema"):
        render(CONFLUENT | {"sasl": CONFLUENT["sasl"] | {"extensions": extensions}})


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--set=tls.enabled=false", "in the clear"),
        ("--set=sasl.secret=login", "not both"),
        ("--set=keda.enabled=true", "keda.authentication"),
        ("--set=sidecars[0].startupProbe=null", "give it a startupProbe"),
        ("--set=sidecars[0].restartPolicy=Never", "restartPolicy"),
        ("--kube-version=1.28.9", "Kubernetes 1.29"),
    ],
)
def test_refusal_with_a_sidecars_token(flag, complaint):
    with pytest.raises(AssertionError, match=complaint):
        render(MSK, flag)


def test_a_sidecars_security_context_is_its_own_over_the_charts():
    loose = {"name": "a", "image": "a", "securityContext": {"readOnlyRootFilesystem": False}}
    reader = {"name": "b", "image": "b", "volumeMounts": MSK["volumeMounts"]}
    pod = pod_of(render(MSK | {"sidecars": [loose, reader]}, "--kube-version=1.29.0-eks-1"))
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())["securityContext"]
    contexts = [container["securityContext"] for container in pod["initContainers"] + pod["containers"]]
    assert contexts == [defaults | loose["securityContext"], defaults, defaults]


@pytest.mark.parametrize(
    ("account", "used", "created"),
    [
        ({}, None, None),
        (None, None, None),  # as after `helm upgrade --reuse-values` from a chart without it
        ({"name": "ours", "automountToken": True}, "ours", None),
        ({"create": True}, "hanenc", "hanenc"),
        ({"create": True, "name": "ours"}, "ours", "ours"),
    ],
)
def test_service_account(account, used, created):
    resources = render(REQUIRED | {"serviceAccount": account})
    assert pod_of(resources).get("serviceAccountName") == used
    assert resources.get("ServiceAccount", {}).get("metadata", {}).get("name") == created
    assert pod_of(resources)["automountServiceAccountToken"] == ("automountToken" in (account or {}))


def test_a_new_role_rolls_the_pods():
    first, second = (render(MSK, f"--set=serviceAccount.annotations.role={role}")["Deployment"] for role in "ab")
    assert first["spec"]["template"] != second["spec"]["template"]


def test_depth_encoding_keeps_the_other_alerts():
    off = ",".join(f"prometheusRule.alerts.HanencFeed{name}.enabled=false" for name in ("Garbled", "Mislabelled"))
    alerts = alerts_of(render(EVERYTHING, "--set", f"settings.depth=encoding,{off}"))
    assert alerts_of(render(EVERYTHING)).keys() - alerts.keys() == {"HanencFeedGarbled", "HanencFeedMislabelled"}


def test_the_rendered_rules_pass_the_same_cases_for_this_release_alone(tmp_path):
    resources = render(EVERYTHING)
    assert resources["Service"]["metadata"]["name"] == "hanenc"
    rules = yaml.safe_dump(resources["PrometheusRule"]["spec"], width=10_000)
    (tmp_path / "rules.yml").write_text(rules)
    cases = RULES.with_name("rules_test.yml").read_text()
    cases = cases.replace("{job=", '{namespace="crawl",job=').replace("{job:", "{namespace: crawl, job:")
    (tmp_path / "cases.yml").write_text(cases)
    run("promtool", "test", "rules", tmp_path / "cases.yml")
    assert "{job=" not in rules


def test_alerts_can_be_tuned():
    alert = {"for": "1m", "labels": {"team": "crawl"}}
    rule = {"enabled": True, "runbookUrl": "https://wiki.invalid/r", "alerts": {"HanencFeedGarbled": alert}}
    values = REQUIRED | {"prometheusRule": rule | {"thresholds": {"lagRecords": 5_000_000}}}
    resources = render(values, "--set=prometheusRule.thresholds.garbledShare=0.25")
    alerts = alerts_of(resources)
    garbled = alerts["HanencFeedGarbled"]
    assert "> 0.25 # garbledShare" in json.dumps(resources["PrometheusRule"])
    assert "> 5000000 #" in alerts["HanencLagGrowing"]["expr"]
    assert (garbled["for"], garbled["labels"]) == ("1m", {"severity": "critical", "team": "crawl"})
    assert garbled["annotations"]["runbook_url"] == "https://wiki.invalid/r#hanencfeedgarbled"


def test_the_dashboard_is_the_shipped_one():
    assert json.loads(render(EVERYTHING)["ConfigMap"]["data"]["hanenc.json"]) == json.loads(DASHBOARD.read_text())


def test_the_network_policy_opens_each_brokers_port():
    values = EVERYTHING | {"brokers": "a:9093, [::1]:9094", "networkPolicy": {"enabled": True, "kafkaPorts": [9093, 1]}}
    egress = render(values)["NetworkPolicy"]["spec"]["egress"]
    assert [[port["port"] for port in rule["ports"]] for rule in egress] == [[53, 53], [9093, 1, 9094]]


@pytest.mark.parametrize(
    ("settings", "topics"),
    [({}, ["documents"]), ({"input-topic": "a, b"}, ["a", "b"]), ({"input-pattern": "a"}, [None])],
)
def test_keda_watches_the_input_with_the_same_secrets(settings, topics):
    resources = render(EVERYTHING | {"settings": settings})
    triggers = [trigger["metadata"] for trigger in resources["ScaledObject"]["spec"]["triggers"]]
    assert [(t.get("topic"), t["tls"], t["sasl"]) for t in triggers] == [(t, "enable", "plaintext") for t in topics]
    assert "replicas" not in resources["Deployment"]["spec"]
    references = resources["TriggerAuthentication"]["spec"]["secretTargetRef"]
    assert {r["parameter"]: f"{r['name']}/{r['key']}" for r in references} == {
        "ca": "ca/ca.crt",
        "cert": "client/tls.crt",
        "key": "client/tls.key",
        "username": "login/username",
        "password": "login/password",
    }
