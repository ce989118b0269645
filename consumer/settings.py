"""Every setting, in groups that commands share. A field `input_topic` is `--input-topic` and `HANENC_INPUT_TOPIC`."""

import math
import re
from dataclasses import MISSING, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NewType

from consumer.errors import UserError
from consumer.times import milliseconds

Size = NewType("Size", int)
"""Bytes. The command line also takes a unit, as in `256MiB`."""
MIB = 1 << 20
MAX_COPIED_HEADERS = 16
_NOT_IN_NAMES = r'["\\\x00-\x1f]'

Depth = Literal["full", "encoding"]
InputFormat = Literal["raw", "json-text", "json-base64", "warc"]
Status = Literal["clean", "garbled", "binary", "empty", "unchecked", "rejected"]
TextForm = Literal["decoded", "repaired", "visible"]
SaslMechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"]


def setting(help: str, default: object = MISSING, **bounds: float) -> Any:
    """A field with its help text, and for a number its `min` and `max`."""
    return field(default=default, metadata={"help": help, **bounds})


@dataclass(frozen=True, kw_only=True)
class Connection:
    """How to reach Kafka. No secret is a setting, so none can show in a process list or a repr."""

    brokers: str = setting("Kafka brokers to start from, as HOST:PORT, comma-separated.")
    connect_timeout: float = setting("Seconds to wait at the start for the brokers, and for each topic.", 10.0, min=0.1)
    request_timeout: float = setting("Seconds to wait for a broker's answer before trying again.", 10.0, min=1)
    idle_timeout: float = setting("Seconds after which an unused connection is closed.", 180.0, min=1)
    max_request_bytes: Size = setting("Most bytes of records to publish in one request.", 16 * MIB, min=128 << 10)
    tls: bool = setting("Use TLS, verifying the brokers. Any of the TLS files turns it on too.", False)
    tls_ca_file: Path | None = setting("PEM certificates to trust, in place of the system's.", None)
    tls_cert_file: Path | None = setting("PEM client certificate, for mutual TLS.", None)
    tls_key_file: Path | None = setting("PEM key of the client certificate, if it is not in the same file.", None)
    tls_key_password_file: Path | None = setting("File with that key's password. Or set HANENC_TLS_KEY_PASSWORD.", None)
    sasl_mechanism: SaslMechanism | None = setting("Log in with SASL.", None)
    sasl_username: str | None = setting("User name for PLAIN and SCRAM.", None)
    sasl_password_file: Path | None = setting("File with the password. Or set HANENC_SASL_PASSWORD.", None)
    sasl_token_file: Path | None = setting("File with the OAUTHBEARER token, read at each new connection.", None)
    sasl_extension: tuple[str, ...] = setting("OAUTHBEARER extension, KEY=VALUE; repeat it, or use commas.", ())
    sasl_without_tls: bool = setting("Let PLAIN and OAUTHBEARER send their secret in the clear.", False)


@dataclass(frozen=True, kw_only=True)
class Topics:
    """What is read and written."""

    input_topic: tuple[str, ...] = setting("Topic to read; repeat it, or separate by commas. Default: documents.", ())
    input_pattern: str | None = setting("Read every topic whose whole name matches this regular expression.", None)
    output_topic: str = setting("Topic for the verdicts.", "verdicts")
    quarantine_topic: str | None = setting("Also copy documents that need a look to this topic.", None)
    quarantine_status: tuple[str, ...] = setting(
        "Which: any of garbled, rejected, empty and binary. Default: the first two.", ()
    )
    text_topic: str | None = setting("Also write each document's text, in UTF-8, to this topic.", None)

    def __post_init__(self) -> None:
        if self.input_topic and self.input_pattern:
            raise UserError("give --input-topic or --input-pattern, not both")
        for name in self.inputs + self.outputs:
            check_topic_name(name)
        if own := set(self.inputs) & set(self.outputs):
            raise UserError(f"topic {own.pop()} can't be both read and written: hanenc would judge its own output")
        if len(set(self.outputs)) < len(self.outputs):
            raise UserError("--output-topic, --quarantine-topic and --text-topic must differ")
        if unknown := set(self.quarantine_status) - {"garbled", "rejected", "empty", "binary"}:
            raise UserError(f"--quarantine-status {min(unknown)!r} is not one of garbled, rejected, empty, binary")
        if self.quarantine_status and not self.quarantine_topic:
            raise UserError("--quarantine-status needs --quarantine-topic")
        try:
            re.compile(self.input_pattern or "")
            re.compile(self.subscription_pattern or "")
        except re.error as error:
            raise UserError(f"--input-pattern is not a usable regular expression: {error.msg}") from None

    @property
    def inputs(self) -> tuple[str, ...]:
        """The topics read by name; none under a pattern."""
        return () if self.input_pattern else self.input_topic or ("documents",)

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.output_topic, *filter(None, (self.quarantine_topic, self.text_topic)))

    @property
    def quarantined(self) -> frozenset[str]:
        """The statuses of the documents that are copied."""
        return frozenset((self.quarantine_status or ("garbled", "rejected")) if self.quarantine_topic else ())

    @property
    def subscription_pattern(self) -> str | None:
        """The user's pattern, made to match whole names and never the service's own topics."""
        own = "|".join(map(re.escape, self.outputs))
        return f"(?!(?:{own})$)(?:{self.input_pattern})$" if self.input_pattern else None


def check_topic_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise UserError(f"{name!r} is not a topic name: use up to 249 letters, digits, '.', '_' and '-'")


@dataclass(frozen=True, kw_only=True)
class Format:
    """What a record's value holds. The JSON fields default to scrapy-cluster's; `a.b` names a nested one."""

    input_format: InputFormat = setting(
        "A record's value: the document's bytes, JSON with a decoded or a base64 body, or one WARC record.", "raw"
    )
    body_field: str = setting("JSON field with the document; a.b names a nested one.", "body")
    url_field: str = setting("JSON field with its URL.", "url")
    headers_field: str = setting("JSON field with its HTTP response headers.", "response_headers")
    content_type_field: str = setting("JSON field with its Content-Type, if not among the headers.", "content_type")
    source_field: str = setting("JSON field with the name of its feed.", "source")
    doc_id_field: str = setting("JSON field with its id.", "doc_id")
    status_field: str = setting("JSON field with its HTTP status code.", "status_code")

    def __post_init__(self) -> None:
        if any(re.search(_NOT_IN_NAMES, name) for name in self.fields):
            raise UserError("a JSON field's name can't hold a quote, a backslash or a control character")

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The names of all the JSON fields."""
        about = self.url_field, self.headers_field, self.content_type_field, self.source_field, self.doc_id_field
        return self.body_field, *about, self.status_field


@dataclass(frozen=True, kw_only=True)
class Judging:
    """How a document is judged."""

    model: Path | None = setting("Model file to use in place of the stock one.", None)
    depth: Depth = setting("'encoding' stops at the early exit, and leaves out language and garbling.", "full")
    max_document_bytes: Size = setting("Largest document, after joining and decompressing.", 256 * MIB, min=1)


@dataclass(frozen=True, kw_only=True)
class Writing:
    """What goes out beside the verdict's own fields."""

    copy_header: tuple[str, ...] = setting("Header to put in the verdict's `headers`; repeat it, or use commas.", ())
    text_form: TextForm = setting("The text as it is, with garbling undone, or also without its markup.", "repaired")
    spool_dir: Path | None = setting("Folder in which large documents wait for --text-topic. Default: $TMPDIR.", None)
    max_spool_bytes: Size = setting("Most disk space for them. Unfinished ones may hold half.", 2048 * MIB, min=MIB)

    def __post_init__(self) -> None:
        if len(self.copy_header) > MAX_COPIED_HEADERS:
            raise UserError(f"--copy-header takes at most {MAX_COPIED_HEADERS} names")
        if any(re.search(_NOT_IN_NAMES, name) for name in self.copy_header):
            raise UserError("a name for --copy-header can't hold a quote, a backslash or a control character")


@dataclass(frozen=True, kw_only=True)
class Chunking:
    """Limits on documents whose last chunk is still to come."""

    max_unfinished: int = setting("Most unfinished chunked documents in one process.", 10_000, min=1)
    max_unfinished_bytes: Size = setting("Most memory for them, decompressors' windows included.", 100 * MIB, min=1)
    chunk_timeout: float = setting("Seconds to wait for a document's next chunk.", 300.0, min=0.1)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one record may cost the service."""

    max_batch_bytes: Size = setting("Largest record in a compressed Kafka batch, decompressed.", 64 * MIB, min=1)
    max_cpu_seconds: float = setting("Most processor time for one document, over all tries.", 20.0, min=0.01)
    max_internal_errors: int = setting("So many internal errors in a row on one partition stop the service.", 20, min=1)


@dataclass(frozen=True, kw_only=True)
class Consuming:
    """How the process takes part in its consumer group."""

    group: str = setting("Consumer group. Processes in one group share the partitions.", "hanenc")
    start_from: str = setting(
        "Where to start without a committed offset: earliest or latest. With a time, judge from then on and exit.",
        "earliest",
    )
    until: str | None = setting("Judge up to this time and exit, outside the group. Such as 2027-01-04T08:00Z.", None)
    fetch_bytes: Size = setting("Most bytes to fetch from one broker at a time.", 4 * MIB, min=1024, max=1024 * MIB)
    session_timeout: float = setting("Seconds of silence before the group drops a process.", 10.0, min=1, max=1800)
    drain_timeout: float = setting("Seconds to publish and commit in, at a stop or rebalance.", 20.0, min=0.1, max=1800)

    def __post_init__(self) -> None:
        if not self.group:
            raise UserError("--group can't be empty")
        if self.stretch and self.stretch[0] >= self.stretch[1]:
            raise UserError("--until must be later than --start-from")

    @cached_property
    def stretch(self) -> tuple[int, float] | None:
        """From when and until when to judge, in milliseconds; None for a member of the group."""
        if self.start_from in ("earliest", "latest") and not self.until:
            return None
        since = {"earliest": "1970-01-01", "latest": "now"}.get(self.start_from, self.start_from)
        return milliseconds(since, "--start-from"), milliseconds(self.until, "--until") if self.until else math.inf

    @property
    def rebalance_timeout(self) -> float:
        """Seconds that the group waits for a member to drain and come back."""
        return self.drain_timeout + 10


@dataclass(frozen=True, kw_only=True)
class Monitoring:
    """Metrics, probes and logs."""

    metrics_port: int = setting("Port of /metrics, /healthz and /readyz; 0 takes a free one.", 9464, min=0, max=65535)
    metrics_host: str = setting("Address to serve them on.", "0.0.0.0")
    max_sources: int = setting("Most feeds with metric series of their own.", 1000, min=0)
    stall_timeout: float = setting("Seconds without progress before /healthz fails.", 60.0, min=1)
    log_level: Literal["debug", "info", "warning", "error"] = setting("Least level to log.", "info")


@dataclass(frozen=True)
class Settings:
    """All that the service needs."""

    connection: Connection
    topics: Topics = field(default_factory=Topics)
    format: Format = field(default_factory=Format)
    judging: Judging = field(default_factory=Judging)
    chunking: Chunking = field(default_factory=Chunking)
    limits: Limits = field(default_factory=Limits)
    consuming: Consuming = field(default_factory=Consuming)
    monitoring: Monitoring = field(default_factory=Monitoring)
    writing: Writing = field(default_factory=Writing)

    def __post_init__(self) -> None:
        if self.topics.text_topic and self.judging.depth == "encoding" and self.writing.text_form != "decoded":
            raise UserError("--depth encoding finds no garbling to repair: add --text-form decoded, or leave it out")
