"""What a system answered."""

from typing import Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from reportgen.support.arrays import Array


class Predictions(Struct, frozen=True, kw_only=True):
    """One system's answers on one split, whose items are that split's documents in order."""

    name: str
    runs: Array
    """Runs × items: the predicted label, or -1 for an answer that is not a gold label.

    With class scores it is the highest; with sets of labels, the first; with scores alone, -1.
    """
    label_sets: Array | None = None
    """Runs × items × labels, true or false, where an item can have several."""
    has_outside: Array | None = None
    """Runs × items: whether a set also held something that is no gold label, and so is not exactly right."""
    class_scores: Array | None = None
    """Runs × items × labels, as the system gave them; NaN for a label that it did not score."""
    scores: Array | None = None
    """Runs × items, where each item has a score and there is no gold label."""
    folds: Array | None = None
    """Runs × items: in cross-validation, the fold that held each item out."""
    run_names: list[str] = field(default_factory=list)
    outside: dict[str, int] = field(default_factory=dict)
    """How often each answer that is no gold label was given."""

    def select(self, items: Array) -> Self:
        arrays = {name: value for name, value in asdict(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **{name: value[:, items] for name, value in arrays.items()})


class Coders(Struct, frozen=True, kw_only=True):
    """People's labels. They are numbered, and their names are not kept."""

    coder: Array
    """For each label given, who gave it, from 0. A crowd is too large for a table of coders by items."""
    item: Array
    """For each label given, the document that it is about. No coder has two for one document."""
    answer: Array
    """For each label given, its place in `values`."""
    item_count: int
    values: list[str]
    """In their natural order. The study's labels are among them."""
    are_gold: bool
    """Whether the gold labels are their commonest answers. Documents with a tie are then EXCLUDED."""
    ties: int = 0
    systems: dict[str, Array] = field(default_factory=dict)
    """Each system's first run: for each document a place in `values`, or -1 for any other answer."""
    answered: dict[str, Array] = field(default_factory=dict)
    """For each system, whether each document is in a split that it was run on."""
    units: Array | None = None
    """Each document's unit."""
