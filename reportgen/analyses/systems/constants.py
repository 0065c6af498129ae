"""Answers that ignore the item: the majority baseline, and the best such answer in hindsight."""

import numpy as np
from msgspec import Struct

from reportgen.analyses.systems.evaluation import MAJORITY, Evaluation, Family, corrected_pairs
from reportgen.model.design import Design
from reportgen.model.predictions import Predictions
from reportgen.stats.answers import Answers
from reportgen.support.arrays import Array

MOST_IN_A_SET = 5


class Constant(Struct, frozen=True, kw_only=True):
    labels: list[str]
    value: float
    beaten_by: frozenset[str]


def commonest(design: Design, documents: Array) -> Array:
    """The commonest label, or set of labels, among these documents."""
    if design.label_sets is None:
        return np.bincount(design.groups[documents]).argmax(axis=0, keepdims=True)
    sets, counts = np.unique(np.packbits(design.label_sets[documents], axis=1), axis=0, return_counts=True)
    return np.flatnonzero(np.unpackbits(sets[counts.argmax()]))


def always(labels: Array, design: Design, count: int) -> Predictions:
    shape = (1, count, len(design.labels))
    chosen = np.isin(np.arange(shape[2]), labels)
    return Predictions(
        name=MAJORITY,
        runs=np.full((1, count), labels[0] if len(labels) else -1),
        label_sets=None if design.label_sets is None else np.broadcast_to(chosen, shape),
        class_scores=np.broadcast_to(chosen.astype(float), shape),
    )


def better_constant(evaluation: Evaluation, design: Design, members: Array) -> Constant | None:
    """A constant answer that outscores the majority baseline here, if there is one.

    The training split's commonest label need not be this split's, nor the best answer under every metric.
    """
    ranking, items = evaluation.main, evaluation.items
    metric, majority, places = ranking.metric, ranking.scores[MAJORITY], ranking.metric.places(items)
    by_size = items.labels[places[np.argsort(-items.support[places], kind="stable")]]
    candidates = [commonest(design, members), by_size[:1]]
    if design.label_sets is not None:
        candidates += [by_size, *(by_size[:size] for size in range(2, MOST_IN_A_SET + 1))]
    answers = [Answers(items, always(labels, design, len(items))) for labels in candidates]
    scores = [metric.score(each, majority.alpha, majority.seed) for each in answers]
    best = max(range(len(scores)), key=lambda place: scores[place].value)
    if not scores[best].value > majority.value + 1e-12:
        return None
    names = [(name, MAJORITY) for name in ranking.contenders]
    pairs = corrected_pairs(ranking.scores | {MAJORITY: scores[best]}, names, lambda *_: Family.BASELINES)
    return Constant(
        labels=[design.labels[each] for each in candidates[best]],
        value=scores[best].value,
        beaten_by=frozenset(pair.system for pair in pairs.values() if pair.differs and pair.gain > 0),
    )
