"""A grid of cells from each table format."""

from collections.abc import Callable

from msgspec.structs import replace

from reportgen.reading.files import decoded, suffix
from reportgen.reading.tables.cells import Grid, cell_text
from reportgen.reading.tables.delimited import split_rows
from reportgen.reading.tables.parquet import read_parquet
from reportgen.reading.tables.records import read_json, read_json_lines
from reportgen.reading.tables.workbooks import read_workbook

__all__ = ["NAMED_FORMS", "READERS", "WORKBOOKS", "Grid", "cell_text", "read_grid"]

NAMED_FORMS = ("JSON", "JSON Lines", "Parquet")
"""Forms whose first row always holds the column names."""


def _delimited(name: str, text: str) -> Grid:
    return split_rows(name, text, "," if suffix(name) == "csv" else "\t")


_TEXT_READERS: dict[str, Callable[[str, str], Grid]] = {
    **dict.fromkeys(("csv", "tsv", "tab"), _delimited),
    **dict.fromkeys(("jsonl", "ndjson"), read_json_lines),
    "json": read_json,
}
WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
READERS = {*_TEXT_READERS, *WORKBOOKS, "parquet"}


def read_grid(name: str, data: bytes, sheet: str | None = None, encoding: str | None = None) -> Grid:
    if suffix(name) == "parquet":
        return read_parquet(name, data)
    if suffix(name) in WORKBOOKS:
        return read_workbook(name, data, sheet)
    text, encoding = decoded(name, data, encoding)
    return replace(_TEXT_READERS.get(suffix(name), _delimited)(name, text), encoding=encoding)
