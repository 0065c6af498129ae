"""Classes, worst first, and the pairs that are confused most."""

import numpy as np
from msgspec.structs import asdict

from reportgen.analyses.errors.classes import ClassScore, Mistake, mistakes, worst_first
from reportgen.analyses.errors.page.view import View
from reportgen.analyses.errors.slices import SMALL_ITEMS
from reportgen.report import charts
from reportgen.report.document import Block, Column, Details, Figure, Paragraph, Table
from reportgen.report.numbers import percent, whole
from reportgen.report.text import strong

IN_VIEW = 5
MOST_IN_MATRIX = 6
MOST_PAIRS = 10
MOST_TABLES = 20
"""Further systems get a row each, with their worst few classes."""
MOST_ROWS = 1600
"""Of the systems' tables together."""


class ClassPage:
    def __init__(self, view: View) -> None:
        self.view, self.outcomes, self.say = view, view.outcomes, view.prose("classes")
        self.classes = worst_first(self.outcomes, self.outcomes.lead)
        self.mistakes = mistakes(self.outcomes, self.outcomes.lead)

    @property
    def has_weak_class(self) -> bool:
        """Whether the worst of several classes is large enough, and far enough behind, for a finding."""
        worst, middle = self.classes[0], self.classes[len(self.classes) // 2]
        return len(self.classes) > 2 and worst.items >= SMALL_ITEMS and worst.f1 < middle.f1 - 0.1

    def _table(self, system: str, classes: list[ClassScore], most: int, paper: str | None = None) -> Table:
        columns = [
            Column("label", "Class", self.view.label, "l"),
            Column("f1", "F1", percent),
            Column("mistakes", "Mistaken for", str, "w"),
            Column("items", "Items", whole),
            Column("precision", "Precision", percent),
            Column("recall", "Recall", percent),
        ]
        rows = [
            asdict(each) | {"mistakes": self.say.mistaken_for(each.mistakes[: 1 if paper else 3])}
            for each in classes[:most]
        ]
        return Table(self.say.caption(system, len(rows), len(classes), bool(paper)), columns, rows, paper)

    def table(self) -> Table:
        most = MOST_IN_MATRIX if len(self.classes) <= MOST_IN_MATRIX else IN_VIEW
        return self._table(self.outcomes.lead, self.classes, most, f"{self.outcomes.split.name}-classes")

    def _matrix(self) -> charts.HeatMap:
        answers, labels = (
            self.outcomes.evaluation.answers[self.outcomes.lead],
            self.outcomes.study.design.labels,
        )
        names, cells = [labels[each] for each in answers.items.labels], answers.confusion
        cells = cells if cells[:, -1].any() else cells[:, :-1]
        shown = [[whole(round(n, 1 if n < 9.5 else 0)) if n > 0.04 else "" for n in row] for row in cells]
        columns = [*names, self.say.other_column()][: cells.shape[1]]
        return charts.HeatMap(
            cells / np.sum(cells, 1)[:, None], shown, names, columns, "Gold label", "Predicted"
        )

    def _bars(self, drawn: list[Mistake]) -> charts.Bars:
        labels = [f"{each.label} → {each.said or self.say.no_label()}" for each in drawn]
        return charts.Bars(
            labels,
            [each.items for each in drawn],
            [charts.NEUTRAL] * len(drawn),
            "Items",
            [],
            whole_labels=True,
        )

    def figure(self) -> Figure:
        """Only for a system that mistakes some class."""
        name, alt = f"{self.outcomes.split.name}-confusion", self.say.commonest(self.mistakes[0])
        if len(self.classes) <= MOST_IN_MATRIX and self.outcomes.study.design.label_sets is None:
            return Figure(name, self.say.matrix_caption(), alt, self._matrix())
        drawn = self.mistakes[:MOST_PAIRS]
        return Figure(name, self.say.pairs_caption(len(drawn)), alt, self._bars(drawn))

    def lead_blocks(self) -> list[Block]:
        return [self.figure(), self.table()] if self.mistakes else [self.table()]

    def every_system(self) -> list[Block]:
        say, outcomes = self.say, self.outcomes
        tabled, others = outcomes.systems[:MOST_TABLES], outcomes.systems[MOST_TABLES:]
        blocks: list[Block] = [Paragraph(say.glossary())]
        for system in tabled:
            is_lead = system == outcomes.lead
            classes = self.classes if is_lead else worst_first(outcomes, system)
            table = self._table(system, classes, MOST_ROWS if is_lead else MOST_ROWS // len(tabled))
            blocks.append(Details(say.system_summary(system, classes[0]), [table]) if tabled[1:] else table)
        if others:
            columns = [Column("system", "System", strong, "l"), Column("worst", "Worst classes", str, "w")]
            rows = [{"system": each, "worst": say.worst(worst_first(outcomes, each)[:3])} for each in others]
            blocks.append(
                Details(say.others_summary(len(rows)), [Table(say.others_caption(), columns, rows)])
            )
        return blocks
