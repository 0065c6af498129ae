"""Build, cut and sum large sparse matrices a block at a time, which bounds memory."""

import copy
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from reportgen.support.arrays import Array, batches, offsets_of, ranges
from reportgen.support.workers import Mapper

BLOCK_CELLS = 500_000
Part = tuple[Array, Array, Array]
"""A block of a compressed matrix: its values, their indices, and how many each row or column has."""


def row_range(matrix: sparse.csr_array, first: int, last: int) -> sparse.csr_array:
    """Consecutive rows, without the copy that slicing makes."""
    cells = slice(matrix.indptr[first], matrix.indptr[last])
    rows = sparse.csr_array((last - first, matrix.shape[1]), dtype=matrix.dtype)
    rows.data, rows.indices, rows.indptr = (
        matrix.data[cells],
        matrix.indices[cells],
        matrix.indptr[first : last + 1] - cells.start,
    )
    return rows


def with_values(matrix: sparse.csr_array, values: Array) -> sparse.csr_array:
    """The same cells with other values, without the checks that the constructor makes."""
    changed = copy.copy(matrix)
    changed.data = values
    return changed


def _index_type(most: int) -> DTypeLike:
    return np.int32 if most < 2**31 else np.int64


def stack_rows(parts: Iterable[Part], most: int, width: int, dtype: DTypeLike) -> sparse.csr_array:
    """Join blocks of rows that hold at most `most` values in all."""
    # Pages that are never written take no memory, so reserving the upper bound saves a copy.
    data, indices = np.empty(most, dtype), np.empty(most, _index_type(most))
    filled, lengths = 0, [np.zeros(0, int)]
    for values, columns, row_lengths in parts:
        data[filled : filled + len(values)], indices[filled : filled + len(values)] = values, columns
        filled += len(values)
        lengths.append(row_lengths)
    data.resize(filled, refcheck=False)
    indices.resize(filled, refcheck=False)
    indptr = offsets_of(np.concatenate(lengths)).astype(indices.dtype)
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))


def stack_by_column(
    parts: Iterable[Part], most: Array, height: int, dtype: DTypeLike, mapper: Mapper = map
) -> sparse.csc_array:
    """Join blocks of rows, each given column by column. No column holds more values than its `most`."""
    indptr = offsets_of(most).astype(_index_type(int(most.sum())))
    data, indices = np.zeros(indptr[-1], dtype), np.empty(indptr[-1], indptr.dtype)
    free = indptr[:-1].copy()

    def reserved(part: Part) -> tuple[Part, Array]:
        starts = free.copy()
        np.add(free, part[2], out=free, casting="unsafe")
        return part, starts

    def write(block: tuple[Part, Array]) -> None:
        (values, rows, sizes), starts = block
        filled = np.flatnonzero(sizes > 0)
        places = ranges(starts.take(filled), sizes.take(filled))
        data[places], indices[places] = (
            values.astype(data.dtype, copy=False),
            rows.astype(indices.dtype, copy=False),
        )

    deque(mapper(write, map(reserved, parts)), maxlen=0)
    assert (free <= indptr[1:]).all()
    matrix = sparse.csc_array((data, indices, indptr), shape=(height, len(most)))
    if not np.array_equal(free, indptr[1:]):
        matrix.eliminate_zeros()
    return matrix


def _row_batches(offsets: Array, width: int) -> Iterator[tuple[int, int]]:
    # Each block costs a pass over the columns, so wide matrices take larger ones.
    return batches(offsets, max(BLOCK_CELLS, 3 * width))


def column_sums(matrix: sparse.csr_array, is_counted: Array) -> Array:
    """The sum of the rows that are counted. They mostly stand together, so the rest are not read."""
    sums, counted = np.zeros(matrix.shape[1]), np.flatnonzero(is_counted)
    if len(counted):
        matrix, is_counted = row_range(matrix, counted[0], counted[-1] + 1), is_counted[counted[0] :]
        for first, last in _row_batches(matrix.indptr, matrix.shape[1]):
            block = row_range(matrix, first, last)
            sums += is_counted[first:last].astype(float) @ with_values(block, block.data.astype(float))
    return sums


def dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def product(matrix: sparse.csr_array, other: Any) -> Array:
    """`matrix @ other`, dense. SciPy multiplies by one column four times as fast as by two."""
    if sparse.issparse(other) or other.shape[1] not in (2, 3):
        return dense(matrix @ other)
    return np.column_stack([matrix @ np.ascontiguousarray(column) for column in other.T])


def filled_rows(matrix: sparse.csr_array) -> Array:
    """How many rows have a value in each column."""
    filled = np.zeros(matrix.shape[1], np.intp)
    for first, last in _row_batches(matrix.indptr, matrix.shape[1]):
        filled += np.bincount(
            matrix.indices[matrix.indptr[first] : matrix.indptr[last]], minlength=len(filled)
        )
    return filled


def adder(sets: Array, set_count: int, weights: Array | None = None) -> sparse.csc_array:
    """Sets × rows. A product with it adds up the rows of each set."""
    weights = np.ones(len(sets)) if weights is None else weights
    return sparse.csc_array((weights, sets, np.arange(len(sets) + 1)), (set_count, len(sets)))


def merge_rows(matrix: sparse.csr_array, targets: Array, count: int) -> sparse.csr_array:
    """Add each row into its target row."""
    wide = np.promote_types(matrix.dtype, np.int32)
    width = matrix.shape[1]
    if count * width <= matrix.nnz / 4:  # few, full rows: dense sums are faster
        sums = np.zeros(count * width, wide)
        for first, last in _row_batches(matrix.indptr, 0):
            block = row_range(matrix, first, last)
            places = np.repeat(targets[first:last].astype(np.intp) * width, np.diff(block.indptr))
            places += block.indices
            np.add.at(sums, places, block.data.astype(wide))
        return sparse.csr_array(sums.reshape(count, width))
    links = (targets.astype(np.int32), np.arange(len(targets), dtype=np.int32))
    return sparse.csr_array((np.ones(len(targets), wide), links), shape=(count, len(targets))) @ matrix


def gather_rows(
    matrix: sparse.csr_array, targets: Array, count: int, columns: Array | None = None, mapper: Mapper = map
) -> sparse.csc_array:
    """Add each row into its target row, keeping only `columns`. A row with a negative target is left out.

    The result is stored by column, since the tests take one word at a time.
    """
    sources = np.argsort(targets, kind="stable")[np.count_nonzero(targets < 0) :]
    firsts = np.searchsorted(targets[sources], np.arange(count + 1))
    cells_before = offsets_of(np.diff(matrix.indptr)[sources])[firsts]
    is_merging = not np.array_equal(firsts, np.arange(count + 1))

    most = np.minimum(filled_rows(matrix), count)[slice(None) if columns is None else columns]
    # The other columns become one more, which is cut off once the block is stored by column.
    new_column = np.full(matrix.shape[1], len(most), matrix.indices.dtype)
    new_column[slice(None) if columns is None else columns] = np.arange(len(most))
    has_repeats = np.count_nonzero(new_column < len(most)) < len(most)
    is_narrow = columns is not None and (has_repeats or 2 * most.sum() < matrix.nnz)

    def gathered(batch: tuple[int, int]) -> Part:
        first, last = batch
        rows = sources[firsts[first] : firsts[last]]
        part = matrix[rows][:, columns] if is_narrow else matrix[rows]
        if not is_narrow:
            cells = part.data, new_column.take(part.indices), part.indptr
            part = sparse.csr_array(cells, (len(rows), len(most) + 1))
        part = (merge_rows(part, targets[rows] - first, last - first) if is_merging else part).tocsc()
        end = part.indptr[len(most)]
        return part.data[:end], part.indices[:end] + first, np.diff(part.indptr[: len(most) + 1])

    dtype = np.promote_types(matrix.dtype, np.int32) if is_merging else matrix.dtype
    return stack_by_column(
        mapper(gathered, _row_batches(cells_before, matrix.shape[1])), most, count, dtype, mapper
    )


def word_blocks(counts: sparse.csc_array, cells_per_word: int) -> Iterator[sparse.csr_array]:
    """Rows × words, as blocks of words × rows. Each stays small with so many more cells for each word."""
    by_word = counts.T
    for words in batches(by_word.indptr + cells_per_word * np.arange(len(by_word.indptr)), BLOCK_CELLS):
        yield row_range(by_word, *words)
