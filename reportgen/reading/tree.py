"""List a folder once: what is in it, what is litter, and what cannot be entered."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from reportgen.model.audit import LeftOut
from reportgen.problems import Problem
from reportgen.publishing.output import MANIFEST
from reportgen.reading import archives, limits
from reportgen.reading.files import parsing, stem
from reportgen.reading.names import SPLIT_NAMES

_HIDDEN = re.compile(
    r"\.(?!reportgen\.toml$)|~\$|__MACOSX$|__pycache__$|Thumbs\.db$|desktop\.ini$|Icon\r$|.*~$", re.I | re.S
)
_LICENCES = r"(-(mit|apache|bsd|gpl|cc|data|code)[\w.-]*)?"
_PAPERWORK = re.compile(
    rf"(read[-_ ]?me([-_.]\w+)?|(licen[cs]e|copying|citation){_LICENCES}|.*\.readme)(\.\w+)?$", re.I
)


class Folder(Struct):
    name: str
    path: str
    """Relative to the folder that was scanned, and ending in "/" unless it is that folder."""
    files: list[str] = field(default_factory=list)
    folders: list["Folder"] = field(default_factory=list)
    paperwork: list[str] = field(default_factory=list)
    unreadable: list[LeftOut] = field(default_factory=list)

    def add_file(self, name: str) -> None:
        (self.paperwork if _PAPERWORK.match(name) else self.files).append(name)

    def walk(self) -> Iterator["Folder"]:
        yield self
        for folder in self.folders:
            yield from folder.walk()

    def all_files(self) -> list[str]:
        return [folder.path + name for folder in self.walk() for name in folder.files]


def scan(root: str, output: str | None = None) -> Folder:
    output = output and os.path.realpath(output)

    def enter(folder: Folder, trail: list[str]) -> None:
        with os.scandir(trail[-1]) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if _HIDDEN.match(entry.name):
                continue
            try:
                reason = add(entry, folder, trail)
            except OSError as error:
                reason = error.strerror or "not readable"
            if reason:
                folder.unreadable.append(LeftOut(folder.path + entry.name, None, reason))

    def add(entry: os.DirEntry[str], folder: Folder, trail: list[str]) -> str | None:
        if entry.is_file():
            folder.add_file(entry.name)
            return None
        if not entry.is_dir():
            return "a broken link, or not a regular file"
        target = os.path.realpath(entry.path)
        if target == output or os.path.exists(os.path.join(target, MANIFEST)):
            return None
        if any((above + os.sep).startswith(os.path.join(target, "")) for above in trail):
            return "a link that leads back to a folder above it"
        if len(trail) > limits.FOLDER_DEPTH:
            return f"past the nesting limit of {limits.FOLDER_DEPTH} folders"
        child = Folder(entry.name, f"{folder.path}{entry.name}/")
        enter(child, [*trail, target])
        if child.files or child.folders:
            folder.folders.append(child)
        else:
            folder.unreadable += child.unreadable
        return None

    top = Folder(os.path.basename(os.path.abspath(root)) or "study", "")
    enter(top, [os.path.realpath(root)])
    return top


def scan_archive(root: str, path: str) -> Folder:
    """A zip file as a folder with its name. A single folder around all that it holds is passed over."""
    with parsing(path, "a zip archive"):
        listed = [member.split("/") for member in archives.members(os.path.join(root, path))]
    listed = [parts for parts in listed if parts != [""] and not any(map(_HIDDEN.match, parts))]
    if any(len(parts) > limits.FOLDER_DEPTH for parts in listed):
        raise Problem(f"{path}: past the nesting limit of {limits.FOLDER_DEPTH} folders. Make it flatter.")
    top = Folder(stem(path), f"{path}/")
    folders: dict[tuple[str, ...], Folder] = {(): top}
    for *above, name in listed:
        for depth in range(1, len(above) + 1):
            if (key := tuple(above[:depth])) not in folders:
                folders[key] = Folder(key[-1], f"{folders[key[:-1]].path}{key[-1]}/")
                folders[key[:-1]].folders.append(folders[key])
        folders[tuple(above)].add_file(name)
    if len(top.folders) == 1 and not top.files and top.folders[0].name.lower() not in SPLIT_NAMES:
        return replace(top.folders[0], name=top.name)
    return top
