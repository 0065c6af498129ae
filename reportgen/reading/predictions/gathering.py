"""The answers of a study's several tables, put together."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from reportgen.model.documents import DEV, NO_SPLIT, TEST
from reportgen.problems import Problem
from reportgen.reading.predictions.answers import Answers, Coded, Run, combined
from reportgen.reading.predictions.found import Found
from reportgen.reading.predictions.repeats import refuse_twin_tables
from reportgen.support.arrays import Array, offsets_of


def _joined(pieces: Sequence[Run]) -> Run:
    """One run from its parts in several tables."""
    first = pieces[0]
    starts = offsets_of([len(each.values) for each in pieces])
    stacked = partial(combined, np.concatenate)
    is_alike = all(each.classes == first.classes for each in pieces)
    return replace(
        first,
        codes=np.concatenate([each.codes + start for each, start in zip(pieces, starts, strict=False)]),
        values=[value for each in pieces for value in each.values],
        classes=first.classes if is_alike else (),
        class_scores=stacked([each.class_scores if is_alike else None for each in pieces]),
        scores=stacked([each.scores for each in pieces]),
        folds=stacked([each.folds for each in pieces]),
    )


def _all_coded(parts: Sequence[Found]) -> Coded | None:
    starts = offsets_of([len(part.table) for part in parts])
    coded = [(part.coded, start) for part, start in zip(parts, starts, strict=False) if part.coded]
    ties = [each.ties + start for each, start in coded if each.ties is not None]
    if not coded:
        return None
    return Coded(
        coders=[coder for each, _ in coded for coder in each.coders],
        rows=np.concatenate([each.rows + start for each, start in coded]),
        cells=[cell for each, _ in coded for cell in each.cells],
        ties=np.concatenate(ties) if ties else None,
    )


def gather(parts: Sequence[tuple[Found, Array]]) -> Answers:
    """The answers of a study's tables, given in the order of its rows, each with its rows' splits."""
    runs = []
    for split in (DEV, TEST, NO_SPLIT):
        members = [(part, rows) for part, splits in parts if len(rows := np.flatnonzero(splits == split))]
        refuse_twin_tables([part for part, _ in members])
        pieces: dict[tuple[str, str], list[Run]] = {}
        for part, rows in members:
            for run in part.runs:
                pieces.setdefault((run.system, run.name), []).append(run.select(rows))
        for (system, _), own in pieces.items():
            if len(own) < len(members):
                count, total = sum(len(each.codes) for each in own), sum(len(rows) for _, rows in members)
                raise Problem(
                    f'{members[0][0].table.file}: only some tables of its split have "{system}", which '
                    f"covers {count:,} of the {total:,} items. Add it to all."
                )
            run = _joined(own)
            if not run.values or any(run.values[code] for code in np.unique(run.codes)):
                runs.append(replace(run, split=TEST if split == NO_SPLIT else split))
    found = [part for part, _ in parts]
    return Answers(
        runs=runs,
        coded=_all_coded(found),
        named={each for part in found for each in part.named},
        remarks=[each for part in found for each in part.remarks],
    )
