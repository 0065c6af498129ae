"""Excel and OpenDocument spreadsheets."""

import io
from bisect import bisect_left, bisect_right
from typing import Any

from reportgen.problems import Problem, quoted, suggestion
from reportgen.reading.files import check_archive, parsing, suffix
from reportgen.reading.tables.cells import Grid, cell_text
from reportgen.reading.tables.gaps import without_gaps
from reportgen.settings import toml_value

Corners = tuple[tuple[int, int], tuple[int, int]]


def _filled_rows(sheet: Any) -> tuple[list[list[str]], list[int]]:
    """Row by row, so that the million blank ones above a stray cell are never held."""
    from python_calamine import CellError

    rows, lines = [], []
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    for line, row in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.height else (), 1):
        if row.count("") < len(row):
            cells = [each.value if isinstance(each, CellError) else cell_text(each) for each in row]
            rows.append(margin + cells if len(cells) == sheet.width else cells)
            lines.append(line)
    return rows, lines


def _fill_merged(rows: list[list[str]], lines: list[int], merges: list[Corners]) -> None:
    """A cell that is merged downwards belongs to each of its rows."""
    for (top, column), (bottom, _) in merges:
        first, end = bisect_left(lines, top + 1), bisect_right(lines, bottom + 1)
        if first < end and lines[first] == top + 1 and column < len(rows[first]):
            for row in rows[first + 1 : end]:
                row[column] = rows[first][column]


def _sheet(name: str, book: Any, sheet: str) -> Any:
    from python_calamine import CalamineError

    try:
        return book.get_sheet_by_name(sheet, load_merged_cells=suffix(name) != "ods")
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        raise Problem(
            f'{name}: sheet "{sheet}" spans over 100 million cells. Delete any stray cell far from the table '
            "(Ctrl+End finds it), or save the table as CSV."
        ) from error


def read_workbook(name: str, data: bytes, sheet: str | None) -> Grid:
    from python_calamine import CalamineWorkbook

    with parsing(name, "a spreadsheet"):
        check_archive(name, data)
        data, own_lines = without_gaps(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise Problem(f'{name}: no sheet "{sheet}". {suggestion(sheet, book.sheet_names)}')
        sheets = {each: _sheet(name, book, each) for each in ([sheet] if sheet else book.sheet_names)}
        filled = [each for each, cells in sheets.items() if cells.height] or list(sheets)[:1]
        tables = [each for each in filled if sheets[each].width > 1] or filled
        if len(tables) > 1:
            raise Problem(
                f"{name}: {len(tables)} sheets hold tables: {quoted(tables)}. "
                f"Choose one in reportgen.toml: sheet = {toml_value(tables[0])}\n"
                f'Or pool them, with "sheet" as a variable:\n  sheet = {toml_value(tables)}'
            )
        chosen = sheets[tables[0]]
        rows, lines = _filled_rows(chosen)
        lines = [own_lines[line - 1] for line in lines] if own_lines else lines
        _fill_merged(
            rows, lines, _open_merges(data, tables[0]) if suffix(name) == "ods" else chosen.merged_cell_ranges
        )
        return Grid(rows, lines, f'sheet "{tables[0]}"')


def _open_merges(data: bytes, sheet: str) -> list[Corners]:
    """The merged cells of an OpenDocument sheet, which calamine does not report."""
    from zipfile import ZipFile

    from lxml import etree

    content = ZipFile(io.BytesIO(data)).read("content.xml")
    if b"number-rows-spanned" not in content:
        return []
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    own = next(each for each in root.iter(f"{table}table") if each.get(f"{table}name") == sheet)
    merges, top = [], 0
    for row in own.iter(f"{table}table-row"):
        column = 0
        for cell in row:
            if (height := int(cell.get(f"{table}number-rows-spanned", 1))) > 1:
                merges.append(((top, column), (top + height - 1, column)))
            column += int(cell.get(f"{table}number-columns-repeated", 1))
        top += int(row.get(f"{table}number-rows-repeated", 1))
    return merges
