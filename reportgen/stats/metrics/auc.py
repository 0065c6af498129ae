"""The area under the ROC curve, with DeLong's variance and paired test (DeLong et al. 1988)."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from reportgen.stats.answers import Answers, Items
from reportgen.stats.metrics.base import Metric, Pairs, Score
from reportgen.stats.proportions import Interval, wilson
from reportgen.support.arrays import Array

FEWEST_PER_SIDE = 10


def are_probabilities(scores: Array) -> bool:
    return not ((scores < 0) | (scores > 1.01)).any()


def second_of_two(scores: Array) -> Array:
    """One score for two classes, which rises with the second's: its probability, or else the margin."""
    first, second = scores[..., 0], scores[..., 1]
    if are_probabilities(scores):
        return np.where(np.isnan(second), 1 - first, second)
    return np.nan_to_num(second) - np.nan_to_num(first)


def _share_below(values: Array, others: Array) -> Array:
    """For each value, the share of the others that it beats. A tie counts half."""
    others = np.sort(others)
    return (np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")) / (
        2 * len(others)
    )


class Auc(Metric):
    """The chance that an item of a class outscores one outside it, as a mean over classes."""

    key, is_share, takes_classes = "auc", False, True
    usual_step = 0.5

    def places(self, items: Items) -> Array:
        places = super().places(items)
        return places[items.support[places] < len(items)]

    def applies(self, answers: Answers) -> bool:
        return answers.predictions.class_scores is not None and super().applies(answers)

    def _contests(self, answers: Answers) -> Iterator[tuple[Array, Array]]:
        """For each class, which items have it, and their scores as runs × items."""
        items, scores = answers.items, answers.predictions.class_scores
        assert scores is not None
        if scores.shape[2] == 2 and items.label_sets is None:
            yield items.have(1), second_of_two(scores)
        else:
            for place in self.places(items):
                yield items.have(place), np.nan_to_num(scores[:, :, items.labels[place]], nan=-np.inf)

    def by_run(self, answers: Answers) -> Array:
        areas = [
            [_share_below(run[has], run[~has]).mean() for run in runs]
            for has, runs in self._contests(answers)
        ]
        return np.mean(areas, axis=0)

    def influence(self, answers: Answers) -> Array:
        total, count = np.zeros(len(answers.items)), 0
        for has, runs in self._contests(answers):
            for run in runs:
                count += 1
                for side, sign in ((has, 1), (~has, -1)):
                    placements = sign * _share_below(run[side], run[~side])
                    size = len(placements)  # scaled so that the variance of the mean is DeLong's
                    total[side] += (placements - placements.mean()) / np.sqrt(size * max(size - 1, 1))
        return total * len(total) / count

    def _smaller_sides(self, items: Items) -> Array:
        support = items.support[self.places(items)]
        return np.minimum(support, len(items) - support)[: 1 if len(items.labels) == 2 else None]

    def p(self, pairs: Pairs) -> Array:
        """DeLong's test. Its variance rests on the smaller side's items, which give the degrees of freedom.

        The floor keeps a few items that happen to agree from looking certain.
        """
        gain, sides = pairs.gain.round(12), self._smaller_sides(pairs.items)
        effective = len(sides) / float(np.mean(1 / sides))
        variance = pairs.floored(gain**2 / effective)
        freedom = np.clip(effective - 1, 1, variance.item_freedom)
        run_freedom = np.where(variance.runs > 0, variance.run_freedom, freedom)
        return replace(variance, item_freedom=freedom, run_freedom=run_freedom).p(gain)

    def interval(self, score: Score) -> Interval | None:
        """Wilson's interval on as many items as would give DeLong's variance.

        That variance rests on the few items that are ranked badly, so the lower end allows for one more.
        """
        smaller, area = self._smaller_sides(score.answers.items), score.value
        if smaller.min() < FEWEST_PER_SIDE:
            return None
        critical, variance = float(score.variance.critical(score.alpha)), float(score.variance.total)
        if area == 0.5 and not variance:  # constant scores give this on any items
            return area, area
        unseen = float(np.mean((0.5 / smaller) ** 2)) / len(smaller)
        spread = area * (1 - area)
        below, above = (
            spread / each if spread > 1e-12 and each else float(smaller.sum())
            for each in (variance + unseen, variance)
        )
        low = min(wilson(area * below, below, critical)[0], area - critical * np.sqrt(variance + unseen))
        return max(0.0, float(low)), wilson(area * above, above, critical)[1]
