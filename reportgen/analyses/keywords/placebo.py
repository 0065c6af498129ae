"""The classic tests on the placebo check's deals, where units have gone to the groups at random."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.verdict.units import LEFT_OUT, Units
from reportgen.stats.corrections import benjamini_hochberg
from reportgen.stats.groupings import Groupings
from reportgen.stats.keyness import Counts, chi_squared_critical, chi_squared_test
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, segment_sums, true_cells
from reportgen.support.matrices import word_blocks
from reportgen.support.workers import Mapper

DEALS = 20
_SIFTINGS = 2


class Placebo(Struct, frozen=True, kw_only=True):
    """How many words each test reports, by its name."""

    real: dict[str, int]
    shuffled: dict[str, list[int]]


def discoveries(p: Array, tests: int, alpha: float) -> int:
    return int((benjamini_hochberg(p[p <= alpha], tests) <= alpha).sum())


def discoveries_by_deal(
    found: Iterable[tuple[Array, Array]], deal_count: int, tests: int, alpha: float
) -> list[int]:
    """How many pass in each deal, from blocks of deals and p-values. Those above α can be left out."""
    blocks = [(np.zeros(0, int), np.zeros(0)), *found]
    # None passes unless its p is within α·k/tests, where k is its deal's number of candidates.
    for _ in range(_SIFTINGS):
        candidates = np.sum([np.bincount(deals, minlength=deal_count) for deals, _ in blocks], axis=0)
        limits = candidates * (1.001 * alpha / tests)
        blocks = [(deals[own := p <= limits.take(deals)], p[own]) for deals, p in blocks]
    deals, p = map(np.concatenate, zip(*blocks, strict=True))
    return [discoveries(p[deals == deal], tests, alpha) for deal in range(deal_count)]


def dealt_chi_squared(
    counts: sparse.csc_array, sample: Sample, deals: Array, tests: int, alpha: float, mapper: Mapper
) -> list[int]:
    if not len(deals):
        return []
    tokens = float(sample.lengths.sum())
    groupings = Groupings(
        deals, sample.group_count, np.int32 if tokens < 2**31 else np.int64, sample.label_sets
    )
    sizes = groupings.sizes(sample.lengths)
    deviations = np.sqrt(chi_squared_critical(alpha) * sizes * (tokens - sizes) / tokens)

    def test(block: sparse.csr_array) -> tuple[Array, Array]:
        table, totals = groupings.sums(block), segment_sums(block.data, block.indptr)
        distinct, alike = np.unique(totals, return_inverse=True)
        rate = distinct[:, None, None] / tokens
        # Only cells that pass uncorrected can count.
        limits = (rate * sizes + np.sqrt(rate * (1 - rate)) * deviations).astype(table.dtype)
        terms, dealt, groups = true_cells(table > limits.take(alike, axis=0))
        uses, size = table[terms, dealt, groups], sizes[dealt, groups]
        return dealt.astype(np.int16), chi_squared_test(
            Counts.of(uses, totals[terms] - uses, size, tokens - size)
        )

    found = mapper(test, word_blocks(counts, sizes.size))
    return discoveries_by_deal(found, len(deals), tests, alpha)


def deals_of_chunks(units: Units, deals: Array, chunks: Chunks) -> Array:
    """Each chunk goes with the unit in which it starts, so the chunks and their ranks stay as they are."""
    copy_of, is_kept = chunks.corpus.first_near_copy[units.documents], units.rows != LEFT_OUT
    row_of_text = np.zeros(len(chunks.corpus.lengths), int)
    row_of_text[copy_of[is_kept]] = units.rows[is_kept]
    rows = np.where(is_kept, units.rows, row_of_text[copy_of])
    return deals[:, rows[np.searchsorted(units.starts, chunks.starts[:-1], side="right") - 1]]
