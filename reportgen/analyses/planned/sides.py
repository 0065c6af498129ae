"""The ways in which a study's documents are set against each other: by group, and early against late."""

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.analyses.trends.design import early_and_late
from reportgen.analyses.verdict.units import Units
from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.automaton import members
from reportgen.model.design import Design
from reportgen.report.charts import colour_of
from reportgen.report.text import group, strong
from reportgen.support.arrays import Array


class Sides(Struct, frozen=True, kw_only=True):
    design: Design
    is_time: bool = False

    @property
    def names(self) -> list[str]:
        """The groups' labels, or the two periods."""
        return self.design.labels

    @property
    def key(self) -> str:
        return "time" if self.is_time else "groups"

    def inside(self, side: int) -> Array:
        """Which documents are on this side. With several labels to a text, one can be on several."""
        sets = self.design.label_sets
        return self.design.groups == side if sets is None else sets[:, side]

    @property
    def members(self) -> sparse.csr_array:
        """Documents × sides."""
        return members(
            [np.flatnonzero(self.inside(side)) for side in range(len(self.names))], len(self.design.groups)
        )

    def colour(self, side: int) -> int:
        return colour_of(side, len(self.names))

    def shown(self, side: int) -> str:
        """Periods have no colour, since a figure over time gives its colours to the groups."""
        return strong(self.names[side]) if self.is_time else group(self.names[side], self.colour(side))

    def owners(self, units: Units, corpus: Corpus) -> Array:
        """Each stretch's unit. Unlike the test, this keeps the copies of a text, as one unit."""
        owners = (corpus.first_near_copy if self.design.units is None else self.design.units)[units.documents]
        is_chunk = np.bincount(units.documents)[units.documents] > 1
        return np.where(is_chunk, len(self.design.groups) + np.arange(len(owners)), owners)

    def unit_noun(self, units: Units) -> str:
        return "passage" if units.chunked.all() else "unit" if units.chunked.any() else self.design.unit_noun


def sides_of(design: Design) -> list[Sides]:
    """By group, by time, or both. With neither, all documents are one group."""
    by_group = Sides(design=design)
    if not (ends := early_and_late(design)):
        return [by_group]
    by_time = Sides(design=ends[0], is_time=True)
    return [by_group, by_time] if len(design.labels) > 1 else [by_time]
