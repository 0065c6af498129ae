"""Each system's classes, worst first, and what each is mistaken for."""

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.analyses.errors.outcomes import Outcomes
from reportgen.analyses.systems.tables import class_rows
from reportgen.support.arrays import Array


class Mistake(Struct, frozen=True):
    label: str
    said: str | None
    """None for an answer that is no label or, with sets of labels, for nothing in its place."""
    items: float


class ClassScore(Struct, frozen=True, kw_only=True):
    label: str
    items: int
    precision: float | None
    recall: float
    f1: float
    mistakes: list[Mistake]
    """Commonest first."""


def _confused_sets(gold: Array, said: Array) -> sparse.csr_array:
    """A label that is missed is mistaken for each label that was wrongly given to that item."""
    extra = said & ~gold
    extra = np.column_stack([extra, ~extra.any(axis=1)])
    return sparse.csr_array(gold & ~said, dtype=float).T @ sparse.csr_array(extra, dtype=float)


def mistakes(outcomes: Outcomes, system: str) -> list[Mistake]:
    """Commonest first. Counts are means over the runs."""
    design, members = outcomes.study.design, outcomes.split.members
    answers, count = outcomes.evaluation.answers[system], len(design.labels)
    predictions = answers.predictions
    if design.label_sets is not None:
        matrix = sparse.coo_array(
            sum(_confused_sets(design.label_sets[members], run) for run in answers.label_sets)
        )
    else:
        gold, said = np.broadcast_arrays(design.groups[members], predictions.runs.astype(int) % (count + 1))
        wrong = gold != said
        matrix = sparse.coo_array((np.ones(wrong.sum()), (gold[wrong], said[wrong])), (count, count + 1))
    matrix.sum_duplicates()
    names, order = [*design.labels, None], np.argsort(-matrix.data, kind="stable")
    return [
        Mistake(design.labels[label], names[answer], items / len(predictions.runs))
        for label, answer, items in zip(
            *(each[order].tolist() for each in (matrix.row, matrix.col, matrix.data)), strict=True
        )
    ]


def worst_first(outcomes: Outcomes, system: str) -> list[ClassScore]:
    """By F1. Of classes that are equally bad, the largest is first."""
    by_label: dict[str, list[Mistake]] = {}
    for mistake in mistakes(outcomes, system):
        by_label.setdefault(mistake.label, []).append(mistake)
    scores = [
        ClassScore(**row, mistakes=by_label.get(row["label"], []))
        for row in class_rows(outcomes.evaluation.answers[system], outcomes.study.design.labels)
    ]
    return sorted(scores, key=lambda each: (round(each.f1, 12), -each.items))
