"""Child processes that stay on loopback and do not outlive the tests."""

import ctypes
import signal
import socket
import subprocess
import sys
import time

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def spawn(command, log, **options):
    """Start a process that writes to a log file. On Linux it dies with the thread that started it."""
    tie = (lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if _prctl else None
    with log.open("ab") as output:
        return subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=output, preexec_fn=tie, **options
        )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=60):
    """Poll until `condition()` is true, and give its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value
