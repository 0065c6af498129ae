"""Find the variables that go with the groups."""

import re

import numpy as np
from msgspec import Struct
from scipy import sparse, special

from reportgen.analyses.periods import MOST_PERIODS, Periods
from reportgen.model.design import Design
from reportgen.model.study import Study
from reportgen.model.variables import UNKNOWN, Kind, Variable
from reportgen.support.arrays import Array, ratio

STRONG = 0.3
"""Cramér's V, at what Cohen calls a medium effect."""
LEVEL = 0.01
BIN_DOCUMENTS = 15
MOST_VALUES = 1000
SAME_SHARE = 0.95
COPY = 0.9
LONG_ID = 1e7
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d\d?)?")
_ID_NAME = re.compile(r"(?:^|[\W_])(?:id|idx|index|key|no|nr|number|line|row)$|^unnamed", re.I)


class Tie(Struct, frozen=True, kw_only=True):
    variable: Variable
    values: list[str]
    """Its values, or its bins."""
    table: Array
    """Values × groups, in documents."""
    strength: float
    p: float
    bins: list[str | float]
    """The first values of the later bins, where single values are too small to compare within."""
    overlap: float
    """The share of documents that have a document of another group with their value."""


def cramers_v(seen: Array, expected: Array) -> tuple[float, float]:
    """Cramér's V with Bergsma's (2013) correction for small samples, and the p of its χ².

    >>> table = np.array([[30, 10], [10, 30]])
    >>> round(cramers_v(table, np.full((2, 2), 20))[0], 3)
    0.49
    """
    count, rows, columns = seen.sum(), seen.any(axis=1).sum() - 1, seen.any(axis=0).sum() - 1
    room = min(rows - rows**2 / max(count - 1, 1), columns - columns**2 / max(count - 1, 1))
    if room <= 0:
        return 0.0, 1.0
    chi2 = ratio((seen - expected) ** 2, expected).sum()
    excess = max(chi2 / count - rows * columns / (count - 1), 0)
    return min(1.0, float(np.sqrt(excess / room))), float(special.chdtrc(rows * columns, chi2))


def _crossed(first: Array, second: Array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(first)), (first, second)))


def _overlap(table: sparse.csr_array) -> float:
    return float(table.sum(axis=1)[np.diff(table.indptr) > 1].sum() / table.sum())


def _is_time(variable: Variable) -> bool:
    """Ids often start at 1001, and years seldom do."""
    if variable.kind is not Kind.NUMBER or variable.positions is None:
        return variable.is_dated
    return variable.is_dated and (variable.positions[0] >= 1100 or "year" in variable.name.lower())


def _is_id(variable: Variable, codes: Array) -> bool:
    present = np.unique(codes)
    if variable.kind is Kind.TEXT or variable.positions is None:
        return len(present) > min(len(codes) / 2, MOST_VALUES)
    if _ID_NAME.search(variable.name) or (variable.name.isdecimal() and not _is_time(variable)):
        return len(present) > MOST_PERIODS
    is_bare = all(variable.values[each].isdecimal() for each in present[-100:])
    if not is_bare or len(present) <= SAME_SHARE * len(codes) or _is_time(variable):
        return False
    # Incomes and word counts may all differ too, but they are not evenly spaced, nor so long.
    numbers = variable.positions[present]
    steps = np.unique(np.diff(numbers), return_counts=True)[1]
    return bool(numbers[0] >= LONG_ID or steps.max(initial=0) >= len(present) / 4)


def _is_given(table: sparse.csr_array, cuts: int = 0) -> bool:
    """Whether knowing the row saves nearly all the errors in guessing the column: Goodman and Kruskal's λ."""
    errors = table.sum() - table.max(axis=1).sum() + cuts
    return bool(errors <= (1 - COPY) * (table.sum() - table.sum(axis=0).max()))


def _is_copy(variable: Variable, table: sparse.csr_array, design: Design) -> bool:
    """The label under another name: recoded, merged, cut from a rating, or as someone's guess at it."""
    labels = {label.casefold() for label in design.labels}
    if variable.kind is Kind.TEXT and 2 * len(labels & {v.casefold() for v in variable.values}) > len(labels):
        return True
    if _is_time(variable):
        return False
    if _is_given(table.T.tocsr()):
        return True
    # Numbers that all differ give any label. A label that was cut from them changes only at the cuts.
    changes = np.count_nonzero(np.diff(table.argmax(axis=1)[np.diff(table.indptr) > 0]))
    return variable.kind is Kind.NUMBER and _is_given(table, max(int(changes) - len(labels) + 1, 0))


def _as_setting(variable: Variable, value: str) -> str | float:
    """As the cells spell it, since "1.250" is not the same number everywhere."""
    is_plain = variable.kind is Kind.NUMBER and _PLAIN_NUMBER.fullmatch(value)
    return (float(value) if "." in value else int(value)) if is_plain else value


def _tie(variable: Variable, design: Design) -> Tie | None:
    known = variable.codes != UNKNOWN
    if known.mean() < 0.5 or _is_id(variable, variable.codes[known]):
        return None
    groups, codes, values = design.groups[known], variable.codes[known], variable.values
    by_value, bins = _crossed(codes, groups), list[str | float]()
    if _is_copy(variable, by_value, design):
        return None
    overlap = _overlap(by_value)
    if variable.kind is not Kind.TEXT:
        periods = Periods.of(variable, None, int(np.clip(len(codes) // BIN_DOCUMENTS, 3, MOST_PERIODS)))
        codes, values = periods.codes[known], periods.names
        is_apart = not overlap and np.count_nonzero(np.diff(by_value.indices)) < len(design.labels)
        if overlap < 0.5 and not is_apart:
            bins, overlap = (
                [_as_setting(variable, each) for each in periods.firsts[1:]],
                _overlap(_crossed(codes, groups)),
            )
    # With strata, only what ties the variable to the groups inside them is left to mislead.
    strata = np.zeros(len(codes), int) if design.strata is None else design.strata.codes[known]
    shares = sparse.diags_array(ratio(1, np.bincount(strata))) @ _crossed(strata, groups)
    table = _crossed(codes, groups).toarray()
    strength, p = cramers_v(table, (_crossed(codes, strata) @ shares).toarray())
    present = np.flatnonzero(table.any(axis=1))
    table = np.pad(table[present], [(0, 0), (0, len(design.labels) - table.shape[1])]).astype(int)
    shown = [values[each] for each in present]
    return Tie(
        variable=variable, values=shown, table=table, strength=strength, p=p, bins=bins, overlap=overlap
    )


def name_key(name: object) -> str:
    """Settings name variables apart from case and punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def find_ties(study: Study) -> list[Tie]:
    """The variables strongly tied to the groups, with the strongest first."""
    design, settings = study.design, study.settings
    used = set(map(name_key, (design.label_variable, design.unit_variable, *settings.strata)))
    variables = study.documents.variables.values()
    others = [each for each in variables if not each.is_private and name_key(each.name) not in used]
    ties = [tie for variable in others if (tie := _tie(variable, design))]
    strong = [tie for tie in ties if tie.strength >= STRONG and tie.p <= LEVEL / len(ties)]
    return sorted(strong, key=lambda tie: (not tie.overlap, -tie.strength))
