"""Parquet, with the class names that the Hugging Face Hub keeps in its metadata."""

import io
import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from reportgen.reading import limits
from reportgen.reading.files import parsing
from reportgen.reading.tables.cells import Blank, Grid, cell_text

_UNLABELLED = Blank.of("-1, the mark of an unlabelled row")
_NOT_TEXT = Blank.of("stored as bytes that are not UTF-8")
_UNREADABLE = Blank.of("in a column whose type cannot be read as text")


def _class_names(feature: Any, path: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each column of class numbers, or of lists of them, among the Hub's nested features."""
    if isinstance(feature, list) and feature:
        yield from _class_names(feature[0], path)
    elif isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        if isinstance(feature.get("names"), list):
            yield path, list(map(str, feature["names"]))
    elif isinstance(feature, dict) and "_type" in feature:
        yield from _class_names(feature.get("feature"), path)
    elif isinstance(feature, dict):
        for name, inner in feature.items():
            yield from _class_names(inner, f"{path}.{name}" if path else name)


def _named(value: Any, names: list[str]) -> Any:
    if isinstance(value, list):
        return [_named(each, names) for each in value]
    if isinstance(value, int) and -1 <= value < len(names):
        return _UNLABELLED if value == -1 else names[value]
    return value


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    """The type with no nanoseconds inside it. Arrow can convert those only with pandas."""
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_in_microseconds(each.type)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        inner = _in_microseconds(kind.value_type)
        return kind if inner == kind.value_type else pa.large_list(inner)
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return pa.timestamp("us", kind.tz)
    return {pa.duration("ns"): pa.duration("us"), pa.time64("ns"): pa.time64("us")}.get(kind, kind)


def _text_of(value: bytes | None) -> str:
    try:
        return (value or b"").decode()
    except UnicodeDecodeError:  # a picture, a sound, or damaged text
        return _NOT_TEXT


def _cells(column: pa.ChunkedArray, names: list[str] | None) -> list[str]:
    kind = column.type
    if pa.types.is_timestamp(kind):
        # Python has no nanoseconds, and may lack the time zone's rules.
        column = column.cast(pa.timestamp(kind.unit)).cast(pa.timestamp("s"), safe=False)
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return [_text_of(each.as_py()) for each in column]
    try:
        if pa.types.is_temporal(kind):
            column = column.cast(pa.large_string())
        values = column.cast(_in_microseconds(column.type), safe=False).to_pylist()
    except (ValueError, OverflowError, pa.ArrowException):
        return [_UNREADABLE] * len(column)  # such as values nested past use
    return list(map(cell_text, (_named(value, names) for value in values) if names else values))


def read_parquet(name: str, data: bytes) -> Grid:
    from pyarrow import parquet

    with parsing(name, "Parquet"):
        file = parquet.ParquetFile(io.BytesIO(data))
        size = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
        limits.check_size(name, max(size, file.metadata.num_rows * 8), limits.UNPACKED_BYTES, "unpacked size")
        hub = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        classes = dict(_class_names(hub.get("info", {}).get("features")))
        table = file.read()
        while any(pa.types.is_struct(each.type) for each in table.columns):
            table = table.flatten()
        columns = map(_cells, table.columns, map(classes.get, table.column_names))
        rows = [table.column_names, *map(list, zip(*columns, strict=True))]
        return Grid(rows, list(range(len(rows))), "Parquet", class_names=classes)
