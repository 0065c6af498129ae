"""What one table of items holds of answers."""

from collections.abc import Collection, Sequence
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.documents import TRAIN
from reportgen.problems import printable, quoted
from reportgen.reading.predictions.answers import Coded, Run
from reportgen.reading.predictions.long import Items
from reportgen.reading.tables.table import Table
from reportgen.settings.declare import ColumnName


class Found(Struct, frozen=True, kw_only=True):
    table: Table
    """With one row for each item, where the file has one for each answer."""
    split: int
    roles: dict[str, list[int]] = field(default_factory=dict)
    """The columns that hold answers. They are no text, label, unit or variable."""
    label: int | None = None
    """The column of gold labels, where the answers settle that."""
    runs: list[Run] = field(default_factory=list)
    """Over all the table's rows, whatever their splits."""
    coded: Coded | None = None
    named: set[ColumnName] = field(default_factory=set)
    """As in `Answers`."""
    remarks: list[str] = field(default_factory=list)

    @property
    def is_training(self) -> bool:
        return self.split == TRAIN

    def with_role(self, role: str, columns: Sequence[int]) -> Self:
        every = sorted([*self.roles.get(role, []), *columns])
        return replace(self, roles=self.roles | {role: every}) if every else self

    def with_label(self, heading: str, cells: Sequence[str]) -> Self:
        table = self.table
        header = [*(table.header or [""] * len(table.columns)), heading]
        table = replace(table, header=header, columns=[*table.columns, cells])
        return replace(self, table=table, label=len(header) - 1)

    def folded(self, items: Items, without: Collection[int | None], remark: str) -> Self:
        """With one row for each item of a long table."""
        table, lost = items.folded(without)
        size = f"{table.file} has {len(items.table):,} rows about {len(table):,} items."
        unused = [f"Not used, since they differ within an item: {quoted(lost)}."] if lost else []
        return replace(self, table=table, remarks=[printable(" ".join([size, remark, *unused]))])
