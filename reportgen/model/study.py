"""What every analysis starts from."""

from typing import Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.audit import Audit
from reportgen.model.design import Design
from reportgen.model.documents import Documents
from reportgen.model.lexicon import Lexicon
from reportgen.model.predictions import Coders, Predictions
from reportgen.model.variables import Variable
from reportgen.privacy import mask_name
from reportgen.problems import printable
from reportgen.settings import Settings
from reportgen.support.arrays import Array


class Study(Struct, frozen=True, kw_only=True):
    """Documents are read and counted once, in file order. Analyses get `study.select(study.design.rows)`."""

    name: str
    settings: Settings
    documents: Documents
    design: Design
    systems: dict[int, list[Predictions]]
    """By split."""
    coders: Coders | None = None
    """Over every item that they coded, ties included, so `select` leaves it as it is."""
    audit: Audit
    notes: str = ""
    stop_words: list[str] = field(default_factory=list)
    reference: dict[str, int] | None = None
    lexicon: Lexicon | None = None
    slices: list[Variable] = field(default_factory=list)
    """The variables that the `slices` setting names, recoded and binned."""
    comparisons: list["Study"] = field(default_factory=list)
    """One for each [comparisons.NAME], over the same documents."""
    comparison: str | None = None
    """Its NAME, if it is one of those."""
    has_page: bool = True
    """False where the study has no label or time of its own, but only `comparisons`."""

    def pages(self) -> list["Study"]:
        """Every comparison to analyse. One count of `documents` serves them all."""
        return [self, *self.comparisons] if self.has_page else self.comparisons

    @property
    def title(self) -> str:
        return self.settings.title or self.name

    def published_name(self, file: str) -> str:
        if alias := self.audit.aliases.get(file):
            return alias
        return printable(mask_name(file) if self.settings.mask else file)

    def published_source(self, document: int) -> str:
        """Where a document comes from, as a page may say it."""
        name = self.published_name(self.documents.files[self.documents.file_of.item(document)])
        return f"{name}:{line}" if (line := self.documents.lines.item(document)) else name

    def select(self, rows: Array) -> Self:
        """These documents alone, in this order."""
        splits, systems = self.documents.splits, {}
        for split, each in self.systems.items():
            if len(items := np.searchsorted(np.flatnonzero(splits == split), rows[splits[rows] == split])):
                systems[split] = [predictions.select(items) for predictions in each]
        return replace(
            self,
            documents=self.documents.select(rows),
            design=self.design.select(rows),
            systems=systems,
            slices=[each.select(rows) for each in self.slices],
        )
