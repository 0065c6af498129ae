"""Plain counts by group, with every copy of a text counted, as the classic tests take them."""

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.counting.corpus import Corpus
from reportgen.model.design import EXCLUDED, Design
from reportgen.stats.keyness import Counts
from reportgen.support.arrays import Array


class Tally(Struct, frozen=True, kw_only=True):
    table: Array
    """Groups × terms."""
    sizes: Array
    rest: Array
    """The same for whatever each group is compared with."""
    rest_sizes: Array

    @classmethod
    def against_rest(cls, table: Array, sizes: Array, totals: Array, tokens: float) -> "Tally":
        """`totals` and `tokens` are of all the texts: where groups overlap, the table's sums are not."""
        return cls(table=table, sizes=sizes, rest=totals - table, rest_sizes=tokens - sizes)

    @property
    def leads(self) -> Array:
        """Where a group uses a term more than the rest do."""
        return self.table * self.rest_sizes[:, None] > self.rest * self.sizes[:, None]

    def counts(self, groups: Array, terms: Array) -> Counts:
        cells = groups, terms
        return Counts.of(self.table[cells], self.rest[cells], self.sizes[groups], self.rest_sizes[groups])


def members_of(design: Design) -> sparse.csr_array:
    """Groups × documents."""
    if design.label_sets is not None:
        return sparse.csr_array(design.label_sets.T)
    rows = design.rows
    links = np.ones(len(rows), bool), (design.groups[rows], rows)
    return sparse.csr_array(links, (len(design.labels), len(design.groups)))


def compared_totals(design: Design, corpus: Corpus) -> Array:
    """Each term's uses in the documents that are not excluded."""
    is_compared = design.groups != EXCLUDED
    return corpus.totals if is_compared.all() else corpus.term_totals(is_compared)


def tally_groups(design: Design, corpus: Corpus, terms: Array) -> Tally:
    """Rare terms can outnumber these `terms` a hundredfold, so they go before the table is made dense."""
    members, lengths = members_of(design), corpus.lengths
    table = np.array([corpus.term_totals(inside.toarray())[terms] for inside in members], float)
    totals = table.sum(axis=0) if design.label_sets is None else corpus.totals[terms]
    sizes = members @ lengths.astype(float)
    return Tally.against_rest(table, sizes, totals, lengths[design.rows].sum())
