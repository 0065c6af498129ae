"""Which documents are copies or near-copies of one another, in time that grows with the corpus alone."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from reportgen.counting.stream import BATCH_TOKENS
from reportgen.support.arrays import Array, batches, first_equal, offsets_of, ranges, run_lengths
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers

LEAST_REPOST = 3
LEAST_WITHOUT_TAGS = 10
"""In a shorter text, a handle, hashtag or emoji may be the one thing that it says."""
LONGEST_REPOST = 200
LEAST_LETTER = 25
"""In a shorter text, one changed word may be the one that matters."""
LEAST_ALONE, LEAST_FAMILY = 50, 5
"""Texts of under 50 tokens can be alike by chance, so it takes five of them to show a form letter."""
SHARED = 0.75
"""How many of the longer text's runs of three words the other must have too."""
_SAMPLED, _MINIMA, _MOST_FAILURES = 128, 24, 3
_LINK = r"^(\w+://|www\.|[\w.-]+\.[a-z]{2,}/\w)"
_TAG = r"^([@#].|\p{So})"
_NO_MINIMUM = np.iinfo(np.uint32).max


def _hashes(tokens: Array, bounds: Array) -> Iterator[int]:
    data = tokens.data
    return (xxh3_64_intdigest(data[a:b]) for a, b in itertools.pairwise(bounds.tolist()))


def _first_copies(words: Spool, starts: Array) -> Array:
    """For each document, the first with the same tokens in the same order."""
    hashes = itertools.chain.from_iterable(
        _hashes(words.read(starts[first], starts[last]), starts[first : last + 1] - starts[first])
        for first, last in batches(starts, BATCH_TOKENS)
    )
    return first_equal(np.fromiter(hashes, np.uint64, len(starts) - 1))


def _first_reposts(words: Spool, starts: Array, terms: list[str]) -> Array:
    """For each short document, the first that is the same but for links, tags and all up to "RT @name"."""
    listed, lengths = pa.array(terms, pa.large_string()), np.diff(starts)
    is_link, is_handle, is_tag, is_rt = (
        pc.match_substring_regex(listed, pattern, ignore_case=True).to_numpy(zero_copy_only=False)
        for pattern in (_LINK, "^@.", _TAG, "^rt$")
    )
    firsts, found, hashes = np.arange(len(lengths)), [np.zeros(0, int)], list[int]()
    for first, last in batches(starts, BATCH_TOKENS) if (is_link | is_tag).any() else ():
        sizes = lengths[first:last]
        if sizes.min() > LONGEST_REPOST:
            continue
        tokens, bounds = words.read(starts[first], starts[last]), offsets_of(sizes)
        dropped, tags = is_link.take(tokens), is_tag.take(tokens)
        signs = np.flatnonzero(is_rt.take(tokens[:-1]))
        signs = signs[is_handle[tokens[signs + 1]]]
        own = bounds.searchsorted(signs, side="right") - 1
        # What stands before "RT @name" is a comment, unless it is the larger part of the text.
        is_opening = signs - bounds[own] <= bounds[own + 1] - signs - 2
        dropped[ranges(bounds[own][is_opening], (signs + 2 - bounds[own])[is_opening])] = True
        other_words = sizes - np.diff(np.flatnonzero(dropped | tags).searchsorted(bounds))
        dropped |= tags & np.repeat(other_words >= LEAST_WITHOUT_TAGS, sizes)
        bounds -= np.flatnonzero(dropped).searchsorted(bounds)
        fits = (np.diff(bounds) >= LEAST_REPOST) & (sizes <= LONGEST_REPOST)
        found.append(first + np.flatnonzero(fits))
        hashes += itertools.compress(_hashes(tokens[~dropped], bounds), fits)
    documents = np.concatenate(found)
    firsts[documents] = documents[first_equal(np.array(hashes, np.uint64))]
    return firsts


def _runs(tokens: Array) -> Array:
    """A hash of each run of three tokens."""
    codes = tokens.view(np.uint32)
    hashes = codes[:-2] * np.uint32(0x9E3779B1)
    for following, factor in ((codes[1:-1], 0x85EBCA6B), (codes[2:], 0xC2B2AE35)):
        hashes += following
        hashes ^= hashes >> 15
        hashes *= np.uint32(factor)
    return hashes


def _shared_runs(words: Spool, starts: Array, pairs: Array) -> Array:
    """For each pair of documents, how many runs they share. A run counts as often as both have it."""
    documents = pairs.ravel()
    spans = zip(starts[documents].tolist(), starts[documents + 1].tolist(), strict=True)
    sizes = starts[documents + 1] - starts[documents]
    # A key holds the pair, the run, and which of the two has it.
    numbers = np.arange(len(documents))
    keys = np.repeat(numbers >> 1 << 33 | numbers & 1, sizes)[:-2]
    keys |= _runs(np.concatenate([words.read(*span) for span in spans])).astype(np.int64) << 1
    ends = np.cumsum(sizes)[:-1]
    keys[ends - 1] = keys[ends - 2] = -1  # these run on into the next document
    keys.sort()
    keys, counts = run_lengths(keys[2 * len(ends) :])
    both = np.flatnonzero(keys[1:] ^ keys[:-1] == 1)
    return np.bincount(keys[both] >> 33, np.minimum(counts[both], counts[both + 1]), len(pairs))


def _signatures(words: Spool, starts: Array, is_wanted: Array, workers: Workers) -> Array:
    """For each wanted document, its least hash in each of _MINIMA classes (one-permutation MinHash)."""

    def sign(batch: tuple[int, int]) -> Array:
        bounds, wanted = starts[batch[0] : batch[1] + 1] - starts[batch[0]], is_wanted[slice(*batch)]
        minima = np.full((wanted.sum(), _MINIMA), _NO_MINIMUM, np.uint32)
        if len(minima):
            hashes, sizes = _runs(words.read(starts[batch[0]], starts[batch[1]])), np.diff(bounds)
            # Only a long document's small hashes can be minima.
            limits = (wanted * (_SAMPLED / np.maximum(sizes, _SAMPLED)) * _NO_MINIMUM).astype(np.uint32)
            limits = np.repeat(limits, sizes)
            limits[bounds[1:][wanted] - 1] = limits[bounds[1:][wanted] - 2] = 0
            places = np.flatnonzero(hashes < limits[:-2])
            rows = np.repeat(np.cumsum(wanted) - 1, np.diff(places.searchsorted(bounds)))
            np.minimum.at(minima.ravel(), rows * _MINIMA + hashes[places] % _MINIMA, hashes[places])
        return minima

    parts = workers.in_threads(sign, batches(starts, BATCH_TOKENS))
    return np.concatenate([np.zeros((0, _MINIMA), np.uint32), *parts])


def _candidates(signatures: Array) -> Iterator[tuple[Array, Array]]:
    """For each pair of minima: rows, and the first row that has the same pair and many of their others."""
    for band in signatures.view(np.uint64).T:
        ordered = np.sort(band)
        repeated = ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] != np.iinfo(np.uint64).max)]
        rows = np.flatnonzero(pc.is_in(pa.array(band), pa.array(repeated)).to_numpy(zero_copy_only=False))
        leaders = rows[first_equal(band[rows])]
        rows, leaders = rows[rows != leaders], leaders[rows != leaders]
        own, other = signatures[rows], signatures[leaders]
        is_used = np.minimum(own, other) != _NO_MINIMUM
        is_alike = 3 * (is_used & (own == other)).sum(1) >= is_used.sum(1)
        yield rows[is_alike], leaders[is_alike]


def _first_near_copies(words: Spool, starts: Array, known: Array, workers: Workers) -> Array:
    """The `known` copies, with longer documents that share most of their wording joined too.

    MinHash (Broder 1997) proposes pairs, and each is then compared in full.
    """
    lengths, firsts = np.diff(starts), known.copy()
    is_wanted = (lengths >= LEAST_LETTER) & (firsts == np.arange(len(firsts)))
    documents = np.flatnonzero(is_wanted)

    def root(document: int) -> int:
        while firsts[document] != document:
            firsts[document] = firsts[firsts[document]]
            document = firsts[document]
        return document

    failed = np.full((len(firsts), _MOST_FAILURES), -1)
    for rows, leaders in _candidates(_signatures(words, starts, is_wanted, workers)):
        pairs = documents[np.column_stack([rows, leaders])]
        sizes, tried = lengths[pairs] - 2, failed[pairs[:, 0]]
        is_open = (firsts[pairs[:, 0]] != firsts[pairs[:, 1]]) & (sizes.min(1) >= SHARED * sizes.max(1))
        is_open &= (tried[:, -1] < 0) & (tried != pairs[:, 1:]).all(1)
        pairs, sizes = pairs[is_open], sizes[is_open]
        some = (pairs[slice(*each)] for each in batches(offsets_of(sizes.sum(1)), BATCH_TOKENS))
        shared = np.concatenate([[], *workers.in_threads(partial(_shared_runs, words, starts), some)])
        for (one, other), is_alike in zip(
            pairs.tolist(), (shared >= SHARED * sizes.max(1)).tolist(), strict=True
        ):
            lower, higher = sorted((root(one), root(other)))
            if is_alike:
                firsts[higher] = lower
            elif lower != higher:
                failed[one, failed[one].argmin()] = other
        while not np.array_equal(roots_of := firsts[firsts], firsts):
            firsts[:] = roots_of
    family = np.bincount(firsts[documents], minlength=len(firsts))
    return np.where((lengths[firsts] >= LEAST_ALONE) | (family[firsts] >= LEAST_FAMILY), firsts, known)


def find_copies(words: Spool, starts: Array, terms: list[str], workers: Workers) -> tuple[Array, Array]:
    """For each document, the first of its copies and the first of its near-copies."""
    copies = _first_copies(words, starts)
    return copies, _first_near_copies(words, starts, _first_reposts(words, starts, terms)[copies], workers)
