"""Between probabilities and the tables' byte-sized costs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanenc_core.scan.layout import IMPOSSIBLE, NAT

type Array = NDArray[Any]


def to_costs(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.clip(np.rint(-np.log(probabilities) * NAT), 0, IMPOSSIBLE), np.uint8)


def to_probabilities(costs: Array) -> Array:
    return np.asarray(np.where(costs == IMPOSSIBLE, 0, np.exp(costs / -NAT)))


def normalised(weights: Array) -> Array:
    """Scaled to sum to one along the last axis; a row of zeros stays so."""
    return np.asarray(weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300))


def hash_table(keys: Array, values: Array) -> bytes:
    return np.asarray(np.stack([keys, values], axis=1)[np.argsort(keys, kind="stable")], "<u4").tobytes()
