"""What a metric is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from msgspec import Struct

from reportgen.stats.answers import Answers, Items
from reportgen.stats.proportions import Z_POWER, Interval, critical_z
from reportgen.stats.variance import Variance, variance_of_mean
from reportgen.support.arrays import Array, ratio

STEP_CELLS = 2_000_000
"""Work on many pairs or draws goes in steps of this size, to bound its memory."""


class Score:
    """One system under one metric. `value` is the mean over its runs."""

    def __init__(self, metric: "Metric", answers: Answers, alpha: float, seed: int) -> None:
        self.metric, self.answers, self.alpha, self.seed = metric, answers, alpha, seed
        self.by_run = metric.by_run(answers)
        self.value = metric.value(answers, self.by_run)
        self.sd = float(self.by_run.std(ddof=1)) if len(self.by_run) > 1 else None

    @cached_property
    def interval(self) -> Interval | None:
        """None where it would miss too often."""
        return self.metric.interval(self)

    @property
    def margins(self) -> Interval:
        """How far the interval reaches below and above."""
        low, high = self.interval or (np.nan, np.nan)
        return self.value - low, high - self.value

    @cached_property
    def step(self) -> float:
        """About as far as one answer can move the score."""
        return self.metric.usual_step * float(np.ptp(self.influence)) / len(self.influence)

    @cached_property
    def influence(self) -> Array:
        return self.metric.influence(self.answers)

    @cached_property
    def variance(self) -> Variance:
        return variance_of_mean(
            self.influence, self.answers.items.clusters, [self.sd or 0], [len(self.by_run)]
        )


class Pairs(list[tuple[Score, Score]]):
    """Pairs of scores on the same items. What is computed for them has one entry per pair."""

    def __init__(self, pairs: Sequence[tuple[Score, Score]], family: int) -> None:
        super().__init__(pairs)
        first, self.family = self[0][0], family
        self.items, self.alpha, self.seed = first.answers.items, first.alpha, first.seed
        self.gain = np.array([system.value - other.value for system, other in self])
        self.difference = np.array([system.influence - other.influence for system, other in self])
        self.runs = np.array([[len(each.by_run) for each in pair] for pair in self]).T

    @cached_property
    def variance(self) -> Variance:
        return self.floored(0)

    def floored(self, floor: Array | float) -> Variance:
        """The variance of each gain, with at least this much from independent items."""
        spreads = np.array([[each.sd or 0 for each in pair] for pair in self]).T
        return variance_of_mean(self.difference, self.items.clusters, spreads, self.runs, floor)


class Gain(Struct, frozen=True, kw_only=True):
    """The first system's score less the second's."""

    gain: float
    low: float | None
    high: float | None
    p: float
    detectable: float | None
    """The smallest gain that these items would find 80% of the time; None if there is none."""
    items_needed: int | None
    """The items that the observed gain would need; None if no number of them would do."""


class Metric(ABC):
    """A score with its interval and its paired test. Higher is better.

    A subclass gives `by_run`, `influence` and `interval`. The test and its power follow from those, with
    runs and clusters allowed for, unless it has better ones of its own.
    """

    key: ClassVar[str]
    """Its name in settings and tables. Its name on the page is in templates/prose/systems/names.j2."""
    is_share: ClassVar[bool] = True
    """Whether it is shown as a percentage."""
    limits: ClassVar[Interval] = (0, 1)
    usual_step: ClassVar[float] = 1
    """By what part of the range of the per-item values two systems usually differ, where they do."""
    takes_classes: ClassVar[bool] = False
    takes_label_sets: ClassVar[bool] = True

    def __init__(self, classes: Mapping[str, int] | None = None) -> None:
        self.classes = dict(classes or {}) if self.takes_classes else {}
        """The only labels that count, with their numbers in the study. Empty for all."""

    def places(self, items: Items) -> Array:
        """The classes that count, as the items number them."""
        is_chosen = np.isin(items.labels, list(self.classes.values()) or items.labels)
        return np.flatnonzero(is_chosen & (items.support > 0))

    def applies(self, answers: Answers) -> bool:
        """Whether these answers can be scored at all."""
        return answers.items.has_labels and len(self.places(answers.items)) > 0

    @abstractmethod
    def by_run(self, answers: Answers) -> Array:
        """Each run's score."""

    @abstractmethod
    def influence(self, answers: Answers) -> Array:
        """Per-item values whose mean varies from sample to sample, to first order, as the score does."""

    @abstractmethod
    def interval(self, score: Score) -> Interval | None: ...

    def value(self, answers: Answers, by_run: Array) -> float:
        return float(by_run.mean())

    def score(self, answers: Answers, alpha: float = 0.05, seed: int = 0) -> Score:
        return Score(self, answers, alpha, seed)

    def compare(self, pairs: Sequence[tuple[Score, Score]], family: int = 1) -> list[Gain]:
        """Test each pair. Power is reckoned for a correction over `family` comparisons; p is uncorrected."""
        if not pairs:
            return []
        step, gains = max(1, 2 * STEP_CELLS // len(pairs[0][0].answers.items)), list[Gain]()
        for start in range(0, len(pairs), step):
            batch = Pairs(pairs[start : start + step], family)
            columns = np.array([*self.gain(batch), self.p(batch), *self.reach(batch, batch.alpha / family)])
            gains += [
                Gain(
                    gain=gain, low=low, high=high, p=p, detectable=least, items_needed=needed and int(needed)
                )
                for gain, low, high, p, least, needed in np.where(
                    np.isfinite(columns), columns, None
                ).T.tolist()  # type: ignore[call-overload]
            ]
        return gains

    def gain(self, pairs: Pairs) -> tuple[Array, Array, Array]:
        """Each gain, and the ends of its interval: NaN where either score's own is withheld.

        The scores' own intervals know their skew, so they are combined (Zou and Donner 2008). That fails
        for systems that nearly always agree, so it is never narrower than the t interval with two more
        items on which they differ, as in Bonett and Price's.
        """
        own = np.array([[each.margins for each in pair] for pair in pairs])
        first, second = np.array([[each.variance.total for each in pair] for pair in pairs]).T
        together = np.clip(ratio(first + second - pairs.variance.total, 2 * np.sqrt(first * second)), -1, 1)
        below, above = (
            np.sqrt(np.maximum(one**2 + other**2 - 2 * together * one * other, 0))
            for one, other in ((own[:, 0, 0], own[:, 1, 1]), (own[:, 0, 1], own[:, 1, 0]))
        )
        step = np.array([max(system.step, other.step) for system, other in pairs])
        half = pairs.variance.critical(pairs.alpha) * np.sqrt(pairs.variance.total)
        half = np.hypot(half, critical_z(pairs.alpha) * np.sqrt(2) * step)
        # With runs, each score's interval has its own few degrees of freedom, and the t interval pools them.
        below, above = np.array([below, above]) * (pairs.variance.runs == 0)
        low, high = pairs.gain - np.maximum(below, half), pairs.gain + np.maximum(above, half)
        others = np.array([other.value for _, other in pairs])
        least, most = self.limits[0] - others - own[:, 1, 1], self.limits[1] - others + own[:, 1, 0]
        return pairs.gain, np.maximum(low, least), np.minimum(high, most)

    def p(self, pairs: Pairs) -> Array:
        """The paired t test. The floor keeps a gain that rests on a few items from looking certain."""
        gain = pairs.gain.round(12)
        return pairs.floored((pairs.difference.var(axis=1) + gain**2) / len(pairs.items)).p(gain)

    def reach(self, pairs: Pairs, alpha: float) -> tuple[Array, Array]:
        """Roughly, by the normal approximation: the detectable gain and the items needed, or NaN."""
        count = len(pairs.items)
        # Systems that agree everywhere show no variance, yet a gain takes this many items to show.
        variance = pairs.floored((np.log2(1 / alpha) + 1) / count**2)
        reach = variance.critical(alpha) + Z_POWER
        detectable, room = reach * np.sqrt(variance.total), (pairs.gain / reach) ** 2 - variance.runs
        needed = np.ceil(ratio(count * variance.items, room))
        return np.where(detectable <= self.limits[1] - self.limits[0], detectable, np.nan), np.where(
            room > 1e-24, needed, np.nan
        )
