"""The verdict test's answer for each row of keywords.csv."""

from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from reportgen.analyses.keywords.tally import Tally
from reportgen.analyses.verdict.units import Units, gather_units
from reportgen.counting.corpus import Corpus
from reportgen.model.study import Study
from reportgen.stats.keyness import Counts, dispersion, log_ratio
from reportgen.stats.verdict_test.judging import (
    FEWEST_IN_GROUP,
    LARGE_RATIO,
    RARE_BELOW,
    Reason,
    Verdict,
    Verdicts,
)
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, batches, offsets_of, segment_maxima, true_cells
from reportgen.support.matrices import BLOCK_CELLS
from reportgen.support.workers import Mapper, Workers

UNTESTED = "no documents in the reference"
COPIES = "copies"
"""One more `Reason`: the plain counts owe the difference to repeated texts."""


class UnitSummary(Struct, frozen=True, kw_only=True):
    per_group: list[int]
    chunked: list[bool]
    enough: list[bool]
    """Whether a group has units enough for a word to pass."""
    possible: list[bool]
    """Whether any could, even if thousands passed together."""
    needed: int
    total: int
    shared: int
    copies: int

    @classmethod
    def of(cls, units: Units, found: Verdicts) -> "UnitSummary":
        return cls(
            per_group=units.per_group,
            chunked=units.chunked.tolist(),
            enough=found.enough.tolist(),
            possible=found.possible.tolist(),
            needed=found.units_needed,
            total=units.total,
            shared=units.shared,
            copies=units.copies,
        )


class Adjustments(Struct, frozen=True, kw_only=True):
    """How the false discovery rate was fitted to this study. `Verdicts` describes each."""

    has_priorities: bool
    null_share: float
    margin: int

    @classmethod
    def of(cls, found: Verdicts) -> "Adjustments":
        return cls(has_priorities=found.has_priorities, null_share=found.null_share, margin=found.margin)


def _spread(by_word: sparse.csr_array, to_units: sparse.csr_array, sizes: Array, terms: Array) -> Array:
    by_unit = by_word[terms] @ to_units
    most = segment_maxima(by_unit.data, by_unit.indptr)
    return np.stack([dispersion(by_unit, sizes), np.diff(by_unit.indptr), most])


def spread_in_group(
    sample: Sample, counts: sparse.csc_array, listed: Array, mapper: Mapper
) -> dict[str, Array]:
    """For each listed cell: DP over the group's units, how many use the term, and the most uses in one."""
    groups, terms = true_cells(listed)
    by_word, spread = counts.T, np.zeros((3, len(terms)))
    for group in np.unique(groups):
        rows, own = np.flatnonzero(sample.inside(group)), np.flatnonzero(groups == group)
        owners = np.unique(sample.units[rows], return_inverse=True)[1]
        sizes = np.bincount(owners, sample.lengths[rows])
        links = np.ones(len(rows), np.int32), (rows.astype(np.int32), owners.astype(np.int32))
        to_units = sparse.csr_array(links, (len(sample.lengths), len(sizes)))
        offsets = offsets_of(np.diff(by_word.indptr)[terms[own]])
        blocks = [own[first:last] for first, last in batches(offsets, BLOCK_CELLS)]
        found = mapper(partial(_spread, by_word, to_units, sizes), (terms[b] for b in blocks))
        spread[:, own] = np.hstack(list(found))
    return {"dp": spread[0], "users": spread[1].astype(int), "most": spread[2].astype(int)}


def _owed_to_copies(found: Verdicts, plain: Counts) -> Array:
    """Where the plain counts show a large difference that is gone once each text counts once."""
    is_large = (log_ratio(plain) >= np.log2(LARGE_RATIO)) & (plain.a >= FEWEST_IN_GROUP)
    is_large &= plain.a + plain.b >= RARE_BELOW
    is_doubted = found.verdicts == Verdict.NOT_CONFIRMED
    is_dismissed = (found.verdicts == Verdict.TOO_RARE) | (found.verdicts == Verdict.UNCLEAR)
    has_shrunk = (2 * found.cells.count <= plain.a) | (found.cells.lean <= 0)
    return (found.verdicts == Verdict.USED_LESS) | (is_large & is_dismissed) | (is_doubted & has_shrunk)


def verdict_columns(found: Verdicts, tally: Tally, has_copies: bool) -> dict[str, Array]:
    """The columns of keywords.csv that come from the test, and the numbers behind them."""
    cells, verdicts, reasons = found.cells, found.verdicts.copy(), found.reasons.copy()
    if has_copies:
        plain = tally.counts(cells.groups, cells.columns)
        # Without copies the other side may lead, and then the test counted its uses, not this group's.
        verdicts[(verdicts == Verdict.UNCLEAR) & (plain.a < FEWEST_IN_GROUP)] = Verdict.TOO_RARE
        owed = _owed_to_copies(found, plain)
        verdicts[owed], reasons[owed] = Verdict.NOT_CONFIRMED, COPIES
    verdicts[verdicts == Verdict.USED_LESS] = Verdict.NOT_CONFIRMED
    reasons[(verdicts == Verdict.NOT_CONFIRMED) & (reasons == Reason.NONE)] = Reason.REVERSED
    is_bounded = np.isfinite(found.effect_high)
    return {
        "verdict": verdicts,
        "reason": reasons,
        "p": cells.p,
        "q": found.q,
        "effect": cells.effect,
        "effect_low": np.where(is_bounded, found.effect_low, np.nan),
        "effect_high": np.where(is_bounded, found.effect_high, np.nan),
        "kept": cells.count,
        "other_kept": cells.other_count,
    }


def keywords_without_strata(
    study: Study, corpus: Corpus, tested: Array, listed: Array, workers: Workers
) -> Array:
    """Groups × terms: what would be a keyword if like were not compared with like."""
    units = gather_units(corpus, replace(study.design, strata=None), seed=study.settings.seed)
    found = units.judge(corpus, tested, study.settings.alpha, workers, listed)
    is_keyword = np.zeros(listed.shape, bool)
    is_keyword[found.cells.groups, found.cells.columns] = found.is_keyword
    return is_keyword
