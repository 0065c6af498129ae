"""Short, masked excerpts, within a budget that keeps a site from republishing its corpus."""

import re
from typing import NamedTuple

import numpy as np

from reportgen.counting.corpus import Corpus
from reportgen.counting.spelling import clean
from reportgen.model.study import Study
from reportgen.privacy import QUERY, mask, private_spans, replace_spans
from reportgen.problems import printable
from reportgen.support.arrays import Array

MOST_SHARE = 0.2
SIDE_BYTES = 48
OPENING_BYTES = 160
# Addresses and links are looked for this far beyond an excerpt, so that none is cut in half and missed.
_MARGIN = 140
_ASCII_RUN = re.compile("[!-~]*")


class Line(NamedTuple):
    source: str
    before: str
    word: str
    after: str


def _squeeze(text: str) -> str:
    text = text.replace("\n", " ")
    if "  " not in text and text.isprintable():
        return text
    text = " ".join(f"[{text}]".split())[1:-1]  # the brackets keep a space at either end
    return printable(text)


def _head(text: str, size: int) -> str:
    """At most `size` bytes, so that scripts with dense characters quote no more, ending at a word if near."""
    kept = text[:size]
    kept = kept if kept.isascii() else kept.encode()[:size].decode(errors="ignore")
    if kept == text:
        return text
    whole = kept.rpartition(" ")[0]
    return (whole if len(whole) > len(kept) / 2 else kept) + "…"


class Quoter:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.excerpts = self.characters = 0
        size = (
            study.documents.texts.size if study.documents.texts is not None and study.settings.quotes else 0
        )
        # Each use has a share of its own, so that the concordance cannot crowd out the examples.
        self._bytes_left = {"lines": 0.8 * MOST_SHARE * size, "openings": 0.2 * MOST_SHARE * size}

    @property
    def room(self) -> int:
        """The bytes left for concordance lines."""
        return max(0, int(self._bytes_left["lines"]))

    @property
    def has_room(self) -> bool:
        """Whether there is room for a concordance line."""
        return self._bytes_left["lines"] > 0

    def _spend(self, use: str, text: str) -> bool:
        self._bytes_left[use] -= len(text.encode())
        if not text or self._bytes_left[use] < 0:
            return False
        self.excerpts += 1
        self.characters += len(text)
        return True

    def mask(self, text: str) -> str:
        return mask(clean(text)) if self.study.settings.mask else text

    def source(self, document: int) -> str:
        """Where a document is from, unless its file's name could name a person."""
        return self.study.published_source(document)

    def opening(self, document: int) -> str | None:
        if self.study.documents.texts is None:
            return None
        text = self.study.documents.texts.opening(document, 8 * (OPENING_BYTES + _MARGIN))
        text = _head(self.mask(_squeeze(text)), OPENING_BYTES)
        return text if self._spend("openings", text) else None

    def around(self, corpus: Corpus, start: int, stop: int, side: int = SIDE_BYTES) -> Line | None:
        """These tokens in their text, unless they are inside something private or the budget is spent."""
        if not self.has_room:
            return None
        parts = corpus.text_around(start, stop, side + _MARGIN)
        before, word, after = map(_squeeze, parts)
        if self.study.settings.mask:
            # The end of a link that starts out of reach would not be known for one.
            if len(parts[0]) == side + _MARGIN and not (before := _ASCII_RUN.sub("", before, 1)):
                return None
            if not (masked := _masked(clean(before), clean(word), clean(after))):
                return None
            before, word, after = masked
        before, after = _head(before[::-1], side)[::-1], _head(after, side)
        word = _head(word, OPENING_BYTES)
        if not word or not self._spend("lines", before + word + after):
            return None
        return Line(self.source(corpus.document_at(start)), before, word, after)


def _masked(before: str, word: str, after: str) -> tuple[str, str, str] | None:
    """Each part masked as the whole would be. None if the word is private; a link only loses its query."""
    whole, start, stop = before + word + after, len(before), len(before + word)
    if not (spans := private_spans(whole)):
        return before, word, after
    if any(
        a < stop and start < b and not (kind == QUERY and start < a and b <= stop) for a, b, kind in spans
    ):
        return None

    def part(first: int, end: int) -> str:
        own = [(a - first, b - first, kind) for a, b, kind in spans if first <= a < end]
        return replace_spans(whole[first:end], own)

    return part(0, start), part(start, stop), part(stop, len(whole))


def spread_out(candidates: Array, count: int) -> Array:
    """The candidates reordered so that the first `count`, and each next few, lie far apart."""
    golden = (0.5 + np.arange(4 * count) * 0.618034) % 1
    places = np.concatenate(
        [(golden * len(candidates)).astype(int), np.arange(min(len(candidates), 4 * count))]
    )
    return candidates[list(dict.fromkeys(places.tolist()))] if len(candidates) else candidates
