"""The tokens around each use of a node, within its sentence."""

import numpy as np
from msgspec import Struct

from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.matches import Places
from reportgen.counting.stream import BATCH_TOKENS, Break, values_at
from reportgen.support.arrays import Array, batches
from reportgen.support.workers import Workers

OUTSIDE = -1


class Windows(Struct, frozen=True, kw_only=True):
    """One row for each use."""

    starts: Array
    nodes: Array
    own: Array
    """The use's term, if it is one word, or OUTSIDE."""
    around: Array
    """Uses × the terms to either side, or OUTSIDE past the sentence."""


def find_windows(
    corpus: Corpus, places: Places, terms: dict[int, int], width: int, workers: Workers
) -> Windows:
    """For `places`, whose lists are nodes, and for the uses of `terms`, which maps terms to nodes."""
    node_of = np.full(corpus.term_count + 1, OUTSIDE, np.int32)
    node_of[list(terms)] = list(terms.values())
    is_node, steps = node_of != OUTSIDE, np.arange(width, dtype=np.int32)
    lengths_wanted = sorted({len(corpus.words_of(term)) for term in terms})

    def in_batch(batch: tuple[int, int]) -> tuple[Array, ...]:
        first, end = corpus.starts[list(batch)]
        given = places.take(np.arange(*places.starts.searchsorted([first, end])))
        words, uses = corpus.stream.layers[0].read(first, end), [given._replace(starts=given.starts - first)]
        for length in lengths_wanted:
            layer = words if length == 1 else corpus.stream.layers[length - 1].read(first, end)
            found = np.flatnonzero(values_at(is_node, layer))
            uses.append(Places(found, np.full(len(found), length), node_of[layer[found]]))
        starts, lengths, nodes = (np.concatenate(each).astype(np.int32) for each in zip(*uses, strict=True))

        sentences = np.append(
            np.flatnonzero(corpus.breaks.read(first, end) == Break.SENTENCE.value), len(words)
        )
        opening = sentences[sentences.searchsorted(starts, side="right") - 1]
        close = sentences[sentences.searchsorted(starts + lengths)]
        positions = np.hstack([starts[:, None] - 1 - steps, (starts + lengths)[:, None] + steps])
        around = words.take(positions, mode="clip")
        around[(positions < opening[:, None]) | (positions >= close[:, None])] = OUTSIDE
        return starts + first, nodes, np.where(lengths == 1, words[starts], OUTSIDE), around

    parts = workers.in_threads(in_batch, batches(corpus.starts, BATCH_TOKENS))
    starts, nodes, own, around = map(np.concatenate, zip(*parts, strict=True))
    return Windows(starts=starts, nodes=nodes, own=own, around=around)
