"""Two- and three-word phrases, as further layers of the stream. Only a block of it is in memory at once."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from reportgen.counting.stream import Break
from reportgen.support.arrays import Array, run_lengths
from reportgen.support.lookup import MISSING, Lookup
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers

NO_WORD = -1
BLOCK_BITS = 20
MERGED_KEYS = 2**21
SAMPLE_STEP = 2**9
IN_MEMORY = 2**29
"""Bytes of keys. The tests of so many phrases take more, once these are freed."""


class _Extension(Struct, frozen=True, kw_only=True):
    """Phrases one word longer than the last of `layers`. A key holds a phrase's head and its last word."""

    layers: list[Spool]
    breaks: Spool
    word_count: int
    term_count: int

    def _keys(self, start: int) -> tuple[Array, Array]:
        """The key at each token of a block, and whether a phrase that may be frequent starts there."""
        reach = len(self.layers)
        stop = max(start, min(start + 2**BLOCK_BITS, self.breaks.size - reach))
        shorter = self.layers[-1].read(start, stop + 1)
        if reach == 1:
            lasts, is_start = shorter[1:], self.breaks.read(start + 1, stop + 1) == Break.NONE.value
        else:  # a phrase can be frequent only if its beginning and its end both are
            lasts, is_start = (
                self.layers[0].read(start + reach, stop + reach),
                (shorter[:-1] | shorter[1:]) >= 0,
            )
        keys = np.multiply(shorter[:-1], self.word_count, dtype=np.int64)
        keys += lasts
        return keys, is_start

    def sorted_keys(self, min_count: int, start: int) -> Array:
        """A block's keys in order, none of them more than `min_count` times."""
        keys, is_start = self._keys(start)
        keys = keys.compress(is_start)
        keys.sort()
        is_needed = np.ones(len(keys), bool)
        is_needed[min_count:] = keys[min_count:] != keys[:-min_count]
        return keys.compress(is_needed)

    def terms(self, frequent: Lookup, start: int) -> Array:
        """The phrase that starts at each token of a block, or -1."""
        keys, is_start = self._keys(start)
        places = np.flatnonzero(is_start)
        found = frequent.places(keys.take(places))
        layer = np.full(min(2**BLOCK_BITS, self.breaks.size - start), -1, np.int32)
        layer[places] = found + (found != MISSING) * np.int32(self.term_count)
        return layer


def _frequent(runs: Iterable[Array], min_count: int, workers: Workers) -> Array:
    """The keys that the sorted runs hold `min_count` times in all, merged a range of keys at a time."""
    spool, held = Spool(np.int64), 0
    stored: list[tuple[Array | None, int, int, Array]] = []
    for run in runs:
        is_held = (held := held + run.nbytes) <= IN_MEMORY
        stored.append((run if is_held else None, spool.size, len(run), run[::SAMPLE_STEP].copy()))
        if not is_held:
            spool.append(run)
    none = np.zeros(0, np.int64)
    samples = np.sort(np.concatenate([none, *(sample for *_, sample in stored)]))

    def within(bounds: tuple[int, int]) -> Array:
        parts = [none]
        for keys, start, size, sample in stored:
            if keys is None:
                first, last = sample.searchsorted(bounds) * SAMPLE_STEP
                keys = spool.read(start + max(0, first - SAMPLE_STEP), start + min(size, last))
            parts.append(keys[slice(*keys.searchsorted(bounds))])
        keys = np.concatenate(parts)
        keys.sort()
        lasts = keys[min_count - 1 :]
        return run_lengths(lasts.compress(lasts == keys[: len(lasts)]))[0]

    bounds = [*np.unique(samples[:: MERGED_KEYS // SAMPLE_STEP]).tolist(), np.iinfo(np.int64).max]
    return np.concatenate([none, *workers.in_threads(within, pairwise(bounds))])


def find_phrases(
    words: Spool, word_count: int, breaks: Spool, longest: int, min_count: int, workers: Workers
) -> tuple[list[Spool], Array]:
    """A layer for each phrase length, and each phrase's words, then NO_WORD. None crosses a break."""
    layers, phrases = [words], np.zeros((0, longest), np.int32)
    blocks, first_head = range(0, words.size, 2**BLOCK_BITS), 0
    columns = [np.arange(word_count)]
    for _ in range(1, longest):
        count = word_count + len(phrases)
        extension = _Extension(layers=layers[:], breaks=breaks, word_count=word_count, term_count=count)
        runs = workers.in_threads(partial(extension.sorted_keys, min_count), blocks)
        if not len(frequent := _frequent(runs, min_count, workers)):
            break
        layers.append(Spool(np.int32))
        for block in workers.in_threads(partial(extension.terms, Lookup(frequent)), blocks):
            layers[-1].append(block)
        heads, lasts = np.divmod(frequent, word_count)
        columns, first_head = [*(column[heads - first_head] for column in columns), lasts], count
        padding = [np.full(len(lasts), NO_WORD)] * (longest - len(columns))
        phrases = np.vstack([phrases, np.column_stack(columns + padding)], dtype=np.int32)
    return layers[1:], phrases


def words_in(phrase: Array) -> list[int]:
    return [word for word in phrase.tolist() if word != NO_WORD]


def find_phrase(phrases: Array, words: list[int]) -> int | None:
    """Its place among the phrases, which stand by length and then in the order of their words."""
    if len(words) < 2:
        return None
    places = range(len(phrases))
    place = bisect_left(places, (len(words), words), key=lambda n: (len(own := words_in(phrases[n])), own))
    return place if place in places and words_in(phrases[place]) == words else None


def spell_phrases(words: pa.Array, phrases: Array) -> pa.Array:
    if not len(phrases):
        return words[:0]
    columns = (words.take(pa.array(column, mask=column == NO_WORD)) for column in phrases.T)
    return pc.binary_join_element_wise(*columns, pa.scalar(" ", words.type), null_handling="skip")
