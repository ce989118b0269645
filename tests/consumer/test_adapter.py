"""The one place that depends on aiokafka's internals."""

import ast
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiokafka import TopicPartition, errors
from aiokafka.protocol.commit import OffsetFetchResponse_v3

from consumer.errors import UserError
from consumer.kafka import adapter
from consumer.kafka.connection import Cluster
from consumer.settings import Connection

DOCUMENTED = {"aiokafka", "aiokafka.abc", "aiokafka.errors"}


def test_no_other_module_reaches_into_aiokafka():
    for path in set(Path(adapter.__file__).parents[1].rglob("*.py")) - {Path(adapter.__file__)}:
        nodes = list(ast.walk(ast.parse(path.read_text())))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        assert {name for name in imported if name.startswith("aiokafka")} <= DOCUMENTED, path
        private = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr[0] == "_" != node.attr[1]]
        assert path.parent.name != "kafka" or all(ast.unparse(node.value) == "self" for node in private), path


def test_importing_the_service_changes_nothing_in_aiokafka():
    code = """
import sys, aiokafka
def names():
    modules = [module for name, module in sys.modules.items() if name.startswith("aiokafka")]
    classes = [v for m in modules for v in vars(m).values() if isinstance(v, type) and "aiokafka" in v.__module__]
    return {(id(owner), name): id(value) for owner in modules + classes for name, value in vars(owner).items()}
before = names()
import consumer.kafka.lookup, consumer.kafka.service, consumer.kafka.upload
assert before.items() <= names().items()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_hook_that_is_gone_stops_the_start(monkeypatch):
    monkeypatch.delattr(adapter.GroupCoordinator, "_send_req")
    with pytest.raises(UserError, match=r"lacks GroupCoordinator\._send_req"):
        Cluster(Connection(brokers="127.0.0.1:1"))


async def test_a_coordinator_that_is_loading_is_not_taken_for_one_without_commits():
    async def nothing():
        pass

    async def loading(request):
        return OffsetFetchResponse_v3(0, [], errors.GroupLoadInProgressError.errno)

    member = adapter.Member(Cluster(Connection(brokers="127.0.0.1:1")).options, "group", 10, 30)
    member._coordinator = SimpleNamespace(ensure_coordinator_known=nothing, _send_req=loading)
    with pytest.raises(errors.GroupLoadInProgressError):
        await member.committed([TopicPartition("in", 0)])
