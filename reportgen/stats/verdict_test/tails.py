"""Steps 1 to 3 for a block of words, on many sides at once. A side is a group, real or dealt."""

from collections.abc import Callable
from functools import cached_property, reduce

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.stats.verdict_test.families import QUIET_ABOVE, priority
from reportgen.stats.verdict_test.layout import Inside, Layout, shares
from reportgen.stats.verdict_test.linked import LinkedDraws, block_draws
from reportgen.stats.verdict_test.pooled import PooledDraws, PooledScores
from reportgen.stats.verdict_test.saddlepoint import Draws, by_series, deviate
from reportgen.stats.verdict_test.spanning import spanning_draws
from reportgen.stats.verdict_test.unequal import log_scarcity
from reportgen.stats.verdict_test.weights import weights
from reportgen.support.arrays import Array, batches, offsets_of, ratio, segment_sums
from reportgen.support.matrices import product, with_values

BATCH_TERMS = 30_000
NORMAL_UP_TO = 1
"""Within so many standard deviations of the mean, the tail is the normal curve's."""
SERIES_UP_TO, SERIES_LEVERAGE = 4, 0.6
"""The series serves up to this z, while z times a typical draw's part of the deviation is below this."""


def _spread(chance: Array) -> Array:
    return chance * (1 - chance)


class Tails(Struct, frozen=True, kw_only=True, dict=True):
    """Arrays are words × sides."""

    excess: Array
    """T."""
    half_use: Array
    """For each word."""
    deviation: Array
    log_least_more: Array
    log_least_less: Array
    log_scarcity: Array | None
    parts: list[PooledDraws | LinkedDraws]

    @cached_property
    def log_least(self) -> Array:
        """On the side to which the word leans."""
        is_more = self.excess > 0  # `np.where` is slow on a choice that keeps changing
        return is_more * self.log_least_more + ~is_more * self.log_least_less

    @cached_property
    def z(self) -> Array:
        """How many standard deviations T is from 0, less half a use."""
        return ratio(np.maximum(abs(self.excess) - self.half_use[:, None], 0), self.deviation)

    @cached_property
    def is_quiet(self) -> Array:
        """Whether p is above QUIET_ABOVE. So near the mean, that takes no saddlepoint."""
        return (self.z < -special.ndtri(QUIET_ABOVE)) | (self.log_least > np.log(QUIET_ABOVE))

    @cached_property
    def _moments(self) -> list[Array]:
        """T's third cumulant, Σπ(1 − π)s⁴, and its fourth cumulant."""
        factors: list[tuple[int, Callable[[Array], Array]]] = [
            (3, lambda chance: _spread(chance) * (1 - 2 * chance)),
            (4, _spread),
            (4, lambda chance: _spread(chance) * (1 - 6 * _spread(chance))),
        ]
        return [reduce(np.add, (part.moment(*each) for part in self.parts)) for each in factors]

    def log_p(self, words: Array, sides: Array, normal_up_to: float | Array = NORMAL_UP_TO) -> Array:
        """The log of these cells' one-sided p, on the side to which each leans."""
        cells = words * self.excess.shape[1] + sides
        z = self.z.take(cells)
        far = np.flatnonzero((self.z > normal_up_to).take(cells))
        if len(far):
            z[far] = self._deviates(words[far], sides[far], z[far])
        floor = self.log_least.take(cells)
        if self.log_scarcity is not None:
            floor = np.maximum(floor, self.log_scarcity.take(cells))
        return np.maximum(special.log_ndtr(-z), floor)

    def _deviates(self, words: Array, sides: Array, z: Array) -> Array:
        """Where the normal curve has the same tail."""
        deviation = self.deviation[words, sides]
        observed = np.copysign(z * deviation, self.excess[words, sides])
        skew, fourth, kurtosis = (
            moment[words, sides] / deviation**power
            for moment, power in zip(self._moments, (3, 4, 4), strict=True)
        )
        smooth = (z <= SERIES_UP_TO) & (z**2 * fourth <= SERIES_LEVERAGE**2)
        z[smooth] = by_series(z[smooth], skew[smooth] * np.sign(observed[smooth]), kurtosis[smooth])
        far = np.flatnonzero(~smooth)
        terms = np.sum([part.terms[words[far]] for part in self.parts], axis=0)
        for first, last in batches(offsets_of(terms), BATCH_TERMS):
            cells = far[first:last]
            draws = Draws.joined([part.draws(words[cells], sides[cells]) for part in self.parts])
            z[cells] = deviate(draws, observed[cells])
        return z


class WordBlock:
    """Words that share a κ, weighed and scored in one layout. `counts` is words × rows."""

    def __init__(self, counts: sparse.csr_array, kappa: float, lengths: Array, layout: Layout) -> None:
        w = weights(kappa, lengths)
        self.counts, self.kappa, self.layout = counts, kappa, layout
        self.lengths, self.exposure = lengths, w * lengths
        self.priorities = priority(np.diff(counts.indptr), len(lengths))
        of_users = w.take(counts.indices)
        self.y = with_values(counts, of_users * counts.data)
        self.half_use = ratio(segment_sums(of_users, counts.indptr), 2 * np.diff(counts.indptr))

    @cached_property
    def cells_per_side(self) -> int:
        """About how many numbers each side takes."""
        return self.y.nnz * self.layout.linked_rows // self.y.shape[1] + self.y.shape[0] * (
            1 + self.layout.pool.terms_per_word
        )

    @cached_property
    def _pieces(self) -> tuple[sparse.csr_array, Array, Array]:
        """The pooled pieces' y and e, and the part of each stratum's variance that fitting θ leaves."""
        pool, y, exposure = self.layout.pool, self.y, self.exposure
        if pool.merge is not None:
            y, exposure = y @ pool.merge, exposure @ pool.merge
            y.sort_indices()
        unspent = 1 - np.bincount(pool.cells, exposure**2) / np.bincount(pool.cells, exposure) ** 2
        return y, exposure, np.maximum(unspent, 0.1)

    @cached_property
    def _scores(self) -> PooledScores:
        return PooledScores.of(*self._pieces, self.layout.pool)

    def tails(self, inside: Inside, log_floor: Array) -> Tails:
        pool, blocks = self.layout.pool, self.layout.blocks
        excess = np.zeros((self.y.shape[0], inside.shape[1]))
        parts: list[PooledDraws | LinkedDraws] = []
        if len(pool.rows):
            y, exposure, unspent = self._pieces
            pooled = inside if pool.merge is None else inside[pool.rows]
            share, totals = shares(pool.cells, exposure, pooled), self._scores.totals
            excess += product(y, pooled) - totals @ share
            parts.append(PooledDraws(scores=self._scores, share=share))
            if not pool.is_alone.all():
                parts.extend(spanning_draws(y, totals, exposure, unspent, pooled, share, pool))
        if len(blocks.rows):
            draws, of_blocks = block_draws(self.y, self.exposure, inside, blocks)
            excess += of_blocks
            parts.append(draws)
        excess[abs(excess) < 1e-7 * self.half_use[:, None]] = 0  # rounding must not give a tie a direction
        return Tails(
            excess=excess,
            half_use=self.half_use,
            deviation=np.sqrt(sum(part.moment(2, _spread) for part in parts)),
            log_least_more=np.maximum(sum(part.log_least(inside=True) for part in parts), log_floor),
            log_least_less=np.maximum(sum(part.log_least(inside=False) for part in parts), log_floor),
            log_scarcity=log_scarcity(self.y, excess, self.exposure, self.lengths, self.layout.cells, inside),
            parts=parts,
        )
