"""Give each distinct string a number."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.support.arrays import Array
from reportgen.support.workers import Workers

SHELVES = 4
_NONE = pa.array([], pa.large_string())


def encode_together(chunks: list[pa.Array]) -> tuple[Array, pa.Array]:
    """Number the strings of several arrays in order of first appearance: the codes, and the strings."""
    large = pa.chunked_array([each.cast(pa.large_string()) for each in chunks], pa.large_string())
    encoded = large.dictionary_encode().chunks
    codes = np.concatenate([np.zeros(0, np.int32), *(chunk.indices.to_numpy() for chunk in encoded)])
    return codes, encoded[-1].dictionary if encoded else _NONE


class Numbering:
    """Strings are shelved by length, so that each shelf can go to a thread, and has a smaller table."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._added = workers, [_NONE]
        self._shelves = [(_NONE, np.zeros(0, np.int32))] * SHELVES
        """The strings, and their numbers."""

    def __len__(self) -> int:
        return sum(map(len, self._added))

    def strings(self) -> pa.Array:
        return pa.concat_arrays(self._added)

    def add(self, chunks: list[pa.Array]) -> Array:
        """These strings' numbers."""
        strings = pa.chunked_array(chunks, pa.string())
        shelf_of = pc.binary_length(strings).to_numpy() % SHELVES

        def encode(shelf: int) -> tuple[Array, Array, pa.Array]:
            own, known = np.flatnonzero(shelf_of == shelf), self._shelves[shelf][0]
            codes, distinct = encode_together([known, *strings.filter(shelf_of == shelf).chunks])
            return own, codes[len(known) :], distinct

        found = np.empty(len(strings), np.int32)
        for shelf, (own, codes, distinct) in enumerate(self._workers.in_threads(encode, range(SHELVES))):
            numbers = self._shelves[shelf][1]
            new = distinct[len(numbers) :]
            numbers = np.append(numbers, len(self) + np.arange(len(new), dtype=np.int32))
            self._shelves[shelf], found[own] = (distinct, numbers), numbers.take(codes)
            self._added.append(pa.concat_arrays([new]))  # a copy, since a slice would keep all of them
        return found
