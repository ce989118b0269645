"""The programs that `make test-deploy` puts in .cache."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
RULES = DEPLOY / "prometheus/rules.yml"
DASHBOARD = DEPLOY / "grafana/dashboard.json"


def tool(name):
    for folder in "conda/bin", "prometheus/usr/bin":
        if (path := ROOT / ".cache/deploy" / folder / name).exists():
            return path
    raise RuntimeError(f"{name} is missing: run these tests with `make test-deploy`")


def attempt(name, *arguments, **options):
    return subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, **options)


def run(name, *arguments, **options):
    """Check that it succeeds, and give its output."""
    done = attempt(name, *arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
