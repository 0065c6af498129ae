"""Each node's strongest collocates in each group."""

import unicodedata
from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec import Struct

from reportgen.analyses.collocates.windows import OUTSIDE, Windows
from reportgen.analyses.planned.sides import Sides
from reportgen.analyses.verdict.units import Units
from reportgen.counting.corpus import Corpus
from reportgen.stats.association import log_dice
from reportgen.support.arrays import Array, run_lengths

FEWEST_PAIRS = 3
MOST_COLLOCATES = 50


class Collocate(Struct, frozen=True, kw_only=True):
    word: str
    count: int
    """How often it stands in the window of a use of the node."""
    log_dice: float
    units: int
    uses: int
    """Its own uses in the group."""
    expected: float
    """The count that chance would give, were the group's words spread evenly."""


class Company(Struct, frozen=True, kw_only=True):
    """One node in one group."""

    node: int
    group: int
    uses: int
    collocates: list[Collocate]
    """Strongest first."""


def _is_listed(corpus: Corpus, term: int) -> bool:
    is_punctuation = all(unicodedata.category(each)[0] == "P" or each == "`" for each in corpus.words[term])
    return not is_punctuation and not corpus.is_private[term]


def _strongest(
    corpus: Corpus, around: Array, owners: Array, totals: Array, is_barred: Array
) -> list[Collocate]:
    terms, counts = run_lengths(np.sort(around, axis=None))
    is_kept = (counts >= FEWEST_PAIRS) & ~is_barred[terms]
    terms, counts = terms[is_kept], counts[is_kept]
    scores = log_dice(counts, len(around), totals[terms])
    ranked = np.lexsort((terms, -counts, -scores)).tolist()
    best = list(islice((row for row in ranked if _is_listed(corpus, int(terms[row]))), MOST_COLLOCATES))
    if not best:
        return []
    rank_of = np.full(len(is_barred), -1, np.int8)
    rank_of[terms[best]] = np.arange(len(best))
    ranks = rank_of.take(around)
    distinct, owners = np.unique(owners, return_inverse=True)
    reach = np.count_nonzero(around != OUTSIDE) / totals[: corpus.word_count].sum()
    is_used = np.zeros((len(distinct), len(best) + 1), bool)
    is_used[owners[:, None], ranks] = True
    return [
        Collocate(
            word=word,
            count=int(counts[row]),
            log_dice=float(scores[row]),
            units=units,
            uses=int(totals[terms[row]]),
            expected=float(reach * totals[terms[row]]),
        )
        for word, row, units in zip(
            corpus.shown(terms[best]), best, is_used.sum(axis=0).tolist(), strict=False
        )
    ]


def companies(
    corpus: Corpus, sides: Sides, units: Units, windows: Windows, is_stop: Array
) -> Iterator[Company]:
    """Group by group, for each node that the group uses."""
    stretches = np.searchsorted(units.starts, windows.starts, side="right") - 1
    owners, documents = sides.owners(units, corpus)[stretches], units.documents[stretches]
    by_node = np.argsort(windows.nodes, kind="stable")
    for group in range(len(sides.names)):
        inside = sides.inside(group)
        rows = by_node[inside[documents[by_node]]]
        if not len(rows):
            continue
        totals = corpus.term_totals(inside)
        nodes, sizes = run_lengths(windows.nodes[rows])
        for node, own in zip(nodes.tolist(), np.split(rows, np.cumsum(sizes)), strict=False):
            is_barred = np.append(is_stop, True)
            is_barred[windows.own[own]] = is_barred[OUTSIDE] = True  # a word is no collocate of itself
            collocates = _strongest(corpus, windows.around[own], owners[own], totals, is_barred)
            yield Company(node=node, group=group, uses=len(own), collocates=collocates)
