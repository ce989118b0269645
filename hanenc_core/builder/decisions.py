"""Fits the parameters of decisions, and the confidence of each stage, on documents whose encodings are known."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from hanenc_core.builder.assumptions import DRIFT, OVERRULING
from hanenc_core.builder.costs import Array
from hanenc_core.builder.examples import Example
from hanenc_core.builder.priors import FIRST_GUESS, prior_tables
from hanenc_core.builder.search import Parameters, fitted
from hanenc_core.registry import STAGES
from hanenc_core.scan._compiled import Model, decide
from hanenc_core.scan.layout import AS_EMPTY, BY_DECLARATION, CERTAIN, LEADS, LEAST_LEAD, NAT

UNCALIBRATED = {f"confidence/{stage}": bytes(2 * LEADS) for stage in STAGES}
_LEAST_RISK = 1 / CERTAIN
_AS_MODELLED = {"slope": 1, "odds": 1, "floor": _LEAST_RISK}
_ALL_LEADS = (LEAST_LEAD + np.arange(LEADS)) / NAT


def fit_decisions(tables: dict[str, bytes], examples: Sequence[Example]) -> Parameters:
    """The parameters under which the leads best predict right and wrong."""
    has_true_label = np.array([example.label == example.encoding for example in examples])

    def loss(parameters: Parameters) -> float:
        model = Model("", tables | prior_tables(tables, parameters))
        _, leads, is_right = _outcomes(model, examples, False)
        losses = _losses(_risks(leads, _AS_MODELLED), is_right)
        drift = sum(np.log(parameters[name] / guess) ** 2 for name, guess in FIRST_GUESS.items())
        return float(losses @ np.where(has_true_label & ~is_right, OVERRULING, 1) + DRIFT * drift)

    return fitted(loss, FIRST_GUESS, (1.6, 1.25))


def confidence_tables(model: Model, examples: Sequence[Example]) -> dict[str, bytes]:
    """For each stage, a curve from lead to confidence, fitted on early decisions and on those of a full read."""
    stages, leads, is_right = map(
        np.concatenate, zip(*(_outcomes(model, examples, way) for way in (False, True)), strict=True)
    )
    tables = {}
    for stage, name in enumerate(STAGES):
        curve = _fit_curve(leads[stages == stage], is_right[stages == stage])
        risks = np.maximum(_risks(_ALL_LEADS, curve), _LEAST_RISK)
        # These decide only where there is no other reading: no bytes, or text that came decoded.
        risks *= stage not in (AS_EMPTY, BY_DECLARATION)
        tables[f"confidence/{name}"] = np.rint((1 - risks) * CERTAIN).astype("<u2").tobytes()
    return tables


def _fit_curve(leads: Array, is_right: Array) -> Parameters:
    """A stage never claims more than the model does, however lucky it was. Where it has few cases, it claims that."""
    leads, places = np.unique(np.concatenate([_ALL_LEADS, leads]), return_inverse=True)
    is_wrong = np.concatenate([_risks(_ALL_LEADS, _AS_MODELLED), ~is_right])
    wrong, right = np.bincount(places, is_wrong), np.bincount(places, 1 - is_wrong)

    def loss(curve: Parameters) -> float:
        risks = _risks(leads, curve)
        return -float(wrong @ np.log(risks) + right @ np.log1p(-risks))

    grid = product(np.linspace(1, 0.3, 15), np.geomspace(1, 1 / 16, 9), np.geomspace(_LEAST_RISK / 2, 0.1, 23))
    return min((dict(zip(_AS_MODELLED, values, strict=True)) for values in grid), key=loss)


def _outcomes(model: Model, examples: Sequence[Example], reads_all: bool) -> tuple[Array, Array, Array]:
    """Each decision's stage, its lead in nats, and whether it is right."""
    decisions = [decide(example.data, example.content_type, example.url, model, reads_all) for example in examples]
    is_right = [example.is_read_by(found[0]) for example, found in zip(examples, decisions, strict=True)]
    _, stages, leads = np.array(decisions).T
    return stages, leads / NAT, np.array(is_right)


def _risks(leads: Array, curve: Parameters) -> Array:
    floor = curve["floor"]
    return np.asarray(floor + (1 - floor) / (1 + curve["odds"] * np.exp(curve["slope"] * leads)))


def _losses(risks: Array, is_right: Array) -> Array:
    return np.asarray(-np.log(np.where(is_right, 1 - risks, risks)))
