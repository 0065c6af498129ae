"""Do a system's probabilities mean what they say?"""

import numpy as np
from msgspec import Struct

from reportgen.model.predictions import Predictions
from reportgen.stats.answers import Answers
from reportgen.stats.metrics.auc import are_probabilities, second_of_two
from reportgen.stats.metrics.base import Score
from reportgen.stats.metrics.means import Mean
from reportgen.support.arrays import Array

BINS = 10


class Calibration(Struct, frozen=True, kw_only=True):
    brier: Score
    """The mean squared error of the probabilities (Brier 1950). Lower is better."""
    items: Array
    """For each tenth of the range of probabilities that has any, how many a run gives."""
    claimed: Array
    observed: Array


def calibration(answers: Answers, alpha: float) -> Calibration | None:
    """None unless the system gives probabilities.

    With two classes they are the second's, with more the answer's, and with sets of labels every label's.
    """
    items, scores = answers.items, answers.predictions.class_scores
    if scores is None or not are_probabilities(scores):
        return None
    gold = items.labels[items.gold]
    if items.label_sets is not None:
        claimed, is_true = np.nan_to_num(scores), items.label_sets
        errors = ((claimed - is_true) ** 2).mean(axis=2)
    elif (np.nansum(scores, axis=2) > 1.05).any():
        return None
    elif scores.shape[2] == 2:
        claimed, is_true = second_of_two(scores), gold == 1
        errors = (claimed - is_true) ** 2
    else:
        scores = np.nan_to_num(scores)
        claimed, is_true = scores.max(axis=2), scores.argmax(axis=2) == gold
        errors = ((scores - (gold[:, None] == np.arange(scores.shape[2]))) ** 2).sum(axis=2)
    bins = np.minimum(claimed * BINS, BINS - 1).astype(int).ravel()
    counts = np.bincount(bins)
    claims, truths = (
        np.bincount(bins, each.ravel())[counts > 0] / counts[counts > 0]
        for each in np.broadcast_arrays(claimed, is_true)
    )
    losses = Answers(items, Predictions(name="", runs=answers.predictions.runs, scores=errors))
    return Calibration(
        brier=Mean().score(losses, alpha),
        items=counts[counts > 0] / len(errors),
        claimed=claims,
        observed=truths,
    )
