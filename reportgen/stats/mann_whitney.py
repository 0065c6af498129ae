"""The two-sided Mann-Whitney test of every term at once, equal to SciPy's with its defaults."""

from functools import cache

import numpy as np
from scipy import sparse

from reportgen.stats.groupings import Groupings
from reportgen.stats.keyness import normal_p
from reportgen.support.arrays import Array, offsets_of, ratio, segment_maxima
from reportgen.support.matrices import with_values


@cache
def _exact_cdf(small: int, large: int) -> Array:
    """P(U ≤ u) without ties, from the coefficients of the Gaussian binomial."""
    ways = np.zeros(small * large + 1, object)
    ways[0] = 1
    for i in range(1, small + 1):
        ways[large + i :] -= ways[: max(0, len(ways) - large - i)].copy()
        for start in range(i):
            ways[start::i] = np.cumsum(ways[start::i])
    return (np.cumsum(ways) / ways.sum()).astype(float)


class ChunkRanks:
    """Ranks of each term's counts, which are terms × chunks. They hold however the chunks are grouped."""

    def __init__(self, counts: sparse.csr_array) -> None:
        terms, chunks = counts.shape
        # One slot for each term and each count from 0 to its largest: how many chunks have that count.
        slot_counts = segment_maxima(counts.data, counts.indptr) + 1
        offsets, users = offsets_of(slot_counts), np.diff(counts.indptr)
        zero, slots = offsets[:-1], np.repeat(offsets[:-1], users)
        slots += counts.data
        tied = np.bincount(slots, minlength=offsets[-1]).astype(float)
        tied[zero] = chunks - users
        ranks = np.cumsum(tied) - np.repeat(np.arange(terms) * chunks, slot_counts) - (tied - 1) / 2
        self._chunks, self._zero_rank = chunks, ranks[zero]
        self._above_zero = with_values(counts, (ranks - np.repeat(self._zero_rank, slot_counts)).take(slots))
        self._ties = np.add.reduceat(tied**3 - tied, zero)
        self.spread = np.sqrt(np.maximum(chunks + 1 - self._ties / max(chunks * (chunks - 1), 1), 0) / 12)
        """The standard deviation of each term's U, over √(n1·n2)."""

    def excess(self, groupings: Groupings, sizes: Array) -> Array:
        """Terms × labellings × groups: U minus its expectation. `sizes` are the groups', in chunks."""
        excess = groupings.sums(self._above_zero)
        excess += (self._zero_rank - (self._chunks + 1) / 2)[:, None, None] * sizes
        return excess

    def p(self, excess: Array, n1: Array, terms: Array) -> Array:
        n2, ties = self._chunks - n1, self._ties[terms]
        p = normal_p(ratio(np.abs(excess) - 0.5, np.sqrt(n1 * n2) * self.spread[terms]))
        for cell in np.flatnonzero((ties == 0) & (np.minimum(n1, n2) <= 8)):
            smaller_u = round(n1[cell] * n2[cell] / 2 - abs(excess[cell]))
            p[cell] = min(1, 2 * _exact_cdf(*sorted((int(n1[cell]), int(n2[cell]))))[smaller_u])
        return p
