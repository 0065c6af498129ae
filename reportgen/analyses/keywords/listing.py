"""Which rows of the result the page lists."""

from itertools import chain, zip_longest

import numpy as np
from msgspec import Struct

from reportgen.analyses.keywords.result import KeywordResult
from reportgen.stats.verdict_test.judging import Verdict
from reportgen.support.arrays import Array

FEWEST_LISTED = 10


class Listing(Struct, frozen=True, kw_only=True):
    """One group's rows."""

    ranked: range
    keywords: int
    top: list[int]
    """Its keywords, and where these are few, the words that came closest."""
    fallen: list[int]
    """Reported by χ², but not keywords."""
    by_chi2: list[int]
    by_mann_whitney: list[int]
    by_difference: list[int]

    @property
    def classic(self) -> list[int]:
        return in_turn([self.by_chi2, self.by_mann_whitney, self.by_difference])

    @property
    def rows(self) -> list[int]:
        return list(dict.fromkeys(self.top + self.fallen + self.classic))


def in_turn(lists: list[list[int]]) -> list[int]:
    """The first row of each list, then the second of each, and so on, each once.

    >>> in_turn([[1, 2, 3], [7, 1]])
    [1, 7, 2, 3]
    """
    return [row for row in dict.fromkeys(chain.from_iterable(zip_longest(*lists))) if row is not None]


def listing_of(result: KeywordResult, group: int) -> Listing:
    measures, group_count = result.measures, len(result.labels)
    leading, classic = (20, 10) if group_count <= 2 else (10, 5) if group_count <= 10 else (5, 3)
    ranked = range(*np.searchsorted(result.groups, [group, group + 1]))
    rows = np.arange(ranked.start, ranked.stop)

    def best(among: Array, scores: Array) -> list[int]:
        if len(scores) > classic:
            is_near = ~(scores < -np.partition(-scores, classic)[classic])
            among, scores = among[is_near], scores[is_near]
        return among[np.lexsort((-measures["chi2"][among], -scores))[:classic]].tolist()

    keywords = int(result.is_keyword[rows].sum())
    # A large difference that fell short says more than a word that is too rare to tell.
    is_doubted = measures["verdict"][rows[keywords:]] == Verdict.NOT_CONFIRMED
    closest = np.append(rows[:keywords], rows[keywords:][np.argsort(~is_doubted, kind="stable")])
    fell = rows[result.chi2_reported[rows] & ~result.is_keyword[rows]]
    return Listing(
        ranked=ranked,
        keywords=keywords,
        top=closest[: min(leading, max(keywords, FEWEST_LISTED))].tolist(),
        fallen=best(fell, measures["chi2"][fell]) if result.units else [],
        by_chi2=best(rows, measures["chi2"][rows]),
        by_mann_whitney=best(rows, -measures["mann_whitney_p"][rows])
        if result.units and result.chunks
        else [],
        by_difference=best(rows, measures["difference"][rows]),
    )
