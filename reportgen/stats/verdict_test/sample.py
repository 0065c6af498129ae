"""Who wrote each row of counts, and where it stands in the comparison."""

from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.support.arrays import Array


class Sample(Struct, frozen=True, kw_only=True, dict=True):
    """A row is one unit's text with one label in one stratum. No row is empty."""

    lengths: Array
    labels: Array
    """Each row's group, or its row of `label_sets`."""
    group_count: int
    units: Array
    strata: Array
    label_sets: Array | None = None
    """Labels × groups, where a text can be in several groups."""

    @classmethod
    def of(
        cls, lengths: Array, groups: Array, *, units: Array | None = None, strata: Array | None = None
    ) -> Self:
        """By default each row is its own unit, and there is one stratum."""
        return cls(
            lengths=np.asarray(lengths),
            labels=np.asarray(groups, int),
            group_count=max(int(np.max(groups)) + 1, 2),
            units=np.arange(len(lengths)) if units is None else np.asarray(units),
            strata=np.zeros(len(lengths), int) if strata is None else np.asarray(strata),
        )

    def select(self, rows: Array) -> Self:
        return replace(
            self,
            lengths=self.lengths[rows],
            labels=self.labels[rows],
            units=self.units[rows],
            strata=self.strata[rows],
        )

    @property
    def is_two_sided(self) -> bool:
        """Whether the second group is the rest of the first, so that one test serves both."""
        return self.group_count == 2 and self.label_sets is None

    def inside(self, group: int, labels: Array | None = None) -> Array:
        """Which rows are in the group, by their own labels or by those of a deal."""
        labels = self.labels if labels is None else labels
        return labels == group if self.label_sets is None else self.label_sets[labels, group]

    @cached_property
    def rows_of_unit(self) -> Array:
        return np.bincount(self.units)

    def on_both_sides(self, group: int) -> Array:
        """For each unit, whether it has text in the group and in the rest."""
        rows_inside = np.bincount(self.units[self.inside(group)], minlength=len(self.rows_of_unit))
        return (rows_inside > 0) & (rows_inside < self.rows_of_unit)

    def deal(self, count: int, seed: int) -> Array:
        """Deals × rows: labels that mean nothing, in a design like the real one.

        Units with one label trade labels within their stratum (that of their longest text, if they have
        several). A unit with several labels trades them among its own texts in each stratum.
        """
        generator = np.random.default_rng([seed, 1])
        longest = np.zeros(len(self.rows_of_unit), int)
        by_length = np.argsort(self.lengths, kind="stable")
        longest[self.units[by_length]] = by_length
        leader = longest[self.units]
        is_mixed = (np.bincount(self.units, self.labels != self.labels[leader]) > 0)[self.units]
        leader = np.where(is_mixed, np.arange(len(leader)), leader)
        traders = np.flatnonzero(leader == np.arange(len(leader)))
        owners = np.where(is_mixed, self.units + 1, 0).astype(np.int64)
        circles = (owners * (int(self.strata.max(initial=0)) + 1) + self.strata)[traders]
        places = traders[np.argsort(circles, kind="stable")]
        deals = np.empty((count, len(leader)), np.min_scalar_type(-int(self.labels.max(initial=0)) - 1))
        for deal in deals:
            shuffled = generator.permutation(len(traders))
            deal[places] = self.labels[traders[shuffled[np.argsort(circles[shuffled], kind="stable")]]]
            deal[:] = deal[leader]
        return deals
