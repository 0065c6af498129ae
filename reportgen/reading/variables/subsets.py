"""`where`, `exclude`, `recode` and `bins`, each applied to one variable."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.model.variables import UNKNOWN, Kind, Variable
from reportgen.problems import Problem, quoted, suggestion
from reportgen.reading import names
from reportgen.reading.tables.cells import cell_text
from reportgen.reading.variables.dates import read_dates
from reportgen.reading.variables.numbers import is_written_like, read_numbers
from reportgen.reading.variables.typed import Source
from reportgen.settings import toml_value
from reportgen.support.arrays import Array

_LIKE_A_RANGE = re.compile(r"^[<>≤≥]=? ?-?\d|\d ?(\.\.|-|–|to|:) ?\d|\d(\.\.|\+|-|s)$|^\.\.\d")


def spelled(value: Any) -> str:
    """A value from the settings, as a cell would have it."""
    return str(value).lower() if isinstance(value, bool) else names.tidy(cell_text(value))


def _question(source: Source, setting: str) -> Problem:
    """For a variable that has two readings."""
    first, second = source.scales
    place = int((first.positions != second.positions).argmax())
    value = source.categories.values[source.known[place]]
    if first.kind is Kind.DATE:
        doubt = "have the day or the month first"
        lines = [
            f'dates = "day-first"     # {first.shown[place]}',
            f'dates = "month-first"   # {second.shown[place]}',
        ]
    else:
        doubt = "have decimals or thousands"
        lines = [f'decimal = "{each.point}"   # {each.positions[place]:g}' for each in source.scales]
    return Problem(
        f'{setting}: in "{source.name}", "{value}" could {doubt}. Put one of these lines in reportgen.toml:'
        + "".join(f"\n  {line}" for line in lines)
    )


def ordered(source: Source, setting: str) -> Variable:
    """The variable as numbers or dates, for a setting that needs an order."""
    if source.variable.positions is not None:
        return source.variable
    if source.scales:
        raise _question(source, setting)
    values = [source.categories.values[each] for each in source.known]
    usual = values[len(values) // 2 :][:1]
    odd = [each for each in values[:20_000] if not Source.of("", [each, *usual], source.order).scales]
    if 0 < len(odd) < len(values) / 2:
        raise Problem(
            f'{setting} needs numbers or dates, and "{source.name}" has {quoted(odd, 3)}. Correct those '
            f"values, or drop their documents: "
            f"exclude = {{ {toml_value(source.name)} = {toml_value(odd[:20])} }}"
        )
    if len(odd) > len(values) / 2:  # the middle one may be the odd one itself
        odd = usual
    cause = (
        f"has {quoted(odd, 3)}" if odd else f"mixes ways of writing them, or has none: {quoted(values, 4)}"
    )
    raise Problem(
        f'{setting} needs numbers or dates, and "{source.name}" {cause}. Correct those values, or give each '
        f"a number: recode = {{ {toml_value(source.name)} = {{ 1 = [{quoted((odd or values)[:1])}] }} }}"
    )


def _number(source: Source, value: Any, setting: str) -> float | None:
    """A string is read as the variable's cells are. One that is a cell needs no decimal mark."""
    variable, text = source.variable, spelled(value)
    assert variable.positions is not None
    if isinstance(value, str) and text in variable.values:
        return float(variable.positions[variable.values.index(text)])
    if not is_written_like(text, variable.values[0]):
        return None
    readings = read_numbers([text], source.scales[0].point if isinstance(value, str) else ".")
    if readings and len(source.scales) > 1:
        raise _question(source, setting)
    return next((float(each[0]) for each in readings.values()), None)


def _span(source: Source, value: Any, setting: str) -> tuple[float, float] | None:
    """Where a value starts on the variable's line, and the first place past it. A year holds its dates."""
    if source.variable.kind is Kind.NUMBER:
        number = _number(source, value, setting)
        return None if number is None else (number, np.nextafter(number, np.inf))
    orders = [source.order] if source.order else ["day-first", "month-first"]
    readings = {each[0] for order in orders if (each := read_dates([spelled(value)], order))}  # type: ignore[arg-type]
    return next(((each.start, each.end) for each in readings if len(readings) == 1), None)


def _bound(source: Source, value: Any, setting: str) -> tuple[float, float]:
    kind = ordered(source, setting).kind
    if span := _span(source, value, setting):
        return span
    form = "a number" if kind is Kind.NUMBER else 'a year, or a date such as "1990-12-31"'
    raise Problem(f'{setting}: "{source.name}" holds {kind}s, so "{spelled(value)}" must be {form}.')


def _between(variable: Variable, start: float, end: float) -> Array:
    assert variable.positions is not None
    first, last = np.searchsorted(variable.positions, [start, end])
    return (variable.codes >= first) & (variable.codes < last)


def having(sources: Sequence[Source], values: Sequence[Any], setting: str) -> Array:
    """The documents with any of these values. `sources` is one variable, before and after recoding."""
    found = np.zeros(len(sources[0].codes), bool)
    places = [
        {each.key(forms[0]): n for n, forms in enumerate(each.spellings)} | {"": UNKNOWN} for each in sources
    ]
    for value in values:
        own = np.zeros(len(found), bool)
        for source, place in zip(sources, places, strict=True):
            if (key := source.key(spelled(value))) in place:
                own |= source.categories.codes == place[key]
            if source.variable.positions is not None and (span := _span(source, value, setting)):
                own |= _between(source.variable, *span)
        if not own.any() and spelled(value):
            raise Problem(
                f'{setting}: no document has "{spelled(value)}" as its "{sources[0].name}". '
                f"{_nearest(sources, value, setting)}"
            )
        found |= own
    return found


def _nearest(sources: Sequence[Source], value: Any, setting: str) -> str:
    variable = sources[0].variable
    if variable.positions is not None and (span := _span(sources[0], value, setting)):
        return f'The nearest is "{variable.values[np.abs(variable.positions - span[0]).argmin()]}".'
    if variable.positions is not None and setting != "recode" and _LIKE_A_RANGE.search(spelled(value)):
        name = toml_value(sources[0].name)
        return (
            f"Write a range, with one end or both, as {setting} = {{ {name} = {{ from = …, to = … }} }}, "
            f"or as --{setting} {sources[0].name}=FROM..TO"
        )
    return suggestion(spelled(value), [each for source in sources for each in source.categories.values])


def in_range(source: Source, bounds: Mapping[Any, Any], setting: str) -> Array:
    """The documents from one value to another, both included."""
    variable = ordered(source, setting)
    start = _bound(source, bounds["from"], setting)[0] if "from" in bounds else -np.inf
    end = _bound(source, bounds["to"], setting)[1] if "to" in bounds else np.inf
    if not (found := _between(variable, start, end)).any():
        raise Problem(
            f'{setting}: no document is in that range of "{source.name}", which runs from '
            f"{variable.values[0]} to {variable.values[-1]}."
        )
    return found


def recoded(source: Source, merges: Mapping[str, Any]) -> Source:
    """Values that are not listed stay as they are."""
    codes, is_done = source.codes.copy(), np.zeros(len(source.codes), bool)
    present = {source.key(cell) for cell in source.cells}
    for number, (name, values) in enumerate(merges.items()):
        if isinstance(values, str) and source.key(name) in present and source.key(values) not in present:
            raise Problem(
                f"recode: the new name comes first, as in {toml_value(values)} = [{toml_value(name)}]. "
                f'No document has "{values}" as its "{source.name}".'
            )
        own = having([source], values if isinstance(values, list) else [values], "recode")
        if (twice := own & is_done).any():
            raise Problem(
                f'recode: "{source.cells[source.codes[twice][0]]}" is listed under "{name}" and under '
                "another name. Keep one."
            )
        codes[own], is_done = len(source.cells) + number, is_done | own
    return _with_cells(source, codes, [*source.cells, *merges])


def blanked(source: Source, documents: Array) -> Source:
    return _with_cells(source, np.where(documents, len(source.cells), source.codes), [*source.cells, ""])


def _with_cells(source: Source, codes: Array, cells: list[str]) -> Source:
    used, codes = np.unique(codes, return_inverse=True)
    return replace(source, codes=codes, cells=[cells[each] for each in used.tolist()])


def binned(source: Source, edges: Sequence[Any]) -> Variable:
    """`edges` are the first values of the second and later bins."""
    starts = np.array([_bound(source, each, "bins")[0] for each in edges])
    variable, shown = source.variable, list(map(spelled, edges))
    assert variable.positions is not None
    if (np.diff(starts) <= 0).any():
        raise Problem(f'bins: the values for "{source.name}" must rise. Put them in order, each once.')
    places = np.searchsorted(starts, variable.positions, side="right")
    if places[0] == places[-1]:
        raise Problem(
            f'bins: every document falls in one bin of "{source.name}", which runs from {variable.values[0]} '
            f"to {variable.values[-1]}. Give values between those."
        )
    is_date = variable.kind is Kind.DATE
    is_whole = all(each.isdecimal() for each in shown) and (is_date or not (variable.positions % 1).any())
    below = "before" if variable.is_dated else "under"

    def middle(low: str, high: str) -> str:
        if not is_whole:
            return f"{low} to {below} {high}"
        return low if int(high) - int(low) == 1 else f"{low} to {int(high) - 1}"

    values = [
        f"{below} {shown[0]}",
        *(middle(*pair) for pair in pairwise(shown)),
        f"{shown[-1]} and {'later' if variable.is_dated else 'over'}",
    ]
    codes = np.append(places, UNKNOWN)[variable.codes]
    return Variable(name=variable.name, codes=codes, values=values)
