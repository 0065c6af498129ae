"""Every system's score, and every paired comparison, on one set of items."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from itertools import combinations

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from reportgen.settings import Settings
from reportgen.stats.answers import Answers, Items
from reportgen.stats.corrections import holm
from reportgen.stats.metrics.base import Gain, Metric, Score
from reportgen.support.arrays import Array
from reportgen.support.workers import Workers

MAJORITY, UNIGRAM, DICTIONARY = "majority", "unigram", "dictionary"


class Family(StrEnum):
    """The pairs that are corrected together, so that our baselines never weaken the author's comparisons."""

    FOCUS = "focus"
    SYSTEMS = "systems"
    BASELINES = "baselines"


class Cast(Struct, frozen=True, kw_only=True):
    own: frozenset[str]
    """The author's systems. The others are our baselines."""
    focus: str | None = None

    def family(self, system: str, other: str) -> Family:
        if self.focus in (system, other) and (other if system == self.focus else system) in (
            self.own or (system, other)
        ):
            return Family.FOCUS
        return Family.SYSTEMS if system in self.own and other in self.own else Family.BASELINES


class Pair(Gain, frozen=True, kw_only=True):
    """`system` is the one ranked higher."""

    system: str
    other: str
    family: Family
    family_size: int
    p_holm: float
    differs: bool

    @property
    def winner(self) -> str | None:
        return self.system if self.differs else None


class Ranking(Struct, frozen=True, kw_only=True, dict=True):
    """The systems under one metric."""

    metric: Metric
    cast: Cast
    scores: dict[str, Score]
    """Best first."""
    pairs: dict[tuple[str, str], Pair]

    def pair(self, one: str, other: str) -> Pair:
        return self.pairs.get((one, other)) or self.pairs[other, one]

    @cached_property
    def contenders(self) -> list[str]:
        return [name for name in self.scores if name != MAJORITY or name in self.cast.own]

    @cached_property
    def own(self) -> list[str]:
        return [name for name in self.scores if name in self.cast.own]

    @cached_property
    def tied(self) -> list[str]:
        """The best of the author's systems, or else of ours, and those that cannot be told from it."""
        best, *others = self.own or self.contenders
        return [best, *(name for name in others if not self.pair(best, name).differs)]

    @property
    def subject(self) -> str:
        """The system that the finding is about."""
        return self.cast.focus if self.cast.focus in self.scores and self.cast.focus else self.tied[0]

    @property
    def rival(self) -> str | None:
        """The best other system of the author's, or else the best baseline."""
        return next((name for name in (*self.own, *self.scores) if name != self.subject), None)

    @property
    def leading_pair(self) -> Pair | None:
        """None only for a lone system with per-item scores, which has no baseline."""
        return None if self.rival is None else self.pair(self.subject, self.rival)


class Evaluation(Struct, frozen=True, kw_only=True, dict=True):
    items: Items
    answers: dict[str, Answers]
    main: Ranking
    """Under the study's own metric."""
    others: list[Ranking]

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """Those over all classes, by the metric's key."""
        return {each.metric.key: each for each in (self.main, *self.others) if not each.metric.classes}

    def select(self, chosen: Array) -> dict[str, Answers]:
        """Each system's answers on some of the items, given by a mask or by their places."""
        items = self.items.select(chosen)
        return {name: Answers(items, each.predictions.select(chosen)) for name, each in self.answers.items()}


def corrected_pairs(
    scores: dict[str, Score], names: list[tuple[str, str]], family_of: Callable[[str, str], Family]
) -> dict[tuple[str, str], Pair]:
    """Test these pairs, with Holm's correction within each family."""
    families, pairs, first = defaultdict(list), {}, next(iter(scores.values()))
    for pair in names:
        families[family_of(*pair)].append(pair)
    for family, members in families.items():
        gains = first.metric.compare(
            [(scores[system], scores[other]) for system, other in members], len(members)
        )
        adjusted = holm(np.array([gain.p for gain in gains])).tolist()
        for (system, other), gain, p in zip(members, gains, adjusted, strict=True):
            pairs[system, other] = Pair(
                **asdict(gain),
                system=system,
                other=other,
                family=family,
                family_size=len(members),
                p_holm=p,
                differs=p <= first.alpha,
            )
    return {pair: pairs[pair] for pair in names}


def evaluate(
    answers: dict[str, Answers], metrics: list[Metric], cast: Cast, settings: Settings, workers: Workers
) -> Evaluation | None:
    """Score and compare the systems under each metric that applies. None if the first does not.

    A tie in one metric is ordered by the others.
    """
    alpha, seed = settings.alpha, settings.seed
    scored = [
        {name: metric.score(each, alpha, seed) for name, each in answers.items() if metric.applies(each)}
        for metric in metrics
    ]
    if len(scored[0]) < len(answers):
        return None
    whole = [scores for scores in scored if len(scores) == len(answers)]

    def rank(scores: dict[str, Score]) -> Ranking:
        def place(name: str) -> tuple[float, bool, list[float], str]:
            return (
                -round(scores[name].value, 12),
                name == MAJORITY,
                [-each[name].value for each in whole],
                name,
            )

        ranked = {name: scores[name] for name in sorted(scores, key=place)}
        pairs = corrected_pairs(ranked, list(combinations(ranked, 2)), cast.family)
        return Ranking(metric=next(iter(scores.values())).metric, cast=cast, scores=ranked, pairs=pairs)

    list(
        workers.in_threads(
            lambda score: score.interval, [each for scores in scored for each in scores.values()]
        )
    )
    main, *others = workers.in_threads(rank, [each for each in scored if each is scored[0] or len(each) > 1])
    return Evaluation(items=next(iter(answers.values())).items, answers=answers, main=main, others=others)
