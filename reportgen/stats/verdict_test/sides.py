"""Which rows are on each side. A side is a group, real or dealt."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import sparse

from reportgen.stats.verdict_test.layout import Inside, Layout
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, offsets_of

MOST_DENSE_CELLS = 600_000
FEWEST_SIDES = 4
SPARSE_BELOW = 1 / 8


class Sides:
    """Groups that share a layout, under each labelling in turn. They come a few at a time."""

    def __init__(self, sample: Sample, layout: Layout, groups: list[int], labellings: Array) -> None:
        sides = product(labellings, groups)
        members = [np.flatnonzero(sample.inside(group, labels)).astype(np.int32) for labels, group in sides]
        offsets, shape = offsets_of(list(map(len, members))), (len(sample.lengths), len(members))
        rows = np.concatenate([np.zeros(0, np.int32), *members])
        inside = sparse.csc_array((np.ones(len(rows), bool), rows, offsets), shape)
        # A product with one of many groups should cost only as much as that group has rows.
        is_sparse = shape[0] * shape[1] > max(MOST_DENSE_CELLS, inside.nnz / SPARSE_BELOW)
        self._inside: Inside = inside.astype(float) if is_sparse else inside.toarray("C").astype(float)
        self._layout = layout
        floors = [layout.log_floor(sample.lengths, inside) for _, inside in self.batches(0)]
        self.log_floor = np.concatenate([np.zeros(0), *floors])

    def batches(self, cells_per_side: int) -> Iterator[tuple[slice, Inside]]:
        step = max(FEWEST_SIDES, MOST_DENSE_CELLS // max(self._layout.cells_per_side, cells_per_side))
        for first in range(0, self._inside.shape[1], step):
            some = self._inside[:, first : first + step]
            yield (
                slice(first, first + step),
                some.tocsr() if sparse.issparse(some) else np.ascontiguousarray(some),
            )
