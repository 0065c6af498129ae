"""Each group's text in consecutive chunks with a short last one, as Mann-Whitney's test takes it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct, field
from scipy import sparse

from reportgen.analyses.verdict.units import CHUNK_TOKENS
from reportgen.counting.corpus import Corpus
from reportgen.model.design import Design
from reportgen.support.arrays import Array, batches, offsets_of
from reportgen.support.workers import Workers

BINS = 40
CELLS_AT_ONCE, SHARE_AT_ONCE = 2**26, 2 / 3
"""So many counts are held at once, or this share of those of the corpus if that is more."""


class Chunks(Struct, frozen=True, kw_only=True):
    starts: Array
    groups: Array
    corpus: Corpus
    workers: Workers
    _kept: list[tuple[Array, sparse.csc_array]] = field(default_factory=list)

    @classmethod
    def of(cls, design: Design, corpus: Corpus, workers: Workers) -> "Chunks":
        bounds = corpus.starts[design.group_offsets]
        each = [np.arange(start, stop, CHUNK_TOKENS) for start, stop in pairwise(bounds)]
        starts, groups = (
            np.concatenate([*each, bounds[-1:]]),
            np.arange(len(each)).repeat(list(map(len, each))),
        )
        return cls(starts=starts, groups=groups, corpus=corpus, workers=workers)

    def _count(self, terms: Array) -> sparse.csc_array:
        return self.corpus.stream.count_by_term(self.starts, self.workers, terms, self.corpus.totals[terms])

    def count_in_parts(self, terms: Array) -> Iterator[sparse.csc_array]:
        """Chunks × these sorted terms, a range of them at a time."""
        cells = offsets_of(np.minimum(self.corpus.totals[terms], len(self.groups)))
        parts = list(batches(cells, max(CELLS_AT_ONCE, int(SHARE_AT_ONCE * self.corpus.matrix.nnz))))
        if len(parts) > 1:
            yield from (self._count(terms[first:last]) for first, last in parts)
        else:
            self._kept.append((terms, self._count(terms)))
            yield self._kept[0][1]

    def count(self, terms: Array) -> sparse.csc_array:
        """Chunks × some of those terms. If all were counted at once, that serves here, and is then let go."""
        if not self._kept:
            return self._count(terms)
        every, counts = self._kept.pop()
        return counts[:, every.searchsorted(terms)]

    def stretches(self, chosen: Array) -> sparse.csr_array:
        """Up to BINS equal stretches of the chosen chunks × all chunks: it turns counts into rates per token.

        Equal in tokens, not in chunks, so that a short last chunk does not look like a fall in use.
        """
        chunks = np.flatnonzero(chosen)
        sizes = np.diff(self.starts)[chunks]
        ends, tokens = np.cumsum(sizes), sizes.sum()
        bins = min(BINS, max(tokens // CHUNK_TOKENS, min(tokens, 1)))
        edges = np.linspace(0, tokens, bins + 1)
        cuts = np.union1d(edges, ends)
        chunk, stretch = np.searchsorted(ends, cuts[1:]), np.searchsorted(edges[1:], cuts[1:])
        shares = np.diff(cuts) / sizes[chunk] * bins / max(tokens, 1)
        return sparse.csr_array((shares, (stretch, chunks[chunk])), (bins, len(chosen)))
