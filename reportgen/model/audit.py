"""The record of how a study's files were read."""

from functools import cached_property
from hashlib import sha256

from msgspec import Struct, field


class LeftOut(Struct, frozen=True):
    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.reason}"


class TableAudit(Struct, frozen=True):
    file: str
    form: str
    columns: dict[str, list[str | int]]
    rows: int
    read: int


class Audit(Struct, dict=True):
    """How the files were read. Readers fill it in as they go."""

    layout: str = ""
    hashes: dict[str, str] = field(default_factory=dict)
    tables: list[TableAudit] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unmatched: list[LeftOut] = field(default_factory=list)
    """Files that the side table or the pattern does not cover, and rows of the side table with no file."""
    encodings: dict[str, str] = field(default_factory=dict)
    """For each file that is not UTF-8."""
    ignored: list[str] = field(default_factory=list)
    merged_labels: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """What is published in place of each file's name that must not be."""

    def record(self, file: str, digest: str, encoding: str | None) -> None:
        self.hashes[file] = digest
        if encoding not in (None, "utf-8"):
            self.encodings[file] = encoding

    def by_encoding(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file, encoding in self.encodings.items():
            files.setdefault(encoding, []).append(file)
        return files

    @cached_property
    def input_hash(self) -> str:
        """Ask only once every file is read."""
        listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(self.hashes.items()))
        return sha256(listing.encode(errors="replace")).hexdigest()
