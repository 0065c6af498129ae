"""Cells as text, whatever format they come from."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from msgspec import Struct, field

from reportgen.reading.predictions.label_sets import Listed


class Grid(Struct, frozen=True):
    rows: list[list[str]]
    lines: list[int]
    form: str
    encoding: str | None = None
    remarks: list[str] = field(default_factory=list)
    class_names: dict[str, list[str]] = field(default_factory=dict)
    """By column, the names that have replaced the class numbers 0, 1 and so on."""


class Blank(str):
    """A cell that only marked the lack of a value. It is empty, and remembers the mark."""

    mark: str

    @classmethod
    def of(cls, mark: str) -> Self:
        cell = cls()
        cell.mark = mark
        return cell


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if hasattr(value, "as_py"):  # an Arrow scalar
        return cell_text(value.as_py())
    if isinstance(value, np.ndarray):  # NumPy's masked constant is one too
        return cell_text(value.tolist())
    if isinstance(value, tuple | set):
        return cell_text(sorted(value, key=str) if isinstance(value, set) else list(value))
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas.NA, NaN or NaT
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return Listed.of(map(cell_text, value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def cells_of(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in rows]
