"""Find and mask e-mail addresses, @handles, phone and account numbers, and the queries of links."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

# Only ASCII counts as a neighbour, so that an address inside Chinese text is still found.
_LETTER = r"0-9A-Za-z_À-ɏͰ-ԯ"
_AT = r"(?: ?@ ?| ?[\[(]at[\])] ?)"
_DOMAIN = rf"[{_LETTER}-]{{1,63}}(?:\.[{_LETTER}-]{{1,63}})*\.(?:[{_LETTER}](?<![\d_])){{2,24}}"
_EMAIL = (
    rf"(?<![{_LETTER}.%+-])[{_LETTER}.%+'-]{{1,64}}{_AT}(?:{_DOMAIN}|[{_LETTER}.-]{{1,63}}\.[^\W\d_]{{2,24}})"
)
_HANDLE = r"[@＠][\w\u0300-\u036f\u0900-\u0e7f]+(?:[.-]\w+)*"
ADDRESS = re.compile(rf"(?P<email>{_EMAIL})|(?P<handle>{_HANDLE})")

# A link ends at white space, typographic punctuation, emoji, or Chinese text that is not a query's value.
_IN_LINK = r"""(?:[^\s<>"()\[\]«»\u2000-\U0010ffff]|\([^\s()]{0,99}\)|\[\w{0,30}\](?=[=\[])|(?<==)\w++)"""
_HOST = r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[a-z]{2,12}(?::\d{2,5})?"
LINK = re.compile(
    rf"(?:(?i:https?|s?ftps?|wss?)://|(?<![{_LETTER}.@-])(?:(?i:www)\.(?=\w)|{_HOST}(?=/\w|/?[?#][\w%.-]+=)))"
    rf"{_IN_LINK}+(?<![.,;:!?'*])"
)
_IN_HOST = re.compile(r"\.(?:(?<=[wW]{3}\.)|[a-z]{2,12}[:/?#])")
_PASSWORD = re.compile(r"(?<=://)[^/?#]*@")
_QUERY = re.compile(r"[?#].*|[;&][\w.-]+=.*")

_GAP = r"(?:\)? ?[-‐‑–－./] ?\(?|\) ?\(?|[ \u00a0\u2009\u202f]\(?)"
_PHONE = rf"(?<!\d)(?<!\d\.)[+(]{{0,2}}\d{{1,15}}(?:{_GAP}\d{{1,15}}){{0,7}}(?!\d)"
_GROUP_GAP = r"[ \u00a0\u202f-]"
_ACCOUNT = (
    # IBANs, whole or in fours; cards in groups; long numbers; and the addresses of crypto wallets.
    rf"(?<![{_LETTER}])(?:[A-Za-z]{{2}}\d\d(?=(?:[A-Za-z]{{0,4}}\d){{7}})[A-Za-z\d]{{11,30}}"
    rf"|[A-Za-z]{{2}}\d\d{_GROUP_GAP}[A-Za-z\d]{{4}}(?:{_GROUP_GAP}(?=[A-Z]{{0,3}}\d)[A-Z\d]{{4}}){{2,6}}"
    rf"(?:{_GROUP_GAP}(?=[A-Z]{{0,2}}\d)[A-Z\d]{{1,3}})?"
    rf"|0x[\da-fA-F]{{40}}|bc1[a-z\d]{{25,60}})(?![{_LETTER}])"
    rf"|(?<!\d)(?<!\d\.)(?:\d{{4}}(?:{_GROUP_GAP}\d{{4,6}}){{3,5}}(?!\d)|\d{{16,}})"
)
_NUMBER = rf"(?P<account>{_ACCOUNT})|(?P<phone>{_PHONE})"
_PRIVATE = re.compile(rf"{ADDRESS.pattern}|{_NUMBER}")
# The same for text without an address, where most places can be passed over at a glance.
_PRIVATE_NUMBER = re.compile(rf"(?=[+(\d]|[A-Za-z]{{2}}\d)(?:{_NUMBER})")
_MAY_BE_NUMBER = re.compile(r"\d(?:(?:\D{0,5}\d){6}|(?<=0)x|(?<=bc1))")
_NOT_DIGITS = bytes(range(128)).translate(None, b"0123456789")
YEAR = r"(?:1[5-9]|20)\d\d"
_OTHER_NUMBERS = (
    rf"{YEAR}(?:\D{{1,3}}{YEAR})*(?:\D{{1,3}}\d\d?){{0,3}}",  # years, and dates with the year first
    rf"\d\d?\D{{1,3}}\d\d?\D{{1,3}}{YEAR}(?: \d\d?)?",  # dates with the year last
    rf"\d{{1,4}}(?: ?\(|/){YEAR}",  # citations: 242 (1967)
    r"[1-9]\d{0,2}(?:[ .\u00a0\u202f]\d{3})*[ .\u00a0\u202f]000|[1-9]\d{0,2}0{4,}",  # round amounts
    r"[1-9]?\d\.\d+|\d(?:\D{1,3}\d)+",  # decimals, and lists of digits
)
_NOT_PRIVATE = re.compile(rf"\(?(?:{'|'.join(_OTHER_NUMBERS)})")
_BAND = re.compile(r"[^\d@]*([1-9][\d,. ]{0,15}0[01]|0) ?[-–] ?[$€£]?([1-9][\d,. ]{0,15}(?:00|99))[^\d@]*")
_NUMBER_IN_NAME = re.compile(
    r"(?P<phone>\+\d[\d -]{6,}\d|(?<!\d)(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?!\d))"
    r"|(?P<account>(?<![A-Za-z\d])[A-Z]{2}\d\d[A-Z]{0,4}\d{10,26}(?![A-Za-z\d]))"
)
QUERY = "query"
"""The kind of a link's private parts. They are dropped, with nothing in their place."""


def _kind(match: re.Match[str]) -> str | None:
    is_short = match.lastgroup == "phone" and sum(map(str.isdigit, match[0])) < 7
    return None if is_short or _NOT_PRIVATE.fullmatch(match[0]) else match.lastgroup


def _link_spans(text: str) -> Iterator[tuple[int, int, str]]:
    may_have_parts = ("/" in text or "?" in text) and ("://" in text or _IN_HOST.search(text))
    for link in LINK.finditer(text) if may_have_parts else ():
        for pattern in (_PASSWORD, _QUERY):
            if part := pattern.search(text, *link.span()):
                yield *part.span(), QUERY


def _may_have_number(text: str) -> bool:
    """Counting ASCII digits takes a tenth of the time of the search."""
    if text.isascii() and len(text.encode().translate(None, _NOT_DIGITS)) < 7:
        return "0x" in text or "bc1" in text
    return bool(_MAY_BE_NUMBER.search(text))


def private_spans(text: str) -> list[tuple[int, int, str]]:
    """Each private stretch in order, with its kind."""
    spans = list(_link_spans(text))
    for start, stop, _ in spans:
        text = text[:start] + "\n" * (stop - start) + text[stop:]
    has_address = "@" in text or "at)" in text or "at]" in text or "＠" in text
    if has_address or _may_have_number(text):
        found = (_PRIVATE if has_address else _PRIVATE_NUMBER).finditer(text)
        spans += [(*match.span(), kind) for match in found if (kind := _kind(match))]
    return sorted(spans)


def replace_spans(text: str, spans: list[tuple[int, int, str]]) -> str:
    for start, stop, kind in reversed(spans):
        text = text[:start] + ("" if kind == QUERY else f"[{kind}]") + text[stop:]
    return text


def without_query(text: str) -> str:
    """Links without their query, fragment or password, any of which can be a key to someone's account.

    >>> without_query("see https://ann:pw@example.org/reset?token=a1#top.")
    'see https://example.org/reset.'
    """
    return replace_spans(text, list(_link_spans(text))) if "/" in text or "?" in text else text


def mask(text: str) -> str:
    return replace_spans(text, private_spans(text))


@lru_cache(2**16)
def mask_name(path: str) -> str:
    """Most numbers in file names are ids and dates, so only those with an unmistakable shape are masked."""
    if _MAY_BE_NUMBER.search(path) or "+" in path:
        path = _NUMBER_IN_NAME.sub(lambda match: f"[{match.lastgroup}]", path)
    return ADDRESS.sub(lambda match: f"[{match.lastgroup}]", path) if "@" in path else path


def _is_band(label: str) -> bool:
    """Whether it is a range between round numbers, as of incomes: "10001-20000"."""
    band = _BAND.fullmatch(label)
    return band is not None and int(re.sub(r"\D", "", band[1])) < int(re.sub(r"\D", "", band[2]))


def mask_labels(labels: list[str]) -> list[str]:
    """Groups' names as they may be published. Those that masking would make alike are numbered.

    >>> mask_labels(["north", "@ann", "@bo"])
    ['north', '[handle] 1', '[handle] 2']
    """
    masked = [label if _is_band(label) else mask(label) for label in labels]
    uses, taken = Counter(masked), set(masked)
    numbers = {name: count(1) for name in uses}
    for place, name in enumerate(masked):
        if name != labels[place] and uses[name] > 1:
            masked[place] = next(each for n in numbers[name] if (each := f"{name} {n}") not in taken)
    return masked
