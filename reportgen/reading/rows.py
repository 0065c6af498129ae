"""Items as the files list them, and the step that turns them into a Study."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from reportgen.model.audit import Audit
from reportgen.model.design import EXCLUDED, Design
from reportgen.model.documents import NO_SPLIT, TEST, Documents
from reportgen.model.study import Study
from reportgen.problems import Problem, printable
from reportgen.reading.predictions.label_sets import read_label_sets
from reportgen.reading.variables.typed import Source
from reportgen.settings import Settings
from reportgen.support.arrays import Array
from reportgen.support.spool import Texts

WHOLE_STUDY = "all"
"""The one group of a study that has no labels."""


class Rows(Struct, kw_only=True):
    """Every item in file order, the unusable ones too: predictions are joined before any is dropped."""

    labels: Sequence[str]
    has_labels: bool = True
    """If not, `labels` are blank."""
    splits: Array
    usable: Array
    files: list[str]
    file_of: Array
    lines: Array
    texts: Sequence[str] | Texts | None = None
    """A Texts holds only the usable items."""
    ids: Sequence[str] | None = None
    id_name: str = "id"
    columns: dict[str, Sequence[str]] = field(default_factory=dict)
    """Every column of the tables, by name or by number."""
    cells: dict[str, Sequence[str]] = field(default_factory=dict)
    """The variables, as their files spell them."""
    label_name: str | None = None
    """The variable that `labels` is."""
    class_names: list[str] = field(default_factory=list)
    """The labels in the order of their class numbers, where the file itself gives that."""
    unit_name: str | None = None
    """The variable that is the unit, unless a setting names another."""
    unit_kind: str = "document"
    gaps: dict[int, str] = field(default_factory=dict)
    """Why some rows lack values."""

    def in_split(self, split: int) -> Array:
        unsplit = split == TEST and (self.splits == NO_SPLIT).all()
        return np.arange(len(self.splits)) if unsplit else np.flatnonzero(self.splits == split)


def picked(cells: Sequence[str], rows: Array) -> Sequence[str]:
    return cells if len(rows) == len(cells) else list(map(cells.__getitem__, rows.tolist()))


def _whole_design(rows: Rows, kept: Array, settings: Settings) -> Design:
    if not rows.has_labels:
        return Design(labels=[WHOLE_STUDY], groups=np.zeros(len(kept), np.int64), has_labels=False)
    cells, name = picked(rows.labels, kept), rows.label_name and printable(rows.label_name)
    # Names of files and folders, and numbers that bins will cut, are single labels whatever they hold.
    may_be_sets = settings.multilabel or (rows.columns and name != "file" and not settings.bins)
    if may_be_sets and (sets := read_label_sets(cells, settings.multilabel, rows.files[0])):
        return Design(labels=sets.labels, groups=sets.first, label_sets=sets.members, label_variable=name)
    label = Source.of("", cells, exact=settings.exact_labels).categories
    groups = np.maximum(label.codes, EXCLUDED, dtype=np.int64)
    return Design(labels=label.values, groups=groups, label_variable=name)


def assemble(name: str, settings: Settings, rows: Rows, audit: Audit) -> Study:
    """The usable rows under their own labels. `attach` then adds the systems, and `lay_out` the settings."""
    kept = np.flatnonzero(rows.usable)
    if not len(kept):
        first = f" The first: {str(audit.left_out[0]).rstrip('.')}." if audit.left_out else ""
        raise Problem(f"{name}: every file or row was left out.{first}")
    texts = rows.texts
    documents = Documents(
        texts=texts if texts is None or isinstance(texts, Texts) else Texts(picked(texts, kept)),
        splits=rows.splits[kept],
        files=rows.files,
        file_of=rows.file_of[kept],
        lines=rows.lines[kept],
    )
    design = _whole_design(rows, kept, settings)
    return Study(
        name=printable(name), settings=settings, documents=documents, design=design, systems={}, audit=audit
    )
