"""A counted study, which every analysis shares."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from reportgen.counting.masks import masked_words, private_terms, published, stand_ins, without_lone_pairs
from reportgen.counting.phrases import NO_WORD, find_phrase, words_in
from reportgen.counting.pieces import Secrets
from reportgen.counting.places import Locator, Place
from reportgen.counting.stream import Stream, Written
from reportgen.counting.tokenizers import Tagged, Tokenizer
from reportgen.support.arrays import Array, first_equal, offsets_of, ranges
from reportgen.support.matrices import column_sums
from reportgen.support.spool import Spool
from reportgen.support.workers import once

# Enough stored bytes for one character of text, even where each word is packed with its lemma and tag.
_BYTES_PER_CHARACTER = 12
_CELLS_PER_KEPT_TOTAL = 8
# Greek capitals have no stress marks, and so neither have most Greek stop lists.
_UNSTRESSED = str.maketrans("άέήίόύώ", "αεηιουω")


class Corpus(Struct, frozen=True, kw_only=True, dict=True):
    tokenizer: Tokenizer
    words: list[str]
    """In code-point order. The terms are these, and then the phrases."""
    phrases: Array
    """Each phrase's words, padded with NO_WORD."""
    forms: dict[int, list[str]]
    """With stems or lemmas, the words behind each, commonest first."""
    matrix: sparse.csr_array
    """Documents × terms."""
    stream: Stream
    written: Written
    breaks: Spool
    """The Break before each token. A document starts with a sentence."""
    starts: Array
    """Where each document starts in the stream, and where the last one ends."""
    first_passage: Array
    """Long texts are cut into passages, so that a place in the stream can be found in the text."""
    passage_starts: Array
    passage_bytes: Array
    """Passages × (first byte, end)."""
    locator: Locator
    copies: Callable[[], tuple[Array, Array]]
    """Finds `first_copy` and `first_near_copy`. A search never asks, and training can begin without them."""
    secrets: Secrets | None
    """None where nothing is to be masked."""
    whole: "Corpus | None" = None
    """The corpus that this one was selected from."""

    def select(self, rows: Array) -> Self:
        """These documents alone, in this order, without counting anything again."""
        if np.array_equal(rows, np.arange(len(self.lengths))):
            return self
        passage_counts = np.diff(self.first_passage)[rows]
        passages = ranges(self.first_passage[rows], passage_counts)
        layers = [each.select(self.starts, rows) for each in self.stream.layers]
        reduces = self.tokenizer.reduces
        written = replace(
            self.written, stream=self.written.stream.select(self.starts, rows) if reduces else layers[0]
        )
        return replace(
            self,
            matrix=self.matrix[rows],
            stream=Stream(layers, self.term_count),
            written=written,
            forms=self.forms | written.by_term() if reduces else {},
            breaks=self.breaks.select(self.starts, rows),
            starts=offsets_of(self.lengths[rows]),
            first_passage=offsets_of(passage_counts),
            passage_starts=offsets_of(np.diff(self.passage_starts)[passages]),
            passage_bytes=self.passage_bytes[passages],
            copies=once(
                lambda: (first_equal(self.first_copy[rows]), first_equal(self.first_near_copy[rows]))
            ),
            whole=self.whole or self,
        )

    @property
    def first_copy(self) -> Array:
        """For each document, the first one with the same tokens in the same order."""
        return self.copies()[0]

    @property
    def first_near_copy(self) -> Array:
        """The same for near-copies, such as retweets and form letters, which count once in the verdict."""
        return self.copies()[1]

    @property
    def word_count(self) -> int:
        return len(self.words)

    @property
    def term_count(self) -> int:
        return self.stream.term_count

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def totals(self) -> Array:
        return self.term_totals(np.ones(self.matrix.shape[0], bool))

    @cached_property
    def _known_totals(self) -> dict[bytes, Callable[[], Array]]:
        return {}

    def term_totals(self, documents: Array) -> Array:
        """Each term's uses in the chosen documents. Do not change them: those of large groups are kept."""
        totals = once(lambda: column_sums(self.matrix, documents).astype(np.int64))
        if (len(self._known_totals) + 1) * self.term_count * _CELLS_PER_KEPT_TOTAL <= self.matrix.nnz:
            self._known_totals.setdefault(np.packbits(documents).tobytes(), totals)
        return self._known_totals.get(np.packbits(documents).tobytes(), totals)()

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's number."""
        return {word: number for number, word in enumerate(self.words)}

    def look_up(self, entries: list[str]) -> list[int | None]:
        """The term that each entry of a word list names, if the corpus has it."""
        if self.tokenizer.lemmas is not True:
            names = list(map(" ".join, self.tokenizer.terms_of(entries)))
        else:
            spelled = self.tokenizer.words_of(entries)
            names = [" ".join(self._lemmas.get(word, word) for word in words) for words in spelled]
        return list(map(self._term_named, names))

    def _term_named(self, name: str) -> int | None:
        place = find_phrase(self.phrases, [self.index.get(word, NO_WORD) for word in name.split(" ")])
        return self.index.get(name) if place is None else self.word_count + place

    @cached_property
    def _lemmas(self) -> dict[str, str]:
        """For each form in tagged text that is no lemma itself, the commonest of its lemmas."""
        if self.whole:
            return self.whole._lemmas
        order = np.argsort(self.totals[: self.word_count], kind="stable").tolist()
        return {
            form: self.words[word] for word in order for form in self.forms[word] if form not in self.index
        }

    def is_stop_word(self, entries: list[str]) -> Array:
        """For each term, whether a stop list names it, in any case, or its first or last word."""
        is_stop = np.zeros(self.term_count, bool)
        if not entries:
            return is_stop
        # Lists give an elided word as l or as l', and either means both.
        elided = [entry + "'" for entry in entries if entry.isalpha()]
        spelled = self.tokenizer.terms_of(entries + elided)
        stop = {words[0].casefold() for words in spelled if len(words) == 1}
        folded = [word.casefold() for word in self.words]
        is_stop[: self.word_count] = [
            word in stop or (not word.isascii() and word.translate(_UNSTRESSED) in stop) for word in folded
        ]
        is_stop[[term for term in self.look_up(entries) if term is not None]] = True
        lasts = self.phrases[np.arange(len(self.phrases)), (self.phrases != NO_WORD).sum(axis=1) - 1]
        is_stop[self.word_count :] |= is_stop[self.phrases[:, 0]] | is_stop[lasts]
        return is_stop

    @cached_property
    def _bounds(self) -> tuple[memoryview, memoryview, memoryview, memoryview]:
        """Views, which give one number several times as fast as arrays do."""
        return self.starts.data, self.first_passage.data, self.passage_starts.data, self.passage_bytes.data

    def document_at(self, position: int) -> int:
        return bisect_right(self._bounds[0], position) - 1

    def text_around(self, start: int, stop: int, reach: int = 200) -> tuple[str, str, str]:
        """The text before, of and after these tokens of one document. Nothing in it is masked."""
        starts, first_passage, passage_starts, passage_bytes = self._bounds
        document = bisect_right(starts, start := int(start)) - 1
        own = first_passage[document], first_passage[document + 1]

        def place(position: int) -> Place:
            passage = bisect_right(passage_starts, position, *own) - 1
            token = position - passage_starts[passage]
            return self.locator.find(passage_bytes[passage, 0], passage_bytes[passage, 1], token)

        first = place(start)
        last = first if stop == start + 1 else place(int(stop) - 1)
        margin = reach * (_BYTES_PER_CHARACTER if self.is_tagged else 4)
        opening = max(first.start - margin, passage_bytes[own[0], 0])
        data = self.locator.texts.bytes.raw(opening, min(last.stop + margin, passage_bytes[own[1] - 1, 1]))
        a, b = first.start - opening, last.stop - opening
        parts = (
            data[:a].decode(errors="ignore"),
            data[a:b].decode(errors="ignore"),
            data[b:].decode(errors="ignore"),
        )
        before, pieces, after = map(self.tokenizer.readable, parts)
        end = len(pieces) - last.trail
        before += pieces[: first.lead]
        return before[max(0, len(before) - reach) :], pieces[first.lead : end], (pieces[end:] + after)[:reach]

    @cached_property
    def is_tagged(self) -> bool:
        return isinstance(self.tokenizer, Tagged)

    def words_of(self, term: int) -> list[int]:
        return [term] if term < len(self.words) else words_in(self.phrases[term - self.word_count])

    @cached_property
    def _masked(self) -> dict[int, str]:
        if self.whole or self.secrets is None:
            return self.whole._masked if self.whole else {}
        words = masked_words(self.written, self.starts, self.totals, self.secrets, self.tokenizer)
        # A phrase or a lemma can be private where none of its written words is.
        others = private_terms(self.words, self.phrases) if len(self.phrases) or self.forms else {}
        return stand_ins(others | without_lone_pairs(words, self.words, self.phrases))

    @cached_property
    def _shown(self) -> pa.Array:
        """Every term as it may be published. A stem is shown by its commonest form."""
        if self.whole and not self.tokenizer.stem:
            return self.whole._shown
        words = (
            [self.forms[word][0] for word in range(self.word_count)] if self.tokenizer.stem else self.words
        )
        return published(words, self.phrases, self._masked)

    def shown_array(self, terms: Array) -> pa.Array:
        return self._shown.take(terms).cast(pa.string())

    def shown(self, terms: Array) -> list[str]:
        """Terms as they may be published."""
        return self.shown_array(np.asarray(terms, int)).to_pylist()

    @cached_property
    def is_private(self) -> Array:
        """For each term, whether it or a word of it is masked."""
        is_masked = np.zeros(self.term_count + 1, bool)  # the last is for NO_WORD
        is_masked[list(self._masked)] = True
        is_masked[self.word_count : -1] |= is_masked[self.phrases].any(axis=1)
        return is_masked[:-1]
