"""Runs the Dockerfile's steps, and the image that they make, with bubblewrap in place of a container engine.

This machine's system and Python stand in for the base images. The checkout can't be seen from inside.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.deploy.tools import DEPLOY, ROOT, tool

_SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix]


def sandbox(*options):
    """The start of a command line that sees only the system, read-only, and what `options` add."""
    system = [word for folder in _SYSTEM for word in ("--ro-bind-try", folder, folder)]
    isolation = "--die-with-parent --unshare-user --unshare-pid --as-pid-1 --proc /proc --dev /dev"
    return [tool("bwrap"), *isolation.split(), *system, *options]


def copy_context(target):
    """What .dockerignore lets through. It shuts out everything, lets some names in, and then shuts out patterns."""
    everything, *lines = (ROOT / ".dockerignore").read_text().split()
    assert everything == "*"
    ignore = shutil.ignore_patterns(*(line.removeprefix("**/") for line in lines if line[0] != "!"))
    for name in (line[1:] for line in lines if line[0] == "!"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, target)


class Image:
    def __init__(self, folder):
        """Builds it."""
        self._folder = folder
        for name in "src", "opt":
            (folder / name).mkdir()
        subprocess.run([sys.executable, "-m", "venv", folder / "python"], check=True)
        self.mounts = []
        for line in (DEPLOY / "Dockerfile").read_text().splitlines():
            if line and not line.startswith("#"):
                self._follow(*line.split(" ", 1))

    def _follow(self, instruction, rest):
        match instruction, rest.split():
            case "FROM", _:
                self.env = {"PATH": "/usr/bin:/bin"}
            case "ENV", pairs:
                self.env |= dict(pair.replace("$PATH", self.env["PATH"]).split("=") for pair in pairs)
            case "COPY", [".", "."]:
                copy_context(self._folder / "src")
            case "COPY", [name, "."]:
                shutil.copy(ROOT / name, self._folder / "src")
            case "COPY", ["--from=build", source, target]:
                self.mounts += ["--ro-bind", self._folder / source.lstrip("/"), target]
            case "RUN", _:
                self._run(rest)
            case "USER", [user]:
                self.user = user
            case "ENTRYPOINT", _:
                self.command = json.loads(rest)
            case "CMD", _:
                self.command += json.loads(rest)
            case ("WORKDIR", ["/src"]) | ("EXPOSE", _):
                pass
            case _:
                raise NotImplementedError(f"{instruction} {rest}")

    def _run(self, script):
        python, pip_settings = self._folder / "python", Path.home() / ".config/pip"
        command = sandbox(
            *("--tmpfs", "/tmp", "--bind", python, python, "--ro-bind-try", pip_settings, pip_settings),
            *("--bind", self._folder / "src", "/src", "--bind", self._folder / "opt", "/opt", "--chdir", "/src"),
        )
        env = {**os.environ, **self.env, "PATH": f"{python}/bin:{self.env['PATH']}"}
        done = subprocess.run([*command, "sh", "-c", script], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
