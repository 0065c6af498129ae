"""Step 2 for draws that link several rows, whose scores depend on which of those rows are inside."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.stats.verdict_test.layout import Blocks, Inside, draw_chances, shares
from reportgen.stats.verdict_test.runs import Runs
from reportgen.stats.verdict_test.saddlepoint import Draws
from reportgen.support.arrays import Array, ranges, segment_sums
from reportgen.support.matrices import dense


class LinkedDraws(Struct, frozen=True, kw_only=True):
    """Arrays are terms × sides, word by word. Results are words × sides."""

    offsets: Array
    """Where each word's terms start."""
    size: Array
    chance: Array
    is_used: Array
    count: Array | int = 1

    @property
    def terms(self) -> Array:
        return np.diff(self.offsets)

    def moment(self, power: int, factor: Callable[[Array], Array]) -> Array:
        """Σ factor(chance)·size^power."""
        terms = factor(self.chance) * self.count
        for _ in range(power):
            terms *= self.size
        return segment_sums(terms, self.offsets)

    def log_least(self, *, inside: bool) -> Array:
        chance = self.chance if inside else 1 - self.chance
        return segment_sums(np.log(np.where(self.is_used, chance, 1)), self.offsets)

    def draws(self, words: Array, sides: Array) -> Draws:
        terms = self.terms[words]
        places = ranges(self.offsets[words], terms), np.repeat(sides, terms)
        return Draws(
            terms=terms,
            size=self.size[places],
            chance=self.chance[places],
            count=np.broadcast_to(self.count, self.size.shape)[places],
        )


def columns_of(y: sparse.csr_array, rows: Array) -> sparse.csr_array:
    chosen = y[:, rows]
    chosen.sort_indices()
    return chosen


def block_draws(
    y: sparse.csr_array, exposure: Array, inside: Inside, blocks: Blocks
) -> tuple[LinkedDraws, Array]:
    """The blocks' draws, and their part of T. A block that never uses a word scores exactly 0 for it."""
    y, exposure, inside = columns_of(y, blocks.rows), exposure[blocks.rows], dense(inside[blocks.rows])
    share = shares(blocks.cells, exposure, inside)[blocks.cells]
    runs = Runs.of(y, blocks.draws)
    uses = runs.split(y)
    gained, lost = uses @ (inside * (1 - share)), uses @ ((1 - inside) * share)
    score, is_used = gained - lost, (gained > 0) | (lost > 0)
    # With uses on both sides, the score might as well have had the other sign.
    chance = np.where((gained > 0) == (lost > 0), 0.5, draw_chances(blocks.draws, exposure, share)[runs.sets])
    draws = LinkedDraws(
        offsets=runs.of_word, size=score / ((score > 0) - chance), chance=chance, is_used=is_used
    )
    return draws, segment_sums(score, runs.of_word)
