"""Answers from values in memory: lists, arrays and data frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.model.documents import TEST
from reportgen.problems import Problem
from reportgen.reading import names
from reportgen.reading.predictions import coders, long
from reportgen.reading.predictions.answers import Answers, Coded, Run
from reportgen.reading.predictions.label_sets import Listed, are_sets
from reportgen.reading.predictions.scores import item_score
from reportgen.reading.tables.grids import cell_text
from reportgen.settings import Settings
from reportgen.support.arrays import Array


def _plain(values: Any) -> Any:
    """Python's own lists and values."""
    for method in ("toarray", "to_pylist", "to_numpy", "tolist"):
        if hasattr(values, method):
            values = getattr(values, method)()
    return (
        values
        if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__iter__")
        else list(values)
    )


def _cell(value: Any) -> str:
    if isinstance(value, set | frozenset):
        return Listed.of(sorted(map(cell_text, value), key=names.label_order))
    return cell_text(value)


def _is_nested(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _matrix(rows: list[Any]) -> Array | None:
    """Rows of two or more numbers, all equally long, as an array."""
    if not rows or not all(_is_nested(row) and not isinstance(row, set | frozenset) for row in rows):
        return None
    if len(set(map(len, rows))) > 1 or len(rows[0]) < 2 or any(isinstance(each, str) for each in rows[0]):
        return None
    try:
        matrix = np.array(rows, float)
    except (TypeError, ValueError):
        return None
    return matrix if matrix.ndim == 2 else None


def _headings(values: Any) -> list[str] | None:
    columns = getattr(values, "columns", None)
    return None if columns is None else list(map(cell_text, columns))


def gold_cells(gold: Any, classes: Sequence[Any] | None = None) -> list[str]:
    """Gold labels as a table's cells: single labels, sets of them, or a matrix of 0 and 1 with `classes`."""
    if isinstance(gold, str | bytes | Mapping | set) or not hasattr(gold, "__iter__"):
        raise Problem("gold: give a list, an array or a column, with one value for each item.")
    rows = _plain(gold)
    matrix = _matrix(rows)
    if matrix is None or not np.isin(matrix, (0, 1)).all():
        return list(map(_cell, rows))
    labels = _named("gold", matrix, classes, _headings(gold) or list(map(str, range(matrix.shape[1]))))
    return [Listed.of(labels[place] for place in np.flatnonzero(row)) for row in matrix]


def _named(name: str, matrix: Array, classes: Sequence[Any] | None, usual: list[str]) -> list[str]:
    labels = usual if classes is None else list(map(cell_text, _plain(classes)))
    if len(labels) != matrix.shape[1]:
        raise Problem(
            f"{name}: {matrix.shape[1]:,} columns for {len(labels):,} labels. Say which class each column "
            "is, as in columns=model.classes_."
        )
    return labels


class _Reader:
    def __init__(self, count: int, gold: Sequence[str] | None, classes: Sequence[Any] | None) -> None:
        self.count, self.gold, self.classes = count, gold, classes
        cells = list(dict.fromkeys(gold or ()))
        self.has_sets = are_sets(cells)
        labels = {each for cell in cells for each in (cell.members if isinstance(cell, Listed) else [cell])}
        # As scikit-learn orders them.
        are_numbers = all(map(names.NUMBER.fullmatch, labels))
        self.labels = sorted(labels, key=names.label_order) if are_numbers else sorted(labels)

    def _class_run(self, system: str, values: Any, rows: list[Any]) -> Run | None:
        matrix = _matrix(rows) if self.gold is not None and len(rows) == self.count else None
        if matrix is None:
            return None
        is_graded = bool((np.nan_to_num(matrix, posinf=0, neginf=0) % 1).any())
        is_one_hot = np.isin(matrix, (0, 1)).all() and (
            self.has_sets or (matrix.shape[1] == len(self.labels) and (matrix.sum(axis=1) == 1).all())
        )
        if not is_one_hot and (
            not is_graded or set(map(cell_text, np.unique(matrix).tolist())) <= set(self.labels)
        ):
            return None
        if np.isnan(matrix).any():
            raise Problem(
                f"{system}: item {np.isnan(matrix).any(axis=1).argmax() + 1} lacks a score. Give every one."
            )
        usual, headings = self.labels, _headings(values)
        if headings and headings != list(map(str, range(len(headings)))):
            usual = headings
        elif self.has_sets and set(usual) <= set(numbers := list(map(str, range(matrix.shape[1])))):
            usual = numbers
        blank = Run.blank(system, TEST, system, self.count)
        return replace(blank, classes=_named(system, matrix, self.classes, usual), class_scores=matrix)

    def _flat_run(self, system: str, rows: list[Any]) -> Run:
        if len(rows) != self.count:
            raise Problem(
                f"{system}: {len(rows):,} values for {self.count:,} items. Give exactly one for each, in the "
                "same order."
            )
        if self.gold is not None:
            return Run.of(system, TEST, system, list(map(_cell, rows)))
        scores = np.array(
            [each if isinstance(each, float) else item_score(_cell(each)) for each in rows], float
        )
        if not np.isfinite(scores).all():
            item = int(np.isfinite(scores).argmin()) + 1
            raise Problem(f"{system}: the score of item {item:,} is not a number. Give one for every item.")
        return Run.scored(system, TEST, system, scores)

    def runs(self, system: str, values: Any) -> list[Run]:
        rows = _plain(values)
        if isinstance(rows, Mapping):
            return [
                replace(run, name=str(name)) for name, each in rows.items() for run in self.runs(system, each)
            ]
        if not isinstance(rows, list):
            raise Problem(f"{system}: give a list, an array or a column, with one value for each item.")
        if not rows or not _is_nested(rows[0]):
            return [self._flat_run(system, rows)]
        if run := self._class_run(system, values, rows):
            return [run]
        if _headings(values):
            return self.runs(system, {name: values[name] for name in values.columns})
        if getattr(values, "shape", ())[1:] == (1,):
            return [self._flat_run(system, [row[0] for row in rows])]
        are_runs = all(_is_nested(row) and len(row) == self.count for row in rows)
        if not are_runs and len(rows) == self.count and self.gold is not None:
            return [self._flat_run(system, rows)]
        return [run for row in rows for run in self.runs(system, row)]


def _length(values: Any) -> int:
    rows = _plain(values)
    if isinstance(rows, Mapping):
        return _length(next(iter(rows.values()), []))
    is_runs = isinstance(rows, list) and rows and _is_nested(rows[0]) and not _headings(values)
    return len(rows[0]) if is_runs and len(rows[0]) > 1 else len(rows) if isinstance(rows, list) else 0


def check_indexes(gold: Any, predictions: Any) -> None:
    """Items go by position. A series whose own index shows another order than the gold's is refused."""
    wanted: Any = getattr(gold, "index", None)
    for name, values in (
        predictions.items() if hasattr(wanted, "equals") and hasattr(predictions, "items") else ()
    ):
        index: Any = getattr(values, "index", None)
        if (
            hasattr(index, "equals")
            and not index.equals(wanted)
            and set(index) == set(wanted)
            and list(index) != list(range(len(index)))
        ):
            raise Problem(
                f"{name}: its index has the gold labels' items in another order. Line them up with "
                ".loc[gold.index], or give .to_numpy() to match them by position."
            )


def answers_of(
    predictions: Mapping[Any, Any],
    gold: Sequence[str] | None,
    *,
    classes: Sequence[Any] | None = None,
    folds: Any = None,
) -> Answers:
    """Each system's labels, sets of labels or class scores; or, with no `gold` cells, its per-item scores.

    Several runs are a list or dict of those, a runs × items array, or a frame with a column for each.
    """
    if not hasattr(predictions, "items") or not (systems := dict(predictions.items())):
        raise Problem('predictions: give each system a name, as in {"bert": labels}.')
    # A generator can be read only once.
    systems = {name: list(each) if hasattr(each, "__next__") else each for name, each in systems.items()}
    count = _length(next(iter(systems.values()))) if gold is None else len(gold)
    reader = _Reader(count, gold, classes)
    runs = []
    for name, values in systems.items():
        if not (own := reader.runs(str(name), values)) or not count:
            raise Problem(f"{name}: there are no items. Give at least one.")
        runs += own
    if folds is not None:
        cells = list(map(_cell, _plain(folds)))
        if len(cells) != count or "" in cells:
            raise Problem(
                f"folds: {sum(map(bool, cells)):,} values for {count:,} items. Give each item's fold."
            )
        codes = long.tidied(cells)[0]
        runs = [replace(run, folds=codes) for run in runs]
    return Answers(runs=runs)


def coders_of(people: Any, settings: Settings, gold: Sequence[str] | None) -> tuple[Coded, list[str]]:
    """The labels in a dict or frame with a column for each coder, and `gold` or their commonest answers."""
    named = list(people) if isinstance(people, Mapping) else list(getattr(people, "columns", ()))
    columns = {str(name): list(map(_cell, _plain(people[name]))) for name in named}
    if len(columns) < 2:
        raise Problem('coders: give two or more, as in {"first": labels, "second": labels}.')
    count = len(next(iter(columns.values())) if gold is None else gold)
    for name, cells in columns.items():
        if len(cells) != count:
            raise Problem(f"{name}: {len(cells):,} values for {count:,} items. Give None for a skipped item.")
    coded = coders.from_columns(columns)
    if not coded.cells:
        raise Problem("coders: no item has a label. Give some.")
    return coders.commonest(coded, count, settings) if gold is None else (coded, list(gold))
