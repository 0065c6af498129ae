"""Anything known about the documents: a column, a field of their names, a column of a side table."""

from enum import StrEnum
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from reportgen.support.arrays import Array

UNKNOWN = -1


class Kind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


class Variable(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind = Kind.TEXT
    codes: Array
    """Each document's place in `values`, or UNKNOWN. A subset of the documents need not have every value."""
    values: list[str]
    """The distinct values as they are shown, in their natural order."""
    positions: Array | None = None
    """For numbers and dates, each value on a line: the number, or the date in years, as 1990.5."""
    is_private: bool = False
    """Whether it names people, documents or units, so that its values are never published."""

    @property
    def is_dated(self) -> bool:
        """Whether it holds dates, or numbers that look like years."""
        if self.kind is not Kind.NUMBER or self.positions is None:
            return self.kind is Kind.DATE
        return bool(self.positions[0] >= 1000 and self.positions[-1] <= 2200)

    def select(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows])
