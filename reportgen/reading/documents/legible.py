"""Text that came out as control characters is refused, since counting it would give nonsense or nothing."""

import re

from reportgen.problems import Problem

_ILLEGIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
MOST_SHARE = 0.2
SAMPLED = 200


def check_legible(
    name: str, text: str, part: str = "its text", remedy: str = "Save it again as UTF-8 text."
) -> None:
    sample = text[:: len(text) // SAMPLED + 1]
    if not sample.isprintable() and len(_ILLEGIBLE.findall(sample)) > MOST_SHARE * len(sample):
        raise Problem(f"{name}: unreadable, since {part} comes out as control characters. {remedy}")
