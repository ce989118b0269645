"""Logs on standard error: lines for people on a terminal, JSON elsewhere."""

import logging
import sys
from datetime import UTC, datetime

import msgspec

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_REPEAT_SECONDS = 10


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().encode("utf-8", "backslashreplace").decode(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return msgspec.json.encode(entry, enc_hook=str).decode()


class _Repeats(logging.Filter):
    """An outage makes the same complaint many times a second. This lets each through once in a while."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[object, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        complaint = (record.pathname, record.lineno, getattr(record, "about", None))
        if record.created - self._last.get(complaint, 0) < _REPEAT_SECONDS:
            return False
        self._last[complaint] = record.created
        return True


def _demote_client_errors(record: logging.LogRecord) -> bool:
    """aiokafka calls each retry an error, even on a healthy new cluster. What stays wrong, the service reports."""
    if record.name.startswith("aiokafka"):
        record.levelno, record.levelname = logging.WARNING, "WARNING"
    return True


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    for_people = logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S")
    handler.setFormatter(for_people if sys.stderr.isatty() else _Json())
    handler.addFilter(_demote_client_errors)
    handler.addFilter(_Repeats())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it would bury the one line that says why a start failed


def include_client_library() -> None:
    """Never below errors: its warnings announce every rebalance, and its debug lines hold documents and passwords."""
    logging.getLogger("aiokafka").setLevel(logging.ERROR)
