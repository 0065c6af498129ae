"""Is a system worse on a slice of the items than on the rest?"""

import numpy as np
from msgspec.structs import replace
from scipy import special

from reportgen.stats import SMALLEST_P
from reportgen.stats.variance import effective_clusters, variance_of_mean
from reportgen.support.arrays import Array


def _hypergeometric_tail(hits: int, size: int, all_hits: int, count: int) -> float:
    """The chance of so few hits among `size` of `count` items. Importing scipy.stats would take longer."""

    def log_choose(n: int, k: Array | int) -> Array:
        return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)

    fewer = np.arange(max(0, size - (count - all_hits)), hits + 1)
    ways = log_choose(all_hits, fewer) + log_choose(count - all_hits, size - fewer)
    return float(np.exp(ways - log_choose(count, size)).sum())


def shortfall_p(scores: Array, inside: Array, clusters: Array | None) -> float:
    """Twice the one-sided p that the items `inside` score less than the others. `scores` is runs × items.

    For one run of right and wrong answers this is Fisher's exact test. Otherwise it is the larger p of two t
    tests, which both allow for clusters and runs: one pools the variance, and one takes each side's own. With
    skewed scores each alone is too ready in one direction.

    >>> round(shortfall_p(np.array([[0, 0, 0, 1, 1, 1]]), np.arange(6) < 3, None), 6)  # twice 1 in 20
    0.1
    """
    count, size, mean = len(inside), int(inside.sum()), scores.mean(axis=0)
    within, outside = mean[inside].mean(), mean[~inside].mean()
    if within >= outside - 1e-12 * abs(outside):
        return 1.0
    exact = SMALLEST_P
    if len(scores) == 1 and ((mean == 0) | (mean == 1)).all():
        exact += 2 * _hypergeometric_tail(int(mean[inside].sum()), size, int(mean.sum()), count)
        if clusters is None:
            return min(1.0, exact)

    sides = [float(size), float(count - size)]
    if clusters is not None:
        sides = [effective_clusters(clusters[each]) for each in (inside, ~inside)]
    freedom, weights = max(min(sides) - 1, 1), np.where(inside, 1 / size, -1 / (count - size))
    by_run, residuals = scores @ weights, mean - np.where(inside, within, outside)
    runs = [by_run.std(ddof=1) if len(scores) > 1 else 0], [len(scores)]
    own = variance_of_mean(count * weights * residuals * np.sqrt(1 + 1 / freedom), clusters, *runs)
    pooled = mean.var() * (weights**2).sum() * variance_of_mean(residuals, clusters).design_effect
    variance = replace(
        own,
        items=np.maximum(own.items, pooled),
        item_freedom=freedom,
        run_freedom=own.run_freedom if own.runs else np.array(freedom),
    )
    return min(1.0, max(exact, float(variance.p(np.array(within - outside)))))
