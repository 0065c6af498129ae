"""A floor for p where units are so few that every deal can be tried.

The tail of independent draws is smooth, and that of a few dealt units is lumpy, so the first can be too
small. A search through all the words has margin enough for that. One planned word has none.
"""

from functools import lru_cache
from itertools import combinations
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from reportgen.stats.verdict_test.layout import log_choices
from reportgen.stats.verdict_test.sample import Sample
from reportgen.stats.verdict_test.tails import Tails, WordBlock
from reportgen.support.arrays import Array, ratio
from reportgen.support.matrices import adder

MOST_DEALS = 50_000
"""Nine units against nine have 48,620."""


@lru_cache(maxsize=16)
def _choices(count: int, chosen: int) -> Array:
    return np.array(list(combinations(range(count), chosen)), np.intp)


def _subset_sums(scores: Array, chosen: int) -> Array:
    """The sum of every choice of so many scores.

    >>> sorted(_subset_sums(np.array([1, 2, 4]), 2).tolist())
    [3, 5, 6]
    """
    if 2 * chosen > len(scores):
        return scores.sum() - _subset_sums(scores, len(scores) - chosen)
    return scores[_choices(len(scores), chosen)].sum(axis=1)


class EveryDeal(Struct, frozen=True, kw_only=True):
    """Players trade sides within a circle: whole units in a stratum, or the rows of a unit on both sides."""

    players: Array
    """Each row's player."""
    circles: Array
    """Each player's circle."""
    first_rows: Array
    """A row of each player."""

    @classmethod
    def of(cls, sample: Sample, on_both_sides: Array) -> Self | None:
        """None if a unit lies in several strata, since such units cannot trade places."""
        stratum_of = np.zeros(len(on_both_sides), int)
        stratum_of[sample.units] = sample.strata
        if (stratum_of[sample.units] != sample.strata).any():
            return None
        is_split = on_both_sides[sample.units]
        keys = np.where(is_split, -1 - np.arange(len(is_split)), sample.units)
        _, first_rows, players = np.unique(keys, return_index=True, return_inverse=True)
        circles = np.where(is_split, -1 - sample.units, sample.strata)[first_rows]
        return cls(players=players, circles=np.unique(circles, return_inverse=True)[1], first_rows=first_rows)

    def _scores(self, y: sparse.csr_array, exposure: Array) -> Array:
        """One word's weighted uses by each player, beyond those at its circle's rate."""
        uses, exposure = np.bincount(self.players, y.toarray().ravel()), np.bincount(self.players, exposure)
        rates = ratio(np.bincount(self.circles, uses), np.bincount(self.circles, exposure))
        return uses - exposure * rates[self.circles]

    def floored(self, tails: Tails, block: WordBlock, inside: Array) -> Tails:
        """These tails, with no p below the share of all deals that lean as far. `inside` is rows × sides."""
        inside, sizes = inside[self.first_rows], np.bincount(self.circles)[:, None]
        chosen = (adder(self.circles, len(sizes)) @ inside).astype(int)
        log_deals = log_choices(sizes, chosen).sum(axis=0)
        few = np.flatnonzero(log_deals <= np.log(MOST_DEALS))
        if not len(few):
            return tails
        floor = np.full(tails.z.shape, -np.inf) if tails.log_scarcity is None else tails.log_scarcity.copy()
        patterns, pattern_of = np.unique(chosen[:, few], axis=1, return_inverse=True)
        for number, pattern in enumerate(patterns.T):
            sides = few[pattern_of.ravel() == number]
            # A circle that is all on one side adds nothing, since its scores sum to 0.
            mixed = np.flatnonzero((pattern > 0) & (pattern < sizes[:, 0]))
            for word in np.flatnonzero(~tails.is_quiet[:, sides].all(axis=1)):
                scores, sums = self._scores(block.y[[word]], block.exposure), np.zeros(1)
                for circle in mixed:
                    sums = np.add.outer(sums, _subset_sums(scores[self.circles == circle], pattern[circle]))
                sums, seen, tie = np.sort(sums, None), scores @ inside[:, sides], 1e-9 * abs(scores).sum()
                as_far = np.where(
                    tails.excess[word, sides] > 0,
                    len(sums) - np.searchsorted(sums, seen - tie),
                    np.searchsorted(sums, seen + tie, side="right"),
                )
                exact = np.log(np.clip(as_far, 1, len(sums)) / len(sums))
                floor[word, sides] = np.maximum(floor[word, sides], exact)
        return replace(tails, log_scarcity=floor)
