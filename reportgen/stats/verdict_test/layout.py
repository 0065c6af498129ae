"""What is compared with what, and what counts as one draw.

Rows are compared within a cell: a stratum, or one unit's rows in a stratum if that unit is on both sides.
A unit on both sides is a block, and so is a small stratum: one draw, with all that it is compared with
inside it. The other units are pooled. Each of them is one draw, and has a piece in each of its strata.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, ratio
from reportgen.support.matrices import adder

SMALL_STRATUM = 5
CLASSES_PER_DOUBLING = 2
FEW_STRATA = 8
"""With more strata than this, each is a smaller part of T, and its classes of length are wider."""
FEW_SPANNING = 300
"""With more units than this in several strata, those that never use a word are one class."""
Inside = Any
"""Rows × sides, of ones and zeros: an array, or a sparse one where the groups are many."""


def _numbered(*keys: Array) -> Array:
    """Number the distinct combinations of whole numbers from 0, in their order."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        combined = combined * (int(key.max(initial=0)) + 1) + key
    return np.unique(combined, return_inverse=True)[1]


def count_of(codes: Array) -> int:
    return int(codes.max(initial=-1)) + 1


def _by_cell(cells: Array, weights: Array, inside: Inside) -> Array:
    add = adder(cells, count_of(cells), weights)
    return (add.tocsr() @ inside).toarray() if sparse.issparse(inside) else add @ inside


def shares(cells: Array, exposure: Array, inside: Inside) -> Array:
    """Cells × sides: π, the part of each cell's exposure that is inside. It is exactly 0 or 1 at the ends."""
    share = _by_cell(cells, exposure, inside) / np.bincount(cells, exposure)[:, None]
    return np.where(share > 1 - 1e-12, 1, share)


def log_choices(count: Array, chosen: Array) -> Array:
    return -np.log1p(count) - special.betaln(count - chosen + 1, chosen + 1)


class Blocks(Struct, frozen=True, kw_only=True):
    """The rows that are in blocks, block by block."""

    rows: Array
    cells: Array
    draws: Array


class Pool(Struct, frozen=True, kw_only=True, dict=True):
    """The pieces of the pooled units, by stratum and then by length."""

    merge: sparse.csr_array | None
    """Rows × pieces. None where they are the same."""
    rows: Array
    """One row of each piece."""
    cells: Array
    draws: Array
    classes: Array
    """Pieces of one stratum and much the same length."""

    @classmethod
    def of(cls, sample: Sample, rows: Array) -> Self:
        pieces = _numbered(sample.strata[rows], sample.units[rows])
        lengths, first = np.bincount(pieces, sample.lengths[rows]), np.zeros(count_of(pieces), int)
        first[pieces] = rows
        order = np.lexsort((first, lengths, sample.strata[first]))
        first, merge = first[order], None
        if not np.array_equal(first, np.arange(len(sample.lengths))):
            links = (np.ones(len(rows)), (rows, np.argsort(order)[pieces]))
            merge = sparse.csr_array(links, (len(sample.lengths), len(first)))
        cells = _numbered(sample.strata[first])
        fineness = CLASSES_PER_DOUBLING * FEW_STRATA / max(count_of(cells), FEW_STRATA)
        classes = _numbered(cells, (fineness * np.log2(lengths[order])).astype(int))
        return cls(
            merge=merge, rows=first, cells=cells, draws=_numbered(sample.units[first]), classes=classes
        )

    @cached_property
    def is_alone(self) -> Array:
        """Whether each piece is the whole of its unit."""
        return np.bincount(self.draws)[self.draws] == 1

    @cached_property
    def spanning(self) -> tuple[Array, Array]:
        """The pieces of units that are in several strata, unit by unit, and those units numbered from 0."""
        pieces = np.flatnonzero(~self.is_alone)
        pieces = pieces[np.argsort(self.draws[pieces], kind="stable")]
        return pieces, _numbered(self.draws[pieces])

    @cached_property
    def terms_per_word(self) -> int:
        """How many terms those units give a word that none of them uses."""
        count = count_of(self.spanning[1])
        return count if count <= FEW_SPANNING else 1


class Layout(Struct, frozen=True, kw_only=True, dict=True):
    """It depends on the groups only through who is on both sides, which no deal changes."""

    cells: Array
    """Each row's."""
    blocks: Blocks
    pool: Pool

    @classmethod
    def of(cls, sample: Sample, on_both_sides: Array) -> Self:
        on_both, strata = on_both_sides[sample.units], sample.strata
        pieces = _numbered(strata, sample.units)
        others = np.bincount(strata, ~on_both / np.bincount(pieces)[pieces])
        in_small = ~on_both & (others.round() < SMALL_STRATUM)[strata]
        cells = _numbered(strata, np.where(on_both, sample.units + 1, 0))
        rows = np.flatnonzero(on_both | in_small)
        draws = _numbered(in_small[rows], np.where(in_small, strata, sample.units)[rows])
        order = np.argsort(draws, kind="stable")
        return cls(
            cells=cells,
            blocks=Blocks(rows=rows[order], cells=_numbered(cells[rows[order]]), draws=draws[order]),
            pool=Pool.of(sample, np.flatnonzero(~(on_both | in_small))),
        )

    @cached_property
    def linked_rows(self) -> int:
        return len(self.blocks.rows) + len(self.pool.spanning[0])

    @cached_property
    def cells_per_side(self) -> int:
        """About how many numbers each side takes, whatever the words."""
        return self.linked_rows + count_of(self.cells)

    def log_floor(self, lengths: Array, inside: Inside) -> Array:
        """For each side, the log of the least p that so many units allow: one over the ways to deal them."""
        pool, blocks = self.pool, self.blocks
        pooled = inside if pool.merge is None else inside[pool.rows]
        ways = log_choices(
            np.bincount(pool.cells)[:, None], _by_cell(pool.cells, np.ones(len(pool.cells)), pooled)
        )
        units_inside = (1 / np.bincount(pool.draws)[pool.draws]) @ pooled
        floor = -np.minimum(ways.sum(axis=0), log_choices(np.array(count_of(pool.draws)), units_inside))
        if len(blocks.rows):
            exposure = lengths[blocks.rows]
            share = shares(blocks.cells, exposure, inside[blocks.rows])[blocks.cells]
            chance = draw_chances(blocks.draws, exposure, share)
            floor += np.log(np.where(chance > 0, np.minimum(chance, 1 - chance), 1)).sum(axis=0)
        return np.minimum(floor, 0)


def informs(share: Array) -> Array:
    """A cell with one side only says nothing."""
    return (share > 0) & (share < 1)


def draw_chances(draws: Array, exposure: Array, share: Array) -> Array:
    """Draws × sides: the mean π of each draw's rows, or 0 if none of them informs."""
    add, counted = adder(draws, count_of(draws), exposure), informs(share)
    return ratio(add @ (share * counted), add @ counted.astype(float))
