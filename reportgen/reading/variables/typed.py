"""From a column of cells to a Variable. The work is done once for each distinct cell."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.variables import UNKNOWN, Kind, Variable
from reportgen.problems import printable
from reportgen.reading import names
from reportgen.reading.variables.dates import Order, counted_dates, read_dates
from reportgen.reading.variables.numbers import Point, read_numbers
from reportgen.support.arrays import Array, encode

MISSING = {"", "na", "n/a", "n.a", "nan", "nat", "null", "none", "unknown", "n.d", "?", "-", "–", "—", "."}
"""Among numbers or dates these mean "not known". Among words they are ordinary values."""


class Scale(Struct, frozen=True, kw_only=True):
    """One way to put a column's values on a line."""

    kind: Kind
    positions: Array
    shown: list[str]
    point: Point | None = None


class Source(Struct, frozen=True, kw_only=True, dict=True):
    """A variable as its file spells it."""

    name: str
    codes: Array
    cells: list[str]
    """The distinct cells."""
    order: Order | None = None
    point: Point | None = None
    keeps_spelling: bool = False
    is_private: bool = False

    @classmethod
    def of(cls, name: str, cells: Sequence[str], order: Order | None = None, exact: bool = False) -> Self:
        codes, distinct = encode(cells)
        return cls(name=name, codes=codes, cells=distinct, order=order, keeps_spelling=exact)

    def key(self, value: str) -> str:
        return names.tidy(value) if self.keeps_spelling else names.label_key(value)

    @cached_property
    def _merged(self) -> tuple[Array, list[list[str]]]:
        keys = list(map(self.key, self.cells))
        place = {key: n for n, key in enumerate(sorted(set(keys) - {""}, key=names.label_order))}
        spellings: list[list[str]] = [[] for _ in place]
        for code in np.argsort(-np.bincount(self.codes), kind="stable").tolist():
            if keys[code]:
                spellings[place[keys[code]]].append(self.cells[code])
        return np.array([place.get(key, UNKNOWN) for key in keys], np.int32), spellings

    @property
    def spellings(self) -> list[list[str]]:
        """For each value of `categories`, the cells that were read as it, with the commonest first."""
        return self._merged[1]

    @cached_property
    def categories(self) -> Variable:
        """Every cell that is not blank is a value, whatever it looks like."""
        return Variable(
            name=printable(self.name),
            codes=self._merged[0][self.codes],
            values=[printable(names.tidy(forms[0])) for forms in self.spellings],
            is_private=self.is_private,
        )

    @cached_property
    def known(self) -> list[int]:
        return [n for n, each in enumerate(self.categories.values) if each.lower().rstrip(".") not in MISSING]

    @cached_property
    def scales(self) -> list[Scale]:
        """Every reading that fits all the values: two for 03/04/2020, and two for 1.234."""
        values = [self.categories.values[each] for each in self.known]
        numbers = [
            Scale(kind=Kind.NUMBER, positions=positions, shown=values, point=point)
            for point, positions in read_numbers(values, self.point).items()
        ]
        if len(numbers) == 1 and (dates := counted_dates(self.name, numbers[0].positions.tolist())):
            values, numbers = dates, []
        if not values or (numbers and not all(len(each) == 8 for each in values)):
            return numbers
        scales: list[Scale] = []
        for order in [self.order] if self.order else get_args(Order):
            periods = read_dates(values, order)
            shown = [each.shown for each in periods or ()]
            if periods and not (scales and scales[0].shown == shown):
                starts = np.array([each.start for each in periods])
                scales.append(Scale(kind=Kind.DATE, positions=starts, shown=shown))
        return scales or numbers

    @cached_property
    def variable(self) -> Variable:
        """Numbers or dates if all readings that fit put them in one order, and otherwise the categories."""
        if not self.scales:
            return self.categories
        scale, other = self.scales[0], self.scales[-1]
        if other is not scale and (
            scale.kind is Kind.DATE or (np.diff(other.positions[np.argsort(scale.positions)]) < 0).any()
        ):
            return self.categories
        positions, first, places = np.unique(scale.positions, return_index=True, return_inverse=True)
        place = np.full(len(self.categories.values) + 1, UNKNOWN, np.int32)
        place[self.known] = places
        return replace(
            self.categories,
            kind=scale.kind,
            codes=place[self.categories.codes],
            values=[scale.shown[each] for each in first.tolist()],
            positions=positions,
        )
