"""Replace a site's files all at once, and put right what a killed attempt left."""

import glob
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath

from filelock import FileLock

from reportgen.publishing.manifest import MANIFEST, LastSite

_STAGES = {"new", "old", "replaced"}


@contextmanager
def exclusively(site: Path) -> Iterator[None]:
    """Wait for any other build of this site to finish writing, then undo what a killed one left."""
    name = sha256(os.fsencode(site) + os.fsencode(Path.home())).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"reportgen-{name}.lock")):
        for folder in (site.parent, site):
            for work in folder.glob(f".{glob.escape(site.name)}.{'[a-z0-9_]' * 8}"):
                if work.is_dir() and not work.is_symlink() and set(os.listdir(work)) <= _STAGES:
                    _recover(site, work)
        yield


def _recover(site: Path, work: Path) -> None:
    old = work / "old"
    if old.is_dir() and not site.exists():
        old.rename(site)
    elif old.is_dir():
        # The site was made anew since, perhaps without the user's own files.
        generated = {MANIFEST, *LastSite.at(old).manifest.files}
        for path in sorted(each for each in old.rglob("*") if each.is_symlink() or each.is_file()):
            name = path.relative_to(old).as_posix()
            if name not in generated and not os.path.lexists(site / name):
                (site / name).parent.mkdir(parents=True, exist_ok=True)
                path.rename(site / name)
    for folder, inner, _ in os.walk(work):  # a user's read-only folder, or its copy, could not be emptied
        for path in (Path(folder, name) for name in inner):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(work, ignore_errors=True)


@contextmanager
def work_folder(site: Path) -> Iterator[Path]:
    """Beside the site if that can be renamed, or else inside it."""
    site.parent.mkdir(parents=True, exist_ok=True)
    is_fixed = os.path.ismount(site) or Path.cwd().is_relative_to(site) or not os.access(site.parent, os.W_OK)
    work = Path(
        tempfile.mkdtemp(prefix=f".{site.name}.", dir=site if is_fixed and site.exists() else site.parent)
    )
    try:
        yield work
    finally:
        _recover(site, work)


def stage(work: Path, files: Mapping[str, bytes], withdrawn: Collection[str] = ()) -> None:
    """Add to the files that will go into the site, and take back some that were added before."""
    _remove(folder := work / "new", withdrawn)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _remove(site: Path, names: Collection[str]) -> None:
    for name in names:
        (site / name).unlink(missing_ok=True)
        for parent in PurePosixPath(name).parents[:-1]:
            with suppress(OSError):  # it still holds something
                (site / parent).rmdir()


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def swap_in(site: Path, work: Path, staged: Collection[str], outdated: set[str]) -> None:
    """Link all that stays into the staged site, then rename that into place."""
    new, old = work / "new", work / "old"

    def replaced(folder: str, names: list[str]) -> list[str]:
        above = Path(folder).relative_to(site)
        return [name for name in names if (above / name).as_posix() in staged]

    if site.exists():
        shutil.copytree(
            site, new, symlinks=True, ignore=replaced, copy_function=_link_or_copy, dirs_exist_ok=True
        )
        _remove(new, outdated.difference(staged))
        site.rename(old)
    new.rename(site)
    if old.exists():
        old.rename(work / "replaced")


def replace_each(site: Path, work: Path, staged: Collection[str], outdated: set[str], interim: bytes) -> None:
    """Move the staged files in. Until all are, the manifest is `interim`, which owns the old and the new."""
    (work / "replaced").write_bytes(interim)
    os.replace(work / "replaced", site / MANIFEST)
    _remove(site, outdated.difference(staged))
    for name in sorted(staged, key=MANIFEST.__eq__):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(work / "new" / name, site / name)
