"""The matches of a query in one study, with their counts under each of its comparisons."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from reportgen.analyses.planned.sides import Sides, sides_of
from reportgen.counting.corpus import Corpus
from reportgen.counting.count import count_study
from reportgen.counting.matching.matches import Matches, Places
from reportgen.model.design import EXCLUDED
from reportgen.model.study import Study
from reportgen.problems import Problem, suggestion
from reportgen.support.arrays import Array
from reportgen.support.workers import Workers


class Query(Struct, frozen=True, kw_only=True):
    text: str
    is_category: bool = False
    comparison: str | None = None


class Line(Struct, frozen=True, kw_only=True):
    group: str
    source: str
    before: str
    match: str
    after: str


class Count(Struct, frozen=True, kw_only=True):
    group: str
    uses: int
    tokens: int
    documents: int
    """Those that have a match."""
    all_documents: int


def _pages(study: Study, comparison: str | None) -> list[Study]:
    if comparison is None:
        return study.pages()
    named = {page.name.removeprefix(f"{study.name}-"): page for page in study.comparisons}
    if comparison not in named:
        advice = suggestion(comparison, named) if named else "Leave out --comparison."
        raise Problem(f'No comparison "{comparison}". {advice}')
    return [named[comparison]]


def _entries(study: Study, query: Query) -> tuple[list[str], bool]:
    """What to match, and whether case counts."""
    if not query.is_category:
        return [query.text], study.settings.keep_case
    if not (lexicon := study.lexicon):
        raise Problem('No lexicon. Name one in reportgen.toml: categories = "FILE"')
    named = dict(zip(lexicon.names, lexicon.categories.values(), strict=True))
    if query.text not in named:
        raise Problem(f'No category "{query.text}". {suggestion(query.text, named)}')
    return named[query.text], study.settings.keep_case and lexicon.has_case


class Concordance(Struct, frozen=True, kw_only=True):
    pages: list[Study]
    corpus: Corpus
    places: Places
    """Only those in documents that some page compares."""
    documents: Array

    @classmethod
    def of(cls, study: Study, query: Query, workers: Workers) -> "Concordance | None":
        """None if the study has no texts."""
        pages = _pages(study, query.comparison)
        entries, keep_case = _entries(pages[0], query)
        if (corpus := count_study(study, workers)) is None:
            return None
        matches = Matches.find(corpus, [entries], workers, keep_case)
        if matches.uncountable == entries:
            raise Problem(
                f'The tokenizer keeps nothing of "{query.text}". Give a word, or find punctuation with '
                "--tokenizer whitespace."
            )
        places = matches.places()
        documents = np.searchsorted(corpus.starts, places.starts, side="right") - 1
        is_kept = np.any([page.design.groups[documents] != EXCLUDED for page in pages], axis=0)
        return cls(pages=pages, corpus=corpus, places=places.take(is_kept), documents=documents[is_kept])

    def lines(self, reach: int) -> Iterator[Line]:
        """Group by group, in file order. A document is listed under the first page that compares it."""
        is_left = np.ones(len(self.documents), bool)
        for page in self.pages:
            design = page.design
            groups = design.groups[self.documents]
            own = np.flatnonzero(is_left & (groups != EXCLUDED))
            is_left[own] = False
            for row in own[np.argsort(groups[own], kind="stable")].tolist():
                start, document = self.places.starts[row], self.documents[row]
                before, match, after = self.corpus.text_around(start, start + self.places.lengths[row], reach)
                labels = (
                    [groups[row]] if design.label_sets is None else design.label_sets[document].nonzero()[0]
                )
                group = ",".join(design.labels[label] for label in labels)
                if design.time and not design.has_labels:
                    group = design.time.values[design.time.codes[document]]
                yield Line(
                    group=group,
                    source=page.documents.source(document),
                    before=before,
                    match=match,
                    after=after,
                )

    def _counts(self, sides: Sides) -> Iterator[Count]:
        for side, name in enumerate(sides.names):
            inside = sides.inside(side) & (sides.design.groups != EXCLUDED)
            using = self.documents[inside[self.documents]]
            yield Count(
                group=name,
                uses=len(using),
                tokens=int(self.corpus.lengths[inside].sum()),
                documents=len(np.unique(using)),
                all_documents=int(inside.sum()),
            )

    def counts(self) -> dict[str, list[Count]]:
        """By the name of each page."""
        return {
            page.name: [count for sides in sides_of(page.design) for count in self._counts(sides)]
            for page in self.pages
        }
