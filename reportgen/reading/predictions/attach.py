"""Give a study its systems and its coders."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from reportgen.model.design import EXCLUDED, Design
from reportgen.model.documents import NO_SPLIT, SPLITS, TEST
from reportgen.model.predictions import Coders, Predictions
from reportgen.model.study import Study
from reportgen.problems import Problem, printable, quoted
from reportgen.reading import names
from reportgen.reading.predictions import headings, long
from reportgen.reading.predictions.answers import Answers, Coded, Run, combined
from reportgen.reading.predictions.columns import listed
from reportgen.reading.predictions.matching import Matcher
from reportgen.reading.predictions.vocabulary import OUTSIDE, Vocabulary
from reportgen.reading.rows import WHOLE_STUDY, Rows, picked
from reportgen.reading.variables.typed import Source
from reportgen.settings import Settings, toml_value
from reportgen.support.arrays import Array, encode

_stacked = partial(combined, np.array)


def _table_folds(rows: Rows, members: Array) -> Array | None:
    """The gold table's own folds, which hold for every system that gives none."""
    for name, cells in rows.columns.items():
        if names.column_key(name) in headings.FOLD:
            codes, values = long.tidied(picked(cells, members))
            return codes if len(values) > 1 and "" not in values else None
    return None


def _by_system(answers: Answers, rows: Rows) -> dict[tuple[int, str], list[Run]]:
    """Each system's runs, on the usable rows alone."""
    grouped: dict[tuple[int, str], list[Run]] = {}
    for split in dict.fromkeys(run.split for run in answers.runs):
        members = rows.in_split(split)
        usable, folds = np.flatnonzero(rows.usable[members]), _table_folds(rows, members)
        for run in answers.runs:
            if run.split == split and len(usable):
                own = run.folds if run.folds is not None and run.folds.any() else folds
                grouped.setdefault((split, printable(run.system)), []).append(
                    replace(run, folds=own).select(usable)
                )
    return grouped


def _are_scores(runs: Sequence[Run]) -> bool:
    scored, labelled = (
        [run for run in runs if (run.scores is None) == has_labels] for has_labels in (False, True)
    )
    if scored and labelled:
        raise Problem(
            f"{scored[0].origin}: it has a score for each item, and {labelled[0].origin} has labels. Give "
            "every system's answers in the same form."
        )
    return bool(scored)


def _predictions(name: str, runs: Sequence[Run], matcher: Matcher | None) -> Predictions:
    folds = _stacked(
        [None if run.folds is None else np.unique(run.folds, return_inverse=True)[1] for run in runs]
    )
    run_names = [printable(run.name) or str(place) for place, run in enumerate(runs, 1)]
    if matcher is None:
        blank = np.full((len(runs), len(runs[0].codes)), OUTSIDE, np.int16)
        scores = _stacked([run.scores for run in runs])
        return Predictions(name=name, runs=blank, scores=scores, folds=folds, run_names=run_names)
    matched = list(map(matcher.match, runs))
    return Predictions(
        name=name,
        runs=np.array([each.labels for each in matched], np.int16),
        label_sets=_stacked([each.sets for each in matched]),
        has_outside=_stacked([each.has_outside for each in matched]),
        class_scores=_stacked([each.class_scores for each in matched]),
        folds=folds,
        run_names=run_names,
        outside=dict(matcher.outside),
    )


def _coders(study: Study, rows: Rows, coded: Coded, systems: Mapping[tuple[int, str], list[Run]]) -> Coders:
    count, usable, settings = len(study.documents), rows.usable[coded.rows], study.settings
    entries = np.flatnonzero(usable)
    given = Source.of("", picked(coded.cells, entries), exact=settings.exact_labels)
    # Groups that are something other than what was coded add nothing to the coders' values.
    is_gold = not set(map(given.key, given.cells)).isdisjoint(map(given.key, study.design.labels))
    cells = [*picked(coded.cells, entries), *(study.design.labels if is_gold else ())]
    values = Source.of("", cells, exact=settings.exact_labels).categories
    vocabulary = Vocabulary(values.values, settings, {})
    said: dict[str, Array] = {}
    answered: dict[str, Array] = {}
    for (split, name), (run, *_) in systems.items():
        if is_gold and run.scores is None:
            members = study.documents.splits == split
            said.setdefault(name, np.full(count, OUTSIDE))[members] = Matcher.labels_of(run, vocabulary)
            answered.setdefault(name, np.zeros(count, bool))[members] = True
    unit = settings.unit if isinstance(settings.unit, str) and settings.unit in rows.cells else rows.unit_name
    units = None
    if unit and settings.unit != "document":
        units = Source.of("", picked(rows.cells[unit], np.flatnonzero(rows.usable))).categories.codes + 1
    return Coders(
        coder=encode(picked(coded.coders, entries))[0],
        item=(np.cumsum(rows.usable) - 1)[coded.rows[usable]],
        answer=values.codes[: len(entries)],
        item_count=count,
        values=values.values,
        are_gold=coded.ties is not None,
        ties=0 if coded.ties is None else int(rows.usable[coded.ties].sum()),
        systems=said,
        answered=answered,
        units=units,
    )


def _design(study: Study, rows: Rows, answers: Answers) -> Design:
    design, coded = study.design, answers.coded
    whole = Design(labels=[WHOLE_STUDY], groups=np.zeros(len(study.documents), np.int64), has_labels=False)
    if _are_scores(answers.runs):
        return whole
    if answers.runs and not design.has_labels:
        raise Problem(
            f"{answers.runs[0].origin}: there are predictions but no gold labels. Name their column in "
            'reportgen.toml: label = "COLUMN"'
        )
    if coded is None or coded.ties is None:
        return design
    is_tie = np.isin(np.flatnonzero(rows.usable), coded.ties)
    if is_tie.any():
        study.audit.remarks.append(
            f"Items with no one commonest answer, and so no gold label: {is_tie.sum():,} of "
            f"{len(is_tie):,}. They count only towards agreement."
        )
    are_measures = study.settings.scale in ("interval", "ratio") and not answers.runs
    if is_tie.all() or (are_measures and is_tie.mean() > 0.5):
        return whole
    present = np.unique(design.groups[~is_tie & (design.groups != EXCLUDED)])
    groups = np.where(is_tie | (design.groups == EXCLUDED), EXCLUDED, np.searchsorted(present, design.groups))
    return replace(design, labels=[design.labels[each] for each in present], groups=groups)


def _check_named(answers: Answers, settings: Settings) -> None:
    for key, setting in (("answer", settings.answer), ("score", settings.score)):
        if unused := [each for each in listed(setting) if each not in answers.named]:
            hint = ' Systems in the table of items are listed by "predictions".' if key == "answer" else ""
            raise Problem(
                f"reportgen.toml: {key} = {toml_value(unused[0])} names no column of a file in predictions/ "
                f"or of a table of {key}s. Correct or remove that line.{hint}"
            )


def attach(study: Study, rows: Rows, answers: Answers) -> Study:
    """The study with its systems and coders. Its documents are the usable rows, in order."""
    _check_named(answers, study.settings)
    study.audit.remarks += answers.remarks
    if answers.defaults and not (study.settings.metric or study.settings.classes):
        study = replace(study, settings=dataclasses.replace(study.settings, **answers.defaults))
    grouped, splits = _by_system(answers, rows), study.documents.splits
    study = replace(study, design=_design(study, rows, answers))
    if grouped and (splits == NO_SPLIT).all():
        study = replace(study, documents=replace(study.documents, splits=np.full_like(splits, TEST)))
    # What a coder said is an answer in the right coding, even if it is never the gold label.
    labels = set(map(names.label_key, study.design.labels))
    said = set(answers.coded.cells) if answers.coded else set()
    aliases = {each: "" for each in sorted(said) if names.label_key(each) not in labels} | answers.class_names
    systems: dict[int, list[Predictions]] = {}
    for (split, name), runs in grouped.items():
        if not study.design.has_labels and runs[0].scores is None:
            continue
        matcher = Matcher(study, split, aliases) if study.design.has_labels else None
        systems.setdefault(split, []).append(_predictions(name, runs, matcher))
        if matcher:
            study.audit.remarks += matcher.remarks(f"{quoted([name])} on the {SPLITS[split]} split")
    coders = _coders(study, rows, answers.coded, grouped) if answers.coded else None
    return replace(study, systems=systems, coders=coders)
