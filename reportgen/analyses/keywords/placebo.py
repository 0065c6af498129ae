"""The classic tests on the placebo check's deals, where units have gone to the groups at random."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.verdict.units import LEFT_OUT, Units
from reportgen.stats.corrections import benjamini_hochberg
from reportgen.stats.groupings import Groupings
from reportgen.stats.keyness import Counts, chi_squared_critical, chi_squared_test
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, segment_sums
from reportgen.support.matrices import word_blocks
from reportgen.support.workers import Workers

DEALS = 20


@dataclass(frozen=True, kw_only=True)
class Placebo:
    """How many words each test reports, by its name."""

    real: dict[str, int]
    shuffled: dict[str, list[int]]


def discoveries(p: Array, tests: int, alpha: float) -> int:
    return int((benjamini_hochberg(p[p <= alpha], tests) <= alpha).sum())


class Discoveries:
    """Gathers the deals' p-values block by block, and counts how many pass in each deal."""

    def __init__(self, deal_count: int, tests: int, alpha: float) -> None:
        self._tests, self._alpha = tests, alpha
        self._small = [[np.zeros(0)] for _ in range(deal_count)]

    def add(self, deals: Array, p: Array) -> None:
        for deal, small in enumerate(self._small):
            small.append(p[deals == deal])

    def counts(self) -> list[int]:
        return [discoveries(np.concatenate(each), self._tests, self._alpha) for each in self._small]


def dealt_chi_squared(
    counts: sparse.csc_array, sample: Sample, deals: Array, tests: int, alpha: float, workers: Workers
) -> list[int]:
    tokens = float(sample.lengths.sum())
    groupings = Groupings(
        deals, sample.group_count, np.int32 if tokens < 2**31 else np.int64, sample.label_sets
    )
    sizes = groupings.sizes(sample.lengths)
    deviations = np.sqrt(chi_squared_critical(alpha) * sizes * (tokens - sizes) / tokens)

    def test(block: sparse.csr_array) -> tuple[Array, Array]:
        table, totals = groupings.sums(block), segment_sums(block.data, block.indptr)
        rate = totals[:, None, None] / tokens
        # Only cells that pass uncorrected can count.
        terms, dealt, groups = np.nonzero(table > rate * sizes + np.sqrt(rate * (1 - rate)) * deviations)
        uses, size = table[terms, dealt, groups], sizes[dealt, groups]
        return dealt, chi_squared_test(Counts.of(uses, totals[terms] - uses, size, tokens - size))

    found = Discoveries(len(deals), tests, alpha)
    for each in workers.in_threads(test, word_blocks(counts, sizes.size)):
        found.add(*each)
    return found.counts()


def deals_of_chunks(units: Units, deals: Array, chunks: Chunks) -> Array:
    """Each chunk goes with the unit in which it starts, so the chunks and their ranks stay as they are."""
    copy_of, is_kept = chunks.corpus.first_near_copy[units.documents], units.rows != LEFT_OUT
    row_of_text = np.zeros(len(chunks.corpus.lengths), int)
    row_of_text[copy_of[is_kept]] = units.rows[is_kept]
    rows = np.where(is_kept, units.rows, row_of_text[copy_of])
    return deals[:, rows[np.searchsorted(units.starts, chunks.starts[:-1], side="right") - 1]]
