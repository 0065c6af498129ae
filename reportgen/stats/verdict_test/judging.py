"""A verdict, a reason and a rank for each cell."""

from collections.abc import Callable
from enum import StrEnum
from itertools import count
from math import comb

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.stats.verdict_test.cells import Measured
from reportgen.stats.verdict_test.effects import error_by_test, interval
from reportgen.stats.verdict_test.evidence import Evidence, weigh_evidence
from reportgen.stats.verdict_test.families import Correction, Rule
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, ratio
from reportgen.support.workers import Mapper

RARE_BELOW = 20
FEWEST_IN_GROUP = 5
LARGE_RATIO = 1.5
WORTH_THREADS = 1_200_000
"""With fewer cells, threads only wait for the interpreter. Each hundred dealt groups count as more cells."""


class Verdict(StrEnum):
    KEYWORD = "keyword"
    USED_LESS = "used less"
    """Confirmed, the other way round. Only where every cell is asked for."""
    NOT_CONFIRMED = "not confirmed"
    TOO_RARE = "too rare to tell"
    UNCLEAR = "no clear difference"
    TOO_FEW_UNITS = "too few units to tell"


class Reason(StrEnum):
    """Why a difference is not confirmed."""

    NONE = ""
    REVERSED = "reversed"
    """The plain rates and the effect point opposite ways."""
    CONCENTRATED = "concentrated"
    """A few units supply most of the uses: see `spread`."""
    FEW_USERS = "few users"
    """So few units use it that it could not have passed, had they all been on one side: see `least_p`."""
    MANY_TESTS = "many tests"
    """p is at most α, and q is not."""
    EXPLAINED = "explained"
    """Like for like, less than half of the plain difference is left."""
    UNEVEN = "uneven"
    """Units differ by as much among themselves."""


class Verdicts(Struct, frozen=True, kw_only=True):
    """Cells stand group by group, with the strongest first. Arrays follow them, unless they say otherwise."""

    cells: Measured
    q: Array
    """The corrected p."""
    effect_low: Array
    effect_high: Array
    """The interval at level 1 − α. It excludes 0 exactly when p < α."""
    verdicts: Array
    """Of `Verdict`."""
    reasons: Array
    """Of `Reason`."""
    possible: Array
    """For each group, whether its units allow any keyword at all."""
    enough: Array
    """For each group, whether it has a keyword, or one word could pass without the help of many others."""
    floor: Array
    """For each group, the least two-sided p that its units allow."""
    units_needed: int
    """So many units on each side, or so many pairs, would let a word pass alone."""
    has_priorities: bool
    """Whether the false discovery rate weighed the words by their users."""
    margin: int
    """2 where one side's texts are far shorter, else 1: a factor on the false discovery rate."""
    null_share: float
    """The estimated share of words that are used alike, by which every q is multiplied."""
    deals: Array
    """Deals × rows: the labels of the placebo check."""
    placebo: list[int]
    """How many keywords each deal gave. Among three groups or more, `USED_LESS` counts too."""

    @property
    def is_keyword(self) -> Array:
        return self.verdicts == Verdict.KEYWORD

    def of_group(self, group: int) -> Array:
        """The places of its cells, in order of rank."""
        return np.arange(*np.searchsorted(self.cells.groups, [group, group + 1]))


def _choose(choices: dict[StrEnum, Array], otherwise: StrEnum) -> Array:
    """For each cell, the first choice that holds."""
    return np.array([*choices, otherwise], object)[np.select(list(choices.values()), range(len(choices)), -1)]


def _units_needed(sample: Sample, tests: int, alpha: float) -> int:
    is_paired = sample.on_both_sides(0).sum() > np.count_nonzero(sample.rows_of_unit) / 2
    is_paired |= len(sample.strata) < 3 * len(np.unique(sample.strata)) > 3
    return next(n for n in count(2) if (2**n if is_paired else comb(2 * n, n)) * alpha >= 2 * tests)


def _reasons(cells: Measured, sample: Sample, plain: Array, could_pass: Array, alpha: float) -> Array:
    leads = cells.lean >= 0
    uses, spread = (
        np.where(leads, cells.count, cells.other_count),
        np.where(leads, cells.spread, cells.other_spread),
    )
    rows = np.array([sample.inside(group).sum() for group in range(sample.group_count)])[cells.groups]
    few = np.minimum(4, np.where(leads, rows, len(sample.lengths) - rows) / 2)
    return _choose(
        {
            Reason.REVERSED: cells.lean * cells.effect < 0,
            Reason.CONCENTRATED: (spread < few) & (uses >= 3 * spread) & (uses >= 5),
            Reason.FEW_USERS: ~could_pass,
            Reason.MANY_TESTS: cells.p <= alpha,
            Reason.EXPLAINED: abs(cells.effect) < abs(plain) / 2,
        },
        Reason.UNEVEN,
    )


def _listed(evidence: Evidence, sample: Sample, rule: Rule, listed: Array | None) -> tuple[Array, Array]:
    """The places of the cells to list, and whether each is listed for the other of two groups."""
    cells, places = evidence.cells, np.arange(len(evidence.q))
    groups, columns, lean = cells.groups, cells.columns, cells.lean
    if sample.is_two_sided:
        groups, lean = np.append(groups, 1 - groups), np.append(lean, -lean)
        columns, places = np.tile(columns, 2), np.tile(places, 2)
    if listed is not None:
        is_listed = listed[groups, columns]
    elif rule.correction is Correction.DISCOVERY:
        is_led = np.bincount(columns, lean > 0)[columns] > 0
        is_listed = (lean > 0) | (~is_led & (groups == 0))
    else:
        is_listed = np.ones(len(places), bool)
    return places[is_listed], (groups[is_listed] == 1) & sample.is_two_sided


def _passes(cells: Measured, q: Array, alpha: float) -> Array:
    return (q <= alpha) & (cells.lean == np.sign(cells.effect))


def _judge(
    evidence: Evidence, sample: Sample, deals: Array, rule: Rule, listed: Array | None, mapper: Mapper
) -> Verdicts:
    alpha, tests, floor = rule.alpha, rule.tests, np.minimum(2 * np.exp(evidence.log_floor), 1)
    alone = rule.would_pass(evidence.log_floor, np.ones(len(floor)), evidence.tally, beside=0)
    possible = alone if rule.correction is Correction.HOLM else floor <= alpha
    passed = evidence.cells.groups[_passes(evidence.cells, evidence.q, alpha)]
    enough = alone | (np.bincount(passed, minlength=len(floor)) > 0)
    if sample.is_two_sided:
        enough[:] = enough.any()

    places, is_mirrored = _listed(evidence, sample, rule, listed)
    cells, q = evidence.cells.take(places, is_mirrored, mapper), evidence.q[places]
    passes = _passes(cells, q, alpha)
    uses, share = cells.count + cells.other_count, ratio(cells.tokens, cells.tokens + cells.other_tokens)
    plain = np.log2(ratio(cells.count + share, share) + 1e-9) - np.log2(
        ratio(cells.other_count + 1 - share, 1 - share) + 1e-9
    )
    critical = -special.ndtri(alpha / 2)
    # What a reader would take for a difference: a large ratio, or one that a test on tokens would report.
    by_tokens = ratio(abs(cells.count - uses * share) - 0.5, np.sqrt(uses * share * (1 - share)))
    is_rare = (uses < RARE_BELOW) | (
        np.where(cells.lean >= 0, cells.count, cells.other_count) < FEWEST_IN_GROUP
    )
    is_large = np.maximum(abs(plain), abs(cells.effect)) >= np.log2(LARGE_RATIO)
    is_striking = (cells.p <= alpha) | (is_large & (~is_rare | (by_tokens > critical) & (uses >= 10)))
    verdicts = _choose(
        {
            Verdict.KEYWORD: passes & (cells.effect > 0),
            Verdict.USED_LESS: passes,
            Verdict.TOO_FEW_UNITS: ~enough[cells.groups],
            Verdict.NOT_CONFIRMED: is_striking,
            Verdict.TOO_RARE: is_rare,
        },
        Verdict.UNCLEAR,
    )
    passing = int((evidence.q <= alpha).sum())
    could_pass = rule.would_pass(cells.log_least, cells.priority, evidence.tally, beside=passing)
    reasons = _reasons(cells, sample, plain, could_pass, alpha)
    reasons[verdicts != Verdict.NOT_CONFIRMED] = Reason.NONE

    # Large and sure differences come first: the effect at the low end of an interval that allows for every
    # test. The other cells follow by p or, where units are too few for p to differ, by tokens.
    assured = cells.effect + special.ndtri(alpha / 2 / tests) * error_by_test(cells.effect, cells.log_p)
    by_p = np.where(cells.effect > 0, -np.exp(cells.log_p), np.exp(cells.log_p) - 2)
    strength = np.where(enough[cells.groups], np.where(assured > 0, assured, by_p), by_tokens * cells.lean)
    order = np.lexsort((cells.columns, -cells.count, -strength, verdicts != Verdict.KEYWORD, cells.groups))
    del cells
    cells = evidence.cells.take(places[order], is_mirrored[order], mapper)
    low, high = interval(cells.effect, cells.error, cells.log_p, alpha)
    return Verdicts(
        cells=cells,
        q=q[order],
        effect_low=low,
        effect_high=high,
        verdicts=verdicts[order],
        reasons=reasons[order],
        possible=possible,
        enough=enough,
        floor=floor,
        units_needed=_units_needed(sample, tests, alpha),
        has_priorities=evidence.tally.has_priorities and rule.correction is Correction.DISCOVERY,
        margin=evidence.tally.margin if rule.correction is Correction.DISCOVERY else 1,
        null_share=rule.null_share(evidence.tally),
        deals=deals,
        placebo=evidence.placebo,
    )


def judge(
    counts: sparse.sparray,
    sample: Sample,
    *,
    alpha: float = 0.05,
    correction: Correction = Correction.DISCOVERY,
    deals: int = 0,
    seed: int = 0,
    listed: Array | None = None,
    mapper: Mapper = map,
    on_idle: Callable[[Array], object] = lambda _: None,
) -> Verdicts:
    """Test each column of `counts` (rows × columns) for each group against the rest.

    With `Correction.DISCOVERY` a column is listed under each group whose plain rate is above the rest's
    (under the first, if none is). With `Correction.HOLM` every group lists every column.
    `listed`, groups × columns, chooses other cells to list, and changes no number.
    `deals` repeats the whole test so many times on labels dealt at random.
    `mapper` takes the blocks of words: `Workers.in_threads` gives the same results on several cores.
    `on_idle` is called once with the deals, when the rest of the test will keep only one core busy.

    >>> counts = sparse.csr_array([[3, 5]] * 10 + [[0, 5]] * 10)
    >>> found = judge(counts, Sample.of(np.full(20, 100), np.repeat([0, 1], 10)))
    >>> [str(verdict) for verdict in found.verdicts]
    ['keyword', 'no clear difference']
    """
    if not all(counts.shape):
        raise ValueError("The verdict test needs at least one row and one column.")
    tests = counts.shape[1] * (1 if sample.is_two_sided else sample.group_count)
    rule = Rule(alpha=alpha, correction=correction, is_two_sided=sample.is_two_sided, tests=tests)
    dealt, work = sample.deal(deals, seed), counts.nnz * (1 + deals * sample.group_count / 100)
    if work < WORTH_THREADS:
        on_idle(dealt)
        mapper, evidence = map, weigh_evidence(counts, sample, dealt, rule, listed)
    else:
        evidence = weigh_evidence(counts, sample, dealt, rule, listed, mapper)
        on_idle(dealt)
    return _judge(evidence, sample, dealt, rule, listed, mapper)
