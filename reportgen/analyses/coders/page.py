"""The coders' part of the page. With systems, they are in view; without, the coders are."""

import numpy as np
from msgspec import Struct

from reportgen.analyses.coders.beside import Standing
from reportgen.analyses.coders.result import CoderResult, Kappas
from reportgen.analyses.coders.tables import Row, coder_rows, system_rows
from reportgen.report import charts
from reportgen.report.document import Block, Column, Details, Figure, Finding, Paragraph, Section, Table
from reportgen.report.numbers import between, fixed, p_value, whole
from reportgen.report.prose import Prose
from reportgen.report.text import plain, strong
from reportgen.stats.agreement import Level

SECTION = "coders"
IN_VIEW = 6
MOST_DRAWN = 12
MOST_LISTED = 100


def _kappa_row(kappas: Kappas | None) -> Row:
    if kappas is None:
        return dict.fromkeys(("items", "same", "kappa", "range", "plain"))
    main = kappas.main
    return {
        "items": main.items,
        "same": 1 - kappas.plain.observed,
        "kappa": main.value,
        "range": (main.low, main.high),
        "plain": kappas.plain.value,
    }


class CoderPage(Struct, frozen=True):
    result: CoderResult
    say: Prose
    alpha: float

    @property
    def is_ordered(self) -> bool:
        return self.result.scale.level is not Level.NOMINAL

    def finding(self) -> Finding:
        named = {
            standing.name.lower(): [each.system for each in self.result.systems if each.standing is standing]
            for standing in Standing
        }
        return Finding(
            question=self.say.question(),
            target=SECTION,
            answer=self.say.answer(**named),
            caveat=self.say.caveat(),
        )

    def _kappa_columns(self) -> list[Column]:
        say = self.say
        return [
            Column("items", "Items", whole),
            Column("same", "Same label", say.share),
            Column("kappa", "Weighted κ" if self.is_ordered else "κ", fixed),
            Column("range", say.interval_heading(), lambda ends: between(*map(fixed, ends))),
            *([Column("plain", "Plain κ", fixed)] if self.is_ordered else []),
        ]

    def _pairs(self, most: int) -> list[tuple[tuple[int, int], Kappas]]:
        """Those that share most items."""
        return sorted(self.result.pairs.items(), key=lambda pair: -pair[1].plain.items)[:most]

    def _pair_table(self, most: int, paper: str | None = None) -> Table:
        rows = [{"pair": pair, **_kappa_row(kappas)} for pair, kappas in self._pairs(most)]
        columns = [Column("pair", "Coders", self.say.pair, "l"), *self._kappa_columns()]
        return Table(self.say.pairs_caption(len(rows)), columns, rows, paper)

    def _pair_figure(self) -> Figure:
        pairs = self._pairs(MOST_DRAWN)
        found = [kappas.main for _, kappas in pairs]
        series = charts.Series(
            "", [each.value for each in found], [(each.low, each.high) for each in found], [True] * len(found)
        )
        labels = [self.say.pair(pair) for pair, _ in pairs]
        chart = charts.Intervals(labels, [series], self.say.kappa_axis(), zero_line=True)
        return Figure("coders-pairs", self.say.pair_figure(len(pairs)), self.say.pair_alt(found), chart)

    def _system_table(self, rows: list[Row], paper: str | None = None) -> Table:
        say = self.say
        columns = [
            Column("system", "System", strong, "l"),
            Column("standing", "Beside a coder", str, "l"),
            Column("gap", say.gap_heading(), say.gap),
            Column("coder_gap", "A coder", say.gap),
            Column("p_holm", "Corrected p", lambda p: p_value(p, self.alpha)),
        ]
        return Table(say.systems_caption(len(rows)), columns, rows, paper)

    def _system_figure(self) -> Figure:
        systems, factor = self.result.systems[:MOST_DRAWN], 1 if self.is_ordered else 100
        series = charts.Series(
            "",
            [factor * each.gain for each in systems],
            [(factor * each.low, factor * each.high) for each in systems],
            [each.standing is not Standing.UNCLEAR for each in systems],
        )
        labels = [each.system for each in systems]
        chart = charts.Intervals(labels, [series], plain(self.say.gain_axis()), zero_line=True)
        return Figure(
            "coders-systems", self.say.system_figure(len(systems)), self.say.system_alt(), chart, True
        )

    def _system_details(self) -> Details:
        say, rows = self.say, system_rows(self.result)
        for row in rows:
            row |= {"range": (row["low"], row["high"]), "matched": (row["coders_matched"], row["coders"])}
        columns = [
            *self._system_table(rows).columns,
            Column("gain", "Lead", say.lead),
            Column("range", say.interval_heading(), lambda ends: between(*map(say.lead, ends))),
            Column("matched", "Coders matched", lambda counts: say.out_of(*counts)),
        ]
        kappas = [
            {"system": each.system, **_kappa_row(self.result.with_commonest.get(each.system))}
            for each in self.result.systems
        ]
        blocks: list[Block] = [
            Paragraph(say.leaving_out()),
            Table(say.all_systems_caption(), columns, rows),
            Table(say.commonest_caption(), [columns[0], *self._kappa_columns()], kappas),
        ]
        return Details(say.systems_summary(), blocks)

    def _coder_details(self) -> Details:
        rows = coder_rows(self.result)
        busiest = np.sort(np.argsort(-self.result.labels_given, kind="stable")[:MOST_LISTED])
        columns = [
            Column("coder", "Coder", str, "l"),
            Column("items", "Items", whole),
            Column("gap", self.say.gap_heading(), self.say.gap),
        ]
        table = Table(self.say.coders_caption(len(busiest)), columns, [rows[each] for each in busiest])
        return Details(self.say.coders_summary(), [table])

    def section(self) -> Section:
        say, result = self.say, self.result
        blocks: list[Block] = [Paragraph(say.alpha_explained())]
        pairs: list[Block] = []
        if result.pairs:
            (pair, kappas), *_ = self._pairs(1)
            pairs = [Paragraph(say.kappa_explained(pair, kappas)), self._pair_table(MOST_LISTED)]
        if result.systems:
            in_view = self._system_table(system_rows(result)[:IN_VIEW], "beside-coders")
            blocks += [self._system_figure(), in_view, self._system_details()]
        elif pairs:
            blocks += [pairs.pop(0), self._pair_figure(), self._pair_table(IN_VIEW, "coders")]
            pairs = pairs if len(result.pairs) > IN_VIEW else []
        blocks += [Details(say.pairs_summary(), pairs)] if pairs else []
        return Section(
            SECTION, say.question(), [*blocks, self._coder_details(), Paragraph(say.limit(), "limit")]
        )
