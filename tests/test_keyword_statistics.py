import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from statsmodels.stats.multitest import multipletests

from reportgen.stats import keyness
from reportgen.stats.corrections import benjamini_hochberg, holm
from reportgen.stats.groupings import Groupings
from reportgen.stats.keyness import Counts
from reportgen.stats.mann_whitney import ChunkRanks

seeds = st.integers(0, 2**32)


def from_cells(a, b, other_a, other_b):
    return Counts.of(a, b, a + other_a, b + other_b)


def test_published_values():
    assert keyness.chi_squared(from_cells(8, 4667, 15820, 14287173)) == pytest.approx(1.548869, abs=1e-6)
    assert keyness.chi_squared_critical(0.005) == pytest.approx(7.879, abs=1e-3)
    assert keyness.g_squared(from_cells(110, 2442, 111, 29114)) == pytest.approx(270.72, abs=0.005)
    assert keyness.g_squared(from_cells(8, 5, 24, 31740)) == pytest.approx(95.29, abs=0.005)
    assert keyness.log_ratio(Counts.of(5, 0, 1000, 100_000)) == pytest.approx(9.9658, abs=1e-4)
    t = Counts.of([8, 94, 2], [0, 749, 1], 1177, 341_805)
    assert keyness.conservative_log_ratio(t, 0.05, 20_109) == pytest.approx([6.020852, 4.381929, 0], abs=1e-6)
    assert keyness.g_squared(t) == pytest.approx([90.849659, 489.763198, 18.890004], abs=1e-6)


@given(st.lists(st.integers(1, 10**7), min_size=4, max_size=4))
def test_table_statistics_equal_scipy(cells):
    t, table = from_cells(*cells), np.reshape(cells, (2, 2))
    pearson = stats.chi2_contingency(table, correction=False)
    assert keyness.chi_squared(t) == pytest.approx(pearson.statistic, abs=1e-7)
    assert keyness.chi_squared_p(keyness.chi_squared(t)) == pytest.approx(pearson.pvalue, abs=1e-9)
    assert keyness.g_squared(t) == pytest.approx(
        stats.chi2_contingency(table, False, "log-likelihood").statistic, abs=1e-6
    )


def test_dispersion():
    counts = sparse.csr_array(np.array([[1, 9, 0], [2, 0, 0], [7, 0, 0]]))
    even, confined, absent = keyness.dispersion(counts.T.tocsr(), np.array([10, 20, 70]))
    assert (even, confined) == pytest.approx((0, 0.9))
    assert np.isnan(absent)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_corrections_equal_independent_ones(p):
    assert benjamini_hochberg(np.array(p)) == pytest.approx(stats.false_discovery_control(p))
    assert benjamini_hochberg(np.array(p), len(p) + 5) == pytest.approx(
        stats.false_discovery_control(p + [1] * 5)[:-5]
    )


def test_holm_equals_statsmodels():
    p = np.array([0.04, 0.001, 0.03, 0.03, 0.9, 0.012])
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@given(seeds, st.lists(st.integers(1, 12), min_size=2, max_size=4), st.sampled_from([2, 5, 400]))
def test_mann_whitney_equals_scipy_with_and_without_ties(seed, sizes, most):
    counts = np.random.default_rng(seed).integers(0, most, (sum(sizes), 4), dtype=np.int32)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    ranks = ChunkRanks(sparse.csr_array(counts.T))
    excess = ranks.excess(Groupings(groups[None], len(sizes), float), np.array([sizes]))
    expected = [
        stats.mannwhitneyu(each[groups == 0], each[groups != 0]).pvalue if np.ptp(each) else 1
        for each in counts.T
    ]
    assert ranks.p(excess[:, 0, 0], np.full(4, sizes[0]), np.arange(4)) == pytest.approx(expected)
