"""Cells that hold several labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from reportgen.problems import Problem, printable, quoted
from reportgen.reading import limits, names
from reportgen.settings import toml_value
from reportgen.support.arrays import Array, encode

_SEPARATORS = ",;|+/ "
_WRITTEN_LIST = re.compile(r"\s*(\[.*\]|\{.*\})\s*", re.S)
_NUMPY_MEMBER = r"'[^']*'|-?\d+(?:\.\d*)?(?:e[+-]\d+)?"
_NUMPY_LIST = re.compile(rf"\s*(?:(?:{_NUMPY_MEMBER})(?:\s+|$))+")
_INDICATORS = {"0": False, "0.": False, "0.0": False, "1": True, "1.": True, "1.0": True}


class Listed(str):
    """A cell that its format gave as a list. As text, it is the members with spaces between."""

    members: tuple[str, ...]

    @classmethod
    def of(cls, members: Iterable[str]) -> Self:
        listed = tuple(members)
        cell = cls(" ".join(listed) if listed else "[]")
        cell.members = listed
        return cell


class LabelSets(Struct, frozen=True, kw_only=True):
    labels: list[str]
    members: Array
    """Items × labels, true or false."""
    first: Array
    """Each item's first label; 0 for an item that has none."""


def parts_of(cell: str, separator: str | None) -> list[str]:
    """The values in one cell.

    >>> parts_of("['joy', 'love']", ","), parts_of("[ 8 20]", ","), parts_of("8,20", None)
    (['joy', 'love'], ['8', '20'], ['8,20'])
    """
    if isinstance(cell, Listed):
        parts = list(cell.members)
    elif separator and _WRITTEN_LIST.fullmatch(cell):
        inside = cell.strip()[1:-1]
        is_spaced = _NUMPY_LIST.fullmatch(inside)
        parts = re.findall(_NUMPY_MEMBER, inside) if is_spaced else inside.split(separator)
        parts = [part.strip().strip("'\"") for part in parts]
    else:
        parts = cell.split(separator) if separator else [cell]
    return [part.strip() for part in parts if part.strip()]


def members_of(cell: str, separator: str | None) -> list[str]:
    """The labels in one cell. A list with a 0 or 1 for each class gives the numbers of those with a 1.

    >>> members_of("8,20", ","), members_of("[1, 0, 1]", ",")
    (['8', '20'], ['0', '2'])
    """
    parts = parts_of(cell, separator)
    if len(parts) > 2 and _INDICATORS.keys() >= set(parts):
        return [str(place) for place, part in enumerate(parts) if _INDICATORS[part]]
    return parts


def are_sets(cells: Iterable[str]) -> bool:
    """Whether the format itself gave some item more or fewer labels than one."""
    return any(isinstance(cell, Listed) and len(cell.members) != 1 for cell in cells)


def likely_separator(cells: Iterable[str]) -> tuple[str, str] | None:
    """A separator and a cell that shows it, if cells seem to combine labels that also stand alone."""
    distinct = [cell.strip() for cell in dict.fromkeys(cells)]
    lists = [cell for cell in distinct if _WRITTEN_LIST.fullmatch(cell)]
    written = [cell for cell in lists if "," in cell or len(parts_of(cell, ",")) > 1]
    if written and not all(re.fullmatch(r"\[[\d. -]+,[\d. -]+\]", cell) for cell in distinct if cell):  # bins
        return ",", written[0]
    alone = set(map(names.label_key, distinct))
    for separator in _SEPARATORS:
        joined = {cell: parts for cell in distinct if len(parts := members_of(cell, separator)) > 1}
        combined = [cell for cell, parts in joined.items() if alone.issuperset(map(names.label_key, parts))]
        # One label of two words, beside those words, is no sign of anything.
        is_enough = len(combined) > 2 or separator != " " or all(re.fullmatch(r"[\d ]+", c) for c in combined)
        if combined and is_enough and len(combined) >= len(joined) / 2:
            return separator, combined[0]
    return None


def _refuse_other_lists(cells: Sequence[str], separator: str | None, origin: str) -> None:
    lists = {tuple(parts_of(cell, separator)) for cell in set(cells)}
    are_indicators = len(set(map(len, lists))) == 1 and all(_INDICATORS.keys() >= set(each) for each in lists)
    repeating = sorted(each for each in lists if len(set(each)) < len(each))
    if len(min(lists)) == 2 if are_indicators else len(repeating) > len(lists) / 4:
        raise Problem(
            f"{origin}: lists such as {quoted([', '.join(min(repeating or lists))])} could be tags for each "
            "word, or votes, and not an item's set of labels. Name each label once, or give each word a row."
        )


def read_label_sets(cells: Sequence[str], separator: str | None, origin: str) -> LabelSets | None:
    """The gold labels as sets, or None where each item has one. `separator` is the `multilabel` setting."""
    if separator == "":
        return None
    if separator is None and Listed not in set(map(type, cells)):
        if likely := likely_separator(cells):
            raise Problem(
                f"{origin}: labels such as {quoted([likely[1]])} look like several labels in one cell. Put "
                f"one of these lines in reportgen.toml:\n  multilabel = {toml_value(likely[0])}\n"
                '  multilabel = ""   # each cell is one label'
            )
        return None
    codes, sets = encode([tuple(members_of(cell, separator)) for cell in cells])
    if separator is None and not are_sets(cells):
        return None
    _refuse_other_lists(cells, separator, origin)
    spellings = Counter[str]()
    for members, count in zip(sets, np.bincount(codes).tolist(), strict=True):
        spellings.update(dict.fromkeys(members, count))
    shown = {names.label_key(label): label for label, _ in reversed(spellings.most_common())}
    if not 0 < len(shown) <= limits.LABELS:
        raise Problem(
            f"{origin}: its sets hold {len(shown):,} different labels, where 1 to {limits.LABELS:,} can be "
            'compared. Choose another column in reportgen.toml: label = "COLUMN"'
        )
    place = {key: index for index, key in enumerate(sorted(shown, key=names.label_order))}
    matrix, first = np.zeros((len(sets), len(place)), bool), np.zeros(len(sets), np.int64)
    for row, members in enumerate(sets):
        if places := [place[names.label_key(label)] for label in members]:
            matrix[row, places], first[row] = True, places[0]
    labels = [printable(names.tidy(shown[key])) for key in place]
    return LabelSets(labels=labels, members=matrix[codes], first=first[codes])
