"""An ordered variable cut into a few periods, and into an early and a late third."""

from typing import Self

import numpy as np
from msgspec import Struct

from reportgen.model.design import EXCLUDED
from reportgen.model.variables import UNKNOWN, Kind, Variable
from reportgen.support.arrays import Array, ratio

MOST_PERIODS = 10
FEWEST_UNITS = 5
EARLY, LATE = 0, 1


def _units_per_value(variable: Variable, units: Array | None) -> Array:
    """A unit whose documents have several values is shared among them."""
    known = variable.codes != UNKNOWN
    weights = None if units is None else 1 / np.bincount(units[known])[units[known]]
    return np.bincount(variable.codes[known], weights, len(variable.values)).astype(float)


def _cuts(sizes: Array, parts: int) -> Array:
    """Where to cut `sizes` into about equal parts, none of them empty.

    >>> _cuts(np.array([3, 1, 1, 1, 3]), 3).tolist()
    [1, 4]
    """
    before = np.cumsum(sizes)[:-1] / sizes.sum()
    if not len(before):
        return np.zeros(0, int)
    return np.unique([np.abs(before - part / parts).round(12).argmin() + 1 for part in range(1, parts)])


class Periods(Struct, frozen=True, kw_only=True):
    """Runs of consecutive values. No value is cut in two."""

    codes: Array
    """Each document's period, or EXCLUDED."""
    names: list[str]
    firsts: list[str]
    """Each period's first value."""
    positions: Array
    """Each period's middle on the variable's own scale, for drawing."""

    @classmethod
    def _of_runs(cls, variable: Variable, runs: list[Array]) -> Self:
        period_of = np.full(len(variable.values) + 1, EXCLUDED)
        for period, values in enumerate(runs):
            period_of[values] = period
        codes = period_of[variable.codes]
        scale = np.arange(len(variable.values)) if variable.positions is None else variable.positions
        inside = codes != EXCLUDED
        sums = np.bincount(codes[inside], scale[variable.codes[inside]], len(runs))
        ends = [(variable.values[each[0]], variable.values[each[-1]]) for each in runs]
        dash = "–" if variable.kind is Kind.NUMBER and scale.min() >= 0 else " to "
        return cls(
            codes=codes,
            names=[first if first == last else f"{first}{dash}{last}" for first, last in ends],
            firsts=[first for first, _ in ends],
            positions=ratio(sums, np.bincount(codes[inside], minlength=len(runs))),
        )

    @classmethod
    def of(cls, variable: Variable, units: Array | None, most: int = MOST_PERIODS) -> Self:
        """Each value if there are few, or else periods with about equal numbers of units."""
        sizes = _units_per_value(variable, units)
        present = np.flatnonzero(sizes)
        if len(present) <= most:
            return cls._of_runs(variable, list(present[:, None]))
        parts = int(np.clip(sizes.sum() // FEWEST_UNITS, 3, most))
        return cls._of_runs(variable, np.split(present, _cuts(sizes[present], parts)))

    @classmethod
    def ends(cls, variable: Variable, units: Array | None) -> Self | None:
        """The first third of the units as EARLY and the last as LATE. None if all have one value."""
        sizes = _units_per_value(variable, units)
        present = np.flatnonzero(sizes)
        if len(present) < 2:
            return None
        cuts = _cuts(sizes[present], 3)
        return cls._of_runs(variable, [present[: cuts[0]], present[cuts[-1] :]])
