"""The corpus as one sequence of term numbers, and counts over any stretches of it."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import DTypeLike
from scipy import sparse

from reportgen.support.arrays import Array, batches, run_lengths
from reportgen.support.matrices import Part, stack_by_column, stack_rows
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers

BATCH_TOKENS = 250_000


class Break(IntEnum):
    """What stands before a token."""

    NONE = 0
    PUNCTUATION = 1
    SENTENCE = 2


def blocks_of(stream: Spool, least: int = 0) -> Iterator[Array]:
    step = max(BATCH_TOKENS, least)
    return (stream.read(start, min(stream.size, start + step)) for start in range(0, stream.size, step))


def values_at(table: Array, numbers: Array) -> Array:
    """`table[numbers]` for a layer's numbers. Clipping -1 to the end is four times as fast as wrapping it."""
    return table.take(numbers.view(np.uint32), mode="clip")


def uses_in(stream: Spool, count: int) -> Array:
    """How often the stream has each number below `count`."""
    return sum(
        (np.bincount(each, minlength=count) for each in blocks_of(stream, count)), np.zeros(count, int)
    )


class Written(Struct, frozen=True, kw_only=True):
    """The tokens as they were written, before any stemming."""

    stream: Spool
    forms: list[str]
    """In tagged text a form is listed once for each of its lemmas."""
    term_of: Array

    def by_term(self) -> dict[int, list[str]]:
        """The forms in which the stream has each term, commonest first."""
        uses, forms = uses_in(self.stream, len(self.forms)), dict[int, list[str]]()
        order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
        for form, term in zip(order.tolist(), self.term_of[order].tolist(), strict=True):
            forms.setdefault(term, []).append(self.forms[form])
        return forms


class Stream(Struct, frozen=True):
    layers: list[Spool]
    """Layer n holds the (n + 1)-word term that starts at each token, or -1 where none does."""
    term_count: int

    def _columns(self, terms: Array, shift: int, dtype: Any) -> Array:
        """Each term's place among `terms`, shifted left. The rest, and -1, have the place after the last."""
        column_of = np.full(self.term_count + 1, len(terms) << shift, dtype)
        column_of[terms] = np.arange(len(terms), dtype=dtype) << shift
        return column_of

    def _keys(
        self, bounds: Array, row_keys: Array, column_of: Array | None, is_wanted: Array | None = None
    ) -> Array:
        """For each use of a wanted term between these bounds, its stretch's key joined with its own."""
        of_rows, keys = np.repeat(row_keys, np.diff(bounds)), []
        for layer in self.layers:
            numbers = layer.read(bounds[0], bounds[-1])
            kept = slice(None) if is_wanted is None else np.flatnonzero(values_at(is_wanted, numbers))
            if column_of is None:
                keys.append(of_rows[kept] | np.minimum(numbers[kept].view(np.uint32), self.term_count))
            else:
                keys.append(of_rows[kept] | values_at(column_of, numbers[kept]))
        return np.concatenate(keys) if len(keys) > 1 else keys[0]

    def count(self, starts: Array, workers: Workers, terms: Array | None = None) -> sparse.csr_array:
        """Stretches × terms, for the stretches between consecutive `starts`."""
        width = self.term_count if terms is None else len(terms)
        column_of = None if terms is None else self._columns(terms, 0, np.uint32)
        bits, count_type = width.bit_length(), _count_type(starts)

        def count_batch(batch: tuple[int, int]) -> Part:
            bounds = starts[batch[0] : batch[1] + 1]
            row_keys = np.arange(len(bounds), dtype=_key_type(len(bounds) << bits)) << bits
            keys = self._keys(bounds, row_keys[:-1], column_of)
            keys.sort()
            keys, counts = run_lengths(keys)
            columns = keys & ((1 << bits) - 1)
            if not (wanted := columns != width).all():
                keys, columns, counts = (each.compress(wanted) for each in (keys, columns, counts))
            return counts.astype(count_type), columns, np.diff(np.searchsorted(keys, row_keys))

        most = int(np.minimum(np.diff(starts) * len(self.layers), width).sum())
        parts = workers.in_threads(count_batch, batches(starts, BATCH_TOKENS))
        return stack_rows(parts, most, width, count_type)

    def count_by_term(self, starts: Array, workers: Workers, terms: Array, uses: Array) -> sparse.csc_array:
        """The same, stored by column, for terms that have at most so many `uses`."""
        # Each batch costs a pass over the terms.
        spans = list(batches(starts, max(BATCH_TOKENS, len(terms))))
        bits = max((last - first for first, last in spans), default=0).bit_length()
        dtype, beyond = _key_type(len(terms) + 1 << bits), len(terms) << bits
        column_of, count_type = self._columns(terms, bits, dtype), _count_type(starts)
        # Where most tokens are not wanted, it pays to drop them before sorting.
        is_wanted = column_of < beyond if 2 * uses.sum() < len(self.layers) * starts[-1] else None

        def count_batch(batch: tuple[int, int]) -> Part:
            first, last = batch
            keys = self._keys(
                starts[first : last + 1], np.arange(last - first, dtype=dtype), column_of, is_wanted
            )
            keys.sort()
            keys, counts = run_lengths(keys[: keys.searchsorted(dtype(beyond))])
            sizes = np.bincount((keys >> bits).astype(np.intp), minlength=len(terms))
            return counts.astype(count_type), (keys & (1 << bits) - 1).astype(np.int32) + first, sizes

        parts, height = workers.in_threads(count_batch, spans), len(starts) - 1
        return stack_by_column(parts, np.minimum(uses, height), height, count_type, workers.in_threads)


def _key_type(bound: int) -> Any:
    return np.uint32 if bound < 2**32 else np.uint64


def _count_type(starts: Array) -> DTypeLike:
    return np.int16 if np.diff(starts).max(initial=0) < 2**15 - 1 else np.int32
