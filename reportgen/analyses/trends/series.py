"""Rates by period, with their intervals, and the chart of them."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from reportgen.analyses.periods import Periods
from reportgen.analyses.verdict.units import gather_units
from reportgen.counting.corpus import Corpus
from reportgen.model.design import EXCLUDED
from reportgen.model.study import Study
from reportgen.model.variables import Kind
from reportgen.report import charts
from reportgen.report.prose import Prose
from reportgen.report.text import plain
from reportgen.stats.verdict_test.rates import rates
from reportgen.support.arrays import Array

MOST_LINES = 6
YEARS_APART = 4


class PeriodRates(Struct, frozen=True, kw_only=True):
    """Arrays are lines × periods × columns, per million tokens, and NaN where a line has no text."""

    names: list[str]
    positions: Array
    lines: list[str]
    """The groups that have a line each; empty where all documents share one."""
    rate: Array
    low: Array
    high: Array
    ticks: list[tuple[float, str]]
    time_name: str

    def chart(self, titles: list[str], columns: list[int] | None = None) -> charts.Lines:
        colours = [charts.colour_of(n, len(self.lines)) for n in range(len(self.lines))] or [charts.NEUTRAL]

        def lines(column: int) -> list[charts.Line]:
            return [
                charts.Line(
                    x=self.positions,
                    y=rate[:, column],
                    low=low[:, column],
                    high=high[:, column],
                    colour=colour,
                )
                for rate, low, high, colour in zip(self.rate, self.low, self.high, colours, strict=True)
            ]

        return charts.Lines(
            panels=list(zip(titles, map(lines, columns or range(len(titles))), strict=True)),
            ticks=self.ticks,
            x_axis=self.time_name,
            y_axis=plain(Prose("trends").rate_axis()),
            legend=list(zip(self.lines, colours, strict=False)),
        )


def _ticks(study: Study, periods: Periods) -> list[tuple[float, str]]:
    """Round numbers or years where periods are runs of values; otherwise the periods' own names."""
    time, first, last = study.design.time, periods.positions[0], periods.positions[-1]
    is_scale = time and time.kind is not Kind.TEXT and periods.names != periods.firsts
    if not is_scale or last - first < YEARS_APART:
        return list(zip(periods.positions.tolist(), periods.firsts, strict=True))
    power = 10 ** np.floor(np.log10((last - first) / 4))
    step = next(int(each * power) for each in (1, 2, 5, 10) if 4 * each * power >= last - first)
    return [(year, str(year)) for year in range(-int(-first // step) * step, int(last) + 1, step)]


def rates_over_time(
    study: Study, corpus: Corpus, counts: sparse.csr_array, columns: Array | None = None
) -> PeriodRates:
    """`counts` is documents × anything. Copies count once, and intervals allow for how units differ."""
    design = study.design
    assert design.time
    periods = Periods.of(design.time, design.units)
    is_by_group = 1 < len(design.labels) <= MOST_LINES and design.label_sets is None
    lines = design.labels if is_by_group and design.label_variable != design.time.name else []
    shape = (len(lines) or 1, len(periods.names))
    sets = np.where(
        periods.codes == EXCLUDED, EXCLUDED, periods.codes + (design.groups * shape[1] if lines else 0)
    )
    by_set = replace(design, labels=[""] * (shape[0] * shape[1]), groups=sets, label_sets=None, strata=None)
    units = gather_units(corpus, by_set, seed=study.settings.seed, cut_lone_texts=False)
    sample = units.sample
    found = rates(
        units.gather(counts, columns),
        sample.lengths,
        sample.units,
        sample.labels,
        sample.group_count,
        study.settings.alpha,
    )
    rate, low, high = (1e6 * each.reshape(*shape, -1) for each in (found.rate, found.low, found.high))
    return PeriodRates(
        names=periods.names,
        positions=periods.positions,
        lines=lines,
        rate=rate,
        low=low,
        high=high,
        ticks=_ticks(study, periods),
        time_name=design.time.name,
    )


def period_rates(study: Study, corpus: Corpus, terms: Array) -> PeriodRates:
    return rates_over_time(study, corpus, corpus.matrix, terms)
