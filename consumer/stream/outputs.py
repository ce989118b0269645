"""The topics that the service writes. All have one guarantee: no offset is committed before the broker has theirs."""

from typing import NamedTuple

from consumer.settings import Topics


class Output(NamedTuple):
    setting: str
    """The one that names its topic. Without a topic, nothing is written."""
    copies: int
    """How many times over a message's bytes are held while it is sent."""

    def topic_in(self, topics: Topics) -> str | None:
        topic: str | None = getattr(topics, self.setting)
        return topic


TEXTS = Output("text_topic", copies=3)
QUARANTINE = Output("quarantine_topic", copies=5)
VERDICTS = Output("output_topic", copies=2)

OUTPUTS = TEXTS, QUARANTINE, VERDICTS
"""In the order of delivery. So whoever has read a final verdict will find its text and its copy."""
