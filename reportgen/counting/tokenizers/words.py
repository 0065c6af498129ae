"""The default tokenizer."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.counting import spelling
from reportgen.counting.segments import (
    BREAK,
    FULL_STOP,
    SHORTENED,
    inner_dots,
    is_word,
    mark_of,
    segments,
)
from reportgen.counting.tokenizers.base import MARKS, Tokenizer
from reportgen.privacy import without_query
from reportgen.support.arrays import Array, offsets_of, ranges

_NUMERAL = r"\(?[0-9]{1,3}[.)][ \t]"
_LIST_NUMERAL = re.compile(rf"\n[ \t]*{_NUMERAL}".encode())
# Apart, one pattern is anchored and the other starts with a fixed byte, so both skip most of the text.
_LAYOUT = (f"^{_NUMERAL}", rf"\n[ \t\n]*(?:{_NUMERAL}|\n)")
_OPENERS, _PAUSES, _STOPS = '("', ',;:)"', ".!?"
_SIMPLE_PIECE = rf"^[{_OPENERS}]*[A-Za-z]+(?:-[A-Za-z]+)*(?:'[st])?[{_PAUSES}{_STOPS}]*$"
_MAY_BE_SHORTENED = rf"\b(?:[A-Z]|{SHORTENED})\."
_PLAIN_PIECE = re.compile(
    r"""[("“$£]*([A-Za-z]+(?:['’][st])?|[0-9]+(?:[.,][0-9]+)*[a-z]*)(?:-([A-Za-z]+))?[,.;:!?)"”%]*"""
)


class Words(Tokenizer):
    """Unicode's word boundaries. Punctuation is a break, and no token."""

    name = "words"

    def readable(self, text: str) -> str:
        return spelling.clean(text)

    def lower(self, text: str) -> str:
        # Outside Turkish, Python lowers İ to i and a stray dot.
        return super().lower(text if self.keep_case or self.has_dotless_i else text.replace("İ", "I"))

    def fold(self, text: str) -> str:
        return self.lower(spelling.straighten(spelling.clean(text)))

    def prepared(self, texts: pa.Array) -> pa.Array:
        """The "3." that numbers a paragraph is layout. It ends a sentence, as a blank line does."""
        opening, later = _LAYOUT
        if pc.any(pc.match_substring_regex(texts, opening)).as_py():  # replacing copies every text
            texts = pc.replace_substring_regex(texts, opening, " . ")
        return pc.replace_substring_regex(texts, later, " . ")

    def without_layout(self, text: bytes) -> bytes:
        opening = b"." if text[:1].isspace() else b"\n"  # only a document's first passage has no space first
        return _LIST_NUMERAL.sub(lambda numeral: b" " * len(numeral[0]), opening + text)[1:]

    def cut(self, pieces: pa.Array) -> tuple[pa.DictionaryArray, Array]:
        """Most pieces are plain words with or without marks, and Arrow cuts those far faster than ICU."""
        is_simple = pc.and_not(
            pc.match_substring_regex(pieces, _SIMPLE_PIECE),
            pc.match_substring_regex(pieces, _MAY_BE_SHORTENED),
        ).to_numpy(zero_copy_only=False)
        simple = pieces.filter(is_simple)
        opened = pc.ascii_ltrim(simple, _OPENERS)
        bare = pc.ascii_rtrim(opened, _PAUSES + _STOPS)
        has_opener, has_mark, is_stop = (
            pc.not_equal(*pair).to_numpy(zero_copy_only=False)
            for pair in ((opened, simple), (bare, opened), (pc.ascii_rtrim(opened, _PAUSES), bare))
        )
        if not self.keep_case:
            bare = pc.ascii_lower(pc.replace_substring(bare, "I", "ı") if self.has_dotless_i else bare)
        parted = pc.split_pattern(bare, "-")
        words, counts = parted.values, np.diff(parted.offsets.to_numpy())
        others, other_sizes = self._cut_by_icu(pieces.filter(~is_simple))
        sizes = np.empty(len(pieces), np.int64)
        sizes[is_simple], sizes[~is_simple] = has_opener + counts + has_mark, other_sizes
        starts, known = offsets_of(sizes)[:-1], len(others.dictionary)
        codes, firsts = np.full(sizes.sum(), known, np.int32), starts[is_simple] + has_opener
        codes[ranges(starts[~is_simple], other_sizes)] = others.indices.to_numpy()
        codes[ranges(firsts, counts)] = known + len(MARKS) + np.arange(len(words))
        codes[(firsts + counts)[is_stop]] = known + 1
        named = pa.concat_arrays([others.dictionary, pa.array([BREAK, FULL_STOP]), words])
        return pa.DictionaryArray.from_arrays(codes, named), sizes

    def _cut_by_icu(self, pieces: pa.Array) -> tuple[pa.DictionaryArray, Array]:
        lines = [each if each.isascii() else spelling.clean(each) for each in pieces.to_pylist()]
        text = spelling.straighten("\n".join([*lines, ""]))
        encoded = pa.array(segments(text), pa.string()).dictionary_encode()
        distinct, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy().copy()
        piece_of = np.cumsum(codes == distinct.index("\n")) if distinct else codes
        codes[inner_dots(codes, distinct)] = len(distinct)
        lower = self.lower if self.keep_case or self.has_dotless_i or "İ" in text else str.lower
        tokens = [lower(each) if each.isalnum() else self._token(each) for each in distinct]
        kept = np.array([token is not None for token in [*tokens, BREAK]])[codes]
        named = pa.array([*(token or BREAK for token in tokens), BREAK], pa.string())
        return pa.DictionaryArray.from_arrays(codes[kept], named), np.bincount(
            piece_of[kept], minlength=len(pieces)
        )

    def _token(self, segment: str) -> str | None:
        if not is_word(segment):
            return mark_of(segment)
        return self.lower(segment if self.keeps_queries else without_query(segment))

    def margins(self, piece: str) -> list[tuple[int, int]]:
        if plain := _PLAIN_PIECE.fullmatch(piece):  # most pieces, and ICU is slow to start
            first = plain.start(1), len(piece) - plain.end(1)
            return [first, (plain.start(2), len(piece) - plain.end(2))] if plain[2] else [first]
        text, found, reached = spelling.straighten(spelling.clean(piece)), [], 0
        for segment in segments(text):
            reached += len(segment)
            if is_word(segment):
                found.append((reached - len(segment), len(text) - reached))
        return found
