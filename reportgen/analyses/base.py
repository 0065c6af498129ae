"""What an analysis is. Each folder beside this file holds one, and `registry` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import pyarrow as pa
from msgspec import Struct, field

from reportgen.counting.corpus import Corpus
from reportgen.model.study import Study
from reportgen.report.document import Block, Chapter
from reportgen.report.prose import Prose
from reportgen.report.quotes import Quoter
from reportgen.support.workers import Workers

Kind = TypeVar("Kind", bound="Analysis")


class NotApplicable(Exception):
    """The analysis was asked for, but does not apply to this study. The message says why, in one line."""


class Context(Struct, frozen=True, kw_only=True):
    """One comparison. Its documents stand group by group, and those that it excludes are not here."""

    study: Study
    whole: Study
    """The study in file order, before any document was excluded."""
    corpus: Corpus | None
    workers: Workers
    quoter: Quoter
    draw_ahead: Callable[[list[Block]], None] = lambda _: None
    """Start drawing these blocks' figures, where the rest of a chapter will take a while."""
    finished: list["Analysis"] = field(default_factory=list)
    skipped: dict["Analysis", str] = field(default_factory=dict)

    def find(self, kind: type[Kind]) -> Kind | None:
        """An earlier analysis, if it ran."""
        return next((each for each in self.finished if isinstance(each, kind)), None)

    def tables(self) -> dict[str, pa.Table]:
        return {name: table for each in self.finished for name, table in each.tables().items()}


class Analysis(ABC):
    """All analyses `start`, then all `compute`, and only then is any asked for its chapter."""

    key: ClassVar[str]
    """Its key in results.json."""
    prose: ClassVar[str]
    """The template with its `question` and `progress` macros."""

    def __init__(self, context: Context) -> None:
        self.context, self.study = context, context.study
        self.say = Prose(self.prose, study=self.study)

    def is_wanted(self) -> bool:
        return True

    def start(self) -> None:  # noqa: B027
        """Begin work that can go on in the background."""

    @abstractmethod
    def compute(self) -> None: ...

    @abstractmethod
    def tables(self) -> dict[str, pa.Table]:
        """Its files in data/, by name without the extension."""

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """Its part of results.json."""

    @abstractmethod
    def chapter(self) -> Chapter:
        """Its part of the page. Excerpts are drawn here, from the context's quoter."""
