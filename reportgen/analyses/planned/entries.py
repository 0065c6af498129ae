"""What was planned: each word and category, with what it matches and the name it may be published under."""

from enum import StrEnum
from functools import cached_property, partial

from msgspec import Struct
from scipy import sparse

from reportgen.analyses.planned.reference import in_reference
from reportgen.analyses.planned.sides import Sides
from reportgen.analyses.verdict.units import Units
from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.matches import Matches
from reportgen.counting.matching.wordings import Wording, Wordings
from reportgen.model.study import Study
from reportgen.privacy import private_spans
from reportgen.problems import printable
from reportgen.support.workers import Workers


class Kind(StrEnum):
    WORD = "word"
    CATEGORY = "category"


class Planned(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    entries: int = 1
    unmatched: int = 0
    """How many of its entries match nothing."""
    is_countable: bool = True
    is_private: bool = False


class Plan:
    """The planned words, then the categories. Each is one column of the counts."""

    def __init__(self, study: Study, corpus: Corpus, workers: Workers) -> None:
        self._masks, self._corpus = study.settings.mask, corpus
        keep_case = study.settings.keep_case
        words = list(dict.fromkeys(" ".join(word.split()) for word in study.settings.words))
        alone = [[word] for word in words]
        self.words = Matches.find(corpus, alone, workers, keep_case)
        families = [(alone, keep_case)] if words else []
        self._matches = [self.words]
        self.planned = list(map(self._word, words, self.words.wordings(), range(1, len(words) + 1)))
        self.unmatched = 0
        """How many of the lexicon's entries match nothing."""
        if lexicon := study.lexicon:
            lists = list(lexicon.categories.values())
            keep_case = keep_case and lexicon.has_case
            families.append((lists, keep_case))
            matches = Matches.find(corpus, lists, workers, keep_case)
            self._matches.append(matches)
            unmatched = set(matches.unmatched)
            self.unmatched = len(unmatched)
            self.planned += [
                Planned(
                    name=printable(name),
                    kind=Kind.CATEGORY,
                    entries=len(entries),
                    unmatched=len(unmatched.intersection(entries)),
                )
                for name, entries in zip(lexicon.names, lists, strict=True)
            ]
        self.in_reference = partial(in_reference, study, families, workers)

    def _word(self, entry: str, wordings: list[Wording], number: int) -> Planned:
        corpus = self._corpus
        (words,) = corpus.tokenizer.words_of([entry])
        is_private = (
            (self._masks and bool(private_spans(entry)))
            or any(term is not None and corpus.is_private[term] for term in corpus.look_up(words))
            # "quillo*" would say how the one address that it matches begins.
            or (bool(wordings) and entry != "@*" and all(each.is_private for each in wordings))
        )
        return Planned(
            name=f"[masked entry {number}]" if is_private else printable(entry),
            kind=Kind.WORD,
            unmatched=int(not wordings),
            is_countable=entry not in self.words.uncountable,
            is_private=is_private,
        )

    @cached_property
    def by_document(self) -> sparse.csr_array:
        return sparse.hstack([each.count() for each in self._matches], "csr")

    def by_stretch(self, units: Units) -> sparse.csr_array:
        """Counts over the stretches that these units are made of."""
        if not units.chunked.any():
            return self.by_document
        return sparse.hstack([each.count(units.starts) for each in self._matches], "csr")

    def wordings(self, sides: Sides) -> Wordings:
        return Wordings.joined([each.wordings(sides.members) for each in self._matches])
