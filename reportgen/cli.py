"""The command line: flags, progress, messages and exit status. Slow imports wait until a command runs."""

import gc
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.problems import Problem
from reportgen.search.command import search
from reportgen.support.process import tuned
from reportgen.terminal import (
    directory_argument,
    given_settings,
    say,
    setting_flags,
    show_progress,
    tell,
    usage_errors,
)
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.model.study import Study
    from reportgen.outcome import Outcome

_strict = click.option("--strict", is_flag=True, help="Fail if any file or row is left out.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="reportgen")
def main() -> None:
    """Which words tell these groups apart, and is this classifier really better?

    Start with `reportgen build DIR`, where DIR holds a file or a folder for each group,
    a table with text and label columns, or several such studies.
    """
    click.get_current_context().with_resource(tuned(objects_per_scan=600_000))


@main.command()
@directory_argument
@click.option(
    "-o",
    "--output",
    default="site",
    show_default=True,
    type=click.Path(path_type=Path),
    help="Where to write the site.",
)
@setting_flags
@click.option(
    "--jobs", type=click.IntRange(-64, 64), metavar="N", help="Cores to use.  [default: all, up to 8]"
)
@_strict
@click.option("--overwrite", is_flag=True, help="Replace generated files that you have edited.")
@click.option("--open", "show", is_flag=True, help="Open the site in a browser.")
def build(
    directory: Path, output: Path, jobs: int | None, strict: bool, overwrite: bool, show: bool, **flags: Any
) -> None:
    """Build the report site for the studies in DIR.

    Flags override each study's reportgen.toml. The exit status is 0 if every study
    was built, 1 if one could not be (the others are), and 2 for wrong usage.
    """
    with usage_errors():
        flags = given_settings(flags)
        from reportgen.building import build_site

        site = build_site(
            directory, output, jobs, flags=flags, strict=strict, overwrite=overwrite, progress=show_progress
        )
    show_progress("")
    tell(site.studies, site.stray, directory)
    for notice in site.notices:
        say(f"Notice: {notice}", err=True, fg="yellow")
    if site.index is None:
        say("No study was built, so the last site's pages were kept.", err=True)
    elif built := [each for each in site.studies if each.page]:
        excerpts, characters = (
            sum(each.excerpts for each in built),
            sum(each.quoted_characters for each in built),
        )
        say(
            f"\nThe site quotes {excerpts:,} excerpts ({characters:,} characters)."
            + " --no-quotes leaves them out." * bool(excerpts)
        )
        say(f"Open {site.index}", bold=True)
        if show:
            click.launch(site.index.resolve().as_uri())
    gc.freeze()  # or Python scans every object once more on its way out
    sys.exit(1 if site.failed else 0)


def _read_all(
    directory: Path, flags: dict[str, Any], strict: bool
) -> Iterator[tuple[Any, "Study | None", "Outcome"]]:
    from reportgen.outcome import Outcome, check_strays, contained, read_study
    from reportgen.reading.layout import find_studies
    from reportgen.reading.summary import describe_variables
    from reportgen.support.workers import Workers

    plans, stray = find_studies(str(directory))
    tell(check_strays(stray, strict), stray, directory)
    with Workers() as workers:
        for plan in plans:
            outcome, study = Outcome(plan.name), None
            show_progress(f"{plan.name}: reading")
            with contained(outcome):
                study = read_study(plan, flags, strict, workers, outcome)
                outcome.understood += describe_variables(study) if study else []
            show_progress("")
            tell([outcome], [], directory)
            yield plan, study, outcome
    if strict and stray:
        sys.exit(1)


@main.command()
@directory_argument
@setting_flags
@_strict
def check(directory: Path, strict: bool, **flags: Any) -> None:
    """Say how DIR is understood, and what is wrong with it. Writes nothing."""
    with usage_errors():
        errors = [outcome.error for _, _, outcome in _read_all(directory, given_settings(flags), strict)]
    sys.exit(1 if any(errors) else 0)


main.add_command(search)


@main.command()
@directory_argument
def init(directory: Path) -> None:
    """Write a commented reportgen.toml for each study in DIR that has none."""
    from reportgen.publishing.output import write_new
    from reportgen.reading.load import study_folder
    from reportgen.reading.summary import starting_settings

    with usage_errors():
        for plan, study, outcome in _read_all(directory, {}, strict=False):
            path = Path(os.path.relpath(study_folder(plan)), plan.settings_file)
            written = write_new(path, starting_settings(plan.name, study, outcome.error))
            say(f"Wrote {path}" if written else f"Kept {path}, which already exists")


@main.command()
@directory_argument
def fetch(directory: Path) -> None:
    """Download the files that DIR's reportgen.toml files list."""
    from reportgen.reading.fetch import fetch_study
    from reportgen.reading.layout import find_studies

    with usage_errors():
        plans, _ = find_studies(str(directory))
    listed = failed = False
    for plan in plans:
        try:
            for line in fetch_study(plan):
                listed = True
                say(f"{plan.name}: {line}")
        except Problem as problem:
            failed = True
            say(f"Error: {plan.name}: {problem}", err=True, fg="red")
    if not listed and not failed:
        say("No study lists files to download.")
    sys.exit(1 if failed else 0)


@main.command()
@directory_argument
@click.option(
    "--install",
    required=True,
    metavar="SOURCE",
    help="What pip installs reportgen from: a git+https URL, or a path.",
)
def pages(directory: Path, install: str) -> None:
    """Add a workflow that builds DIR and deploys it to GitHub Pages.

    Run it at the top of your repository.
    """
    from reportgen.publishing.workflow import add_workflow

    with usage_errors():
        path = add_workflow(directory, install)
    say(
        f"Wrote {path}. Commit it, and in the repository's Settings, under Pages, set Source to GitHub "
        "Actions."
    )
