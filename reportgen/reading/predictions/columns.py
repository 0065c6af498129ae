"""Which columns of a file of predictions hold the answers."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from reportgen.problems import Problem, quoted, shorten
from reportgen.reading import names
from reportgen.reading.predictions import headings, long, scores
from reportgen.reading.predictions.answers import Run
from reportgen.reading.predictions.gold import Gold
from reportgen.reading.predictions.joins import Join, find_join
from reportgen.reading.predictions.witnesses import Repeats, may_be_recoded, witnesses_in
from reportgen.reading.tables.table import Table, find_column
from reportgen.settings import Settings, toml_value
from reportgen.settings.declare import ColumnName


def listed(setting: ColumnName | Sequence[ColumnName] | None) -> Sequence[ColumnName]:
    return [setting] if isinstance(setting, str | int) else setting or []


def named_columns(table: Table, setting: ColumnName | Sequence[ColumnName] | None) -> list[int]:
    """The columns that a setting names, of those that this table has."""
    return [column for each in listed(setting) if (column := table.find(each)) is not None]


def names_found(table: Table, *settings: ColumnName | Sequence[ColumnName] | None) -> set[ColumnName]:
    return {each for setting in settings for each in listed(setting) if table.find(each) is not None}


def column_for(
    table: Table, setting: ColumnName | Sequence[ColumnName] | None, *tiers: Collection[str]
) -> int | None:
    """The column that a setting names, or else one with a usual heading."""
    return next(iter(named_columns(table, setting)), headings.first_of(table.keys, *tiers))


def ask_which(table: Table, setting: str, what: str, columns: Sequence[int]) -> Problem:
    lines = "".join(
        f"\n  {setting} = {toml_value(table.name(each))}   # such as "
        f"{toml_value(shorten(table.columns[each][0], 30))}"
        for each in columns[:20]
    )
    if what == "predictions":
        lines += f"\n  {setting} = {toml_value(list(map(table.name, columns)))}   # each is a system"
    return Problem(
        f"{table.file}: cannot tell which column holds the {what}. Put one of these lines in "
        f"reportgen.toml:{lines}"
    )


def score_column(table: Table, settings: Settings, free: Sequence[int]) -> int | None:
    """The one column of per-item scores."""
    keys = table.keys
    proposed = [find_column(table, "score", each) for each in listed(settings.score)]
    proposed = proposed or [column for column in free if keys[column] in headings.SCORE]
    if not proposed:
        numeric = [c for c in free if keys[c] and scores.item_score(table.columns[c][0]) is not None]
        proposed = numeric if settings.metric == "mean" or len(free) == 1 else []
    if len(proposed) > 1:
        raise ask_which(table, "score", "scores", proposed)
    return proposed[0] if proposed else None


def _are_right(table: Table, column: int, join: Join, gold: Gold) -> dict[int, bool]:
    """For each of the file's rows that has a gold label, whether the column gives that label."""
    theirs = gold.vocabulary.keys(table.columns[column])
    return {
        row: theirs[row] == ours for row, ours in zip(join.rows.tolist(), gold.labels, strict=True) if ours
    }


def _label_column(table: Table, free: list[int], join: Join, gold: Gold, has_scores: bool) -> list[int]:
    """Headings propose columns, in tiers, and their cells must bear them out. It gives one column or none."""
    keys, cells = table.keys, table.columns
    fitting = {column for column in free if gold.vocabulary.holds_labels(cells[column], 0.1)}
    whole = [column for column in free if not scores.are_fractions(cells[column]) or column in fitting]
    if headed := [
        column for column in (whole if has_scores else free) if headings.is_prediction(keys[column])
    ]:
        return _only(table, [column for column in headed if column in fitting] or headed)
    unmarked = [column for column in whole if keys[column] not in headings.SCORE]
    # A copy of the gold labels would score 100%, so it is the answer only if nothing else could be.
    possible = [column for column in unmarked if not all(_are_right(table, column, join, gold).values())]
    proposed = [column for column in unmarked if keys[column] in headings.OUTPUT and column in fitting]
    answers = [column for column in possible if keys[column] in headings.ANSWER]
    if proposed or has_scores:
        return _only(table, proposed or [column for column in answers if column in fitting])
    # What holds labels may be gold labels that do not line up, so answers in another coding rival it.
    proposed = [
        c for c in possible if c in fitting or keys[c] in headings.OUTPUT or may_be_recoded(table, c, gold)
    ]
    if possible or not unmarked:
        return _only(table, proposed or answers or possible)
    if any(keys[column] in headings.CORRECT for column in free):
        return []
    explained = {"", *gold.columns, *headings.DESCRIPTIVE, *names.TEXT[0]}
    if (
        any(key not in explained and c not in (unmarked[0], join.column) for c, key in enumerate(keys))
        or unmarked[1:]
    ):
        name = table.name(unmarked[0])
        raise Problem(
            f'{table.file}: its column "{name}" equals the gold labels on every item. If it is a copy of '
            'them, head the answers "prediction", or a probability "prob_" and then its class. If not, put '
            f"this line in reportgen.toml:\n  answer = {toml_value(name)}"
        )
    return unmarked


def _only(table: Table, proposed: list[int]) -> list[int]:
    if len(proposed) > 1:
        raise ask_which(table, "answer", "predictions", proposed)
    return proposed


def _check_marks(table: Table, column: int, join: Join, gold: Gold) -> None:
    """A file that marks its own answers right or wrong shows whether a join by order is its own."""
    mark = headings.first_of(table.keys, headings.CORRECT)
    if mark is None or join.column is not None:
        return
    marks, said = table.columns[mark], table.columns[column]
    labels = set(gold.labels).intersection(keys := gold.vocabulary.keys(said))
    right = _are_right(table, column, join, gold)
    unlike = [r for r in right if keys[r] in labels and scores.item_score(marks[r]) == (not right[r])]
    if len(unlike) > len(right) / 10 and not gold.settings.label_map:
        raise Problem(
            f'{table.file}, line {table.lines[min(unlike)]}: its column "{table.name(mark)}" disagrees with '
            f"the gold labels in {len(unlike):,} of {len(right):,} rows, so these may be in another order. "
            "Give both tables an id column, or remove that column."
        )


def read_runs(table: Table, system: str, gold: Gold) -> tuple[list[Run], str]:
    """The runs in a table that has one row for each item, and how it was read, for the audit."""
    keys, chosen = table.keys, named_columns(table, gold.settings.answer)
    marks, fold = named_columns(table, gold.settings.score), headings.first_of(keys, headings.FOLD)
    witnesses = witnesses_in(table, gold, chosen)
    known = {*chosen, *marks, fold, *(w.column for w in witnesses if w.repeats is not Repeats.VALUES)}
    free = [column for column, cells in enumerate(table.columns) if column not in known and any(cells)]
    naming = [c for c in free if not headings.is_prediction(keys[c]) and len(keys) > 1]
    join = find_join(
        table, gold, [c for c in naming if not scores.are_fractions(table.columns[c])], witnesses
    )
    folds = None if fold is None else long.tidied(table.columns[fold])[0]
    is_in_turn = folds is not None and folds.any() and (folds[1:] >= folds[:-1]).all()
    if is_in_turn and join.column is None and not witnesses:
        raise Problem(
            f"{table.file}: its rows stand fold by fold or shard by shard, which need not be the order of "
            f"the {gold.name} split. Give both tables an id column."
        )
    taken = {join.column, *(each.column for each in witnesses)}
    free = [
        c
        for c in free
        if c not in taken and keys[c] not in headings.DESCRIPTIVE and not headings.is_gold(keys[c])
    ]
    if table.header and not keys[0] and len(free) > 1:
        free = [column for column in free if column]  # a data frame's index

    if not marks and not gold.has_labels and (mark := score_column(table, gold.settings, free)) is not None:
        marks = [mark]
    families = [] if marks or len(chosen) > 1 else scores.families(table, free, gold.vocabulary)
    if len({scores.owner(family.name) for family in families}) > 1:
        raise Problem(
            f"{table.file}: it has scores headed {quoted(family.name for family in families)}. Keep one "
            "system's scores in each file."
        )
    free = [column for column in free if not any(column in each.columns for each in families)]
    if not chosen and not marks:
        chosen = _label_column(table, free, join, gold, bool(families))
    if not (chosen or marks or families):
        # Beside gold labels, "score" is more often a confidence than a mark.
        marks = [column for column in free if keys[column] in headings.CORRECT][:1]
        chosen = free if len(free) == 1 else []
    if not (chosen or marks or families):
        raise Problem(
            f"{table.file}: no column holds predictions. It has {quoted(map(table.name, range(len(keys))))}. "
            'Head one column "prediction", or head each score column with its class.'
        )
    columns, runs = marks or chosen, []
    for column in columns:
        name = system if len(columns) == 1 else str(table.name(column))
        if marks:
            runs.append(Run.scored(name, gold.split, table.file, scores.numbers_in(table, column, True)))
        else:
            runs.append(Run.of(name, gold.split, table.file, table.columns[column]))
    if len(chosen) == 1 and not marks:
        _check_marks(table, chosen[0], join, gold)
    parts = [f"column {quoted(map(table.name, columns))}"] if columns else []
    if families:
        family = min(families, key=lambda each: "prob" not in each.name.lower())
        runs = [family.added_to(runs[0] if runs else Run.blank(system, gold.split, table.file, len(table)))]
        parts.append(f"the class scores in {quoted(map(table.name, family.columns), 4)}")
    how = f"{' and '.join(parts)}, joined by {join.describe(table)}"
    return [replace(run, folds=folds).select(join.rows) for run in runs], how
