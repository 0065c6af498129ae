"""Every number about the keywords, before any is chosen for the page."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct

from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.keywords.columns import columns
from reportgen.analyses.keywords.placebo import Placebo
from reportgen.analyses.keywords.tally import Tally
from reportgen.analyses.keywords.verdicts import Adjustments, UnitSummary
from reportgen.stats.verdict_test.cells import Measured
from reportgen.stats.verdict_test.judging import Verdict
from reportgen.support.arrays import Array


class KeywordResult(Struct, frozen=True, kw_only=True, dict=True):
    """A row is a term in a group that uses it more. Rows stand by group, with the strongest first."""

    labels: list[str]
    tested: Array
    """The corpus's terms that were tested."""
    tally: Tally
    groups: Array
    places: Array
    """Each row's place in `tested`."""
    terms: pa.Array
    """Each row's term as it may be published."""
    measures: dict[str, Array]
    chi2_reported: Array
    units: UnitSummary | None = None
    """None against a reference list, where there is no verdict test."""
    workings: Measured | None = None
    """The verdict test's own numbers for each row."""
    adjustments: Adjustments | None = None
    placebo: Placebo | None = None
    chunks: Chunks | None = None
    """None where a text can be in several groups."""

    @cached_property
    def is_keyword(self) -> Array:
        return self.measures["verdict"] == Verdict.KEYWORD

    @cached_property
    def keyword_count(self) -> int:
        """Distinct terms: with three or more groups, one can be a keyword of several."""
        return int(np.count_nonzero(np.bincount(self.places[self.is_keyword])))

    @cached_property
    def table(self) -> pa.Table:
        """keywords.csv. NaN becomes an empty cell."""
        values = self.measures | {"term": self.terms, "group": pa.array(self.labels).take(self.groups)}
        arrays = {key: pa.array(values[key], from_pandas=True) for key in columns() if key in values}
        return pa.table(
            arrays | {"reason": pa.array(values["reason"], pa.string(), mask=values["reason"] == "")}
        )

    def term(self, row: int) -> str:
        return self.terms[int(row)].as_py()

    def rows(self, numbers: list[int]) -> list[dict[str, Any]]:
        return self.table.take(np.array(numbers, int)).to_pylist()
