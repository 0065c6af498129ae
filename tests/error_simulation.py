"""Systems whose faults are known, put through the real analyses."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from reportgen.analyses.base import Context
from reportgen.analyses.errors.outcomes import Outcomes
from reportgen.analyses.errors.slices import score_slices
from reportgen.analyses.errors.slicing import slicings
from reportgen.analyses.errors.words import error_words
from reportgen.analyses.systems.analysis import SystemAnalysis
from reportgen.counting.count import count_study
from reportgen.model.documents import TEST
from reportgen.model.predictions import Predictions
from reportgen.report.quotes import Quoter
from reportgen.support.workers import Workers
from tests.conftest import load, tsv, write

WORDS = [
    f"{a}{b}{c}"
    for a in ("ba", "de", "ki", "lo", "mu")
    for b in "lmnrst"
    for c in ("a", "e", "io", "ou", "y")
]
PLANTED = "although"


def context_of(folder, **flags):
    """A study as the analyses get it."""
    whole, workers = load(folder, **flags), Workers(1)
    corpus, rows = count_study(whole, workers), whole.design.rows
    study = whole.select(rows)
    return Context(
        study=study, whole=whole, corpus=corpus and corpus.select(rows), workers=workers, quoter=Quoter(study)
    )


def outcomes_of(context, systems):
    """The study with these predictions in the place of its own."""
    context = replace(context, study=replace(context.study, systems={TEST: systems}))
    analysis = SystemAnalysis(context)
    analysis.start()
    analysis.compute()
    return Outcomes(context.study, analysis.result.splits[0])


@dataclass(frozen=True, kw_only=True)
class Trial:
    """Each label has words of its own. Slices, and the texts' words, have nothing to do with the errors."""

    items: int = 600
    slices: int = 10
    systems: int = 3
    accuracy: tuple[float, ...] = (0.8, 0.8)
    """On each label."""
    runs: int = 1
    cluster_size: int = 1
    """The items of a cluster share a slice, a favourite word, and how hard they are."""
    metric: str | None = None

    @cached_property
    def context(self):
        random, rows = np.random.default_rng(0), []
        chances = 1 / np.arange(1, len(WORDS) + 1)
        for item in range(self.items):
            cluster, label = item // self.cluster_size, random.integers(len(self.accuracy))
            words = random.choice(
                np.roll(WORDS, 7 * label), random.integers(5, 30), p=chances / chances.sum()
            )
            extra = [WORDS[cluster % len(WORDS)], *([PLANTED] if random.random() < 0.1 else [])]
            text = " ".join(random.permutation([*words, *extra]))
            rows.append((text, f"c{label}", f"s{cluster % self.slices}", f"u{cluster}", f"c{label}"))
        flags = {"unit": "source"} if self.cluster_size > 1 else {}
        flags |= {"metric": self.metric} if self.metric else {}
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), {"test.tsv": tsv(rows, ("text", "label", "topic", "source", "pred_gold"))})
            return context_of(folder, slices=["topic"], predictions=["pred_gold"], **flags)

    def system(self, random, name, fails=False):
        """`fails` marks the items that it gets wrong half of the time besides."""
        design, labels = self.context.study.design, len(self.accuracy)
        accuracy = np.array(self.accuracy)[design.groups]
        if self.cluster_size > 1 or self.runs > 1:
            of = design.units if self.cluster_size > 1 else np.arange(self.items)
            accuracy = random.beta(3 * accuracy.mean(), 3 * (1 - accuracy.mean()), self.items)[of]
        shape = self.runs, self.items
        is_right = random.random(shape) < accuracy * np.where(fails, 0.5, 1)
        wrong = (design.groups + random.integers(1, labels, shape)) % labels
        return Predictions(name=name, runs=np.where(is_right, design.groups, wrong))

    def slice_claims(self, runs, planted=False):
        """The share of runs with any weak slice or reversal, or that find the planted slice."""
        random, claims = np.random.default_rng(1), 0
        topic = self.context.study.slices[0]
        fails = planted and topic.codes == 0
        for _ in range(runs):
            outcomes = outcomes_of(
                self.context, [self.system(random, f"m{n}", fails) for n in range(self.systems)]
            )
            slices = score_slices(outcomes, slicings(self.context, outcomes.split.members))
            claims += slices[0].is_weak if planted else any(each.is_weak or each.reversals for each in slices)
        return claims / runs

    def word_claims(self, runs, planted=False):
        """The share of runs with any error keyword, or with the planted word as the first."""
        return word_claims(
            self.context, lambda random, fails: self.system(random, "m", fails), runs, planted and PLANTED
        )


def word_claims(context, make_system, runs, planted=None):
    random, corpus, claims = np.random.default_rng(1), context.corpus, 0
    fails = bool(planted) and corpus.matrix[:, [corpus.index[planted]]].toarray().ravel() > 0
    for _ in range(runs):
        outcomes = outcomes_of(context, [make_system(random, fails)])
        found = [each.term for each in error_words(context, outcomes)[outcomes.lead]]
        claims += found[:1] == [planted] if planted else bool(found)
    return claims / runs


TRIALS = {
    "600 items, 10 slices": Trial(),
    "600 items, 40 slices": Trial(slices=40),
    "2,000 items, 4 slices, 8 systems": Trial(items=2000, slices=4, systems=8),
    "2,000 items, 98% right": Trial(items=2000, accuracy=(0.98, 0.98)),
    "one class far harder": Trial(accuracy=(0.95, 0.9, 0.5)),
    "macro-F1, 5 classes": Trial(accuracy=(0.7,) * 5, slices=5, metric="macro_f1"),
    "3 runs": Trial(runs=3),
    "100 clusters of 10 items": Trial(items=1000, slices=4, cluster_size=10),
    "40 clusters of 25 items": Trial(items=1000, slices=4, cluster_size=25),
}
