"""Step 2 for pooled units: scores that no grouping changes, so that every group and deal shares them."""

from collections.abc import Callable
from typing import Self

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.stats.verdict_test.layout import Pool, count_of, informs
from reportgen.stats.verdict_test.runs import Runs
from reportgen.stats.verdict_test.saddlepoint import Draws
from reportgen.support.arrays import Array, offsets_of, ranges, segment_sums

SIZE_CLASSES = 12
"""On each side of zero. Each is about √2 times the next, and the last takes all that is smaller."""


def _size_classes(scores: Array, runs: Runs) -> Array:
    """Each user's place among its run's terms. The users of a short run keep a term each."""
    # A float's exponent and first binary digit are its logarithm, to the nearest half doubling.
    level = abs(scores).astype(np.float32).view(np.int32) >> 22
    below_top = runs.spread(np.maximum.reduceat(level, runs.bounds[:-1])) - level
    places = 2 * np.minimum(below_top, SIZE_CLASSES - 1) + (scores < 0)
    short = np.flatnonzero(runs.sizes <= 2 * SIZE_CLASSES)
    cells = ranges(runs.bounds[short], runs.sizes[short])
    places[cells] = cells - np.repeat(runs.bounds[short], runs.sizes[short])
    return places


class PooledScores(Struct, frozen=True, kw_only=True):
    """s = y − eθ of the units that lie in one stratum, for a block of words. Tables are words × strata.

    Scores of much the same size are merged into one term that keeps their sum and their sum of squares,
    and so the variance and the range of T. Units that never use the word enter by class of length.
    """

    totals: sparse.csr_array
    """Σy, with that of the units in several strata."""
    users: sparse.csr_array
    powers: dict[int, sparse.csr_array]
    """Σs², Σs³ and Σs⁴."""
    offsets: Array
    """Where each word's terms start."""
    cells: Array
    size: Array
    count: Array

    @classmethod
    def of(cls, y: sparse.csr_array, exposure: Array, unspent: Array, pool: Pool) -> Self:
        """`y` is words × pieces."""
        runs, pieces, cell_count = Runs.of(y, pool.cells), y.indices.astype(np.intp), len(unspent)
        totals = runs.sum(y.data)
        rate = totals / np.bincount(pool.cells, exposure)[runs.sets]
        exposure = exposure * pool.is_alone
        used = exposure.take(pieces)
        scores, users = y.data - used * runs.spread(rate), runs.sizes.astype(float)
        if not pool.is_alone.all():
            scores *= used > 0
            users = runs.sum((used > 0).astype(float))

        # Each run has a slot for each class of its users, and then one for each length of its non-users.
        first_class = np.append(pool.classes, count_of(pool.classes))[offsets_of(np.bincount(pool.cells))]
        own, absent = np.minimum(runs.sizes, 2 * SIZE_CLASSES), np.diff(first_class)[runs.sets]
        starts = offsets_of(own + absent)
        slots = runs.spread(starts[:-1]) + _size_classes(scores, runs)
        sums, squares = (np.bincount(slots, each, starts[-1]).astype(float) for each in (scores, scores**2))

        slots = runs.spread(starts[:-1] + own - first_class[runs.sets]) + pool.classes.take(pieces)
        places, classes = ranges(starts[:-1] + own, absent), ranges(first_class[runs.sets], absent)
        whole = np.bincount(pool.classes, exposure)[classes]
        left = whole - np.bincount(slots, used, starts[-1])[places]
        left_squares = np.bincount(pool.classes, exposure**2)[classes]
        left_squares -= np.bincount(slots, used**2, starts[-1])[places]
        rates = np.repeat(rate, absent) * (left > 1e-9 * whole)
        sums[places], squares[places] = -rates * left, rates**2 * left_squares

        kept = np.flatnonzero((sums != 0) & (squares > 0))
        sums, squares, starts = sums[kept], squares[kept], np.searchsorted(kept, starts)
        cells = np.repeat(runs.sets, np.diff(starts))
        size, count = squares / sums / np.sqrt(unspent)[cells], sums**2 / squares
        powers, raised = {}, count * size
        for power in (2, 3, 4):
            raised *= size
            powers[power] = runs.table(segment_sums(raised, starts), cell_count)
        return cls(
            totals=runs.table(totals, cell_count),
            users=runs.table(users, cell_count),
            powers=powers,
            offsets=starts[runs.of_word],
            cells=cells.astype(np.int32),
            size=size.astype(np.float32),
            count=count.astype(np.float32),
        )


class PooledDraws(Struct, frozen=True, kw_only=True):
    """Those scores, each with its stratum's chance on each side. Results are words × sides."""

    scores: PooledScores
    share: Array
    """Strata × sides."""

    @property
    def terms(self) -> Array:
        return np.diff(self.scores.offsets)

    def moment(self, power: int, factor: Callable[[Array], Array]) -> Array:
        """Σ factor(chance)·size^power."""
        return self.scores.powers[power] @ factor(self.share)

    def log_least(self, *, inside: bool) -> Array:
        chance = self.share if inside else 1 - self.share
        return self.scores.users @ np.log(np.where(informs(chance), chance, 1))

    def draws(self, words: Array, sides: Array) -> Draws:
        scores, terms = self.scores, self.terms[words]
        places = ranges(scores.offsets[words], terms)
        chance = self.share[scores.cells[places], np.repeat(sides, terms)]
        size = scores.size[places].astype(float) * informs(chance)
        return Draws(terms=terms, size=size, chance=chance, count=scores.count[places].astype(float))
