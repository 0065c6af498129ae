"""Which documents are copies or near-copies of one another, in time that grows with the corpus alone."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from reportgen.counting.stream import BATCH_TOKENS
from reportgen.support.arrays import Array, batches, first_equal, offsets_of, ranges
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


def _told_apart(hashes: Array) -> Array:
    """A run's second and later uses get hashes of their own, so that two texts share the fewer of them."""
    hashes.sort()
    repeats = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
    earlier = repeats - hashes.searchsorted(hashes[repeats])
    hashes[repeats] += (earlier * 0x27D4EB2F).astype(np.uint32)
    return hashes


def _shared(one: Array, other: Array) -> int:
    both = np.concatenate([one, other])
    both.sort()
    return int(np.count_nonzero(both[1:] == both[:-1]))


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

    @lru_cache(64)
    def runs(document: int) -> Array:
        return _told_apart(_runs(words.read(starts[document], starts[document + 1])))

    def root(document: int) -> int:
        while firsts[document] != document:
            firsts[document] = firsts[firsts[document]]
            document = firsts[document]
        return document

    failed: dict[int, set[int]] = {}
    for rows, leaders in _candidates(_signatures(words, starts, is_wanted, workers)):
        pairs = documents[np.stack([rows, leaders])]
        for one, other in pairs[:, firsts[pairs[0]] != firsts[pairs[1]]].T.tolist():
            shorter, longer = sorted((lengths[one] - 2, lengths[other] - 2))
            tried, roots = failed.get(one, ()), (root(one), root(other))
            if (
                roots[0] == roots[1]
                or shorter < SHARED * longer
                or other in tried
                or len(tried) == _MOST_FAILURES
            ):
                continue
            if _shared(runs(one), runs(other)) >= SHARED * longer:
                firsts[max(roots)] = min(roots)
            else:
                failed.setdefault(one, set()).add(other)
    while not np.array_equal(roots_of := firsts[firsts], firsts):
        firsts = roots_of
    family = np.bincount(firsts[documents], minlength=len(firsts))
    return np.where((lengths[firsts] >= LEAST_ALONE) | (family[firsts] >= LEAST_FAMILY), firsts, known)


def find_copies(words: Spool, starts: Array, terms: list[str], workers: Workers) -> tuple[Array, Array]:
    """For each document, the first of its copies and the first of its near-copies."""
    copies = _first_copies(words, starts)
    return copies, _first_near_copies(words, starts, _first_reposts(words, starts, terms)[copies], workers)
