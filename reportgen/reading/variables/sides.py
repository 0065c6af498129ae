"""Variables from a side table."""

import os
from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.files import stem
from reportgen.reading.tables.table import Table
from reportgen.settings import toml_value


class Known(Struct):
    """Each variable's cell for each item."""

    cells: dict[str, Sequence[str]] = field(default_factory=dict)
    gaps: dict[int, str] = field(default_factory=dict)
    """Why some items have blanks."""

    def add(self, name: str, cells: Sequence[str], origin: str) -> str:
        """Returns the name, which says the origin if another variable with other values has it."""
        if name in self.cells and list(self.cells[name]) != list(cells):
            name = f"{name} ({origin})"
        self.cells[name] = cells
        return name

    def as_table(self, name: str) -> Table:
        columns = list(self.cells.values())
        return Table(name, "", list(self.cells), columns, [0] * len(columns[0]) if columns else [])

    def added_to(self, tables: Sequence[Table]) -> list[Table]:
        """The tables whose rows these items are, with the variables as further columns."""
        widened, start = [], 0
        for table in tables:
            own = Known({str(table.name(n)): cells for n, cells in enumerate(table.columns)})
            for name, cells in self.cells.items():
                own.add(name, cells[start : start + len(table)], "metadata")
            header = [*(table.header or [""] * len(table.columns)), *list(own.cells)[len(table.columns) :]]
            widened.append(replace(table, header=header, columns=list(own.cells.values())))
            start += len(table)
        return widened


def without_extension(path: str) -> str:
    return path[: path.rfind("/") + 1] + stem(path)


def _file_keys(path: str) -> list[str]:
    """All that a table might call a file, from the most exact."""
    parts = path.split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    return [_key(each) for tail in tails for each in (tail, without_extension(tail))]


def _key(cell: str) -> str:
    key = names.tidy(cell).casefold().replace("\\", "/").removeprefix("./")
    return key.lstrip("0") or "0" if key.isdecimal() else key  # a spreadsheet turns 007 into 7


class _Unrelated(Problem):
    """Nothing ties the side table to the documents."""


class _Join(Struct, frozen=True, kw_only=True):
    column: int
    rows: list[int | None]
    """For each item, its row of the side table."""
    fault: str = ""
    by_file: bool = False

    @property
    def matches(self) -> int:
        return sum(row is not None for row in self.rows)


def _join(table: Table, column: int, wanted: Sequence[Sequence[str]], by_file: bool) -> _Join:
    """`wanted` holds the keys that each item answers to."""
    keys = list(map(_key, table.columns[column]))
    if by_file:  # the table may give longer paths than the study's own, or another extension
        known = {key for each in wanted for key in each}
        keys = [key if key in known else next((k for k in _file_keys(key) if k in known), "") for key in keys]
    row_of: dict[str, int] = {}
    clashes: dict[int, int] = {}
    for row, key in enumerate(keys):
        first = row_of.setdefault(key, row) if key and row not in table.faults else row
        if first != row and any(cells[first] != cells[row] for cells in table.columns):
            clashes[first] = row
    rows = [next((row_of[key] for key in each if key in row_of), None) for each in wanted]
    fault, matched = "", [row for row in rows if row is not None]
    if by_file and len(set(matched)) < len(matched):
        fault = (
            f"{table.file}: column {toml_value(table.name(column))} has names that fit files in several "
            'folders. Give each file\'s path, as in "north/1.txt".'
        )
    elif twice := [row for row in matched if row in clashes]:
        fault = (
            f'{table.file}, line {table.lines[clashes[twice[0]]]}: "{table.columns[column][twice[0]]}" also '
            f"stands on line {table.lines[twice[0]]}, with other values. Keep one row for each."
        )
    return _Join(column=column, rows=rows, fault=fault, by_file=by_file)


def _best_join(table: Table, paths: Sequence[str] | None, shared: Mapping[str, Sequence[str]]) -> _Join:
    joins = []
    if paths is not None:
        wanted = list(map(_file_keys, paths))
        joins += [_join(table, column, wanted, True) for column in range(len(table.columns))]
    for name, cells in shared.items():
        if columns := [n for n, key in enumerate(table.keys) if key and key == names.column_key(name)]:
            key_of = {cell: (_key(cell),) for cell in set(cells)}
            joins.append(_join(table, columns[0], list(map(key_of.__getitem__, cells)), False))
    # A column that names the files outranks a shared variable, such as a year that fits by chance.
    by_file = [each for each in joins if each.by_file and each.matches > len(each.rows) / 2]
    joins = by_file or [each for each in joins if each.matches]
    if not joins:
        example = (
            f"names the files, such as {quoted(paths[:1])}" if paths else "has a heading of the texts' table"
        )
        raise _Unrelated(
            f'{table.file}: no column {example}. Add one, or set metadata = "" to go without it.'
        )
    if not (sound := [each for each in joins if not each.fault]):
        raise Problem(max(joins, key=lambda each: each.matches).fault)
    most = max(each.matches for each in sound)
    tied = [each for each in sound if each.matches == most]
    best, *rivals = [each for each in tied if names.is_personal(table.keys[each.column])] or tied
    if rival := next((each for each in rivals if each.rows != best.rows), None):
        raise Problem(
            f"{table.file}: the columns {quoted(table.name(each.column) for each in (best, rival))} could "
            "each say which document a row is about, and they disagree. Remove one, or give whole names."
        )
    return best


def _add(known: Known, table: Table, join: _Join, paths: Sequence[str] | None, audit: Audit) -> None:
    side, used = os.path.basename(table.file), set(join.rows)
    for item in (item for item, row in enumerate(join.rows) if row is None):
        known.gaps[item] = f"no row in {side}"
        if paths:
            audit.unmatched.append(LeftOut(paths[item], None, known.gaps[item]))
    if not paths and None in used:
        audit.remarks.append(f"Rows with no row in {side}: {join.rows.count(None):,}.")
    # A row that only repeats another is as good as used.
    keys = {_key(table.columns[join.column][row]) for row in used if row is not None}
    spare = [row for row, cell in enumerate(table.columns[join.column]) if _key(cell) not in keys]
    reason = "no file has this name" if join.by_file else "no document has this value"
    audit.left_out += table.other_rows
    for row in spare:
        listed = audit.left_out if row in table.faults else audit.unmatched
        listed.append(LeftOut(table.file, table.lines[row], table.faults.get(row, reason)))
    others = [column for column in range(len(table.columns)) if column != join.column]
    for column in others:
        cells = table.columns[column]
        known.add(str(table.name(column)), ["" if row is None else cells[row] for row in join.rows], side)
    roles = {"joined on": [table.name(join.column)], "variables": [table.name(each) for each in others]}
    audit.tables.append(table.audit(roles, len(spare)))


class SideTable(Struct, frozen=True):
    table: Table
    is_named: bool
    """Whether the settings name it. One that was found by its name alone may be about something else."""

    def add_to(
        self, known: Known, paths: Sequence[str] | None, shared: Mapping[str, Sequence[str]], audit: Audit
    ) -> None:
        """Join on the column that names the files, or on one that has the name of a `shared` variable."""
        try:
            _add(known, self.table, _best_join(self.table, paths, shared), paths, audit)
        except _Unrelated as problem:
            if self.is_named:
                raise
            reason = str(problem).removeprefix(f"{self.table.file}: ").partition(", such as")[0]
            audit.left_out.append(LeftOut(self.table.file, None, reason.partition(". Add one")[0]))
