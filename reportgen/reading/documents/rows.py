"""The rows of a study that is kept as one file per document."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from msgspec import Struct, field

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.documents import NO_SPLIT
from reportgen.problems import Problem
from reportgen.reading import names
from reportgen.reading.documents.formats import PLAIN, read_file
from reportgen.reading.documents.places import Place, find_places
from reportgen.reading.files import stem, suffix
from reportgen.reading.rows import Rows
from reportgen.reading.tables.columns import Chooser, needs_label
from reportgen.reading.tables.profile import Shape
from reportgen.reading.variables.catalogue import variable_name
from reportgen.reading.variables.file_names import add_name_fields, likely_pattern
from reportgen.reading.variables.sides import Known, SideTable
from reportgen.settings import Settings, toml_value
from reportgen.support.spool import Texts
from reportgen.support.workers import Workers

# From so many files in one folder, a group for each is unlikely to be meant. Fewer, if names have fields.
_MANY_FILES, _MANY_WITH_FIELDS = 20, 10


class Ungrouped(Problem):
    """Its message ends with the settings that could group the texts, one to a line."""


class _Read(Struct):
    """For each row: a document, or a file that could not be read."""

    file_of: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    unusable: list[int] = field(default_factory=list)
    variables: dict[str, dict[int, str]] = field(default_factory=dict)

    def texts(
        self, root: str, paths: list[str], settings: Settings, audit: Audit, workers: Workers
    ) -> Iterator[str]:
        slow = sum(suffix(name) not in PLAIN for name in paths)
        read = partial(read_file, root, encoding=settings.encoding)
        results = workers.in_processes(read, paths) if slow > max(8, len(paths) // 10) else map(read, paths)
        for number, (path, file) in enumerate(zip(paths, results, strict=True)):
            if isinstance(file, Problem):
                audit.left_out.append(LeftOut(path, None, str(file).removeprefix(f"{path}: ")))
                self.unusable.append(len(self.lines))
                self.file_of.append(number)
                self.lines.append(0)
                continue
            audit.record(path, file.digest, file.encoding)
            for document in file.documents:
                for name, value in document.variables.items():
                    self.variables.setdefault(name, {})[len(self.lines)] = value
                self.file_of.append(number)
                self.lines.append(document.line)
                yield document.text


def _likely_use(pattern: str, paths: Sequence[str], settings: Settings) -> str:
    """The line that makes a study of a pattern: a field with few values as the label, or else a time."""
    known = Known()
    add_name_fields(known, pattern, paths, Audit())
    chooser = Chooser(known.as_table(""), settings)
    sizes = {column: len(chooser.profiles[column].distinct) for column in chooser.likely_labels()[0]}
    few = sorted((column for column in sizes if 1 < sizes[column] <= len(paths) / 3), key=sizes.__getitem__)
    dates = chooser.free(lambda each: each.shape is Shape.DATE and len(each.distinct) > 1)
    if dates and not (few and sizes[few[0]] <= 20):
        return chooser.lines("time", dates[:1])
    return chooser.lines("label", few[:1] or [column for column in sizes if sizes[column] > 1][:1])


def _ask_for_groups(chooser: Chooser, paths: Sequence[str], settings: Settings) -> None:
    """Many texts in one folder are a corpus, whose groups are in their names or in a table."""
    pattern = None if settings.filename else likely_pattern(paths)
    has_variables = settings.filename or settings.metadata
    if len(paths) < (_MANY_WITH_FIELDS if pattern else _MANY_FILES) and not has_variables:
        return
    others, people = chooser.likely_labels()
    lines = chooser.lines("label", others + people) + chooser.dated_lines()
    if pattern and (use := _likely_use(pattern, paths, settings)):
        lines = f"\n  filename = {toml_value(pattern)}   # with the next line{use}{lines}"
    lines += f'\n  label = "{names.FILE}"   # a group for each file'
    raise Ungrouped(
        f"{chooser.table.file}: {len(paths):,} texts, and nothing says how they are grouped. Put them in a "
        f"folder for each group, add a metadata.csv, or put one of these lines in reportgen.toml:{lines}"
    )


def _label_name(chooser: Chooser, paths: Sequence[str], settings: Settings) -> str | None:
    """The label of texts that lie in no group's folder."""
    column = chooser.named_label()
    if column is None and needs_label(settings):
        others, people = chooser.likely_labels()
        fitting = others or people
        if len(fitting) != 1 or len(chooser.profiles[fitting[0]].distinct) > max(2, len(paths) / 3):
            _ask_for_groups(chooser, paths, settings)
            return names.FILE
        column = fitting[0]
    return None if column is None else str(chooser.table.name(column))


def _roles(
    study: str, known: Known, rows: Rows, places: list[Place], settings: Settings, inner: list[int]
) -> None:
    """Add the variables that the folders give, and choose the label and the unit.

    `inner` are the places of the variables that the documents themselves hold.
    """
    paths = [rows.files[file] for file in rows.file_of.tolist()]
    table = known.as_table(study)
    stems = list(map(stem, paths))
    is_flat = not any(place.group for place in places)
    # a.txt beside a.pdf makes two groups, but train/a.txt and test/a.txt make one.
    if is_flat and places[0].split == NO_SPLIT and len(set(map(names.label_key, stems))) < len(rows.files):
        stems = [path.rpartition("/")[2] for path in paths]
    file = known.add(names.FILE, stems, "name")
    group = None if is_flat else known.add(names.GROUP, [place.group for place in places], "folder")
    if any(place.subfolder for place in places):
        rows.unit_name = known.add(names.FOLDER, [place.subfolder for place in places], "name")
        rows.unit_kind = "subfolder"
    elif settings.unit == names.FOLDER and names.FOLDER not in known.cells:
        raise Problem(
            'reportgen.toml: unit = "folder" needs subfolders inside the groups\' folders. Remove that line.'
        )

    chooser = Chooser(table, settings)
    if settings.label is not None:
        label = variable_name("label", settings.label, known.cells) if settings.label else None
    elif group:
        label = group
    elif settings.reference and places[0].split == NO_SPLIT:
        label = known.add(names.GROUP, [study] * len(paths), "folder")
    else:
        label = _label_name(chooser, rows.files, settings)
        label = file if label == names.FILE else label
    if settings.unit is None and rows.unit_name is None:
        chooser.roles.label = table.find(label) if label else None
        # A file's own author and speaker lines are too often partial, or lists, to be taken unasked.
        if (unit := chooser.unit(but=inner)) is not None:
            rows.unit_name = rows.unit_kind = str(table.name(unit))
    rows.label_name, rows.has_labels, rows.cells = label, label is not None, known.cells
    rows.labels = known.cells[label] if label else rows.labels


def _layout(rows: Rows, places: list[Place]) -> str:
    layout = "one file per group" if rows.label_name == names.FILE else "one folder of documents"
    if any(place.group for place in places):
        layout = "one folder per group" if rows.label_name == names.GROUP else "folders of documents"
    return layout + (", within split folders" if places[0].split != NO_SPLIT else "")


def document_rows(
    study: str,
    root: str,
    files: list[str],
    side: SideTable | None,
    settings: Settings,
    audit: Audit,
    workers: Workers,
) -> Rows:
    for key in ("text", "split", "predictions"):
        if getattr(settings, key):
            raise Problem(
                f"reportgen.toml: {key} names a column, but this study has no table. Remove that line."
            )
    files = sorted(files)
    placed = dict(zip(files, find_places(study, files, settings), strict=True))
    audit.left_out += [LeftOut(name, None, place.fault) for name, place in placed.items() if place.fault]
    if not (files := [name for name, place in placed.items() if not place.fault]):
        raise Problem(
            f"{study}: no document lies inside a group's folder. Put each group's texts in one folder."
        )
    read, known = _Read(), Known()
    texts = Texts(read.texts(root, files, settings, audit, workers))
    paths = [files[file] for file in read.file_of]
    if settings.filename:
        add_name_fields(known, settings.filename, paths, audit)
    if side:
        side.add_to(known, paths, dict(known.cells), audit)
    outer = len(known.cells)
    for name, values in read.variables.items():
        known.add(name, [values.get(row, "") for row in range(len(paths))], "document")
    places = [placed[path] for path in paths]
    rows = Rows(
        labels=[""] * len(paths),
        splits=np.array([place.split for place in places], np.int8),
        usable=~np.isin(np.arange(len(paths)), read.unusable),
        files=files,
        file_of=np.array(read.file_of),
        lines=np.array(read.lines),
        texts=texts,
        ids=paths,
        gaps=known.gaps,
    )
    _roles(study, known, rows, places, settings, list(range(outer, len(known.cells))))
    audit.layout = _layout(rows, places)
    return rows
