"""Derives the cost of each step from one class of character to the next."""

from collections.abc import Iterable, Sequence

import numpy as np

from hanenc_core.builder.assumptions import RAREST_SCRIPT
from hanenc_core.builder.classes import CHAR_CLASSES, Case, Words, class_table, classes_in, slots_of
from hanenc_core.builder.costs import Array, normalised
from hanenc_core.builder.search import Parameters, fitted
from hanenc_core.scan import layout
from hanenc_core.scan.layout import CLASSES

_IN_USE = np.arange(CLASSES) < len(CHAR_CLASSES)


def steps_in(lines: Iterable[str]) -> Array:
    """How often each class follows each other."""
    return steps_in_words({"\n".join(["", *lines, ""]): 1})


def steps_in_words(words: Words) -> Array:
    classes = class_table()[slots_of("".join(words))].astype(int)
    lengths = [len(word) for word in words]
    weights = np.repeat(list(words.values()), lengths).astype(float)
    weights[np.cumsum(lengths) - 1] = 0
    return np.bincount(classes[:-1] * CLASSES + classes[1:], weights[:-1], CLASSES**2).reshape(CLASSES, CLASSES)


def in_every_script(steps: Array) -> Array:
    """Makes words of the scripts that the corpus lacks, as long and as common as those of the rarest that it has."""
    scripts, separator = np.flatnonzero(classes_in(Case.NONE)), class_table()[ord(" ")]
    steps = steps.copy()
    steps[scripts, scripts] += RAREST_SCRIPT
    steps[scripts, separator] += RAREST_SCRIPT / 5
    steps[separator, scripts] += RAREST_SCRIPT / 5
    return steps


def smoothed(steps: Array, smoothing: Parameters) -> Array:
    """After a class that it seldom uses, a text stays there or returns to its own: a quoted word costs mostly once."""
    shares = steps / steps.sum()
    usual = shares.sum(axis=0)
    quoting = normalised(smoothing["staying"] * np.eye(CLASSES) + usual)
    chances = normalised(normalised(shares + smoothing["quoting"] * quoting) + smoothing["any_order"] * usual)
    chances = normalised(chances + smoothing["any_class"] * _IN_USE)
    classes = class_table()
    chances[classes[[layout.BAD, layout.GAP]]] = normalised(usual + smoothing["any_class"])
    chances[classes[layout.UNKNOWN]] = normalised((usual @ chances) * (np.arange(CLASSES) > classes[:0x80].max()))
    return chances


def fit_smoothing(languages: Sequence[Sequence[Array]]) -> Parameters:
    """Each source of a language is predicted from its other sources, as the web will be from all."""

    def loss(smoothing: Parameters) -> float:
        return -sum(
            float((held / held.sum() * np.log(smoothed(np.sum(sources, 0) - held, smoothing) + 1e-300)).sum())
            for sources in languages
            for held in sources
        )

    return fitted(loss, {"any_class": 1e-5, "any_order": 1e-2, "quoting": 1e-4, "staying": 1})


def between_letters(steps: Array, smoothing: Parameters) -> Array:
    """The chances for all alphabetic languages. Each one's pairs say which letter comes, and where words end.

    That leaves the case of a letter, and what stands between words.
    """
    merged = np.eye(CLASSES)
    small, capital = class_table()[[ord("a"), ord("A")]]
    merged[classes_in(Case.SMALL, Case.NONE)], merged[classes_in(Case.CAPITAL)] = merged[small], merged[capital].copy()
    chances = merged @ smoothed(merged.T @ steps @ merged, smoothing)
    is_letter = classes_in(*Case)
    chances[:, is_letter & (merged.diagonal() == 0)] = 0
    unknown = class_table()[layout.UNKNOWN]
    chances[unknown, [small, capital]] = (steps @ merged)[:, [small, capital]].sum(axis=0)
    in_word = is_letter | (np.arange(CLASSES) == unknown)
    chances[in_word] = normalised(chances[in_word] * is_letter) + normalised(chances[in_word] * ~is_letter)
    chances = chances @ merged.T
    chances[:, classes_in(Case.NONE)] += chances[:, [capital]]
    return np.asarray(chances)


def with_equal_runs(chances: Array, column: int) -> Array:
    """How long a number or a run of blanks goes on says nothing about the language, so all columns follow `column`."""
    chances = chances.copy()
    for run in class_table()[[ord(" "), ord("0")]]:
        staying = chances[column, run, run]
        chances[:, run] *= (1 - staying) / (1 - chances[:, run, [run]])
        chances[:, run, run] = staying
    return chances
