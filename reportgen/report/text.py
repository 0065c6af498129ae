"""Prose with marked spans, such as a term or a citation, that each format styles and escapes its own way.

Spans are marked with control characters, so prose can be an f-string. Users' text enters through these
functions, which remove control characters, so it can never open a span of its own.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reportgen.problems import printable, shorten

_SPAN = re.compile("\x02(\\w+)\x1f([^\x1f]*)\x1f([^\x03]*)\x03")


class Span(NamedTuple):
    kind: str
    detail: str
    text: str


def _span(kind: str, text: str, detail: object = "") -> str:
    return f"\x02{kind}\x1f{printable(str(detail))}\x1f{printable(text)}\x03"


def spans(prose: str) -> list[Span]:
    """The marked spans, and the text around them, which may be empty."""
    first, *parts = _SPAN.split(prose)
    found = [Span("text", "", printable(first))]
    for at in range(0, len(parts), 4):
        found += Span(*parts[at : at + 3]), Span("text", "", printable(parts[at + 3]))
    return found


def plain(prose: str) -> str:
    if prose.isprintable():  # as most cells of tables are
        return prose
    return "".join(f"“{span.text}”" if span.kind in ("term", "quote") else span.text for span in spans(prose))


def term(text: str) -> str:
    return _span("term", shorten(text))


def group(label: str, colour: int) -> str:
    return _span("group", label, colour)


def strong(text: str) -> str:
    return _span("strong", text)


def best(text: str) -> str:
    """Bold in every format. In LaTeX, `strong` is only sans-serif."""
    return _span("best", text)


def code(text: str) -> str:
    return _span("code", text)


def quote(text: str) -> str:
    return _span("quote", text)


def excerpt(text: str) -> str:
    return _span("excerpt", text)


def link(text: str, target: str) -> str:
    return _span("link", text, target)


def cite(key: str, authors_and_year: str) -> str:
    return _span("cite", authors_and_year, key)


def formula(text: str, tex: str) -> str:
    return _span("formula", text, tex)


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
