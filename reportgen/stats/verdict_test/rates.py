"""A word's rate in a set of units, with an interval that allows for how much the units differ."""

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.support.arrays import Array, ratio


class Rates(Struct, frozen=True, kw_only=True):
    """Arrays are sets × columns, but for `tokens` and `units`. Rates are per token; NaN for an empty set."""

    count: Array
    tokens: Array
    units: Array
    rate: Array
    low: Array
    high: Array


def rates(
    counts: sparse.csr_array, lengths: Array, units: Array, sets: Array, set_count: int, alpha: float = 0.05
) -> Rates:
    """Σx / Σn over the rows of each set. A row whose set is negative is left out.

    The variance is the jackknife's over units, and at least Poisson's. It gives an effective count, which
    is cut further where units are few (after Korn and Graubard 1998), and the interval is the exact
    Poisson one for that count. One unit says nothing of how units vary: its interval runs from 0 to 1.

    >>> found = rates(sparse.csr_array([[2]] * 5), np.full(5, 100), np.arange(5), np.zeros(5, int), 1)
    >>> [each.round(4).item() for each in (found.low, found.rate, found.high)]
    [0.0096, 0.02, 0.0368]
    """
    rows, span = np.flatnonzero(sets >= 0), int(units.max(initial=0)) + 1
    keys, members = np.unique(sets[rows].astype(np.int64) * span + units[rows], return_inverse=True)
    x = sparse.csr_array((np.ones(len(rows)), (members, rows)), (len(keys), len(sets))) @ counts
    n, set_of = np.bincount(members, lengths[rows], len(keys)), keys // span

    def by_set(weights: Array, matrix: sparse.csr_array) -> Array:
        add = sparse.csr_array((weights, (set_of, np.arange(len(keys)))), (set_count, len(keys)))
        return (add @ matrix).toarray()

    tokens, unit_count = np.bincount(set_of, n, set_count), np.bincount(set_of, minlength=set_count)
    count = by_set(np.ones(len(n)), x)
    rate = ratio(count, tokens[:, None])
    # Leaving a unit out moves the rate by its residual over the other units' tokens.
    pull = (ratio(tokens[set_of], tokens[set_of] - n) ** 2) * (1 - 1 / unit_count[set_of])
    variance = by_set(pull, x.multiply(x)) - 2 * rate * by_set(pull * n, x)
    variance += rate**2 * np.bincount(set_of, pull * n * n, set_count)[:, None]
    widening = (special.stdtrit(np.maximum(unit_count - 1, 1), alpha / 2) / special.ndtri(alpha / 2)) ** 2
    burst = np.maximum(ratio(variance * widening[:, None], count), 1)
    per_use = ratio(burst, tokens[:, None])
    low = np.where(count > 0, special.gammaincinv(np.maximum(count / burst, 1e-9), alpha / 2), 0) * per_use
    high = special.gammaincinv(count / burst + 1, 1 - alpha / 2) * per_use
    high = np.minimum(high, np.maximum(rate, 1))
    low[unit_count == 1], high[unit_count == 1] = 0, 1
    for each in (rate, low, high):
        each[unit_count == 0] = np.nan
    return Rates(count=count, tokens=tokens, units=unit_count, rate=rate, low=low, high=high)
