"""An entry as the tokens that a text would have in its place."""

import re
from typing import NamedTuple

import pyarrow as pa
from msgspec import Struct

from reportgen.counting.matching.wildcards import WILDCARD
from reportgen.counting.tokenizers import BREAK, Nltk, Tagged, Tokenizer

UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af]"
)
"""Scripts without spaces, where a tokenizer may cut the same word differently in each sentence."""
# Wildcards pass through the tokenizer as letters, so that they stay in their word.
_STAND_INS = {"*": "qxanyxq", "?": "qxonexq"}
_SYMBOLS = re.compile(r"[^\w\s*?]*")
_ONLY_SPELLING = ".'’‘\"“”-"


class Part(NamedTuple):
    """One token of an entry, or a run of unspaced text, which may be any number of tokens."""

    text: str
    is_pattern: bool = False
    is_run: bool = False
    follows_punctuation: bool = False


class Entry(Struct, frozen=True, kw_only=True):
    spellings: list[list[Part]]
    """The ways to cut it into tokens. Empty if the tokenizer keeps nothing of it, as with ":)"."""
    before: str = ""
    after: str = ""
    """Symbols that the tokenizer drops and the text must have: the "++" of "c++"."""

    @property
    def needs_text(self) -> bool:
        return bool(self.before or self.after)


def has_wildcard(entry: str) -> bool:
    """With no letter or digit, * and ? are punctuation, but "#*" is every hashtag and "@*" every handle."""
    return bool(WILDCARD.search(entry)) and (any(map(str.isalnum, entry)) or entry.strip() in ("#*", "@*"))


def _tokens(tokenizer: Tokenizer, entries: list[str]) -> list[list[str]]:
    def restored(token: str) -> str:
        return token.replace(_STAND_INS["*"], "*").replace(_STAND_INS["?"], "?")

    disguise = str.maketrans(_STAND_INS)
    disguised = [each.translate(disguise) if has_wildcard(each) else each for each in entries]
    if isinstance(tokenizer, Nltk):  # a word is added so that a last full stop does not end a sentence
        prepared = tokenizer.prepared(pa.array([f"{each} x" for each in disguised], pa.string()))
        disguised = [each.removesuffix("x") for each in prepared.to_pylist()]
    return [
        # In Korean, a stand-in would be cut from its word.
        tokenizer.fold(entry).split()
        if has_wildcard(entry) and WILDCARD.sub("", entry).replace(" ", "").isalpha()
        else list(map(restored, tokens))
        for entry, tokens in zip(entries, tokenizer.words_of(disguised, marks=True), strict=True)
    ]


def _parts(tokens: list[str], is_wild: bool) -> list[Part]:
    texts: list[tuple[str, bool]] = []
    for token, previous in zip(tokens, [None, *tokens], strict=False):
        if token == BREAK:
            continue
        if previous and UNSPACED.search(previous[-1] + token[0]):
            texts[-1] = texts[-1][0] + token, texts[-1][1]
        else:
            texts.append((token, bool(texts) and previous == BREAK))
    parts = []
    for place, (text, follows_punctuation) in enumerate(texts):
        # Unspaced text may begin and end in the middle of a token.
        text = f"*{text}" if place == 0 and UNSPACED.match(text) else text
        text = f"{text}*" if place == len(texts) - 1 and UNSPACED.match(text[-1]) else text
        is_run = bool(UNSPACED.search(text))
        is_pattern = is_run or (is_wild and bool(WILDCARD.search(text)))
        parts.append(
            Part(text=text, is_pattern=is_pattern, is_run=is_run, follows_punctuation=follows_punctuation)
        )
    return parts


def _dropped(entry: str, token: str) -> str:
    """The symbols that the entry starts with and its first token does not."""
    symbols = match[0] if (match := _SYMBOLS.match(entry)) else ""
    kept = match[0] if (match := _SYMBOLS.match(token.lstrip("*"))) else ""
    return symbols if symbols.strip(_ONLY_SPELLING) and not kept else ""


def _as_tagged(tokenizer: Tokenizer, entry: str) -> list[Part]:
    """Tagged files are cut by their makers, who may keep "e-mail" whole and write "do" and "n't"."""
    is_wild = has_wildcard(entry)
    return [
        Part(text=piece, is_run="'" in piece, is_pattern="'" in piece or (is_wild and has_wildcard(piece)))
        for piece in tokenizer.fold(entry).split()
    ]


def spell(tokenizer: Tokenizer, entries: list[str]) -> list[Entry]:
    """Read entries as the tokenizer reads texts."""
    spelled = []
    for entry, tokens in zip(entries, _tokens(tokenizer, entries), strict=True):
        parts, entry = _parts(tokens, has_wildcard(entry)), entry.strip()
        if not parts:
            spelled.append(Entry(spellings=[]))
            continue
        spellings = [parts, _as_tagged(tokenizer, entry)] if isinstance(tokenizer, Tagged) else [parts]
        before, after = _dropped(entry, parts[0].text), _dropped(entry[::-1], parts[-1].text[::-1])[::-1]
        spelled.append(Entry(spellings=spellings, before=before, after=after))
    return spelled
