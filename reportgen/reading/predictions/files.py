"""The files under predictions/: whose answers each holds, and for which split."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.documents import DEV, SPLITS, TEST, TRAIN
from reportgen.problems import Problem, printable, quoted
from reportgen.reading import names
from reportgen.reading.files import stem, suffix
from reportgen.reading.predictions import headings, long
from reportgen.reading.predictions.answers import Answers, Run
from reportgen.reading.predictions.columns import names_found, read_runs
from reportgen.reading.predictions.forms import LINE_FORMATS, LIST, read_answers
from reportgen.reading.predictions.gold import Gold, natural
from reportgen.reading.rows import Rows
from reportgen.reading.tables import grids
from reportgen.reading.tables.table import Table
from reportgen.settings import Settings

_RUN_RECORD = re.compile(r"(^|_)(config|metrics|args|hparams|log|state)$", re.I)
_FOLD = re.compile(r"[-_. ]?(?<![a-z])fold[-_ ]?(\d+)", re.I)
_SHARD = re.compile(
    r"[-_. ]?(?<![a-z])(?:(?:shard|part|chunk|rank)[-_ ]?\d+(?:[-_]?of[-_]?\d+)?|\d+-of-\d+)", re.I
)


class Place(Struct, frozen=True):
    """What a file's path says."""

    split: int | None
    system: str
    run: str
    is_sharded: bool = False


def _without_split(path: list[str]) -> tuple[list[str], int | None]:
    """Take the split out of test/bert.txt, bert/test/1.txt or bert/test.txt."""
    for place, part in enumerate(path):
        name = stem(part) if place == len(path) - 1 else part
        if name.lower() in names.SPLIT_NAMES and len(path) > 1:
            rest = path[:place] + path[place + 1 :]
            return rest if place < len(path) - 1 else [*rest, part], names.SPLIT_NAMES[name.lower()]
    found = names.split_in_name(stem(path[-1]))
    return path, found[1] if found else None


def places_of(files: Sequence[str], audit: Audit) -> dict[str, Place]:
    """The files that hold answers. The others are named in the audit."""
    places: dict[str, Place] = {}
    owners: dict[tuple[int | None, str], str] = {}
    for file in sorted(files, key=natural):
        path, split = _without_split(file.split("/")[1:])
        if split == TRAIN:
            audit.left_out.append(LeftOut(file, None, "the training split is not evaluated"))
        elif suffix(file) not in (*LINE_FORMATS, *grids.READERS) or _RUN_RECORD.search(stem(file)):
            audit.left_out.append(LeftOut(file, None, "not a file of predictions"))
        else:
            system = path[0] if len(path) > 1 else stem(file)
            if owners.setdefault((split, system), path[0]) != path[0]:
                system = path[0]  # cnn.txt beside cnn.csv is another system, not another run
            places[file] = Place(split, system, "/".join([*path[1:-1], stem(file)]) if len(path) > 1 else "")
    return places


def _pooled(tables: Sequence[Table]) -> Table:
    """The files of one run's folds or shards, as one table whose column of folds numbers them."""
    first = tables[0]
    if unlike := [each for each in tables if each.keys != first.keys]:
        raise Problem(f"{unlike[0].file}: its columns differ from those of {first.file}. Make them alike.")
    columns = [list(chain.from_iterable(each)) for each in zip(*(t.columns for t in tables), strict=True)]
    folds = [str(fold) for fold, table in enumerate(tables) for _ in table.lines]
    header = [*(first.header or [""] * len(columns)), "fold"]
    lines = [line for table in tables for line in table.lines]
    return Table(f"{first.file} and its other parts", first.form, header, [*columns, folds], lines)


def _tables(root: str, places: dict[str, Place], gold: Gold, audit: Audit) -> Iterator[tuple[Place, Table]]:
    """One table for each file, or for each set of files that divide the items into folds or shards."""
    sets: dict[Place, list[str]] = {}
    for file, place in places.items():
        system, run = (_SHARD.sub("", _FOLD.sub("", each)) for each in (place.system, place.run))
        sets.setdefault(Place(place.split, system or "system", run, not _FOLD.search(file)), []).append(file)
    for pooled, files in sets.items():
        tables = [read_answers(root, file, gold, audit) for file in files]
        # Models from each fold that all answer the whole test set are runs.
        if len(tables) > 1 and all(len(table) < len(gold) for table in tables):
            yield pooled, _pooled(tables)
        else:
            yield from zip(map(places.__getitem__, files), tables, strict=True)


def _runs(place: Place, table: Table, gold: Gold) -> Iterator[tuple[Run, str]]:
    """Each run in a table, and how it was read."""
    system = next(iter(long.varying(table, headings.SYSTEM)), None)
    runs = long.varying(table, headings.RUN) if len(table) != len(gold) else []
    grouped = long.by_run(table, system, runs) if system is not None or runs else {("", ""): []}
    for (name, run), rows in grouped.items():
        part = table
        if rows:
            whose = long.who(name or place.system, run).rstrip(",")
            part = replace(long.rows_of(table, rows), file=f"{table.file}, {whose}")
        found, how = read_runs(part, name or place.system, gold)
        for each in found:
            how = "lines in order" if table.form == LIST and not each.classes else how
            folds = None if place.is_sharded and headings.FOLD.isdisjoint(table.keys[:-1]) else each.folds
            yield replace(each, name=" ".join(filter(None, (place.run, run))), folds=folds), how


def _split_of(file: str, place: Place, evaluated: Sequence[int]) -> int:
    split = evaluated[0] if place.split is None and len(evaluated) == 1 else place.split
    if split is None or split not in evaluated:
        there = " or ".join(f"predictions/{SPLITS[each]}/" for each in evaluated)
        remedy = f"Move it to {there}." if there else "Add a test table."
        raise Problem(f"{file}: no split matches its folder. {remedy}")
    return split


def add_files(
    answers: Answers, root: str, files: list[str], rows: Rows, settings: Settings, audit: Audit
) -> Answers:
    """The answers, with those in the files under predictions/."""
    if not files:
        return answers
    golds = {split: Gold(rows, split, settings, answers.class_names) for split in (DEV, TEST)}
    places = places_of(files, audit)
    splits = {file: _split_of(file, p, [s for s in golds if len(golds[s])]) for file, p in places.items()}
    runs: list[Run] = []
    readings: dict[str, dict[str, None]] = {}
    named = set(answers.named)
    for split, gold in golds.items():
        own = {file: place for file, place in places.items() if splits[file] == split}
        for place, table in _tables(root, own, gold, audit):
            named |= names_found(table, settings.answer, settings.score)
            for run, how in _runs(place, table, gold):
                runs.append(run)
                readings.setdefault(how, {})[run.system] = None
    remarks = [printable(f"Answers of {quoted(systems, 50)}: {how}.") for how, systems in readings.items()]
    taken = {(run.split, run.system) for run in runs}
    columns = [
        replace(run, system=f"{run.system} (column)") if (run.split, run.system) in taken else run
        for run in answers.runs
    ]
    return replace(answers, runs=columns + runs, named=named, remarks=answers.remarks + remarks)
