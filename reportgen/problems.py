"""The errors that users see, and helpers for wording them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# Control codes, direction overrides and undecodable file-name bytes: none may reach a page or terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Problem(Exception):
    """Bad input or settings. The message names the file, the cause and the remedy."""


class UsageProblem(Problem):
    """The command as a whole cannot run, whatever its studies hold."""


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def shorten(text: str, width: int = 40) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quoted(values: Iterable[object], most: int = 8) -> str:
    shown = [f'"{shorten(str(value))}"' for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name, or all of them when none is near."""
    spelled = {each.casefold(): each for each in known}
    if near := get_close_matches(name.casefold(), spelled, n=1, cutoff=0.5):
        return f'Did you mean "{spelled[near[0]]}"?'
    return f"Choose from {quoted(spelled.values(), 25)}."
