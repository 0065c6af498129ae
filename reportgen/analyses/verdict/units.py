"""The independent observations of a study: authors, documents, or chunks of a group's only text."""

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.analyses.verdict.copies import without_copies
from reportgen.counting.corpus import Corpus
from reportgen.model.design import EXCLUDED, Design
from reportgen.stats.verdict_test.judging import Verdicts, judge
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, ranges
from reportgen.support.matrices import gather_rows
from reportgen.support.workers import Mapper, Workers

CHUNK_TOKENS = 500
LEFT_OUT = -1


class Units(Struct, frozen=True, kw_only=True):
    """The stream is cut into stretches, which are documents or chunks, and each goes to a row of `sample`."""

    sample: Sample
    starts: Array
    """Where each stretch starts in the stream, and where the last one ends."""
    documents: Array
    """Each stretch's document."""
    rows: Array
    """Each stretch's row. LEFT_OUT if it is excluded, empty, or a copy of another."""
    chunked: Array
    """For each group, whether its one text is cut into chunks."""
    copies: int
    """How many documents were left out as copies."""

    @property
    def per_group(self) -> list[int]:
        """How many different units each group has."""
        sample = self.sample
        return [len(np.unique(sample.units[sample.inside(group)])) for group in range(sample.group_count)]

    @property
    def total(self) -> int:
        return len(self.sample.rows_of_unit)

    @property
    def shared(self) -> int:
        """How many units have texts with different labels."""
        pairs = np.unique(self.sample.labels.astype(np.int64) * self.total + self.sample.units)
        return int((np.bincount(pairs % max(self.total, 1)) > 1).sum())

    def gather(
        self, by_stretch: sparse.csr_array, columns: Array | None = None, mapper: Mapper = map
    ) -> sparse.csc_array:
        """Rows × columns, from any counts over the stretches."""
        return gather_rows(by_stretch, self.rows, len(self.sample.lengths), columns, mapper)

    def count(self, corpus: Corpus, terms: Array, workers: Workers) -> sparse.csc_array:
        """Rows × these terms of the corpus."""
        by_stretch = corpus.stream.count(self.starts, workers) if self.chunked.any() else corpus.matrix
        return self.gather(by_stretch, terms, workers.in_threads)

    def judge(
        self, corpus: Corpus, terms: Array, alpha: float, workers: Workers, listed: Array | None = None
    ) -> Verdicts:
        """The verdict test of these terms, with no placebo check."""
        counts = self.count(corpus, terms, workers)
        return judge(counts, self.sample, alpha=alpha, listed=listed, mapper=workers.in_threads)


def gather_units(corpus: Corpus, design: Design, *, seed: int, cut_lone_texts: bool = True) -> Units:
    """The units of any design over the corpus's documents, in any order, with any of them EXCLUDED."""
    lengths, group_count = corpus.lengths, len(design.labels)
    labels, label_sets = design.groups, None
    if design.label_sets is not None:
        packed, labels = np.unique(np.packbits(design.label_sets, axis=1), axis=0, return_inverse=True)
        label_sets = np.unpackbits(packed, axis=1, count=group_count).astype(bool)
    owners = np.arange(len(lengths)) if design.units is None else design.units
    strata = np.zeros(len(lengths), int) if design.strata is None else design.strata.codes

    present = np.flatnonzero((design.groups != EXCLUDED) & (lengths > 0))
    is_lone = np.zeros(len(lengths), bool)
    if cut_lone_texts and label_sets is None:
        is_lone[present] = (np.bincount(labels[present])[labels[present]] == 1) & (
            lengths[present] > CHUNK_TOKENS
        )
    whole, is_kept = present[~is_lone[present]], is_lone.copy()
    chosen, owners = without_copies(corpus, whole, owners, labels, strata, seed)
    is_kept[chosen] = True

    pieces = np.where(is_lone, -(-lengths // CHUNK_TOKENS), 1)
    documents = np.repeat(np.arange(len(lengths)), pieces)
    starts = corpus.starts[documents] + CHUNK_TOKENS * ranges(np.zeros(len(pieces), int), pieces)
    starts = np.append(starts, corpus.starts[-1])
    kept = np.flatnonzero(is_kept[documents])
    source = documents[kept]
    units = np.unique(np.where(is_lone[source], -1 - kept, owners[source]), return_inverse=True)[1]
    keys = np.unique(strata[source].astype(np.int64) * len(kept) + units, return_inverse=True)[1]
    _, first, row_of = np.unique(
        labels[source].astype(np.int64) * len(kept) + keys, return_index=True, return_inverse=True
    )
    sizes = np.bincount(row_of, np.diff(starts)[kept]).astype(np.int64)
    order = np.lexsort((sizes, strata[source[first]]))  # the test's own order, which saves it a copy
    first, rows = first[order], np.full(len(documents), LEFT_OUT)
    rows[kept] = np.argsort(order)[row_of]
    return Units(
        sample=Sample(
            lengths=sizes[order],
            labels=labels[source[first]],
            group_count=group_count,
            units=units[first],
            strata=strata[source[first]],
            label_sets=label_sets,
        ),
        starts=starts,
        documents=documents,
        rows=rows,
        chunked=np.bincount(design.groups[is_lone], minlength=group_count) > 0,
        copies=len(present) - int(is_kept.sum()),
    )
