"""Does a kubelet's part for one pod: command, environment, secrets, user, read-only root, sidecars and probes."""

import base64
import re
import subprocess
from contextlib import ExitStack, suppress
from functools import partial

import psutil

from tests.deploy.image import sandbox
from tests.kafka.processes import spawn, wait_for
from tests.kafka.service import get


class Container:
    def __init__(self, container, spec, secrets, image, directory):
        self._spec = spec
        self._container = container
        self._secrets = {secret["metadata"]["name"]: secret["data"] for secret in secrets}
        self._directory = directory
        self.log = directory / f"{container['name']}.log"
        self._env = dict(image.env)
        for variable in self._container.get("env", ()):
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
            folder.mkdir(exist_ok=True)
            volume = volumes[mount["name"]]
            for source in () if "emptyDir" in volume else volume["projected"]["sources"]:
                for item in source["secret"]["items"]:
                    (folder / item["path"]).write_bytes(self._secret(source["secret"]["name"], item["key"]))
            yield from ("--ro-bind" if mount.get("readOnly") else "--bind", folder, mount["mountPath"])

    def passes(self, probe):
        assert self._process.poll() is None, self.log.read_text()
        if action := self._container[probe].get("exec"):
            return subprocess.run([*self._sandbox, *action["command"]], env=self._env).returncode == 0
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


class Pod(Container):
    """hanenc's container, with its sidecars around it. They all run on the one image."""

    def __init__(self, spec, *surroundings):
        (container,) = spec["containers"]
        super().__init__(container, spec, *surroundings)
        sidecars = spec.get("initContainers", ())
        assert all(sidecar["restartPolicy"] == "Always" for sidecar in sidecars)
        self._sidecars = [Container(sidecar, spec, *surroundings) for sidecar in sidecars]

    def __enter__(self):
        with ExitStack() as started:
            for sidecar in self._sidecars:
                started.enter_context(sidecar)
                wait_for(partial(sidecar.passes, "startupProbe"), "a sidecar to start")
            super().__enter__()
            self._started = started.pop_all()
        return self

    def __exit__(self, *exception):
        with self._started:
            super().__exit__(*exception)

    def delete(self):
        """Gives the first exit code that is not 0, if there is one."""
        codes = [super().delete(), *(sidecar.delete() for sidecar in reversed(self._sidecars))]
        return next(filter(None, codes), 0)
