"""The machine-readable files: CSV tables and results.json, at full precision."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from reportgen.report.charts import Scatter
from reportgen.report.document import Block, Bullets, Figure, Paragraph, Report, Section, Table, walk
from reportgen.report.text import plain
from reportgen.version import VERSION

FORMAT_VERSION = 1
_ROWS_AT_ONCE = 8192


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """So that a spreadsheet does not run a cell as a formula."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    openings = pc.unique(pc.utf8_slice_codeunits(column, 0, 1)).to_pylist()
    signs = "".join(f"\\{each}" for each in "=+-@" if each in openings)
    return pc.replace_substring_regex(column, f"^([{signs}])", r"'\1") if signs else column


def csv_file(table: pa.Table) -> bytes:
    table = pa.table(list(map(_as_text, table.columns)), table.column_names)
    # Growing one buffer would copy it again and again, and hold up the interpreter meanwhile.
    pieces = [",".join(table.column_names).encode() + b"\n"]
    for batch in table.to_batches(_ROWS_AT_ONCE):
        csv.write_csv(batch, piece := pa.BufferOutputStream(), csv.WriteOptions(include_header=False))
        pieces.append(piece.getvalue().to_pybytes())
    return b"".join(pieces)


def _value(table: Table, row: Mapping[str, Any], column: int, cell: str) -> Any:
    """Numbers as they were computed. Anything else is as the page shows it, masked and shortened."""
    value = row[table.columns[column].key]
    if type(value) in (str, int, float):
        return plain(cell) if isinstance(value, str) else value
    parts = value if isinstance(value, tuple | list) else [value]
    return value if all(isinstance(each, Real | None) for each in parts) else plain(cell)


def _shown(blocks: list[Block] | list[Section]) -> Iterator[dict[str, Any]]:
    for block in walk(blocks):
        match block:
            case Section():
                yield {"section": block.id, "title": plain(block.title)}
            case Paragraph():
                yield {"text": plain(block.text)}
            case Bullets():
                yield from ({"text": plain(item)} for item in block.items)
            case Table():
                rows = [
                    [_value(block, row, *each) for each in enumerate(cells)]
                    for row, cells in zip(block.rows, block.cells, strict=True)
                ]
                yield {"table": plain(block.caption), "columns": list(map(plain, block.head)), "rows": rows}
            case Figure():
                # A scatter plot has a point for every row of keywords.csv.
                yield {
                    "figure": block.name,
                    "data": None if isinstance(block.chart, Scatter) else block.chart,
                }


def results_json(report: Report, record: Mapping[str, object]) -> bytes:
    content: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "reportgen": VERSION,
        "signature": report.signature,
        "findings": [
            {key: plain(getattr(each, key)) for key in ("question", "answer", "caveat")}
            for each in report.findings
        ],
        **record,
    }
    # NumPy values become plain ones, and NaN becomes null. The page's blocks take a line each.
    encode = msgspec.json.Encoder(enc_hook=lambda value: value.tolist()).encode
    content["input"] = _encodable(content.get("input"))
    head = msgspec.json.format(encode(content), indent=1).removesuffix(b"\n}")
    return head + b',\n "page": [\n  ' + b",\n  ".join(map(encode, _shown(report.sections))) + b"\n ]\n}\n"


def _encodable(value: Any) -> Any:
    """A file's name can hold bytes that are not text, which JSON cannot."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_encodable(key): _encodable(each) for key, each in value.items()}
    return list(map(_encodable, value)) if isinstance(value, list) else value
