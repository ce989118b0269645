"""The packaged chart in a real API server, and the pods that it makes, on the Dockerfile's image."""

import json
import re
from collections import Counter
from functools import partial

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from tests.deploy.chart import CHART, EVERYTHING, MSK, REQUIRED, SECURE
from tests.deploy.cluster import Cluster, Namespace
from tests.deploy.image import Image
from tests.deploy.pod import Pod
from tests.deploy.tools import DEPLOY, run
from tests.kafka.broker import Broker
from tests.kafka.processes import free_port, wait_for
from tests.texts import GBK

AUTHORITY = trustme.CA()
SIGNER = """
import base64, json, time

def generate_auth_token(region):
    time.sleep(3)  # longer than hanenc takes to start
    parts = {"alg": "none"}, {"sub": region, "exp": int(time.time()) + 900}
    return "".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts), 0
"""
"""Stands in for AWS's signer, with a token that Apache Kafka takes."""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("image"))


@pytest.fixture(scope="module")
def chart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chart")
    run("helm", "package", CHART, "--destination", folder)
    return next(folder.glob("*.tgz"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture
def namespace(cluster):
    return Namespace(cluster)


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    """With a listener that demands both a client certificate and a password or token."""
    folder = tmp_path_factory.mktemp("kafka")
    AUTHORITY.cert_pem.write_to_path(folder / "ca")
    server = AUTHORITY.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "server").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_alice="open-sesame";'
    settings = {"ssl.keystore.type": "PEM", "ssl.keystore.location": folder / "server", "ssl.client.auth": "required"}
    settings |= {"ssl.truststore.type": "PEM", "ssl.truststore.location": folder / "ca"}
    settings |= {"sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER", "plain.sasl.jaas.config": login}
    module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    settings |= {"oauthbearer.sasl.jaas.config": f'{module} required unsecuredLoginStringClaim_sub="broker";'}
    properties = {f"listener.name.secure.{name}": value for name, value in settings.items()}
    with Broker(folder, properties=properties, listeners={"SECURE": "SASL_SSL"}) as broker:
        yield broker


@pytest.fixture
def start(namespace, chart, image, stream, tmp_path):
    def start(values):
        topics = {"input-topic": stream.input, "output-topic": stream.output, "group": stream.group}
        settings = topics | {"metrics-host": "127.0.0.1", "metrics-port": free_port()}
        namespace.install(chart, REQUIRED | values | {"settings": settings})
        (pod,) = namespace.pods(1)
        return Pod(pod["spec"], namespace.get("secrets"), image, tmp_path)

    return start


def test_the_namespace_refuses_a_pod_that_is_not_restricted(namespace, chart):
    namespace.install(chart, REQUIRED | {"securityContext": {"allowPrivilegeEscalation": True}})
    wait_for(lambda: "violates PodSecurity" in json.dumps(namespace.get("replicasets")), "the refusal")
    assert not namespace.get("pods")


def test_everything_installs_and_selects_the_pod(namespace, chart):
    scheduling = {"nodeSelector": {"disk": "ssd"}, "tolerations": [{"operator": "Exists"}], "podLabels": {"a": "b"}}
    volume = {"volumes": [{"name": "m", "emptyDir": {}}], "volumeMounts": [{"name": "m", "mountPath": "/m"}]}
    namespace.install(chart, EVERYTHING | scheduling | volume)
    (pod,) = namespace.pods(1)
    kinds = "service,servicemonitor,pdb,networkpolicy,prometheusrule,scaledobject,triggerauthentication,configmap"
    service, monitor, budget, policy, *others = namespace.get(kinds)
    assert len(others) == 4
    selectors = service["spec"]["selector"], budget["spec"]["selector"]["matchLabels"]
    for selector in *selectors, policy["spec"]["podSelector"]["matchLabels"]:
        assert selector.items() <= pod["metadata"]["labels"].items()
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert pod["spec"]["nodeSelector"] == {"disk": "ssd"}


def test_the_manuals_msk_values_make_a_restricted_pod_with_a_role_and_a_way_out(namespace, chart):
    namespace.install(chart, MSK | {"networkPolicy": MSK["networkPolicy"] | {"enabled": True}})
    (pod,) = namespace.pods(1)
    accounts = {account["metadata"]["name"]: account["metadata"] for account in namespace.get("serviceaccounts")}
    annotations = accounts[pod["spec"]["serviceAccountName"]]["annotations"]
    assert MSK["serviceAccount"]["annotations"].items() <= annotations.items()
    assert [sidecar["restartPolicy"] for sidecar in pod["spec"]["initContainers"]] == ["Always"]
    assert [volume["name"] for volume in pod["spec"]["volumes"]] == ["token"]  # and no token for the API
    (policy,) = namespace.get("networkpolicies")
    assert [rule["ports"][0]["port"] for rule in policy["spec"]["egress"]] == [53, 9098, 443]


def test_only_a_change_of_settings_rolls_the_pods(namespace, chart):
    for change in {}, {"dashboard": {"enabled": True}}:
        namespace.install(chart, REQUIRED | change)
    namespace.pods(1)
    assert namespace.get("deployments")[0]["metadata"]["generation"] == 1
    namespace.install(chart, REQUIRED | {"settings": {"max-sources": 5}})
    pods = namespace.pods(2)  # the old one stays until the new one is ready
    assert sum({"name": "HANENC_MAX_SOURCES", "value": "5"} in pod["spec"]["containers"][0]["env"] for pod in pods) == 1


def test_the_pod_judges_outlives_an_outage_and_stops_within_its_grace(start, stream, image):
    assert (image.command, image.user) == (["hanenc", "run"], "65532:65532")
    with start({"brokers": stream.broker.address}) as pod:
        for probe in "startupProbe", "livenessProbe", "readinessProbe":
            wait_for(partial(pod.passes, probe), probe)
        stream.send(GBK)
        assert stream.finals(1)[0]["encoding"] == "gb18030"
        stream.broker.freeze()
        try:
            wait_for(lambda: not pod.passes("readinessProbe"), "the pod to be unready")
            assert pod.passes("livenessProbe")
        finally:
            stream.broker.thaw()
        wait_for(lambda: pod.passes("readinessProbe"), "the pod to be ready again", 120)
        assert pod.delete() == 0
    assert stream.committed() == 1


def create_secrets(namespace):
    client = AUTHORITY.issue_cert("alice.invalid")
    secrets = {
        "ca": {"ca.crt": AUTHORITY.cert_pem.bytes()},
        "client": {"tls.crt": client.cert_chain_pems[0].bytes(), "tls.key": client.private_key_pem.bytes()},
        "login": {"username": b"alice", "password": b"open-sesame"},
    }
    for name, data in secrets.items():
        namespace.kubectl(
            "create", "secret", "generic", name, *(f"--from-literal={k}={data[k].decode()}" for k in data)
        )


def test_the_manuals_drill_in_a_pod_with_tls_and_sasl_from_secrets(start, stream, namespace):
    create_secrets(namespace)
    with start(SECURE | {"brokers": f"127.0.0.1:{stream.broker.ports['SECURE']}"}) as pod:
        wait_for(lambda: pod.passes("readinessProbe"), "the pod to be ready")
        pod.exec("sh", input=(DEPLOY / "garbled-feed.sh").read_text())
        verdicts = stream.finals(100)
        assert Counter(verdict["status"] for verdict in verdicts) == {"garbled": 40, "clean": 60}
        garbled = next(verdict for verdict in verdicts if verdict["spans"])
        assert "UTF-8 read as GBK" in pod.exec("hanenc", "explain", "--id", garbled["id"])
    assert "open-sesame" not in json.dumps(namespace.get("pods")) + pod.log.read_text()


def test_the_manuals_sidecar_gives_the_pod_its_token(start, stream, namespace):
    create_secrets(namespace)
    (sidecar,) = MSK["sidecars"]
    *python, script = sidecar["command"]
    script, replaced = re.subn(r"from aws_msk\S+ import generate_auth_token", lambda _: SIGNER, script)
    assert replaced == 1
    values = MSK | {"tls": SECURE["tls"], "sidecars": [sidecar | {"command": [*python, script]}]}
    with start(values | {"brokers": f"127.0.0.1:{stream.broker.ports['SECURE']}"}) as pod:
        wait_for(lambda: pod.passes("readinessProbe"), "the pod to be ready")
        stream.send(GBK)
        assert stream.finals(1)[0]["encoding"] == "gb18030"
        assert pod.delete() == 0
    assert stream.committed() == 1
