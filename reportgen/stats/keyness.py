"""Measures of a term's 2×2 table: `a` of the group's `A` tokens against `b` of the rest's `B`."""

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.stats import SMALLEST_P
from reportgen.support.arrays import Array, ratio, segment_sums


class Counts(Struct, frozen=True):
    a: Array
    b: Array
    A: Array
    B: Array

    @classmethod
    def of(cls, a: object, b: object, A: object, B: object) -> "Counts":
        return cls(*np.broadcast_arrays(*(np.atleast_1d(np.asarray(each, float)) for each in (a, b, A, B))))

    def __getitem__(self, rows: Array) -> "Counts":
        return Counts(self.a[rows], self.b[rows], self.A[rows], self.B[rows])


def chi_squared(t: Counts) -> Array:
    """Pearson's χ², without Yates' correction.

    >>> chi_squared(Counts.of(8, 4667, 15828, 14291840)).round(6)
    array([1.548869])
    """
    total, used = t.A + t.B, t.a + t.b
    return ratio(total * (t.a * t.B - t.b * t.A) ** 2, used * (total - used) * t.A * t.B)


def normal_p(z: Array) -> Array:
    return np.clip(2 * special.ndtr(-z), SMALLEST_P, 1)


def chi_squared_p(statistic: Array) -> Array:
    return normal_p(np.sqrt(statistic))


def chi_squared_test(t: Counts) -> Array:
    return chi_squared_p(chi_squared(t))


def chi_squared_critical(alpha: float) -> float:
    return float(special.ndtri(alpha / 2) ** 2)


def g_squared(t: Counts) -> Array:
    """The log-likelihood ratio over all four cells (Dunning 1993).

    >>> g_squared(Counts.of(110, 2442, 221, 31556)).round(2)
    array([270.72])
    """
    rate = (t.a + t.b) / (t.A + t.B)
    cells = (
        (t.a, t.A * rate),
        (t.b, t.B * rate),
        (t.A - t.a, t.A * (1 - rate)),
        (t.B - t.b, t.B * (1 - rate)),
    )
    return np.maximum(2 * sum(special.rel_entr(seen, expected) for seen, expected in cells), 0)


def difference(t: Counts) -> Array:
    return t.a / t.A - t.b / t.B


def log_ratio(t: Counts) -> Array:
    """log₂ of the ratio of rates, with a zero count taken as ½ (Hardie 2014).

    >>> log_ratio(Counts.of(5, 0, 1000, 100_000)).round(4)
    array([9.9658])
    """
    return np.log2(np.maximum(t.a, 0.5) / t.A * t.B / np.maximum(t.b, 0.5))


def conservative_log_ratio(t: Counts, alpha: float, tests: int) -> Array:
    """LRC (Evert 2022): the lower end of a Bonferroni-corrected exact interval on the log ratio, or 0.

    >>> conservative_log_ratio(Counts.of(8, 0, 1177, 341_805), 0.05, 20_109).round(6)
    array([6.020852])
    """
    level = alpha / (2 * tests)
    # Inverting the beta function is slow, and needed only where the interval leaves out 0.
    positive = (t.a > 0) & (special.betainc(np.maximum(t.a, 1), t.b + 1, t.A / (t.A + t.B)) < level)
    kept = t[positive]
    share = special.betaincinv(kept.a, kept.b + 1, level)
    result = np.zeros(len(t.a))
    result[positive] = np.maximum(0, np.log2(kept.B / kept.A * share / (1 - share)))
    return result


def informative_prior(t: Counts) -> tuple[Array, Array]:
    """Pseudo-counts at the pooled rate, for the term and in all: a tenth of the smaller side."""
    size = np.minimum(t.A, t.B) / 10
    return size * (t.a + t.b) / (t.A + t.B), size


def log_odds_z(t: Counts, prior: Array | float, prior_size: Array | float) -> Array:
    """The log-odds difference under a Dirichlet prior, over its standard error (Monroe et al. 2008)."""
    a, b = t.a + prior, t.b + prior
    odds = ratio(a * (t.B + prior_size - b), b * (t.A + prior_size - a))
    return np.log(odds, out=np.zeros(len(a)), where=odds > 0) / np.sqrt(1 / a + 1 / b)


def pooled_log_odds_z(t: Counts) -> Array:
    return log_odds_z(t, *informative_prior(t))


def dispersion(counts: sparse.csr_array, sizes: Array) -> Array:
    """Gries' (2008) DP, from terms × parts: ½ Σ |share of the term − share of the tokens|, NaN if absent."""
    totals, shares = segment_sums(counts.data, counts.indptr), ratio(sizes, sizes.sum())
    of_term = counts.data * np.repeat(ratio(1, totals), np.diff(counts.indptr))
    # Both shares sum to 1, so DP = 1 − Σ min(shares), and parts without the term add nothing.
    overlap = segment_sums(np.minimum(of_term, shares.take(counts.indices)), counts.indptr)
    # Rounded, so that the order of the sum cannot tip a printed digit.
    return np.where(totals > 0, np.clip(1 - overlap, 0, 1).round(12), np.nan)
