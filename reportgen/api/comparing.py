"""reportgen.compare"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from reportgen.analyses.systems.analysis import SystemAnalysis
from reportgen.analyses.systems.choice import GivenMetricSettings
from reportgen.api.answer import Answer, analysed
from reportgen.api.items import Frame, is_frame, make_study
from reportgen.model.study import Study
from reportgen.problems import Problem, printable, quoted
from reportgen.reading.predictions.memory import answers_of, check_indexes, coders_of, gold_cells
from reportgen.reading.tables.cells import cell_text
from reportgen.report.document import Block, Table, walk
from reportgen.settings import Settings, validated
from reportgen.stats.metrics.means import Given

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]


class Comparison(Answer):
    """What `compare` found."""

    def _rows(self, table: str) -> list[Row]:
        return self._tables[table].to_pylist() if table in self._tables else []

    @property
    def scores(self) -> list[Row]:
        """The rows of scores.csv: the chosen metric first, and best first."""
        return self._rows("scores")

    @property
    def gains(self) -> list[Row]:
        """The rows of gains.csv."""
        return self._rows("gains")

    @property
    def systems(self) -> list[Row]:
        """The rows of systems.csv, best first."""
        return self._rows("systems")

    @property
    def comparisons(self) -> list[Row]:
        """The rows of comparisons.csv."""
        return self._rows("comparisons")

    @property
    def tables(self) -> list[str]:
        """The names that `to_frame` takes."""
        return list(self._tables)

    def to_frame(self, table: str = "systems") -> "pandas.DataFrame":
        """Any table that the command would write to data/, by its name without ".csv"."""
        if table not in self._tables:
            raise Problem(f"There is no table {quoted([table])}. These are {quoted(self._tables, 30)}.")
        return self._tables[table].to_pandas()


def _as_metric(function: Callable[[Any, Any], float], study: Study, gold: Any) -> Given:
    """The function gets labels as the caller has them: numbers stay numbers."""
    design = study.design
    if not design.has_labels:
        raise Problem("metric: a function needs gold labels. Per-item scores are compared by their mean.")
    labels: list[Any] = design.labels
    if gold is not None and design.label_sets is None:
        own = dict(
            zip(design.groups.tolist(), gold.to_pylist() if hasattr(gold, "to_pylist") else gold, strict=True)
        )
        if all(map(np.isscalar, own.values())):  # and not sets that each hold one label
            labels = [own[number] for number in range(len(labels))]
    other = "" if any(isinstance(each, str) for each in labels) else int(min(labels)) - 1
    takes_scores = all(each.class_scores is not None for split in study.systems.values() for each in split)
    name = printable(getattr(getattr(function, "func", function), "__name__", "function")).strip("<>")
    return Given(name, function, np.array([*labels, other]), takes_scores)


def compare(
    gold: Iterable[Any] | None,
    predictions: Mapping[str, Any],
    *,
    metric: str | Callable[[Any, Any], float] | None = None,
    classes: Sequence[Any] | None = None,
    focus: str | None = None,
    columns: Sequence[Any] | None = None,
    multilabel: str | None = None,
    units: Iterable[Any] | None = None,
    folds: Iterable[Any] | None = None,
    texts: Iterable[str] | None = None,
    slices: Mapping[str, Iterable[Any]] | None = None,
    coders: Mapping[str, Iterable[Any]] | None = None,
    scale: str | None = None,
    label_map: Mapping[Any, Any] | None = None,
    alpha: float = 0.05,
    seed: int = 0,
    jobs: int | None = None,
) -> Comparison:
    """Compare systems with each other and with the majority baseline. Items are matched by position.

    A system is labels, sets of labels or class scores, whose `columns` are the sorted gold labels unless
    given. With no `gold` it is per-item scores, or else is judged by the commonest answer of the `coders`.

    >>> compare([0, 0, 1, 1], {"model": [0, 0, 1, 0]}, metric="macro_recall").scores[0]["score"]
    0.75
    """
    if slices is not None and not is_frame(slices):
        raise Problem('slices: give each variable a name and a value for each item, as in {"genre": genres}.')
    chosen = {
        "metric": None if callable(metric) else metric,
        "classes": None
        if classes is None
        else list(map(cell_text, [classes] if np.isscalar(classes) else classes)),
        "focus": None if focus is None else str(focus),
        "label_map": {cell_text(key): cell_text(value) for key, value in (label_map or {}).items()},
        "slices": None if slices is None else list(Frame(slices)),
        **{"multilabel": multilabel, "scale": scale, "alpha": alpha, "seed": seed},
    }
    settings = Settings(only="classifiers", **validated(chosen, "compare()"))
    gold = list(gold) if gold is not None and hasattr(gold, "__next__") else gold
    check_indexes(gold, predictions)
    cells, coded = None if gold is None else gold_cells(gold, columns), None
    if coders is not None:
        coded, cells = coders_of(coders, settings, cells)
    answers = replace(answers_of(predictions, cells, classes=columns, folds=folds), coded=coded)
    study = make_study(
        settings, data=slices, text=texts, label=cells, unit=units, answers=answers, label_role="gold"
    )
    given = _as_metric(metric, study, gold) if callable(metric) else None
    if given:
        study = replace(study, settings=GivenMetricSettings(**vars(study.settings), given=given))
    try:
        context = analysed(study, jobs)
    except Problem:
        if given and given.failure:
            raise Problem(f"metric: {given.name} failed: {given.failure}") from given.failure
        raise
    if (analysis := context.find(SystemAnalysis)) is None:
        raise Problem("No item has a gold label, or one commonest answer among the coders.")
    chapter = analysis.chapter()
    shown: list[Block] = [each for each in walk(chapter.sections) if isinstance(each, Table) and each.paper]
    return Comparison(chapter.findings[0], context.tables(), shown[:2])
