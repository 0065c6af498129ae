"""Test every frequent enough term, late against early."""

import numpy as np
import pyarrow as pa
from msgspec import Struct

from reportgen.analyses.base import Context, NotApplicable
from reportgen.analyses.periods import EARLY, LATE
from reportgen.analyses.trends.design import early_and_late
from reportgen.analyses.verdict.terms import testable_terms
from reportgen.analyses.verdict.units import Units, gather_units
from reportgen.model.design import EXCLUDED, Design
from reportgen.stats.verdict_test.judging import Verdicts
from reportgen.support.arrays import Array


class Trends(Struct, frozen=True, kw_only=True):
    design: Design
    """Its groups are the early and the late third."""
    units: Units
    verdicts: Verdicts
    terms: Array
    """The term of each of the verdicts' cells."""
    table: pa.Table
    """trends.csv, with its rows in the order of the cells."""

    @property
    def is_incomparable(self) -> bool:
        """Whether no stratum has texts at both ends."""
        sample = self.units.sample
        early, late = (sample.strata[sample.inside(end)] for end in (EARLY, LATE))
        return not np.isin(early, late).any()


def _table(found: Verdicts, terms: pa.Array) -> pa.Table:
    cells = found.cells
    is_rising = cells.groups == LATE
    own, other = 1e6 * cells.count / cells.tokens, 1e6 * cells.other_count / cells.other_tokens

    def early(in_group: Array, elsewhere: Array) -> Array:
        return np.where(is_rising, elsewhere, in_group)

    return pa.table(
        {
            "term": terms,
            "direction": np.where(is_rising, "rising", "falling"),
            "early_count": early(cells.count, cells.other_count).astype(int),
            "late_count": early(cells.other_count, cells.count).astype(int),
            "early_per_million": early(own, other),
            "late_per_million": early(other, own),
            "effect": early(-cells.effect, cells.effect),
            "effect_low": early(-found.effect_high, found.effect_low),
            "effect_high": early(-found.effect_low, found.effect_high),
            "p": cells.p,
            "q": found.q,
            "verdict": pa.array(found.verdicts, pa.string()),
        }
    )


def find_trends(context: Context) -> Trends:
    study, corpus, settings = context.study, context.corpus, context.study.settings
    if corpus is None:
        raise NotApplicable("There is no text column, so there are no words to follow.")
    if not (ends := early_and_late(study.design)):
        raise NotApplicable("All documents have the same time, so nothing can rise or fall.")
    design = ends[0]
    units = gather_units(corpus, design, seed=settings.seed)
    tested = testable_terms(study, corpus, corpus.term_totals(design.groups != EXCLUDED))
    if not len(tested) or not (units.per_group[EARLY] and units.per_group[LATE]):
        raise NotApplicable("The earliest and the latest documents have too few words to compare.")
    found = units.judge(corpus, tested, settings.alpha, context.workers)
    terms = tested[found.cells.columns]
    return Trends(
        design=design,
        units=units,
        verdicts=found,
        terms=terms,
        table=_table(found, corpus.shown_array(terms)),
    )
