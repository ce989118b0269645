"""Alertmanager on loopback with the shipped settings, and the shipped webhook behind it."""

import sys
from contextlib import suppress

from tests.deploy.prometheus import hastened
from tests.deploy.tools import DEPLOY, tool
from tests.kafka.processes import free_port, spawn, wait_for
from tests.kafka.service import get


class Alertmanager:
    def __init__(self, directory):
        self._directory = directory
        self.port, self._webhook_port = free_port(), free_port()
        config = (DEPLOY / "alertmanager/alertmanager.yml").read_text()
        (directory / "alertmanager.yml").write_text(hastened(config).replace("9095", str(self._webhook_port)))

    def __enter__(self):
        webhook = [sys.executable, "-X", "utf8", DEPLOY / "alertmanager/webhook.py", self._webhook_port]
        flags = "--config.file=alertmanager.yml", "--storage.path=data", "--cluster.listen-address="
        program = tool("prometheus-alertmanager")
        # Debian's build reads its templates from where the package would be installed.
        mounts = "--dev-bind", "/", "/", "--ro-bind", program.parents[1] / "share", "/usr/share"
        command = [
            tool("bwrap"),
            "--die-with-parent",
            *mounts,
            program,
            *flags,
            f"--web.listen-address=127.0.0.1:{self.port}",
        ]
        self._processes = [
            spawn(webhook, self._directory / "webhook.log"),
            spawn(command, self._directory / "alertmanager.log", cwd=self._directory),
        ]
        wait_for(self._ready, "Alertmanager to start", 120)
        return self

    def __exit__(self, *exception):
        for process in self._processes:
            process.kill()
            process.wait()

    def _ready(self):
        assert all(process.poll() is None for process in self._processes), (
            self._directory / "alertmanager.log"
        ).read_text()
        with suppress(OSError):
            return get(self.port, "/-/ready")[0] == 200

    def notifications(self):
        """Each as the lines that the person reads."""
        return [text.splitlines() for text in (self._directory / "webhook.log").read_text("utf-8").split("\n\n")[:-1]]

    def lines(self, start):
        return [line for lines in self.notifications() for line in lines if line.startswith(start)]
