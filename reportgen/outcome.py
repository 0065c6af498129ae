"""What became of each study in a build or a check."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.model.audit import LeftOut
from reportgen.model.study import Study
from reportgen.problems import Problem
from reportgen.reading.layout import Plan
from reportgen.reading.load import NotFetched, load_study
from reportgen.reading.summary import describe
from reportgen.support.workers import Workers


@dataclass
class Outcome:
    """What became of one study."""

    name: str
    understood: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    error: str | None = None
    not_fetched: bool = False
    page: Path | None = None
    excerpts: int = 0
    quoted_characters: int = 0


@dataclass(frozen=True)
class Site:
    index: Path | None
    """None when no study was built and the last site was kept."""
    studies: list[Outcome]
    stray: list[LeftOut]
    """Files that belong to no study."""
    notices: list[str] = field(default_factory=list)

    @property
    def failed(self) -> list[Outcome]:
        return [each for each in self.studies if each.error]


def read_study(
    plan: Plan, flags: Mapping[str, Any], strict: bool, workers: Workers, outcome: Outcome
) -> Study | None:
    """Load a study, and record in `outcome` how it was understood. Call it within `contained`."""
    try:
        study = load_study(plan, flags, workers)
    except NotFetched:
        outcome.not_fetched = True
        return None
    # A comparison can leave out rows of its own, such as those with no value to compare within.
    left_out = list(
        dict.fromkeys(each for page in (study, *study.comparisons) for each in page.audit.left_out)
    )
    outcome.understood = describe(study)
    outcome.notices += [f"left out {each}" for each in left_out[:10]]
    if len(left_out) > 10:
        outcome.notices.append(f"and {len(left_out) - 10:,} more, which a build lists in results.json")
    if strict and left_out:
        outcome.error = (
            f"--strict allows nothing to be left out, and {len(left_out):,} files or rows were. The first: "
            f"{left_out[0]}"
        )
        return None
    return study


def check_strays(stray: list[LeftOut], strict: bool) -> list[Outcome]:
    return [
        Outcome(each.file, error=f"--strict allows nothing to be left out: {each}")
        for each in stray
        if strict
    ]


@contextmanager
def contained(outcome: Outcome) -> Iterator[None]:
    """One study's failure, whatever its cause, must not stop the others."""
    try:
        yield
    except Problem as problem:
        outcome.error = str(problem)
    except MemoryError:
        outcome.error = "Out of memory. Try --jobs 1, a higher --min-count, or a larger machine."
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = " Check that the temporary folder (TMPDIR) has free space." if is_full else ""
        outcome.error = f"{error.strerror or error}.{remedy}"
    except Exception as error:
        if os.environ.get("REPORTGEN_DEBUG"):
            raise
        outcome.error = (
            f"A fault in reportgen ({type(error).__name__}). Please report it; REPORTGEN_DEBUG=1 shows "
            "where it is."
        )
