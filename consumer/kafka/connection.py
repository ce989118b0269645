"""From the connection settings to aiokafka's options, and from a failed connection to its cause."""

import asyncio
import re
import ssl
from collections.abc import Coroutine
from typing import Any

from aiokafka import AIOKafkaProducer, errors

from consumer.errors import UserError
from consumer.kafka.adapter import (
    AIOKafkaConnection,
    MetadataRequest,
    check_hooks,
    client_of,
    collect_hosts,
    create_conn,
)
from consumer.kafka.security import load_certificate, sasl_options, tls_context
from consumer.settings import Connection

FAILURES = (errors.KafkaError, OSError, TimeoutError)
"""What a call to a broker may raise."""

type Address = tuple[str, int]


class Cluster:
    """Checks the settings and reads their files at once, so that a mistake shows before any connection is made."""

    def __init__(self, settings: Connection) -> None:
        check_hooks()
        self._settings = settings
        self._servers = _servers(settings.brokers)
        self.addresses: list[Address] = [(host, port) for host, port, _ in collect_hosts(self._servers, False)]
        self.request_timeout = settings.request_timeout
        self.max_request_bytes = settings.max_request_bytes
        self._tls = tls_context(settings)
        protocol = "SSL" if self._tls else "PLAINTEXT"
        self._security = {
            "client_id": "hanenc",
            "security_protocol": f"SASL_{protocol}" if settings.sasl_mechanism else protocol,
            "ssl_context": self._tls,
            **sasl_options(settings),
        }

    @property
    def options(self) -> dict[str, Any]:
        """Keyword arguments for any aiokafka client."""
        return {
            "bootstrap_servers": self._servers,
            "request_timeout_ms": int(self.request_timeout * 1000),
            "connections_max_idle_ms": int(self._settings.idle_timeout * 1000),
            "metadata_max_age_ms": 60_000,
            **self._security,
        }

    async def connect(self, address: Address) -> AIOKafkaConnection:
        timeouts = {
            "request_timeout_ms": self.request_timeout * 1000,
            "max_idle_ms": self._settings.idle_timeout * 1000,
        }
        return await create_conn(*address, **timeouts, **self._security)

    async def check(self) -> None:
        """Raise `UserError` with the cause unless a broker answers. aiokafka's own start hides the cause."""
        tries = [asyncio.create_task(self._fault(host, port)) for host, port in self.addresses]
        try:
            async for attempt in asyncio.as_completed(tries):
                if attempt.result() is None:
                    return
            raise UserError("; ".join(str(attempt.result()) for attempt in tries))
        finally:
            for attempt in tries:
                attempt.cancel()

    async def partitions(self, producer: AIOKafkaProducer, topic: str) -> set[int]:
        """A topic's partitions, or `UserError`. Brokers that create topics on first use do so now."""
        try:
            async with asyncio.timeout(self._settings.connect_timeout):
                return set(await producer.partitions_for(topic))
        except errors.TopicAuthorizationFailedError:
            raise UserError(f"not authorised to use topic {topic}") from None
        except TimeoutError, errors.UnknownTopicOrPartitionError:
            if not client_of(producer).cluster.topics() and not await self._reaches_cluster(producer):
                raise UserError(self._unreachable_nodes(producer)) from None
            raise UserError(f"topic {topic} does not exist: create it, or check its name") from None

    def renew_certificate(self) -> None:
        """Use the client certificate that is in the files now for new connections. Raises `UserError`."""
        if self._tls:
            load_certificate(self._tls, self._settings)

    async def _reaches_cluster(self, producer: AIOKafkaProducer) -> bool:
        try:
            async with asyncio.timeout(2):
                return bool(await client_of(producer).force_metadata_update())
        except TimeoutError:
            return False

    def _unreachable_nodes(self, producer: AIOKafkaProducer) -> str:
        nodes = ", ".join(f"{node.host}:{node.port}" for node in client_of(producer).cluster.brokers())
        return f"{self._settings.brokers} answers, but not at the addresses that it advertises: {nodes}"

    async def _fault(self, host: str, port: int) -> str | None:
        try:
            async with asyncio.timeout(self._settings.connect_timeout):
                connection = await create_conn(host, port, **self._security)
                try:
                    metadata = await connection.send(MetadataRequest([]))
                finally:
                    connection.close()
        except (*FAILURES, ValueError) as error:
            return f"broker {host}:{port} {self._explain(error)}"
        # After a refused token, the broker answers one request with nothing before it hangs up.
        return None if metadata.brokers else f"broker {host}:{port} refused to answer: {self._suspects()}"

    def _explain(self, error: BaseException) -> str:
        settings = self._settings
        cause = error.__cause__ if isinstance(error, errors.KafkaConnectionError) and error.__cause__ else error
        match cause:
            case ssl.SSLCertVerificationError():
                return f"has a certificate that fails verification: {cause.verify_message} (see --tls-ca-file)"
            case ssl.SSLError() if "CERTIFICATE" in str(cause.reason) or "UNKNOWN_CA" in str(cause.reason):
                return f"refused the client certificate: {cause.reason} (see --tls-cert-file)"
            case ssl.SSLError():
                return f"failed the TLS handshake: {cause.reason}; does this port use TLS?"
            case errors.SaslAuthenticationFailed() if settings.sasl_mechanism == "OAUTHBEARER":
                return "refused the login: wrong token or --sasl-extension"
            case errors.SaslAuthenticationFailed():
                return f"refused the login: wrong user name or password for {settings.sasl_mechanism}"
            case errors.UnsupportedSaslMechanismError():
                return f"does not offer --sasl-mechanism {settings.sasl_mechanism}"
            case errors.IllegalSaslStateError():
                return "does not use SASL on this port"
            case TimeoutError():
                return f"did not answer within {settings.connect_timeout:g} s"
            case errors.KafkaConnectionError() | EOFError() | ConnectionResetError() | BrokenPipeError():
                return f"closed the connection: {self._suspects()}"
            case OSError():
                return f"can't be reached: {cause.strerror or cause}"
        return f"can't be used: {type(cause).__name__}"

    def _suspects(self) -> str:
        """A broker hangs up without a word on several mistakes."""
        suspects = []
        if self._settings.sasl_mechanism == "OAUTHBEARER":
            suspects.append("the token is wrong or has expired")
        if not self._tls:
            suspects.append("it needs --tls")
        elif self._settings.tls_cert_file:
            suspects.append("it does not trust the client certificate, or does not use TLS")
        else:
            suspects.append("it needs a client certificate, or does not use TLS")
        if not self._settings.sasl_mechanism:
            suspects.append("it needs --sasl-mechanism")
        return "perhaps " + ", or ".join(suspects)


async def close_within(seconds: float, closing: Coroutine[Any, Any, None]) -> None:
    """Stop a client as far as time allows. Its `stop` may hang, or raise a `CancelledError` of its own."""
    task = asyncio.create_task(closing)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([task], timeout=seconds)


def _servers(brokers: str) -> list[str]:
    servers = [server.strip() for server in brokers.split(",") if server.strip()]
    for server in servers or [""]:
        address = re.fullmatch(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+])(?::([0-9]{1,5}))?", server)
        if not address or not 0 < int(address[1] or 9092) < 65536:
            # The value is not quoted: a URL may hold a password.
            raise UserError("--brokers must be HOST:PORT, or several of them separated by commas")
    return servers
