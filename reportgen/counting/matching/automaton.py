"""All entries as one graph of tokens, which is walked from every place of the stream at once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from scipy import sparse

from reportgen.counting.matching.entries import Entry, Part
from reportgen.counting.matching.vocabulary import Vocabulary, without_marks
from reportgen.support.arrays import Array, ranges

State = tuple[Part, ...]
"""The beginning of an entry. Entries that begin alike share their states."""
JOINED, PUNCTUATED, APART = range(3)
"""What may stand before a token: nothing, punctuation, or the start of a document."""
NO_FORM = -1
_LONGEST_TOKEN = 40


def members(sets: Sequence[Array | list[int]], size: int) -> sparse.csr_array:
    """Numbers below `size` × sets: true where the set holds the number."""
    numbers = np.concatenate([np.zeros(0, np.int32), *sets]).astype(np.int32)
    owners = np.repeat(np.arange(len(sets), dtype=np.int32), list(map(len, sets)))
    return sparse.csr_array((np.ones(len(numbers), bool), (numbers, owners)), (size, len(sets)))


def cells(matrix: sparse.csr_array, rows: Array) -> tuple[Array, Array]:
    """The filled cells of these rows: each one's place in `rows`, and its column."""
    firsts = matrix.indptr[rows]
    sizes = matrix.indptr[1:][rows] - firsts
    return np.repeat(np.arange(len(rows)), sizes), matrix.indices[ranges(firsts, sizes)]


def signatures(matrix: sparse.csr_array) -> Array:
    """Each row's columns, folded into 64 bits. Rows that share a column share a bit."""
    bits = np.zeros(matrix.shape[0], np.uint64)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    own = np.uint64(1) << (matrix.indices % 64).astype(np.uint64)
    bits[filled] = np.bitwise_or.reduceat(own, matrix.indptr[filled])
    return bits


def _steps(parts: list[Part]) -> Iterator[tuple[State, Part, State]]:
    """(state, token, next state) for each token that takes an entry further."""
    for place, part in enumerate(parts):
        done, text = tuple(parts[:place]), part.text
        if not part.is_run:
            yield done, part, (*done, part)
            continue
        inner = range(len(text) - len(text.lstrip("*")) + 1, len(text.rstrip("*")))
        for start, stop in combinations([0, *inner, len(text)], 2):
            if stop - start <= _LONGEST_TOKEN or stop - start == len(text):
                token = part._replace(
                    text=text[start:stop], follows_punctuation=part.follows_punctuation and not start
                )
                source = (*done, part._replace(text=text[:start])) if start else done
                yield source, token, (*done, part._replace(text=text[:stop]))


def _with_marks(parts: list[Part]) -> list[Part]:
    """Note the punctuation that the whitespace tokenizer leaves on an entry's own tokens."""
    return parts[:1] + [
        part._replace(follows_punctuation=True)
        if without_marks(previous.text)[1] < len(previous.text) or without_marks(part.text)[0]
        else part
        for previous, part in pairwise(parts)
    ]


class Automaton(Struct, frozen=True, kw_only=True, dict=True):
    words: sparse.csr_array
    """Forms × entries, where the form alone is a match. These are counted without reading the stream."""
    first: sparse.csr_array
    """Forms × the states that they lead to from the start, and that the stream must be read for."""
    later: sparse.csr_array
    """Forms × the tokens of entries that they can be, after the first."""
    follows_punctuation: Array
    """For each such token."""
    steps: Array
    """State * tokens + token."""
    targets: Array
    goes_on: Array
    """For each state, whether any step leaves it."""
    ends: sparse.csr_array
    """States × the entries that end there."""
    needs_text: Array
    """For each entry."""

    @classmethod
    def of(cls, entries: list[Entry], vocabulary: Vocabulary) -> Self:
        spellings = [
            list(map(_with_marks, each.spellings)) if vocabulary.keeps_marks else each.spellings
            for each in entries
        ]
        states: dict[State, int] = {(): 0}
        tokens: dict[Part, int] = {}
        numbered = {
            (
                states.setdefault(source, len(states)),
                tokens.setdefault(token, len(tokens)),
                states.setdefault(target, len(states)),
            )
            for parts in chain.from_iterable(spellings)
            for source, token, target in _steps(parts)
        }
        sources, taken, targets = np.array(sorted(numbered), np.int64).reshape(-1, 3).T
        plain = iter(vocabulary.of_words([token.text for token in tokens if not token.is_pattern]))
        sets = [vocabulary.of_pattern(token.text) if token.is_pattern else next(plain) for token in tokens]
        can_be = members(sets, vocabulary.size)
        ends = members([[states[tuple(parts)] for parts in each] for each in spellings], len(states))
        needs_text = np.array([entry.needs_text for entry in entries], bool)

        def from_start(is_kept: Array) -> sparse.csr_array:
            links = np.ones(is_kept.sum(), bool), (taken[is_kept], targets[is_kept])
            return can_be @ sparse.csr_array(links, (len(tokens), len(states)))

        is_first = sources == 0
        goes_on = np.bincount(sources, minlength=len(states)) > 0
        is_walked = (goes_on | ends @ needs_text)[targets]
        later = np.unique(taken[~is_first])
        return cls(
            words=from_start(is_first) @ ends @ sparse.diags_array(~needs_text, dtype=bool, format="csr"),
            first=from_start(is_first & is_walked),
            later=can_be[:, later],
            follows_punctuation=np.array([token.follows_punctuation for token in tokens], bool)[later],
            steps=sources[~is_first] * len(later) + np.searchsorted(later, taken[~is_first]),
            targets=targets[~is_first],
            goes_on=goes_on,
            ends=ends,
            needs_text=needs_text,
        )

    @cached_property
    def _filters(self) -> tuple[Array, Array, Array]:
        """For each form: the states it leads to, those it can follow, and whether it can match alone."""
        sources, tokens = np.divmod(self.steps, max(self.later.shape[1], 1))
        is_second = np.isin(sources, self.first.indices)
        links = np.ones(is_second.sum(), bool), (tokens[is_second], sources[is_second])
        follows = self.later @ sparse.csr_array(links, (self.later.shape[1], self.first.shape[1]))
        return signatures(self.first), signatures(follows), self.first @ (self.ends @ self.needs_text)

    def walk(self, forms: Array, gaps: Array) -> Array:
        """(Start, length, entry) × every match that `words` does not hold.

        `gaps` says what stands before each of `forms`, and has APART once more at its end.
        """
        leads, follows, ends_alone = self._filters
        may_start = np.zeros(len(forms), bool)
        may_start[:-1] = leads.take(forms[:-1]) & follows.take(forms[1:])
        if self.needs_text.any():
            may_start |= ends_alone.take(forms)
        starts = np.flatnonzero(may_start)
        which, states = cells(self.first, forms[starts])
        starts, length, found = starts[which], 1, []
        while True:
            if length > 1 or self.needs_text.any():
                which, entries = cells(self.ends, states)
                is_new = self.needs_text[entries] | (length > 1)
                found.append(np.stack([starts[which], np.full(len(which), length), entries])[:, is_new])
            goes_on = np.flatnonzero(self.goes_on[states] & (gaps[starts + length] != APART))
            starts, states = starts[goes_on], states[goes_on]
            which, tokens = cells(self.later, forms[starts + length])
            if not len(which):
                return np.hstack([np.zeros((3, 0), np.int64), *found])
            steps = states[which].astype(np.int64) * self.later.shape[1] + tokens
            places = pc.index_in(pa.array(steps), pa.array(self.steps)).fill_null(-1).to_numpy()
            fits = np.flatnonzero(places >= 0)
            starts, tokens, places = starts[which[fits]], tokens[fits], places[fits]
            fits = (gaps[starts + length] == JOINED) | self.follows_punctuation[tokens]
            starts, states, length = starts[fits], self.targets[places[fits]], length + 1
