"""Derives the CJK lanes' tables, and each character's rarity and oddity, from counts."""

from collections.abc import Sequence

import numpy as np

from hanenc_core.builder.costs import Array, hash_table, normalised, to_costs
from hanenc_core.builder.counts import Counts
from hanenc_core.builder.oddity import oddity_table
from hanenc_core.builder.scripts import unseen_weights
from hanenc_core.scan import layout
from hanenc_core.scan.layout import NAT, SCRIPTS, SLOTS

# Each language quotes the others, and the web is wider than any corpus. These are the pseudo-counts for that,
# as shares of a language's text.
BORROWED = 0.002
UNSEEN = 0.001
BORROWED_MARKS = 0.004
ANY_SCRIPT = 1e-4
ANY_SHARED_SCRIPT = 1e-3
TRUST_IN_CHAINS = 0.85
THIN_EVIDENCE = 1e-6  # the chains of a character this rare get half that trust


def cjk_tables(languages: Sequence[Counts], scripts: Array, other_rarity: Array) -> dict[str, bytes]:
    """`other_rarity` is each character's cost outside CJK text."""
    chars = np.stack([language.chars for language in languages])
    within = _within_script(chars, scripts, other_rarity)
    transition = _transitions(np.stack([language.script_pairs for language in languages]))

    keys = languages[0].keys
    first, second = keys >> 16, keys & 0xFFFF
    chains = np.stack([language.chains for language in languages])
    chained = np.stack([np.bincount(first, lane, SLOTS) for lane in chains])
    trust = TRUST_IN_CHAINS / (np.maximum(chars, chained) + THIN_EVIDENCE)
    unchained = 1 - trust * chained
    by_script = transition[:, scripts[first], scripts[second]] * within[:, second]
    chain_costs = np.maximum(to_costs(trust[:, first] * chains + unchained[:, first] * by_script), 1)

    shares = np.stack([np.bincount(scripts, lane, SCRIPTS) for lane in chars])
    rarity = np.minimum(to_costs((within * np.maximum(shares[:, scripts], 0.002)).max(axis=0)), other_rarity)
    rarity = np.where(scripts >= layout.MARK, rarity, other_rarity)
    return {
        "within_script": to_costs(within).T.tobytes(),
        "unchained": to_costs(unchained).T.tobytes(),
        "transition": to_costs(transition).transpose(1, 2, 0).tobytes(),
        "chains": hash_table(keys, np.ascontiguousarray(chain_costs.T).view("<u4")[:, 0]),
        "rarity": rarity.tobytes(),
        "oddity": oddity_table(chars, rarity, scripts).tobytes(),
    }


def _within_script(chars: Array, scripts: Array, other_rarity: Array) -> Array:
    within = np.zeros_like(chars)
    for script in np.unique(scripts):
        members = scripts == script
        if script < layout.MARK:
            within[:, members] = normalised(np.exp(other_rarity[members] / -NAT))
            continue
        pooled = normalised(chars[:, members].sum(axis=0))
        unseen = normalised(unseen_weights()[members])
        if script < layout.HAN:  # word lists have none of these, so they are thinly counted
            within[:, members] = normalised(chars[:, members] + BORROWED_MARKS * (pooled + unseen))
        else:
            within[:, members] = normalised(normalised(chars[:, members] + BORROWED * pooled) + UNSEEN * unseen)
    return within


def _transitions(pairs: Array) -> Array:
    """In a script that it seldom uses, a language stays or returns to its own: a quoted word costs mostly once."""
    quoting = (np.eye(SCRIPTS) + pairs.sum(axis=1, keepdims=True)) / 2
    transitions = normalised(pairs + BORROWED * quoting) + ANY_SCRIPT
    transitions[:, :, : layout.HAN] += ANY_SHARED_SCRIPT
    return normalised(transitions)
