"""Derives the CJK lanes' costs of characters and chains from counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hanenc_core.builder.classes import class_table, member_shares, script_table, unseen_weights, within_classes
from hanenc_core.builder.costs import Array, hash_table, to_costs, to_probabilities
from hanenc_core.builder.counts import Counts
from hanenc_core.builder.search import Parameters, fitted
from hanenc_core.scan.layout import CJK_LANES, CLASSES, COLUMNS, MARK, SLOTS


class Trial(NamedTuple):
    """One source of a language, to be predicted from its others."""

    lane: int
    others: Counts
    held_out: Counts


def cjk_tables(languages: Sequence[Counts], tables: dict[str, bytes], smoothing: Parameters) -> dict[str, bytes]:
    """`tables` give the steps between classes, and the characters that are not CJK."""
    within_class = np.frombuffer(tables["within_class"], np.uint8).reshape(SLOTS, COLUMNS).copy()
    steps = to_probabilities(np.frombuffer(tables["transition"], np.uint8).reshape(CLASSES, CLASSES, COLUMNS))
    keys, is_cjk, pooled = languages[0].keys, script_table() >= MARK, _pooled(languages)
    unchained, chains = np.zeros((SLOTS, CJK_LANES), np.uint8), np.zeros((len(keys), CJK_LANES), np.uint8)
    for lane, counts in enumerate(languages):
        within_class[is_cjk, lane] = to_costs(_within(counts, pooled, smoothing))[is_cjk]
        by_class = _by_class(keys, steps[:, :, lane], to_probabilities(within_class[:, lane]))
        trust, rest = _trust(counts.chars, _chained(counts), smoothing)
        unchained[:, lane] = to_costs(rest)
        chains[:, lane] = np.maximum(to_costs(trust[keys >> 16] * counts.chains + rest[keys >> 16] * by_class), 1)
    return {
        "within_class": within_class.tobytes(),
        "unchained": unchained.tobytes(),
        "chains": hash_table(keys, chains.view("<u4")[:, 0]),
    }


def fit_smoothing(languages: Sequence[Counts], trials: Sequence[Trial], steps: Sequence[Array]) -> Parameters:
    is_cjk = script_table() >= MARK
    pools = [_pooled([*languages[: trial.lane], *languages[trial.lane + 1 :]]) for trial in trials]

    def loss_on_characters(tried: Parameters) -> float:
        return -sum(
            float(trial.held_out.chars[is_cjk] @ np.log(_within(trial.others, pooled, tried)[is_cjk]))
            for trial, pooled in zip(trials, pools, strict=True)
        )

    smoothing = fitted(loss_on_characters, {"borrowed": 1e-3, "unseen": 0.1})
    known = []
    for (lane, others, held_out), pooled in zip(trials, pools, strict=True):
        is_cjk_chain = is_cjk[held_out.keys & 0xFFFF]
        keys, weights = held_out.keys[is_cjk_chain], held_out.chains[is_cjk_chain]
        by_class = _by_class(keys, steps[lane], _within(others, pooled, smoothing))
        known.append(
            (weights, others.chars[keys >> 16], _chained(others)[keys >> 16], others.chains_at(keys), by_class)
        )

    def loss_on_chains(tried: Parameters) -> float:
        loss = 0.0
        for weights, chars, chained, chains, by_class in known:
            trust, rest = _trust(chars, chained, tried)
            loss -= weights @ np.log(trust * chains + rest * by_class)
        return loss

    return {**smoothing, **fitted(loss_on_chains, {"doubt": 0.2, "thin_evidence": 1e-6})}


def _pooled(languages: Sequence[Counts]) -> Array:
    return within_classes(np.sum([language.chars for language in languages], axis=0))


def _within(counts: Counts, pooled: Array, smoothing: Parameters) -> Array:
    """Each language quotes the others, and the web is wider than any corpus."""
    beyond = pooled + smoothing["unseen"] * within_classes(unseen_weights())
    return np.asarray(within_classes(counts.chars + smoothing["borrowed"] * beyond) * member_shares())


def _by_class(keys: Array, steps: Array, within: Array) -> Array:
    return np.asarray(steps[class_table()[keys >> 16], class_table()[keys & 0xFFFF]] * within[keys & 0xFFFF])


def _chained(counts: Counts) -> Array:
    return np.bincount(counts.keys >> 16, counts.chains, SLOTS)


def _trust(chars: Array, chained: Array, smoothing: Parameters) -> tuple[Array, Array]:
    """What each first character multiplies its chains' shares by, and the chance that it leaves for other followers."""
    trust = 1 / (np.maximum(chars, chained) * (1 + smoothing["doubt"]) + smoothing["thin_evidence"])
    return trust, 1 - trust * chained
