"""The tables of scores and of gains."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean, stdev
from typing import Any

from msgspec.structs import asdict

from reportgen.analyses.systems.evaluation import MAJORITY, Pair, Ranking
from reportgen.analyses.systems.page.view import View, runs_in_the_way, standing
from reportgen.analyses.systems.tables import run_names
from reportgen.report.document import Column, Table
from reportgen.report.numbers import whole
from reportgen.report.text import best
from reportgen.stats.metrics.accuracy import Accuracy
from reportgen.stats.metrics.base import Score

LONGEST_UNBROKEN = 16


def filled(
    caption: str, columns: list[Column], rows: Sequence[dict[str, Any]], paper: str | None = None
) -> Table:
    """A table without the columns that would be empty."""
    return Table(
        caption, [each for each in columns if any(row[each.key] is not None for row in rows)], rows, paper
    )


def score_columns(view: View, ranking: Ranking, key: str) -> list[Column]:
    top, names = next(iter(ranking.scores.values())).value, view.names

    def show(score: Score) -> str:
        text = names.mean_and_sd(score)
        return best(text) if score.value > top - 1e-12 else text

    return [
        Column(key, view.heading(ranking.metric), show),
        Column(f"{key}_interval", names.interval_heading(), partial(names.score_range, ranking.metric)),
    ]


def score_cells(score: Score | None, key: str) -> dict[str, Any]:
    return {key: score, f"{key}_interval": score and score.interval}


def system_column(view: View) -> Column:
    is_long = max(map(len, view.ranking.scores)) > LONGEST_UNBROKEN
    return Column("system", "System", view.names.name, "w" if is_long else "l")


def verdict_table(view: View, ranking: Ranking, systems: list[str], caption: str, paper: str | None) -> Table:
    """Each system's score, and how it stands against the finding's system."""
    columns = [system_column(view), Column("verdict", "Verdict", view.names.standing, "l")]
    columns += [*score_columns(view, ranking, "score"), Column("p", "p", view.short_p)]
    rows = [
        {"system": name, **score_cells(ranking.scores[name], "score")}
        | {"verdict": None if name == view.subject else standing(ranking, name, view.subject)}
        | {"p": None if name == view.subject else ranking.pair(name, view.subject).p_holm}
        for name in systems
    ]
    return filled(caption, columns, rows, paper)


def _ranges(ranks: list[int]) -> str:
    """[1, 2, 3, 5] is "1–3, 5"."""
    present = set(ranks)
    firsts, lasts = ([rank for rank in ranks if rank + step not in present] for step in (-1, 1))
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))


def all_scores_table(view: View, caption: str) -> Table:
    ranking, ranks = view.ranking, {name: rank for rank, name in enumerate(view.ranking.scores, 1)}
    columns = [
        Column("rank", "Rank"),
        system_column(view),
        Column("baseline", "Against majority", view.names.standing, "l"),
        Column("alike", "Tied with ranks", _ranges, "l"),
        Column("correct", "Correct", whole),
        *(each for n, other in enumerate(view.rankings) for each in score_columns(view, other, f"score_{n}")),
    ]
    rows = []
    for name, score in ranking.scores.items():
        alike = [
            rank for each, rank in ranks.items() if each != name and not ranking.pair(name, each).differs
        ]
        row = {"rank": ranks[name], "system": name, "alike": alike or None}
        row["baseline"] = view.against_baseline(name) if view.has_baseline and name != MAJORITY else None
        row["correct"] = score.answers.correct if Accuracy.key in view.evaluation.rankings else None
        for number, other in enumerate(view.rankings):
            row |= score_cells(other.scores.get(name), f"score_{number}")
        rows.append(row)
    return filled(caption, columns, rows)


def _pair_column(view: View) -> Column:
    return Column("pair", "Pair", lambda pair: view.names.less(*pair), "w")


def gains_table(
    view: View, ranking: Ranking, pairs: list[Pair], caption: str, paper: str | None = None
) -> Table:
    names, metric = view.names, ranking.metric
    columns = [
        _pair_column(view),
        Column("shown", "Gain"),
        Column("interval", names.interval_heading(), str),
        Column("p_holm", "Holm p", view.short_p),
    ]
    rows = [
        asdict(pair)
        | {"shown": (best if pair.differs else str)(names.gap(metric, pair.gain))}
        | {
            "pair": (pair.system, pair.other),
            "interval": None if pair.low is None else names.gap_range(metric, pair),
        }
        for pair in pairs
    ]
    return filled(caption, columns, rows, paper)


def power_table(view: View, pairs: list[Pair]) -> Table:
    say = view.prose("comparisons")
    columns = [
        _pair_column(view),
        Column("p", "p before correction", view.p_value),
        Column("detectable", "Detectable gain"),
        Column("needed", "Items needed"),
    ]
    rows = []
    for pair in pairs:
        for_runs = bool(runs_in_the_way(view.ranking, pair))
        reach = {"detectable": say.detectable(pair, for_runs), "needed": say.needed(pair, for_runs)}
        rows.append({"pair": (pair.system, pair.other), "p": pair.p, **reach})
    return Table(say.power_caption(), columns, rows)


def _spread(runs: list[dict[int, float]]) -> dict[str, Any] | None:
    values = [[run[fold] for fold in sorted(run)] for run in runs]
    flat = [value for run in values for value in run]
    return {"runs": values, "mean": fmean(flat), "sd": stdev(flat)} if len(flat) > 1 else None


def runs_table(view: View) -> Table:
    say, folds = view.prose("scores"), view.split.folds
    columns = [system_column(view), score_columns(view, view.ranking, "score")[0]]
    columns += [
        Column("runs", "Each run", say.each_run, "w"),
        Column("folds", "Each fold", say.each_fold, "w"),
    ]
    rows = [
        {
            "system": name,
            "score": score,
            "folds": _spread(folds.scores.get(name, [])[: len(score.by_run)]) if folds else None,
        }
        | {
            "runs": None
            if score.sd is None
            else list(zip(run_names(score), score.by_run.tolist(), strict=True))
        }
        for name, score in view.ranking.scores.items()
    ]
    return filled(say.runs_caption(), columns, [row for row in rows if row["runs"] or row["folds"]])


def folds_table(view: View, pairs: list[Pair]) -> Table | None:
    tests = view.split.folds.p if view.split.folds else {}
    columns = [_pair_column(view), Column("models", "These models: Holm p", view.p_value)]
    columns.append(Column("methods", "The methods: Holm p", view.p_value))
    rows = [
        {"pair": names, "models": pair.p_holm, "methods": tests[names][1]}
        for pair in pairs
        if (names := (pair.system, pair.other)) in tests
    ]
    return Table(view.prose("scores").folds_caption(), columns, rows) if rows else None
