"""Step 4: correct for the number of hypotheses."""

from enum import Enum, auto
from typing import Self

import numpy as np
from msgspec import Struct

from reportgen.stats.corrections import holm
from reportgen.support.arrays import Array

QUIET_ABOVE = 0.25
"""Half of the words that are used alike have a one-sided p above this."""
FEWEST_FOR_STOREY = 200
UNEQUAL_LENGTHS, FAR_UNEQUAL_LENGTHS = 2, 3
_ROUNDS = 30
_STEPS, _DEEPEST = 200, 50  # bins to each unit of log p, and the depth below which all are one bin


class Correction(Enum):
    DISCOVERY = auto()
    """The false discovery rate, for a search through all the words."""
    HOLM = auto()
    """The chance of any false claim, for a few entries that were chosen in advance."""


def priority(users: Array, row_count: int) -> Array:
    """A hypothesis's weight: the more units use a word, the better the chance of finding a real difference.

    It ignores the groups, as the weights of Genovese, Roeder and Wasserman (2006) must.

    >>> priority(np.array([100, 25, 1]), 100).tolist()
    [1.0, 0.5, 0.1]
    """
    return np.sqrt(np.maximum(users, 1) / row_count)


def _bins(log_p: Array) -> Array:
    return (log_p.clip(-_DEEPEST, 0) * -_STEPS).astype(np.intp)


class Tally:
    """What a correction needs to know of all the hypotheses. Millions of them take no more room than one."""

    def __init__(self, length_ratio: float = 1) -> None:
        # Between long and short texts, a rare word's p stays on the safe side and a common word's may not.
        self.has_priorities = length_ratio <= UNEQUAL_LENGTHS
        self.margin = 2 if length_ratio > FAR_UNEQUAL_LENGTHS else 1
        """A factor on q, for bursts within short texts that the long ones do not show. Set by simulation."""
        self._weight = np.zeros(_STEPS * _DEEPEST + 1)
        self.quiet = 0
        """How many tests have a p above QUIET_ABOVE."""

    def weigh(self, priorities: Array) -> Array:
        return priorities if self.has_priorities else np.ones(len(priorities))

    def add(self, log_least: Array, priorities: Array) -> None:
        """One-sided hypotheses, words × sides, by the least p that each could have."""
        priorities = self.weigh(priorities)
        bins = _bins(log_least - np.log(priorities)[:, None])
        weights = priorities if bins.shape[1] == 1 else priorities.repeat(bins.shape[1])
        np.add.at(self._weight, bins.ravel(), weights)

    def absorb(self, other: Self) -> None:
        self._weight += other._weight
        self.quiet += other.quiet

    def reach(self, log_level: Array) -> Array:
        """The weight of the hypotheses whose p / weight could be so small. Rounding can only add to it."""
        return np.cumsum(self._weight[::-1])[::-1][_bins(log_level)]


class Rule(Struct, frozen=True, kw_only=True):
    """Which hypotheses there are, and how they are corrected. Every p here is one-sided, and a logarithm."""

    alpha: float
    correction: Correction
    is_two_sided: bool
    tests: int

    @property
    def both_ways(self) -> bool:
        """Whether using a word less is a hypothesis too."""
        return self.is_two_sided or self.correction is Correction.HOLM

    def null_share(self, tally: Tally) -> float:
        """The share of words that are used alike, estimated from above (Storey, Taylor and Siegmund 2004)."""
        if self.correction is Correction.HOLM or self.tests < FEWEST_FOR_STOREY:
            return 1
        return min((tally.quiet + 1) / (self.tests * (1 - 2 * QUIET_ABOVE)), 1)

    def _cost(self, log_p: Array, priorities: Array, tally: Tally) -> Array:
        """How many false keywords to expect, if all that are as strong as this one pass."""
        level = log_p - np.log(tally.weigh(priorities))
        return tally.margin * self.null_share(tally) * np.exp(level) * tally.reach(level)

    def corrected(self, log_p: Array, priorities: Array, tally: Tally) -> Array:
        """q-values, none below its two-sided p. Quiet tests may be left out of `log_p`.

        The false discovery rate is Benjamini and Hochberg's, with weights, counting at each level only the
        hypotheses that could reach it (after Tarone 1990 and Gilbert 2005).
        """
        two_sided = np.minimum(2 * np.exp(log_p), 1)
        if self.correction is Correction.HOLM:
            return holm(np.append(two_sided, np.ones(self.tests - len(log_p))))[: len(log_p)]
        ranked = np.flatnonzero(log_p <= np.log(QUIET_ABOVE))
        ranked = ranked[np.argsort(log_p[ranked] - np.log(tally.weigh(priorities[ranked])), kind="stable")]
        rate = self._cost(log_p[ranked], priorities[ranked], tally) / np.arange(1, len(ranked) + 1)
        q = np.ones(len(log_p))
        q[ranked] = np.minimum.accumulate(np.maximum(rate, two_sided[ranked])[::-1])[::-1]
        return np.clip(q, two_sided, 1)

    def contenders(self, log_p: Array, priorities: Array, tally: Tally, slack: float) -> Array:
        """The places of the tests that decide which pass, even if every p were `slack` times as small."""
        places = np.arange(len(log_p))
        if self.correction is Correction.DISCOVERY:
            needed = self._cost(log_p, priorities, tally) / (slack * self.alpha * (1 + 1e-9))
            # Each needs so many passing beside it. A few rounds leave few enough to sort.
            for _ in range(_ROUNDS):
                places = places[needed[places] <= len(places)]
        return places

    def would_pass(self, log_p: Array, priorities: Array, tally: Tally, beside: int) -> Array:
        """Whether one more test with this p would pass, beside so many that do."""
        if self.correction is Correction.HOLM:
            return 2 * np.exp(log_p) * max(self.tests - beside, 1) <= self.alpha
        return (
            np.maximum(self._cost(log_p, priorities, tally) / (beside + 1), 2 * np.exp(log_p)) <= self.alpha
        )
