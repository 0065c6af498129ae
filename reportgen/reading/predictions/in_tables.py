"""Answers that stand in the table of items itself."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from reportgen.model.documents import NO_SPLIT, TEST, TRAIN
from reportgen.reading import names
from reportgen.reading.predictions import headings, long, people, scores
from reportgen.reading.predictions.answers import Run
from reportgen.reading.predictions.coders import find_coders
from reportgen.reading.predictions.columns import column_for, named_columns, names_found
from reportgen.reading.predictions.found import Found
from reportgen.reading.predictions.long_systems import find_long, without_labels
from reportgen.reading.predictions.repeats import refuse_repeated_items
from reportgen.reading.predictions.vocabulary import Vocabulary
from reportgen.reading.tables.table import Table, find_column
from reportgen.settings import Settings

_MARK = re.compile(r"^(correct|score|acc)_|_(correct|score|acc)$")


def _column_run(table: Table, column: int) -> Run:
    name = table.name(column)
    origin = f'{table.file}, column "{name}"'
    return Run.of(name if isinstance(name, str) else f"column {name}", TEST, origin, table.columns[column])


def _with_columns(found: Found, columns: Sequence[int]) -> Found:
    runs = [] if found.is_training else [_column_run(found.table, column) for column in columns]
    return replace(found.with_role("predictions", columns), runs=found.runs + runs)


def _mark_columns(table: Table, settings: Settings) -> list[int]:
    """In a table with a column of scores for each system, those columns."""
    if settings.score is not None:
        return named_columns(table, settings.score)
    keys, others = table.keys, set().union(*headings.ITEM, headings.FOLD, names.COUNTERS, {""})
    if settings.label or any(key in headings.ANY_GOLD or headings.is_prediction(key) for key in keys):
        return []
    numeric = [
        column
        for column, key in enumerate(keys)
        if key not in others
        and all(scores.item_score(cell) is not None for cell in table.columns[column][:20])
    ]
    headed = [column for column in numeric if _MARK.search(keys[column]) or keys[column] in headings.CORRECT]
    if settings.metric == "mean":
        return headed or numeric
    is_bare = not any(key in tier for key in keys for tier in names.TEXT)
    has_prose = any(len(cell.split()) > 3 for cells in table.columns for cell in cells[:20])
    return headed if is_bare and (not has_prose or all("correct" in keys[c] for c in headed)) else []


def find_answers(table: Table, settings: Settings, split: int) -> Found:
    """The answers that settings or headings point to. It comes before any other role is inferred."""
    found = find_coders(Found(table=table, split=split), settings)
    if found.coded is None:
        if systems := find_long(found, settings):
            return systems
        if marks := _mark_columns(table, settings):
            table = long.without_total(table)
            runs = [
                Run.scored(
                    _MARK.sub("", str(table.name(c))), TEST, table.file, scores.numbers_in(table, c, True)
                )
                for c in marks
            ]
            found = replace(found, table=table, runs=runs, named=names_found(table, settings.score))
            return without_labels(found.with_role("scores", marks))
        if settings.score is not None and headings.first_of(table.keys, headings.ANY_GOLD) is None:
            return without_labels(found)  # the scores are in predictions/
    table = found.table
    if settings.predictions is None:
        columns = [column for column, key in enumerate(table.keys) if headings.is_prediction(key)]
    elif found.is_training:
        columns = named_columns(table, settings.predictions)
    else:
        columns = [find_column(table, "predictions", each) for each in settings.predictions]
    return _with_columns(found, columns)


def _with_class_scores(
    found: Found, free: Sequence[int], vocabulary: Vocabulary, settings: Settings, is_property: bool
) -> Found:
    """Scores go with the column of labels that has the same system's name, or are a system of their own."""
    table, runs = found.table, list(found.runs)
    for family in scores.families(table, free, vocabulary, bare=False):
        if len({match.label for match in vocabulary.match(family.classes)} - {-1}) < len(vocabulary.labels):
            continue
        name = scores.owner(family.name)
        same = [place for place, run in enumerate(runs) if scores.owner(run.system) == name]
        is_bare = family.name == table.keys[family.columns[0]]
        if not same and settings.predictions is None and not (is_bare and is_property):
            same = [len(runs)]
            runs.append(Run.blank(name or family.name, TEST, table.file, len(table)))
        if len(same) == 1 and runs[same[0]].class_scores is None:
            runs[same[0]] = family.added_to(runs[same[0]])
            found = found.with_role("class scores", family.columns)
    return replace(found, runs=runs)


def _unnamed_systems(
    found: Found, label: int, free: Sequence[int], vocabulary: Vocabulary, settings: Settings
) -> list[int]:
    """The columns that hold labels, though no heading says whose."""
    table, keys = found.table, found.table.keys
    other = names.KNOWN_COLUMNS.union(headings.FOLD, headings.RUN, headings.SCORE, headings.GOLD)
    gold = vocabulary.keys(table.columns[label])
    split = column_for(table, settings.split, *names.SPLIT)
    splits = [""] * len(table) if split is None else table.columns[split]
    training = {each for each in set(splits) if names.SPLIT_NAMES.get(names.label_key(each)) == TRAIN}
    labelled = [row for row, each in enumerate(gold) if each and splits[row] not in training]
    gold, said = [gold[row] for row in labelled], {}
    for column in free:
        key, cells = keys[column], table.columns[column]
        if key in other or headings.OF_PEOPLE.search(key) or _MARK.search(key):
            continue
        if vocabulary.holds_labels(list(filter(None, cells))):
            said[column] = vocabulary.keys([cells[row] for row in labelled])
    # With no heading to say that it is a system, a column equal to the gold labels is a copy of them.
    said = {column: own for column, own in said.items() if own != gold}
    if len(said) > 1 and settings.coders is None:
        people.ask_if_people(table, label, gold, said, found.roles.get("predictions", []))
    return [column for column, own in said.items() if own.count("") < len(own) / 10]


def add_unnamed(
    found: Found,
    settings: Settings,
    label: int | None,
    free: Sequence[int],
    has_text: bool,
    in_train: set[str],
) -> Found:
    """Add the `free` columns, those with no role, that hold labels or class scores and that train lacks."""
    if label is None or found.is_training:
        return found
    keys = found.table.keys
    free = [column for column in free if keys[column] not in in_train]
    if free and all(run.scores is None for run in found.runs):
        vocabulary = Vocabulary(found.table.columns[label], settings, {})
        # Beside a text, a 0/1 column is as likely a property of it. Beside coders, any may be one more.
        are_numbers = all(map(names.NUMBER.fullmatch, vocabulary.places))
        is_property = has_text and found.split == NO_SPLIT and are_numbers
        found = _with_class_scores(found, free, vocabulary, settings, is_property)
        if settings.predictions is None and not is_property and not found.coded:
            free = [column for column in free if column not in found.roles.get("class scores", ())]
            found = _with_columns(found, _unnamed_systems(found, label, free, vocabulary, settings))
    if found.runs and not found.remarks:  # a long table has a remark, and has been checked
        refuse_repeated_items(found, settings, label)
    return found
