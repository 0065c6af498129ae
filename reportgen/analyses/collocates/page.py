"""How the groups use the same word, side by side."""

from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from reportgen.analyses.collocates.result import Company
from reportgen.analyses.planned.sides import Sides
from reportgen.report.document import Block, Column, Details, Paragraph, Section, Table
from reportgen.report.prose import Prose
from reportgen.report.text import term

NODES_IN_VIEW = 3
COLLOCATES_IN_VIEW = 3
MOST_NODES = 30
MOST_GROUPS = 4
MOST_ROWS = 8


class Node(Struct, frozen=True, kw_only=True):
    name: str
    is_planned: bool
    companies: list[Company]
    """Of the groups that use it most, in the groups' order."""


def listed_nodes(
    names: list[str], planned: int, companies: list[Company], unit_counts: list[int]
) -> list[Node]:
    """Those with a collocate that is neither one unit's habit nor just a common word.

    The first `planned` are planned words.
    """
    by_node: list[list[Company]] = [[] for _ in names]
    for company in companies:
        shared = [
            each
            for each in company.collocates
            if each.units >= min(2, unit_counts[company.group]) and each.count >= 2 * each.expected
        ]
        by_node[company.node].append(replace(company, collocates=shared[:MOST_ROWS]))
    nodes = []
    for number, (name, own) in enumerate(zip(names, by_node, strict=True)):
        own = sorted((each for each in own if each.collocates), key=lambda each: -each.uses)[:MOST_GROUPS]
        if own:
            nodes.append(
                Node(name=name, is_planned=number < planned, companies=sorted(own, key=lambda c: c.group))
            )
    return nodes[:MOST_NODES]


def _overview(nodes: list[Node], sides: Sides, say: Prose) -> Table:
    """A column for each group where they are few; otherwise a row for each word's two main users."""
    word = Column("word", "Word", term, "l")

    def few(company: Company) -> str:
        return say.few(company.collocates[:COLLOCATES_IN_VIEW])

    if len(sides.names) <= 3:
        groups = range(len(sides.names))
        columns = [word, *(Column(f"group_{group}", sides.shown(group), str, "w") for group in groups)]
        rows = [
            {"word": node.name}
            | {f"group_{group}": None for group in groups}
            | {f"group_{each.group}": few(each) for each in node.companies}
            for node in nodes
        ]
    else:
        columns = [word, Column("group", "Group", str, "w"), Column("collocates", "Collocates", str, "w")]
        rows = [
            {"word": node.name, "group": sides.shown(each.group), "collocates": few(each)}
            for node in nodes
            for each in sorted(node.companies, key=lambda each: -each.uses)[:2]
        ]
    return Table(say.overview_caption(), columns, rows, "collocates")


def _side_by_side(node: Node, sides: Sides, say: Prose) -> Table:
    columns = [
        Column(f"group_{each.group}", say.heading(sides.shown(each.group), each.uses), str, "w")
        for each in node.companies
    ]
    cells = [list(map(say.in_full, each.collocates)) for each in node.companies]
    rows = [
        {column.key: cell for column, cell in zip(columns, row, strict=True)} for row in zip_longest(*cells)
    ]
    return Table(say.node_caption(node.name), columns, rows)


def section(nodes: list[Node], sides: Sides, say: Prose) -> Section:
    """In view are planned words first, and then keywords that more than one group gives collocates."""
    shown = sorted(nodes, key=lambda node: (not node.is_planned, len(node.companies) < 2))[:NODES_IN_VIEW]
    blocks: list[Block] = [
        Paragraph(say.opening()),
        _overview(shown, sides, say),
        Details(
            say.summary(len(nodes)), [Paragraph(say.key()), *(_side_by_side(n, sides, say) for n in nodes)]
        ),
    ]
    return Section("collocates", say.question(), blocks)
