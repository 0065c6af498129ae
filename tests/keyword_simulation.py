"""Keyword simulations with a known truth. The benchmarks run them at length, and the tests briefly."""

import runpy
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
from scipy import sparse, special, stats

from reportgen.stats.verdict_test.evidence import weigh_evidence
from reportgen.stats.verdict_test.families import QUIET_ABOVE, Correction, Rule, Tally
from reportgen.stats.verdict_test.judging import judge
from reportgen.stats.verdict_test.sample import Sample
from reportgen.stats.verdict_test.unequal import length_ratio
from reportgen.support.matrices import merge_rows
from tests.shared import SHARED

ALPHA = 0.05
ORACLE = SHARED / "reference" / "verdict.py"


@cache
def oracle():
    """A dense and slow statement of the test, written apart from ours."""
    return SimpleNamespace(**runpy.run_path(str(ORACLE)))


def deal(generator, count, shares):
    bounds = np.cumsum(shares)[:-1] / sum(shares) * count
    return generator.permutation(np.searchsorted(bounds, np.arange(count), side="right"))


def bursty_counts(generator, lengths, terms=400, shape=0.4):
    """Documents × terms, where each document has its own rate for each term."""
    rates = 1 / np.arange(1, terms + 1) * generator.gamma(shape, size=(len(lengths), terms))
    return sparse.csr_array(
        generator.multinomial(lengths, rates / rates.sum(axis=1, keepdims=True)).astype(np.int32)
    )


def keywords_side_by_side(matrices, sample):
    """How many keywords `judge` finds in each matrix, for two groups of plain units, in a tenth of the time.

    A word's p does not depend on the other words, so all are tested at once and then corrected run by run.
    """
    rule = partial(Rule, alpha=ALPHA, correction=Correction.DISCOVERY, is_two_sided=True)
    counts = sparse.hstack(matrices, "csr")
    evidence = weigh_evidence(counts, sample, sample.deal(0, 0), rule(tests=counts.shape[1]), None)
    every = evidence.cells
    for run in np.split(np.argsort(every.columns), np.cumsum([each.shape[1] for each in matrices])[:-1]):
        cells, tally = every[run], Tally(length_ratio(sample, sample.labels))
        least = (cells.users + cells.other_users)[:, None] * np.log(np.c_[cells.share, 1 - cells.share])
        tally.add(np.maximum(least, evidence.log_floor[0]), cells.priority)
        is_near = abs(cells.excess) - cells.half_use < -special.ndtri(QUIET_ABOVE) * cells.deviation
        tally.quiet = np.sum(is_near | (cells.log_least > np.log(QUIET_ABOVE)))
        q = rule(tests=len(run)).corrected(cells.log_p, cells.priority, tally)
        yield np.sum((q <= ALPHA) & (cells.lean == np.sign(cells.effect)))


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One comparison. Each test returns the (groups, terms) that it reports at a 5% false discovery rate."""

    counts: sparse.csr_array
    terms: np.ndarray
    sample: Sample

    @classmethod
    def of(cls, matrix, groups, units=None, strata=None):
        """From documents × all terms. Those used five times are tested."""
        strata = np.zeros(len(groups), int) if strata is None else strata
        if units is not None:
            keys, rows = np.unique(np.c_[units, groups, strata], axis=0, return_inverse=True)
            matrix, (units, groups, strata) = merge_rows(matrix, rows, len(keys)), keys.T
        lengths, terms = matrix.sum(axis=1), np.flatnonzero(matrix.sum(axis=0) >= 5)
        sample, rows = Sample.of(lengths, groups, units=units, strata=strata), np.flatnonzero(lengths)
        return cls(counts=matrix[rows][:, terms], terms=terms, sample=sample.select(rows))

    def by_verdict(self):
        found = judge(self.counts, self.sample, alpha=ALPHA)
        return found.cells.groups[found.is_keyword], self.terms[found.cells.columns[found.is_keyword]]

    def oracle_tails(self, group):
        """Each term's one-sided p, whether the group uses it more, and its least p on each side."""
        sample, step = self.sample, max(1, 100_000 // self.counts.shape[0])
        by_term = self.counts.tocsc()
        parts = [
            oracle().one_sided(
                by_term[:, first : first + step].toarray().astype(float),
                sample.lengths,
                sample.inside(group),
                sample.units,
                sample.strata,
            )
            for first in range(0, len(self.terms), step)
        ]
        return [np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)]

    def by_oracle(self):
        if self.sample.is_two_sided:
            p, more, least = self.oracle_tails(0)
            passes = oracle().q_values(p, least) <= ALPHA
            return np.where(more, 0, 1)[passes], self.terms[passes]
        p, more, least = map(
            np.array, zip(*map(self.oracle_tails, range(self.sample.group_count)), strict=True)
        )
        q = oracle().q_values(np.where(more, p, 1).ravel(), least[:, 0])
        groups, columns = np.nonzero(q.reshape(p.shape) <= ALPHA)
        return groups, self.terms[columns]

    def by_chi2(self):
        sample = self.sample
        table = merge_rows(self.counts, sample.labels, sample.group_count).toarray()
        sizes = np.bincount(sample.labels, sample.lengths, sample.group_count)
        rate, share = table.sum(axis=0) / sizes.sum(), sizes[:, None] / sizes.sum()
        z = (table - sizes[:, None] * rate) / np.sqrt(sizes.sum() * rate * (1 - rate) * share * (1 - share))
        if sample.is_two_sided:
            return self._reported(z[1])
        q = stats.false_discovery_control(np.where(z > 0, 2 * stats.norm.sf(z), 1), axis=None)
        groups, columns = np.nonzero(q.reshape(z.shape) <= ALPHA)
        return groups, self.terms[columns]

    def by_mann_whitney(self):
        """On each document's rate, for two groups, with the correction for the tie at zero."""
        groups = self.sample.labels
        counts, n, n1 = self.counts.tocsc(), len(groups), groups.sum()
        columns = np.repeat(np.arange(counts.shape[1]), np.diff(counts.indptr))
        zeros = n - np.diff(counts.indptr).astype(float)
        ranks = stats.rankdata(columns + counts.data / self.sample.lengths[counts.indices] / 2)
        above_zero = ranks - counts.indptr[columns] + (zeros[columns] - 1) / 2
        excess = np.bincount(columns, above_zero * groups[counts.indices], len(zeros)) + n1 * (zeros - n) / 2
        deviation = np.sqrt(n1 * (n - n1) / 12 * (n + 1 - (zeros**3 - zeros) / (n * (n - 1))))
        return self._reported(np.sign(excess) * np.maximum(abs(excess) - 0.5, 0) / deviation)

    def _reported(self, z):
        """`z` is positive where the second group uses the term more."""
        passes = stats.false_discovery_control(2 * stats.norm.sf(abs(z))) <= ALPHA
        return (z > 0).astype(int)[passes], self.terms[passes]
