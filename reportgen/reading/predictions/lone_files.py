"""A study that is only its predictions/: each file names the items, and has their gold labels or scores."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.model.audit import Audit
from reportgen.model.documents import TEST
from reportgen.problems import Problem
from reportgen.reading import names
from reportgen.reading.documents.formats import strip_stray_markup
from reportgen.reading.predictions import headings, long
from reportgen.reading.predictions.answers import Answers
from reportgen.reading.predictions.columns import column_for, score_column
from reportgen.reading.predictions.files import places_of
from reportgen.reading.rows import Rows, picked
from reportgen.reading.tables.table import read_table
from reportgen.settings import Settings


def lone_rows(
    root: str, files: Sequence[str], settings: Settings, audit: Audit
) -> tuple[Rows, Answers, list[str]] | None:
    """The items of the first file. Every file, that one too, is then joined and checked as usual."""
    places = places_of(files, Audit())
    if not places:
        return None
    file, place = next(iter(places.items()))
    table = read_table(root, file, audit, settings.header, settings.sheet, settings.encoding)
    keys = table.keys
    item = table.find(settings.id) if settings.id else headings.first_of(keys, *headings.ITEM)
    text = column_for(table, settings.text, names.TEXT[0], {"question"})
    has_answers = any(map(headings.is_prediction, keys))
    gold = column_for(table, settings.label, headings.GOLD, names.LABEL[1] if has_answers else ())
    free = [column for column in range(len(keys)) if column not in (item, text, gold)]
    if settings.score or not (has_answers or headings.CORRECT.isdisjoint(keys)):
        gold = None
    mark = None if gold is not None or not table.header else score_column(table, settings, free)
    if gold is None and mark is None:
        raise Problem(
            f"{file}: there are predictions but no gold labels. Add a test table, or a column headed "
            '"gold"; or, if these are scores for each item, head their column "score".'
        )
    long.refuse_faults(table)
    first = np.arange(len(table)) if item is None else long.Items(table, item).first
    columns = {
        str(table.name(c)): picked(table.columns[c], first) for c in (item, text, gold) if c is not None
    }
    label_name = None if gold is None else str(table.name(gold))
    labels = columns[label_name] if label_name else [""] * len(first)
    if label_name and "" in labels:
        raise Problem(f"{file}, line {table.lines[first[labels.index('')]]}: no gold label. Fill that cell.")
    audit.layout = "files of predictions alone"
    rows = Rows(
        labels=labels,
        has_labels=gold is not None,
        splits=np.full(len(first), TEST if place.split is None else place.split, np.int8),
        usable=np.ones(len(first), bool),
        files=[file],
        file_of=np.zeros(len(first), np.int64),
        lines=np.array(table.lines)[first],
        texts=None if text is None else list(map(strip_stray_markup, columns[str(table.name(text))])),
        columns=columns,
        cells={label_name: labels} if label_name else {},
        label_name=label_name,
    )
    if item is not None:
        rows = replace(rows, ids=columns[str(table.name(item))], id_name=str(table.name(item)))
    return rows, Answers(), ["predictions/"]
