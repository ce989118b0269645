"""Installed outside the checkout, from a wheel, an sdist or a Git URL, hanenc has its model and compiled modules."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# What is tested is what gets packed, so the compiler may hurry.
ENV = {**os.environ, "CFLAGS": "-O0 -g0"}
PROBE = """
import sys
import consumer.cli, consumer.kafka.service, hanenc_core
print(hanenc_core.analyze("我们的研究表明，城市里的公园越多越好。".encode("gbk")).encoding)
for name, module in sys.modules.items():
    if name.startswith(("hanenc_core", "consumer")):
        print(module.__file__)
"""


def run(*command, cwd=None, env=ENV):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree as a fresh repository: nothing that Git ignores."""
    clone = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    run("git", "init", "-q", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "test", cwd=clone)
    return clone


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-cache-dir")


def check_install(requirement, folder):
    site = folder / "site"
    pip("install", "--target", site, requirement)
    env = {**ENV, "PYTHONPATH": str(site)}
    encoding, *files = run(sys.executable, "-c", PROBE, cwd=folder, env=env).splitlines()
    assert encoding == "gb18030"
    assert all(Path(file).is_relative_to(site) for file in files)
    assert any(file.endswith(".so") for file in files)
    assert "--brokers" in run(site / "bin/hanenc", "run", "--help", cwd=folder, env=env)


def test_sdist_and_its_wheel(clone, tmp_path):
    """pip installs an sdist by building its wheel, so one build shows that both are whole."""
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", tmp_path, clone)
    pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path, *tmp_path.glob("*.tar.gz"))
    check_install(*tmp_path.glob("*.whl"), tmp_path)


def test_git_url(clone, tmp_path):
    """This build is isolated, so it also shows that the build's requirements are declared."""
    check_install(f"git+{clone.as_uri()}", tmp_path)
