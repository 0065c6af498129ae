"""The systems' scores as the CSV files and results.json have them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import asdict

from reportgen.analyses.systems.evaluation import MAJORITY, Evaluation, Ranking
from reportgen.analyses.systems.result import ClassifierResult, SplitResult
from reportgen.stats.answers import Answers
from reportgen.stats.metrics.accuracy import Accuracy, discordant
from reportgen.stats.metrics.base import Score
from reportgen.stats.metrics.by_class import MacroF1
from reportgen.stats.proportions import Interval, ZTest, z_test

Row = dict[str, Any]


def classroom_test(evaluation: Evaluation, name: str) -> ZTest | None:
    """The z test of a system's accuracy against the majority baseline's."""
    if name == MAJORITY or not evaluation.items.has_labels:
        return None
    own, baseline = (evaluation.rankings[Accuracy.key].scores[each] for each in (name, MAJORITY))
    return z_test(own.value, baseline.value, len(evaluation.items), own.alpha)


def _ends(prefix: str, interval: Interval | None) -> Row:
    return dict(zip((f"{prefix}low", f"{prefix}high"), interval or (None, None), strict=True))


def _system_rows(split: str, evaluation: Evaluation, result: ClassifierResult) -> Iterator[Row]:
    converged, accuracy = (
        {model.name: model.converged for model in result.models},
        evaluation.rankings.get(Accuracy.key),
    )
    for name, score in evaluation.main.scores.items():
        row: Row = {"split": split, "system": name, "items": len(evaluation.items)}
        row["correct"] = score.answers.correct if accuracy else None
        for key in (Accuracy.key, MacroF1.key):
            own = evaluation.rankings[key].scores[name] if key in evaluation.rankings else None
            row |= {key: own and own.value, **_ends(f"{key}_", own.interval if own else None)}
        has_baseline = name != MAJORITY and evaluation.items.has_labels
        pair, z = (
            accuracy.pair(name, MAJORITY) if accuracy and has_baseline else None,
            classroom_test(evaluation, name),
        )
        row |= {"z": z and z.z, "z_p": z and z.p, "p": pair and pair.p, "p_holm": pair and pair.p_holm}
        row |= _ends("wald_", z.wald if z else None) | _ends("critical_", z.accepted if z else None)
        yield row | {"runs": len(score.by_run), "converged": converged.get(name)}


def _comparison_rows(split: str, evaluation: Evaluation) -> Iterator[Row]:
    accuracy, macro = (evaluation.rankings.get(each.key) for each in (Accuracy, MacroF1))
    for (system, other), pair in accuracy.pairs.items() if accuracy else ():
        wins, losses = discordant(evaluation.answers[system], evaluation.answers[other])
        by_f1 = macro.pair(system, other) if macro else None
        yield {
            "split": split,
            "system": system,
            "other": other,
            "only_system": wins,
            "only_other": losses,
            "gain": pair.gain,
            "gain_low": pair.low,
            "gain_high": pair.high,
            "p": pair.p,
            "p_holm": pair.p_holm,
            "detectable_gain": pair.detectable,
            "items_needed": pair.items_needed and float(pair.items_needed),
            "macro_f1_gain": macro and macro.scores[system].value - macro.scores[other].value,
            "macro_f1_p": by_f1 and by_f1.p,
            "macro_f1_p_holm": by_f1 and by_f1.p_holm,
        }


def _rankings(split: SplitResult) -> Iterator[tuple[Row, Ranking]]:
    """Each metric once: over the chosen classes, if it is the study's own and there are any."""
    for subset, evaluation in (("all", split.evaluation), ("unseen", split.unseen)):
        for ranking in [evaluation.main, *evaluation.others] if evaluation else ():
            if evaluation and (
                ranking is evaluation.main or ranking.metric.key != evaluation.main.metric.key
            ):
                yield {"split": split.name, "subset": subset}, ranking


def _score_row(name: str, metric: str, score: Score) -> Row:
    row = {"system": name, "metric": metric, "score": score.value, **_ends("", score.interval)}
    row |= {"runs": len(score.by_run), "sd": score.sd, "items": len(score.answers.items)}
    return row | {"classes": "; ".join(score.metric.classes) or None}


def _score_rows(split: SplitResult) -> Iterator[Row]:
    for key, ranking in _rankings(split):
        yield from (key | _score_row(name, ranking.metric.key, each) for name, each in ranking.scores.items())
    for name, each in split.calibrations.items():
        yield {"split": split.name, "subset": "all"} | _score_row(name, "brier", each.brier)


def _gain_rows(split: SplitResult) -> Iterator[Row]:
    for key, ranking in _rankings(split):
        by_folds = split.folds.p if split.folds and ranking is split.evaluation.main else {}
        for names, pair in ranking.pairs.items():
            folds_p, folds_p_holm = by_folds.get(names, (None, None))
            yield key | {
                "system": pair.system,
                "other": pair.other,
                "metric": ranking.metric.key,
                "gain": pair.gain,
                "low": pair.low,
                "high": pair.high,
                "p": pair.p,
                "p_holm": pair.p_holm,
                "family": pair.family.value,
                "detectable_gain": pair.detectable,
                "items_needed": pair.items_needed and float(pair.items_needed),
                "folds_p": folds_p,
                "folds_p_holm": folds_p_holm,
            }


def run_names(score: Score) -> list[str]:
    names = score.answers.predictions.run_names
    return names if len(names) == len(score.by_run) else [str(run + 1) for run in range(len(score.by_run))]


def _run_rows(split: SplitResult) -> Iterator[Row]:
    for key, ranking in _rankings(split):
        by_folds = split.folds.scores if split.folds and ranking is split.evaluation.main else {}
        for name, score in ranking.scores.items():
            row, names = key | {"system": name, "metric": ranking.metric.key}, run_names(score)
            for run, value in zip(names, score.by_run.tolist(), strict=True) if len(names) > 1 else ():
                yield row | {"run": run, "fold": None, "score": value}
            for run, folds in zip(names, by_folds.get(name, []), strict=False):
                yield from (
                    row | {"run": run, "fold": fold + 1, "score": folds[fold]} for fold in sorted(folds)
                )


def class_rows(answers: Answers, labels: list[str]) -> Iterator[Row]:
    """Precision (None for a class that is never predicted), recall and F1 by class."""
    hits, sizes, gold = answers.tallies.transpose(1, 2, 0)
    for place in np.flatnonzero(answers.items.support):
        right, items, said = hits[place].mean(), gold[place, 0], (sizes - gold)[place].mean()
        yield {
            "label": labels[answers.items.labels[place]],
            "items": round(items),
            "precision": right / said if said else None,
            "recall": right / items,
            "f1": np.mean(2 * hits[place] / sizes[place]),
        }


def _confusion_rows(answers: Answers, labels: list[str]) -> Iterator[Row]:
    names, matrix = [*(labels[each] for each in answers.items.labels), None], answers.confusion
    for gold, said in zip(*np.nonzero(matrix), strict=True):
        yield {"label": names[gold], "predicted": names[said], "items": matrix[gold, said]}


def classifier_rows(result: ClassifierResult, labels: list[str]) -> dict[str, list[Row]]:
    """The tables that have any rows."""
    tables = defaultdict[str, list[Row]](list)
    for split in result.splits:
        items = split.evaluation.items
        tables["scores"] += _score_rows(split)
        tables["gains"] += _gain_rows(split)
        tables["runs"] += _run_rows(split)
        tables["systems"] += _system_rows(split.name, split.evaluation, result)
        tables["comparisons"] += _comparison_rows(split.name, split.evaluation)
        for name, score in split.evaluation.main.scores.items() if items.has_labels else ():
            key = {"split": split.name, "system": name}
            tables["classes"] += (key | row for row in class_rows(score.answers, labels))
            if items.label_sets is None:
                tables["confusions"] += (key | row for row in _confusion_rows(score.answers, labels))
        for name, each in split.calibrations.items():
            tables["calibration"] += (
                {
                    "split": split.name,
                    "system": name,
                    "probability": claimed,
                    "observed": seen,
                    "items": count,
                }
                for claimed, seen, count in zip(each.claimed, each.observed, each.items, strict=True)
            )
    return {name: rows for name, rows in tables.items() if rows}


def classifiers_json(result: ClassifierResult, rows: dict[str, list[Row]]) -> Row:
    return {
        "metric": result.splits[0].evaluation.main.metric.key,
        "held_out": result.held_out,
        "train_items": result.train_items,
        "models": list(map(asdict, result.models)),
        **{name: rows.get(name, []) for name in ("scores", "systems", "comparisons", "classes")},
        "splits": {
            split.name: {
                "majority": split.majority and ", ".join(split.majority),
                "tied_for_best": split.evaluation.main.tied,
                "answers_outside_labels": {
                    name: sum(each.predictions.outside.values())
                    for name, each in split.evaluation.answers.items()
                    if each.predictions.outside
                },
                "units_also_in_train": split.shared_units,
                "texts_also_in_train": split.leaked,
                "without_those_texts": split.unseen
                and {
                    "systems": list(_system_rows(split.name, split.unseen, result)),
                    "comparisons": list(_comparison_rows(split.name, split.unseen)),
                },
            }
            for split in result.splits
        },
    }
