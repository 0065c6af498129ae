"""Work that is done a block at a time gives what plain arithmetic gives on the whole."""

from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from reportgen.counting import copies, stream
from reportgen.stats.groupings import Groupings
from reportgen.support import matrices
from reportgen.support.arrays import offsets_of
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers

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
    columns = None if width is None else generator.permutation(8)[:width]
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
