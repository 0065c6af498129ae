"""Scores on each slice, where the leading system is weak, and where the ranking changes."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.analyses.errors.outcomes import Outcomes
from reportgen.analyses.errors.slicing import Slicing
from reportgen.stats.corrections import holm
from reportgen.stats.metrics.base import Metric, Pairs, Score
from reportgen.stats.proportions import Interval
from reportgen.stats.slices import shortfall_p
from reportgen.support.arrays import Array

SMALL_ITEMS, SMALL_CLUSTERS = 30, 10
"""A slice with fewer is marked as small."""
FEWEST_ITEMS, FEWEST_CLUSTERS = 10, 5
"""A slice with fewer is not tested."""
TOP_SYSTEMS = 6
"""These are compared with each other on every slice, and the others with the leading system alone."""
MOST_RESAMPLED = 20
"""Further systems get no interval on a slice under the study's own metric, since each takes a bootstrap."""


class Estimate(NamedTuple):
    value: float
    interval: Interval | None


class Reversal(Struct, frozen=True, kw_only=True):
    """`system` beats `other` on a slice, though it is not ahead over all the items."""

    system: str
    other: str
    metric: Metric
    gain: float
    p_holm: float


class Slice(Struct, kw_only=True):
    slicing: Slicing
    value: str
    items: int
    is_small: bool
    is_tested: bool
    scores: dict[str, dict[str, Estimate]]
    """By metric, then by system. The study's own metric is last, where the slice has it."""
    only_class: int | None
    """The gold label that all its items have, as the study numbers it, if it is large enough to be tested."""
    elsewhere: float | None
    """The leading system's mean over the other items."""
    p_holm: float | None = None
    is_weak: bool = False
    reversals: list[Reversal] = field(default_factory=list)


def _has_size(members: Array, clusters: Array | None, items: int, units: int) -> bool:
    return len(members) >= items and (clusters is None or len(np.unique(clusters[members])) >= units)


def _rivals(outcomes: Outcomes) -> list[tuple[str, str]]:
    """The baselines join only a lone system, so that they never weaken a comparison of the user's."""
    systems = outcomes.own if len(outcomes.own) > 1 else outcomes.systems
    return [
        *combinations(systems[:TOP_SYSTEMS], 2),
        *((outcomes.lead, each) for each in systems[TOP_SYSTEMS:]),
    ]


def _reversed(
    scores: dict[str, Score], overall: dict[str, float], rivals: list[tuple[str, str]], family: int
) -> list[Reversal]:
    """Each pair that has changed places, with its p not yet corrected."""
    pairs = [
        (winner, loser)
        for pair in rivals
        for winner, loser in (pair, pair[::-1])
        if overall[winner] <= overall[loser] and scores[winner].value > scores[loser].value
    ]
    if not pairs:
        return []
    metric = next(iter(scores.values())).metric
    tested = Pairs([(scores[winner], scores[loser]) for winner, loser in pairs], family)
    return [
        Reversal(system=winner, other=loser, metric=metric, gain=gain, p_holm=p)
        for (winner, loser), gain, p in zip(
            pairs, tested.gain.tolist(), metric.p(tested).tolist(), strict=True
        )
    ]


def _scores(outcomes: Outcomes, members: Array, is_tested: bool) -> dict[str, dict[str, Score]]:
    settings, answers = outcomes.study.settings, outcomes.evaluation.select(members)
    if not is_tested:  # on so few items, the majority baseline's score would give their gold labels away
        answers = {name: answers[name] for name in outcomes.systems}
    main, metrics = outcomes.ranking.metric, {outcomes.item_metric.key: outcomes.item_metric}
    # F1 and the like say little of a few items, or of items that all have one label.
    if (
        is_tested
        and len(answers[outcomes.lead].items.labels) > 1
        and all(map(main.applies, answers.values()))
    ):
        metrics[main.key] = main
    return {
        key: {name: metric.score(each, settings.alpha, settings.seed) for name, each in answers.items()}
        for key, metric in metrics.items()
    }


def _estimates(outcomes: Outcomes, scores: dict[str, dict[str, Score]]) -> dict[str, dict[str, Estimate]]:
    skipped = set(outcomes.systems[MOST_RESAMPLED:])
    return {
        key: {
            name: Estimate(
                score.value,
                score.interval if key == outcomes.item_metric.key or name not in skipped else None,
            )
            for name, score in each.items()
        }
        for key, each in scores.items()
    }


def _only_class(outcomes: Outcomes, members: Array) -> int | None:
    items = outcomes.evaluation.items
    if not outcomes.has_classes or items.label_sets is not None or len(items.labels) < 2:
        return None
    first, *others = np.unique(items.gold[members])
    return None if others else int(items.labels[first])


def _corrected(p: list[float], tests: int) -> list[float]:
    return holm(np.r_[p, np.ones(max(tests - len(p), 0))])[: len(p)].tolist()


def score_slices(outcomes: Outcomes, slicings: list[Slicing]) -> list[Slice]:
    """Both kinds of claim point one way but take a two-sided p, so that together they keep to alpha."""
    alpha, clusters = outcomes.study.settings.alpha, outcomes.evaluation.items.clusters
    lead, rivals = outcomes.by_run(outcomes.lead), _rivals(outcomes)
    overall = {
        outcomes.item_metric.key: {name: float(outcomes.by_item(name).mean()) for name in outcomes.systems},
        outcomes.ranking.metric.key: {name: each.value for name, each in outcomes.ranking.scores.items()},
    }
    family = len(rivals) * sum(len(each.slices) for each in slicings)
    slices, shortfalls, changes = [], [], []
    for slicing in slicings:
        for value, members in slicing.slices.items():
            inside = np.zeros(outcomes.count, bool)
            inside[members] = True
            sides = members, np.flatnonzero(~inside)
            is_tested = all(_has_size(each, clusters, FEWEST_ITEMS, FEWEST_CLUSTERS) for each in sides)
            scores = _scores(outcomes, members, is_tested)
            found = Slice(
                slicing=slicing,
                value=value,
                items=len(members),
                is_small=not _has_size(members, clusters, SMALL_ITEMS, SMALL_CLUSTERS),
                is_tested=is_tested,
                scores=_estimates(outcomes, scores),
                only_class=_only_class(outcomes, members) if is_tested else None,
                elsewhere=None if inside.all() else float(lead[:, ~inside].mean()),
            )
            slices.append(found)
            if is_tested:
                shortfalls.append((found, shortfall_p(lead, inside, clusters)))
                *_, (key, deciding) = scores.items()
                changes += [(found, each) for each in _reversed(deciding, overall[key], rivals, family)]

    adjusted = _corrected([p for _, p in shortfalls], len(shortfalls))
    for (found, _), p in zip(shortfalls, adjusted, strict=True):
        found.p_holm, found.is_weak = p, p <= alpha
    adjusted = _corrected([each.p_holm for _, each in changes], len(shortfalls) * len(rivals))
    for (found, reversal), p in zip(changes, adjusted, strict=True):
        if p <= alpha:
            found.reversals.append(replace(reversal, p_holm=p))
    return slices
