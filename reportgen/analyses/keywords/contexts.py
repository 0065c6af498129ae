"""Where words occur: concordance lines from different documents, and rates along the text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.analyses.keywords.listing import in_turn
from reportgen.analyses.keywords.page.words import Words
from reportgen.analyses.keywords.room import LINES_SHARE, explorer_bytes
from reportgen.analyses.keywords.tally import members_of
from reportgen.analyses.verdict.units import CHUNK_TOKENS
from reportgen.counting.stream import BATCH_TOKENS, values_at
from reportgen.report.quotes import SIDE_BYTES, Line, Quoter
from reportgen.support.arrays import Array, offsets_of
from reportgen.support.spool import Spool
from reportgen.support.workers import Workers

LINES_PER_WORD = 3
CANDIDATES = 16
FURTHER_WORDS = 300
MOST_STRIPS = 600
MARKUP_BYTES = 16
"""What a line costs on the page beyond its text and its source's name."""
SOURCE_BYTES = 24
WORD_BYTES = 14
SHORTEST_SIDE = 16
_DEPTH_BITS, _DRAW_BITS = 16, 27


class Contexts(Struct, frozen=True, kw_only=True):
    """By row."""

    lines: dict[int, list[Line]]
    strips: dict[int, tuple[Array, Array]]
    """Rates along the group's text, and along the rest."""
    by_chunk: dict[int, Array]
    """For the worked words, their uses in each chunk."""
    page_bytes: int = 0
    """What the lines add to the page, about."""


def _sample_uses(words: Words, chances: Array, leading: Array, workers: Workers) -> tuple[Array, Array]:
    """Keep each use of a term with its chance: the positions term by term, and where each term's start."""
    corpus, generator = words.corpus, np.random.default_rng([words.study.settings.seed, 2])
    chances, size = np.append(chances, 0).astype(np.float32), corpus.starts[-1]
    # Each batch takes its draws from a random place in one pool, which spares a draw for every token.
    pool = generator.random(2 * min(BATCH_TOKENS, size), np.float32)

    def sample(batch: tuple[Spool, int, int]) -> tuple[Array, Array]:
        layer, start, first_draw = batch
        tokens = layer.read(start, min(start + BATCH_TOKENS, size))
        kept = np.flatnonzero(pool[first_draw:][: len(tokens)] < values_at(chances, tokens))
        return tokens[kept], start + kept

    spans = product(corpus.stream.layers, range(0, size, BATCH_TOKENS))
    parts = workers.in_threads(sample, ((*span, int(generator.integers(len(pool) // 2))) for span in spans))
    found, places = map(np.concatenate, zip(*parts, strict=True))
    # A use is found in its text by counting from its passage's start, so the thousands of further words
    # take the nearest ones first. The leading words' uses stay in random order.
    depth = places - corpus.passage_starts[corpus.passage_starts.searchsorted(places, side="right") - 1]
    depth = np.where(np.isin(found, leading), 0, np.minimum(depth, 2**_DEPTH_BITS - 1))
    keys = (np.cumsum(chances > 0).take(found) << _DEPTH_BITS | depth) << _DRAW_BITS
    order = np.argsort(keys | (generator.random(len(found)) * 2**_DRAW_BITS).astype(np.int64), kind="stable")
    return places[order], offsets_of(np.bincount(found, minlength=len(chances) - 1))


class _Concordance:
    """Draws lines for some rows, each from another document, or from another passage of a lone text."""

    def __init__(
        self, words: Words, rows: list[int], quoter: Quoter, page_bytes: int, workers: Workers
    ) -> None:
        self.corpus, self.result, self.quoter = words.corpus, words.result, quoter
        self.terms = self.result.tested[self.result.places]
        chances, uses = np.zeros(self.corpus.term_count), self.result.measures["count"][rows]
        np.maximum.at(chances, self.terms[rows], CANDIDATES / np.maximum(uses, 1))
        self.positions, self.firsts = _sample_uses(words, chances, self.terms[rows[:FURTHER_WORDS]], workers)
        members = members_of(words.study.design)
        self.is_member, self.is_lone = members.toarray(), np.diff(members.indptr) == 1
        self.lines: dict[int, list[Line]] = defaultdict(list)
        self.uses = {row: self._uses(row) for row in rows}
        self.page_bytes, self.sources = page_bytes, set[str]()

    def _uses(self, row: int) -> Iterator[int]:
        term, group, seen = self.terms.item(row), self.result.groups.item(row), set()
        if group >= len(self.is_member) or self.corpus.is_private[term]:  # a reference list has no text
            return
        for position in self.positions[self.firsts.item(term) : self.firsts.item(term + 1)].data:
            if self.is_member[group, document := self.corpus.document_at(position)]:
                copy_of = self.corpus.first_near_copy.item(document)
                if (source := position // CHUNK_TOKENS if self.is_lone[group] else copy_of) not in seen:
                    seen.add(source)
                    yield position

    def side_for(self, lines: int) -> int:
        """How many bytes each side of a line can have, if so many lines are still to fit."""
        each = min(self.quoter.room / lines, self.page_bytes / lines - MARKUP_BYTES - SOURCE_BYTES)
        return int(min(max((each - WORD_BYTES) / 2, SHORTEST_SIDE), SIDE_BYTES))

    def add(self, rows: list[int], to_fit: bool = False) -> None:
        """One more line for each row, while there is room. `to_fit` shortens the lines to make it."""
        for place, row in enumerate(rows):
            if self.page_bytes <= 0 or not self.quoter.has_room:
                return
            side = self.side_for(len(rows) - place) if to_fit else SIDE_BYTES
            width = len(self.corpus.words_of(int(self.terms[row])))
            found = (self.quoter.around(self.corpus, at, at + width, side=side) for at in self.uses[row])
            if line := next(filter(None, found), None):
                self.lines[row].append(line)
                text = line.before + line.word + line.after
                if line.source not in self.sources:
                    self.sources.add(line.source)
                    text += line.source
                self.page_bytes -= MARKUP_BYTES + len(text.encode(errors="replace"))


def along_text(words: Words) -> Contexts:
    """The strips, and the worked words' uses in each chunk. There are no lines yet."""
    result, strips = words.result, dict[int, tuple[Array, Array]]()
    if not (chunks := result.chunks):
        return Contexts(lines={}, strips={}, by_chunk={})
    leading, classic, further = _claimants(words)
    rows = list(dict.fromkeys(leading + (classic + further)[:MOST_STRIPS]))
    terms, columns = np.unique(result.tested[result.places[rows]], return_inverse=True)
    counts, groups = chunks.count(terms), result.groups[rows]
    for group in np.unique(groups):
        own, inside = np.flatnonzero(groups == group), chunks.groups == group
        by_word = counts[:, columns[own]]
        sides = [(chunks.stretches(side) @ by_word).toarray().T for side in (inside, ~inside)]
        strips |= {rows[place]: (ours, rest) for place, ours, rest in zip(own, *sides, strict=True)}
    by_chunk = {row: counts[:, [columns[rows.index(row)]]].toarray()[:, 0] for row in words.worked}
    return Contexts(lines={}, strips=strips, by_chunk=by_chunk)


def _claimants(words: Words) -> tuple[list[int], list[int], list[int]]:
    """The leading rows, those that the classic tests list, and further ones by rank."""
    further = [list(one.ranked[: FURTHER_WORDS // words.group_count + 20]) for one in words.listings]
    return (
        list(dict.fromkeys(words.worked + in_turn([words.tops, words.fallen]))),
        in_turn([each.classic for each in words.listings]),
        in_turn(further),
    )


def with_lines(contexts: Contexts, words: Words, quoter: Quoter, workers: Workers) -> Contexts:
    """Every leading word and every keyword gets one line before any word gets a second."""
    if not quoter.has_room:
        return contexts
    leading, classic, further = _claimants(words)
    room = int(LINES_SHARE * explorer_bytes(words.group_count))
    most = room // (MARKUP_BYTES + SHORTEST_SIDE)  # the page has no room for the lines of any more
    keywords = in_turn([list(each.ranked[: min(each.keywords, most)]) for each in words.listings])[:most]
    first = list(dict.fromkeys(leading + keywords))
    rows = list(dict.fromkeys(first + classic + further))
    concordance = _Concordance(words, rows, quoter, room, workers)
    concordance.add(first, to_fit=True)
    listed = set(classic)
    concordance.add([row for row in rows[len(first) :] if row in listed])
    concordance.add(leading * (LINES_PER_WORD - 1))
    concordance.add([row for row in rows[len(first) :] if row not in listed])
    concordance.add([row for row in keywords[:FURTHER_WORDS] if row not in leading])
    return replace(contexts, lines=dict(concordance.lines), page_bytes=room - concordance.page_bytes)
