"""One split's systems, as every part of the error analysis sees them."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from reportgen.analyses.systems.evaluation import Evaluation, Ranking
from reportgen.analyses.systems.result import SplitResult
from reportgen.model.study import Study
from reportgen.stats.metrics.accuracy import Accuracy
from reportgen.stats.metrics.base import Metric
from reportgen.support.arrays import Array


class Outcomes(Struct, frozen=True, dict=True):
    study: Study
    split: SplitResult

    @property
    def evaluation(self) -> Evaluation:
        return self.split.evaluation

    @property
    def ranking(self) -> Ranking:
        return self.evaluation.main

    @property
    def count(self) -> int:
        return len(self.split.members)

    @cached_property
    def own(self) -> list[str]:
        """The one that the finding is about, then the user's others, best first."""
        ranking = self.ranking
        lead = ranking.subject if ranking.subject in ranking.contenders else ranking.tied[0]
        return list(dict.fromkeys([lead, *ranking.own]))

    @property
    def lead(self) -> str:
        return self.own[0]

    @cached_property
    def systems(self) -> list[str]:
        """The same, then any other but the majority baseline, whose errors need no explaining."""
        return list(dict.fromkeys([*self.own, *self.ranking.contenders]))

    @property
    def has_runs(self) -> bool:
        return any(len(self.by_run(each)) > 1 for each in self.systems)

    @property
    def has_classes(self) -> bool:
        return self.evaluation.items.has_labels

    @cached_property
    def is_graded(self) -> bool:
        """Whether items have scores that are more than right or wrong."""
        return not self.has_classes and not all(
            np.isin(self.by_run(each), (0, 1)).all() for each in self.systems
        )

    @property
    def item_metric(self) -> Metric:
        """The mean of `by_run`, which any set of items has."""
        return Accuracy() if self.has_classes else self.ranking.metric

    def by_run(self, system: str) -> Array:
        """Runs × items: whether each answer is right, or its score."""
        return self.evaluation.answers[system].is_right

    def by_item(self, system: str) -> Array:
        return self.evaluation.answers[system].right

    def fails(self, system: str) -> Array:
        """The items that at least half of its runs get wrong. With graded scores, its lower half."""
        scores = self.by_item(system)
        if not self.is_graded:
            return scores <= 0.5
        middle = np.median(scores)
        return scores < middle if middle > scores.min() else scores <= middle
