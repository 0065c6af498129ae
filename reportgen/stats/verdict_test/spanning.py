"""Step 2 for pooled units with text in several strata. Each is one draw, over all its strata."""

from typing import Self

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.stats.verdict_test.layout import Inside, Pool, count_of, draw_chances, informs
from reportgen.stats.verdict_test.linked import LinkedDraws, columns_of
from reportgen.stats.verdict_test.runs import Runs
from reportgen.support.arrays import Array, offsets_of, ranges, ratio, segment_sums
from reportgen.support.matrices import adder, dense


class _Spanning(Struct, frozen=True, kw_only=True):
    """Those units' pieces, unit by unit. A draw's size is Σ (y − eθ)·lean over its pieces."""

    draws: Array
    cells: Array
    exposure: Array
    lean: Array
    """Pieces × sides."""
    informs: Array
    chance: Array
    """Draws × sides."""

    @classmethod
    def of(cls, exposure: Array, unspent: Array, inside: Inside, share: Array, pool: Pool) -> Self:
        pieces, draws = pool.spanning
        cells = pool.cells[pieces]
        exposure, inside, share = exposure[pieces], dense(inside[pieces]), share[cells]
        add, chance = adder(draws, count_of(draws), exposure), draw_chances(draws, exposure, share)
        chance[chance == 0] = 0.5
        step = ((add @ inside > 0) - chance) * np.sqrt(add @ unspent[cells] / add.sum(axis=1))[:, None]
        lean = (inside - share) / step[draws]
        return cls(
            draws=draws, cells=cells, exposure=exposure, lean=lean, informs=informs(share), chance=chance
        )

    def expected(self, side: int, cell_count: int) -> sparse.csr_array:
        """Strata × draws. θ times this is the size that each draw would have with no use."""
        values = -self.lean[:, side] * self.exposure
        return sparse.csr_array((values, (self.cells, self.draws)), (cell_count, len(self.chance)))


def _every_unit(
    units: _Spanning, rates: sparse.csr_array, runs: Runs, uses: Array, is_used: Array
) -> LinkedDraws:
    (word_count, cell_count), (draw_count, side_count) = rates.shape, units.chance.shape
    size = np.stack(
        [(rates @ units.expected(side, cell_count)).toarray() for side in range(side_count)], axis=2
    )
    users, marks = (runs.words, runs.sets), np.zeros(size.shape, bool)
    size[users] += uses
    marks[users] = is_used
    return LinkedDraws(
        offsets=np.arange(word_count + 1) * draw_count,
        size=size.reshape(-1, side_count),
        chance=np.tile(units.chance, (word_count, 1)),
        is_used=marks.reshape(-1, side_count),
    )


def _users_and_rest(
    units: _Spanning, rates: sparse.csr_array, runs: Runs, uses: Array, is_used: Array
) -> list[LinkedDraws]:
    """A term for each user, and one for all the others, which keeps their variance and their range."""
    piece_counts = np.bincount(units.draws)
    counts = piece_counts[runs.sets]
    pieces = ranges(offsets_of(piece_counts)[runs.sets], counts)
    due = np.zeros(0)
    if len(pieces):
        due = rates[np.repeat(runs.words, counts), units.cells[pieces]] * units.exposure[pieces]
    unused = -(
        sparse.csr_array((due, pieces, offsets_of(counts)), (len(counts), len(units.draws))) @ units.lean
    )
    chance, spread = units.chance[runs.sets], units.chance * (1 - units.chance)

    # The others' sums are those of all units, as if none used the word, less those of the users.
    variance = -segment_sums(spread[runs.sets] * unused**2, runs.of_word)
    total, centre = -segment_sums(unused, runs.of_word), -segment_sums(chance * unused, runs.of_word)
    for side in range(units.chance.shape[1]):
        expected = units.expected(side, rates.shape[1])
        variance[:, side] += (rates @ ((expected * spread[:, side]) @ expected.T) * rates).sum(axis=1)
        total[:, side] += rates @ expected.sum(axis=1)
        centre[:, side] += rates @ (expected @ units.chance[:, side])
    mean_chance = np.clip(ratio(centre, total), 1e-6, 1 - 1e-6)
    squares = np.maximum(variance, 0) / (mean_chance * (1 - mean_chance))
    count = np.clip(ratio(total**2, squares), 1, len(units.chance))
    return [
        LinkedDraws(offsets=runs.of_word, size=uses + unused, chance=chance, is_used=is_used),
        LinkedDraws(
            offsets=np.arange(len(total) + 1),
            size=np.copysign(np.sqrt(squares / count), total),
            chance=mean_chance,
            is_used=np.zeros(total.shape, bool),
            count=count,
        ),
    ]


def spanning_draws(
    y: sparse.csr_array,
    totals: sparse.csr_array,
    exposure: Array,
    unspent: Array,
    inside: Inside,
    share: Array,
    pool: Pool,
) -> list[LinkedDraws]:
    """`y` is words × pieces, and `totals` words × strata."""
    units, y = _Spanning.of(exposure, unspent, inside, share, pool), columns_of(y, pool.spanning[0])
    rates = sparse.csr_array(totals * (1 / np.bincount(pool.cells, exposure)))
    runs = Runs.of(y, units.draws)
    uses, is_used = runs.split(y) @ units.lean, runs.split(y) @ units.informs.astype(float) > 0
    if pool.terms_per_word == len(units.chance):
        return [_every_unit(units, rates, runs, uses, is_used)]
    return _users_and_rest(units, rates, runs, uses, is_used)
