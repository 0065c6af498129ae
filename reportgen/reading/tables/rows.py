"""The rows of a study that is kept in tables."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.documents import NO_SPLIT, SPLITS, TRAIN
from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.documents.formats import strip_stray_markup
from reportgen.reading.files import stem
from reportgen.reading.predictions.answers import Answers
from reportgen.reading.predictions.found import Found
from reportgen.reading.predictions.gathering import gather
from reportgen.reading.predictions.headings import NO_LABEL
from reportgen.reading.predictions.in_tables import add_unnamed, find_answers
from reportgen.reading.rows import Rows
from reportgen.reading.tables.cells import Blank
from reportgen.reading.tables.columns import Chooser, Roles, needs_label
from reportgen.reading.tables.table import Table
from reportgen.settings import Settings
from reportgen.support.arrays import Array, encode

_UNKNOWN_SPLIT = -2
_LABEL_NAMES = set().union(*names.LABEL)
_TOTAL = re.compile(r"(grand |sub)?totale?s?|sum|summe|gesamt|insgesamt|somme|合计|总计|итого")
_COUNTED = re.compile(r"\D+?(\d+)")
_SHARD = re.compile(r"(?<![a-z])(part|shard|chunk|batch|page|file|data|export|of)(?![a-z])")


class _Part(Struct, frozen=True):
    found: Found
    roles: Roles
    own_name: str
    labels: Sequence[str] | None
    texts: Sequence[str] | None
    splits: Array

    @property
    def table(self) -> Table:
        return self.found.table

    @property
    def answers(self) -> set[int]:
        return set(chain.from_iterable(self.found.roles.values()))


def split_of_path(path: str) -> int:
    *folders, name = path.split("/")
    found = split_in_name[1] if (split_in_name := names.split_in_name(stem(name))) else NO_SPLIT
    return next(
        (names.SPLIT_NAMES[each.lower()] for each in folders if each.lower() in names.SPLIT_NAMES), found
    )


def _texts(table: Table, roles: Roles) -> list[str] | None:
    if not roles.text:
        return None
    columns = [table.columns[column] for column in roles.text]
    joined = columns[0] if len(columns) == 1 else map("\n".join, zip(*columns, strict=True))
    return list(map(strip_stray_markup, joined))


def _are_shards(table: Table, files: Sequence[str]) -> bool:
    """Named so, or counted off and holding nothing but a text and one more column, with no header."""
    numbers = sorted(int(found[1]) for each in files if (found := _COUNTED.fullmatch(stem(each))))
    are_counted = numbers in (list(range(len(files))), list(range(1, len(files) + 1)))
    is_bare = not table.header and len(table.columns) == 2
    return bool(_SHARD.search(stem(table.file).lower())) or (are_counted and is_bare)


def _unnamed_label(chooser: Chooser, files: Sequence[str]) -> int | None:
    """The column of labels where no heading says so, or None if the tables' names are the labels."""
    others, people = chooser.likely_labels()
    table, is_numbered = chooser.table, names.are_numbered(files)
    is_shard = is_numbered and bool(others) and _are_shards(table, files)
    if len(files) > 1 and not is_shard and not (is_numbered and chooser.named((names.LABEL_RIVALS,))):
        if rivals := others or (people if is_numbered else []):
            lines = f'{chooser.lines("label", rivals)}\n  label = "{names.FILE}"'
            raise chooser.ask("the label could be a column, or the table's own name", lines)
        if chooser.roles.text:
            return None
    if (label := chooser.only("label", others or people)) is not None:
        return label
    if lines := chooser.dated_lines():
        raise chooser.ask("no label column, only dates or counters", lines)
    other = (
        "If each table is a group, add an empty reportgen.toml beside them."
        if split_of_path(table.file) == NO_SPLIT
        else "If it has no labels, move it away."
    )
    raise Problem(
        f"{table.file}: no label column: it reads as {len(table.columns)} {table.form} column(s), and none "
        "repeats its values as labels do. Name it in reportgen.toml, by name or by number from 1: "
        f'label = "COLUMN". {other}'
    )


def _part(table: Table, split: int, settings: Settings, files: Sequence[str], in_train: set[str]) -> _Part:
    found = find_answers(table, settings, split)
    table = found.table
    chooser = Chooser(table, settings, list(chain.from_iterable(found.roles.values())))
    roles = chooser.choose_all_but_groups(found.label)
    if roles.label is None and settings.label is None and split != NO_SPLIT:
        # A test set's labels may be hidden. Its rows then have none, whatever else it holds.
        roles.label = next((c for c, key in enumerate(table.keys) if key in in_train & _LABEL_NAMES), None)
        if roles.label is not None and any(map(str.strip, table.columns[roles.label])):
            roles.label = None
    if roles.label is None and needs_label(settings):
        roles.label = _unnamed_label(chooser, files if split == NO_SPLIT else [table.file])
    if settings.unit is None:
        roles.unit = chooser.unit()
    found = add_unnamed(found, settings, roles.label, chooser.free(), bool(roles.text), in_train)

    own_name = table.file.partition("/")[0] if "/" in table.file and split == NO_SPLIT else stem(table.file)
    labels = None if roles.label is None else table.columns[roles.label]
    if labels is None and (settings.label == names.FILE or needs_label(settings)):
        labels = [own_name] * len(table)
    splits = np.full(len(table), split, np.int8)
    if roles.split is not None:
        codes, values = encode(table.columns[roles.split])
        known = [names.SPLIT_NAMES.get(names.label_key(value), _UNKNOWN_SPLIT) for value in values]
        splits = np.array(known, np.int8)[codes]
    return _Part(found, roles, own_name, labels, _texts(table, roles), splits)


def _faults(part: _Part, settings: Settings) -> dict[int, str]:
    def rows(mask: Array, reason: str) -> dict[int, str]:
        return dict.fromkeys(np.flatnonzero(mask).tolist(), reason)

    faults = rows(part.splits == _UNKNOWN_SPLIT, "its split is not train, dev or test")
    needed = part.roles.text
    if part.texts and not part.texts[-1].strip():
        last = [names.column_key(cells[-1]).replace("_", " ") for cells in part.table.columns]
        if any(
            _TOTAL.fullmatch(key) and cells.count(cells[-1]) == 1
            for key, cells in zip(last, part.table.columns, strict=True)
        ):
            faults[len(part.table) - 1] = "a total under the table"
    if part.labels is not None:
        codes, labels = encode(part.labels)
        if part.texts is not None:
            # A footer such as "Total" fills the label column and nothing else.
            has_text = np.fromiter(map(bool, map(str.strip, part.texts)), bool, len(codes))
            groups = encode(list(map(names.label_key, labels)))[0][codes]
            faults |= rows(
                (np.bincount(groups, has_text) == 0)[groups], "no text, and a label that no text has"
            )
        if not settings.comparisons:  # which may have a use for a row with no label here
            faults |= rows(np.array([not names.tidy(label) for label in labels])[codes], "no label")
            needed = [*needed, *part.roles.by_role().get("label", [])]
    for column in needed:
        cells, role = part.table.columns[column], "label" if column == part.roles.label else "text"
        if Blank in set(map(type, cells)):
            faults |= {n: f"its {role} is {c.mark}" for n, c in enumerate(cells) if isinstance(c, Blank)}
    return faults | part.table.faults


def _audit(part: _Part, faults: dict[int, str], audit: Audit) -> None:
    table = part.table
    if len(table.faults) > max(2, len(table) // 4):
        first = min(table.faults)
        raise Problem(
            f"{table.file}, line {table.lines[first]}: {table.faults[first]}. {len(table.faults):,} of "
            f"{len(table):,} rows are like this; save the table again with quoting."
        )
    left_out = table.other_rows + [LeftOut(table.file, table.lines[row], why) for row, why in faults.items()]
    audit.left_out += sorted(left_out, key=lambda each: each.line or 0)
    taken = part.roles.taken() | part.answers
    rest = [c for c, cells in enumerate(table.columns) if c not in taken and any(map(str.strip, cells))]
    chosen = part.roles.by_role() | part.found.roles | ({"variables": rest} if rest else {})
    roles = {role: [table.name(column) for column in each] for role, each in chosen.items()}
    if roles.get("label") == [NO_LABEL]:
        del roles["label"]
    audit.tables.append(table.audit(roles, len(faults)))


def _check_one_table_per_split(files: list[str]) -> None:
    for split, name in enumerate(SPLITS):
        own = [each for each in files if split_of_path(each) == split and "/" not in each]
        if own and not names.are_numbered(own):
            raise Problem(
                f"{own[1]}: {quoted(own)} are all named as the {name} split. Keep one here: put predictions "
                f"in predictions/{name}/, and another test set in a study of its own."
            )


def _check_parts(parts: list[_Part]) -> None:
    """Tables that make one study must agree on what they are."""
    for what, has in (
        ("a split", [bool((part.splits != NO_SPLIT).any()) for part in parts]),
        ("a text column", [part.texts is not None for part in parts]),
        ("a label column", [part.roles.label is not None for part in parts]),
    ):
        if any(has) and not all(has):
            raise Problem(
                f"{parts[has.index(False)].table.file}: {parts[has.index(True)].table.file} has {what} and "
                "this table has none. Make them alike, or move one to a folder of its own."
            )


def _check_labels(parts: list[_Part]) -> None:
    """Where one table lacks the others' label, a column that they have too does not stand in for it."""
    keys = [
        (p.table, p.table.keys[p.roles.label]) for p in parts if p.roles.label is not None and p.table.header
    ]
    for table, own in keys:
        for other, theirs in keys if own not in _LABEL_NAMES else ():
            if own != theirs and own in other.keys:
                heading = quoted([other.name(other.keys.index(theirs))])
                raise Problem(
                    f"{table.file}: it has no labels under {heading}, as {other.file} has. Give it that "
                    "column or, if it has no labels, move it away."
                )


def _joined(parts: list[_Part], pieces: Iterable[Sequence[str] | None]) -> Sequence[str]:
    """One column over all the tables, blank where a table lacks it."""
    filled = [piece or [""] * len(part.table) for part, piece in zip(parts, pieces, strict=True)]
    return filled[0] if len(filled) == 1 else list(chain.from_iterable(filled))


def _columns(parts: list[_Part]) -> dict[str, Sequence[str]]:
    """Columns with one role, or with headings that differ only in case, are one: the last table names it."""
    name_of: dict[str, str] = {}
    tables: list[dict[str, Sequence[str]]] = []
    for part in reversed(parts):
        role_of = {each[0]: role for role, each in part.roles.by_role().items()}
        own: dict[str, Sequence[str]] = {}
        for column, cells in enumerate(part.table.columns):
            name = str(part.table.name(column))
            name = name_of.setdefault(f"{role_of[column]}:" if column in role_of else name.casefold(), name)
            own[str(part.table.name(column)) if name in own else name] = cells
        tables.append(own)
    every = dict.fromkeys(chain.from_iterable(tables))
    return {name: _joined(parts, (own.get(name) for own in reversed(tables))) for name in every}


def _rows(parts: list[_Part], usable: Array) -> Rows:
    last, columns = parts[-1], _columns(parts)

    def name_of(role: str) -> str | None:
        named = (str(p.table.name(each[0])) for p in reversed(parts) if (each := p.roles.by_role().get(role)))
        return next(named, None)

    hidden = {str(p.table.name(c)) for p in parts for c in (*p.roles.text, *p.answers) if c != p.roles.label}
    label_name, id_name, unit_name = name_of("label"), name_of("id"), name_of("unit")
    cells = {name: each for name, each in columns.items() if name not in hidden - {label_name, unit_name}}
    labels = columns[label_name] if label_name else _joined(parts, (part.labels for part in parts))
    splits = np.concatenate([part.splits for part in parts])
    if last.labels is not None and label_name is None:
        cells[label_name := names.FILE] = labels
    elif len(parts) > 1 and splits[0] == NO_SPLIT:
        cells.setdefault(names.FILE, _joined(parts, ([part.own_name] * len(part.table) for part in parts)))
    return Rows(
        labels=labels,
        has_labels=last.labels is not None,
        splits=splits,
        usable=usable,
        files=[part.table.file for part in parts],
        file_of=np.repeat(np.arange(len(parts)), [len(part.table) for part in parts]),
        lines=np.concatenate([part.table.lines for part in parts]),
        texts=None if last.texts is None else _joined(parts, (part.texts for part in parts)),
        ids=columns[id_name] if id_name else None,
        id_name=id_name if id_name and not id_name.isdecimal() else "id",
        columns=columns,
        cells=cells,
        label_name=label_name,
        class_names=last.table.class_names.get(label_name or "", []),
        unit_name=unit_name,
        # With no header, only a column of people's names is taken for the unit unasked.
        unit_kind="author" if not unit_name or unit_name.isdecimal() else unit_name,
    )


def table_rows(tables: Sequence[Table], settings: Settings, audit: Audit) -> tuple[Rows, Answers]:
    split_of = {each.file: NO_SPLIT if settings.split == "" else split_of_path(each.file) for each in tables}
    files = [each.file for each in tables]
    if settings.split != "":
        _check_one_table_per_split(files)
    parts: list[_Part] = []
    in_train: set[str] = set()
    for table in sorted(tables, key=lambda each: split_of[each.file]):
        parts.append(_part(table, split_of[table.file], settings, files, in_train))
        if split_of[table.file] == TRAIN and table.header:
            in_train.update(table.keys)
    _check_parts(parts)
    _check_labels(parts)
    usable = []
    for part in parts:
        faults = _faults(part, settings)
        _audit(part, faults, audit)
        usable.append(np.ones(len(part.table), bool))
        usable[-1][list(faults)] = False
    rows = _rows(parts, np.concatenate(usable))
    present = [name for split, name in enumerate(SPLITS) if (rows.splits == split).any()]
    audit.layout = ("one table" if len(parts) == 1 else f"{len(parts)} tables") + (
        f" ({', '.join(present)})" if present else ""
    )
    if settings.unit is not None and rows.unit_kind == "author" and rows.unit_name != "author":
        rows = replace(rows, unit_kind="unit")
    return rows, gather([(part.found, part.splits) for part in parts])
