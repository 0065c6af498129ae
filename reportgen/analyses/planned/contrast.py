"""The planned entries under one design: their rates in each group, and the verdict test as one family."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from reportgen.analyses.planned.entries import Plan
from reportgen.analyses.planned.reference import Reference
from reportgen.analyses.planned.sides import Sides
from reportgen.analyses.verdict.units import Units, gather_units
from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.wordings import Wordings
from reportgen.model.design import EXCLUDED
from reportgen.settings import Settings
from reportgen.stats.verdict_test.families import Correction
from reportgen.stats.verdict_test.judging import Reason, Verdict, judge
from reportgen.stats.verdict_test.rates import Rates, rates

ABSENT, NOT_TESTED, UNCOUNTABLE = "not in the corpus", "not tested", "cannot be counted"
MILLION = 1e6


class Rate(Struct, frozen=True, kw_only=True):
    count: int | None
    """None where a reference list cannot show it."""
    per_million: float | None
    """None where there is no text."""
    interval: tuple[float, float] | None
    """None for fewer than two units."""


class Cell(Struct, frozen=True, kw_only=True):
    """One entry in one group, against the rest."""

    entry: int
    group: int
    own: Rate
    other: Rate
    verdict: str
    reason: Reason = Reason.NONE
    effect: float | None = None
    effect_low: float | None = None
    effect_high: float | None = None
    p: float | None = None
    p_holm: float | None = None

    @property
    def differs(self) -> bool:
        return self.verdict in (Verdict.KEYWORD, Verdict.USED_LESS)


class Contrast(Struct, frozen=True, kw_only=True, dict=True):
    sides: Sides
    units: Units
    cells: list[list[Cell]]
    """Entries × groups."""
    wordings: Wordings
    """For each entry, with their counts in these groups."""
    has_reference: bool = False
    """Whether the rest is a frequency list."""

    @cached_property
    def leads(self) -> list[Cell]:
        """For each entry, the cell that says most: a group that uses it more, if one is confirmed."""

        def strength(cell: Cell) -> tuple[bool, bool, bool, float, float]:
            is_more = (cell.effect or 0) > 0
            rate = cell.own.per_million or 0
            return cell.differs and is_more, cell.differs, is_more, -(cell.p or 1), rate

        return [max(cells, key=strength) for cells in self.cells]

    @property
    def tested(self) -> int:
        """How many entries occur, and so belong to the family."""
        return sum(cell.p is not None for cell in self.leads)

    @property
    def tests(self) -> int:
        return self.tested * (1 if self.units.sample.is_two_sided else len(self.sides.names))


def _rate(found: Rates, side: int, entry: int) -> Rate:
    rate, low, high = (MILLION * float(each[side, entry]) for each in (found.rate, found.low, found.high))
    return Rate(
        count=round(found.count[side, entry]),
        per_million=rate if found.units[side] else None,
        interval=(low, high) if found.units[side] > 1 else None,
    )


def _listed_rate(reference: Reference, entry: int) -> Rate:
    count = reference.counts[entry]
    per_million = None if count is None else MILLION * count / reference.tokens
    return Rate(count=count, per_million=per_million, interval=None)


def contrast(plan: Plan, corpus: Corpus, sides: Sides, settings: Settings) -> Contrast:
    """Counts and rates take in every document. The test sets copies aside, and weighs the units."""
    design = sides.design
    units = gather_units(corpus, design, seed=settings.seed)
    counts, lengths, owners = plan.by_stretch(units), np.diff(units.starts), sides.owners(units, corpus)
    by_row = units.gather(counts)
    occurring = np.flatnonzero(by_row.sum(axis=0))
    tests: dict[tuple[int, int], dict[str, Any]] = {}
    if len(occurring) and sum(map(bool, units.per_group)) > 1:
        found = judge(by_row[:, occurring], units.sample, alpha=settings.alpha, correction=Correction.HOLM)
        values = {
            "verdict": found.verdicts,
            "reason": found.reasons,
            "effect": found.cells.effect,
            "effect_low": found.effect_low,
            "effect_high": found.effect_high,
            "p": found.cells.p,
            "p_holm": found.q,
        }
        keys = zip(occurring[found.cells.columns].tolist(), found.cells.groups.tolist(), strict=True)
        rows = zip(*(each.tolist() for each in values.values()), strict=True)
        tests = {key: dict(zip(values, row, strict=True)) for key, row in zip(keys, rows, strict=True)}

    reference = plan.in_reference() if len(design.labels) == 1 else None
    cells: list[list[Cell]] = [[] for _ in plan.planned]
    is_read = (design.groups[units.documents] != EXCLUDED) & (lengths > 0)
    for group in range(len(design.labels)):
        is_other = np.where(is_read, ~sides.inside(group)[units.documents], EXCLUDED)
        by_side = rates(counts, lengths, owners, is_other, 2, settings.alpha)
        for entry, planned in enumerate(plan.planned):
            untested = (
                NOT_TESTED
                if planned.unmatched < planned.entries
                else ABSENT
                if planned.is_countable
                else UNCOUNTABLE
            )
            test = tests.get((entry, group), {"verdict": untested})
            own = _rate(by_side, 0, entry)
            other = _listed_rate(reference, entry) if reference else _rate(by_side, 1, entry)
            cells[entry].append(Cell(entry=entry, group=group, own=own, other=other, **test))
    return Contrast(
        sides=sides, units=units, cells=cells, wordings=plan.wordings(sides), has_reference=bool(reference)
    )
