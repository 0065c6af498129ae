"""Decide which studies a folder holds. docs/inputs.md states these rules for users."""

import os
import tomllib
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from reportgen.model.audit import LeftOut
from reportgen.problems import Problem, UsageProblem, quoted
from reportgen.reading.archives import is_archive
from reportgen.reading.contents import (
    COLLECTION_NAMES,
    SIDE_FILE_KEYS,
    has_splits_inside_groups,
    holds_groups,
    is_declared,
    is_document,
    is_like_settings,
    is_own_file,
    is_predictions,
    is_side_table,
    is_study,
    is_table,
    two_text_studies,
)
from reportgen.reading.files import read_text, stem
from reportgen.reading.names import are_numbered, split_in_name
from reportgen.reading.predictions.studies import log_studies
from reportgen.reading.tree import Folder, scan, scan_archive
from reportgen.settings import SETTINGS_FILE


class Plan(Struct, frozen=True):
    name: str
    root: str
    folder: Folder
    """The part of the input that belongs to this study."""
    settings_file: str = SETTINGS_FILE
    home: str | None = None
    """For a study in a zip file: the folder that holds it, and the study's settings."""
    is_numbered: bool = False
    """Whether it is one of several tables whose names differ only in numbers."""


def may_train(plan: Plan) -> bool:
    """A quick guess, used only to load scikit-learn early."""
    folder = plan.folder
    if any(map(is_predictions, folder.folders)):
        return any(
            "train" in name.lower() for name in (*folder.files, *(child.name for child in folder.folders))
        )
    return bool(folder.folders) or any(map(is_table, folder.files))


def _table_studies(tables: list[str]) -> dict[str, list[str]]:
    prefixes = [found[0] if (found := split_in_name(stem(name))) else None for name in tables]
    studies: dict[str, list[str]] = {}
    for name, prefix in zip(tables, prefixes, strict=True):
        shared = prefix if prefix and prefixes.count(prefix) > 1 else stem(name)
        studies.setdefault(name if shared in studies and shared != prefix else shared, []).append(name)
    return studies


def _named_in_settings(root: str, top: Folder) -> set[str]:
    """Lexicons, word lists and side tables lie beside studies, and are none themselves."""
    named = set()
    for name in filter(is_like_settings, top.files):
        with suppress(Problem, ValueError):  # reported when its study is read
            values = tomllib.loads(read_text(root, name, {}))
            named |= {os.path.normpath(str(values.get(key))) for key in SIDE_FILE_KEYS}
    return named


def _is_zipped_study(child: Folder, top: Folder) -> bool:
    return child.path != f"{child.name}/" and f"{child.name}.{SETTINGS_FILE}" in top.files


def _subfolder_plan(root: str, child: Folder, settings_beside: str | None = None) -> Plan:
    """Nobody should have to open a zip file to add settings, so they lie beside it unless it has its own."""
    if is_archive(child.path.partition("/")[0]) and SETTINGS_FILE not in map(str.lower, child.files):
        return Plan(
            child.name, root, child, settings_beside or f"{child.name}.{SETTINGS_FILE}", os.path.abspath(root)
        )
    return Plan(child.name, root, child)


def _open_archives(root: str, top: Folder) -> None:
    """A zip file beside other data is most likely a copy of it, so it is not opened, except among studies."""
    for folder in list(top.walk()):
        if not (zipped := list(filter(is_archive, folder.files))):
            continue
        real = {child.name for child in folder.folders if not is_predictions(child)}
        data = [n for n in folder.files if is_document(n) or (is_table(n) and not is_side_table(n))]
        is_collection = folder is top and top.name.lower() in COLLECTION_NAMES and not is_declared(top)
        for name in zipped:
            folder.files.remove(name)
            reason = "a zip file beside other data is not opened; give it a folder of its own"
            if not (real or data) or (is_collection and stem(name) not in real | set(map(stem, data))):
                try:
                    folder.folders.append(scan_archive(root, folder.path + name))
                    continue
                except Problem as problem:
                    reason = str(problem).partition(": ")[2]
            folder.unreadable.append(LeftOut(folder.path + name, None, reason))


def _log_plans(root: str, folder: Folder) -> list[Plan]:
    """An evaluation tool's output has a folder for each model, and is a study for each task."""
    paths = (path[len(folder.path) :] for path in folder.all_files())
    data = (path for path in paths if not is_own_file(path))
    # Most folders fail at their first file, so the rest are not looked at.
    first = next(data, "")
    if SETTINGS_FILE in map(str.lower, folder.files) or is_document(first):
        return []
    tasks = log_studies([first, *data])
    if len(tasks) == 1 and not any(map(is_like_settings, folder.files)):
        return [Plan(folder.name, root, folder)]
    return [
        Plan(task, root, Folder(task, folder.path, own), f"{task}.{SETTINGS_FILE}")
        for task, own in tasks.items()
    ]


def _divide(root: str, top: Folder) -> tuple[list[Plan], list[str]]:
    """The studies of a folder that does not declare itself one, and the files in none of them."""
    is_collection = top.name.lower() in COLLECTION_NAMES
    logs = {child.name: _log_plans(root, child) for child in top.folders}
    studies = [child for child in top.folders if logs[child.name] or is_study(child)]
    listed = _named_in_settings(root, top)
    tables = [name for name in top.files if is_table(name) and name not in listed]
    texts = [name for name in top.files if is_document(name) and name not in listed]
    studies += [child for child in two_text_studies(top, bool(studies or tables)) if child not in studies]
    studies += [child for child in top.folders if _is_zipped_study(child, top) and child not in studies]
    rest = [child for child in top.folders if child not in studies]
    nested = [child for child in rest if len(child.folders) > 1 and not any(map(is_document, child.files))]
    if (
        len(rest) == 1
        or (nested and (is_collection or studies))
        or (nested == rest and any(map(holds_groups, rest)))
    ):
        studies += nested
        rest = [child for child in rest if child not in nested]
    if len(rest) == 1:
        studies.append(rest.pop())

    def part(name: str, files: list[str], folders: list[Folder]) -> Plan:
        return Plan(name, root, Folder(name, "", files, folders), f"{name}.{SETTINGS_FILE}")

    plans = [plan for child in studies for plan in logs[child.name] or [_subfolder_plan(root, child)]]
    by_table = _table_studies(tables)
    is_numbered = len(by_table) > 1 and are_numbered(by_table)
    plans += [replace(part(name, files, []), is_numbered=is_numbered) for name, files in by_table.items()]
    if rest:
        plans.append(part(top.name, [], rest))
    elif len(texts) > 1:
        plans.append(part(top.name, texts, []))
    has_sidecar = any(name.endswith(f".{SETTINGS_FILE}") for name in top.files)
    if len(plans) == 1 and not studies and not has_sidecar:
        is_named = is_collection and plans[0].name != top.name
        return [replace(plans[0], folder=top) if is_named else Plan(top.name, root, top)], []
    used = {name for plan in plans if not plan.folder.path for name in plan.folder.files}
    return plans, [name for name in top.files if name not in used | listed and not is_like_settings(name)]


def _file_plan(path: str) -> Plan:
    """A study that is one table or zip file. The settings of its folder hold, unless it has its own."""
    root, name = os.path.split(os.path.abspath(path))
    own, beside = f"{stem(name)}.{SETTINGS_FILE}", list(filter(is_like_settings, sorted(os.listdir(root))))
    settings = SETTINGS_FILE if own not in beside and SETTINGS_FILE in beside else own
    _check_settings_used(
        [each for each in beside if each.lower() == own.lower() or each.startswith(f"{name}.")], {own}
    )
    if is_archive(name):
        return _subfolder_plan(root, scan_archive(root, name), settings)
    return Plan(stem(name), root, Folder(stem(name), "", [name]), settings)


def _check_settings_used(found: list[str], used: set[str]) -> None:
    if unused := [name for name in found if name not in used]:
        raise UsageProblem(
            f"{unused[0]}: no study would use these settings. Rename or move the file, or delete it. The "
            f"studies here read {quoted(sorted(used))}."
        )


def _plans(directory: str, top: Folder) -> tuple[list[Plan], list[str]]:
    is_one_archive = len(top.folders) == 1 and is_archive(top.folders[0].path.partition("/")[0])
    if is_one_archive and top.files == [SETTINGS_FILE]:
        return [replace(_subfolder_plan(directory, top.folders[0], SETTINGS_FILE), name=top.name)], []
    if plans := _log_plans(directory, top):
        return plans, []
    if is_declared(top) or has_splits_inside_groups(top):
        return [Plan(top.name, directory, top)], []
    return _divide(directory, top)


def find_studies(directory: str, output: str | None = None) -> tuple[list[Plan], list[LeftOut]]:
    """The studies in a folder, in name order, and what belongs to none of them."""
    try:
        if os.path.isfile(directory):
            return [_file_plan(directory)], []
        top = scan(directory, output)
    except OSError as error:
        raise UsageProblem(f"{directory}: {error.strerror}. Name a folder of texts or tables.") from error
    _open_archives(directory, top)
    plans, stray = _plans(directory, top)
    if not plans:
        lost = f" Left out: {top.unreadable[0]}" if top.unreadable else ""
        raise UsageProblem(
            f"{directory}: no study here. It needs a table with a text and a label column, or a text file or "
            f"a folder for each of two or more groups.{lost}"
        )
    # Settings inside a study's own folder are checked when it is read, so that only that study fails.
    used = {("" if plan.home else plan.folder.path) + plan.settings_file for plan in plans}
    loose = set(filter(is_like_settings, top.all_files()))
    for plan in plans if loose else ():
        loose.difference_update(plan.folder.all_files())
    _check_settings_used(sorted(loose, key=lambda name: ("/" in name, name)), used)
    outside = [LeftOut(name, None, "belongs to no study; move it into one") for name in stray]
    if all(plan.folder is not top for plan in plans):
        outside += top.unreadable
    plans = [replace(plan, root=os.path.abspath(plan.root)) for plan in plans]
    return sorted(plans, key=lambda plan: (plan.name.casefold(), plan.name)), outside
