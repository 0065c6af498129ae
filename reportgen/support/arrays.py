"""Array helpers that several stages share."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Value = TypeVar("Value", bound=Hashable)


def encode(values: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Number values in order of first appearance: the codes, and the distinct values."""
    index = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(index.__getitem__, values), np.int64, len(values)), list(index)


def first_equal(values: Array) -> Array:
    """For each value, the position where it first occurs."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]


def offsets_of(sizes: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges from each start, end to end: [5, 0] and [2, 3] give [5, 6, 0, 1, 2]."""
    offsets = offsets_of(sizes)
    shifts, steps = np.zeros(len(offsets), np.int64), np.ones(offsets[-1] + 1, np.int64)
    np.subtract(starts, offsets[:-1], out=shifts[1:])
    steps[0] = 0
    np.add.at(steps, offsets[:-1], shifts[1:] - shifts[:-1])  # `np.repeat` is slow on short, uneven runs
    return np.add.accumulate(steps, out=steps)[:-1]


def batches(offsets: Array, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of consecutive items that each span about `size`, given the items' offsets."""
    start, count = 0, len(offsets) - 1
    while start < count:
        fitting = int(np.searchsorted(offsets, int(offsets[start]) + size, side="right")) - 1
        stop = min(max(fitting, start + 1), count)
        yield start, stop
        start = stop


def run_lengths(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and how often each occurs."""
    is_start = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_start[1:-1])
    starts = np.flatnonzero(is_start)
    return ordered[starts[:-1]], np.diff(starts)


def true_cells(is_true: Array) -> tuple[Array, ...]:
    """`np.nonzero`, which is several times as slow on a table as on a row."""
    places, indices = np.flatnonzero(is_true), []
    for size in is_true.shape[:0:-1]:
        above = places // size
        indices.append(places - above * size)
        places = above
    return places, *indices[::-1]


def ratio(top: Any, bottom: Any) -> Array:
    """top / bottom, and 0 where bottom is 0."""
    if np.ndim(bottom) and np.all(bottom):  # a masked division takes three times as long
        return np.divide(top, bottom, dtype=float)
    return np.divide(
        top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=np.not_equal(bottom, 0)
    )


def _by_segment(reduce: np.ufunc, values: Array, offsets: Array, dtype: DTypeLike) -> Array:
    is_filled = offsets[1:] > offsets[:-1]
    reduced = np.zeros((len(is_filled), *values.shape[1:]), dtype)
    reduced[is_filled] = reduce.reduceat(values, offsets[:-1][is_filled])
    return reduced


def segment_sums(values: Array, offsets: Array) -> Array:
    """Sums of the rows between consecutive offsets. Unlike `reduceat`, an empty segment gives 0."""
    return _by_segment(np.add, values, offsets, float)


def segment_maxima(values: Array, offsets: Array) -> Array:
    """The same for the largest of whole numbers."""
    return _by_segment(np.maximum, values, offsets, int)
