import pytest


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Apache Kafka, shared by all tests. If it can't start, they fail."""
    from tests.kafka.broker import Broker

    with Broker(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def stream(broker, tmp_path):
    """New topics on that broker, and a way to start `hanenc run` on them."""
    from tests.kafka.service import Stream

    with Stream(broker, tmp_path) as stream:
        yield stream
