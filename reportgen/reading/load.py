"""Read one planned study: its settings, its rows, its predictions and its word lists."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.documents import NO_SPLIT
from reportgen.model.study import Study
from reportgen.problems import Problem
from reportgen.reading import names
from reportgen.reading.aliases import with_aliases
from reportgen.reading.contents import (
    NOTES_FILE,
    is_document,
    is_like_settings,
    is_own_file,
    is_side_table,
    is_table,
)
from reportgen.reading.documents.rows import Ungrouped, document_rows
from reportgen.reading.files import read_text, stem, suffix
from reportgen.reading.layout import Plan
from reportgen.reading.lexicons.load import read_lexicon
from reportgen.reading.names import SPLIT_NAMES
from reportgen.reading.predictions.answers import Answers
from reportgen.reading.predictions.attach import attach
from reportgen.reading.predictions.files import add_files
from reportgen.reading.predictions.studies import evaluation_rows
from reportgen.reading.rows import Rows, assemble
from reportgen.reading.tables.rows import split_of_path, table_rows
from reportgen.reading.tables.table import Table, find_column, read_table
from reportgen.reading.variables.comparisons import lay_out
from reportgen.reading.variables.file_names import add_name_fields
from reportgen.reading.variables.sides import Known, SideTable
from reportgen.reading.word_lists import read_reference, read_stop_words
from reportgen.settings import Settings, parse_settings, toml_value
from reportgen.support.workers import Workers


class NotFetched(Problem):
    """The study lists files to download that are not there yet."""


def data_folder(plan: Plan) -> str:
    return os.path.join(plan.root, plan.folder.path)


def study_folder(plan: Plan) -> str:
    """Where its settings are, and the files that they name."""
    return plan.home or data_folder(plan)


def _own_file(plan: Plan, name: str) -> str:
    return next((each for each in plan.folder.files if each.lower() == name), name)


def read_settings(plan: Plan, flags: Mapping[str, Any]) -> Settings:
    root, name = study_folder(plan), _own_file(plan, plan.settings_file)
    for path in filter(is_like_settings, plan.folder.all_files()):
        if path != plan.folder.path + name:
            raise Problem(
                f"{path}: no study would use these settings: {plan.name} reads only {name}, at its top. "
                "Rename or move the file, or delete it."
            )
    exists = name in plan.folder.files or os.path.exists(os.path.join(root, name))
    return parse_settings(read_text(root, name, {}) if exists else "", name, flags)


def _data_files(root: str, files: list[str]) -> tuple[list[str], bool]:
    """The files that hold the study's items, and whether they are tables."""

    def is_split_table(name: str) -> bool:
        if name.lower().endswith(".txt") and "/" not in name and stem(name).lower() in SPLIT_NAMES:
            lines = read_text(root, name, {}).strip().split("\n", 20)[:20]
            return any(all(mark in line for line in lines) for mark in "\t;")
        return is_table(name) and split_of_path(name) != NO_SPLIT

    documents = list(filter(is_document, files))
    tables = sorted(filter(is_table, set(files).difference(documents)))
    splits = list(filter(is_split_table, tables + (documents if len(documents) < 13 else [])))
    if splits and (len(splits) > 1 or len(tables) == 1) and len(documents) - len(splits) < 10:
        return splits, True
    return (tables, True) if tables and len(documents) < 2 else (documents, False)


def _side_table(plan: Plan, files: list[str], settings: Settings, audit: Audit) -> SideTable | None:
    name = settings.metadata
    if name is None:
        found = [each for each in files if is_side_table(each)]
        has_data = any(is_table(each) or is_document(each) for each in files if each not in found)
        if len(found) > 1 and has_data:
            lines = "".join(f"\n  metadata = {toml_value(each)}" for each in [*found[:10], ""])
            raise Problem(
                f"{found[0]}: {len(found):,} tables are named as metadata. Put one of these lines in "
                f"reportgen.toml:{lines}"
            )
        name = found[0] if found and has_data else None
    if not name:
        return None
    # It may lie outside the study, and then only its name may reach the audit or a message.
    name = os.path.normpath(name).replace(os.sep, "/")
    outside = os.path.split(os.path.join(study_folder(plan), name))
    folder, name = (data_folder(plan), name) if name in files else outside
    try:
        table = read_table(folder, name, audit, encoding=settings.encoding)
    except Problem:
        if settings.metadata or suffix(name) != "json":
            raise
        return None  # metadata.json often describes the data set, not its documents
    is_data = not any(map(is_document, files)) and not names.TEXT[0].isdisjoint(table.keys)
    return None if is_data and not settings.metadata else SideTable(table, is_named=bool(settings.metadata))


def _read_tables(
    root: str, files: list[str], side: SideTable | None, settings: Settings, audit: Audit
) -> list[Table]:
    """Each table, with the variables from its name and from the side table as further columns."""
    tables = [read_table(root, f, audit, settings.header, settings.sheet, settings.encoding) for f in files]
    if not (side or settings.filename):
        return tables
    known = Known()
    if settings.filename:
        add_name_fields(known, settings.filename, [each.file for each in tables for _ in each.lines], audit)
    if side:
        common = set.intersection(*(set(each.header or ()) for each in tables))
        shared = {
            name: [cell for each in tables for cell in each.columns[find_column(each, "metadata", name)]]
            for name in sorted(common - {""})
        }
        side.add_to(known, None, shared | known.cells, audit)
    return known.added_to(tables)


def _rows(
    plan: Plan, files: list[str], settings: Settings, audit: Audit, workers: Workers
) -> tuple[Rows, Answers]:
    root = data_folder(plan)
    if evaluation := evaluation_rows(root, files, settings, audit):
        rows, answers, used = evaluation
        files, kind = sorted(set(files) - set(used)), "labels and answers"
    predictions = [name for name in files if name[:12].lower() == "predictions/"]
    files = [name for name in files if name[:12].lower() != "predictions/"]
    if not evaluation:
        side = _side_table(plan, files, settings, audit)
        files = [name for name in files if not side or name != side.table.file]
        used, are_tables = _data_files(root, files)
        kind = "tables" if are_tables else "documents"
    for name in sorted(set(files) - set(used)):
        why = f"the study is read from its {kind}, and this is not one of them"
        readable = is_table(name) or is_document(name)
        audit.left_out.append(LeftOut(name, None, why if readable else "not a format that reportgen reads"))
    if not used:
        raise Problem(
            f"{plan.name}: no texts or tables in a format that reportgen reads. Add some, or move the "
            "folder away."
        )
    if kind == "tables":
        rows, answers = table_rows(_read_tables(root, used, side, settings, audit), settings, audit)
    elif kind == "documents":
        try:
            rows, answers = document_rows(plan.name, root, used, side, settings, audit, workers), Answers()
        except Ungrouped as problem:
            lines = "".join(
                f"\n  metadata = {toml_value(name)}" for name in list(filter(is_table, files))[:5]
            )
            raise Problem(f"{problem}{lines}") from None
    # Where the gold table names its class numbers, systems may answer with those numbers.
    numbered = {str(number): name for number, name in enumerate(rows.class_names)}
    answers = replace(answers, class_names=numbered | answers.class_names)
    return rows, add_files(answers, root, predictions, rows, settings, audit)


def load_study(plan: Plan, flags: Mapping[str, Any], workers: Workers) -> Study:
    """Read a study. `Study.pages` then lists its comparisons."""
    root, skip = study_folder(plan), len(plan.folder.path)
    settings = read_settings(plan, flags)
    if missing := [name for name in settings.files if not os.path.exists(os.path.join(root, name))]:
        raise NotFetched(f"{len(missing)} of its files are not downloaded yet")
    audit = Audit()
    for folder in plan.folder.walk():
        audit.ignored += [(folder.path + name)[skip:] for name in folder.paperwork]
        audit.left_out += [replace(each, file=each.file[skip:]) for each in folder.unreadable]
    lists = (settings.reference, settings.stop_words_file, settings.categories)
    not_data = {os.path.normpath(each).replace(os.sep, "/") for each in lists if isinstance(each, str)}
    files = [
        name
        for path in plan.folder.all_files()
        if (name := path[skip:]) not in not_data and not is_own_file(name)
    ]
    rows, answers = _rows(plan, files, settings, audit, workers)
    if plan.is_numbered and settings.label is None and names.is_personal(rows.label_name or ""):
        raise Problem(
            f"{rows.files[0]}: the groups could be its people, or the numbered tables beside it. For the "
            f'tables, put label = "{names.FILE}" in a reportgen.toml beside them. For the people, put '
            f"label = {toml_value(rows.label_name)} in {plan.settings_file}."
        )
    notes = _own_file(plan, NOTES_FILE)
    study = replace(
        attach(assemble(plan.name, settings, rows, audit), rows, answers),
        notes=read_text(data_folder(plan), notes, {}) if notes in plan.folder.files else "",
        stop_words=read_stop_words(root, settings.stop_words, audit, settings.encoding),
        reference=read_reference(root, settings.reference, audit, settings.encoding)
        if settings.reference
        else None,
        lexicon=read_lexicon(root, settings.categories, audit, settings.encoding),
    )
    study = with_aliases(lay_out(study, rows), rows)
    for each in study.pages():
        _check_comparable(each)
    return study


def _check_comparable(study: Study) -> None:
    design = study.design
    if study.systems or study.coders:
        return
    if study.documents.texts is None:
        raise Problem(
            f"{study.documents.files[0]}: no text column and no predictions, so there is nothing to compare. "
            'Name the column in reportgen.toml: text = "COLUMN". If the table describes texts beside it, set '
            f"metadata = {toml_value(study.documents.files[0])} in a reportgen.toml there."
        )
    if len(design.labels) > 1 or study.settings.reference or design.time:
        return
    if not design.has_labels:
        raise Problem(f"{study.name}: no label and no time, so there is nothing to compare. Set one of them.")
    lost = f" Left out: {study.audit.left_out[0]}" if study.audit.left_out else ""
    remedy = "Keep a second group with where and exclude" if design.filters else "Add a second group"
    raise Problem(
        f'{study.name}: all of it is in one group, "{design.labels[0]}". {remedy}, or give a frequency '
        f"list to compare with (the reference setting).{lost}"
    )
