"""What phrases add to the counts of single words, as signed marks along the stream.

A phrase adds one to each of its lists. It takes one away for each of its words that is in the list too, and
takes itself away where it overlaps an earlier phrase of the list. Marks that spell the same and do the same
are one kind, so the work for each list is done once for a kind and not once for each of its uses.
"""

from typing import Self

import numpy as np
import pyarrow as pa
from msgspec import Struct
from scipy import sparse

from reportgen.counting.matching.automaton import NO_FORM, cells, signatures
from reportgen.support.arrays import Array


def numbered(*columns: Array) -> tuple[Array, Array]:
    """A number for each distinct row of these columns of integers from −1, and one row that has it."""
    numbers = np.zeros(len(columns[0]), np.int32)
    for column in columns:
        keys = numbers.astype(np.int64) << 32 | column + 1
        numbers = pa.array(keys).dictionary_encode().indices.to_numpy()
    examples = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples


class Marks(Struct, frozen=True, kw_only=True):
    starts: Array
    kinds: Array
    forms: Array
    """Kinds × tokens, with NO_FORM after the last."""
    signs: sparse.csr_array
    """Kinds × lists: 1 or −1."""

    @property
    def lengths(self) -> Array:
        """Of each kind."""
        return (self.forms != NO_FORM).sum(axis=1)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        firsts = np.cumsum([0, *(len(part.forms) for part in parts)]).tolist()
        return cls(
            starts=np.concatenate([part.starts for part in parts]),
            kinds=np.concatenate([part.kinds + first for part, first in zip(parts, firsts, strict=False)]),
            forms=np.vstack([part.forms for part in parts]),
            signs=sparse.vstack([part.signs for part in parts], "csr"),
        )

    def tally(self, bounds: Array) -> sparse.csr_array:
        """The stretches between `bounds` × kinds."""
        order = np.argsort(self.starts, kind="stable")  # they are a few sorted runs, so this is a merge
        offsets = self.starts[order].searchsorted(bounds)
        kinds = self.kinds[order[offsets[0] : offsets[-1]]]
        shape = len(bounds) - 1, len(self.forms)
        return sparse.csr_array((np.ones(len(kinds), np.int32), kinds, offsets - offsets[0]), shape)


def _rivals(phrases: Marks) -> Array:
    """The marks that overlap another, and may share a list with it. Marks must be in order."""
    starts, lists = phrases.starts, signatures(phrases.signs)[phrases.kinds]
    ends = starts + phrases.lengths[phrases.kinds]
    is_rival, rows, step = np.zeros(len(starts), bool), np.flatnonzero(starts[1:] < ends[:-1]), 1
    while len(rows):
        sharing = rows[(lists[rows] & lists[rows + step]) != 0]
        is_rival[sharing] = is_rival[sharing + step] = True
        step += 1
        rows = rows[rows + step < len(starts)]
        rows = rows[starts[rows + step] < ends[rows]]
    return np.flatnonzero(is_rival)


def _is_taken(starts: Array, ends: Array) -> Array:
    """By a reader who takes the longest match at each place and goes on after it. The longest come first."""
    is_taken = np.ones(len(starts), bool)
    is_taken[1:] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    # A match that overlaps only matches that were passed over is taken after all.
    longest = np.flatnonzero(np.diff(starts, prepend=-1))
    reached = 0
    for place in np.flatnonzero(~is_taken[longest]).tolist():
        row, previous = longest[place], longest[place - 1]
        reached = ends[previous] if is_taken[previous] else reached
        is_taken[row] = starts[row] >= reached
    return is_taken


def _passed_over(phrases: Marks) -> Marks:
    rivals = _rivals(phrases)
    which, lists = cells(phrases.signs, phrases.kinds[rivals])
    starts, kinds = phrases.starts[rivals[which]], phrases.kinds[rivals[which]]
    lengths = phrases.lengths[kinds]
    apart = starts + lists.astype(np.int64) * (starts + lengths).max(initial=0)
    order = np.lexsort((-lengths, apart))
    lost = np.sort(order[~_is_taken(apart[order], (apart + lengths)[order])])
    numbers, examples = numbered(kinds[lost], lists[lost])
    examples = lost[examples]
    minus = np.full(len(examples), -1, np.int32), (np.arange(len(examples)), lists[examples])
    signs = sparse.csr_array(minus, (len(examples), phrases.signs.shape[1]))
    return Marks(starts=starts[lost], kinds=numbers, forms=phrases.forms[kinds[examples]], signs=signs)


def _covered(phrases: Marks, place: int, lists_of: sparse.csr_array) -> Marks:
    """The words at this place in the phrases, taken out of the lists that hold both."""
    kinds = np.flatnonzero(phrases.forms[:, place] != NO_FORM)
    signs = sparse.csr_array(-phrases.signs[kinds].multiply(lists_of[phrases.forms[kinds, place]]))
    is_kept = np.diff(signs.indptr) > 0
    kinds, number_of = kinds[is_kept], np.full(len(phrases.forms), -1, np.int32)
    number_of[kinds] = np.arange(len(kinds))
    forms = np.full_like(phrases.forms[kinds], NO_FORM)
    forms[:, 0] = phrases.forms[kinds, place]
    rows = np.flatnonzero((number_of >= 0).take(phrases.kinds))
    starts, numbers = phrases.starts[rows] + place, number_of[phrases.kinds[rows]]
    return Marks(starts=starts, kinds=numbers, forms=forms, signs=signs[is_kept])


def without_overlaps(phrases: Marks, lists_of: sparse.csr_array) -> Marks:
    """From every match of every phrase, in order. `lists_of` is forms × the lists that hold them alone."""
    taken = Marks.joined([phrases, _passed_over(phrases)])
    return Marks.joined([taken, *(_covered(taken, place, lists_of) for place in range(taken.forms.shape[1]))])
