"""The written forms of a corpus that one token of an entry stands for."""

import unicodedata
from functools import cached_property

import numpy as np

from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.wildcards import WordIndex
from reportgen.support.arrays import Array

_MOST_MARKS = 4


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "P" and character not in "#@%&_*"


def without_marks(token: str) -> tuple[int, int]:
    """Where the word lies in a whitespace token such as "(care),". All of it, if it is only punctuation."""
    start, stop = 0, len(token)
    while start < stop and _is_mark(token[start]):
        start += 1
    while start < stop and _is_mark(token[stop - 1]):
        stop -= 1
    return (start, stop) if start < stop else (0, len(token))


class Vocabulary:
    def __init__(self, corpus: Corpus, keep_case: bool) -> None:
        self.corpus, self._folds = corpus, corpus.tokenizer.keep_case and not keep_case
        self.size = len(corpus.written.forms)
        self.is_reduced = corpus.tokenizer.reduces
        """Whether terms are stems or lemmas."""
        self.keeps_marks = corpus.tokenizer.name == "whitespace"
        self.opens, self.closes = np.zeros((2, self.size), bool)
        """Whether each form begins, and ends, with punctuation that the tokenizer left on it."""
        keys, owners = self._folded(corpus.written.forms), list(range(self.size))
        for form, key in enumerate(keys[:] if self.keeps_marks else ()):
            start, stop = without_marks(key)
            self.opens[form], self.closes[form] = start > 0, stop < len(key)
            # "U.S.," answers to "U.S" and to "U.S."
            inner = [key[start:end] for end in range(stop, min(len(key) + (start > 0), stop + _MOST_MARKS))]
            keys += inner
            owners += [form] * len(inner)
        self._written, self._owners = WordIndex(keys), np.array(owners, np.int32)

    def _folded(self, words: list[str]) -> list[str]:
        return [word.lower() for word in words] if self._folds else list(words)

    @cached_property
    def _reduced(self) -> WordIndex:
        """The stem or lemma of each written key."""
        corpus = self.corpus
        terms = [corpus.words[term] for term in corpus.written.term_of.tolist()]
        return WordIndex(self._folded(terms + corpus.tokenizer.reduce(self._written.words[self.size :])))

    def of_pattern(self, pattern: str) -> Array:
        """A wildcard fits words as they are written: `wen*` does not bring in all of "go"."""
        (pattern,) = self._folded([pattern])
        keys = self._written.fitting(pattern)
        if self.is_reduced and not self.corpus.tokenizer.stem:  # unlike a stem, a lemma is a word too
            keys = np.concatenate([keys, self._reduced.fitting(pattern)])
        return self._owners[keys]

    def of_words(self, words: list[str]) -> list[Array]:
        """With stems or lemmas, a word stands for all its forms, and for whatever is written like it."""
        written = [self._written.equal_to(word) for word in self._folded(words)]
        if not self.is_reduced:
            return [self._owners[keys] for keys in written]
        forms, index = [], self._reduced
        for keys, term in zip(written, self._folded(self.corpus.tokenizer.reduce(words)), strict=True):
            # Tagged text brings its own lemmas, so only the corpus can tell that "went" is "go".
            terms = {term} if len(index.equal_to(term)) else {index.words[key] for key in keys}
            forms.append(self._owners[np.concatenate([keys, *map(index.equal_to, sorted(terms))])])
        return forms
