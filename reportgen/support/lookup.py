"""Find many whole numbers among known ones, without sorting them."""

import numpy as np

from reportgen.support.arrays import Array

MISSING = -1
SLOTS_PER_KEY = 4
_GOLDEN = 0x9E3779B97F4A7C15
_EMPTY, _SHARED = -1, -2


class Lookup:
    """A hash table of distinct 64-bit keys. Those that would share a slot go on to a smaller table.

    >>> Lookup(np.array([70, 5, 12])).places(np.array([12, 6, 70])).tolist()
    [2, -1, 0]
    """

    def __init__(self, keys: Array) -> None:
        self._keys, self._tables = keys, list[Array]()
        left = np.arange(len(keys), dtype=np.int32)
        while len(left):
            table = np.full(2 ** (SLOTS_PER_KEY * len(left)).bit_length(), _EMPTY, np.int32)
            self._tables.append(table)
            slots = self._slots(keys[left], len(self._tables) - 1)
            table[slots] = left
            table[slots[table[slots] != left]] = _SHARED
            left = left[table[slots] == _SHARED]

    def _slots(self, keys: Array, level: int) -> Array:
        hashes = keys.view(np.uint64) * np.uint64(pow(_GOLDEN, level + 1, 2**64))
        hashes >>= np.uint64(65 - len(self._tables[level]).bit_length())
        return hashes.view(np.int64)

    def _candidates(self, keys: Array, level: int) -> Array:
        found = self._tables[level].take(self._slots(keys, level))
        if len(shared := np.flatnonzero(found == _SHARED)):
            found[shared] = self._candidates(keys.take(shared), level + 1)
        return found

    def places(self, keys: Array) -> Array:
        """Each one's place among the known keys, or MISSING."""
        found = self._candidates(keys, 0)
        found |= -(self._keys.take(found, mode="clip") != keys).view(np.int8)  # all bits set is MISSING
        return found
