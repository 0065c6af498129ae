"""A system beside the people: each coder is left out in turn, and both are held against the rest."""

import math
from enum import StrEnum
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.predictions import Coders
from reportgen.stats.agreement import Scale, Tally
from reportgen.stats.answers import Items
from reportgen.stats.corrections import holm
from reportgen.stats.variance import variance_of_mean
from reportgen.support.arrays import Array, ratio

FEWEST_LABELS = 30


class Standing(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "not told apart"


class Beside(Struct, frozen=True, kw_only=True):
    """A gap is the mean distance to another coder's answer: on a nominal scale, the share that differ."""

    system: str
    items: int
    gap: float
    coder_gap: float
    """On the same items."""
    low: float
    high: float
    """The interval on `gain`."""
    p: float
    p_holm: float
    standing: Standing
    coders: int
    coders_matched: int
    """Those whose place it takes with a gap no larger than their own."""

    @property
    def gain(self) -> float:
        return self.coder_gap - self.gap


class Panel:
    """The labels given to items that have two or more."""

    def __init__(self, coders: Coders, tally: Tally, scale: Scale, alpha: float) -> None:
        self._coders, self._tally, self._scale, self._alpha = coders, tally, scale, alpha
        self._sizes = np.bincount(coders.item, minlength=coders.item_count)
        shared = self._sizes[coders.item] > 1
        self._coder, self._item, self._answer = (
            coders.coder[shared],
            coders.item[shared],
            coders.answer[shared],
        )
        one, other = tally.pairs()
        totals = np.bincount(one, tally.counts[other] * scale.gap(tally.values[one], tally.values[other]))
        width = len(scale.positions)
        entry = np.searchsorted(
            tally.items * width + tally.values, self._item * np.int64(width) + self._answer
        )
        self._others = self._sizes[self._item] - 1
        self._weights = 1 / self._sizes[self._item]
        self._gaps = totals[entry] / self._others

    def coder_gaps(self) -> Array:
        count = int(self._coders.coder.max()) + 1
        labels = np.bincount(self._coder, minlength=count)
        return np.bincount(self._coder, self._gaps, count) / np.where(labels, labels, np.nan)

    def stray_coders(self) -> list[int]:
        """Those with enough labels to tell, who beat chance by far less than the coders do on the whole."""
        by_value, labels = self._constant_gaps / self._weights.sum(), np.bincount(self._coder)
        chance = by_value[self._answer]
        own = 1 - ratio(np.bincount(self._coder, self._gaps), np.bincount(self._coder, chance))
        usual = 1 - self._gaps.sum() / chance.sum()
        return np.flatnonzero((labels >= FEWEST_LABELS) & (own < usual / 4) & (usual > 0.2)).tolist()

    @cached_property
    def _constant_gaps(self) -> Array:
        """For each value, its summed gap to the labels given, with each item counting once."""
        values = np.arange(len(self._scale.positions))
        totals = np.bincount(self._answer, self._weights, len(values))
        return np.array([totals @ self._scale.gap(values, value) for value in values])

    def _gap(self, answers: Array, given: Array) -> Array:
        return np.where(
            answers < 0, self._scale.gap(self._scale.farthest(given), given), self._scale.gap(answers, given)
        )

    def _beside(self, system: str, answers: Array, answered: Array) -> Beside:
        tally, count = self._tally, len(answered)
        totals = np.bincount(tally.items, tally.counts * self._gap(answers[tally.items], tally.values), count)
        in_place = (totals[self._item] - self._gap(answers[self._item], self._answer)) / self._others
        items, kept = np.flatnonzero(answered & (self._sizes > 1)), answered[self._item]
        own, people = (
            np.bincount(self._item, each, count)[items] / self._sizes[items]
            for each in (in_place, self._gaps)
        )
        gains, units = people - own, self._coders.units
        clusters = None if units is None else Items.of(items, units[items]).clusters
        # As if one more item had gone each way, so that a few items that all agree do not look certain.
        floor = 2 * (self._gaps.max(initial=0) or in_place.max(initial=0) or 1) ** 2 / len(items) ** 2
        variance = variance_of_mean(gains, clusters, floor=float(gains.var()) / len(items) + floor)
        gain, half = (
            round(float(gains.mean()), 12),
            float(variance.critical(self._alpha)) * math.sqrt(variance.total),
        )
        present = np.unique(self._coder[kept])
        leads = np.bincount(self._coder[kept], (self._gaps - in_place)[kept])[present]
        beside = Beside(
            system=system,
            items=len(items),
            gap=float(own.mean()),
            coder_gap=float(people.mean()),
            low=gain - half,
            high=gain + half,
            p=float(variance.p(np.array(gain))),
            p_holm=1,
            standing=Standing.UNCLEAR,
            coders=len(present),
            coders_matched=int((leads > -1e-9).sum()),
        )
        return self._judged(beside, beside.p)

    def _judged(self, beside: Beside, p_holm: float) -> Beside:
        clear = Standing.BETTER if beside.gain > 0 else Standing.WORSE
        return replace(beside, p_holm=p_holm, standing=clear if p_holm <= self._alpha else Standing.UNCLEAR)

    def beside_systems(self) -> list[Beside]:
        coders = self._coders
        found = [
            self._beside(name, answers, coders.answered[name])
            for name, answers in coders.systems.items()
            if (coders.answered[name] & (self._sizes > 1)).sum() > 1
        ]
        adjusted = holm(np.array([each.p for each in found])).tolist()
        return sorted(map(self._judged, found, adjusted), key=lambda each: (-each.gain, each.system))

    def best_constant(self) -> tuple[int, Beside]:
        """The answer to beat: where coders agree little, giving one label to every item can outdo them."""
        best = int(self._constant_gaps.argmin())
        count = self._coders.item_count
        return best, self._beside("", np.full(count, best), np.ones(count, bool))
