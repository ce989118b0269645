"""A Kubernetes control plane on loopback. It admits and creates pods, but has no node to run them."""

import json
import os
import secrets
from contextlib import ExitStack

import trustme
import yaml

from tests.deploy.tools import attempt, run, tool
from tests.kafka.processes import free_port, spawn, wait_for

OPERATORS = {
    ("monitoring.coreos.com", "v1"): ["ServiceMonitor", "PrometheusRule"],
    ("keda.sh", "v1alpha1"): ["ScaledObject", "TriggerAuthentication"],
}


def stand_in_definitions():
    """The operators' kinds, without their schemas."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for (group, version), kinds in OPERATORS.items():
        for kind in kinds:
            yield {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{kind.lower()}s.{group}"},
                "spec": {
                    "group": group,
                    "scope": "Namespaced",
                    "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                    "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
                },
            }


class Cluster(ExitStack):
    def __init__(self, directory):
        super().__init__()
        self._directory = directory
        self._env = {"PATH": os.environ["PATH"], "HOME": str(directory), "KUBECONFIG": str(directory / "kubeconfig")}

    def start(self):
        client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        port = free_port()
        self._write_credentials(port)
        self._spawn(
            "etcd",
            f"--listen-client-urls={client} --advertise-client-urls={client} --listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer} --initial-cluster=default={peer}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}",
            "--endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --token-auth-file=tokens",
            "--tls-cert-file=server.pem --tls-private-key-file=server.pem --service-account-issuer=tests",
            "--service-account-key-file=server.pem --service-account-signing-key-file=server.pem",
        )
        wait_for(lambda: attempt("kubectl", "get", "--raw=/readyz", env=self._env).stdout == "ok", "Kubernetes", 180)
        self._spawn(
            "kube-controller-manager",
            "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false",
            "--controllers=deployment,replicaset,serviceaccount",
        )
        self.kubectl("create", "--filename=-", input=yaml.safe_dump_all(stand_in_definitions()))
        self.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=120s")

    def _write_credentials(self, port):
        authority, token = trustme.CA(), secrets.token_hex()
        authority.cert_pem.write_to_path(self._directory / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self._directory / "server.pem")
        (self._directory / "tokens").write_text(f"{token},tests,tests,system:masters\n")
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
        config = {
            "clusters": [{"name": "tests", "cluster": server}],
            "users": [{"name": "tests", "user": {"token": token}}],
            "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
            "current-context": "tests",
        }
        (self._directory / "kubeconfig").touch(0o600)
        (self._directory / "kubeconfig").write_text(yaml.safe_dump(config))

    def _spawn(self, name, *flags):
        command = [tool(name), *" ".join(flags).split()]
        process = spawn(command, self._directory / f"{name}.log", cwd=self._directory, env=self._env)
        self.callback(process.wait)
        self.callback(process.kill)

    def kubectl(self, *arguments, **options):
        return run("kubectl", *arguments, env=self._env, **options)

    def helm(self, *arguments, **options):
        return run("helm", *arguments, env=self._env, **options)


class Namespace:
    """A new one, which enforces the `restricted` Pod Security level."""

    def __init__(self, cluster):
        self._cluster = cluster
        self.name = f"crawl-{secrets.token_hex(4)}"
        cluster.kubectl("create", "namespace", self.name)
        cluster.kubectl("label", "namespace", self.name, "pod-security.kubernetes.io/enforce=restricted")
        wait_for(lambda: self.get("serviceaccounts"), "the default service account", 120)

    def kubectl(self, *arguments):
        return self._cluster.kubectl("--namespace", self.name, *arguments)

    def get(self, kinds):
        return json.loads(self.kubectl("get", kinds, "--output=json"))["items"]

    def install(self, chart, values):
        command = "upgrade", "--install", "hanenc", chart, "--namespace", self.name, "--values=-"
        self._cluster.helm(*command, input=json.dumps(values))

    def pods(self, count):
        return wait_for(lambda: len(pods := self.get("pods")) == count and pods, f"{count} pods")
