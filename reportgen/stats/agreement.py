"""Agreement beyond chance: Krippendorff's α and Cohen's κ. Each is 1 − observed / expected disagreement."""

import math
from enum import StrEnum
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse, special

from reportgen.stats.proportions import critical_z
from reportgen.stats.variance import effective_clusters
from reportgen.support.arrays import Array, ranges, ratio

DRAWS = 2000
MOST_BLOCKS = 2000
"""More items or clusters than this are dealt into as many blocks, which are resampled instead."""
IMAGINED_ITEMS = 0.7
"""The weight of the imagined item at each end of an interval. 1 would match Clopper and Pearson's."""
_NUMBERS_AT_ONCE = 2_000_000


class Level(StrEnum):
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    RATIO = "ratio"


class Scale(Struct, frozen=True):
    level: Level
    positions: Array
    """Each value's number. On an ordinal scale, its place in the order."""

    def gap(self, first: Array, second: Array | np.integer) -> Array:
        """How far apart values are. α and κ take its square.

        >>> Scale(Level.RATIO, np.array([1.0, 3.0])).gap(np.array([0, 0]), np.array([0, 1])).tolist()
        [0.0, 0.5]
        """
        if self.level is Level.NOMINAL:
            return (first != second).astype(float)
        one, other = self.positions[first], self.positions[second]
        return ratio(abs(one - other), one + other) if self.level is Level.RATIO else abs(one - other)

    def farthest(self, values: Array) -> Array:
        """The end of the scale that is farther from each value."""
        lowest, highest = self.positions.argmin(), self.positions.argmax()
        return np.where(self.gap(values, lowest) > self.gap(values, highest), lowest, highest)


class Tally(Struct, frozen=True, kw_only=True):
    """How often each item got each value: one entry for each that it got, in order of item."""

    items: Array
    values: Array
    counts: Array

    @classmethod
    def of(cls, items: Array, values: Array) -> Self:
        width = int(values.max(initial=0)) + 1
        cells, counts = np.unique(items.astype(np.int64) * width + values, return_counts=True)
        return cls(items=cells // width, values=cells % width, counts=counts)

    @property
    def answers(self) -> Array:
        """For each entry, how many answers its item has in all."""
        return np.bincount(self.items, self.counts)[self.items]

    def commonest(self, item_count: int) -> Array:
        """Each item's commonest value; -1 where there is a tie, or no answer."""
        most, commonest = np.zeros(item_count, int), np.full(item_count, -1)
        np.maximum.at(most, self.items, self.counts)
        leads = self.counts == most[self.items]
        commonest[self.items[leads]] = self.values[leads]
        return np.where(np.bincount(self.items[leads], minlength=item_count) == 1, commonest, -1)

    def pairs(self) -> tuple[Array, Array]:
        """Every ordered pair of entries of one item, an entry with itself included."""
        starts, sizes = np.searchsorted(self.items, self.items), np.bincount(self.items)[self.items]
        return np.repeat(np.arange(len(sizes)), sizes), ranges(starts, sizes)


class Agreement(Struct, frozen=True, kw_only=True):
    value: float
    low: float
    high: float
    items: int
    observed: float
    """The mean squared gap between two answers on one item. On a nominal scale, how often they differ."""
    expected: float
    """The same for two answers drawn at random."""


class _Cells(Struct, frozen=True, kw_only=True):
    """The cells of a table of one answer against another. Tables come as rows of counts, one a cell."""

    first: Array
    second: Array
    scale: Scale
    by_rank: bool = False
    """Whether a value stands at its mean rank among the answers, as for ordinal α."""
    chance_factor: float = 1

    def disagreement(self, tables: Array) -> tuple[Array, Array]:
        """Observed and expected, for each table."""
        shares, scale = tables / tables.sum(axis=1, keepdims=True), self.scale
        values = np.arange(len(scale.positions))
        rows, columns = (_margin(shares, each, len(values)) for each in (self.first, self.second))
        if self.by_rank:
            order = np.argsort(scale.positions)
            places = rows[:, order].cumsum(axis=1)[:, np.argsort(order)] - rows / 2
            observed = (shares * (places[:, self.first] - places[:, self.second]) ** 2).sum(axis=1)
        else:
            places = scale.positions - scale.positions[self.first[0]]
            observed = shares @ scale.gap(self.first, self.second) ** 2
        if scale.level is Level.NOMINAL:
            expected = (rows * (1 - columns)).sum(axis=1)
        elif scale.level is Level.RATIO:
            expected = ((rows @ scale.gap(values[:, None], values) ** 2) * columns).sum(axis=1)
        else:
            one, other = (rows * places).sum(axis=1), (columns * places).sum(axis=1)
            expected = ((rows + columns) * places**2).sum(axis=1) - 2 * one * other
        return observed, expected * self.chance_factor

    def coefficient(self, tables: Array) -> Array:
        return 1 - ratio(*self.disagreement(tables))

    def with_imagined(self, table: Array) -> tuple[Self, Array, Array]:
        """These cells and a few more, with an item on which answers differ and one on which they agree."""
        totals = np.bincount(np.r_[self.first, self.second], np.r_[table, table])
        given = np.flatnonzero(totals)
        given = given[np.argsort(self.scale.positions[given])]
        low, high = given[np.searchsorted(totals[given].cumsum() / totals.sum(), [0.1, 0.9])]
        if low == high:
            low, high = given[0], given[-1]
        cells = replace(
            self, first=np.r_[self.first, low, high, given], second=np.r_[self.second, high, low, given]
        )
        differing, agreeing = np.zeros((2, len(cells.first)))
        differing[len(table) : len(table) + 2] = 1 / 2
        # Agreement on a rare value is what a small sample is likeliest to have missed.
        agreeing[len(table) + 2 :] = 1 / totals[given] / (1 / totals[given]).sum()
        return cells, differing, agreeing


def _margin(tables: Array, values: Array, count: int) -> Array:
    places = np.arange(len(tables))[:, None] * count + values
    return np.bincount(places.ravel(), tables.ravel(), len(tables) * count).reshape(-1, count)


def _estimate(
    cells: _Cells,
    blocks: sparse.csr_array,
    copies: Array,
    *,
    items: int,
    draws: float,
    alpha: float,
    seed: int,
) -> Agreement:
    """`blocks` × cells has what is resampled whole, each row standing for its number of `copies`.

    The interval is a Bayesian bootstrap (Rubin 1981). Each end is drawn with an imagined item that pulls its
    way, so that perfect agreement in a small sample does not pass for certainty. It is widened as a t
    interval would be on as many independent `draws`.
    """
    table, random = copies @ blocks, np.random.default_rng(seed)
    observed, expected = (float(each[0]) for each in cells.disagreement(table[None]))
    value = 1 - observed / expected
    cells, *imagined = cells.with_imagined(table)
    added, drawn = len(cells.first) - len(table), []
    widest = max(len(cells.first), len(cells.scale.positions), len(copies))
    for batch in np.array_split(np.arange(DRAWS), min(DRAWS, math.ceil(DRAWS * widest / _NUMBERS_AT_ONCE))):
        tables = np.pad(random.gamma(copies, size=(len(batch), len(copies))) @ blocks, ((0, 0), (0, added)))
        weight = random.gamma(IMAGINED_ITEMS, size=(len(batch), 1)) * table.sum() / items
        drawn.append([cells.coefficient(tables + weight * each) for each in imagined])
    lower, upper = np.concatenate(drawn, axis=1)
    freedom = max(draws - 1, 1)
    stretch = -special.stdtrit(freedom, alpha / 2) / critical_z(alpha) * math.sqrt(1 + 2 / freedom)
    return Agreement(
        value=value,
        low=min(value, max(-1.0, float(value + stretch * (np.quantile(lower, alpha / 2) - value)))),
        high=max(value, min(1.0, float(value + stretch * (np.quantile(upper, 1 - alpha / 2) - value)))),
        items=items,
        observed=observed,
        expected=expected,
    )


def _cells(first: Array, second: Array, scale: Scale) -> tuple[_Cells, Array]:
    """The distinct pairs of values, and the one that each pair is."""
    count = len(scale.positions)
    distinct, places = np.unique(first.astype(np.int64) * count + second, return_inverse=True)
    return _Cells(first=distinct // count, second=distinct % count, scale=scale), places


def _blocks(count: int, clusters: Array | None, seed: int) -> tuple[Array, float]:
    """Each of so many items' block, and how many independent draws the blocks are worth."""
    if clusters is None or (clusters == clusters[0]).all():
        clusters = np.arange(count)
    numbered = np.unique(clusters, return_inverse=True)[1]
    blocks = np.random.default_rng(seed).permutation(numbered.max() + 1)[numbered] % MOST_BLOCKS
    return blocks, effective_clusters(blocks)


def krippendorff_alpha(
    tally: Tally, scale: Scale, clusters: Array | None = None, alpha: float = 0.05, seed: int = 0
) -> Agreement | None:
    """α over the items with two answers or more (Krippendorff 2004); None if those answers never vary.

    Each pair of answers on an item with m answers counts 1/(m − 1). `clusters` has one entry for each item.

    >>> tally = Tally.of(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 1, 0, 1]))
    >>> round(krippendorff_alpha(tally, Scale(Level.NOMINAL, np.arange(2))).value, 4)  # 1 − (2/6)/(18/30)
    0.4444
    """
    (one, other), answers = tally.pairs(), tally.answers
    weights = ratio(tally.counts[one] * (tally.counts[other] - (one == other)), answers[one] - 1)
    one, other, weights = one[weights > 0], other[weights > 0], weights[weights > 0]
    if len(np.unique(tally.values[one])) < 2:
        return None
    cells, places = _cells(tally.values[one], tally.values[other], scale)
    total = float(weights.sum())
    cells = replace(cells, by_rank=scale.level is Level.ORDINAL, chance_factor=total / (total - 1))
    items, item_of = np.unique(tally.items[one], return_inverse=True)
    block_of, draws = _blocks(len(items), None if clusters is None else clusters[items], seed)
    blocks = sparse.csr_array((weights, (block_of[item_of], places)))
    return _estimate(
        cells, blocks, np.ones(blocks.shape[0]), items=len(items), draws=draws, alpha=alpha, seed=seed
    )


def cohen_kappa(
    first: Array,
    second: Array,
    scale: Scale,
    clusters: Array | None = None,
    alpha: float = 0.05,
    seed: int = 0,
) -> Agreement | None:
    """κ of two coders' answers on the same items (Cohen 1960); None if all are one value.

    On an ordered scale it is weighted by the squared gap (Cohen 1968).

    >>> cohen_kappa(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), Scale(Level.NOMINAL, np.arange(2))).value
    0.5
    """
    given, numbered = np.unique(np.r_[first, second], return_inverse=True)
    if len(given) < 2:
        return None
    first, second = numbered.reshape(2, -1)
    cells, places = _cells(first, second, Scale(scale.level, scale.positions[given]))
    if clusters is None:
        blocks, copies = sparse.eye_array(len(cells.first), format="csr"), np.bincount(places)
        draws = float(len(first))
    else:
        block_of, draws = _blocks(len(first), clusters, seed)
        blocks = sparse.csr_array((np.ones(len(first)), (block_of, places)))
        copies = np.ones(blocks.shape[0])
    return _estimate(cells, blocks, copies, items=len(first), draws=draws, alpha=alpha, seed=seed)
