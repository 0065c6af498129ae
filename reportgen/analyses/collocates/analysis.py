from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.analyses.base import Analysis
from reportgen.analyses.collocates.page import listed_nodes, section
from reportgen.analyses.collocates.result import FEWEST_PAIRS, MOST_COLLOCATES, Company, companies
from reportgen.analyses.collocates.windows import find_windows
from reportgen.analyses.keywords.analysis import KeywordAnalysis
from reportgen.analyses.planned.analysis import PlannedAnalysis
from reportgen.analyses.planned.entries import Kind
from reportgen.analyses.planned.sides import sides_of
from reportgen.analyses.verdict.units import gather_units
from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.matches import Places
from reportgen.report.document import Chapter
from reportgen.report.prose import Prose

LEADING_KEYWORDS = 10
MOST_KEYWORDS = 30
SCHEMA = pa.schema(
    dict.fromkeys(("node", "group", "collocate"), pa.string())
    | {"count": pa.int64(), "log_dice": pa.float64()}
    | dict.fromkeys(("units", "node_count", "collocate_count"), pa.int64())
)


class CollocateAnalysis(Analysis):
    key, prose = "collocates", "collocates"

    def is_wanted(self) -> bool:
        return self.context.corpus is not None and self.study.settings.only != "classifiers"

    def _planned_nodes(self) -> tuple[list[str], Places]:
        if not (found := self.context.find(PlannedAnalysis)):
            return [], Places(*np.zeros((3, 0), int))
        words = [each for each in found.plan.planned if each.kind is Kind.WORD]
        is_node = np.array([not each.is_private and not each.unmatched for each in words], bool)
        places = found.plan.words.places()
        places = places.take(is_node[places.lists])
        names = [each.name for each, is_kept in zip(words, is_node, strict=True) if is_kept]
        return names, places._replace(lists=(np.cumsum(is_node) - 1)[places.lists])

    def _keyword_nodes(self, corpus: Corpus, planned: list[str]) -> list[int]:
        if not (found := self.context.find(KeywordAnalysis)):
            return []
        taken = set(corpus.look_up([name for name in planned if "*" not in name]))
        terms = [term for term in found.leading_terms() if term not in taken and not corpus.is_private[term]]
        return terms[: min(max(LEADING_KEYWORDS, len(self.study.design.labels)), MOST_KEYWORDS)]

    def compute(self) -> None:
        corpus, study = self.context.corpus, self.study
        assert corpus
        planned, places = self._planned_nodes()
        terms = self._keyword_nodes(corpus, planned)
        self.names, self.planned_count = planned + corpus.shown(np.array(terms, int)), len(planned)
        self.companies: list[Company] = []
        if not self.names:
            return
        self.sides = sides_of(study.design)[0]
        self.units = gather_units(corpus, self.sides.design, seed=study.settings.seed)
        node_of = {term: node for node, term in enumerate(terms, len(planned))}
        windows = find_windows(corpus, places, node_of, study.settings.window, self.context.workers)
        found = companies(corpus, self.sides, self.units, windows, corpus.is_stop_word(study.stop_words))
        self.companies = sorted(found, key=lambda each: each.node)

    def tables(self) -> dict[str, pa.Table]:
        rows = [
            {
                "node": self.names[company.node],
                "group": self.sides.design.labels[company.group],
                "collocate": each.word,
                "count": each.count,
                "log_dice": each.log_dice,
                "units": each.units,
                "node_count": company.uses,
                "collocate_count": each.uses,
            }
            for company in self.companies
            for each in company.collocates
        ]
        return {"collocates": pa.Table.from_pylist(rows, SCHEMA)} if self.names else {}

    def record(self) -> dict[str, Any]:
        return {self.key: {"nodes": self.names, "window": self.study.settings.window}} if self.names else {}

    def chapter(self) -> Chapter:
        if not self.names:
            return Chapter(sections=[])
        unit = self.sides.unit_noun(self.units)
        say = Prose(self.prose, study=self.study, unit=unit, fewest=FEWEST_PAIRS, most=MOST_COLLOCATES)
        nodes = listed_nodes(self.names, self.planned_count, self.companies, self.units.per_group)
        return Chapter(
            sections=[section(nodes, self.sides, say)] if nodes else [],
            methods=[say.methods(self.planned_count, len(self.names) - self.planned_count)],
            downloads={"data/collocates.csv": say.download()},
        )
