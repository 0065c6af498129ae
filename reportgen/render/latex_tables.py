"""Lay a table out for a paper, so that it never has to shrink.

Headings and long cells wrap. A table too wide or too long for a page goes on in another, with its first
column repeated. TeX itself decides between one column and both; see macros.tex.
"""

import math
import re
import textwrap

import numpy as np
from msgspec import Struct

from reportgen.render.latex_text import prose, span_text
from reportgen.report.document import Table
from reportgen.report.text import plain, spans

# In characters, which at 9 pt are about 4.6 pt wide. Both columns of an ACL paper take 455 pt.
CHARACTER_POINTS = 4.7
PAGE_WIDTH = 96
GAP = 1.7
WIDEST_CELL = {"l": 30, "w": 46, "r": 30}
MOST_LINES = 44


class Part(Struct, frozen=True, kw_only=True):
    align: str
    head: list[str]
    rows: list[list[str]]


def _character_width(character: str) -> float:
    if "\u017f" < character < "\u2000" or character > "\u2e7f":
        return 8  # pdfLaTeX spells it as its code point
    return 0.65 if character in " .,:;'()-ilj" else 1.5 if character.isupper() or character in "mw%" else 1


def _length(text: str) -> int:
    return math.ceil(sum(map(_character_width, text)))


def _heading(text: str, width: int, align: str) -> str:
    if _length(plain(text)) <= width:
        return prose(text)
    if any(span.kind != "text" for span in spans(text)):
        return _wrapped(text, width, "b")
    lines = r"\\".join("{}" + prose(line) for line in textwrap.wrap(text, width, break_on_hyphens=False))
    return rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}{lines}\end{{tabular}}"


def _wrapped(text: str, width: int, side: str = "t") -> str:
    # A zero-width space after every few characters lets TeX break a long name.
    breakable = "".join(span_text(span._replace(text=_breaks(span.text))) for span in spans(text))
    return rf"\rgwrap[{side}]{{{width * CHARACTER_POINTS:.0f}pt}}{{{breakable}}}"


def _breaks(text: str) -> str:
    return re.sub(r"\S{13,}", lambda word: re.sub(r"([^-_/.]{1,12}[-_/.]?)(?=.)", "\\1\u200b", word[0]), text)


def _width(table: Table, column: int) -> int:
    cells = max((_length(plain(row[column])) for row in table.cells), default=0)
    heading = max(map(_length, plain(table.head[column]).split()), default=0)
    return max(min(cells, WIDEST_CELL[table.align[column]]), min(heading, 14), 1)


def _side_by_side(widths: list[int]) -> list[list[int]]:
    """The columns of each table: as few tables as fit the page, with about as many columns in each."""
    for count in range(1, len(widths)):
        sides = [[0, *part.tolist()] for part in np.array_split(np.arange(1, len(widths)), count)]
        if all(sum(widths[each] + GAP for each in side) - GAP <= PAGE_WIDTH for side in sides):
            return sides
    return [list(range(len(widths)))]


def fitted(table: Table) -> list[Part]:
    widths = [_width(table, column) for column in range(len(table.columns))]
    parts = []
    for columns in _side_by_side(widths):
        align = "".join(table.align[each] for each in columns).replace("w", "l")
        head = [
            _heading(table.head[each], widths[each], side) for each, side in zip(columns, align, strict=True)
        ]
        lines = MOST_LINES
        for row in table.cells or [[""] * len(widths)]:
            heights = [math.ceil(_length(plain(row[each])) / widths[each]) for each in columns]
            if (lines := lines + max(1, *heights)) > MOST_LINES:
                parts.append(Part(align=align, head=head, rows=[]))
                lines = max(1, *heights)
            parts[-1].rows.append(
                [
                    _wrapped(row[each], widths[each]) if height > 1 else prose(row[each])
                    for each, height in zip(columns, heights, strict=True)
                ]
            )
    return parts
