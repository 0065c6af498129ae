"""Which row of a file answers which item. Nothing is ever truncated or shifted.

Every join that fits is proposed, and tried against all that the file repeats of the gold table. Reading
goes on only if one is left.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import repeat

import numpy as np
from msgspec import Struct

from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.predictions import headings, long
from reportgen.reading.predictions.gold import Gold, common_start
from reportgen.reading.predictions.witnesses import Repeats, Witness
from reportgen.reading.tables.table import Table
from reportgen.support.arrays import Array


class Join(Struct, frozen=True):
    rows: Array
    """For each item, the file's row."""
    column: int | None = None
    """None for a join by order."""
    key: str | None = None
    """Which of `Gold.keys` that column holds, if any."""

    def describe(self, table: Table) -> str:
        return "order" if self.column is None else f'column "{table.name(self.column)}"'


def count_problem(file: str, count: int, gold: Gold) -> Problem:
    return Problem(
        f"{file}: {count:,} predictions for the {len(gold):,} items of the {gold.name} split. Give exactly "
        "one for each item, in the same order or with an id column."
    )


def _rows_by(given: Sequence[str], places: Mapping[str, int]) -> Array | None:
    """Each item's row, if the rows name every item once."""
    if len(given) != len(places):
        return None
    items = np.fromiter(map(places.get, given, repeat(-1)), np.int64, len(given))
    rows = np.full(len(items), -1)
    rows[items] = np.arange(len(items))
    return rows if min(items.min(), rows.min()) >= 0 else None


def _by_key(given: Sequence[str], column: int, keys: Mapping[str, Mapping[str, int]]) -> list[Join]:
    found = {name: _rows_by(given, places) for name, places in keys.items()}
    return [Join(rows, column, name) for name, rows in found.items() if rows is not None]


def _numbering(given: Collection[str], gold: Gold) -> dict[str, int]:
    start = 0 if "0" in given else 1
    return {str(start + place): place for place in range(len(gold))}


def _numbers_in(given: list[str]) -> list[str]:
    """The numbers in names such as request-7, or else the names themselves."""
    size = len(common_start(given).rstrip("0123456789"))
    numbers = [each[size:] for each in given]
    return [each.lstrip("0") or "0" for each in numbers] if size and "".join(numbers).isdecimal() else given


def _mismatch(table: Table, given: list[str], wanted: Sequence[str], gold: Gold) -> Problem:
    if rows := long.first_repeat(given):
        return long.repeated_id(table, given[rows[0]], rows)
    if repeated := [each for each, count in Counter(wanted).items() if count > 1]:
        return Problem(
            f"{table.file}: cannot join by id: the {gold.name} split repeats {quoted(repeated)}. Make ids "
            f"unique."
        )
    values = set(given)
    missing, extra = [each for each in wanted if each not in values], sorted(values.difference(wanted))
    faults = [
        f"{len(ids):,} {how} ({quoted(ids, 3)})"
        for ids, how in ((missing, "missing"), (extra, "unknown"))
        if ids
    ]
    remedy = (
        "Give one for each id." if gold.ids else "Give one for each item, and the gold table the same ids."
    )
    return Problem(
        f"{table.file}: {len(given):,} predictions for the {len(wanted):,} items of the {gold.name} split, "
        f"with ids {' and '.join(faults)}. {remedy}"
    )


def _as_paths(given: list[str], gold: Gold) -> list[str]:
    """Paths without the folders above the study."""
    depth = max(each.count("/") for each in gold.ids or [""]) + 1
    return ["/".join(each.removeprefix("./").split("/")[-depth:]) for each in given]


def _by_number(
    table: Table, column: int, rows: Array, as_ids: list[Join], gold: Gold, is_id: bool
) -> list[Join]:
    """Numbers from 0 or 1 up could be ids, places in the gold table, or only the rows' own."""
    heading = table.keys[column]
    if table.header and not heading and (np.diff(rows) == 1).all():
        return []  # a data frame's own index says nothing about our rows
    if as_ids and (not table.header or heading in {"id", *headings.FILE}):
        return as_ids
    as_places = [Join(rows[order], column) for order in gold.orders.values()]
    # Rows may have been numbered before they were shuffled to make the gold table.
    as_listed = [] if is_id or not table.header else [Join(order) for order in gold.orders.values()]
    return as_ids + as_places + as_listed


def _by_column(table: Table, column: int, gold: Gold, is_id: bool) -> list[Join]:
    """The joins that one column's values allow. A column of ids that allows none is an error."""
    cells, heading = table.columns[column], table.keys[column]
    if not is_id and len(set(cells)) <= max(min(len(gold.vocabulary.labels), len(gold) - 1), len(gold) // 2):
        return []
    id_heading = names.column_key(gold.rows.id_name)
    own = id_heading if heading == "id" and heading not in gold.keys else heading
    has_namesake = not gold.are_documents and (own in gold.keys or (own == id_heading and bool(gold.ids)))
    keys = {name: key for name, key in gold.keys.items() if name == own or not has_namesake}
    if has_namesake and (joins := _by_key(cells, column, keys)):
        return joins
    given = list(map(gold.id_key, cells))
    given = _as_paths(given, gold) if gold.are_documents else given
    values = set(given)
    near = max(keys.values(), key=lambda key: len(values.intersection(key)), default={})
    is_near = len(values.intersection(near)) > len(values) / 2
    bare = given if is_near else _numbers_in(given)
    joins, numbered = _by_key(bare, column, keys), _rows_by(bare, _numbering(bare, gold))
    # Numbers that are our ids but for a few are ids with a fault, and no count of the rows.
    if numbered is not None and not has_namesake and not (is_id and is_near and not joins):
        return _by_number(table, column, numbered, joins, gold, is_id)
    is_key = has_namesake or (column == 0 and not table.header) or not all(map(str.isdigit, values))
    if not joins and (is_id or (is_near and is_key)):
        raise _mismatch(table, given, list(near if is_near else gold.ids or _numbering(values, gold)), gold)
    return joins


def _by_text(witnesses: Sequence[Witness], gold: Gold) -> list[Join]:
    """Copies of a text cannot be told apart, which matters only if their gold labels differ."""

    def order(texts: Sequence[str]) -> Array:
        return np.array(sorted(range(len(texts)), key=texts.__getitem__))

    return [
        Join(order(each.theirs)[np.argsort(order(each.ours))], each.column)
        for each in witnesses
        if each.repeats is Repeats.TEXTS
        and Counter(each.theirs) == Counter(each.ours)
        and len(set(zip(each.ours, gold.labels, strict=True))) == len(set(each.ours))
    ]


def _proposed(table: Table, gold: Gold, free: Sequence[int], witnesses: Sequence[Witness]) -> list[Join]:
    keys = [key if column in free else "" for column, key in enumerate(table.keys)]
    named = headings.first_of(keys, {names.column_key(gold.rows.id_name)}, *names.ID, headings.FILE)
    others = [column for column in free if column != named]
    try:
        if named is not None:
            return _by_column(table, named, gold, is_id=True)
    except Problem:
        if gold.ids and not gold.are_documents:
            raise
        # Ids that the gold table lacks are no obstacle if something else names the items.
        shared = [join for column in others for join in _by_column(table, column, gold, is_id=False)]
        if joins := [each for each in shared if each.column is not None] or _by_text(witnesses, gold):
            return joins
        raise
    if joins := [join for column in others for join in _by_column(table, column, gold, is_id=False)]:
        return joins
    if len(table) != len(gold):
        raise count_problem(table.file, len(table), gold)
    return [Join(order) for order in gold.orders.values()]


def _contradiction(table: Table, witness: Witness, join: Join, gold: Gold) -> Problem:
    rows = witness.against(join.rows)
    where = f'{table.file}, line {table.lines[rows[0]]}: its column "{table.name(witness.column)}"'
    theirs, ours = Counter(witness.theirs), Counter(witness.ours)
    is_recoded = witness.repeats is Repeats.LABELS and sorted(theirs.values()) == sorted(ours.values())
    if join.column is None and (theirs == ours or is_recoded):
        return Problem(
            f"{where} shows that the rows are in another order than the {gold.name} split. Keep the same "
            "order, or give both tables an id column."
        )
    return Problem(
        f"{where} differs from the {witness.repeats.value} of the {gold.name} split in {len(rows):,} of "
        f"{len(gold):,} rows, when joined by {join.describe(table)}. Check that these are predictions "
        "for the same items. If they are, remove that column."
    )


def _doubt(table: Table, joins: Sequence[Join], gold: Gold) -> Problem:
    if len({order.tobytes() for order in gold.orders.values()}) > 1 and len({j.column for j in joins}) == 1:
        return Problem(
            f"{table.file}: its rows follow the order of the {gold.name} split's files, which could put 10 "
            "before 2 or after it. Add a column that names each item, or put one of these lines in "
            'reportgen.toml:\n  file_order = "numeric"        # 1, 2, 10\n  file_order = "alphabetical"   '
            "# 1, 10, 2"
        )
    join = next(each for each in joins if each.column is not None)
    heading = gold.rows.id_name if not gold.ids or any(each.key for each in joins) else "index"
    return Problem(
        f"{table.file}: its {join.describe(table)} could name the items, which are then out of order, or "
        f'only number the rows. Head it "{heading}" to join by it, or remove it to join by order.'
    )


def find_join(table: Table, gold: Gold, free: Sequence[int], witnesses: Sequence[Witness]) -> Join:
    """`free` are the columns that could name the items."""
    proposed = _proposed(table, gold, free, witnesses)

    def standing(joins: list[Join]) -> list[Join]:
        distinct = {each.rows.tobytes(): each for each in reversed(joins)}.values()
        return [join for join in distinct if not any(each.against(join.rows) for each in witnesses)]

    left = standing(proposed)
    if not left and all(each.key is None for each in proposed):
        left = standing(_by_text(witnesses, gold))
    if not left:
        witness = next(each for each in witnesses if each.against(proposed[0].rows))
        raise _contradiction(table, witness, proposed[0], gold)
    if len(left) > 1:
        raise _doubt(table, left, gold)
    return left[0]
