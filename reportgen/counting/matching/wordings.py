"""The words and phrases that supply a list's uses, as they may be published."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from scipy import sparse

from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.automaton import NO_FORM
from reportgen.counting.matching.entries import UNSPACED
from reportgen.problems import printable
from reportgen.support.arrays import Array

_SPACE_IN_UNSPACED = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")


class Wording(NamedTuple):
    text: str
    total: int
    is_private: bool
    """Whether the text holds a stand-in for a masked term."""


def _published(corpus: Corpus, forms: Array) -> tuple[list[str], Array]:
    """The text of each row of forms, and whether any of it is masked."""
    distinct, places = np.unique(forms, return_inverse=True)
    places, terms = places.reshape(forms.shape), corpus.written.term_of[distinct]
    is_private = corpus.is_private[terms] & (distinct != NO_FORM)
    words = np.array([printable(corpus.written.forms[form]) for form in distinct.tolist()], object)
    words[is_private] = corpus.shown(terms[is_private])
    texts = words[places[:, 0]]
    for column in range(1, forms.shape[1]):
        rows = np.flatnonzero(forms[:, column] != NO_FORM)
        texts[rows] = [
            _SPACE_IN_UNSPACED.sub("", each) for each in texts[rows] + " " + words[places[rows, column]]
        ]
    return texts.tolist(), is_private[places].any(axis=1)


class Wordings(Struct, frozen=True, kw_only=True):
    """A row is a wording in a list. Rows stand list by list, commonest first. Iterating gives each list's."""

    offsets: Array
    """Where each list's rows start."""
    texts: Array
    is_private: Array
    totals: Array
    counts: sparse.csr_array
    """Rows × groups."""

    @classmethod
    def of(cls, corpus: Corpus, forms: Array, signs: sparse.csr_array, counts: sparse.csr_array) -> Self:
        """From kinds of match: their forms, their sign in each list, and their uses in all and by group."""
        texts, is_private = _published(corpus, forms)
        distinct = sorted(set(texts))
        number_of = {text: number for number, text in enumerate(distinct)}
        text_of, cells = np.fromiter(map(number_of.__getitem__, texts), np.int64), signs.tocoo()
        keys = cells.col.astype(np.int64) * len(distinct) + text_of[cells.row]
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        sums = sparse.csr_array((cells.data, (rows, cells.row)), (len(firsts), len(texts))) @ counts
        totals, lists = sums[:, [0]].toarray().ravel(), cells.col[firsts]
        order = np.lexsort((-totals, lists))
        order = order[totals[order] > 0]
        kinds = cells.row[firsts[order]]
        return cls(
            offsets=np.searchsorted(lists[order], np.arange(signs.shape[1] + 1)),
            texts=np.array(texts, object)[kinds],
            is_private=is_private[kinds],
            totals=totals[order],
            counts=sums[order][:, 1:],
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The lists of each, one after another."""
        return cls(
            offsets=np.cumsum([0, *np.concatenate([np.diff(part.offsets) for part in parts])]),
            texts=np.concatenate([part.texts for part in parts]),
            is_private=np.concatenate([part.is_private for part in parts]),
            totals=np.concatenate([part.totals for part in parts]),
            counts=sparse.vstack([part.counts for part in parts], "csr"),
        )

    def rows(self, number: int) -> slice:
        return slice(*self.offsets[number : number + 2])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> list[Wording]:
        columns = (each[self.rows(number)].tolist() for each in (self.texts, self.totals, self.is_private))
        return list(map(Wording, *columns))

    def __iter__(self) -> Iterator[list[Wording]]:
        return map(self.__getitem__, range(len(self)))
