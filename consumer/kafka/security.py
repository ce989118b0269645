"""TLS and SASL from their files. No message here quotes a secret."""

import os
import re
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiokafka.abc import AbstractTokenProvider

from consumer.errors import UserError
from consumer.settings import Connection


def _uses_tls(settings: Connection) -> bool:
    return bool(settings.tls or settings.tls_ca_file or settings.tls_cert_file or settings.tls_key_file)


def tls_context(settings: Connection) -> ssl.SSLContext | None:
    if not _uses_tls(settings):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca_file)
    except OSError as error:
        raise UserError(f"--tls-ca-file {settings.tls_ca_file} gives no PEM certificate: {error.strerror}") from None
    load_certificate(context, settings)
    return context


def load_certificate(context: ssl.SSLContext, settings: Connection) -> None:
    if not settings.tls_cert_file:
        if settings.tls_key_file:
            raise UserError("--tls-key-file needs --tls-cert-file")
        return
    password = _secret(settings.tls_key_password_file, "HANENC_TLS_KEY_PASSWORD")
    try:
        # Without any password, OpenSSL would ask for one on the terminal.
        context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password or "")
    except ssl.SSLError:
        problem = "they are not PEM, don't match, or the key's password is wrong"
        raise UserError(f"the client certificate and its key can't be loaded: {problem}") from None
    except OSError as error:
        raise UserError(f"--tls-cert-file or --tls-key-file can't be read: {error.strerror}") from None


def sasl_options(settings: Connection) -> dict[str, Any]:
    mechanism = settings.sasl_mechanism
    if mechanism in ("PLAIN", "OAUTHBEARER") and not (_uses_tls(settings) or settings.sasl_without_tls):
        secret = "password" if mechanism == "PLAIN" else "token"
        raise UserError(
            f"{mechanism} would send the {secret} in the clear: add --tls, or allow it with --sasl-without-tls"
        )
    if settings.sasl_extension and mechanism != "OAUTHBEARER":
        raise UserError("--sasl-extension needs --sasl-mechanism OAUTHBEARER")
    if mechanism is None:
        if settings.sasl_username or settings.sasl_password_file or settings.sasl_token_file:
            raise UserError("SASL credentials need --sasl-mechanism")
        return {}
    if mechanism == "OAUTHBEARER":
        if not settings.sasl_token_file:
            raise UserError("OAUTHBEARER needs --sasl-token-file")
        provider = _TokenFile(settings.sasl_token_file, _extensions(settings.sasl_extension))
        return {"sasl_mechanism": mechanism, "sasl_oauth_token_provider": provider}
    password = _secret(settings.sasl_password_file, "HANENC_SASL_PASSWORD")
    if not (settings.sasl_username and password):
        raise UserError(f"{mechanism} needs --sasl-username, and --sasl-password-file or HANENC_SASL_PASSWORD")
    return {"sasl_mechanism": mechanism, "sasl_plain_username": settings.sasl_username, "sasl_plain_password": password}


def _extensions(pairs: tuple[str, ...]) -> dict[str, str]:
    """By RFC 7628's grammar. aiokafka joins them unchecked, so a control character could start another field."""
    extensions: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UserError("--sasl-extension must be KEY=VALUE, with no comma or space in the value")
        if not re.fullmatch(r"[A-Za-z]+", key):
            raise UserError("a --sasl-extension's key must be ASCII letters only")
        if key == "auth":
            raise UserError("--sasl-extension can't set auth, which carries the token")
        # The RFC allows an empty value, but Kafka does not.
        if not re.fullmatch(r"[\x21-\x7e \t\r\n]+", value):
            raise UserError(f"--sasl-extension {key} needs a value of printable ASCII")
        if extensions.setdefault(key, value) != value:
            raise UserError(f"--sasl-extension {key} is given two values")
    return extensions


def _secret(path: Path | None, variable: str) -> str | None:
    return _read_secret(path) if path else os.environ.get(variable)


def _read_secret(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").rstrip("\n")
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text") from None


class _TokenFile(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, path: Path, extensions: dict[str, str]) -> None:
        self._path = path
        self._extensions = extensions
        self._token = _read_secret(path).strip()

    async def token(self) -> str:
        with suppress(UserError):  # a file that is being replaced must not end the client's background tasks
            self._token = _read_secret(self._path).strip() or self._token
        return self._token

    def extensions(self) -> dict[str, str]:
        return self._extensions
