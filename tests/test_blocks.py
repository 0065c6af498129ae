"""Work that is done a block at a time gives what plain arithmetic gives on the whole."""

import threading
from collections import Counter
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from reportgen.analyses.systems import logistic
from reportgen.counting import copies, stream
from reportgen.counting.numbering import Numbering
from reportgen.stats.groupings import Groupings
from reportgen.support import matrices
from reportgen.support.arrays import offsets_of, ranges, true_cells
from reportgen.support.lookup import Lookup
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers, once

generators = st.integers(0, 2**32).map(np.random.default_rng)


def some_counts(generator, rows=30, columns=8):
    return generator.poisson(generator.random(columns) ** 2 * 2, (rows, columns)).astype(np.int16)


def spooled(values):
    spool = Spool(np.int32)
    spool.append(np.array(values, np.int32))
    return spool


@given(generators, st.sampled_from([1, 3, 30]), st.sampled_from([None, 1, 7]))
def test_gathered_rows_are_the_sums_of_their_sources(generator, count, width):
    counts = some_counts(generator)
    targets = generator.permutation(30) if count == 30 else generator.integers(-1, count, 30)
    columns = None if width is None else generator.choice(8, width, replace=generator.random() < 0.3)
    with patch.object(matrices, "BLOCK_CELLS", 10), Workers(2) as workers:
        found = matrices.gather_rows(sparse.csr_array(counts), targets, count, columns, workers.in_threads)
        sums = matrices.column_sums(sparse.csr_array(counts), targets == 0)
    expected = np.array([counts[targets == row].sum(axis=0) for row in range(count)])
    assert sums.tolist() == expected[0].tolist()
    assert found.toarray().tolist() == (expected if columns is None else expected[:, columns]).tolist()
    assert found.has_canonical_format and found.data.all()


@given(generators, st.sampled_from([2, 3]), st.sampled_from([1, 5]), st.booleans())
def test_groupings_sum_each_group_of_each_labelling(generator, group_count, run, has_sets):
    counts, sets = some_counts(generator), generator.random((4, group_count)) < 0.5
    labellings = generator.integers(4 if has_sets else group_count, size=(3, 30 // run)).repeat(run, axis=1)
    members = (sets if has_sets else np.eye(group_count, dtype=int))[labellings]
    groupings = Groupings(labellings, group_count, np.int32, sets if has_sets else None)
    expected = np.einsum("rw,lrg->wlg", counts.astype(int), members)
    assert groupings.sums(sparse.csr_array(counts.T)).tolist() == expected.tolist()


@given(generators, st.integers(1, 12))
def test_counts_by_term_are_those_of_each_stretch(generator, wanted):
    layers = [generator.integers(6, size=90), np.maximum(generator.integers(12, size=90), 5)]
    layers[1][layers[1] == 5] = -1
    starts = np.sort([0, 90, *generator.integers(90, size=8)])
    terms = generator.permutation(12)[:wanted]
    stretches = np.split(np.stack(layers), starts[1:-1], axis=1)
    expected = np.array([[np.sum(each == term) for term in terms] for each in stretches])
    with patch.object(stream, "BATCH_TOKENS", 20), Workers(2) as workers:
        tokens = stream.Stream(list(map(spooled, layers)), 12)
        by_term = tokens.count_by_term(starts, workers, terms, expected.sum(axis=0))
        assert by_term.toarray().tolist() == expected.tolist()
        assert tokens.count(starts, workers, terms).toarray().tolist() == expected.tolist()


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=30), min_size=2, max_size=4))
def test_two_texts_share_a_run_as_often_as_both_have_it(texts):
    runs = [Counter(zip(text, text[1:], text[2:], strict=False)) for text in texts]
    pairs = np.argwhere(np.ones((len(texts), len(texts))))
    words, starts = spooled(np.concatenate(texts)), offsets_of(list(map(len, texts)))
    assert copies._shared_runs(words, starts, pairs).tolist() == [
        (runs[a] & runs[b]).total() for a, b in pairs
    ]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 4))))
def test_ranges_stand_end_to_end(spans):
    starts, sizes = np.array(spans, int).reshape(-1, 2).T
    assert ranges(starts, sizes).tolist() == [start + step for start, size in spans for step in range(size)]


@given(generators, st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_true_cells_are_numpys(generator, shape):
    is_true = (generator.random(shape) < 0.5).T
    assert np.array_equal(true_cells(is_true), np.nonzero(is_true))


@given(generators, st.integers(1, 3000), st.sampled_from([5000, 2**62]))
def test_a_lookup_finds_what_a_dictionary_finds(generator, count, bound):
    known = generator.permutation(np.unique(generator.integers(bound, size=count)))
    asked = np.append(known[::-1], generator.integers(-5, bound, count))
    places = {key: place for place, key in enumerate(known.tolist())}
    assert Lookup(known).places(asked).tolist() == [places.get(key, -1) for key in asked.tolist()]


@given(st.lists(st.lists(st.lists(st.text("aé", max_size=5), max_size=6), max_size=3), max_size=4))
def test_each_string_keeps_one_number(rounds):
    with Workers(2) as workers:
        numbering = Numbering(workers)
        numbers = [numbering.add([pa.array(chunk, pa.string()) for chunk in chunks]) for chunks in rounds]
    distinct = numbering.strings().to_pylist()
    added = [each for chunks in rounds for chunk in chunks for each in chunk]
    assert [distinct[number] for each in numbers for number in each] == added
    assert len(distinct) == len(set(added))


@pytest.mark.parametrize("classes", [2, 4])
def test_a_fit_on_three_cores_has_scikit_learns_weights_to_the_last_digit(classes, monkeypatch):
    generator = np.random.default_rng(0)
    features = sparse.csr_array((generator.random((300, 80)) < generator.random(80) / 2).astype(np.int8))
    labels = generator.integers(classes, size=300)
    monkeypatch.setattr(logistic, "WORTH_THREADS", 0)
    with threadpool_limits(1):
        model = LogisticRegression(max_iter=2000).fit(features.astype(float), labels)
    unsorted = features @ sparse.eye_array(80, dtype=np.int8, format="csr")
    _, weights, _ = logistic.fit(unsorted, labels, jobs=3)
    assert np.array_equal(weights[-len(model.coef_) :], np.column_stack([model.coef_, model.intercept_]))


@pytest.mark.parametrize("jobs", [1, 2])
def test_work_alongside_keeps_its_order_when_it_takes_more_cores(jobs):
    with Workers(jobs) as workers:
        wait = workers.alongside(lambda mapper: list(mapper(lambda number: -number, range(2000))))
        assert wait() == list(range(0, -2000, -1))


def test_a_put_off_call_is_made_once_however_many_threads_ask():
    calls, all_here = [], threading.Barrier(4)
    value = once(lambda: calls.append(threading.Event().wait(0.02)) or len(calls))
    assert not calls
    with Workers(4) as workers:
        assert list(workers.in_threads(lambda _: (all_here.wait(), value())[1], range(4))) == [1] * 4
    assert len(calls) == 1
