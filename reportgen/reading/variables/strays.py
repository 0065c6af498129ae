"""Tiny groups beside large ones: typos, and cells that slipped into the label's column."""

from difflib import get_close_matches

import numpy as np
from msgspec.structs import replace

from reportgen.model.variables import UNKNOWN, Kind, Variable
from reportgen.privacy import mask_labels
from reportgen.problems import quoted
from reportgen.settings import Settings, toml_value
from reportgen.support.arrays import Array


def _is_stray(sizes: Array) -> Array:
    """Groups of one or two, where nearly all documents are in large ones."""
    is_tiny = sizes <= 2
    return is_tiny & (sizes[sizes >= 10].sum() >= 0.85 * sizes.sum())


def without_texts(labels: list[str], sizes: Array) -> list[str]:
    """A text that spilled into the label's cell is still a text."""
    is_stray = _is_stray(sizes).tolist()
    longest = max(len(label) for label, stray in zip(labels, is_stray, strict=True) if not stray)
    return [
        f"[text {number}]" if stray and len(label) > 2 * longest and len(label.split()) > 2 else label
        for number, (label, stray) in enumerate(zip(labels, is_stray, strict=True), 1)
    ]


def published(variable: Variable, settings: Settings) -> Variable:
    """With its values as a page may show them. Numbers and dates stay as they are."""
    if variable.kind is not Kind.TEXT or variable.is_private:
        return variable
    values = mask_labels(variable.values) if settings.mask else variable.values
    if not settings.quotes and values:
        sizes = np.bincount(variable.codes[variable.codes != UNKNOWN], minlength=len(values))
        values = without_texts(values, sizes)
    return replace(variable, values=values)


def likely_typos(labels: list[str], sizes: Array) -> list[str]:
    large = [label for label, size in zip(labels, sizes, strict=True) if size > 2]
    strays: list[str] = []
    for group in np.flatnonzero(_is_stray(sizes)).tolist():
        near = get_close_matches(labels[group], large, n=1, cutoff=0.7) if len(strays) < 5 else []
        like = f"; like {quoted(near)}" if near else ""
        strays.append(f"{quoted([labels[group]])} ({sizes[group]}{like})")
    if not strays:
        return []
    more = f" and {len(strays) - 5:,} more" if strays[5:] else ""
    return [
        f"A group of one or two documents beside large ones is likely a typo or a stray row: "
        f"{', '.join(strays[:5])}{more}. Correct it, merge it with recode, or drop it with exclude."
    ]


def likely_gaps(labels: list[str], sizes: Array, variable: str) -> list[str]:
    """NA may be North America, so it stays a group."""
    return [
        f'"{label}" ({size:,}) is read as a group. If it means that the value is not known, put this in '
        f'reportgen.toml: exclude = {{ {toml_value(variable)} = ["{label}"] }}'
        for label, size in zip(labels, sizes.tolist(), strict=True)
        if label.lower() in ("na", "n/a", "nan", "null", "<na>") and len(labels) > 2
    ]
