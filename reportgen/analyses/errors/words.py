"""The keyword test on the items that a system fails against the others, within each gold label."""

import numpy as np
from msgspec import Struct

from reportgen.analyses.base import Context
from reportgen.analyses.errors.outcomes import Outcomes
from reportgen.analyses.verdict.terms import testable_terms
from reportgen.analyses.verdict.units import gather_units
from reportgen.counting.corpus import Corpus
from reportgen.model.design import EXCLUDED, Design
from reportgen.model.variables import Variable
from reportgen.support.arrays import Array, ratio

FAILED, PASSED = range(2)
MOST_SYSTEMS = 10
MOST_TOKENS = 2_000_000
"""Systems after the first are tested only while the split's tokens, times the systems, are fewer."""


class ErrorWord(Struct, frozen=True, kw_only=True):
    term: str
    items: int
    """Those that have the word."""
    failed: float
    """The share of them that the system fails."""
    expected: float
    """The share that it fails of all items, with the gold labels mixed as in these."""
    effect: float
    """log₂ of the word's rate in failed items over its rate in the others."""
    p: float
    q: float


def _strata(outcomes: Outcomes) -> Array:
    items = outcomes.evaluation.items
    if items.label_sets is None:
        return items.gold
    return np.unique(np.packbits(items.label_sets, axis=1), axis=0, return_inverse=True)[1]


def _words(
    context: Context, corpus: Corpus, outcomes: Outcomes, fails: Array, terms: Array
) -> list[ErrorWord]:
    study, members, strata = context.study, outcomes.split.members, _strata(outcomes)
    failure_rates = ratio(np.bincount(strata, fails), np.bincount(strata))
    if not len(terms) or np.isin(failure_rates, (0, 1)).all():
        return []
    groups, codes = np.full(len(study.documents), EXCLUDED), np.zeros(len(study.documents), int)
    groups[members], codes[members] = np.where(fails, FAILED, PASSED), strata
    design = Design(
        labels=["failed", "passed"],
        groups=groups,
        # One unit for the whole split gives nothing to vary over, here as in the scores.
        units=None if outcomes.evaluation.items.clusters is None else study.design.units,
        strata=Variable(name="gold", codes=codes, values=list(map(str, range(len(failure_rates))))),
    )
    units = gather_units(corpus, design, seed=study.settings.seed, cut_lone_texts=False)
    if not all(units.per_group):
        return []
    found = units.judge(corpus, terms, study.settings.alpha, context.workers)
    places, cells = np.flatnonzero(found.is_keyword & (found.cells.groups == FAILED)), found.cells
    if not len(places):
        return []
    keywords = terms[cells.columns[places]]
    has_word = (corpus.matrix[members][:, keywords] > 0).T.astype(float)
    items, failed, expected = (has_word @ np.stack([np.ones(len(fails)), fails, failure_rates[strata]], 1)).T
    return [
        ErrorWord(
            term=term,
            items=int(items[n]),
            failed=float(failed[n] / items[n]),
            expected=float(expected[n] / items[n]),
            effect=float(cells.effect[place]),
            p=float(cells.p[place]),
            q=float(found.q[place]),
        )
        for n, (term, place) in enumerate(zip(corpus.shown(keywords), places, strict=True))
    ]


def error_words(context: Context, outcomes: Outcomes) -> dict[str, list[ErrorWord]]:
    """Clearest first, for the leading system and as many of the user's others as are quick to test."""
    if (corpus := context.corpus) is None:
        return {}
    is_member = np.zeros(len(corpus.lengths), bool)
    is_member[outcomes.split.members] = True
    terms = testable_terms(context.study, corpus, corpus.term_totals(is_member))
    count = np.clip(MOST_TOKENS // max(corpus.lengths[is_member].sum(), 1), 1, MOST_SYSTEMS)
    return {
        each: _words(context, corpus, outcomes, outcomes.fails(each), terms) for each in outcomes.own[:count]
    }
