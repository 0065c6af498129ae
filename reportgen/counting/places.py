"""From a place in the stream back to the text. Only the passage that holds it is read again."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportgen.counting.stream import Written
from reportgen.counting.tokenizers import Tokenizer
from reportgen.support.arrays import Array, offsets_of
from reportgen.support.spool import Texts

_REMEMBERED = 2**17
_NLTK_QUOTE = re.compile(r"\s*(``|''|\")")


class Place(NamedTuple):
    """Where a token is written: the bytes of its piece, and the characters of that piece to either side."""

    start: int
    stop: int
    lead: int
    trail: int


class _Sizes(dict[bytes, int]):
    """How many tokens each piece has. A dictionary answers in a third of the time of a cached function."""

    def __init__(self, margins: Callable[[bytes], list[tuple[int, int]]]) -> None:
        self._margins = margins

    def __missing__(self, piece: bytes) -> int:
        if len(self) > _REMEMBERED:
            self.clear()
        is_one_word = piece.strip(b'"(),.;:!?').isalnum()
        size = self[piece] = 1 if is_one_word else len(self._margins(piece))
        return size


class Locator:
    """Finds tokens by cutting their passage again, with the tokenizer that counted it."""

    def __init__(self, texts: Texts, tokenizer: Tokenizer) -> None:
        self.texts, self.tokenizer = texts, tokenizer

        @lru_cache(2**15)
        def margins(piece: bytes) -> list[tuple[int, int]]:
            return tokenizer.margins(piece.decode())

        @lru_cache(8)
        def passage(start: int, stop: int) -> bytes:
            return tokenizer.without_layout(texts.bytes.raw(start, stop))

        self._margins, self._passage, self._size = margins, passage, _Sizes(margins).__getitem__

    def find(self, start: int, stop: int, token: int) -> Place:
        """The place of one token, numbered within the passage that has these bytes."""
        rest = self._passage(start, stop)
        # Most pieces are one token, so each leap over as many pieces as tokens lands on it or near it.
        while True:
            passed = rest.split(None, token)
            last = passed.pop()
            if (beyond := token - sum(map(self._size, passed))) < 0:
                break
            piece = last.split(None, 1)[0]
            if beyond < self._size(piece):
                first = stop - len(last)
                return Place(first, first + len(piece), *self._margins(piece)[beyond])
            rest, token = last[len(piece) :], beyond - self._size(piece)
        end = len(rest) - len(last)
        while beyond < 0:
            piece = passed.pop()
            beyond, end = beyond + self._size(piece), rest.rindex(piece, 0, end)
        first = stop - len(rest) + end
        return Place(first, first + len(piece), *self._margins(piece)[beyond])


class NltkLocator(Locator):
    """NLTK is too slow to run again, so its tokens are read from the stream and laid along the text."""

    def __init__(self, texts: Texts, tokenizer: Tokenizer, written: Written, starts: Array) -> None:
        self.texts, self.tokenizer = texts, tokenizer

        @lru_cache(2**9)
        def places(start: int, stop: int) -> Array:
            document = np.searchsorted(texts.spans[:, 0], start, side="right") - 1
            tokens = written.stream.read(*starts[document : document + 2]).tolist()
            return start + _aligned(
                texts.between(start, stop), [written.forms[n] for n in tokens], tokenizer.lower
            )

        self._places = places

    def find(self, start: int, stop: int, token: int) -> Place:
        first, end = self._places(start, stop)[token].tolist()
        return Place(first, end, 0, 0)


def _aligned(text: str, tokens: list[str], lower: Callable[[str], str]) -> Array:
    """Tokens × (first byte, end). NLTK's tokens are the text's own characters, but for case and quotes."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    bytes_before = offsets_of(1 + np.searchsorted([0x80, 0x800, 0x10000], codes, side="right"))
    if "İ" in text:  # the one letter that can grow when lowered
        bytes_before = np.repeat(bytes_before, np.append(np.where(codes == ord("İ"), len(lower("İ")), 1), 1))
    text, bounds, reached = lower(text), [], 0
    for token in tokens:
        if token in ("``", "''") and (quote := _NLTK_QUOTE.match(text, reached)):
            start, reached = quote.span(1)
        elif (start := text.find(token, reached)) >= 0:
            reached = start + len(token)
        else:
            start = reached
        bounds.append((start, reached))
    return bytes_before[np.array(bounds, int)]
