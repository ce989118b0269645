"""A histogram that takes a batch of values at once, with no Python step for each."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from prometheus_client.core import HistogramMetricFamily
from prometheus_client.utils import floatToGoString


class Histogram:
    def __init__(self, name: str, help: str, bounds: Sequence[float]) -> None:
        self._name = name
        self._help = help
        self._bounds = [*bounds, float("inf")]
        # One tuple, replaced whole, so that a scrape from another thread never sees half an update.
        self._state: tuple[list[int], float] = ([0] * len(self._bounds), 0.0)

    def observe(self, values: Iterable[float], unit: float = 1) -> None:
        """Count values, each of which is so many of `unit`."""
        ordered = sorted(values)
        counts, total = self._state
        counts = [
            count + bisect_right(ordered, bound / unit) for count, bound in zip(counts, self._bounds, strict=True)
        ]
        self._state = counts, total + sum(ordered) * unit

    def family(self) -> HistogramMetricFamily:
        counts, total = self._state
        buckets = list(zip(map(floatToGoString, self._bounds), counts, strict=True))
        return HistogramMetricFamily(self._name, self._help, buckets=buckets, sum_value=total)
