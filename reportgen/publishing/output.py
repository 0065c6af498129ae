"""Put a site on disk. A build replaces only what an earlier build wrote, and the user has not edited."""

import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import compress
from pathlib import Path, PurePosixPath

from reportgen.problems import UsageProblem
from reportgen.publishing import swap
from reportgen.publishing.manifest import MANIFEST, LastSite, Manifest, fingerprint

MANIFEST_FORMAT = 2
_READERS = 8
"""The last site has often left the disk cache, and then reading it is mostly waiting."""


@contextmanager
def _opened(site: Path) -> Iterator[LastSite]:
    try:
        with swap.exclusively(site.resolve()):
            yield LastSite.at(site)
    except OSError as error:
        raise UsageProblem(
            f"{site}: cannot write the site ({error.strerror}). Choose another folder with -o."
        ) from error


def open_destination(source: Path, site: Path) -> LastSite:
    if source.resolve().is_relative_to(site.resolve()):
        raise UsageProblem(f"{site}: the output folder is, or holds, the input. Choose another with -o.")
    if site.exists() and not site.is_dir():
        raise UsageProblem(f"{site}: this is a file, not a folder. Choose another output folder with -o.")
    with _opened(site) as last:
        is_inside = site.resolve().is_relative_to(source.resolve())
        if is_inside and not last.manifest.files and any(site.glob("[!.]*")):
            raise UsageProblem(f"{site}: the output folder holds part of the input. Choose another with -o.")
        return last


def _check_free(site: Path, files: Mapping[str, bytes], ours: set[str]) -> None:
    for name, content in files.items():
        path = site / name
        parents = [site / parent for parent in PurePosixPath(name).parents[:-1]]
        blocking = [parent for parent in parents if parent.is_symlink() or parent.is_file()]
        replaceable = path.is_file() and (name in ours or (not content and not path.stat().st_size))
        if os.path.lexists(path) and not replaceable:
            blocking.append(path)
        if blocking:
            raise UsageProblem(
                f"{blocking[0]}: reportgen did not write this, and will not replace it. Move it, or choose "
                "another output folder with -o."
            )


def _check_writable(site: Path, names: Collection[str]) -> None:
    """The swap could replace a read-only folder, but its owner has asked that it stay."""
    for folder in sorted({(site / name).parent for name in names}):
        if folder.is_dir() and not os.access(folder, os.W_OK):
            raise UsageProblem(
                f"{folder}: cannot write the site, since this folder is read-only. Make it writable, or "
                "choose another output folder with -o."
            )


def _spare_edits(last: LastSite, edited: list[str], files: dict[str, bytes]) -> Iterator[str]:
    """Take the user's edited files out of `files`, and say what became of each."""
    for name in edited:
        content = files.pop(name, None)
        if content is not None and fingerprint(content) == last.manifest.fingerprints.get(name):
            continue
        if PurePosixPath(name).parts[1:2] != ("paper",):
            # Left in the site, it would publish old numbers, or excerpts that are no longer wanted.
            raise UsageProblem(
                f"{last.folder / name}: you have edited this, and the build would replace it. Nothing was "
                "written. Move it away, or add --overwrite."
            )
        if content is None:
            yield f"kept your edited {name}, which this build no longer writes"
        else:
            files[f"{name}.new"] = content
            yield f"kept your edited {name}; the new version is {name}.new, and --overwrite replaces yours"


def write_site(
    site: Path,
    files: Mapping[str, bytes],
    pages: Mapping[str, str],
    kept: Collection[str] = (),
    overwrite: bool = False,
) -> list[str]:
    """Write `files`, and return notices. `pages` names each folder's study; those in `kept` stay."""
    with _opened(site) as last, swap.work_folder(last.folder) as work:
        site, before, new = last.folder, last.manifest, dict(files)
        staying = {name for name in before.files if name.partition("/")[0] in kept}
        checked = [] if overwrite else [name for name in before.files if name not in staying]
        with ThreadPoolExecutor(_READERS) as pool:
            staging = pool.submit(swap.stage, work, files)
            hashing = pool.submit(lambda: {name: fingerprint(content) for name, content in files.items()})
            edited = list(compress(checked, pool.map(last.is_edited, checked)))
        staging.result()
        known = hashing.result()
        notices = list(_spare_edits(last, edited, new))
        staying.update(edited)
        # A file that stays keeps the fingerprint that it was made with, so an edit still shows next time.
        fingerprints = {name: known.get(name) or fingerprint(content) for name, content in new.items()} | {
            name: before.fingerprints.get(name) or _original(last, name) for name in staying
        }
        manifest = Manifest(
            format=MANIFEST_FORMAT, files=sorted(fingerprints), fingerprints=fingerprints, pages=dict(pages)
        )
        new[MANIFEST] = manifest.encode()
        _check_free(site, new, {MANIFEST, *before.files})
        swap.stage(work, {name: new[name] for name in new.keys() - files.keys()}, files.keys() - new.keys())
        outdated = set(before.files) - staying
        _check_writable(site, outdated | new.keys())
        if work.parent != site:
            swap.swap_in(site, work, new, outdated)
        else:
            manifest.replaced = {name: _current(last, name) for name in outdated}
            manifest.fingerprints = manifest.replaced | fingerprints
            manifest.files = sorted(manifest.fingerprints)
            swap.replace_each(site, work, new, outdated, manifest.encode())
    return notices


def _current(last: LastSite, name: str) -> str:
    path = last.folder / name
    return fingerprint(path.read_bytes()) if path.is_file() else ""


def _original(last: LastSite, name: str) -> str:
    return "" if last.is_edited(name) else _current(last, name)


def write_new(path: Path, content: bytes) -> bool:
    """Write a file unless something is already there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except OSError as error:
        raise UsageProblem(f"{path}: {error.strerror}. Check that the folder is writable.") from error
    return True
