"""What was read: sizes, columns, and everything that was left out."""

from collections.abc import Iterator

from msgspec.structs import asdict

from reportgen.analyses.inventory.result import Inventory, Part
from reportgen.model.audit import Audit
from reportgen.model.study import Study
from reportgen.report.charts import colour_of
from reportgen.report.document import Block, Bullets, Column, Details, Paragraph, Section, Table
from reportgen.report.numbers import between, whole
from reportgen.report.prose import Prose
from reportgen.report.quotes import Quoter
from reportgen.report.text import code, group

MOST_LISTED = 100
_FILE = Column("file", "File", code, "l")
_LENGTHS = [
    Column("tokens", "Tokens", whole),
    Column("shortest", "Shortest", whole),
    Column("median", "Median", whole),
    Column("middle_half", "Middle half", lambda ends: between(*map(whole, ends))),
    Column("longest", "Longest", whole),
]


def _sizes(study: Study, parts: list[Part], caption: str, paper: str | None = None) -> Table:
    colours = {label: colour_of(n, len(study.design.labels)) for n, label in enumerate(study.design.labels)}
    columns = [
        Column("group", "Group", lambda label: group(label, colours[label]), "l"),
        *([Column("split", "Split", str, "l")] if parts[0].split else []),
        Column("documents", "Documents", whole),
        *(_LENGTHS if parts[0].lengths else []),
    ]
    rows = list(map(asdict, parts))
    for row in rows if parts[0].lengths else ():
        row["shortest"], low, row["median"], high, row["longest"] = map(round, row["lengths"])
        row["middle_half"] = low, high
    return Table(caption, columns, rows, paper)


def _observations(audit: Audit, inventory: Inventory, say: Prose) -> list[str]:
    notes = list(audit.remarks)
    if examples := inventory.examples:
        for sentence, count, names in (
            (say.empty, inventory.empty, examples["empty"]),
            (say.copies, inventory.copies, examples["copies"]),
            (say.near_copies, inventory.near_copies, examples["near_copies"]),
            (say.conflicts, inventory.conflicts, examples["conflicts"]),
        ):
            notes += [sentence(count, names)] if count else []
        notes += [] if inventory.empty + inventory.copies + inventory.near_copies else [say.all_distinct()]
    notes += [
        say.merged(label, [each if each == each.strip() else each.replace(" ", "␣") for each in forms[:6]])
        for label, forms in list(audit.merged_labels.items())[:MOST_LISTED]
    ]
    notes += [say.encoded(encoding, files) for encoding, files in audit.by_encoding().items()]
    return notes + ([say.ignored(audit.ignored)] if audit.ignored else [])


def _files(audit: Audit, say: Prose) -> Iterator[Table]:
    if audit.tables:
        columns = [
            _FILE,
            Column("form", "Form", str, "w"),
            Column("columns", "Columns", say.columns_chosen, "w"),
            Column("rows", "Rows", whole),
            Column("read", "Read", whole),
            Column("left_out", "Left out", whole),
        ]
        rows = [{**asdict(each), "left_out": each.rows - each.read} for each in audit.tables[:MOST_LISTED]]
        yield Table(say.tables_caption(len(audit.tables), MOST_LISTED), columns, rows)
    columns = [_FILE, Column("line", "Line", whole), Column("reason", "Reason", str, "w")]
    for entries, caption in (
        (audit.left_out, say.left_out_caption),
        (audit.unmatched, say.unmatched_caption),
    ):
        if entries:
            yield Table(caption(len(entries), MOST_LISTED), columns, list(map(asdict, entries[:MOST_LISTED])))


def section(study: Study, audit: Audit, inventory: Inventory, quoter: Quoter, say: Prose) -> Section:
    """A line or two in view, and the rest one click away."""
    blocks: list[Block] = [Bullets(notes)] if (notes := _observations(audit, inventory, say)) else []
    blocks.append(_sizes(study, inventory.groups, say.groups_caption(bool(inventory.by_split)), "groups"))
    if len({part.split for part in inventory.by_split}) > 1:
        blocks.append(_sizes(study, inventory.by_split, say.splits_caption()))
    blocks += [*_files(audit, say), Paragraph(say.quoting(quoter.excerpts, quoter.characters))]
    opening = Paragraph(say.opening(inventory.copies + inventory.near_copies))
    return Section("input", say.question(), [opening, Details(say.summary(), blocks)])
