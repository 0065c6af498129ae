"""What the test finds on dealt labels, of which only the number of keywords is wanted.

Most of a deal's time would go on the tails of words that are far from passing. So in a large study those
within ROUGH_UP_TO standard deviations keep the normal curve's tail, as do those with too few users to have
a smaller p than these. If a deal has so many keywords that such a word could matter, the deals are tested
again in full.
"""

from typing import Self

import numpy as np
from msgspec import Struct, field
from scipy import sparse, special

from reportgen.stats.verdict_test.cells import uses_more
from reportgen.stats.verdict_test.families import Correction, Rule, Tally
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array

ROUGH_UP_TO = 2
FEWEST_TESTS, FEWEST_ROWS = 2000, 100
"""In a smaller study a second run would be the rule."""
TYPICAL_ERROR, WORST_ERROR = 4, 16
"""Bounds on how many times too large a rough p is: for the bulk of them, and for any one."""
LEAST_ROUGH = float(special.log_ndtr(-ROUGH_UP_TO) - np.log(WORST_ERROR))
"""The log of the least true p, over its weight, of a word whose tail is rough."""


def can_be_rough(rule: Rule, sample: Sample) -> bool:
    is_large = rule.tests >= FEWEST_TESTS and len(sample.lengths) >= FEWEST_ROWS
    return is_large and rule.correction is Correction.DISCOVERY


def rough_reach(log_least: Array, priorities: Array, deals: "list[Deal]") -> Array:
    """Words × sides: up to which z the tail is rough."""
    weights = priorities[:, None] if all(each.tally.has_priorities for each in deals) else 1
    return np.where(log_least >= LEAST_ROUGH + np.log(weights), np.inf, ROUGH_UP_TO)


def claim(columns: Array, groups: Array, is_more: Array, group_count: int) -> Array:
    """That a group uses a column more, or less. A large study has millions."""
    return (columns * group_count + groups) * 2 + is_more


class Deal(Struct, eq=False):
    """Its hypotheses, of which only those that are not quiet are kept."""

    tally: Tally
    log_p: list[Array] = field(default_factory=list)
    claims: list[Array] = field(default_factory=list)
    """Each as one number, from `claim`."""

    def absorb(self, other: Self) -> None:
        self.tally.absorb(other.tally)
        self.log_p += other.log_p
        self.claims += other.claims

    def keywords(
        self,
        rule: Rule,
        by_word: sparse.csr_array,
        of_words: Array,
        sample: Sample,
        labels: Array,
        is_rough: bool,
    ) -> int | None:
        """How many pass, with the plain rates on their side. None if a rough p could change that.

        `of_words` are the words' priorities.
        """
        log_p, claims = np.concatenate(self.log_p), np.concatenate(self.claims)
        priorities = of_words.take(claims // (2 * sample.group_count))
        near = rule.contenders(log_p, priorities, self.tally, slack=TYPICAL_ERROR)
        beside = TYPICAL_ERROR * len(near)
        if is_rough and rule.would_pass(np.array([LEAST_ROUGH]), np.ones(1), self.tally, beside):
            return None
        passing = near[rule.corrected(log_p[near], priorities[near], self.tally) <= rule.alpha]
        columns, groups, is_more = np.unravel_index(claims[passing], (len(of_words), sample.group_count, 2))
        found = 0
        for group in np.unique(groups):
            inside, own = sample.inside(group, labels), groups == group
            sides = np.column_stack([inside, ~inside]).astype(float)
            lean = uses_more(*(by_word[columns[own]] @ sides).T, *(sample.lengths @ sides))
            found += int(np.count_nonzero(lean == 2 * is_more[own] - 1))
        return found
