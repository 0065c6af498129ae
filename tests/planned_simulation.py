"""Planned entries under groups that mean nothing. The benchmark runs it at length, and the tests briefly."""

import numpy as np
from msgspec.structs import replace

from reportgen.analyses.planned.entries import Plan
from reportgen.analyses.verdict.units import gather_units
from reportgen.counting.count import count_study
from reportgen.stats.verdict_test.families import Correction
from reportgen.stats.verdict_test.judging import judge
from reportgen.support.workers import Workers
from tests.keyword_simulation import deal

DEALS_AT_ONCE = 1000


def planned_counts(study):
    """Units × planned entries, and the sample of those units with no groups."""
    design = replace(study.design, labels=["all"], groups=np.zeros_like(study.design.groups))
    with Workers(1) as workers:
        corpus = count_study(study, workers)
        units = gather_units(corpus, design, seed=0)
        return units.gather(Plan(study, corpus, workers).by_stretch(units)), units.sample


def false_passes(counts, sample, shares, runs):
    """The share of runs in which any column passes, when units are dealt to groups with these shares."""
    labels = deal(np.random.default_rng(0), len(sample.lengths), shares)
    sample, occurring = (
        replace(sample, labels=labels, group_count=len(shares)),
        counts[:, counts.sum(axis=0) > 0],
    )
    passes = []
    for done in range(0, runs, DEALS_AT_ONCE):
        deals = min(DEALS_AT_ONCE, runs - done)
        passes += judge(occurring, sample, correction=Correction.HOLM, deals=deals, seed=done).placebo
    return np.count_nonzero(passes) / runs
