"""A set of items, and what one system answered on it."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.model.predictions import Predictions
from reportgen.support.arrays import Array


class Items(Struct, frozen=True, kw_only=True, dict=True):
    gold: Array
    labels: Array
    """The study's labels that occur here; `gold` numbers them from 0."""
    clusters: Array | None
    label_sets: Array | None = None
    """Items × the study's labels, where an item can have several."""
    has_labels: bool = True
    """False where systems have only a score for each item."""

    @classmethod
    def of(
        cls, gold: Array, units: Array | None = None, label_sets: Array | None = None, has_labels: bool = True
    ) -> Self:
        labels = (
            np.unique(gold)
            if label_sets is None
            else np.union1d(gold, np.flatnonzero(label_sets.any(axis=0)))
        )
        clusters = None if units is None else np.unique(units, return_inverse=True)[1]
        # One unit gives nothing to vary over, and one per item is no clustering.
        is_clustered = clusters is not None and 1 < clusters.max() + 1 < len(gold)
        return cls(
            gold=np.searchsorted(labels, gold),
            labels=labels,
            clusters=clusters if is_clustered else None,
            label_sets=label_sets,
            has_labels=has_labels,
        )

    def select(self, chosen: Array) -> Self:
        units, sets = (None if each is None else each[chosen] for each in (self.clusters, self.label_sets))
        return self.of(self.labels[self.gold[chosen]], units, sets, self.has_labels)

    def __len__(self) -> int:
        return len(self.gold)

    @cached_property
    def support(self) -> Array:
        """The items of each class."""
        return np.bincount(self.gold) if self.label_sets is None else self.label_sets.sum(axis=0)[self.labels]

    def have(self, place: int) -> Array:
        """Whether each item has the class at this place among `labels`."""
        return self.gold == place if self.label_sets is None else self.label_sets[:, self.labels[place]]


class Kinds(NamedTuple):
    """Items with the same gold label and the same answer are of one kind."""

    of_item: Array
    """Runs × items."""
    rows: sparse.csr_array
    """What an item of each kind adds to three tallies by class, side by side: right answers, gold plus
    predicted labels, and gold labels. Each ends with one more class, for answers that are no gold label."""
    counts: Array
    """Runs × kinds."""


def _one_hot(classes: Array, width: int) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(classes)), classes, np.arange(len(classes) + 1)), (len(classes), width)
    )


class Answers:
    """One system's predictions on a set of items. Its counts are means over the runs.

    >>> Answers(Items.of(np.array([0, 1, 1])), Predictions(name="x", runs=np.array([[0, 1, -1]]))).correct
    2.0
    """

    def __init__(self, items: Items, predictions: Predictions) -> None:
        self.items, self.predictions, classes = items, predictions, len(items.labels)
        number_of = np.full(max(int(predictions.runs.max()), int(items.labels[-1])) + 2, classes, np.int16)
        number_of[items.labels] = np.arange(classes)
        self.runs = number_of[predictions.runs]
        """Runs × items, numbered as the gold labels are. The next number is any other answer."""
        if predictions.scores is not None:
            self.is_right = predictions.scores
        elif items.label_sets is not None:
            self.is_right = (self.label_sets == items.label_sets).all(axis=2) & ~self._has_outside
        else:
            self.is_right = self.runs == items.gold
        self.right = self.is_right.mean(axis=0)
        self.correct = float(self.is_right.sum()) / len(self.runs)
        self.is_simple = len(self.runs) == 1 and items.clusters is None

    @property
    def label_sets(self) -> Array:
        """Runs × items × the study's labels. A system that gives one label gives a set of one."""
        assert self.items.label_sets is not None
        if self.predictions.label_sets is not None:
            return self.predictions.label_sets
        return self.predictions.runs[:, :, None] == np.arange(self.items.label_sets.shape[1])

    @property
    def _has_outside(self) -> Array:
        """Runs × items: whether a set also holds something that is no label of the study."""
        found = self.predictions.has_outside
        return np.zeros(self.runs.shape, bool) if found is None else found

    @cached_property
    def confusion(self) -> Array:
        """Gold labels × answers."""
        classes = len(self.items.labels)
        cells = (self.items.gold * (classes + 1) + self.runs).ravel()
        return np.bincount(cells, minlength=classes * (classes + 1)).reshape(classes, -1) / len(self.runs)

    @cached_property
    def kinds(self) -> Kinds:
        items, width = self.items, len(self.items.labels) + 1
        if items.label_sets is None:
            cells = items.gold * width + self.runs
            occurs = np.bincount(cells.ravel()) > 0
            of_item = (np.cumsum(occurs, dtype=np.int32) - 1)[cells]
            gold, said = (_one_hot(each, width) for each in np.divmod(np.flatnonzero(occurs), width))
        else:
            sets = np.pad(items.label_sets, ((0, 0), (0, 1))), np.dstack([self.label_sets, self._has_outside])
            both = np.concatenate(np.broadcast_arrays(*sets), axis=2)
            both = both.reshape(self.runs.size, -1)
            packed = np.ascontiguousarray(np.packbits(both, axis=1))
            _, first, of_item = np.unique(packed.view(f"V{packed.shape[1]}"), True, True)
            of_item, places = of_item.reshape(self.runs.shape), np.full(both.shape[1] // 2, width - 1)
            places[items.labels] = np.arange(width - 1)
            gold, said = (
                sparse.csr_array(each) @ _one_hot(places, width) for each in np.hsplit(both[first], 2)
            )
        rows = sparse.hstack([gold * said, gold + said, gold], format="csr")
        return Kinds(of_item, rows, np.array([np.bincount(run, minlength=rows.shape[0]) for run in of_item]))

    @cached_property
    def tallies(self) -> Array:
        """Runs × the three tallies of `Kinds` × classes."""
        return (self.kinds.counts @ self.kinds.rows).reshape(len(self.runs), 3, -1)
