"""Does a kubelet's part for one pod: its command, environment, secrets, user, read-only root and probes."""

import base64
import re
import subprocess
from contextlib import suppress

import psutil

from tests.deploy.image import sandbox
from tests.kafka.processes import spawn
from tests.kafka.service import get


class Pod:
    def __init__(self, spec, secrets, image, directory):
        self._spec = spec
        (self._container,) = spec["containers"]
        self._secrets = {secret["metadata"]["name"]: secret["data"] for secret in secrets}
        self._directory = directory
        self.log = directory / "pod.log"
        self._env = dict(image.env)
        for variable in self._container["env"]:
            self._env[variable["name"]] = self._value(variable)
        user = spec["securityContext"]
        assert self._container["securityContext"]["readOnlyRootFilesystem"]
        self._sandbox = sandbox(
            *(*image.mounts, *self._mounts(), "--remount-ro", "/", "--chdir", "/", "--cap-drop", "ALL"),
            *("--uid", str(user["runAsUser"]), "--gid", str(user["runAsGroup"])),
        )

    def __enter__(self):
        self._process = spawn([*self._sandbox, *self._container["command"]], self.log, env=self._env)
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def _secret(self, name, key):
        return base64.b64decode(self._secrets[name][key])

    def _value(self, variable):
        if "valueFrom" in variable:
            return self._secret(**variable["valueFrom"]["secretKeyRef"]).decode()
        return re.sub(
            r"\$\$|\$\((\w+)\)", lambda use: self._env.get(use[1], use[0]) if use[1] else "$", variable["value"]
        )

    def _mounts(self):
        volumes = {volume["name"]: volume for volume in self._spec.get("volumes", ())}
        for mount in self._container.get("volumeMounts", ()):
            folder = self._directory / mount["name"]
            folder.mkdir()
            for source in volumes[mount["name"]]["projected"]["sources"]:
                for item in source["secret"]["items"]:
                    (folder / item["path"]).write_bytes(self._secret(source["secret"]["name"], item["key"]))
            yield from ("--ro-bind", folder, mount["mountPath"])

    def passes(self, probe):
        assert self._process.poll() is None, self.log.read_text()
        request = self._container[probe]["httpGet"]
        (port,) = (port["containerPort"] for port in self._container["ports"] if port["name"] == request["port"])
        with suppress(OSError):
            return get(port, request["path"])[0] == 200

    def exec(self, *command, **options):
        done = subprocess.run([*self._sandbox, *command], env=self._env, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def delete(self):
        """SIGTERM to its PID 1, which has the grace period to exit. Gives the exit code."""
        (first,) = psutil.Process(self._process.pid).children()
        first.terminate()
        return self._process.wait(self._spec["terminationGracePeriodSeconds"])
