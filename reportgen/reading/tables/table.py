"""From a grid of cells to named columns: titles, the header, empty rows and overlong rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter

from msgspec import Struct, field

from reportgen.model.audit import Audit, LeftOut, TableAudit
from reportgen.problems import Problem, quoted, suggestion
from reportgen.reading import names
from reportgen.reading.files import read_bytes, suffix
from reportgen.reading.tables.cells import Blank, Grid
from reportgen.reading.tables.grids import NAMED_FORMS, WORKBOOKS, read_grid
from reportgen.reading.tables.headers import Top, filled, find_top
from reportgen.settings import toml_value
from reportgen.settings.declare import ColumnName

_SPREADSHEET_ERRORS = {
    mark: Blank.of(f"the spreadsheet error {mark}")
    for mark in (
        *("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
        *("#NV", "#WERT!", "#BEZUG!", "#NOM?", "#VALEUR!", "#N/D", "#¡VALOR!", "#¿NOMBRE?", "#¡REF!"),
    )
}


class Table(Struct, frozen=True):
    file: str
    form: str
    header: list[str] | None
    columns: list[Sequence[str]]
    lines: list[int]
    faults: dict[int, str] = field(default_factory=dict)
    """Rows that cannot be used, and why. They keep their place, so that predictions stay aligned."""
    other_rows: list[LeftOut] = field(default_factory=list)
    """Lines that are not rows of data: titles, and repeats of the header."""
    header_rows: int = 1
    class_names: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def keys(self) -> list[str]:
        return [names.column_key(name) for name in self.header or [""] * len(self.columns)]

    def name(self, column: int) -> str | int:
        """What reportgen.toml would call a column."""
        name = self.header[column] if self.header else ""
        return name if name and self.header and self.header.count(name) == 1 else column + 1

    def find(self, column: ColumnName) -> int | None:
        return names.find_name(column, self.header or [], len(self.columns))

    def audit(self, roles: dict[str, list[str | int]], left_out: int) -> TableAudit:
        header = "no header" if not self.header else "with a header"
        header += f" of {self.header_rows} rows" if self.header_rows > 1 else ""
        rows = len(self) + len(self.other_rows)
        return TableAudit(self.file, f"{self.form}, {header}", roles, rows, len(self) - left_out)


def find_column(table: Table, setting: str, column: ColumnName) -> int:
    if (place := table.find(column)) is not None:
        return place
    if table.header and isinstance(column, str):
        remedy = suggestion(column, filter(None, table.header))
    else:
        remedy = (
            f"Give a number from 1 to {len(table.columns)}{'.' if table.header else ': it has no header.'}"
        )
    raise Problem(f"{table.file}: {setting} = {toml_value(column)} names no column. {remedy}")


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R writes each row's name first, and no heading over it."""
    if any(len(row) != len(header) + 1 for row in rows) or len({row[0] for row in rows}) < len(rows):
        return False
    sizes = [sum(len(row[column]) for row in rows[:1000]) for column in range(len(header) + 1)]
    texts = [n for n, name in enumerate(header) if any(names.column_key(name) in each for each in names.TEXT)]
    # The other reading is a last column with no heading. The heading of the texts shows which is meant.
    if texts:
        return sizes[texts[0] + 1] > sizes[texts[0]] and sizes[-1] > 0
    return sizes[-1] > 0 and (sizes[0] < max(sizes) or all(" " not in row[0] for row in rows))


def _without_errors(cells: Sequence[str]) -> Sequence[str]:
    if _SPREADSHEET_ERRORS.keys().isdisjoint(cells):
        return cells
    return [_SPREADSHEET_ERRORS.get(cell, cell) for cell in cells]


def to_table(name: str, grid: Grid, header: bool | None = None) -> Table:
    kept = list(map(bool, map(str.strip, map("".join, grid.rows))))
    if not any(kept):
        raise Problem(f"{name}: the table is empty. Fill it, or move it away.")
    rows, lines = list(compress(grid.rows, kept)), list(compress(grid.lines, kept))
    is_named = grid.form in NAMED_FORMS
    top = Top(headers=1) if is_named else find_top(name, rows, lines, header)
    start = top.titles + top.headers
    other = [LeftOut(name, line, "a title above the table") for line in lines[: top.titles]]
    headers, rows, lines = rows[top.titles : start], rows[start:], lines[start:]
    if not is_named and any(each in rows for each in headers):
        numbered = list(zip(rows, lines, strict=True))
        other += [LeftOut(name, line, "repeats the header") for row, line in numbered if row in headers]
        lines = [line for row, line in numbered if row not in headers]
        rows = [row for row in rows if row not in headers]
    if not rows:
        raise Problem(
            f"{name}: the table has a header and no rows. If that line is data, set header = false."
        )

    headings = [cell.strip() for cell in headers[0]] if headers else None
    if headings and _has_row_names(headings, rows):
        headings.insert(0, "")
    widths = Counter(map(len, rows))
    width = len(headings) if headings else widths.most_common(1)[0][0]
    faults = {}
    for index, row in enumerate(rows) if max(widths) > width else ():
        if filled(row[width:]):
            faults[index] = (
                f"{len(row)} cells where the table has {width}; quote the cell that holds a separator"
            )
        rows[index] = row[:width]
    if min(widths) < width:
        rows = [row + [""] * (width - len(row)) for row in rows]
    columns = [_without_errors(list(map(itemgetter(column), rows))) for column in range(width)]
    return Table(name, grid.form, headings, columns, lines, faults, other, top.headers, grid.class_names)


def _pooled(sheets: dict[str, Table]) -> Table:
    """One under the other, with a last column that names each row's sheet."""
    (first_name, first), *_ = sheets.items()
    columns: list[list[str]] = [[] for _ in range(len(first.columns) + 1)]
    lines: list[int] = []
    faults: dict[int, str] = {}
    for name, table in sheets.items():
        if sorted(table.keys) != sorted(first.keys):
            raise Problem(
                f'{table.file}: the sheets "{first_name}" and "{name}" have different columns. Give them the '
                "same headings, or leave one out of the sheet setting."
            )
        own = dict(zip(_ranked(table.keys), table.columns, strict=True))
        for column, cells in zip(
            columns, [*map(own.__getitem__, _ranked(first.keys)), [name] * len(table)], strict=True
        ):
            column += cells
        faults |= {len(lines) + row: why for row, why in table.faults.items()}
        lines += table.lines
    header = [*(first.header or [""] * len(first.columns)), "sheet"]
    other = [each for table in sheets.values() for each in table.other_rows]
    return Table(
        first.file, f"sheets {quoted(sheets)}", header, list(columns), lines, faults, other, first.header_rows
    )


def _ranked(keys: list[str]) -> list[tuple[str, int]]:
    """Each heading with its number among its equals."""
    return [(key, keys[:place].count(key)) for place, key in enumerate(keys)]


def read_table(
    root: str,
    name: str,
    audit: Audit,
    header: bool | None = None,
    sheet: str | list[str] | None = None,
    encoding: str | None = None,
) -> Table:
    data, digest = read_bytes(root, name)
    if isinstance(sheet, list):
        if suffix(name) in WORKBOOKS:
            audit.record(name, digest, None)
            return _pooled({each: to_table(name, read_grid(name, data, each), header) for each in sheet})
        sheet = None
    grid = read_grid(name, data, sheet, encoding)
    audit.record(name, digest, grid.encoding)
    audit.remarks += grid.remarks
    return to_table(name, grid, header)
