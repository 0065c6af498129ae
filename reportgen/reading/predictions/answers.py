"""Answers as the files give them, lined up with the rows but not yet matched to the gold labels."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from reportgen.settings.declare import ColumnName
from reportgen.support.arrays import Array, encode


class Run(Struct, frozen=True):
    """One set of answers, in the order of its split's rows."""

    system: str
    split: int
    origin: str
    codes: Array
    """Each item's place in `values`."""
    values: list[str]
    """The answers that occur. Empty where the system gave only scores."""
    name: str = ""
    classes: Sequence[str] = ()
    class_scores: Array | None = None
    """Items × `classes`."""
    scores: Array | None = None
    folds: Array | None = None

    @classmethod
    def of(cls, system: str, split: int, origin: str, cells: Sequence[str]) -> Self:
        return cls(system, split, origin, *encode(cells))

    @classmethod
    def blank(cls, system: str, split: int, origin: str, count: int) -> Self:
        """A run with no labels, for scores to be added to."""
        return cls(system, split, origin, np.zeros(count, np.int64), [])

    @classmethod
    def scored(cls, system: str, split: int, origin: str, scores: Array) -> Self:
        return replace(cls.blank(system, split, origin, len(scores)), scores=scores)

    def select(self, items: Array) -> Self:
        arrays = {name: value for name, value in asdict(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **{name: value[items] for name, value in arrays.items()})


def combined(how: Callable[[list[Array]], Array], arrays: Sequence[Array | None]) -> Array | None:
    """One array made of several runs' arrays, if every run has one."""
    present = [each for each in arrays if each is not None]
    return how(present) if len(present) == len(arrays) else None


class Coded(Struct, frozen=True, kw_only=True):
    """People's labels, with one entry for each label given."""

    coders: list[str]
    rows: Array
    cells: list[str]
    ties: Array | None = None
    """Where the commonest answer stands in for a gold label, the rows that have none."""


class Answers(Struct, kw_only=True):
    """All that systems and coders said about a study's rows."""

    runs: list[Run] = field(default_factory=list)
    coded: Coded | None = None
    class_names: dict[str, str] = field(default_factory=dict)
    """The label that each number stands for, where the study's own files say so."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Settings that choose the files' own metric, for a study that chooses none."""
    named: set[ColumnName] = field(default_factory=set)
    """What the settings `answer` and `score` name that was found, and read."""
    remarks: list[str] = field(default_factory=list)
    """For the audit, which is published: they hold no answer, id or coder's name."""
