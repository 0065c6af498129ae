"""From one system's answers to the gold labels' numbers."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.design import EXCLUDED
from reportgen.model.study import Study
from reportgen.problems import Problem, quoted
from reportgen.reading.predictions.answers import Run
from reportgen.reading.predictions.label_sets import Listed, members_of
from reportgen.reading.predictions.scores import are_fractions, number
from reportgen.reading.predictions.vocabulary import OUTSIDE, How, Vocabulary
from reportgen.support.arrays import Array, encode

THRESHOLD = 0.5
_BINARY = (["0", "1"], ["-1", "1"], ["false", "true"])


class Matched(Struct, frozen=True, kw_only=True):
    labels: Array
    sets: Array | None = None
    has_outside: Array | None = None
    class_scores: Array | None = None


def _highest(run: Run) -> Run:
    """A run with labels, which are its classes of highest score if it gave no others."""
    if run.values or run.class_scores is None:
        return run
    return replace(run, codes=run.class_scores.argmax(axis=1), values=list(run.classes))


def _as_margins(run: Run, labels: Sequence[str]) -> Run:
    """For AUC against labels such as 0 and 1, one number for each item scores the second."""
    values = [number(each) for each in run.values]
    if list(map(str.lower, labels)) not in _BINARY or None in values or not are_fractions(run.values):
        return run
    second = np.array(values, float)[run.codes]
    first = 1 - second if second.min() >= 0 and second.max() <= 1 else -second
    return replace(run, values=[], classes=labels, class_scores=np.column_stack([first, second]))


def _above_threshold(run: Run) -> Run:
    scores = run.class_scores
    if run.values or scores is None:
        return run
    if scores.min() < 0 or scores.max() > 1:
        raise Problem(
            f"{run.origin}: these scores are not probabilities, so they do not say which labels an item has. "
            "Give probabilities, 0 and 1, or the labels themselves."
        )
    sets, codes = np.unique(scores > THRESHOLD, axis=0, return_inverse=True)
    values = [Listed.of(run.classes[place] for place in np.flatnonzero(each).tolist()) for each in sets]
    return replace(run, codes=codes.ravel(), values=list(values))


def _summed(answers: Sequence[str], counts: Sequence[int]) -> Counter[str]:
    given = Counter[str]()
    for answer, count in zip(answers, counts, strict=True):
        given[answer] += count
    return +given


class Matcher:
    """It matches the runs of one system on one split, and counts what the page must mention."""

    def __init__(self, study: Study, split: int, class_names: Mapping[str, str]) -> None:
        self._design, self._settings = study.design, study.settings
        self._vocabulary = Vocabulary(study.design.labels, study.settings, class_names)
        self._vocabulary.check_map()
        self._gold = study.design.groups[study.documents.splits == split]
        self._counted = self._gold != EXCLUDED
        self.outside = Counter[str]()
        self._how = Counter[How]()
        self._notes: dict[str, None] = {}

    @staticmethod
    def labels_of(run: Run, vocabulary: Vocabulary) -> Array:
        run = _highest(run)
        return np.array([match.label for match in vocabulary.match(run.values)])[run.codes]

    def _labels(self, run: Run, answers: Sequence[str], counts: Sequence[int]) -> Array:
        """The label of each distinct answer."""
        sizes = np.bincount(self._gold[self._counted])
        common = np.flatnonzero(sizes >= sizes.sum() / 20).tolist()
        self._vocabulary.check_coding(run.origin, _summed(answers, counts), common)
        matches = self._vocabulary.match(answers)
        for answer, count, match in zip(answers, counts, matches, strict=True):
            self._how[match.how] += count
            if count and match.label == OUTSIDE:
                self.outside[self._vocabulary.key(answer)] += count
        return np.array([match.label for match in matches], np.int64)

    def _counts(self, run: Run) -> list[int]:
        counts: list[int] = np.bincount(run.codes[self._counted], minlength=len(run.values)).tolist()
        return counts

    def _single(self, run: Run) -> Matched:
        counts, known = self._counts(run), self._vocabulary.known_as
        lists = {
            value: count
            for value, count in _summed(run.values, counts).items()
            for separator in ",;|"
            if known(value) is None
            and len(each := members_of(value, separator)) > 1
            and all(map(known, each))
        }
        # Now and then a model names two labels, which is a wrong answer.
        if sum(lists.values()) > sum(counts) / 10 or any(isinstance(value, Listed) for value in lists):
            raise Problem(
                f"{run.origin}: {sum(lists.values()):,} answers, such as {quoted(lists, 1)}, are lists of "
                "labels, but each item has one gold label. Give one label for each item or, if items can "
                'have several, put this line in reportgen.toml: multilabel = ","'
            )
        labels = self._labels(run, run.values, counts)[run.codes]
        if len(labels) >= 30 and np.array_equal(labels[self._counted], self._gold[self._counted]):
            self._notes["equal the gold labels on every item. Check that they are not a copy of them"] = None
        return Matched(labels=labels)

    def _sets(self, run: Run) -> Matched:
        sets = [members_of(value, self._settings.multilabel or ",") for value in run.values]
        owners = np.repeat(np.arange(len(sets)), [len(each) for each in sets])
        codes, members = encode([member for each in sets for member in each])
        counts = np.bincount(codes, np.array(self._counts(run))[owners], len(members)).astype(int).tolist()
        labels = self._labels(run, members, counts)[codes]
        # The last column takes what is no label.
        matrix, first = np.zeros((len(sets), len(self._design.labels) + 1), bool), np.full(len(sets), OUTSIDE)
        matrix[owners, labels] = True
        filled, starts = np.unique(owners, return_index=True)
        first[filled] = labels[starts]
        return Matched(
            labels=first[run.codes], sets=matrix[run.codes, :-1], has_outside=matrix[run.codes, -1]
        )

    def _class_scores(self, run: Run) -> Array | None:
        if run.class_scores is None:
            return None
        labels = np.array([match.label for match in self._vocabulary.match(run.classes)])
        known = labels[labels != OUTSIDE]
        if len(known) < 2 or len(set(known.tolist())) < len(known):
            self._notes["have scores that do not go one to one with the labels, and are not used"] = None
            return None
        if not run.values and not np.isin(self._gold[self._counted], known).all():
            self._notes["lack a score for some of the gold labels, which are therefore never given"] = None
        scores = np.full((len(run.codes), len(self._design.labels)), np.nan)
        scores[:, known] = run.class_scores[:, labels != OUTSIDE]
        return scores

    def match(self, run: Run) -> Matched:
        if self._settings.metric == "auc" and run.class_scores is None:
            run = _as_margins(run, self._design.labels)
        if self._design.label_sets is None:
            return replace(self._single(_highest(run)), class_scores=self._class_scores(run))
        is_graded = run.class_scores is not None and not np.isin(run.class_scores, (0, 1)).all()
        if is_graded and not run.values:
            self._notes[f"are the labels with a probability above {THRESHOLD}"] = None
        return replace(
            self._sets(_above_threshold(run)), class_scores=self._class_scores(run) if is_graded else None
        )

    def remarks(self, who: str) -> list[str]:
        """For the audit: numbers, but none of the answers themselves."""
        ways = {
            How.RESPELLED: "match a label only apart from case or a final full stop",
            How.UNWRAPPED: "are a label inside markup or punctuation",
        }
        counted = [
            f"{self._how[how]:,} of the answers of {who} {way}, and count as that label."
            for how, way in ways.items()
            if self._how[how]
        ]
        return counted + [f"The answers of {who} {note}." for note in self._notes]
