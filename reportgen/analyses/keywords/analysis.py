"""Which words tell the groups apart?"""

from functools import cached_property
from statistics import median_low
from typing import Any

import pyarrow as pa
from msgspec.structs import asdict

from reportgen.analyses.base import Analysis, NotApplicable
from reportgen.analyses.keywords.compute import Comparison
from reportgen.analyses.keywords.contexts import along_text, with_lines
from reportgen.analyses.keywords.explorer.section import explorer_section, frequency_plot
from reportgen.analyses.keywords.page.checks import checks_section, checks_with_figures
from reportgen.analyses.keywords.page.concordance import strips_figure
from reportgen.analyses.keywords.page.ranking import ranking_section
from reportgen.analyses.keywords.page.strata import only_without_strata, strata_section, strata_sizes
from reportgen.analyses.keywords.page.words import Words
from reportgen.analyses.keywords.page.worked import worked_prose
from reportgen.analyses.keywords.placebo import DEALS
from reportgen.analyses.keywords.tally import members_of
from reportgen.model.variables import Variable
from reportgen.report.document import Block, Chapter, Finding, Section
from reportgen.report.numbers import whole


class KeywordAnalysis(Analysis):
    key, prose = "keywords", "keywords/finding"

    def is_wanted(self) -> bool:
        design = self.study.design
        # Coders' ratings need not give the items any groups, and then nothing was asked.
        has_groups = design.has_labels and (self.study.coders is None or len(design.labels) > 1)
        has_contrast = has_groups or bool(self.study.reference)
        return has_contrast and self.study.settings.only != "classifiers"

    def compute(self) -> None:
        if self.context.corpus is None:
            raise NotApplicable("There is no text column, so there are no words to compare.")
        self.corpus = self.context.corpus
        self.result = Comparison(self.study, self.corpus, self.context.workers).run()

    @cached_property
    def words(self) -> Words:
        return Words(self.study, self.corpus, self.result)

    def leading_terms(self) -> list[int]:
        """The corpus's numbers for the keywords that the page lists: each group's best in turn, each once."""
        rows = list(filter(self.words.is_keyword, self.words.tops))
        return list(dict.fromkeys(self.result.tested[self.result.places[rows]].tolist()))

    def tables(self) -> dict[str, pa.Table]:
        return {"keywords": self.result.table}

    def record(self) -> dict[str, Any]:
        result, words, cells = self.result, self.words, self.result.workings
        record = {
            "terms_tested": len(result.tested),
            "keywords": {label: words.listings[n].keywords for n, label in enumerate(result.labels)},
            "chi2_reported": int(result.chi2_reported.sum()),
            "units": result.units and asdict(result.units),
            "correction": result.adjustments and asdict(result.adjustments),
            "placebo": result.placebo and asdict(result.placebo),
            "looked_up": self._looked_up(),
            "worked": [
                {
                    "term": result.term(row),
                    "excess": cells and cells.excess[row],
                    "deviation": cells and cells.deviation[row],
                }
                for row in words.worked
            ],
            "listed": result.rows(sorted({row for one in words.listings for row in one.rows + words.worked})),
        }
        if self._strata:
            record["only_without_within"] = list(dict.fromkeys(words.terms(only_without_strata(words))))
        return {self.key: record}

    def _looked_up(self) -> dict[str, list[int]]:
        """Each planned single term's uses in each group."""
        members, found = members_of(self.study.design), {}
        for entry, term in self.words.planned.items():
            uses = self.corpus.matrix[:, [] if term is None else [term]].sum(axis=1)
            found[self.context.quoter.mask(entry)] = (members @ uses).tolist()
        return found

    @property
    def _strata(self) -> Variable | None:
        return self.study.design.strata if self.result.units else None

    def _headlines(self) -> dict[str, str]:
        result = self.result
        numbers = {"TermsTested": len(result.tested), "ChiSquaredReported": result.chi2_reported.sum()}
        if result.units:
            numbers |= {"Keywords": result.keyword_count, "Units": result.units.total}
        if result.placebo:
            numbers["ChiSquaredPlacebo"] = median_low(result.placebo.shuffled["chi2"])
        return {name: whole(value) for name, value in numbers.items()}

    def finding(self) -> Finding:
        words, placebo, strata = self.words, self.result.placebo, self._strata
        say = words.prose(
            "finding",
            by_chance=placebo and median_low(placebo.shuffled["chi2"]),
            lost=len(set(words.terms(only_without_strata(words)))) if strata else 0,
            is_incomparable=strata and not strata_sizes(words, strata)[1].any(),
        )
        return Finding(question=say.question(), target="keywords", answer=say.answer(), caveat=say.caveat())

    def _methods(self) -> list[str]:
        say = self.words.prose("methods", deals=DEALS)
        if not self.result.units:
            return [say.measures()]
        steps = [say.weigh(), say.score(), say.deal(), say.correct(), say.effect()]
        example = say.example(worked_prose(self.words, self.words.strongest).verdict_test())
        return [say.measures(), say.verdict_test(), *steps, example]

    def chapter(self) -> Chapter:
        words = self.words
        parts: list[Block] = [
            ranking_section(words),
            *([strata_section(words, self._strata)] if self._strata else []),
        ]
        self.context.draw_ahead([*parts, frequency_plot(words)])
        contexts = along_text(words)
        checks = checks_with_figures(words, contexts)
        self.context.draw_ahead([*strips_figure(words, contexts), *checks])
        contexts = with_lines(contexts, words, self.context.quoter, self.context.workers)
        parts += [explorer_section(words, contexts, self.study), checks_section(words, contexts, checks)]
        return Chapter(
            findings=[self.finding()],
            sections=[Section("keywords", self.say.question(), parts)],
            methods=self._methods(),
            headlines=self._headlines(),
            downloads={"data/keywords.csv": self.say.download()},
        )
