"""Prometheus families from plain tallies."""

from collections.abc import Mapping
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

type Values = float | Mapping[Any, float]
"""One number, or a number for each label value or tuple of label values."""


def counter(name: str, help: str, values: Values, *labels: str) -> Metric:
    return _filled(CounterMetricFamily(f"hanenc_{name}", help, labels=labels), values)


def gauge(name: str, help: str, values: Values, *labels: str) -> Metric:
    return _filled(GaugeMetricFamily(f"hanenc_{name}", help, labels=labels), values)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Values) -> Metric:
    # `dict` copies in one step, while the event loop's thread may be counting.
    for key, value in dict(values).items() if isinstance(values, Mapping) else [((), values)]:
        parts = key if isinstance(key, tuple) else (key,)
        family.add_metric(["none" if part is None else str(part) for part in parts], value)
    return family


def split_id(verdict_id: str) -> tuple[str, str, int]:
    """A verdict's topic, partition and offset. As a sample's value, an example's offset makes no new series."""
    topic, partition, offset = verdict_id.split(":")
    return topic, partition, int(offset)
