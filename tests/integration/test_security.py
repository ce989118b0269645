"""TLS and SASL against a broker that demands them."""

import base64
import json
import os
import select
import socket
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from confluent_kafka import admin as kafka
from cryptography.hazmat.primitives import serialization

from tests.kafka.broker import Broker, jars
from tests.kafka.service import HANENC
from tests.texts import GBK

PASSWORD = "correct-horse-7"
MODULES = "org.apache.kafka.common.security"
VALIDATOR = """
import java.util.Map;
import javax.security.auth.callback.*;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerExtensionsValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredValidatorCallbackHandler;

public class Validator extends OAuthBearerUnsecuredValidatorCallbackHandler {
    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
        var wanted = Map.of("logicalCluster", "lkc-1", "identityPoolId", "pool-a=b");
        if (callbacks[0] instanceof OAuthBearerExtensionsValidatorCallback login
                && !login.inputExtensions().map().equals(wanted))
            login.error("logicalCluster", "not the wanted extensions");
        else
            super.handle(callbacks);
    }
}
"""


class ValidatingBroker(Broker):
    """Has the class `Validator`, which takes a token only with exactly its two extensions."""

    def __init__(self, directory, **options):
        super().__init__(directory, **options)
        (directory / "Validator.java").write_text(VALIDATOR)
        # Debian's Java runtime has the compiler's module, but no javac.
        compiler = "java", "--module", "jdk.compiler/com.sun.tools.javac.Main"
        subprocess.run([*compiler, "-cp", *jars().glob("kafka-clients-*"), directory / "Validator.java"], check=True)
        self._java[self._java.index("-cp") + 1] += f"{os.pathsep}{directory}"


def token(lifetime=3600):
    """An unsigned JWT, which is what Kafka's built-in validator takes."""
    parts = {"alg": "none"}, {"sub": "alice", "iat": int(time.time()) - 7200, "exp": int(time.time()) + lifetime}
    return "".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts)


def write_identity(certificate, path, password=None):
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    protection = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, protection)
    path.write_bytes(pem + certificate.cert_chain_pems[0].bytes())


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def files(tmp_path_factory, authority):
    folder, ours, theirs = tmp_path_factory.mktemp("secrets"), authority, trustme.CA()
    ours.cert_pem.write_to_path(folder / "ca")
    theirs.cert_pem.write_to_path(folder / "other-ca")
    write_identity(ours.issue_cert("127.0.0.1"), folder / "server")
    write_identity(ours.issue_cert("elsewhere.invalid"), folder / "misnamed-server")
    write_identity(ours.issue_cert("alice.invalid", common_name="alice"), folder / "client", PASSWORD)
    write_identity(theirs.issue_cert("alice.invalid", common_name="alice"), folder / "other-client")
    (folder / "password").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())  # as Notepad saves it
    (folder / "wrong-password").write_text(f"not-{PASSWORD}")
    (folder / "token").write_text(token() + "\n")
    (folder / "expired-token").write_text(token(-3600))
    return folder


@pytest.fixture(scope="module")
def broker(files):
    logins = {
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "plain.sasl.jaas.config": f'{MODULES}.plain.PlainLoginModule required user_alice="{PASSWORD}";',
        "scram-sha-256.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        "scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        "oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
        'unsecuredLoginStringClaim_sub="broker";',
    }
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": files / "server",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": files / "ca",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.misnamed.ssl.keystore.location": files / "misnamed-server",
        "listener.name.sasl.ssl.client.auth": "requested",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "allow.everyone.if.no.acl.found": "true",
    }
    for listener in "sasl", "clear", "pools", "brief":
        properties |= {f"listener.name.{listener}.{name}": value for name, value in logins.items()}
    properties["listener.name.pools.oauthbearer.sasl.server.callback.handler.class"] = "Validator"
    properties["listener.name.brief.oauthbearer.connections.max.reauth.ms"] = 3_600_000
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "MISNAMED": "SSL", "CLEAR": "SASL_PLAINTEXT"}
    listeners |= dict.fromkeys(("SASL", "POOLS", "BRIEF"), "SASL_SSL")
    with ValidatingBroker(files, properties=properties, listeners=listeners) as broker:
        admin = broker.admin()
        for mechanism in kafka.ScramMechanism.SCRAM_SHA_256, kafka.ScramMechanism.SCRAM_SHA_512:
            user = kafka.UserScramCredentialUpsertion(
                "alice", kafka.ScramCredentialInfo(mechanism, 4096), PASSWORD.encode()
            )
            admin.alter_user_scram_credentials([user])["alice"].result(60)
        yield broker


def words(flags, files):
    return [files / flag[1:] if flag.startswith("@") else flag for flag in flags.split()]


def hanenc(flags, files):
    return subprocess.run([HANENC, *words(flags, files)], capture_output=True, text=True, timeout=60)


@pytest.fixture
def refusal(files):
    """Gives the one line that a command fails with, having checked that it made no connection."""

    def refusal(flags):
        with socket.create_server(("127.0.0.1", 0)) as server:
            done = hanenc(f"{flags} --brokers 127.0.0.1:{server.getsockname()[1]}", files)
            assert not select.select([server], [], [], 0)[0]
        assert done.returncode == 1
        (line,) = (done.stdout + done.stderr).splitlines()
        return line

    return refusal


@pytest.fixture
def start(stream, files):
    def start(listener, flags, env=None):
        address = f"127.0.0.1:{stream.broker.ports[listener]}"
        return stream.start("--brokers", address, "--log-level", "debug", *words(flags, files), env=env)

    yield start
    for service in stream.services:
        assert PASSWORD not in service.log.read_text()
        assert token()[:15] not in service.log.read_text()


CA = "--tls-ca-file @ca"
ALICE = f"{CA} --sasl-username alice --sasl-mechanism"
OAUTH = f"{CA} --sasl-mechanism OAUTHBEARER --sasl-token-file"
PASSWORD_LOGIN = "--sasl-username alice --sasl-password-file @password --sasl-mechanism"
TOKEN_LOGIN = "--sasl-mechanism OAUTHBEARER --sasl-token-file @token"
RUN = "run --metrics-host 127.0.0.1 --metrics-port 0"


@pytest.mark.parametrize(
    ("listener", "flags", "env"),
    [
        ("TLS", CA, {}),
        ("MUTUAL", f"{CA} --tls-cert-file @client --tls-key-password-file @password", {}),
        ("SASL", f"{ALICE} PLAIN --sasl-password-file @password", {}),
        ("SASL", f"{ALICE} SCRAM-SHA-256", {"HANENC_SASL_PASSWORD": PASSWORD}),
        ("SASL", f"{ALICE} SCRAM-SHA-512 --sasl-password-file @password", {}),
        ("SASL", f"{OAUTH} @token", {}),
        ("CLEAR", f"{PASSWORD_LOGIN} PLAIN --sasl-without-tls", {}),
        ("CLEAR", TOKEN_LOGIN, {"HANENC_SASL_WITHOUT_TLS": "true"}),
        ("CLEAR", f"{PASSWORD_LOGIN} SCRAM-SHA-512", {}),
        ("SASL", f"{OAUTH} @token --sasl-without-tls", {}),
        ("POOLS", f"{OAUTH} @token --sasl-extension logicalCluster=lkc-1 --sasl-extension identityPoolId=pool-a=b", {}),
        ("POOLS", f"{OAUTH} @token", {"HANENC_SASL_EXTENSION": "identityPoolId=pool-a=b,logicalCluster=lkc-1"}),
    ],
)
def test_right_credentials(stream, start, listener, flags, env):
    stream.send(GBK)
    service = start(listener, flags, env).wait_ready()
    assert stream.finals(1)[0]["encoding"] == "gb18030"
    assert service.stop() == 0


@pytest.mark.parametrize(
    ("listener", "flags", "message"),
    [
        ("TLS", "--tls", "certificate that fails verification"),
        ("TLS", "--tls-ca-file @other-ca", "certificate that fails verification"),
        ("MISNAMED", CA, "IP address mismatch"),
        ("TLS", "--tls-ca-file @password", "no PEM certificate"),
        ("TLS", "--connect-timeout 3", "--tls"),
        ("PLAINTEXT", f"{CA} --connect-timeout 3", "TLS"),
        ("MUTUAL", CA, "client certificate"),
        ("MUTUAL", f"{CA} --tls-cert-file @other-client", "client certificate"),
        ("MUTUAL", f"{CA} --tls-cert-file @client --tls-key-password-file @wrong-password", "password is wrong"),
        ("SASL", CA, "--sasl-mechanism"),
        ("SASL", f"{ALICE} PLAIN --sasl-password-file @wrong-password", "wrong user name or password"),
        ("SASL", f"{ALICE} SCRAM-SHA-512 --sasl-password-file @wrong-password", "wrong user name or password"),
        ("SASL", f"{ALICE} PLAIN", "HANENC_SASL_PASSWORD"),
        ("SASL", f"{OAUTH} @expired-token", "token is wrong or has expired"),
        ("SASL", f"{OAUTH} @missing", "can't be read"),
        ("TLS", f"{ALICE} PLAIN --sasl-password-file @password", "does not use SASL"),
        ("SASL", f"{TOKEN_LOGIN} --tls", "certificate that fails verification"),
        ("SASL", f"{TOKEN_LOGIN} --tls-cert-file @other-client", "certificate that fails verification"),
        ("POOLS", f"{OAUTH} @token", "refused the login"),
        ("POOLS", f"{OAUTH} @token --sasl-extension logicalCluster=lkc-2", "refused the login"),
    ],
)
def test_wrong_credentials_say_so(start, listener, flags, message):
    start(listener, flags).fails_with(message)


@pytest.mark.parametrize("command", [RUN, "send @ca", "explain --id documents:0:0"])
@pytest.mark.parametrize("login", [f"{PASSWORD_LOGIN} PLAIN", TOKEN_LOGIN])
def test_a_secret_is_not_sent_in_the_clear(refusal, command, login):
    assert "in the clear: add --tls, or allow it with --sasl-without-tls" in refusal(f"{command} {login}")


def test_send_and_explain_log_in_without_tls_when_asked(stream, files):
    (files / "page").write_bytes(GBK)
    topic = stream.broker.create_topic()
    login = f"--brokers 127.0.0.1:{stream.broker.ports['CLEAR']} {PASSWORD_LOGIN} PLAIN --sasl-without-tls"
    assert "Sent 1 document" in hanenc(f"send @page --topic {topic} {login}", files).stdout
    assert "gb18030" in hanenc(f"explain --id {topic}:0:0 {login}", files).stdout


@pytest.mark.parametrize(
    ("extension", "message"),
    [
        ("hidden", "must be KEY=VALUE"),
        ("pool=a,hidden", "must be KEY=VALUE"),
        ("=hidden", "letters only"),
        ("pool_1=hidden", "letters only"),
        ("auth=hidden", "can't set auth"),
        ("pool=", "pool needs a value"),
        ("pool=a\x01auth=hidden", "pool needs a value"),
        ("pool=hiddené", "pool needs a value"),
        ("pool=a,pool=hidden", "two values"),
    ],
)
def test_a_bad_extension_is_refused_unquoted(refusal, extension, message):
    line = refusal(f"{RUN} {OAUTH} @token --sasl-extension {extension}")
    assert message in line
    assert "hidden" not in line


@pytest.mark.parametrize("login", ["", f"{PASSWORD_LOGIN} PLAIN"])
def test_extensions_need_oauthbearer(refusal, login):
    assert "needs --sasl-mechanism OAUTHBEARER" in refusal(f"{RUN} {CA} {login} --sasl-extension pool=a")


def test_verdicts_go_on_when_the_broker_ends_sessions_at_the_tokens_expiry(stream, start, files):
    def renew():
        (files / "next-token").write_text(token(8))
        (files / "next-token").replace(files / "brief-token")

    renew()
    service = start("BRIEF", f"{OAUTH} @brief-token")
    sent, end = 0, time.monotonic() + 25  # three tokens' lifetimes
    while time.monotonic() < end:
        renew()
        stream.send(GBK)
        sent += 1
        time.sleep(0.25)
    assert len(stream.everything()) > sent / 2, "verdicts must not wait for a lasting token"
    (files / "brief-token").write_text(token())
    assert {verdict["id"] for verdict in stream.finals(sent)} == {f"{stream.input}:0:{n}" for n in range(sent)}
    assert any(entry["level"] in ("warning", "error") for entry in service.logs()), "no session was ended"
    assert service.process.poll() is None


def test_a_renewed_token_and_certificate_are_picked_up(stream, start, files, authority):
    def issue(seconds):
        expiry = datetime.now(UTC) + timedelta(seconds=seconds)
        write_identity(authority.issue_cert("alice.invalid", not_after=expiry), files / "renewed-client")
        (files / "renewed-token").write_text(token(seconds))
        return expiry

    expiry = issue(12)
    assert start("SASL", f"{OAUTH} @renewed-token --tls-cert-file @renewed-client").port
    issue(3600)
    stream.broker.kill()  # so that every connection must be made again
    time.sleep(max(0, (expiry - datetime.now(UTC)).total_seconds()))
    stream.broker.start()
    stream.send(GBK)
    assert stream.finals(1)[0]["encoding"] == "gb18030"


@pytest.mark.parametrize("kind", ["TOPIC", "GROUP"])
def test_a_missing_permission_says_so(stream, start, kind):
    name = stream.input if kind == "TOPIC" else stream.group
    denial = kafka.AclBinding(kind, name, "LITERAL", "User:alice", "*", "ALL", "DENY")
    admin = stream.broker.admin()
    admin.create_acls([denial])[denial].result(60)
    service = start("SASL", f"{OAUTH} @token")
    assert service.process.wait(60) == 1
    assert "not authorised" in service.logs()[-1]["message"]
    assert name in service.logs()[-1]["message"]
