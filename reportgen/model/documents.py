"""A study's texts, and what is known of each, whatever is compared."""

from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.variables import Variable
from reportgen.support.arrays import Array
from reportgen.support.spool import Texts

SPLITS = ("train", "dev", "test")
TRAIN, DEV, TEST = range(3)
NO_SPLIT = -1


class Documents(Struct, frozen=True, kw_only=True):
    texts: Texts | None
    """None for items that have only labels and predictions."""
    splits: Array
    files: list[str]
    file_of: Array
    lines: Array
    """0 for a document that is a whole file."""
    variables: dict[str, Variable] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.splits)

    def source(self, document: int) -> str:
        name, line = self.files[self.file_of[document]], self.lines[document]
        return f"{name}:{line}" if line else name

    def select(self, rows: Array) -> Self:
        texts = None if self.texts is None else self.texts.select(rows)
        return replace(
            self,
            texts=texts,
            splits=self.splits[rows],
            file_of=self.file_of[rows],
            lines=self.lines[rows],
            variables={name: each.select(rows) for name, each in self.variables.items()},
        )
