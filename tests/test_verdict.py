"""The verdict test's statistics."""

from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special, stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

from reportgen.stats.verdict_test import judging, sides
from reportgen.stats.verdict_test.families import Correction, Rule, Tally
from reportgen.stats.verdict_test.judging import Reason, Verdict, judge
from reportgen.stats.verdict_test.rates import rates
from reportgen.stats.verdict_test.saddlepoint import Draws, by_series, deviate
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.workers import Workers
from tests.benchmarks.keyword_corpora import count
from tests.keyword_simulation import ORACLE, Trial, bursty_counts, deal, keywords_side_by_side

seeds = st.integers(0, 2**32)
ROWS = np.arange(60)
DESIGNS = {
    "plain": (ROWS % 3 > 0, None, None),
    "three groups": (ROWS % 3, None, None),
    "strata": (ROWS % 3 > 0, None, ROWS**2 % 7),
    "small strata": (ROWS % 2, None, np.minimum(ROWS // 4, 9)),
    "pairs": (ROWS % 2, ROWS // 2, None),
    "some pairs": (ROWS % 2, np.where(ROWS < 20, ROWS // 2, ROWS), None),
    "units in two of three groups": (ROWS % 3, np.where(ROWS < 30, ROWS // 2, ROWS), None),
    "units in several strata": (ROWS // 2 % 3 > 0, np.where(ROWS < 40, ROWS // 2, ROWS), ROWS % 3),
    "pairs in several strata": (ROWS % 2, ROWS // 4, ROWS // 2 % 3),
}
designs = pytest.mark.parametrize("design", DESIGNS)
needs_oracle = pytest.mark.skipif(not ORACLE.exists(), reason="the reference is not beside this checkout")


def planted(design, seed=0, terms=60):
    """Every third of the rarer words is far more frequent in the first group."""
    generator, (groups, units, strata) = np.random.default_rng(seed), DESIGNS[design]
    counts = bursty_counts(generator, generator.integers(100, 1500, len(groups)), terms).toarray()
    counts[groups == 0, 4::3] *= 12
    return Trial.of(sparse.csr_array(counts), groups.astype(int), units, strata)


def judged(columns, groups, *, lengths=1000, units=None, strata=None, **options):
    """Every cell of the first group, in the order of the columns."""
    counts = sparse.csr_array(np.array(columns).T)
    sample = Sample.of(np.broadcast_to(lengths, len(groups)), groups, units=units, strata=strata)
    listed = np.zeros((sample.group_count, len(columns)), bool)
    listed[0] = True
    found = judge(counts, sample, listed=listed, **options)
    return found, np.argsort(found.cells.columns)


def the_truth(sample, count, seed):
    return np.tile(sample.labels, (count, 1))


def confirmed(found, sample):
    """Of two groups, one's "used less" is the other's keyword."""
    return found.is_keyword.sum() + (
        0 if sample.is_two_sided else (found.verdicts == Verdict.USED_LESS).sum()
    )


def halves(each):
    return np.repeat([0, 1], each)


def assert_agrees_with_the_oracle(trial):
    """99% of the log p lie within 0.05 and 3% of the oracle's, and all within 0.3 and 10%."""
    cells = judge(trial.counts, trial.sample, correction=Correction.HOLM).cells
    cells = cells[cells.groups == 0]
    p, more, _ = (each[..., cells.columns] for each in trial.oracle_tails(0))
    gap, depth = abs(np.maximum(cells.log_p, -690) - np.log(np.maximum(p, 1e-300))), -np.log(p + 1e-300)
    assert np.mean(gap <= 0.05 + 0.03 * depth) >= 0.99
    assert (gap <= 0.3 + 0.1 * depth).all()
    assert ((cells.effect > 0) == more)[p < 0.3].all()
    ours, theirs = (set(zip(*each, strict=True)) for each in (trial.by_verdict(), trial.by_oracle()))
    assert len(theirs - ours) <= 2 + 0.2 * len(theirs)  # our correction weighs the words


@needs_oracle
@designs
def test_p_agrees_with_the_oracle(design):
    assert_agrees_with_the_oracle(planted(design, terms=300))


@needs_oracle
def test_p_agrees_with_the_oracle_where_hundreds_of_units_span_many_strata():
    generator = np.random.default_rng(0)
    units, strata = generator.integers(0, 500, 1500), generator.integers(0, 20, 1500)
    groups = (units % 3 == 0).astype(int)
    counts = bursty_counts(generator, generator.integers(10, 60, 1500), 200).toarray()
    counts[groups == 0, 4::9] *= 2
    assert_agrees_with_the_oracle(Trial.of(sparse.csr_array(counts), groups, units, strata))


@needs_oracle
@pytest.mark.parametrize("design", ["plain", "strata", "pairs", "authors on both sides", "authors in strata"])
def test_p_agrees_with_the_oracle_on_real_text(real, design):
    sotu = count(real("sotu"), "sotu")
    rows = np.arange(len(sotu.groups))
    groups, units, strata = {
        "plain": (sotu.groups, None, None),
        "strata": (sotu.groups, None, np.argsort(np.argsort(sotu.lengths)) // 30),
        "pairs": (rows // 91, rows % 91, None),
        "authors on both sides": ((rows % 3 > 0).astype(int), sotu.authors, None),
        "authors in strata": (sotu.groups, sotu.authors, rows % 3),
    }[design]
    assert_agrees_with_the_oracle(Trial.of(sotu.counts[:, ::5], groups, units, strata))


@pytest.mark.parametrize(
    ("draws", "chance", "heads"), [(100, 0.5, 70), (40, 0.1, 15), (2000, 0.01, 90), (60, 0.8, 30)]
)
def test_the_saddlepoint_gives_binomial_tails(draws, chance, heads):
    coins = Draws(terms=np.array([1]), size=np.ones(1), chance=np.array([chance]), count=np.array([draws]))
    excess = heads - draws * chance
    exact = stats.binom.sf(heads - 1, draws, chance) if excess > 0 else stats.binom.cdf(heads, draws, chance)
    assert special.ndtr(-deviate(coins, np.array([excess - np.sign(excess) / 2]))) == pytest.approx(
        exact, rel=0.2, abs=0
    )


@pytest.mark.parametrize(("inside", "size"), [(32, 200), (9, 200), (112, 1000), (85, 1000)])
def test_the_series_gives_skewed_tails_on_both_sides(inside, size):
    """`size` single uses among very many texts, a tenth of which are in the group."""
    word = np.zeros(100_000, int)
    word[:inside] = word[len(word) - size + inside :] = 1
    found, _ = judged([word], halves([10_000, 90_000]))
    chance = stats.hypergeom(100_000, 10_000, size)
    assert found.cells.p / 2 == pytest.approx(min(chance.sf(inside - 1), chance.cdf(inside)), rel=0.1)


def test_the_series_allows_for_kurtosis():
    """Twenty-two heads or more in thirty tosses. The normal curve is 9% off."""
    z = by_series(np.array([6.5 / np.sqrt(7.5 - 1 / 12)]), np.zeros(1), np.array([-2 / 30]))
    assert special.ndtr(-z) == pytest.approx(stats.binom.sf(21, 30, 0.5), rel=0.02)


def test_the_steps_of_a_small_example():
    """Thirty texts of 1,000 tokens. Eight of the ten in the group use the word once, and two of the rest."""
    found, _ = judged([[1] * 8 + [0] * 2 + [1] * 2 + [0] * 18], halves([10, 20]))
    cell = found.cells
    squares = 10 * (2 / 3) ** 2 + 20 * (1 / 3) ** 2
    assert np.r_[cell.count, cell.other_count, cell.users, cell.other_users].tolist() == [8, 2, 8, 2]
    assert np.r_[cell.tokens, cell.other_tokens, cell.spread].tolist() == [10_000, 20_000, 8]
    assert np.r_[cell.kappa, cell.share, cell.weighted, cell.half_use] == pytest.approx([0, 1 / 3, 10, 0.5])
    assert np.r_[cell.excess, cell.effect] == pytest.approx([8 - 10 / 3, 3])
    assert cell.deviation == pytest.approx(np.sqrt(2 / 9 * squares * 30 / 29))
    assert cell.least_p == pytest.approx(2 / 3**10)
    assert 1 <= cell.p / 2 / stats.fisher_exact([[8, 2], [2, 18]], "greater").pvalue <= 3


def test_kappa_is_that_of_the_model():
    generator = np.random.default_rng(0)
    lengths = generator.integers(100, 3000, 4000)
    counts = [
        generator.poisson(0.01 * lengths * generator.gamma(shape, 1 / shape, 4000)) for shape in (0.5, 4)
    ]
    found, order = judged(counts, np.arange(4000) % 2, lengths=lengths)
    assert found.cells.kappa[order] == pytest.approx([0.01 / 0.5, 0.01 / 4], rel=0.25)


def test_the_effect_over_strata_is_mantel_and_haenszel_s():
    """With texts of one token, the rate ratio is a risk ratio."""
    tables = np.array([[[9, 11], [4, 36]], [[20, 30], [2, 8]], [[3, 3], [5, 15]]])
    strata, groups, absent = np.repeat(np.indices(tables.shape).reshape(3, -1), tables.ravel(), axis=1)
    found, _ = judged([1 - absent], groups, lengths=1, strata=strata)
    assert 2**found.cells.effect == pytest.approx(StratifiedTable(list(tables)).riskratio_pooled)


def test_the_interval_covers_the_true_ratio():
    generator, groups = np.random.default_rng(1), halves([40, 80])
    lengths, ratios = generator.integers(200, 2000, 120), np.repeat([1, 1.3, 3], 400)
    means = 0.002 * lengths * np.where(groups == 0, ratios[:, None], 1)
    found, order = judged(generator.negative_binomial(means / 2, 1 / 3), groups, lengths=lengths)
    covers = (found.effect_low[order] <= np.log2(ratios)) & (np.log2(ratios) <= found.effect_high[order])
    assert all(0.93 <= share < 0.999 for share in covers.reshape(3, -1).mean(axis=1))


@designs
@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=seeds)
def test_effect_interval_p_and_verdict_agree(design, seed):
    trial = planted(design, seed)
    found = judge(trial.counts, trial.sample)
    cells, is_keyword = found.cells, found.is_keyword
    assert (((found.effect_low > 0) | (found.effect_high < 0)) == (cells.p < 0.05)).all()
    assert (np.sign(cells.effect) == np.sign(cells.excess)).all()
    assert (cells.least_p <= cells.p).all() and (cells.p <= found.q * (1 + 1e-9)).all()
    assert (cells.count / cells.tokens >= cells.other_count / cells.other_tokens).all()
    assert (is_keyword == ((found.q <= 0.05) & (cells.effect > 0))).all()
    assert set(cells.columns) == set(range(trial.counts.shape[1]))
    for group in range(trial.sample.group_count):
        assert (np.diff(is_keyword[found.of_group(group)].astype(int)) <= 0).all()
        assert (cells.groups[found.of_group(group)] == group).all()


@designs
def test_the_order_of_rows_and_groups_changes_nothing(design):
    trial = planted(design)
    sample, rows = trial.sample, np.random.default_rng(0).permutation(len(trial.sample.lengths))
    last = sample.group_count - 1
    other = Sample.of(sample.lengths, last - sample.labels, units=sample.units, strata=sample.strata)
    first = judge(trial.counts, sample, correction=Correction.HOLM).cells
    second = judge(trial.counts[rows], other.select(rows), correction=Correction.HOLM).cells
    first, second = (
        first[np.lexsort((first.columns, first.groups))],
        second[np.lexsort((second.columns, -second.groups))],
    )
    for name in (
        "p",
        "least_p",
        "effect",
        "count",
        "other_tokens",
        "users",
        "other_spread",
        "share",
        "excess",
    ):
        assert getattr(first, name) == pytest.approx(getattr(second, name), rel=0.01), name


@designs
@pytest.mark.parametrize("correction", Correction)
def test_the_placebo_is_the_test_itself_on_dealt_labels(design, correction):
    trial = planted(design, terms=25)
    sample, options = trial.sample, {"alpha": 0.25, "correction": correction}
    found = judge(trial.counts, sample, deals=6, **options)
    for labels, reported in zip(found.deals, found.placebo, strict=True):
        again = judge(
            trial.counts,
            Sample.of(sample.lengths, labels, units=sample.units, strata=sample.strata),
            **options,
        )
        assert reported == confirmed(again, sample)


@pytest.mark.parametrize("group_count", [2, 3])
@pytest.mark.parametrize(("true_share", "alpha"), [(0, 0.05), (0.3, 0.05), (1, 0.05), (1, 0.2)])
@pytest.mark.parametrize("rarity", [1, 6])
def test_rough_tails_change_no_count_of_a_placebo_check(group_count, true_share, alpha, rarity, monkeypatch):
    """Deals that keep more of the truth have more keywords, until words near the mean matter."""
    generator, labels = np.random.default_rng(1), np.minimum(np.arange(120) // 25, group_count - 1)
    lean = np.where(labels == 0, 2.5, 1)[:, None] ** np.tile([1, 0, -1], 700)
    counts = generator.poisson(
        generator.random(2100) ** rarity * lean * generator.gamma(0.5, size=lean.shape)
    )
    sample = Sample.of(counts.sum(axis=1), labels)
    deals = np.where(generator.random((3, 120)) < true_share, labels, sample.deal(3, 0))
    counts[:, 0] += 9 * (deals[0] == 0)
    monkeypatch.setattr(Sample, "deal", lambda self, count, seed: deals[:count])
    found = judge(sparse.csr_array(counts), sample, alpha=alpha, deals=3)
    again = [judge(sparse.csr_array(counts), Sample.of(sample.lengths, each), alpha=alpha) for each in deals]
    assert found.placebo == [confirmed(each, sample) for each in again] and found.placebo[0]


@designs
def test_sparse_sides_give_what_dense_ones_give(design, monkeypatch):
    trial = planted(design)
    dense = judge(trial.counts, trial.sample, alpha=0.5, deals=6)
    monkeypatch.setattr(sides, "MOST_DENSE_CELLS", 0)
    monkeypatch.setattr(sides, "SPARSE_BELOW", 1)
    found = judge(trial.counts, trial.sample, alpha=0.5, deals=6)
    assert found.placebo == dense.placebo and found.q == pytest.approx(dense.q)
    monkeypatch.setattr(Sample, "deal", the_truth)
    assert judge(trial.counts, trial.sample, alpha=0.5, deals=1).placebo == [confirmed(dense, trial.sample)]


@designs
def test_a_deal_that_is_the_truth_finds_the_real_keywords(design, monkeypatch):
    trial = planted(design)
    monkeypatch.setattr(Sample, "deal", the_truth)
    for correction in Correction:
        found = judge(trial.counts, trial.sample, correction=correction, deals=2, alpha=0.2)
        assert found.placebo == [confirmed(found, trial.sample)] * 2
        assert found.is_keyword.any()


@designs
def test_deals_keep_the_design(design):
    sample = planted(design).sample
    deals = sample.deal(10, seed=0)
    assert len(np.unique(np.vstack([deals, sample.labels]), axis=0)) == 11
    assert (deals == sample.deal(10, seed=0)).all()
    for labels in deals:
        dealt = Sample.of(sample.lengths, labels, units=sample.units)
        assert all(
            (dealt.on_both_sides(g) == sample.on_both_sides(g)).all() for g in range(sample.group_count)
        )
        if design != "units in several strata":
            assert sorted(zip(sample.strata, labels, strict=True)) == sorted(
                zip(sample.strata, sample.labels, strict=True)
            )


@given(st.lists(st.tuples(st.floats(1e-12, 0.005), st.floats(0.05, 1)), min_size=1, max_size=30))
def test_where_every_p_is_within_reach_q_is_the_weighted_benjamini_and_hochberg_s(tests):
    (p, priorities), tally = np.array(tests).T, Tally()
    tally.add(np.full((len(p), 2), -99.0), priorities)
    rule = Rule(alpha=0.05, correction=Correction.DISCOVERY, is_two_sided=True, tests=len(p))
    expected = stats.false_discovery_control(2 * p / priorities * priorities.mean())
    q = rule.corrected(np.log(p), priorities, tally)
    assert (q >= np.maximum(expected, 2 * p) * (1 - 1e-9)).all()
    if (expected >= 2 * p).all():
        assert q == pytest.approx(expected)


@pytest.mark.parametrize(("alike", "share"), [(50, 51 / 125), (200, 1)])
def test_where_most_words_differ_q_allows_for_it(alike, share):
    """Storey's estimate: one more than the quiet words, over half of all 250."""
    differs, even = [3] * 9 + [0] * 3 + [0] * 9 + [1] * 3, [1] * 6 + [0] * 6
    found, _ = judged([differs] * (250 - alike) + [even + even] * alike, halves(12))
    assert found.null_share == pytest.approx(share)
    assert found.q[0] == pytest.approx(found.cells.p[0] * max(share * 250 / (250 - alike), 1))


def test_a_light_hypothesis_is_out_of_reach_by_its_weighted_p():
    tally = Tally()
    tally.add(np.log([[0.001], [0.001]]), np.array([1, 0.1]))
    assert tally.reach(np.log([0.0005, 0.005, 0.02])) == pytest.approx([0, 1, 1.1])


def test_a_common_word_pays_less_for_the_others_than_a_rare_one():
    """With weights of ½ and 1, and twenty words of weight 1 that show nothing."""
    rare, everywhere = [1] * 17 + [0] * 23 + [1] * 3 + [0] * 37, [1] * 80
    found, order = judged([rare] + [everywhere] * 20, halves(40))
    assert found.q[order[0]] == pytest.approx(found.cells.p[order[0]] / 0.5 * 20.5)


def test_words_too_rare_to_pass_cost_the_others_nothing():
    word = [2] * 12 + [0] * 28
    alone, _ = judged([word], halves(20))
    among, order = judged([word, *np.eye(40, dtype=int) * 5], halves(20))
    assert among.q[order[0]] == pytest.approx(alone.q[0]) and alone.is_keyword[0]


@pytest.mark.parametrize(("design", "hypotheses"), [("plain", 1), ("three groups", 3)])
def test_planned_entries_get_holm_s_correction(design, hypotheses):
    trial = planted(design, terms=8)
    found = judge(trial.counts, trial.sample, correction=Correction.HOLM)
    family = found.cells.groups < hypotheses
    assert family.sum() == 8 * hypotheses
    assert found.q[family] == pytest.approx(multipletests(found.cells.p[family], method="holm")[1])


def test_a_planned_entry_can_be_used_less():
    found, _ = judged([[0] * 10 + [4] * 20], np.arange(30) // 10, correction=Correction.HOLM)
    assert list(found.verdicts) == [Verdict.USED_LESS]


def test_each_kind_of_weak_evidence_is_named():
    absent, even = [0] * 30, [3] * 30
    cases = [
        (even + absent, Verdict.KEYWORD, Reason.NONE),
        ([90, 1] + [0] * 28 + [1] * 2 + [0] * 28, Verdict.NOT_CONFIRMED, Reason.CONCENTRATED),
        ([4] * 5 + [0] * 25 + absent, Verdict.NOT_CONFIRMED, Reason.FEW_USERS),
        ([1] * 18 + [0] * 12 + [1] * 8 + [0] * 22, Verdict.NOT_CONFIRMED, Reason.MANY_TESTS),
        ([5] * 10 + [0] * 20 + [5] * 6 + [0] * 24, Verdict.NOT_CONFIRMED, Reason.UNEVEN),
        ([1] * 4 + [0] * 26 + [1] + [0] * 29, Verdict.TOO_RARE, Reason.NONE),
        ([4, *even[1:], *even], Verdict.UNCLEAR, Reason.NONE),
        (absent + absent, Verdict.TOO_RARE, Reason.NONE),
    ]
    found, order = judged([case[0] for case in cases] + [even + even] * 20, halves(30))
    order = order[: len(cases)]
    assert list(zip(found.verdicts[order], found.reasons[order], strict=True)) == [case[1:] for case in cases]
    assert np.isfinite(found.cells.effect).all() and found.cells.p[order[-1]] == 1


def test_a_word_is_no_keyword_against_its_plain_rates(monkeypatch):
    """Simpson's paradox: the first group leads in each stratum, and trails overall."""
    sizes, groups, strata = [40, 10, 10, 40], [0, 1, 0, 1], [0, 0, 1, 1]
    paradox, by_stratum = np.repeat([3, 1, 30, 20], sizes), np.repeat([20, 20, 2, 2], sizes)
    monkeypatch.setattr(Sample, "deal", the_truth)
    found, order = judged(
        [paradox, by_stratum], np.repeat(groups, sizes), strata=np.repeat(strata, sizes), deals=1
    )
    assert found.placebo == [0]
    assert found.q[order[0]] < 1e-4 and found.cells.effect[order[0]] > 0
    assert set(found.verdicts) == {Verdict.NOT_CONFIRMED}
    assert list(found.reasons[order]) == [Reason.REVERSED, Reason.EXPLAINED]


def test_large_and_sure_differences_rank_first():
    slight, large, lucky = [105] * 40 + [100] * 40, [8] * 40 + [1] * 40, [1] * 4 + [0] * 76
    weaker = [1] * 3 + [0] * 76 + [1]
    found, _ = judged([weaker, lucky, slight, large], halves(40))
    assert found.cells.columns.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("each", "possible", "enough"), [(3, False, False), (5, True, False), (12, True, True)]
)
def test_few_units_allow_no_keyword(each, possible, enough):
    found, order = judged([[9] * each + [1] * each] + [[3] * 2 * each] * 99, halves(each))
    assert found.floor == pytest.approx([2 / comb(2 * each, each)] * 2)
    assert (found.possible.tolist(), found.enough.tolist()) == ([possible] * 2, [enough] * 2)
    assert found.verdicts[0] == (Verdict.KEYWORD if enough else Verdict.TOO_FEW_UNITS) and order[0] == 0
    assert found.units_needed == 8  # 200 hypotheses need 4,000 deals: C(14, 7) = 3,432 and C(16, 8) = 12,870


def test_few_pairs_allow_no_keyword():
    found, _ = judged([[9] * 5 + [1] * 5], halves(5), units=np.arange(10) % 5)
    assert found.floor == pytest.approx([2 / 2**5] * 2) and not found.possible.any()
    assert found.units_needed == 6


def test_short_texts_that_miss_a_word_are_judged_by_the_uses_that_they_could_have_had():
    """At the long texts' rate the short ones would have six uses, so having none has a chance of e⁻⁶."""
    word, lengths = [1] * 40 + [10] * 14 + [0] * 346, np.repeat([3000, 100], 200)
    for groups in (halves(200), 1 - halves(200)):
        found, _ = judged([word], groups, lengths=lengths)
        assert 0.5 < found.cells.p / 2 / np.exp(-6) < 5
        assert not found.has_priorities
        assert found.q == pytest.approx(found.cells.p * 2)  # both directions are within reach
    assert judged([word], halves(200), lengths=np.repeat([190, 100], 200))[0].has_priorities


def test_a_large_ratio_from_few_uses_has_a_wide_interval():
    found, _ = judged([[1] * 58 + [0] * 942 + [1] * 3 + [0] * 997], halves(1000))
    wald = np.log2(58 / 3) + np.array([-1.96, 1.96]) * np.sqrt(1 / 58 + 1 / 3) / np.log(2)
    assert np.r_[found.effect_low, found.effect_high] == pytest.approx(wald, abs=0.05)


def test_pairs_gain_power():
    habit = np.random.default_rng(0).integers(0, 60, 15)
    paired, _ = judged([np.r_[habit + 4, habit]], halves(15), units=np.arange(30) % 15)
    unpaired, _ = judged([np.r_[habit + 4, habit]], halves(15))
    assert paired.cells.p < 0.001 and unpaired.cells.p > 0.2


def test_strata_with_one_side_say_nothing():
    found, _ = judged([[9] * 20 + [0] * 20], halves(20), strata=halves(20))
    assert (found.cells.p, found.cells.effect, found.verdicts[0]) == (1, 0, Verdict.TOO_FEW_UNITS)


@pytest.mark.parametrize(
    ("count", "length", "shares", "shorter", "design"),
    [
        (12, 5000, (1, 1), 1, ""),
        (50, 500, (1, 9), 1, ""),
        (100, 500, (1, 1), 5, ""),
        (600, 12, (1, 1), 1, ""),
        (100, 300, (1,) * 5, 1, ""),
        (80, 300, (1, 2), 1, "units"),
        (80, 300, (1, 1), 1, "strata"),
    ],
    ids=["6 and 6", "5 and 45", "shorter", "tweets", "five groups", "authors", "confounded"],
)
def test_random_groups_rarely_have_a_keyword(count, length, shares, shorter, design):
    generator, runs = np.random.default_rng(0), []
    for _ in range(30):
        groups = deal(generator, count, shares)
        lengths = np.where(groups == 0, length // shorter, length)
        counts = bursty_counts(generator, lengths, 200).toarray()
        units = np.arange(count) // 4 if design == "units" else None
        strata = (generator.random(count) < 0.2 + 0.6 * groups).astype(int) if design == "strata" else None
        if strata is not None:
            counts[strata == 1] = counts[strata == 1, ::-1]
        trial = Trial.of(sparse.csr_array(counts), groups, units, strata)
        runs.append([len(found[0]) > 0 for found in (trial.by_verdict(), trial.by_chi2())])
    verdict, chi2 = np.mean(runs, axis=0)
    assert verdict <= 0.1  # 5%, with the error of so few runs
    assert chi2 > 0.5 or length < 50  # the data is bursty enough to fool χ²


def test_rates_of_even_counts_have_the_exact_poisson_interval():
    found = rates(
        sparse.csr_array([[2, 0]] * 7), np.full(7, 100), np.arange(7), np.array([0] * 5 + [1, -1]), 3
    )
    assert found.low[0] * 500 == pytest.approx([stats.chi2.ppf(0.025, 20) / 2, 0])
    assert found.high[0] * 500 == pytest.approx(stats.chi2.ppf(0.975, [22, 2]) / 2)
    assert (found.rate[1, 0], found.low[1, 0], found.high[1, 0]) == (0.02, 0, 1)
    assert np.isnan(found.rate[2]).all() and found.units.tolist() == [5, 1, 0]


@pytest.mark.parametrize("authors", [8, 60])
def test_rate_intervals_cover_where_authors_differ(authors):
    """Eight authors with very skewed habits fall a little short of 95%."""
    generator = np.random.default_rng(0)
    units, lengths = np.arange(authors * 3) // 3, generator.integers(200, 2000, authors * 3)
    habits = generator.gamma(1, size=(authors, 1000))[units]
    counts = sparse.csr_array(generator.poisson(0.005 * lengths[:, None] * habits))
    found = rates(counts, lengths, units, np.zeros(len(units), int), 1)
    assert 0.91 <= np.mean((found.low <= 0.005) & (found.high >= 0.005)) <= 0.99


def _with_planted_words(generator, lengths, groups):
    extra = generator.poisson(np.outer(lengths * groups, np.linspace(0, 0.02, 250)))
    return bursty_counts(generator, lengths, 250) + sparse.csr_array(extra)


def test_threads_change_no_result(monkeypatch):
    generator, (groups, units, strata) = np.random.default_rng(0), DESIGNS["units in two of three groups"]
    trial = Trial.of(
        _with_planted_words(generator, generator.integers(50, 500, 60), groups), groups, units, strata
    )
    alone = judge(trial.counts, trial.sample, alpha=0.5, deals=4)
    monkeypatch.setattr(judging, "WORTH_THREADS", 0)
    with Workers(3) as workers:
        threaded = judge(trial.counts, trial.sample, alpha=0.5, deals=4, mapper=workers.in_threads)
    assert alone.is_keyword.any() and threaded.placebo == alone.placebo
    assert threaded.q.tobytes() == alone.q.tobytes()
    assert threaded.cells.columns.tolist() == alone.cells.columns.tolist()


@pytest.mark.parametrize("short", [400, 200, 60])
def test_the_benchmark_s_runs_side_by_side_equal_separate_runs(short):
    generator, lengths = np.random.default_rng(short), np.repeat([500, short], 20)
    sample = Sample.of(lengths, halves(20))
    matrices = [_with_planted_words(generator, lengths, sample.labels) for _ in range(2)]
    matrices = [each[:, np.flatnonzero(each.sum(axis=0) >= 5)] for each in matrices]
    separate = [judge(each, sample).is_keyword.sum() for each in matrices]
    assert list(keywords_side_by_side(matrices, sample)) == separate and min(separate) > 0
