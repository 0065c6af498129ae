"""Count, measure and test every frequent enough term in each group that uses it more than the rest do."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from reportgen.analyses.base import NotApplicable
from reportgen.analyses.keywords import placebo
from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.keywords.columns import Family, measure
from reportgen.analyses.keywords.ranks import mann_whitney
from reportgen.analyses.keywords.reference import REFERENCE, against_reference
from reportgen.analyses.keywords.result import KeywordResult
from reportgen.analyses.keywords.tally import Tally, compared_totals, members_of, tally_groups
from reportgen.analyses.keywords.verdicts import (
    UNTESTED,
    Adjustments,
    UnitSummary,
    keywords_without_strata,
    spread_in_group,
    verdict_columns,
)
from reportgen.analyses.verdict.terms import testable_terms
from reportgen.analyses.verdict.units import Units, gather_units
from reportgen.counting.corpus import Corpus
from reportgen.model.study import Study
from reportgen.stats.corrections import benjamini_hochberg
from reportgen.stats.verdict_test.judging import judge
from reportgen.support.arrays import Array
from reportgen.support.workers import Mapper, Workers

_FROM_THE_TEST = ("p", "q", "effect", "effect_low", "effect_high")


def _tested_terms(study: Study, corpus: Corpus) -> Array:
    labels, sizes = study.design.labels, members_of(study.design) @ corpus.lengths
    if len(labels) < 2 and not study.reference:
        raise NotApplicable("All items have one label, so there are no groups to compare.")
    if not sizes.all():
        raise NotApplicable(f'The group "{labels[int(sizes.argmin())]}" has no words.')
    if sizes.max() == corpus.lengths[study.design.rows].sum() and not study.reference:
        raise NotApplicable(f'Every text has the label "{labels[int(sizes.argmax())]}", so it has no rest.')
    tested = testable_terms(study, corpus, compared_totals(study.design, corpus))
    if not len(tested):
        least = study.settings.min_count
        raise NotApplicable(f"No word occurs {least} times or more. Lower --min-count to test rarer ones.")
    return tested


class Comparison:
    """One study's terms and their plain counts, and the steps from these to its result."""

    def __init__(self, study: Study, corpus: Corpus, workers: Workers) -> None:
        self.study, self.corpus, self.workers = study, corpus, workers
        self.design, self.alpha = study.design, study.settings.alpha
        self.tested = _tested_terms(study, corpus)
        self.tally: Tally = tally_groups(self.design, corpus, self.tested)
        if study.reference:
            self.tally = against_reference(study.reference, corpus, self.tested, self.tally)
        group_count = len(self.design.labels)
        is_two_sided = group_count == 2 and self.design.label_sets is None and not study.reference
        self.tests = len(self.tested) * (1 if is_two_sided else group_count)
        # A term that no group uses more stands under the first, or under the reference list.
        self.listed = self.tally.leads
        self.listed[group_count:] = False
        self.listed[-1 if study.reference else 0] |= ~self.listed.any(axis=0)

    def _units(self) -> tuple[Units, sparse.csc_array]:
        units = gather_units(self.corpus, self.design, seed=self.study.settings.seed)
        return units, units.count(self.corpus, self.tested, self.workers)

    def _measures(self, groups: Array, places: Array) -> dict[str, Array]:
        t = self.tally.counts(groups, places)
        return measure(Family(t.a, t.b, t.A, t.B, self.alpha, self.tests), self.workers.in_threads)

    def _result(self, groups: Array, places: Array, more: dict[str, Array]) -> KeywordResult:
        measures = self._measures(groups, places) | {"mann_whitney_p": np.full(len(groups), np.nan)} | more
        return KeywordResult(
            labels=[*self.design.labels, REFERENCE] if self.study.reference else self.design.labels,
            tested=self.tested,
            tally=self.tally,
            groups=groups,
            places=places,
            terms=self.corpus.shown_array(self.tested[places]),
            measures=measures,
            chi2_reported=benjamini_hochberg(measures["chi2_p"], self.tests) <= self.alpha,
        )

    def _in_order(self, of_listed: dict[str, Array], groups: Array, places: Array) -> dict[str, Array]:
        order = np.cumsum(self.listed).reshape(self.listed.shape)[groups, places] - 1
        return {key: values.take(order) for key, values in of_listed.items()}

    def _with_chunks(self, result: KeywordResult) -> KeywordResult:
        if self.design.label_sets is not None:
            return result
        return replace(result, chunks=Chunks.of(self.design, self.corpus, self.workers))

    def _untested(self) -> KeywordResult:
        """Against a frequency list, words are ranked by LRC."""
        places, groups = np.nonzero(self.listed.T)
        measures = self._measures(groups, places)
        order = np.lexsort((-measures["g2"], -measures["lrc"], groups))
        groups, places = groups[order], places[order]
        blank = dict.fromkeys(_FROM_THE_TEST, np.full(len(order), np.nan))
        blank |= {"verdict": np.full(len(order), UNTESTED, object), "reason": np.full(len(order), "", object)}
        units, counts = self._units()
        spread = spread_in_group(units.sample, counts, self.listed, self.workers.in_threads)
        return self._result(groups, places, blank | self._in_order(spread, groups, places))

    def judged(self, deals: int = 0) -> tuple[KeywordResult, Units, Array]:
        """The verdicts, with the units that they rest on and the placebo check's deals of these."""
        units, counts = self._units()
        seed, sample, workers = self.study.settings.seed, units.sample, self.workers
        waits: list[Callable[[], tuple[dict[str, Array], list[int]]]] = []

        def besides(dealt: Array, mapper: Mapper) -> tuple[dict[str, Array], list[int]]:
            spread = spread_in_group(sample, counts, self.listed, mapper)
            return spread, placebo.dealt_chi_squared(counts, sample, dealt, self.tests, self.alpha, mapper)

        found = judge(
            counts,
            sample,
            alpha=self.alpha,
            deals=deals,
            seed=seed,
            listed=self.listed,
            mapper=workers.in_threads,
            on_idle=lambda dealt: waits.append(workers.alongside(partial(besides, dealt))),
        )
        groups, places = found.cells.groups, found.cells.columns
        more = verdict_columns(found, self.tally, bool(units.copies))
        result = replace(
            self._result(groups, places, more),
            units=UnitSummary.of(units, found),
            workings=found.cells,
            adjustments=Adjustments.of(found),
        )
        spread, by_chi2 = waits[0]()
        result.measures.update(self._in_order(spread, groups, places))
        if deals and found.enough.any():
            real = {"chi2": int(result.chi2_reported.sum()), "verdict": int(found.is_keyword.sum())}
            check = placebo.Placebo(real=real, shuffled={"chi2": by_chi2, "verdict": found.placebo})
            result = replace(result, placebo=check)
        return result, units, found.deals

    def _add_mann_whitney(self, result: KeywordResult, chunks: Chunks, units: Units, deals: Array) -> None:
        dealt = placebo.deals_of_chunks(units, deals if result.placebo else deals[:0], chunks)
        labellings, counts = np.vstack([chunks.groups, dealt]), chunks.count_in_parts(self.tested)
        p, by_chance = mann_whitney(
            counts, labellings, len(result.labels), self.tests, self.alpha, self.workers
        )
        result.measures["mann_whitney_p"] = p = p[result.places, result.groups]
        if result.placebo:
            result.placebo.real["mann_whitney"] = placebo.discoveries(p, self.tests, self.alpha)
            result.placebo.shuffled["mann_whitney"] = by_chance

    def run(self) -> KeywordResult:
        """Counts by unit and by chunk are each as large as the corpus's, so they are never held together."""
        if self.study.reference:
            return self._with_chunks(self._untested())
        result, units, deals = self.judged(placebo.DEALS)
        if self.design.strata:
            pooled = keywords_without_strata(self.study, self.corpus, self.tested, self.listed, self.workers)
            result.measures["keyword_without_within"] = pooled[result.groups, result.places]
        result = self._with_chunks(result)
        if result.chunks:
            self._add_mann_whitney(result, result.chunks, units, deals)
        return result
