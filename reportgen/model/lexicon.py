"""Named lists of words, phrases and wildcards."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

Path = tuple[str, ...]
"""A category's name, after those of the categories that hold it."""


class Lexicon(Struct, frozen=True, kw_only=True):
    """It may be licensed, so its entries are never published: only the words of the texts that they match."""

    file: str | None
    """None if it is written in the settings."""
    form: str
    categories: dict[Path, list[str]]
    """Each with the entries of the categories inside it, which follow it."""

    @classmethod
    def of(cls, file: str | None, form: str, members: Iterable[tuple[Path, str]]) -> Self:
        """From (category, entry) pairs. An empty entry only declares its category.

        >>> Lexicon.of(None, "", [(("mood", "low"), "sad"), (("mood",), "feel*")]).categories
        {('mood',): ['sad', 'feel*'], ('mood', 'low'): ['sad']}
        """
        entries: dict[Path, dict[str, None]] = {}
        for path, entry in members:
            for depth in range(1, len(path) + 1):
                entries.setdefault(path[:depth], {})[" ".join(entry.split())] = None
        place = {path: number for number, path in enumerate(entries)}
        nested = sorted(entries, key=lambda path: [place[path[: depth + 1]] for depth in range(len(path))])
        return cls(file=file, form=form, categories={path: [*filter(None, entries[path])] for path in nested})

    @property
    def names(self) -> list[str]:
        return [".".join(path) for path in self.categories]

    @property
    def entries(self) -> list[str]:
        return list(dict.fromkeys(entry for each in self.categories.values() for entry in each))

    @property
    def has_case(self) -> bool:
        """A lexicon that is all in capitals, or all in small letters, says nothing about case."""
        text = "".join(self.entries)
        return not text.isupper() and not text.islower()
