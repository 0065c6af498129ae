"""Cut text into segments: words, and the punctuation and spaces between them."""

import re
from collections.abc import Iterator

import numpy as np
import regex
from icu4py.breakers import WordBreaker

from reportgen.privacy import ADDRESS, LINK
from reportgen.support.arrays import Array

BREAK = ""
"""The mark for punctuation, which no phrase may cross."""
FULL_STOP = " "
"""The mark for the end of a sentence."""

_ELIDED = (
    "[cdjlmnstv]|(?:jus|lors|puis|quoi)?qu|(?:d[ae]|ne|su)(?:ll|gl)|agl|coll|quell|gl|ch|anch|senz|tutt|sant"
    "|(?:ness|ciasc|qualc|alc)?un|com|dov|cos|mezz|quant|nient|(?:vent|trent)"
)
# The last three are English too, and there they can stand before a closing quotation mark.
_ELISION = regex.compile(
    rf"'(?i:(?=[aeiouyhàâäæéèêëìîïòôöœùûü])(?<=(?<![\pL\pN'])(?P<word>{_ELIDED}|all|bell|quest)')"
    rf"(?<!d'(?=y(?:ou|[ae]\b)))|(?=$|[«“\"(\[\d])(?<=^(?P<word>{_ELIDED})'))",
    regex.M,
)
_HASHTAG = regex.compile(r"#(?<!&#)[\d_]*\pL\w*(?:(?<=\p{Han})#)?")
_SIGN_OF_AN_ADDRESS = re.compile(r"[/=@\])](?<![^t][\])])")
_WWW = re.compile(r"\.(?<=[wW]{3}\.)")
_IS_WORD = regex.compile(r"[\pL\pN\p{Emoji_Presentation}[\p{Emoji}&&[^\0-\u25ff]]]", regex.V1)
_IS_GAP = regex.compile(r"[\n\pZ'‐‑-]+")
_TERMINAL = r"[\p{Sentence_Terminal}…]"
_IS_TERMINAL = regex.compile(_TERMINAL)
_ENDS_SENTENCE = regex.compile(rf"{_TERMINAL}[\p{{Pe}}\p{{Pf}}\"']*$")
SHORTENED = (
    r"(?i:mrs?|ms|mme|mlle|messrs|dr|prof|st|sra?|jr|sen|rep|gov|gen|hon|rev|lt|col|capt|vs|cf|bzw|vgl|nr)"
)
LONGEST_ABBREVIATION = len("messrs")
_ABBREVIATION = regex.compile(rf"\W*(?:(?!I$)\p{{Lu}}|\pL{{1,2}}(?:\.\pL)+|{SHORTENED})")


def ends_sentence(token: str) -> bool:
    """Whether a token that keeps its punctuation is the last of a sentence."""
    end = _ENDS_SENTENCE.search(token)
    return end is not None and not (end[0][0] == "." and _ABBREVIATION.fullmatch(token[: end.start()]))


def is_word(segment: str) -> bool:
    return segment.isalnum() or bool(_IS_WORD.search(segment))


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    """Links, e-mail addresses and handles. Their patterns are slow, so they see only likely lines."""
    for sign in (_SIGN_OF_AN_ADDRESS, _WWW):
        stop = 0
        while found := sign.search(text, stop):
            start, stop = (
                text.rfind("\n", 0, found.start()) + 1,
                text.find("\n", found.start()) % (len(text) + 1),
            )
            line = text[start:stop]
            if "." in line or "://" in line:
                yield from (match.span() for match in LINK.finditer(text, start, stop))
            if "@" in line or "at" in line:
                yield from (match.span() for match in ADDRESS.finditer(text, start, stop))


def segments(text: str) -> list[str]:
    """Cleaned pieces, one to a line, as segments that add up to them.

    Links, addresses, hashtags and elided words come first: Unicode's rules would cut them up or join them on.

    >>> segments("l'eau,#vie!")
    ["l'", 'eau', ',', '#vie', '!']
    """
    whole = list(_addresses(text))
    whole += [match.span() for match in _HASHTAG.finditer(text)] if "#" in text else []
    whole += [(match.start("word"), match.end()) for match in _ELISION.finditer(text)] if "'" in text else []
    found: list[str] = []
    reached = 0
    for start, stop in sorted(whole):
        if start >= reached:
            found += [*WordBreaker(text[reached:start], "en"), text[start:stop]]
            reached = stop
    found += WordBreaker(text[reached:], "en")
    return found


def mark_of(segment: str) -> str | None:
    """The mark for a segment that is no word. A hyphen or a space has none."""
    return None if _IS_GAP.fullmatch(segment) else FULL_STOP if _IS_TERMINAL.match(segment) else BREAK


def inner_dots(codes: Array, distinct: list[str]) -> Array:
    """Where a numbered segment is a dot that ends no sentence: after an abbreviation, or before a digit."""
    dots = np.flatnonzero(codes[:-1] == (distinct.index(".") if "." in distinct else -1))
    before, after = codes[dots - 1], codes[dots + 1]
    short = [
        code
        for code in set(before.tolist())
        if len(distinct[code]) <= LONGEST_ABBREVIATION or "." in distinct[code]
    ]
    abbreviations = [code for code in short if _ABBREVIATION.fullmatch(distinct[code])]
    numbers = [code for code in set(after.tolist()) if distinct[code][0].isdigit()]
    return dots[np.isin(before, abbreviations) | np.isin(after, numbers)]
