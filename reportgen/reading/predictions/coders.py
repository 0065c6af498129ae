"""People's labels, from a column for each coder or a row for each label."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.predictions import headings, long
from reportgen.reading.predictions.answers import Coded
from reportgen.reading.predictions.columns import ask_which, named_columns, names_found
from reportgen.reading.predictions.found import Found
from reportgen.reading.predictions.label_sets import likely_separator
from reportgen.reading.predictions.scores import are_fractions, number
from reportgen.reading.tables.table import Table, find_column
from reportgen.reading.variables.typed import MISSING, Source
from reportgen.settings import Settings, toml_value
from reportgen.stats.agreement import Tally

COMMONEST = "commonest answer"
_SKIPPED = {"", "na", "nan", "#n/a"}
_RATING = headings.ANSWER | {"rating", "annotation", "code", "judgement", "judgment", "score", "value"}


def _plain(cell: str) -> str:
    """A number in exponent form as people write it; any other cell as it is."""
    value = number(cell) if "e" in cell.lower() else None
    return cell if value is None else np.format_float_positional(value, precision=12, trim="-")


def _given(coders: Sequence[str], rows: Sequence[int], cells: Sequence[str]) -> Coded:
    """Without the skipped items. Among numbers, any usual mark for "not known" is a skip."""
    keys = {cell: cell.strip().lower().rstrip(".") for cell in set(cells)}
    are_numbers = all(number(cell) is not None for cell, key in keys.items() if key not in MISSING | _SKIPPED)
    skips = MISSING | _SKIPPED if are_numbers else _SKIPPED
    plain = {cell: _plain(cell) if are_numbers else cell for cell in keys}
    kept = [entry for entry, cell in enumerate(cells) if keys[cell] not in skips]
    return Coded(
        coders=[coders[entry] for entry in kept],
        rows=np.array(rows, np.int64)[kept],
        cells=[plain[cells[entry]] for entry in kept],
    )


def _check_shared(table: Table, columns: Sequence[int]) -> None:
    """Columns that are coders only by their headings must use the same labels."""
    values = [
        {names.label_key(_plain(cell)) for cell in set(table.columns[column])} - _SKIPPED
        for column in columns
    ]
    odd = [
        column
        for place, (column, own) in enumerate(zip(columns, values, strict=True))
        if len(own) > 1
        and not are_fractions(list(own))
        and not any(own & other for other in values[:place] + values[place + 1 :])
    ]
    if odd:
        rest = [table.name(column) for column in columns if column not in odd]
        raise Problem(
            f"{table.file}: {quoted(map(table.name, odd))} is headed as a coder, but shares no label with "
            f"the others. Code them alike, or put this line in reportgen.toml:\n  coders = "
            f"{toml_value(rest if len(rest) > 1 else [])}"
        )


def from_columns(columns: Mapping[str, Sequence[str]]) -> Coded:
    """The labels in one column for each coder."""
    entries = [
        (coder, row, cell) for coder, cells in columns.items() for row, cell in enumerate(cells) if cell
    ]
    return _given(*zip(*entries, strict=True)) if entries else _given([], [], [])


def _numbered_header(table: Table, columns: Sequence[int], settings: Settings) -> list[str]:
    """The audit publishes headings, so numbers replace coders' names, also in such as "Zelda's notes"."""
    header = list(table.header or [""] * len(table.columns))
    chosen = (settings.label, settings.text, settings.id, settings.predictions, settings.slices)
    others = set(range(len(header))).difference(columns, *(named_columns(table, each) for each in chosen))
    for place, column in enumerate(columns, 1):
        name = re.sub(r"(?i)^(coder|annotator|rater)[\W_]*", "", header[column])
        header[column] = f"coder {place}"
        if len(name) > 1 and name[0].isalpha() and names.column_key(name) not in names.KNOWN_COLUMNS:
            word = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.I)
            for other in others:
                header[other] = word.sub(f"(coder {place})", header[other])
    return header


def _wide(found: Found, columns: Sequence[int], settings: Settings) -> Found:
    table = long.without_total(found.table) if 0 not in columns else found.table
    header = _numbered_header(table, columns, settings)
    coded = from_columns({str(table.name(column)): table.columns[column] for column in columns})
    return replace(found, table=replace(table, header=header), roles={"coders": list(columns)}, coded=coded)


def _rating_column(items: long.Items, coder: int, settings: Settings) -> int:
    table = items.table
    if chosen := named_columns(table, settings.answer):
        return chosen[0]
    keys = table.keys
    free = [
        c for c, key in enumerate(keys) if c not in (coder, items.column) and not headings.is_prediction(key)
    ]
    differing = [column for column in free if len(items.differing(column))]
    labels = named_columns(table, settings.label)
    headed = [
        c
        for c in free
        if (keys[c] in _RATING | names.LABEL_RIVALS or c in labels) and keys[c] not in headings.GOLD
    ]
    repeating = [c for c in differing if len(set(table.columns[c])) <= len(table) / 2]
    proposed = [c for c in headed if c in differing] or headed[:1] * (not repeating) or repeating or differing
    if len(proposed) != 1:
        raise ask_which(table, "answer", "coders' labels", proposed or free)
    return proposed[0]


def _long(found: Found, items: long.Items, coder: int, settings: Settings) -> Found:
    table = items.table
    long.refuse_faults(table)
    rating = _rating_column(items, coder, settings)
    codes, people = long.tidied(table.columns[coder])
    if "" in people:
        line = table.lines[int(np.argmax(codes == people.index("")))]
        raise Problem(f"{table.file}, line {line}: no coder is named. Fill that cell.")
    if rows := long.first_repeat(zip(codes.tolist(), items.of_row.tolist(), strict=True)):
        raise Problem(
            f"{table.file}, line {table.lines[rows[0]]}: this coder already labelled this item, on line "
            f"{table.lines[rows[1]]}. Keep one label, or name the column of items in reportgen.toml: "
            'id = "COLUMN"'
        )
    for column, key in enumerate(table.keys):
        if column != rating and (key in names.TEXT[0] | headings.GOLD or headings.is_prediction(key)):
            items.refuse_differing(column)
    coded = _given([people[code] for code in codes.tolist()], items.of_row.tolist(), table.columns[rating])
    remark = f'The coders\' labels are the column "{table.name(rating)}".'
    label_is_rating = rating in named_columns(table, settings.label)
    found = replace(
        found.folded(items, {coder, rating}, remark), coded=coded, named=names_found(table, settings.answer)
    )
    return _with_commonest(found, settings) if label_is_rating else found


def commonest(coded: Coded, count: int, settings: Settings) -> tuple[Coded, list[str]]:
    """The ties, and a column of gold labels. A tied item holds a mark that keeps its row for `attach`."""
    labels = Source.of("", coded.cells, exact=settings.exact_labels).categories
    gold = Tally.of(coded.rows, labels.codes).commonest(count)
    is_tie = (gold < 0) & (np.bincount(coded.rows, minlength=count) > 0)
    gold[is_tie] = len(labels.values)
    shown = [*labels.values, "?" if all(number(each) is not None for each in labels.values) else "(tie)", ""]
    cells = [shown[value] for value in gold.tolist()]
    return replace(coded, ties=np.flatnonzero(is_tie)), cells


def _with_commonest(found: Found, settings: Settings) -> Found:
    assert found.coded is not None
    coded, cells = commonest(found.coded, len(found.table), settings)
    return replace(found.with_label(COMMONEST, cells), coded=coded)


def _with_gold(found: Found, settings: Settings) -> Found:
    table, coded = found.table, found.coded
    assert coded is not None
    if not coded.cells:
        return replace(found, coded=None)
    if settings.multilabel or (settings.multilabel is None and likely_separator(coded.cells)):
        raise Problem(
            f"{table.file}: coders gave several labels in one cell, and agreement is measured on single "
            'labels. Put one of these lines in reportgen.toml:\n  multilabel = ""   # each cell is one '
            "label\n  coders = []       # leave the coders out"
        )
    if found.label is not None or settings.label not in (None, COMMONEST):
        return found
    used = set(map(names.label_key, set(coded.cells)))
    free = [c for c in range(len(table.columns)) if c not in found.roles.get("coders", ())]
    if settings.label is None and any(table.keys[c] in names.LABEL[0] | names.LABEL[1] for c in free):
        return found
    gold = [
        column
        for column in free
        if (
            table.keys[column] in headings.ANY_GOLD | names.LABEL_RIVALS
            or headings.AGREED.search(table.keys[column])
        )
        and not headings.is_prediction(table.keys[column])
        and not are_fractions(table.columns[column])
        and used & set(map(names.label_key, set(table.columns[column])))
    ]
    if len(gold) > 1 and settings.label is None:
        raise ask_which(table, "label", "gold labels", gold)
    return (
        replace(found, label=gold[0]) if gold and settings.label is None else _with_commonest(found, settings)
    )


def find_coders(found: Found, settings: Settings) -> Found:
    """The same table with its coders, if it has any, and with gold labels if it has no others."""
    table = found.table
    if settings.coders is None:
        columns = [
            c
            for c, key in enumerate(table.keys)
            if headings.ONE_CODER.match(key) and key not in headings.CODER
        ]
        coder = headings.first_of(table.keys, headings.CODER)
        coder = (
            None
            if coder in named_columns(table, settings.label) + named_columns(table, settings.unit)
            else coder
        )
    elif found.is_training and not named_columns(table, settings.coders):
        return found
    else:
        columns = list(dict.fromkeys(find_column(table, "coders", each) for each in settings.coders))
        coder = columns[0] if len(columns) == 1 else None
    if coder is not None and (item := long.item_column(table, settings, {coder})) is not None:
        items = long.Items(table, item)
        # A few repeats are duplicates in a corpus that one person coded at a time.
        if settings.coders or len(
            set(zip(items.of_row.tolist(), table.columns[coder], strict=True))
        ) > 1.05 * len(items.ids):
            return _with_gold(_long(found, items, coder, settings), settings)
    if len(columns) > 1:
        if settings.coders is None:
            _check_shared(table, columns)
        return _with_gold(_wide(found, columns, settings), settings)
    if settings.coders:
        raise Problem(
            f"{table.file}: coders names one column, but no item has several rows. List two or more columns "
            'of labels, or name the column of items too: id = "COLUMN"'
        )
    return found
