"""What the last build wrote, so that the next one can tell its own files from the user's."""

import json
from collections.abc import Mapping
from hashlib import file_digest, sha256
from pathlib import Path, PurePosixPath
from typing import Self

import msgspec
from msgspec import Struct

from reportgen.problems import UsageProblem

MANIFEST = ".reportgen.json"
# Writing a site, or checking one out, takes less time than this.
_SAME_MOMENT_SECONDS = 10
_DIGITS = 16


def fingerprint(content: bytes) -> str:
    """Git may change line ends, and that is no edit."""
    return sha256(content.replace(b"\r\n", b"\n") if b"\r" in content else content).hexdigest()[:_DIGITS]


class Manifest(msgspec.Struct, kw_only=True, omit_defaults=True):
    format: int
    files: list[str]
    fingerprints: dict[str, str] = {}
    replaced: dict[str, str] = {}
    """While files are moved in one by one, the fingerprints of those that they replace."""
    pages: dict[str, str] = {}
    """The study behind each folder."""

    def encode(self) -> bytes:
        return (json.dumps(msgspec.to_builtins(self), indent=1, sort_keys=True) + "\n").encode()


class LastSite(Struct, frozen=True):
    folder: Path
    manifest: Manifest

    @classmethod
    def at(cls, folder: Path) -> Self:
        """An empty one if nothing was built there."""
        folder = folder.resolve()
        if not (folder / MANIFEST).exists():
            return cls(folder, Manifest(format=1, files=[]))
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        except (msgspec.DecodeError, OSError) as error:
            raise UsageProblem(
                f"{folder / MANIFEST}: damaged, so the last build's files are unknown. Build into a new "
                "folder with -o."
            ) from error
        # The list is only a file on disk, so it may name nothing outside the site.
        manifest.files = [
            str(path)
            for path in map(PurePosixPath, manifest.files)
            if (folder / path).parent.resolve() == folder.joinpath(*path.parts[:-1])
            and ".." not in path.parts
            and not path.is_absolute()
        ]
        return cls(folder, manifest)

    @property
    def pages(self) -> Mapping[str, str]:
        """The study behind each folder. A site of format 1 has that only in its results files."""
        slugs = (name.partition("/")[0] for name in self.manifest.files if name.endswith("/results.json"))
        return {
            slug: self.manifest.pages.get(slug) or self.results(slug).get("study", slug) for slug in slugs
        }

    def results(self, slug: str) -> dict:
        try:
            return msgspec.json.decode((self.folder / slug / "results.json").read_bytes(), type=dict)
        except (msgspec.DecodeError, OSError):
            return {}

    def is_edited(self, name: str) -> bool:
        path = self.folder / name
        if not path.is_file():
            return False
        if name not in self.manifest.fingerprints:  # format 1 has none
            return path.stat().st_mtime > (self.folder / MANIFEST).stat().st_mtime + _SAME_MOMENT_SECONDS
        known = self.manifest.fingerprints[name], self.manifest.replaced.get(name)
        with path.open("rb") as file:  # most files are as they were written, and need not be held whole
            is_untouched = file_digest(file, sha256).hexdigest()[:_DIGITS] in known
        return not is_untouched and fingerprint(path.read_bytes()) not in known
