"""Mann-Whitney's test of every term, on the real groups and on the placebo check's deals."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from reportgen.analyses.keywords.placebo import discoveries_by_deal
from reportgen.stats.groupings import Groupings
from reportgen.stats.keyness import chi_squared_critical
from reportgen.stats.mann_whitney import ChunkRanks
from reportgen.support.arrays import Array, true_cells
from reportgen.support.matrices import word_blocks
from reportgen.support.workers import Workers


def mann_whitney(
    counts: Iterator[sparse.csc_array],
    labellings: Array,
    group_count: int,
    tests: int,
    alpha: float,
    workers: Workers,
) -> tuple[Array, list[int]]:
    """p as terms × groups, and how many words each deal reports.

    `counts` gives chunks × terms, some terms at a time. The first labelling is real, and the rest are deals.
    """
    groupings, chunk_count = Groupings(labellings, group_count, float), labellings.shape[1]
    sizes = groupings.sizes(np.ones(chunk_count))
    # Cells well short of the critical z are skipped; the margin is for the exact test on few chunks.
    least_excess = max(np.sqrt(chi_squared_critical(alpha)) - 0.6, 0) * np.sqrt(sizes * (chunk_count - sizes))

    def test(block: sparse.csr_array) -> tuple[Array, Array, Array]:
        ranks = ChunkRanks(block)
        excess = ranks.excess(groupings, sizes)
        terms, groups = np.indices(excess[:, 0].shape).reshape(2, -1)
        real = ranks.p(excess[:, 0].ravel(), sizes[0, groups], terms).reshape(-1, group_count)
        terms, dealt, groups = true_cells(excess[:, 1:] > ranks.spread[:, None, None] * least_excess[1:])
        p = ranks.p(excess[terms, dealt + 1, groups], sizes[dealt + 1, groups], terms)
        is_small = p <= alpha
        return real, dealt.compress(is_small).astype(np.int16), p.compress(is_small)

    found: list[tuple[Array, Array, Array]] = []
    for some in counts:
        found += workers.in_threads(test, word_blocks(some, sizes.size))
        del some  # before the next is counted
    by_chance = discoveries_by_deal((each[1:] for each in found), len(labellings) - 1, tests, alpha)
    return np.concatenate([each[0] for each in found]), by_chance
