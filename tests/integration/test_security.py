"""TLS and SASL against a broker that demands them."""

import base64
import json
import time
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from confluent_kafka import admin as kafka
from cryptography.hazmat.primitives import serialization

from tests.kafka.broker import Broker
from tests.texts import GBK

PASSWORD = "correct-horse-7"
MODULES = "org.apache.kafka.common.security"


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
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": files / "server",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": files / "ca",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.misnamed.ssl.keystore.location": files / "misnamed-server",
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        "listener.name.sasl.plain.sasl.jaas.config": f"{MODULES}.plain.PlainLoginModule required "
        f'user_alice="{PASSWORD}";',
        "listener.name.sasl.scram-sha-256.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        "listener.name.sasl.scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        "listener.name.sasl.oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
        'unsecuredLoginStringClaim_sub="broker";',
        "listener.name.sasl.ssl.client.auth": "requested",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "allow.everyone.if.no.acl.found": "true",
    }
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "MISNAMED": "SSL", "SASL": "SASL_SSL"}
    with Broker(files, properties=properties, listeners=listeners) as broker:
        admin = broker.admin()
        for mechanism in kafka.ScramMechanism.SCRAM_SHA_256, kafka.ScramMechanism.SCRAM_SHA_512:
            user = kafka.UserScramCredentialUpsertion(
                "alice", kafka.ScramCredentialInfo(mechanism, 4096), PASSWORD.encode()
            )
            admin.alter_user_scram_credentials([user])["alice"].result(60)
        yield broker


@pytest.fixture
def start(stream, files):
    def start(listener, flags, env=None):
        flags = [files / flag[1:] if flag.startswith("@") else flag for flag in flags.split()]
        address = f"127.0.0.1:{stream.broker.ports[listener]}"
        return stream.start("--brokers", address, "--log-level", "debug", *flags, env=env)

    yield start
    for service in stream.services:
        assert PASSWORD not in service.log.read_text()
        assert token()[:15] not in service.log.read_text()


CA = "--tls-ca-file @ca"
ALICE = f"{CA} --sasl-username alice --sasl-mechanism"
OAUTH = f"{CA} --sasl-mechanism OAUTHBEARER --sasl-token-file"


@pytest.mark.parametrize(
    ("listener", "flags", "env"),
    [
        ("TLS", CA, {}),
        ("MUTUAL", f"{CA} --tls-cert-file @client --tls-key-password-file @password", {}),
        ("SASL", f"{ALICE} PLAIN --sasl-password-file @password", {}),
        ("SASL", f"{ALICE} SCRAM-SHA-256", {"HANENC_SASL_PASSWORD": PASSWORD}),
        ("SASL", f"{ALICE} SCRAM-SHA-512 --sasl-password-file @password", {}),
        ("SASL", f"{OAUTH} @token", {}),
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
    ],
)
def test_wrong_credentials_say_so(start, listener, flags, message):
    start(listener, flags).fails_with(message)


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
