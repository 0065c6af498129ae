"""False keywords and trends, end to end: python -m tests.benchmarks.comparison_calibration WORK"""

from functools import partial
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace

from reportgen.analyses.registry import analyse
from reportgen.counting.count import count_study
from reportgen.reading.layout import find_studies
from reportgen.reading.load import load_study
from reportgen.support.workers import Workers
from tests.shared import unpacked

BY_YEAR = {"filename": "{number:d}_{president}_{year:d}", "time": "year"}


def by_topic(generator, study, within):
    """The chance of the second group runs from 15% in the first topic to 85% in the last."""
    topic = study.documents.variables["group"]
    groups = generator.random(len(topic.codes)) < np.linspace(0.15, 0.85, len(topic.values))[topic.codes]
    strata = topic if within else None
    return replace(
        study.design, labels=["A", "B"], groups=groups.astype(int), label_variable="drawn", strata=strata
    )


def shuffled_years(generator, study):
    time = study.design.time
    return replace(study.design, time=replace(time, codes=generator.permutation(time.codes)))


CONDITIONS = {
    "Years shuffled": ("inaugurals", BY_YEAR, shuffled_years, "trends"),
    "Years shuffled, by president": ("inaugurals", BY_YEAR | {"unit": "president"}, shuffled_years, "trends"),
    "Groups by topic, no `within`": ("bbc", {}, partial(by_topic, within=False), "keywords"),
    "Groups by topic, `within` topic": ("bbc", {}, partial(by_topic, within=True), "keywords"),
}


def trials(folder, settings, draw, table, runs):
    """For each run, how many words are confirmed, and whether the caveat names a tie."""
    generator = np.random.default_rng(1)
    with Workers(1) as workers:
        study = load_study(find_studies(str(folder))[0][0], settings | {"only": "keywords"}, workers)
        corpus = count_study(study, workers)
        for _ in range(runs):
            context = analyse(replace(study, design=draw(generator, study)), corpus, workers)
            ties = [tie for each in context.finished if each.key == "confounding" for tie in each.ties]
            yield context.tables()[table]["verdict"].to_pylist().count("keyword"), bool(ties)


@click.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--runs", default=200, show_default=True)
@click.option("--only", default="", help="Run the conditions whose names contain this.")
def main(work, runs, only):
    click.echo(
        "| Condition | Corpus | Runs | Runs with a confirmed word | Median words | Runs that name a tie |"
    )
    click.echo("|---|---|--:|--:|--:|--:|")
    for condition, (name, *setup) in CONDITIONS.items():
        if only in condition:
            words, ties = np.array(list(trials(unpacked(work, name), *setup, runs))).T
            click.echo(
                f"| {condition} | `{name}` | {runs:,} | {np.mean(words > 0):.1%} | {np.median(words):,.0f} | "
                f"{ties.mean():.0%} |"
            )


if __name__ == "__main__":
    main()
