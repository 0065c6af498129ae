"""What a document's place among the folders says: its split, its group and its unit."""

from collections.abc import Sequence

from msgspec import Struct

from reportgen.model.documents import NO_SPLIT, TRAIN
from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.files import stem
from reportgen.reading.tables.columns import needs_label
from reportgen.settings import Settings

Path = tuple[str, ...]


class Place(Struct, frozen=True, kw_only=True):
    split: int = NO_SPLIT
    group: str = ""
    subfolder: str = ""
    fault: str = ""


def _are_splits(study: str, folders: set[Path], files: Sequence[str], settings: Settings) -> bool:
    """Whether top folders named like splits are splits. A group may be called "test" too."""
    named = {path for path in folders if path and path[0].lower() in names.SPLIT_NAMES}
    others = {path for path in folders - named if path and path[0].lower() not in names.UNLABELLED}
    if not named or settings.split == "":
        return False
    splits = {names.SPLIT_NAMES[path[0].lower()] for path in named}
    if any(path[1:] for path in named):
        return not any(path[1:] for path in others) or (TRAIN in splits and len(splits) > 1)
    if others:
        return False
    stems = {stem(name) for name in files}
    are_documents = names.are_numbered(stems) or len(stems) > len(files) / 2 + 1
    if are_documents and len(named) > 1 and needs_label(settings) and not settings.filename:
        raise Problem(
            f"{study}: the folders {quoted(sorted(path[0] for path in named))} could be groups, or splits "
            'with a file for each group. Put one of these lines in reportgen.toml:\n  split = ""   # the '
            f'folders are groups\n  label = "{names.FILE}"'
        )
    return True


def _unwrapped(folders: dict[str, Path], settings: Settings) -> dict[str, Path]:
    """Without the folders that only wrap others: one around everything, or one around an archive's files."""
    inside: dict[Path, set[Path]] = {}
    for path in folders.values():
        if depth := next((n + 1 for n, name in enumerate(path) if name.lower().endswith(".zip")), 0):
            inside.setdefault(path[:depth], set()).add(path[depth : depth + 1])
    for key, path in folders.items():
        for archive in (path[:depth] for depth in range(len(path) + 1) if path[:depth] in inside):
            rest = path[len(archive) + (len(inside[archive]) == 1) :]
            folders[key] = (*archive[:-1], stem(archive[-1]), *rest)
    while len(tops := {path[:1] for path in folders.values()}) == 1 and not settings.reference:
        if not (top := tops.pop()) or top[0].lower() in names.SPLIT_NAMES:
            break
        folders = {key: path[1:] for key, path in folders.items()}
    return folders


def find_places(study: str, files: Sequence[str], settings: Settings) -> list[Place]:
    """The work is done once for each folder."""
    keys = [name.rpartition("/")[0] for name in files]
    folders = _unwrapped({key: tuple(key.split("/")) if key else () for key in set(keys)}, settings)
    inner = [path[1].lower() if path[1:] else "" for path in folders.values()]
    if settings.split != "" and all(name in names.SPLIT_NAMES for name in inner):
        folders = {key: (split, group, *rest) for key, (group, split, *rest) in folders.items()}
    has_splits = _are_splits(study, set(folders.values()), files, settings)
    needs_folder = settings.label is None and any(path[has_splits:] for path in folders.values())

    def place(path: Path) -> Place:
        split = names.SPLIT_NAMES.get(path[0].lower(), NO_SPLIT) if has_splits and path else NO_SPLIT
        group, subfolder, *_ = *path[has_splits:], "", ""
        if (has_splits and split == NO_SPLIT) or (needs_folder and not group):
            return Place(fault="not inside a group's folder")
        if has_splits and group.lower() in names.UNLABELLED:
            return Place(fault="its folder marks it as unlabelled")
        return Place(split=split, group=group, subfolder=subfolder)

    places = {key: place(path) for key, path in folders.items()}
    return [places[key] for key in keys]
