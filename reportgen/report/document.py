"""The document that every format renders. Strings are prose as `text` marks it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from reportgen.report.charts import Chart
from reportgen.report.numbers import MISSING


class Paragraph(Struct, frozen=True):
    text: str
    role: str = ""
    """"question" and "limit" are set apart from the running text."""


class Bullets(Struct, frozen=True):
    items: list[str]


class Column(Struct, frozen=True):
    """A measure as every table shows it.

    >>> Column("count", "Uses", "{:,}".format).cell({"count": 1200})
    '1,200'
    """

    key: str
    heading: str
    show: Callable[[Any], str] = str
    align: Literal["l", "r", "w"] = "r"
    """Left, right, or left and free to wrap."""
    gloss: str = ""
    """What it means, for a reader who does not know it."""

    def cell(self, row: Mapping[str, Any]) -> str:
        return MISSING if row[self.key] is None else self.show(row[self.key])


class Table(Struct, frozen=True, dict=True):
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    """Raw values, by each column's key."""
    paper: str | None = None
    """Its file name in the paper kit, if it belongs there."""

    @property
    def head(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def align(self) -> str:
        return "".join(column.align for column in self.columns)

    @cached_property
    def cells(self) -> list[list[str]]:
        return [[column.cell(row) for column in self.columns] for row in self.rows]


class Figure(Struct, frozen=True):
    name: str
    caption: str
    alt: str
    chart: Chart
    paper: bool = False


class Widget(Struct, frozen=True):
    """Interactive in HTML, from templates/widgets/NAME.html.j2, NAME.js and NAME.css."""

    name: str
    introduction: str
    data: dict[str, Any]
    fallback: list["Block"]
    """What stands in for it in Markdown, in print and without JavaScript."""


def widget_json(data: Mapping[str, Any]) -> bytes:
    """A widget's data as the page holds it, where nothing can close its script."""
    return msgspec.json.encode(data, enc_hook=lambda value: value.tolist()).replace(b"<", b"\\u003c")


class Downloads(Struct, frozen=True):
    files: dict[str, str]
    """What each holds, by its path from the page."""


class Details(Struct, frozen=True):
    summary: str
    blocks: list["Block"]


class Section(Struct, frozen=True):
    id: str
    title: str
    blocks: list["Block"]


Block = Paragraph | Bullets | Table | Figure | Widget | Downloads | Details | Section


class Finding(Struct, frozen=True, kw_only=True):
    question: str
    target: str | None = None
    """The id of the section with the evidence."""
    answer: str
    caveat: str = ""
    is_main: bool = True
    """Whether the index shows it."""
    advice: str = ""
    """For the author, on the terminal only: a line of settings to try."""


class Chapter(Struct, frozen=True, kw_only=True):
    """One analysis's part of a report."""

    sections: list[Section]
    findings: list[Finding] = field(default_factory=list)
    qualifications: list[Finding] = field(default_factory=list)
    """Caveats and advice for the findings of other chapters that have the same target."""
    leads: bool = False
    """Whether it answers what the author came to ask, and so goes first."""
    methods: list[str] = field(default_factory=list)
    headlines: dict[str, str] = field(default_factory=dict)
    """Numbers that a paper would quote, by macro name."""
    downloads: dict[str, str] = field(default_factory=dict)
    """What each of its files holds."""


class Report(Struct, frozen=True, kw_only=True):
    title: str
    summary: str
    findings: list[Finding]
    notes: str
    sections: list[Section]
    methods: list[str]
    signature: str
    headlines: dict[str, str]


def walk(blocks: list[Block] | list[Section]) -> list[Block]:
    found: list[Block] = []
    for block in blocks:
        found.append(block)
        if isinstance(block, Section | Details):
            found += walk(block.blocks)
        elif isinstance(block, Widget):
            found += walk(block.fallback)
    return found
