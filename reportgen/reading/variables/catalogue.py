"""A study's variables by name. Each is typed when it is first asked for."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from reportgen.model.documents import NO_SPLIT, SPLITS
from reportgen.model.variables import Variable
from reportgen.problems import Problem, suggestion
from reportgen.reading import names
from reportgen.reading.predictions.headings import NO_LABEL
from reportgen.reading.rows import Rows, picked
from reportgen.reading.variables.typed import Source
from reportgen.settings import Settings, toml_value
from reportgen.settings.declare import ColumnName

_SAMPLE = 20_000
_LONGEST_VALUE = 200
_MOST_WORDS = 6
_MOST_NAMES = 5000


def variable_name(
    setting: str, wanted: ColumnName, variables: Collection[str], columns: Collection[str] = ()
) -> str:
    """The variable that a setting means. A table's `columns` may also be given by number."""
    known = [*columns, *(name for name in variables if name not in columns)]
    place = names.find_name(wanted, known, len(columns))
    if place is not None and known[place] in variables:
        return known[place]
    if place is not None:
        remedy = "That column holds the text or the systems' answers. Name another."
    else:
        remedy = suggestion(str(wanted), variables)
        remedy += "" if columns else " More can come from the filename and metadata settings."
    raise Problem(f"{setting} names {toml_value(wanted)}, but there is no such variable. {remedy}")


class Catalogue:
    def __init__(self, rows: Rows, settings: Settings) -> None:
        self._cells, self._columns, self._settings = rows.cells, rows.columns, settings
        self._listed = [name for name in rows.cells if name != NO_LABEL]
        if (rows.splits != NO_SPLIT).any() and "split" not in rows.cells:
            self._cells = rows.cells | {"split": [SPLITS[split] for split in rows.splits.tolist()]}
        self._rows = np.flatnonzero(rows.usable)
        self._sources: dict[str, Source] = {}
        self.units: set[str] = set()
        """The variables that some comparison takes as its unit."""

    def name(self, setting: str, wanted: ColumnName) -> str:
        return variable_name(setting, wanted, self._cells, self._columns)

    def __getitem__(self, name: str) -> Source:
        if name not in self._sources:
            cells = picked(self._cells[name], self._rows)
            source = Source.of(name, cells, self._settings.dates, self._settings.exact_labels)
            is_private = name in self.units or names.is_personal(name) or _names_documents(source)
            self._sources[name] = replace(source, is_private=is_private, point=self._settings.decimal)
        return self._sources[name]

    def variables(self) -> dict[str, Variable]:
        """All but those that would only cost memory: prose and a large table's ids."""
        typed = (self[name].variable for name in self._listed if self._is_cheap(name))
        return {each.name: each for each in typed if each.values}

    def _is_cheap(self, name: str) -> bool:
        cells = self._cells[name]
        # At random, since a sorted column repeats in any stretch and never at a fixed stride.
        rows = np.random.default_rng(0).integers(len(cells), size=min(_SAMPLE, len(cells)))
        sample = {cells[row] for row in rows.tolist()}
        if sum(map(len, sample)) > _LONGEST_VALUE * len(sample) or len(sample) > 0.9 * _SAMPLE:
            return False
        return len(sample) <= _MOST_NAMES or bool(
            Source.of(name, sorted(sample)[:: len(sample) // 50]).scales
        )


def _names_documents(source: Source) -> bool:
    """Whether its values are sentences, or most documents have their own and it is no number or date."""
    if np.mean([cell.count(" ") for cell in source.cells[:1000]]) > _MOST_WORDS:
        return True
    filled = np.bincount(source.codes)[[bool(cell.strip()) for cell in source.cells]]
    if len(filled) <= max(2, filled.sum() / 2):
        return False
    return not replace(source, cells=source.cells[:200], codes=np.arange(len(source.cells[:200]))).scales
