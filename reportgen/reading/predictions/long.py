"""Tables with a row for each answer, where a column says whose it is."""

import unicodedata
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.model.audit import LeftOut
from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.predictions import headings
from reportgen.reading.tables.table import Table
from reportgen.settings import Settings
from reportgen.support.arrays import Array, encode

TELL_APART = (
    'Keep one row for each item, or tell the rows apart in a column headed "system" or "run". Each data set '
    "is a study of its own."
)


def rows_of(table: Table, rows: Sequence[int], columns: Sequence[int] | None = None) -> Table:
    """These rows alone, and these columns if any are given."""
    columns = range(len(table.columns)) if columns is None else columns
    row_at = {row: place for place, row in enumerate(rows)} if table.faults else {}
    return replace(
        table,
        header=table.header and [table.header[column] for column in columns],
        columns=[list(map(table.columns[column].__getitem__, rows)) for column in columns],
        lines=list(map(table.lines.__getitem__, rows)),
        faults={row_at[row]: why for row, why in table.faults.items() if row in row_at},
    )


def without_total(table: Table) -> Table:
    """A spreadsheet's last row may sum up the numbers above it."""
    if len(table) < 2 or names.column_key(table.columns[0][-1]) not in ("total", "sum", "mean", "average"):
        return table
    left_out = LeftOut(table.file, table.lines[-1], "a total of the rows above")
    return replace(rows_of(table, range(len(table) - 1)), other_rows=[*table.other_rows, left_out])


def refuse_faults(table: Table) -> None:
    """A row that cannot be read cannot be left out either: some system would lack an answer."""
    if table.faults:
        row = min(table.faults)
        raise Problem(f"{table.file}, line {table.lines[row]}: {table.faults[row]}.")


def first_repeat(keys: Iterable[Hashable]) -> tuple[int, int] | None:
    """The first row that repeats an earlier one, and that earlier one. None is like no other key."""
    seen: dict[Hashable, int] = {}
    rows = ((row, seen.setdefault(key, row)) for row, key in enumerate(keys) if key is not None)
    return next((pair for pair in rows if pair[0] != pair[1]), None)


def repeated_id(table: Table, repeated: str, rows: tuple[int, int]) -> Problem:
    return Problem(
        f"{table.file}, line {table.lines[rows[0]]}: id {quoted([repeated])} is repeated from line "
        f"{table.lines[rows[1]]}. {TELL_APART}"
    )


def tidied(cells: Sequence[str]) -> tuple[Array, list[str]]:
    codes, distinct = encode(cells)
    merged, values = encode(list(map(names.tidy, distinct)))
    return merged[codes], values


def varying(table: Table, wanted: Collection[str]) -> list[int]:
    return [c for c, key in enumerate(table.keys) if key in wanted and len(set(table.columns[c])) > 1]


def _spelled_alike(cells: Sequence[str]) -> list[str]:
    spelled = {cell: unicodedata.normalize("NFC", cell.strip()) for cell in set(cells)}
    return list(map(spelled.__getitem__, cells))


def by_run(table: Table, system: int | None, runs: Sequence[int]) -> dict[tuple[str, str], list[int]]:
    """The rows of each system and run. A name is blank where no column gives it."""
    blank = [""] * len(table)
    parts = [
        [values[code] for code in codes.tolist()]
        for codes, values in (tidied(table.columns[c]) for c in runs)
    ]
    systems = blank if system is None else _spelled_alike(table.columns[system])
    if system is not None and "" in systems:
        raise Problem(
            f"{table.file}, line {table.lines[systems.index('')]}: no system is named. Fill that cell."
        )
    grouped: dict[tuple[str, str], list[int]] = {}
    for row, key in enumerate(
        zip(systems, map(" ".join, zip(*parts, strict=True)) if runs else blank, strict=True)
    ):
        grouped.setdefault(key, []).append(row)
    return grouped


def item_column(table: Table, settings: Settings, taken: Collection[int | None]) -> int | None:
    """The column that says which item a row is about: ids that recur, or else texts that do."""
    if settings.id:
        return table.find(settings.id)
    keys = ["" if column in taken else key for column, key in enumerate(table.keys)]
    other_ids = {key for key in keys if key.endswith("_id")} - names.UNIT[1]
    tiers = (*headings.ITEM, other_ids, *names.TEXT, {"question", "prompt", "input"})
    recurring = [key if key and len(set(table.columns[c])) < len(table) else "" for c, key in enumerate(keys)]
    return headings.first_of(recurring, *tiers)


class Items:
    """A long table's items, in order of first appearance."""

    def __init__(self, table: Table, column: int) -> None:
        self.table, self.column = table, column
        self.of_row, self.ids = tidied(table.columns[column])
        if "" in self.ids:
            line = table.lines[int(np.argmax(self.of_row == self.ids.index("")))]
            raise Problem(
                f'{table.file}, line {line}: "{table.name(column)}" is empty. Name the item in every row.'
            )
        if (split := headings.first_of(table.keys, *names.SPLIT)) is not None:  # each split may count from 0
            splits = tidied(table.columns[split])[0]
            self.of_row, pairs = encode(list(zip(splits.tolist(), self.of_row.tolist(), strict=True)))
            self.ids = [self.ids[item] for _, item in pairs]
        self.first = np.unique(self.of_row, return_index=True)[1]

    def differing(self, column: int) -> Array:
        """The rows whose cell differs from that in their item's first row."""
        codes = tidied(self.table.columns[column])[0]
        return np.flatnonzero(codes != codes[self.first][self.of_row])

    def refuse_differing(self, column: int) -> None:
        if len(rows := self.differing(column)):
            table, first = self.table, self.first[self.of_row[rows[0]]]
            raise Problem(
                f'{table.file}, line {table.lines[rows[0]]}: "{table.name(column)}" differs from line '
                f"{table.lines[first]}, which is about the same item. Make them agree, or name the column of "
                'items in reportgen.toml: id = "COLUMN"'
            )

    def folded(self, without: Collection[int | None]) -> tuple[Table, list[str]]:
        """One row for each item, of the columns that are about the item; and the headings of the rest."""
        table = self.table
        columns = [column for column in range(len(table.columns)) if column not in without]
        kept = [column for column in columns if not len(self.differing(column))]
        lost = [str(table.name(column)) for column in columns if column not in kept]
        return rows_of(table, self.first.tolist(), kept), lost

    def placed(self, rows: Sequence[int], who: str) -> Array:
        """One run's rows in the order of the items, if it has exactly one for each."""
        table, items = self.table, self.of_row[rows]
        counts = np.bincount(items, minlength=len(self.ids))
        if counts.max() > 1:
            first, second = np.array(rows)[items == counts.argmax()][:2]
            raise Problem(
                f"{table.file}, line {table.lines[second]}: {who} already has an answer for this item, on "
                f"line {table.lines[first]}. {TELL_APART}"
            )
        if not counts.all():
            raise uncovered(
                table.file, who, [self.ids[item] for item in np.flatnonzero(counts == 0)], len(counts)
            )
        return np.array(rows)[np.argsort(items)]


def uncovered(file: str, who: str, missing: Sequence[str], count: int) -> Problem:
    return Problem(
        f"{file}: {who} covers {count - len(missing):,} of the {count:,} items, with {len(missing):,} "
        f"missing ({quoted(missing, 3)}). Scores on different items cannot be compared: give every system "
        f"the same ones."
    )


def who(system: str, run: str) -> str:
    return f"{quoted([system])}, run {quoted([run])}," if run else quoted([system])
