"""Sums over each group, for the real groups and their random deals at once."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from reportgen.support.arrays import Array
from reportgen.support.matrices import with_values


class Groupings:
    """Labellings × rows. With `label_sets`, which is labels × groups, a row can be in several groups.

    >>> Groupings(np.array([[0, 0, 1], [1, 0, 1]]), 2, int).sums(sparse.csr_array([[1, 2, 4]])).tolist()
    [[[3, 4], [2, 5]]]
    """

    def __init__(
        self, labellings: Array, group_count: int, dtype: DTypeLike, label_sets: Array | None = None
    ) -> None:
        self.shape = len(labellings), group_count
        self._has_two_sides = group_count == 2 and label_sets is None
        # Neighbours with the same labels, such as a document's chunks, share a row of a smaller table.
        is_new = np.append(True, (labellings[:, 1:] != labellings[:, :-1]).any(axis=0))
        self._table_rows = None if is_new.mean() > 0.5 else np.cumsum(is_new, dtype=np.int32) - 1
        labellings = labellings if self._table_rows is None else labellings[:, is_new]
        if self._has_two_sides:  # the first group has what the second leaves
            self._table = np.ones((labellings.shape[1], len(labellings) + 1), dtype)
            self._table[:, 1:] = labellings.T
        else:
            sets = sparse.eye_array(group_count) if label_sets is None else label_sets
            groups_of = sparse.csr_array(sets, dtype=dtype)
            self._table = sparse.hstack([groups_of[labels] for labels in labellings], format="csr")

    def sums(self, by_word: sparse.csr_array) -> Array:
        """Words × labellings × groups, from words × rows."""
        by_word = with_values(by_word, by_word.data.astype(self._table.dtype, copy=False))
        if self._table_rows is not None:
            cells = by_word.data, self._table_rows.take(by_word.indices), by_word.indptr
            by_word = sparse.csr_array(cells, (by_word.shape[0], self._table.shape[0]))
        sums = by_word @ self._table
        if self._has_two_sides:
            return np.stack([sums[:, :1] - sums[:, 1:], sums[:, 1:]], axis=2)
        return sums.toarray().reshape(-1, *self.shape)

    def sizes(self, lengths: Array) -> Array:
        """Labellings × groups: the sum of their rows' lengths."""
        return self.sums(sparse.csr_array(lengths[None]))[0].astype(float)
