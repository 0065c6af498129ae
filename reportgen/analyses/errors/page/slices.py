"""The leading system's weakest slices, changes in the ranking, and every slice's scores."""

from functools import partial
from itertools import groupby

from msgspec.structs import asdict

from reportgen.analyses.errors.page.view import View
from reportgen.analyses.errors.slices import Estimate, Slice
from reportgen.analyses.errors.tables import Row
from reportgen.report import charts
from reportgen.report.document import Block, Column, Details, Figure, Paragraph, Table
from reportgen.report.numbers import whole
from reportgen.report.text import plain, strong
from reportgen.stats.metrics.base import Metric

IN_VIEW = 5
MOST_DRAWN = 8
MOST_LISTED = 100
MOST_COLUMNS = 6


class SlicePage:
    def __init__(self, view: View, slices: list[Slice]) -> None:
        self.outcomes, self.slices, self.say = view.outcomes, slices, view.prose("slices", slices=slices)
        self.metric, self.p_value = self.outcomes.item_metric, view.p_value
        # A low score on a few items should not push aside one that is sure.
        self.weakest = sorted(
            slices, key=lambda each: (not each.is_weak, each.is_small, self.lead(each).value)
        )
        self.weak = [each for each in self.weakest if each.is_weak]
        reversals = [(each, reversal) for each in slices for reversal in each.reversals]
        self.reversals = sorted(
            reversals, key=lambda pair: (pair[1].other != self.outcomes.lead, -pair[1].gain)
        )

    def lead(self, each: Slice) -> Estimate:
        return each.scores[self.metric.key][self.outcomes.lead]

    @property
    def is_asked(self) -> bool:
        return any(not each.slicing.is_length for each in self.slices)

    def _shown(self, most: int) -> list[Slice]:
        """All in their own order if they fit, or else the weakest."""
        return self.slices if len(self.slices) <= most else self.weakest[:most]

    def figure(self) -> Figure:
        drawn, factor = self._shown(MOST_DRAWN), 100 if self.metric.is_share else 1
        series = []
        for system in self.outcomes.systems[:2]:
            scores = [each.scores[self.metric.key][system] for each in drawn]
            intervals = [ends and (factor * ends[0], factor * ends[1]) for _, ends in scores]
            values = [factor * each.value for each in scores]
            series.append(charts.Series(system, values, intervals, [not each.is_small for each in drawn]))
        labels = [plain(self.say.cell(each)) for each in drawn]
        limits = (0, 100) if self.metric.is_share else None
        chart = charts.Intervals(labels, series, self.say.axis(), zero_line=False, limits=limits)
        caption, alt = self.say.figure_caption(drawn), self.say.alt(self.weakest[0])
        return Figure(f"{self.outcomes.split.name}-slices", caption, alt, chart, paper=self.is_asked)

    def table(self) -> Table:
        say = self.say
        columns = [
            Column("slice", "Slice", str, "l"),
            Column("verdict", "Verdict", str, "l"),
            Column("value", say.heading(self.metric), partial(say.score, self.metric)),
            Column("interval", say.interval_heading(), partial(say.interval, self.metric)),
            Column("items", "Items", whole),
        ]
        rows = [
            {
                "slice": say.cell(each),
                "verdict": say.verdict(each),
                "items": each.items,
                **self.lead(each)._asdict(),
            }
            for each in self._shown(IN_VIEW)
        ]
        return Table(say.caption(len(rows)), columns, rows, "slices" if self.is_asked else None)

    def _reversal_table(self) -> Table:
        columns = [
            Column("slice", "Slice", str, "l"),
            Column("system", "Better here", strong, "l"),
            Column("other", "Than", strong, "l"),
            Column("gain", "By", str),
            Column("p_holm", "Corrected p", self.p_value),
        ]
        rows = [
            {**asdict(change), "slice": self.say.cell(each), "gain": self.say.gain(change)}
            for each, change in self.reversals[:MOST_LISTED]
        ]
        return Table(self.say.reversals_caption(len(rows), len(self.reversals)), columns, rows)

    def _scores_table(self, slices: list[Slice], metric: Metric) -> Table:
        say, systems = self.say, self.outcomes.systems[:MOST_COLUMNS]
        listed = (
            slices if len(slices) <= MOST_LISTED else sorted(slices, key=self.weakest.index)[:MOST_LISTED]
        )
        columns = [Column("slice", "Slice", str, "l"), Column("verdict", "Verdict", str, "l")]
        columns += [Column("items", "Items", whole)]
        columns += [Column(f"system {n}", strong(name), str) for n, name in enumerate(systems, 1)]
        rows: list[Row] = [
            {"slice": say.value(each), "verdict": say.verdict(each), "items": each.items}
            | {
                f"system {n}": say.estimate(metric, each.scores[metric.key][name])
                if metric.key in each.scores
                else None
                for n, name in enumerate(systems, 1)
            }
            for each in listed
        ]
        return Table(say.scores_caption(slices[0].slicing, metric, len(rows), len(systems)), columns, rows)

    def details(self) -> Details:
        blocks: list[Block] = [Paragraph(self.say.explained())]
        if self.reversals:
            blocks.append(self._reversal_table())
        elif self.outcomes.systems[1:]:
            blocks.append(Paragraph(self.say.no_reversal()))
        metrics = {each.key: each for each in (self.metric, self.outcomes.ranking.metric)}
        for _, group in groupby(self.slices, lambda each: each.slicing.variable):
            slices = list(group)
            blocks += [
                self._scores_table(slices, metric)
                for key, metric in metrics.items()
                if any(key in each.scores for each in slices)
            ]
        return Details(self.say.details_summary(), blocks)
