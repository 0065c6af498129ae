"""The index: each study in a few lines and a small figure."""

import re
import unicodedata
from enum import StrEnum
from urllib.parse import quote

from msgspec import Struct, field

from reportgen.render import html, markdown
from reportgen.report.document import Figure, Finding
from reportgen.report.prose import Prose

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|index(\.html|\.md)?", re.I)


class Status(StrEnum):
    BUILT = "built"
    FAILED = "failed"
    NOT_FETCHED = "not fetched"
    OUT_OF_DATE = "out of date"


class Entry(Struct, frozen=True, kw_only=True):
    """One page's place on the index."""

    title: str
    status: Status = Status.BUILT
    slug: str | None = None
    summary: str = ""
    findings: list[Finding] = field(default_factory=list)
    figure: Figure | None = None
    svg: bytes = b""

    @property
    def url(self) -> str:
        return quote(self.slug or "")


class FolderNames:
    """Gives each page a folder that is safe on any file system, and distinct in more than case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, name: str) -> str:
        kept = (
            c if c in "._-" or unicodedata.category(c)[0] in "LNM" else " "
            for c in unicodedata.normalize("NFC", name)
        )
        base = "-".join("".join(kept).split())[:60].strip(".-") or "study"
        slug = base = f"study-{base}" if _RESERVED.fullmatch(base) else base
        copy = 1
        while slug.casefold() in self._taken:
            copy += 1
            slug = f"{base}-{copy}"
        self._taken.add(slug.casefold())
        return slug


def index_files(entries: list[Entry]) -> dict[str, bytes]:
    # Studies that wait for their data come last, so that the index opens on findings.
    entries, say = sorted(entries, key=lambda entry: entry.status is Status.NOT_FETCHED), Prose("index")
    return {
        "index.html": html.index_page(entries, say),
        "index.md": markdown.index_page(entries, say),
        ".nojekyll": b"",
    }
