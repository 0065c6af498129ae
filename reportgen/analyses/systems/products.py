"""A sparse matrix whose products use several cores. Each sum keeps its order, so no digit changes."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.support.arrays import batches
from reportgen.support.matrices import row_range
from reportgen.support.workers import Workers


class ThreadedMatrix(sparse.csr_array):
    """Most of a fit is `X @ w` and `X.T @ g`, which SciPy does on one core."""

    workers = Workers(1)

    @classmethod
    def of(cls, matrix: sparse.sparray, workers: Workers) -> "ThreadedMatrix":
        threaded = cls(matrix)
        threaded.workers = workers
        return threaded

    @cached_property
    def _blocks(self) -> list[sparse.csr_array]:
        size = self.nnz // self.workers.jobs + np.diff(self.indptr).max(initial=0)
        return [row_range(self, *rows) for rows in batches(self.indptr, size)]

    @cached_property
    def T(self) -> "ThreadedMatrix":
        return self.of(row_range(self, 0, self.shape[0]).T, self.workers)

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, np.ndarray):
            return super().__matmul__(other)
        other = np.ascontiguousarray(other)
        return np.concatenate(list(self.workers.in_threads(lambda block: block @ other, self._blocks)))

    def __rmatmul__(self, other: Any) -> Any:
        return (self.T @ other.T).T
