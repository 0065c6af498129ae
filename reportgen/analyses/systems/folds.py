"""Cross-validation: each fold's scores, and the test of the methods behind the fitted models."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from reportgen.analyses.systems.evaluation import Ranking
from reportgen.stats.answers import Answers
from reportgen.stats.corrections import holm
from reportgen.stats.folds import corrected_p
from reportgen.stats.metrics.base import Score
from reportgen.support.arrays import Array, encode, first_equal

MOST_FOLDS = 100


class Folds(Struct, frozen=True, kw_only=True):
    count: int
    scores: dict[str, list[dict[int, float]]]
    """For each system that can be scored in every fold, each run's score by fold."""
    p: dict[tuple[str, str], tuple[float, float]]
    """For each pair with the same folds, the corrected t test's p before and after Holm's correction."""


def _by_fold(score: Score, folds: Array) -> list[dict[int, float]] | None:
    """A system with one run, such as a baseline, is scored on each repeat's folds."""
    answers, found = score.answers, list[dict[int, float]]()
    for run, numbers in enumerate(folds):
        found.append({})
        if len(order := np.sort(np.unique(numbers, return_index=True)[1])) > MOST_FOLDS:
            return None
        for fold in numbers[order].tolist():
            part = Answers(answers.items.select(numbers == fold), answers.predictions.select(numbers == fold))
            if not score.metric.applies(part):
                return None
            found[run][fold] = float(score.metric.by_run(part)[min(run, len(answers.runs) - 1)])
    return found


def cross_validation(ranking: Ranking) -> Folds | None:
    """None unless some system's answers come from two folds or more."""
    given = {name: each.answers.predictions.folds for name, each in ranking.scores.items()}
    first = next((each for each in given.values() if each is not None), None)
    if first is None or (count := len(np.unique(first[0]))) < 2:
        return None
    folds = {name: first if each is None else each for name, each in given.items()}
    usable = (name for name in folds if len(ranking.scores[name].by_run) in (1, len(folds[name])))
    scores = {name: found for name in usable if (found := _by_fold(ranking.scores[name], folds[name]))}
    # Folds are the same if they hold the same items, whatever their numbers.
    layouts = [np.array(list(map(first_equal, folds[name]))).tobytes() for name in scores]
    layout = dict(zip(scores, encode(layouts)[0], strict=True))
    flat = {
        name: np.array([value for run in runs for value in run.values()]) for name, runs in scores.items()
    }
    families = defaultdict(list)
    for (system, other), pair in ranking.pairs.items():
        if system in layout and layout[system] == layout.get(other) and len(scores[system][0]) > 1:
            families[pair.family].append((system, other))
    tests: dict[tuple[str, str], tuple[float, float]] = {}
    for members in families.values():
        p = np.array([corrected_p(flat[one] - flat[other], len(scores[one][0])) for one, other in members])
        tests |= dict(zip(members, zip(p.tolist(), holm(p).tolist(), strict=True), strict=True))
    return Folds(count=count, scores=scores, p=tests)
