"""The finding, figure and table for one contrast of the planned entries, with the rest folded away."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from reportgen.analyses.planned.contrast import Cell, Contrast, Rate
from reportgen.analyses.planned.entries import Kind, Plan
from reportgen.analyses.planned.figures import by_rate, rate_chart, shows_every_group
from reportgen.analyses.trends.series import PeriodRates
from reportgen.model.study import Study
from reportgen.report.document import Block, Column, Details, Figure, Finding, Paragraph, Section, Table
from reportgen.report.numbers import MISSING, between, fixed, p_value, whole
from reportgen.report.prose import Prose
from reportgen.report.text import sentences
from reportgen.stats.verdict_test.judging import Reason, Verdict
from reportgen.support.arrays import Array

IN_VIEW = 6
NAMED = 3
NAMED_IN_FINDING = 2
MOST_ROWS = 300
MOST_FIGURES = 4
WORDS_LISTED = 8


class Supply(Struct, frozen=True, kw_only=True):
    """One wording's part in an entry's uses."""

    text: str
    share: float


def _supplies(texts: Array, counts: Array, most: int) -> list[Supply]:
    ranked, total = np.argsort(-counts, kind="stable")[:most], counts.sum()
    return [Supply(text=texts[row], share=counts[row] / total) for row in ranked if counts[row]]


def _per_million(value: float | None) -> str:
    return fixed(value, 1 if value and value < 10 else 0)


def _with_interval(rate: Rate) -> str:
    interval = f" ({between(*map(_per_million, rate.interval))})" if rate.interval else ""
    return _per_million(rate.per_million) + interval


class ContrastPage:
    def __init__(self, study: Study, plan: Plan, contrast: Contrast, over_time: PeriodRates | None) -> None:
        self.over_time = over_time
        self.study, self.planned, self.contrast, self.sides = study, plan.planned, contrast, contrast.sides
        self.id = "planned-over-time" if self.sides.is_time else "planned"
        self.say = Prose(
            "planned",
            study=study,
            plan=plan,
            contrast=contrast,
            sides=self.sides,
            unit=self.sides.unit_noun(contrast.units),
            rate=_per_million,
        )

    @cached_property
    def ranked(self) -> list[Cell]:
        """Confirmed differences first; then words as the author listed them, and categories by p."""

        def rank(cell: Cell) -> tuple[bool, bool, float]:
            is_word = self.planned[cell.entry].kind is Kind.WORD
            return not cell.differs, not is_word, 0 if is_word else cell.p or 2

        return sorted(self.contrast.leads, key=rank)

    @cached_property
    def in_view(self) -> list[Cell]:
        """The author's own words are seen whatever their verdict, if they leave room."""
        words = [cell for cell in self.contrast.leads if self.planned[cell.entry].kind is Kind.WORD]
        first = words if len(words) <= IN_VIEW else []
        return [*first, *(cell for cell in self.ranked if cell not in first)][
            : max(IN_VIEW, len(first) + NAMED)
        ]

    def _occurs(self, cell: Cell) -> bool:
        return self.planned[cell.entry].unmatched < self.planned[cell.entry].entries

    def _leading_supply(self, cell: Cell) -> Supply | None:
        """The commonest wording on the side that uses the entry more, unless the entry is that wording."""
        wordings, planned = self.contrast.wordings, self.planned[cell.entry]
        rows = wordings.rows(cell.entry)
        if planned.kind is Kind.WORD and "*" not in planned.name and rows.stop - rows.start < 2:
            return None
        own = wordings.counts[rows, [cell.group]].toarray().ravel()
        is_less = (cell.effect or 0) < 0 and not self.sides.is_time
        counts = wordings.totals[rows] - own if is_less else own
        return next(iter(_supplies(wordings.texts[rows], counts, 1)), None)

    def finding(self) -> Finding:
        say, contrast = self.say, self.contrast
        differing = [cell for cell in self.ranked if cell.differs]
        carried = [
            (cell, supply)
            for cell in differing
            if self.planned[cell.entry].kind is Kind.CATEGORY
            and (supply := self._leading_supply(cell))
            and supply.share > 0.5
        ]
        absent = [
            each for each, cell in zip(self.planned, contrast.leads, strict=True) if not self._occurs(cell)
        ]
        if not contrast.tested:
            occurring = [cell for cell in self.ranked if self._occurs(cell)]
            answer = say.only_counted(occurring[:NAMED_IN_FINDING]) if occurring else say.none_occurs()
        elif differing:
            answer = say.some_differ(len(differing), differing[:NAMED_IN_FINDING])
        elif all(cell.verdict == Verdict.TOO_FEW_UNITS for cell in contrast.leads if cell.p is not None):
            answer = say.too_few_units()
        else:
            answer = say.none_differs()
        # After a finding on the groups, that on time is brief, and is on the index only if it has news.
        is_second = self.sides.is_time and len(self.study.design.labels) > 1
        absent = [] if is_second else absent
        uncountable = [each for each in absent if not each.is_countable]
        absent = [each for each in absent if each.is_countable]
        caveat = sentences(
            say.carried(*carried[0], len(carried) - 1) if carried else None,
            say.lone_texts() if differing and contrast.units.chunked.any() else None,
            say.absent(absent[:NAMED], len(absent)) if 0 < len(absent) < len(self.planned) else None,
            say.uncountable(uncountable[:NAMED]) if uncountable else None,
        )
        return Finding(
            question=say.contrast_question(),
            target=self.id,
            answer=answer,
            caveat=caveat,
            is_main=bool(differing) or not is_second,
        )

    def _row(self, cell: Cell) -> dict[str, Any]:
        supply = self._leading_supply(cell)
        first, second = cell.own, cell.other
        if self.contrast.units.sample.is_two_sided and cell.group:
            first, second = second, first
        return {
            "entry": self.say.name(self.planned[cell.entry]),
            "verdict": self.say.verdict(cell),
            "first": _with_interval(first) if self._occurs(cell) else None,
            "second": _with_interval(second) if self._occurs(cell) else None,
            "first_rate": first.per_million,
            "second_rate": second.per_million,
            "uses": cell.own.count
            if self.contrast.has_reference
            else (cell.own.count or 0) + (cell.other.count or 0),
            "ratio": None if cell.effect is None else self.say.ratio(cell),
            "p": cell.p,
            "p_holm": cell.p_holm,
            "supply": supply and self.say.supply(supply),
            "reason": self.say.reason(cell.reason) if cell.reason is not Reason.NONE else MISSING,
        }

    def _table(self, caption: str, cells: list[Cell], keys: list[str], paper: str | None = None) -> Table:
        alpha, is_two = self.study.settings.alpha, self.contrast.units.sample.is_two_sided
        first, second = map(self.sides.shown, (0, 1)) if is_two else ("Per million", "Elsewhere")
        second = "In the reference list" if self.contrast.has_reference else second
        columns = [
            Column("entry", "Entry", str, "l"),
            Column("verdict", "Verdict", str, "w"),
            Column("uses", "Uses", whole),
            Column("first", first),
            Column("first_rate", first, _per_million),
            *(
                [Column("second", second), Column("second_rate", second, _per_million)]
                if self.sides.names[1:] or self.contrast.has_reference
                else []
            ),
            Column("ratio", "Rate ratio", gloss=self.say.ratio_gloss()),
            Column("p", "p", p_value),
            Column("p_holm", "Corrected p", lambda p: p_value(p, alpha), gloss=self.say.holm_gloss()),
            Column("supply", "Top word", str, "l", gloss=self.say.supply_gloss()),
            Column("reason", "Why not confirmed", str, "w"),
        ]
        rows = list(map(self._row, cells))
        wanted = {"entry", "verdict", *keys}
        filled = [
            c for c in columns if c.key in wanted and any(row[c.key] not in (None, MISSING) for row in rows)
        ]
        return Table(caption, filled, [{c.key: row[c.key] for c in filled} for row in rows], paper)

    def _figure(self, name: str, entries: list[int], paper: bool = False) -> Figure:
        say = self.say
        if self.over_time:
            lines = self.over_time.chart([self.planned[entry].name for entry in entries], entries)
            return Figure(name, say.time_caption(), say.time_alt(len(entries)), lines, paper)
        chart = rate_chart(
            self.contrast, self.planned, entries, say.axis(), (say.its_group(), say.the_rest())
        )
        caption = say.figure_caption(shows_every_group(self.contrast))
        return Figure(name, caption, say.figure_alt(len(entries)), chart, paper)

    def _supply_table(self) -> Table:
        wordings, rows = self.contrast.wordings, []
        for entry, planned in enumerate(self.planned[:MOST_ROWS]):
            texts, totals = wordings.texts[wordings.rows(entry)], wordings.totals[wordings.rows(entry)]
            words = self.say.supplies(_supplies(texts, totals, WORDS_LISTED), len(texts))
            rows.append(
                {"entry": self.say.name(planned), "matched": self.say.matched(planned), "words": words}
            )
        columns = [
            Column("entry", "Entry", str, "w"),
            Column("matched", "Entries found"),
            Column("words", "Words, and their share of its uses", str, "w"),
        ]
        return Table(self.say.supply_caption(), columns, rows)

    def _details(self) -> list[Block]:
        say, contrast = self.say, self.contrast
        cells = contrast.leads
        if not contrast.units.sample.is_two_sided:
            every = [cell for lead in cells if self._occurs(lead) for cell in contrast.cells[lead.entry]]
            cells = every if 0 < len(every) <= MOST_ROWS else cells
        cells = cells if len(cells) <= MOST_ROWS else self.ranked[:MOST_ROWS]
        keys = ["uses", "first", "second", "ratio", "p", "p_holm", "reason"]
        everything: list[Block] = [self._table(say.full_caption(), cells, keys)]
        if len(self.planned) > len(self.in_view):
            occurring = [cell.entry for cell in self.ranked if self._occurs(cell)]
            size = len(next(by_rate(contrast, occurring), []))
            everything += [
                self._figure(f"{self.id}-{number}", entries)
                for number, entries in enumerate(by_rate(contrast, occurring[: MOST_FIGURES * size]), 1)
            ]
        return [
            Details(say.full_summary(), everything),
            Details(say.supply_summary(), [self._supply_table()]),
        ]

    def section(self) -> Section:
        say, shown = self.say, self.in_view
        blocks: list[Block] = [Paragraph(say.opening())]
        if occurring := [cell.entry for cell in shown if self._occurs(cell)]:
            blocks.append(self._figure(self.id, occurring, paper=True))
        keys = ["first_rate", "second_rate", "p_holm", "supply"]
        blocks.append(self._table(say.table_caption(len(shown)), shown, keys, self.id))
        return Section(self.id, say.contrast_question(), [*blocks, *self._details()])
