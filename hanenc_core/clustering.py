"""Groups texts by the two-character chains that they share, with no table of any language. Needs numpy.

A text is the set of its chains and characters, and two texts are as alike as the cosine of their sets. A sample is
first split into many more groups than it has (spherical k-means). Groups are then joined while their members are
nearly as like each other's as their own. That measure leaves out a text's likeness to itself, so it does not depend
on a group's size or a text's length. Every text then goes to the group that it shares most with.
"""

import random
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

SAMPLE = 3000
"""The most texts that groups are learned from."""
READ = 3000
"""How many characters of each text count."""

SKIMMED = 10 * READ
"""How far into a text they are looked for."""

_FINE_GROUPS = 24
_ROUNDS = 6
_JOIN_ABOVE = 0.5
_FEWEST_SHARED = 2
_MOSTLY_ASCII = 0.9


def chains_of(text: str) -> Array:
    """The text's chains, sorted, each as two code points in one number. A lone character is a chain to nothing."""
    text = text[:SKIMMED].casefold()
    # Addresses, code and quoted English are alike in every language, so they count only where there is little else.
    if len(text.encode("ascii", "ignore")) < _MOSTLY_ASCII * len(text):
        text = re.sub(r"[\0-\x1f!-\x7f][\0-\x7f]*", "\0", text)
    points = np.frombuffer(re.sub(r"[\s\d]+", " ", text)[:READ].encode("utf-32-le", "surrogatepass"), "<u4")
    first, second = points[:-1].astype(np.int64), points[1:]
    chains = (first << 21 | second)[(first > 0) & (second > 0)]
    return np.unique(np.concatenate([chains, points[points > 0x7F].astype(np.int64) << 21]))


def sample_of[T](items: Iterable[T]) -> list[T]:
    """At most `SAMPLE` of them, chosen evenly and always the same way."""
    sample: list[T] = []
    chance = random.Random(0)
    for seen, item in enumerate(items):
        if seen < SAMPLE:
            sample.append(item)
        elif (place := chance.randrange(seen + 1)) < SAMPLE:
            sample[place] = item
    return sample


def cluster(texts: Sequence[str], groups: int | None = None) -> list[int | None]:
    """Each text's group, numbered from 0 with the largest first; None for a text that is like no other."""
    return list(map(Groups(sample_of(texts), groups).place, texts))


class _Texts:
    """A sparse matrix with a row of length one for each text, and a column for each chain."""

    def __init__(self, chains: Sequence[Array]) -> None:
        self.sizes = np.array([len(its_chains) for its_chains in chains])
        self.vocabulary, self.columns = np.unique(np.concatenate(chains), return_inverse=True)
        self.rows = np.repeat(np.arange(len(chains)), self.sizes)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.scales = self.sizes**-0.5

    def sums(self, labels: Array) -> Array:
        """The sum of each group's rows."""
        width, height = len(self.vocabulary), labels.max() + 1
        cells = np.bincount(labels[self.rows] * width + self.columns, self.scales[self.rows], height * width)
        return cells.reshape(height, width).astype(np.float32)

    def products(self, vector: Array) -> Array:
        return np.asarray(np.add.reduceat(vector[self.columns], self.starts) * self.scales)

    def likeness_to(self, row: int) -> Array:
        vector = np.zeros(len(self.vocabulary), np.float32)
        vector[self.columns[self.starts[row] :][: self.sizes[row]]] = self.scales[row]
        return self.products(vector)


class Groups:
    """Learned from a sample. With `count`, there are at most that many; otherwise as many as the texts suggest."""

    def __init__(self, sample: Iterable[str], count: int | None = None) -> None:
        # Copies of one text would make a group that is like nothing but itself.
        chains = list({found.tobytes(): found for found in map(chains_of, sample) if len(found)}.values())
        self._vocabulary, self._profiles = np.zeros(0, np.int64), np.zeros((0, 0), np.float32)
        if chains:
            texts = _Texts(chains)
            labels = _settled(texts, _seeded(texts, max(_FINE_GROUPS, 2 * (count or 0))))
            labels = _joined(texts, labels, count)
            labels = labels if count else _joined(texts, _settled(texts, labels), None)
            sums = texts.sums(labels)[np.argsort(-np.bincount(labels), kind="stable")]
            self._vocabulary = texts.vocabulary
            self._profiles = np.ascontiguousarray((sums / np.linalg.norm(sums, axis=1, keepdims=True)).T)

    def place(self, text: str) -> int | None:
        """The group that the text shares most with; None if it shares next to nothing."""
        chains = chains_of(text)
        columns = np.searchsorted(self._vocabulary, chains)
        inside = columns < len(self._vocabulary)
        shared = columns[inside][self._vocabulary[columns[inside]] == chains[inside]]
        return int(self._profiles[shared].sum(axis=0).argmax()) if len(shared) >= _FEWEST_SHARED else None

    def typical_chains(self, group: int, most: int = 8) -> list[str]:
        """The chains of letters that best tell this group from the others."""
        others = np.delete(self._profiles, group, axis=1).max(axis=1, initial=0)
        best = self._vocabulary[np.argsort(others - self._profiles[:, group], kind="stable")[: 100 * most]]
        return list(filter(str.isalpha, (chr(key >> 21) + chr(key & 0x1FFFFF) for key in best.tolist())))[:most]


def _seeded(texts: _Texts, count: int) -> Array:
    """Each text's nearest seed. Each seed is the text least like those before it, so a rare language gets one."""
    is_ample = texts.sizes >= np.median(texts.sizes) / 4
    likeness = [texts.likeness_to(int(texts.sizes.argmax()))]
    for _ in range(min(count, int(is_ample.sum())) - 1):
        likeness.append(texts.likeness_to(int(np.where(is_ample, np.max(likeness, axis=0), 2).argmin())))
    return _renumbered(np.argmax(likeness, axis=0))


def _settled(texts: _Texts, labels: Array) -> Array:
    for _ in range(_ROUNDS):
        sums = texts.sums(labels)
        products = np.stack([texts.products(row) for row in sums])
        # A text must not hold itself in its group, so it is taken out of that group's sum.
        is_own = labels == np.arange(len(sums))[:, None]
        squares = np.square(sums).sum(axis=1, keepdims=True) - is_own * (2 * products - 1)
        likeness = (products - is_own) / np.sqrt(np.maximum(squares, 1))
        before, labels = (
            labels,
            _renumbered(np.where(is_own & (squares < 0.5), _staying(likeness), likeness).argmax(axis=0)),
        )
        if np.array_equal(before, labels):
            break
    return labels


def _staying(likeness: Array) -> Array:
    """What a text alone in its group must find elsewhere to leave: a fair part of what texts usually find."""
    return np.asarray(np.median(likeness.max(axis=0)) / 2)


def _joined(texts: _Texts, labels: Array, count: int | None) -> Array:
    sums = texts.sums(labels)
    products, sizes = (sums @ sums.T).astype(float), np.bincount(labels).astype(float)
    while len(sizes) > (count or 1):
        between = products / np.outer(sizes, sizes)
        within = (products.diagonal() - sizes) / np.maximum(sizes * (sizes - 1), 1)
        usual = np.average(within, weights=sizes - 1) if sizes.max() > 1 else 1
        within = np.maximum(np.where(sizes > 1, within, usual), 1e-6)
        kinship = np.minimum(between / np.sqrt(np.outer(within, within)), 1)
        # A few odd texts are joined more readily than a large group, or they would take a language's place.
        smaller = np.minimum.outer(sizes, sizes)
        distance = (1 - kinship) ** 2 * np.log1p(smaller)
        distance[np.tril_indices(len(sizes))] = np.inf
        if count is None:
            distance[kinship < _JOIN_ABOVE] = np.inf
        kept, gone = np.unravel_index(distance.argmin(), distance.shape)
        if np.isinf(distance[kept, gone]):
            break
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        products, sizes = np.delete(np.delete(products, gone, 0), gone, 1), np.delete(sizes, gone)
        labels = _renumbered(np.where(labels == gone, kept, labels))
    return labels


def _renumbered(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1]
