"""Systems across data sets: their averages, and the test of their differences."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct

from reportgen.analyses.leaderboard.summary import Summary
from reportgen.stats.corrections import holm
from reportgen.support.arrays import Array

ENOUGH_SETS = 5
_PLACES = 12
"""Scores that agree to this many decimals are equal."""


def _midranks(values: Array) -> Array:
    _, places, counts = np.unique(values.round(_PLACES), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


def signed_rank_p(gains: Array) -> float:
    """Wilcoxon's (1945) two-sided p. It is exact, with ties too; gains of zero are dropped.

    >>> signed_rank_p(np.array([1.0, 2, 3, 4, 5]))
    0.0625
    """
    gains = gains[gains.round(_PLACES) != 0]
    doubled = np.rint(2 * _midranks(np.abs(gains))).astype(int)
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled.tolist():
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled[gains > 0].sum(), doubled[gains < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


class Contest(Struct, frozen=True, kw_only=True):
    """Two systems, on the data sets that both were run on. `system` stands higher in the table."""

    system: str
    other: str
    sets: int
    wins: int
    losses: int
    p: float
    p_holm: float
    winner: str | None


class Board(Struct, frozen=True, kw_only=True):
    sets: list[Summary]
    systems: list[str]
    """Those with an average come first, best first."""
    is_averaged: bool
    """If not, the sets' scales differ, and `overall` is the mean rank."""
    overall: dict[str, float]
    """For the systems that were run on every set."""
    leaders: list[str]
    contests: list[Contest]
    alpha: float

    def tied_on(self, system: str) -> int:
        return sum(system in each.entries and each.entries[system].is_tied for each in self.sets)

    @property
    def could_differ(self) -> bool:
        """Whether winning on every set would pass the corrected test."""
        return any(len(self.contests) * 2 ** (1 - each.sets) <= self.alpha for each in self.contests)


def _contests(sets: Sequence[Summary], systems: Sequence[str], by_size: bool, alpha: float) -> list[Contest]:
    gains = {}
    for pair in combinations(systems, 2):
        shared = [each.entries for each in sets if each.entries.keys() >= set(pair)]
        if len(shared) >= ENOUGH_SETS:
            own = np.array([each[pair[0]].score - each[pair[1]].score for each in shared]).round(_PLACES)
            gains[pair] = own if by_size else np.sign(own)  # equal sizes make it the sign test
    p = np.array([signed_rank_p(each) for each in gains.values()])
    return [
        Contest(
            system=system,
            other=other,
            sets=len(own),
            wins=int((own > 0).sum()),
            losses=int((own < 0).sum()),
            p=alone,
            p_holm=adjusted,
            winner=None if adjusted > alpha else system if np.sign(own) @ _midranks(abs(own)) > 0 else other,
        )
        for ((system, other), own), alone, adjusted in zip(
            gains.items(), p.tolist(), holm(p).tolist(), strict=True
        )
    ]


def rank(summaries: Sequence[Summary]) -> Board | None:
    """The board of the studies that share a system with another, if there are any."""
    first = {each.source: each for each in reversed(summaries)}
    distinct = [each for each in summaries if first[each.source] is each]
    uses = Counter(name for each in distinct for name in each.entries)
    sets = [each for each in distinct if any(uses[name] > 1 for name in each.entries)]
    if not sets:
        return None
    names = sorted({name for each in sets for name in each.entries})
    complete = [name for name in names if all(name in each.entries for each in sets)]
    scores = np.array([[each.entries[name].score for name in complete] for each in sets])
    is_averaged = all(each.is_bounded for each in sets)
    means = (scores if is_averaged else np.array([_midranks(-each) for each in scores])).mean(axis=0)
    overall = dict(zip(complete, means.tolist(), strict=True))
    place = {name: round(-value if is_averaged else value, _PLACES) for name, value in overall.items()}
    systems = sorted(names, key=lambda name: (name not in place, place.get(name, -uses[name])))
    alpha = min(each.alpha for each in sets)
    return Board(
        sets=sets,
        systems=systems,
        is_averaged=is_averaged,
        overall=overall,
        leaders=[name for name in systems if name in place and place[name] == min(place.values())],
        contests=_contests(sets, systems, is_averaged, alpha),
        alpha=alpha,
    )
