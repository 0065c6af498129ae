"""The variance of mean scores when items come in clusters and a system has several runs."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy import sparse, special

from reportgen.stats import SMALLEST_P
from reportgen.stats.proportions import Numbers, boundary
from reportgen.support.arrays import Array, ratio


class Variance(Struct, frozen=True, kw_only=True):
    independent: Array
    """From sampling items, were they independent."""
    items: Array
    """From sampling items in their clusters; never less than `independent`."""
    runs: Array
    item_freedom: Numbers
    run_freedom: Array

    @property
    def total(self) -> Array:
        return self.items + self.runs

    @property
    def design_effect(self) -> Array:
        return np.maximum(ratio(self.items, self.independent), 1)

    def critical(self, alpha: Numbers) -> Array:
        """The root mean square of each source's own t quantile, weighted by its variance.

        One pooled t would trust two or three runs that happen to agree, and cover only 86% of the time.
        """
        share = ratio(self.runs, self.total)
        for_items, for_runs = (
            special.stdtrit(each, alpha / 2) for each in (self.item_freedom, self.run_freedom)
        )
        return np.hypot(np.sqrt(1 - share) * for_items, np.sqrt(share) * for_runs)

    def p(self, estimate: Array) -> Array:
        """The level at which the interval around the estimate reaches 0."""
        t = ratio(abs(estimate), np.sqrt(self.total))
        # Between the two sources' own p-values. SciPy's t quantile is not reliable below 1e-100.
        own = [2 * special.stdtr(each, -t) for each in (self.item_freedom, self.run_freedom)]
        low, high = np.log(np.maximum(np.sort(own, axis=0), 1e-100))
        level = (
            boundary(lambda level: self.critical(np.exp(level)) > t, low, high) if self.runs.any() else low
        )
        return np.where(estimate == 0, 1.0, np.where(self.total > 0, np.exp(level), SMALLEST_P))


def effective_clusters(clusters: Array) -> float:
    """Kish's count: one large cluster among small ones makes them fewer."""
    sizes = np.bincount(clusters).astype(float)
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def sum_by_cluster(values: Any, clusters: Array) -> Any:
    """Dense or sparse values, with items on the last axis."""
    return values @ sparse.csr_array((np.ones(len(clusters)), clusters, np.arange(len(clusters) + 1)))


def variance_of_mean(
    values: Array,
    clusters: Array | None,
    run_sds: ArrayLike = (0,),
    runs: ArrayLike = (1,),
    floor: Numbers = 0,
) -> Variance:
    """`values` has one score per item, averaged over runs, or a row of them for each of several means.

    `run_sds` and `runs` have an entry for each system that enters the mean: one, or the two of a gain.
    """
    count = values.shape[-1]
    independent = np.maximum(values.var(axis=-1) / count, floor)
    items, item_freedom = independent, max(count - 1.0, 1)
    if clusters is not None:
        sizes, sums = (
            np.bincount(clusters),
            sum_by_cluster(values - values.mean(axis=-1, keepdims=True), clusters),
        )
        squares = np.ascontiguousarray((sums / (count - sizes)) ** 2).sum(axis=-1)
        items = np.maximum(independent, squares * (len(sizes) - 1) / len(sizes))
        item_freedom = max(effective_clusters(clusters) - 1, 1)
    each = np.square(run_sds) / runs
    between = np.where(each.sum(axis=0) < 1e-30, 0, each.sum(axis=0))
    # Satterthwaite's degrees of freedom, for the runs of two systems together.
    freedom = ratio(between**2, ratio(each**2, np.subtract(runs, 1)).sum(axis=0))
    return Variance(
        independent=independent,
        items=items,
        runs=between,
        item_freedom=item_freedom,
        run_freedom=np.where(between > 0, freedom, item_freedom),
    )
