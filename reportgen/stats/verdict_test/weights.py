"""Step 1: long texts count for less where a word comes in bursts."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from reportgen.stats.verdict_test.runs import Runs
from reportgen.support.arrays import Array, batches, offsets_of, ratio, segment_sums
from reportgen.support.workers import Mapper

BLOCK_CELLS = 400_000
"""With smaller blocks, threads spend their time waiting for the interpreter."""
ROUNDS = 3
STEPS_PER_DOUBLING = 3
NEGLIGIBLE = 0.05
"""A κ that takes less than this from the longest text's weight counts as 0."""


def weights(kappa: float, lengths: Array) -> Array:
    """w = 1 / (1 + κn).

    >>> weights(0.01, np.array([100, 300])).tolist()
    [0.5, 0.25]
    """
    return 1 / (1 + kappa * lengths)


def alike_words(kappa: Array, costs: Array, row_count: int) -> Iterator[tuple[float, Array]]:
    """Blocks of words that share a κ, and so a weight for each row. Each is of bounded size."""
    for value in np.unique(kappa):
        words = np.flatnonzero(kappa == value)
        for first, last in batches(offsets_of(costs[words]), max(BLOCK_CELLS, row_count)):
            yield float(value), words[first:last]


def _moment_estimate(counts: sparse.csr_array, lengths: Array, strata: Array, w: Array) -> Array:
    """Σw²((x − μ)² − μ) / Σw²μn, multiplied out so that only a word's users are visited."""
    runs, exposure = Runs.of(counts, strata), w * lengths
    x = runs.split(counts)
    x.data = x.data.astype(float)
    total, squares, weighted = (
        np.bincount(strata, each)[runs.sets] for each in (exposure, exposure**2, exposure * w)
    )
    rate, cross = x @ w / total, x @ (w * exposure)
    x.data **= 2
    scatter = x @ w**2 - 2 * rate * cross + rate**2 * squares
    return ratio(
        segment_sums(scatter - rate * weighted, runs.of_word), segment_sums(rate * squares, runs.of_word)
    )


def burstiness(counts: sparse.csr_array, lengths: Array, strata: Array, mapper: Mapper = map) -> Array:
    """Each word's κ, where a count's variance is μ(1 + κn). `counts` is words × rows, stratum by stratum.

    The groups play no part, and any weights that ignore them leave the test valid. So κ is rounded to a
    grid, which lets thousands of words share every sum over rows.
    """

    def of_block(block: tuple[float, Array]) -> tuple[Array, Array]:
        value, words = block[0], moved[block[1]]
        return words, _moment_estimate(counts[words], lengths, strata, weights(value, lengths))

    kappa, estimate = np.zeros((2, counts.shape[0]))
    moved, users = np.arange(len(kappa)), np.diff(counts.indptr)
    for _ in range(ROUNDS):
        for words, values in mapper(of_block, alike_words(kappa[moved], users[moved], len(lengths))):
            estimate[words] = values
        matters = estimate * lengths.max(initial=0) > NEGLIGIBLE
        steps = np.round(STEPS_PER_DOUBLING * np.log2(np.where(matters, estimate, 1)))
        previous, kappa = kappa, np.where(matters, 2 ** (steps / STEPS_PER_DOUBLING), 0)
        moved = np.flatnonzero(kappa != previous)  # the same κ would give the same estimate again
    return kappa
