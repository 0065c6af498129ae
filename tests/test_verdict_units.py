"""From a study's documents to the units of the verdict test."""

import numpy as np
import pytest
from msgspec.structs import replace

from reportgen.analyses.verdict.units import LEFT_OUT, gather_units
from reportgen.counting.count import count_corpus
from reportgen.model.design import EXCLUDED, Design
from reportgen.model.variables import Variable
from reportgen.settings import Settings
from reportgen.stats.verdict_test.judging import judge
from reportgen.stats.verdict_test.rates import rates
from reportgen.support.spool import Texts
from reportgen.support.workers import Workers


def gathered(texts, groups, *, seed=0, near=None, cut=True, strata=None, **design):
    """The units, and a function from a word to its count in each row."""
    if strata is not None:
        design["strata"] = Variable(name="topic", codes=np.array(strata), values=["x", "y"])
    labels = design.pop("labels", ["a", "b"])
    with Workers(1) as workers:
        corpus = count_corpus(Texts(texts), Settings(), workers)
        copies = corpus.first_copy, corpus.first_copy if near is None else np.array(near)
        corpus = replace(corpus, copies=lambda: copies)
        design = Design(labels=labels, groups=np.array(groups), **design)
        units = gather_units(corpus, design, seed=seed, cut_lone_texts=cut)
        counts = units.count(corpus, np.arange(corpus.term_count), workers)
    return units, counts, corpus.index


def test_a_row_is_one_unit_with_one_label_in_one_stratum():
    texts = ["oak", "oak elm", "oak oak ash", "elm fir fir fir fir", "oak yew yew yew yew yew", "", "oak box"]
    units, counts, index = gathered(
        texts,
        [0, 0, 1, 1, 1, 1, EXCLUDED],
        units=np.array([0, 0, 0, 1, 1, 2, 3]),
        strata=[0, 0, 0, 0, 1, 0, 0],
    )
    sample, oak = units.sample, counts.toarray()[:, index["oak"]]
    rows = zip(sample.units, sample.labels, sample.strata, sample.lengths, oak, strict=True)
    assert sorted(rows) == [(0, 0, 0, 3, 2), (0, 1, 0, 3, 2), (1, 1, 0, 5, 0), (1, 1, 1, 6, 1)]
    assert (units.per_group, units.total, units.shared, units.copies) == ([1, 2], 2, 1, 0)
    assert units.rows[-2:].tolist() == [LEFT_OUT] * 2
    found = rates(counts, sample.lengths, sample.units, sample.labels, 2, 0.05)
    assert found.rate[:, index["oak"]] == pytest.approx([2 / 3, 3 / 14])


def test_a_lone_text_is_cut_into_chunks():
    texts = ["elm ash", "oak " * 1100 + "fir " * 101, "elm yew"]
    units, counts, index = gathered(texts, [1, 0, 1])
    own = units.sample.labels == 0
    rows = zip(units.sample.lengths[own], counts.toarray()[own, index["fir"]], strict=True)
    assert sorted(rows) == [(201, 101), (500, 0), (500, 0)]
    assert (units.chunked.tolist(), units.per_group) == ([True, False], [3, 2])
    assert gathered(texts, [1, 0, 1], cut=False)[0].per_group == [1, 2]


def test_copies_count_once_and_favour_no_group():
    texts = [f"word{number}" for number in range(300)] * 2
    units, counts, _ = gathered(texts, [0] * 300 + [1] * 300)
    assert units.copies == 300 and counts.sum(axis=0).max() == 1
    assert 120 < units.per_group[0] < 180


def test_a_stray_near_copy_counts_once():
    texts = [f"word{number}" for number in range(20)]
    units, _, _ = gathered(texts, [0, 1] * 10, near=[0, 0, 0, *range(3, 20)])
    assert (units.total, units.copies, units.shared) == (18, 2, 0)


@pytest.mark.parametrize("authors", [None, np.arange(24) // 4])
def test_originals_and_their_edits_are_compared_with_each_other(authors):
    texts = [f"tale{number} {word}" for number in range(12) for word in ("plain", "ornate")]
    units, _, _ = gathered(texts, [0, 1] * 12, near=np.arange(24) // 2 * 2, units=authors)
    assert (units.copies, units.shared) == (0, 12 if authors is None else 6)


def test_a_text_with_several_labels_is_in_each_of_their_groups():
    sets = np.array([[1, 0], [0, 1], [1, 1], [0, 0]] * 20, bool)
    texts = [f"n{n} {'sun' if a else 'the'} {'rain' if b else 'the'}" for n, (a, b) in enumerate(sets)]
    units, counts, index = gathered(texts, sets.argmax(axis=1), label_sets=sets)
    found = judge(counts, units.sample, deals=2)
    keywords = found.cells[found.is_keyword]
    assert units.per_group == [40, 40]
    assert list(
        zip(keywords.groups, keywords.columns, keywords.count, keywords.other_count, strict=True)
    ) == [
        (0, index["sun"], 40, 0),
        (1, index["rain"], 40, 0),
    ]


def test_a_group_that_copies_leave_empty_has_no_keywords():
    units, counts, _ = gathered(["oak oak elm"] * 6, [0, 1] * 3)
    found = judge(counts, units.sample, deals=2)
    assert sorted(units.per_group) == [0, 1] and not found.possible.any() and found.placebo == [0, 0]
