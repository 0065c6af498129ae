"""Sums over the stored cells of a words × rows matrix whose rows stand set by set."""

from typing import Self

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.support.arrays import Array, run_lengths


class Runs(Struct, frozen=True, kw_only=True):
    """A run is one word's users in one set of rows, such as a stratum. Sets with no user have no run."""

    bounds: Array
    """Where each run starts among the stored cells, and where the last one ends."""
    sets: Array
    of_word: Array
    """Where each word's runs start, and where the last one's end."""

    @classmethod
    def of(cls, matrix: sparse.csr_array, set_of_row: Array) -> Self:
        if not len(set_of_row) or set_of_row[0] == set_of_row[-1]:
            bounds = run_lengths(matrix.indptr)[0]
        else:
            is_start, sets = np.zeros(matrix.nnz + 1, bool), set_of_row.take(matrix.indices)
            np.not_equal(sets[1:], sets[:-1], out=is_start[1:-1])
            is_start[matrix.indptr] = True
            bounds = np.flatnonzero(is_start)
        return cls(
            bounds=bounds,
            sets=set_of_row[matrix.indices[bounds[:-1]]],
            of_word=np.searchsorted(bounds, matrix.indptr),
        )

    @property
    def sizes(self) -> Array:
        return np.diff(self.bounds)

    @property
    def words(self) -> Array:
        return np.repeat(np.arange(len(self.of_word) - 1), np.diff(self.of_word))

    def sum(self, of_cells: Array) -> Array:
        return np.add.reduceat(of_cells, self.bounds[:-1])

    def spread(self, of_runs: Array) -> Array:
        """Each run's value, for each of its cells."""
        return np.repeat(of_runs, self.sizes)

    def split(self, matrix: sparse.csr_array) -> sparse.csr_array:
        """Runs × rows, with no copy of the cells."""
        bounds = self.bounds.astype(matrix.indices.dtype)
        return sparse.csr_array((matrix.data, matrix.indices, bounds), (len(self.sets), matrix.shape[1]))

    def table(self, of_runs: Array, set_count: int) -> sparse.csr_array:
        """Words × sets."""
        return sparse.csr_array((of_runs, self.sets, self.of_word), (len(self.of_word) - 1, set_count))
