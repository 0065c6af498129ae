"""Which files' names a site must not show, and the numbers that stand for them."""

import os

from msgspec.structs import replace

from reportgen.model.study import Study
from reportgen.reading import names
from reportgen.reading.contents import SIDE_FILE_KEYS
from reportgen.reading.rows import Rows


def _paths_name_units(study: Study, rows: Rows) -> bool:
    """A document's name may be an initial or a nickname, so any unit hides it. A table's must hold one."""
    pages = (study, *study.comparisons)
    units = {each.design.unit_variable for each in pages if each.design.unit_variable} & rows.cells.keys()
    if not units or not rows.columns:
        return bool(units or rows.unit_name)
    paths = f"_{'_'.join(map(names.column_key, rows.files))}_"
    keys = (names.column_key(value) for unit in units for value in set(rows.cells[unit]))
    return any(f"_{key}_" in paths or (len(key) > 3 and key in paths) for key in keys if key)


def with_aliases(study: Study, rows: Rows) -> Study:
    """Documents are numbered from 1 in the order of their paths, and other files after them."""
    is_private, audit = _paths_name_units(study, rows), study.audit
    if study.settings.quotes and not is_private:
        return study
    sides = [getattr(study.settings, key) for key in SIDE_FILE_KEYS]
    public = {name for each in sides if isinstance(each, str) for name in (each, os.path.basename(each))}
    public |= {each.file for each in audit.tables} - (set(rows.files) if is_private else set())
    others = {*audit.hashes, *audit.ignored, *(each.file for each in audit.left_out + audit.unmatched)}
    listed = dict.fromkeys([*rows.files, *sorted(others)])
    hidden = (name for name in listed if name not in public and not name.lower().startswith("predictions/"))
    aliases = {name: f"file {number}" for number, name in enumerate(hidden, 1)}

    def hiding(page: Study) -> Study:
        return replace(page, audit=replace(page.audit, aliases=aliases))

    return replace(hiding(study), comparisons=list(map(hiding, study.comparisons)))
