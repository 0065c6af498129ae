"""The error analysis as the CSV files have it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import asdict

from reportgen.analyses.base import Context
from reportgen.analyses.errors.outcomes import Outcomes
from reportgen.analyses.errors.slices import Slice
from reportgen.analyses.errors.words import ErrorWord
from reportgen.model.documents import SPLITS
from reportgen.support.arrays import Array

Row = dict[str, Any]


def _key(outcomes: Outcomes, each: Slice) -> Row:
    return {"split": outcomes.split.name, "variable": each.slicing.variable, "value": each.value}


def slice_rows(outcomes: Outcomes, slices: list[Slice]) -> Iterator[Row]:
    for each in slices:
        for metric, scores in each.scores.items():
            for system, (score, interval) in scores.items():
                low, high = interval or (None, None)
                is_tested = system == outcomes.lead and metric == outcomes.item_metric.key
                yield _key(outcomes, each) | {
                    "system": system,
                    "metric": metric,
                    "items": each.items,
                    "score": score,
                    "low": low,
                    "high": high,
                    "small": each.is_small,
                    "weak_p_holm": each.p_holm if is_tested else None,
                }


def reversal_rows(outcomes: Outcomes, slices: list[Slice]) -> list[Row]:
    return [
        {**_key(outcomes, each), **asdict(reversal), "metric": reversal.metric.key}
        for each in slices
        for reversal in each.reversals
    ]


def word_rows(outcomes: Outcomes, words: dict[str, list[ErrorWord]]) -> list[Row]:
    return [
        {"split": outcomes.split.name, "system": system, **asdict(word)}
        for system, found in words.items()
        for word in found
    ]


def row_numbers(context: Context, outcomes: Outcomes, is_held_out: bool) -> Array:
    """Each item's place in its split, from 1, in file order. For a held-out item, in the whole study."""
    documents, splits = context.whole.design.rows[outcomes.split.members], context.whole.documents.splits
    if is_held_out:
        return documents + 1
    return np.cumsum(splits == SPLITS.index(outcomes.split.name))[documents]


def item_table(outcomes: Outcomes, rows: Array) -> pa.Table:
    """The majority baseline is not in it, since where that is right gives away the gold labels."""
    order, systems = np.argsort(rows), outcomes.systems
    correct = np.array([outcomes.by_item(each)[order] for each in systems], float).T.ravel()
    return pa.table(
        {
            "split": pa.DictionaryArray.from_arrays(np.zeros(len(correct), np.int8), [outcomes.split.name]),
            "row": np.repeat(rows[order], len(systems)),
            "system": pa.DictionaryArray.from_arrays(np.tile(np.arange(len(systems)), len(rows)), systems),
            "correct": correct,
        }
    )
