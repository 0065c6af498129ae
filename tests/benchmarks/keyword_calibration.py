"""False keywords on real corpora: python -m tests.benchmarks.keyword_calibration WORK"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from msgspec import structs
from scipy import sparse

from reportgen.stats.verdict_test.judging import judge
from tests.benchmarks.keyword_corpora import counted
from tests.keyword_simulation import ALPHA, Trial, deal

MOST_DOCUMENTS = {"ungdc": 400, "imdb": 2000}
"""Each run draws so many afresh from the largest corpora."""


def _drawn(generator, corpus, count):
    return generator.permutation(len(corpus.lengths))[:count]


def documents(generator, corpus, most, shares=(1, 1), count=None):
    rows = _drawn(generator, corpus, count or most)
    return Trial.of(corpus.counts[rows], deal(generator, len(rows), shares))


def shorter(generator, corpus, most, times):
    whole, cut = np.array_split(_drawn(generator, corpus, most), 2)
    matrix = sparse.vstack([corpus.counts[whole], corpus.shortened(generator, cut, times)], "csr")
    return Trial.of(matrix, np.repeat([0, 1], [len(whole), len(cut)]))


def by_author(generator, corpus, most):
    groups = deal(generator, corpus.authors.max() + 1, (1, 1))[corpus.authors]
    return Trial.of(corpus.counts, groups, corpus.authors)


def authors_on_both_sides(generator, corpus, most, shares=(1, 1)):
    return Trial.of(corpus.counts, deal(generator, len(corpus.lengths), shares), corpus.authors)


def pairs(generator, corpus, most, count):
    """The two halves of each text, one to each group at random."""
    rows = _drawn(generator, corpus, count)
    half, first = corpus.lengths[rows] // 2, generator.integers(0, 2, len(rows))
    matrix = corpus.stretches(np.r_[corpus.starts[rows], corpus.starts[rows] + half], np.r_[half, half])
    return Trial.of(matrix, np.r_[first, 1 - first], np.tile(np.arange(len(rows)), 2))


def confounded(generator, corpus, most, within, count=None):
    """The chance of the second group runs from 15% in the first topic to 85% in the last."""
    rows = _drawn(generator, corpus, count or most)
    topics = corpus.groups[rows]
    groups = generator.random(len(rows)) < np.linspace(0.15, 0.85, len(corpus.labels))[topics]
    return Trial.of(corpus.counts[rows], groups.astype(int), strata=topics if within else None)


def pieces(generator, corpus, most, tokens, count=400):
    """Whole texts against as many texts of the same lengths, each made of pieces of many others."""
    whole, cut = np.array_split(_drawn(generator, corpus, count), 2)
    sizes = corpus.lengths[cut] // tokens
    starts = np.concatenate(
        [corpus.starts[row] + tokens * np.arange(n) for row, n in zip(cut, sizes, strict=True)]
    )
    mixed = corpus.stretches(generator.permutation(starts), np.full(len(starts), tokens))
    units = np.r_[np.arange(len(whole)), len(whole) + np.repeat(np.arange(len(cut)), sizes)]
    groups = np.repeat([0, 1], [len(whole), len(starts)])
    return Trial.of(sparse.vstack([corpus.counts[whole], mixed], "csr"), groups, units)


# Where groups are dealt at random, another deal of a sample costs a fraction of a fresh sample.
FRESH, DEALT = 1, 20
CONDITIONS = {
    "Equal groups": (documents, DEALT, "sotu bbc imdb ungdc"),
    "Sizes 1:9": (partial(documents, shares=(1, 9)), DEALT, "sotu bbc imdb ungdc"),
    "6 and 6 documents": (partial(documents, count=12), DEALT, "sotu bbc ungdc"),
    "5 and 45 documents": (partial(documents, shares=(1, 9), count=50), DEALT, "sotu bbc ungdc"),
    "Few long novels, 10 and 10": (documents, DEALT, "eltec-fr"),
    "Few long novels, 5 and 15": (partial(documents, shares=(1, 3)), DEALT, "eltec-fr"),
    "Tweets and messages": (documents, DEALT, "tweet-sentiment sms-tsv waimai"),
    "Tweets, 1:9": (partial(documents, shares=(1, 9)), DEALT, "tweet-sentiment"),
    "Several documents per author": (by_author, DEALT, "sotu loc"),
    "Authors in both groups": (authors_on_both_sides, DEALT, "sotu loc"),
    "Authors in both groups, 1:4": (partial(authors_on_both_sides, shares=(1, 4)), DEALT, "sotu"),
    "20 pairs": (partial(pairs, count=20), DEALT, "ungdc"),
    "200 pairs": (partial(pairs, count=200), DEALT, "bbc imdb"),
    "Groups tied to topic, within topic": (
        partial(confounded, within=True, count=600),
        DEALT,
        "bbc gnad gum",
    ),
    "20 groups": (partial(documents, shares=(1,) * 20), DEALT, "bbc banking77"),
    "One group 5 times shorter": (partial(shorter, times=5), FRESH, "bbc gnad imdb sotu"),
    "One group 30 times shorter": (partial(shorter, times=30), FRESH, "bbc sotu ungdc"),
    "Not null: groups tied to topic, topic ignored": (
        partial(confounded, within=False, count=600),
        FRESH,
        "bbc",
    ),
    "Not null: whole texts against mixed 20-word pieces": (partial(pieces, tokens=20), FRESH, "bbc"),
}


def trials(make, corpus, most, runs, deals):
    """How many keywords the verdict test and χ² report in each run. Each sample serves `deals` runs."""
    generator = np.random.default_rng(1)
    for seed in range(runs // deals):
        trial = make(generator, corpus, most)
        found = judge(trial.counts, trial.sample, alpha=ALPHA, deals=deals - 1, seed=seed)
        for labels, keywords in zip(
            [trial.sample.labels, *found.deals], [found.is_keyword.sum(), *found.placebo], strict=True
        ):
            yield (
                keywords,
                len(replace(trial, sample=structs.replace(trial.sample, labels=labels)).by_chi2()[0]),
            )


@click.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.option("--runs", default=200, show_default=True)
@click.option("--only", default="", help="Run the conditions whose names contain this.")
def main(work, runs, only):
    click.echo("| Condition | Corpus | Verdict test: runs with a keyword | χ²: runs | χ²: median keywords |")
    click.echo("|---|---|--:|--:|--:|")
    for condition, (make, deals, names) in CONDITIONS.items():
        for name in names.split() if only in condition else []:
            found = trials(make, counted(work, name), MOST_DOCUMENTS.get(name), runs, deals)
            verdict, chi2 = np.array(list(found)).T
            click.echo(
                f"| {condition} | `{name}` | {np.mean(verdict > 0):.1%} | {np.mean(chi2 > 0):.0%} | "
                f"{np.median(chi2):,.0f} |"
            )


if __name__ == "__main__":
    main()
