"""Cut a split's items into slices, by a variable or by the length of their texts."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from reportgen.analyses.base import Context
from reportgen.model.variables import UNKNOWN, Variable
from reportgen.privacy import mask_labels
from reportgen.support.arrays import Array

LENGTH, NO_VALUE, OTHER_VALUES = "length", "(unknown)", "(other)"
PARTS = 4
MOST_NUMBERS = 30
"""A number or a date with more values than this is cut into parts."""
MOST_VALUES = 1000


class Slicing(Struct, frozen=True, kw_only=True):
    variable: str
    is_length: bool = False
    is_private: bool = False
    slices: dict[str, Array]
    """The places of the items that have each value, as it may be published."""


def _parts(order: Array, shown: list[str] | None = None) -> dict[str, Array]:
    """Parts of about one size, each named by its range. Equal values stay together."""
    ranked = np.argsort(order, kind="stable")
    rising = order[ranked]
    starts = np.flatnonzero(np.r_[True, rising[1:] != rising[:-1], True])
    wanted = np.linspace(0, len(order), PARTS + 1)
    parts = {}
    for start, stop in pairwise(np.unique(starts[abs(starts - wanted[:, None]).argmin(axis=1)])):
        ends = dict.fromkeys(shown[each] if shown else f"{each:,}" for each in rising[[start, stop - 1]])
        parts[" to ".join(ends)] = np.sort(ranked[start:stop])
    return parts


def _by_value(variable: Variable, codes: Array, is_masked: bool) -> dict[str, Array]:
    ranked = np.argsort(codes, kind="stable")
    present, starts, sizes = np.unique(codes[ranked], return_index=True, return_counts=True)
    members = np.split(ranked, starts[1:])
    # The order of the names would give a hint of who is who.
    largest = np.lexsort((ranked[starts], -sizes))
    if variable.is_private:
        kept = largest[:MOST_VALUES]
        names = [f"{variable.name} #{number + 1}" for number in range(len(kept))]
    else:
        kept = np.sort(largest[:MOST_VALUES])
        names = [variable.values[each] for each in present[kept]]
    slices = dict(
        zip(mask_labels(names) if is_masked else names, (members[each] for each in kept), strict=True)
    )
    if len(largest) > MOST_VALUES:
        _add(slices, OTHER_VALUES, np.concatenate([members[each] for each in largest[MOST_VALUES:]]))
    return slices


def _add(slices: dict[str, Array], name: str, members: Array) -> None:
    slices[name] = np.union1d(slices.get(name, members), members)


def _by_variable(variable: Variable, is_masked: bool) -> Slicing:
    known = np.flatnonzero(variable.codes != UNKNOWN)
    codes, slices = variable.codes[known], {}
    if variable.positions is not None and not variable.is_private and len(np.unique(codes)) > MOST_NUMBERS:
        slices = _parts(codes, variable.values)
    elif len(known):
        slices = _by_value(variable, codes, is_masked)
    slices = {name: known[places] for name, places in slices.items()}
    if len(known) < len(variable.codes):
        _add(slices, NO_VALUE, np.flatnonzero(variable.codes == UNKNOWN))
    return Slicing(variable=variable.name, is_private=variable.is_private, slices=slices)


def slicings(context: Context, members: Array) -> list[Slicing]:
    """By each variable that the settings name, then by length if the texts differ in it."""
    study = context.study
    found = [_by_variable(each.select(members), study.settings.mask) for each in study.slices]
    if context.corpus is not None and len(parts := _parts(context.corpus.lengths[members])) > 1:
        name = LENGTH
        while any(each.variable == name for each in found):
            name = f"text {name}"
        found.append(Slicing(variable=name, is_length=True, slices=parts))
    return found
