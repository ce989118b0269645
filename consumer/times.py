"""Times as people type them."""

import re
import time
from datetime import UTC, datetime

from consumer.errors import UserError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def milliseconds(text: str, flag: str) -> int:
    """Since 1970, as Kafka counts."""
    text = text.strip()
    if ago := re.fullmatch(r"-?([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd])(?: ago)?", text):
        return max(int(1000 * (time.time() - float(ago[1]) * _SECONDS[ago[2]])), 0)
    if text == "now":
        return int(1000 * time.time())
    if re.fullmatch(r"[0-9]{12,14}", text):
        return int(text)
    if re.fullmatch(r"[0-9]{9,11}(\.[0-9]+)?", text):
        return round(1000 * float(text))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(
            f"{flag}: {text!r} is not a time, such as 2027-01-04T08:00+08:00, or 90m for so long ago"
        ) from None
    return max(round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), 0)
