"""Run the test for every group, on the real labels and on any deals, and correct it."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.stats import SMALLEST_P
from reportgen.stats.verdict_test.cells import Measured, measure
from reportgen.stats.verdict_test.deals import Deal, can_be_rough, claim, rough_reach
from reportgen.stats.verdict_test.exact import EveryDeal
from reportgen.stats.verdict_test.families import Correction, Rule, Tally, priority
from reportgen.stats.verdict_test.layout import Inside, Layout
from reportgen.stats.verdict_test.sample import Sample
from reportgen.stats.verdict_test.sides import Sides
from reportgen.stats.verdict_test.tails import NORMAL_UP_TO, Tails, WordBlock
from reportgen.stats.verdict_test.unequal import length_ratio
from reportgen.stats.verdict_test.weights import alike_words, burstiness
from reportgen.support.arrays import Array, true_cells
from reportgen.support.matrices import dense
from reportgen.support.workers import Mapper


class Evidence(Struct, frozen=True, kw_only=True):
    cells: Measured
    """Of two groups, only the first's: `Measured.take` gives the other's."""
    q: Array
    tally: Tally
    log_floor: Array
    """For each group, the log of the least one-sided p that its units allow."""
    placebo: list[int]
    """How many keywords each deal gave."""


def _count(tally: Tally, block: WordBlock, tails: Tails, sides: slice, rule: Rule) -> None:
    tally.add(tails.log_least_more[:, sides], block.priorities)
    if rule.both_ways:
        tally.add(tails.log_least_less[:, sides], block.priorities)
    tally.quiet += int(np.count_nonzero(tails.is_quiet[:, sides]))


def _layouts(sample: Sample) -> Iterator[tuple[Layout, list[int]]]:
    """Each layout, with the groups that share it. Of two groups only the first is tested."""
    sharing: dict[bytes, list[int]] = {}
    for group in range(1 if sample.is_two_sided else sample.group_count):
        sharing.setdefault(np.packbits(sample.on_both_sides(group)).tobytes(), []).append(group)
    for groups in sharing.values():
        yield Layout.of(sample, sample.on_both_sides(groups[0])), groups


class _Comparison(Struct, frozen=True, kw_only=True):
    """The groups that share a layout. A test changes nothing here, so threads can share it."""

    by_word: sparse.csr_array
    lengths: Array
    layout: Layout
    groups: list[int]
    group_count: int
    real: Sides
    dealt: Sides
    length_ratios: list[float]
    """Of the real labels, and then of each deal."""
    every_deal: EveryDeal | None
    rule: Rule
    listed: Array | None
    is_rough: bool
    """Whether the deals' tails are rough near the mean."""

    def _tails(self, block: WordBlock, inside: Inside, log_floor: Array) -> Tails:
        tails = block.tails(inside, log_floor)
        return self.every_deal.floored(tails, block, dense(inside)) if self.every_deal else tails

    def _add_deals(
        self, deals: list[Deal], block: WordBlock, tails: Tails, columns: Array, groups: Array
    ) -> None:
        """Each side belongs to one of `deals`, and is one of `groups`."""
        sides, words = true_cells((~tails.is_quiet & (self.rule.both_ways | (tails.excess > 0))).T)
        reach = rough_reach(tails.log_least, block.priorities, deals) if self.is_rough else NORMAL_UP_TO
        log_p = tails.log_p(words, sides, reach)
        claims = claim(columns[words], groups[sides], tails.excess[words, sides] > 0, self.group_count)
        for deal, its_sides in groupby(range(len(deals)), deals.__getitem__):
            first, *others = its_sides
            own = slice(first, first + len(others) + 1)
            cells = slice(*sides.searchsorted([own.start, own.stop]))
            deal.log_p.append(log_p[cells])
            deal.claims.append(claims[cells])
            _count(deal.tally, block, tails, own, self.rule)

    def test(self, alike: tuple[float, Array]) -> tuple[list[Measured], Tally, list[Deal]]:
        (kappa, words), rule, listed = alike, self.rule, self.listed
        block = WordBlock(self.by_word[words], kappa, self.lengths, self.layout)
        tally, *dealt_tallies = map(Tally, self.length_ratios)
        measured, deals = [], [Deal(each) for each in dealt_tallies]
        # Measuring takes several numbers for each row and side.
        for sides, members in self.real.batches(max(block.cells_per_side, len(self.lengths))):
            inside = dense(members)
            tails, some = self._tails(block, inside, self.real.log_floor[sides]), np.array(self.groups[sides])
            wanted = rule.both_ways or (listed is not None and listed[np.ix_(some, words)].T)
            measured.append(measure(block, tails, inside, words, some, wanted))
            _count(tally, block, tails, slice(None), rule)
        owners, groups = [deal for deal in deals for _ in self.groups], np.tile(self.groups, len(deals))
        for sides, inside in self.dealt.batches(block.cells_per_side):
            tails = self._tails(block, inside, self.dealt.log_floor[sides])
            self._add_deals(owners[sides], block, tails, words, groups[sides])
        return measured, tally, deals


def weigh_evidence(
    counts: sparse.sparray,
    sample: Sample,
    deals: Array,
    rule: Rule,
    listed: Array | None,
    mapper: Mapper = map,
) -> Evidence:
    """Test every column of `counts`, which is rows × columns, and best stored by column.

    `deals` is deals × rows.
    """
    order = np.lexsort((sample.lengths, sample.strata))
    if not np.array_equal(order, np.arange(len(order))):
        counts, sample, deals = sparse.csr_array(counts)[order], sample.select(order), deals[:, order]
    by_word = sparse.csr_array(counts.T)
    if not by_word.data.all():
        by_word = by_word.copy()
        by_word.eliminate_zeros()
    run = partial(_weigh, by_word, sample, deals, rule, listed, mapper)
    evidence = run(is_rough=can_be_rough(rule, sample)) or run(is_rough=False)
    assert evidence
    return evidence


def _weigh(
    by_word: sparse.csr_array,
    sample: Sample,
    deals: Array,
    rule: Rule,
    listed: Array | None,
    mapper: Mapper,
    is_rough: bool,
) -> Evidence | None:
    """None if rough tails leave a deal in doubt."""
    lengths = sample.lengths.astype(float)
    kappa = burstiness(by_word, lengths, sample.strata, mapper)
    length_ratios = [length_ratio(sample, labels) for labels in (sample.labels, *deals)]
    measured, tally = [], Tally(length_ratios[0])
    placebo = [Deal(Tally(each)) for each in length_ratios[1:]]
    log_floor, is_planned = np.zeros(sample.group_count), rule.correction is Correction.HOLM
    for layout, groups in _layouts(sample):
        comparison = _Comparison(
            by_word=by_word,
            lengths=lengths,
            layout=layout,
            groups=groups,
            group_count=sample.group_count,
            real=Sides(sample, layout, groups, sample.labels[None]),
            dealt=Sides(sample, layout, groups, deals),
            length_ratios=length_ratios,
            every_deal=EveryDeal.of(sample, sample.on_both_sides(groups[0])) if is_planned else None,
            rule=rule,
            listed=listed,
            is_rough=is_rough,
        )
        log_floor[groups] = comparison.real.log_floor
        blocks = alike_words(kappa, np.diff(by_word.indptr) + layout.pool.terms_per_word, len(lengths))
        for its_cells, its_tally, its_deals in mapper(comparison.test, blocks):
            measured.extend(its_cells)
            tally.absorb(its_tally)
            for deal, part in zip(placebo, its_deals, strict=True):
                deal.absorb(part)

    priorities = priority(np.diff(by_word.indptr), len(lengths))

    def keywords(deal: int) -> int | None:
        return placebo[deal].keywords(rule, by_word, priorities, sample, deals[deal], is_rough)

    dealt = [each for each in mapper(keywords, range(len(deals))) if each is not None]
    if len(dealt) < len(deals):
        return None
    placebo.clear()
    cells = Measured.joined(measured, mapper)
    is_tested, q = rule.both_ways | (cells.excess > 0), np.ones(len(cells.log_p))
    q[is_tested] = rule.corrected(cells.log_p[is_tested], cells.priority[is_tested], tally)
    if sample.is_two_sided:
        log_floor[1] = log_floor[0]
    return Evidence(cells=cells, q=np.maximum(q, SMALLEST_P), tally=tally, log_floor=log_floor, placebo=dealt)
