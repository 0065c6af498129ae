"""A comparison, as arrays over the documents."""

import re
from typing import Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.variables import Variable
from reportgen.support.arrays import Array, first_equal

EXCLUDED = -1


class Filter(Struct, frozen=True, kw_only=True):
    """One condition of `where` or `exclude`, as it may be published. A private variable shows no value."""

    variable: str
    excludes: bool
    values: list[str] = field(default_factory=list)
    count: int = 0
    """How many values it lists; 0 for a range."""
    low: str = ""
    high: str = ""


class Design(Struct, frozen=True, kw_only=True):
    labels: list[str]
    groups: Array
    """Each document's label, or EXCLUDED."""
    units: Array | None = None
    """Each document's author or speaker, where documents are not independent."""
    unit_kind: str = "document"
    unit_variable: str | None = None
    label_variable: str | None = None
    """The variable that the groups come from."""
    has_labels: bool = True
    """False where there is only a time, scores or coders. All documents are then in one group."""
    label_sets: Array | None = None
    """Documents × labels, where a document can have several. `groups` then holds its first."""
    strata: Variable | None = None
    """Documents are compared only with others that have the same value. None of them is UNKNOWN."""
    time: Variable | None = None
    """Numbers or dates. Only where there are labels can some be UNKNOWN."""
    filters: list[Filter] = field(default_factory=list)
    filtered_out: int = 0
    """How many documents the filters dropped."""

    @property
    def unit_noun(self) -> str:
        """What to call one unit in a sentence: "speaker" for a column `speaker_id`."""
        if self.units is None:
            return "document"
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", self.unit_kind).lower()
        noun = re.sub(r"(\W(screen\W)?|(?<=[rt]))(id|name|code|no|number)$", "", words)
        if noun in ("subfolder", "folder"):
            return "source"
        is_noun = re.fullmatch(r"[a-z]{3,}[^\W\dsxyh]", noun) and noun not in ("name", "uuid", "guid")
        return noun if is_noun else "unit"

    @property
    def rows(self) -> Array:
        """The documents that are compared, group by group, and in file order within a group."""
        return np.argsort(self.groups, kind="stable")[(self.groups == EXCLUDED).sum() :]

    @property
    def group_offsets(self) -> Array:
        """Where each group starts among `rows`."""
        return np.searchsorted(self.groups[self.rows], np.arange(len(self.labels) + 1))

    def members(self) -> list[Array]:
        """Each label's documents. With sets of labels, a document is under each of its own."""
        if self.label_sets is None:
            return np.split(self.rows, self.group_offsets[1:-1])
        return [np.flatnonzero(has & (self.groups != EXCLUDED)) for has in self.label_sets.T]

    def select(self, rows: Array) -> Self:
        units = self.units
        if units is not None:
            units = np.unique(first_equal(units[rows]), return_inverse=True)[1]
        return replace(
            self,
            groups=self.groups[rows],
            units=units,
            label_sets=None if self.label_sets is None else self.label_sets[rows],
            strata=self.strata and self.strata.select(rows),
            time=self.time and self.time.select(rows),
        )
