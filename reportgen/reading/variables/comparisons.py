"""Lay each of a study's comparisons over its documents."""

import dataclasses
from collections import Counter
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.model.design import EXCLUDED, Design
from reportgen.model.documents import DEV, SPLITS, TEST, TRAIN
from reportgen.model.predictions import Predictions
from reportgen.model.study import Study
from reportgen.problems import Problem, printable, quoted
from reportgen.reading.rows import Rows
from reportgen.reading.variables.catalogue import Catalogue
from reportgen.reading.variables.designs import Designer
from reportgen.settings import Settings, validated
from reportgen.settings.reading import COMPARISON_KEYS
from reportgen.support.arrays import Array


def _own_settings(study: Study, key: str, overrides: dict[str, Any]) -> Settings:
    given = validated(overrides, f"[comparisons.{key}]")
    if shared := sorted(given.keys() - COMPARISON_KEYS):
        raise Problem(
            f"[comparisons.{key}]: {shared[0]} holds for the whole study, which is read and counted once. "
            "Move that line above the first [heading]."
        )
    return dataclasses.replace(
        study.settings, **{"title": f"{study.title}: {key}", **given, "comparisons": {}}
    )


def _regrouped(system: Predictions, group_of: Array, count: int) -> Predictions:
    """The same answers, where labels were merged or dropped. A dropped label is a wrong answer."""
    runs, scores = np.append(group_of, -1)[system.runs].astype(system.runs.dtype), system.class_scores
    # Scores on an unknown scale cannot be added up, so merged classes keep only their labels.
    if scores is not None:
        is_merged = (group_of != EXCLUDED).sum() > count
        scores = None if is_merged else scores[:, :, np.argsort(group_of)[-count:]]
    return replace(system, runs=runs, class_scores=scores)


def _systems(study: Study, design: Design) -> dict[int, list[Predictions]]:
    kept, count = design.groups != EXCLUDED, len(design.labels)
    if not study.systems or design.labels is study.design.labels:
        return study.systems
    group_of = np.full(len(study.design.labels), EXCLUDED)
    group_of[study.design.groups[kept]] = design.groups[kept]
    if np.array_equal(group_of, np.arange(count)):
        return study.systems
    return {split: [_regrouped(s, group_of, count) for s in each] for split, each in study.systems.items()}


def _check_splits(study: Study) -> None:
    documents, design = study.documents, study.design
    if design.label_sets is not None:
        return
    members = [(documents.splits == split) & (design.groups != EXCLUDED) for split in range(len(SPLITS))]
    trained = np.unique(design.groups[members[TRAIN]])
    for split in (DEV, TEST):
        own = np.unique(design.groups[members[split]])
        if len(trained) and len(own) and not np.isin(own, trained).any():
            theirs, ours = (quoted(design.labels[each] for each in groups) for groups in (own, trained))
            raise Problem(
                f"{documents.files[documents.file_of[members[split].argmax()]]}: the {SPLITS[split]} split "
                f"has the labels {theirs}, and train has {ours}. Code them alike or, if its labels are "
                "hidden, move it away."
            )


def _without_own_label(settings: Settings, catalogue: Catalogue) -> Settings:
    """The study's `within` holds for a comparison, but for the variable that is now the label."""
    if not settings.label:
        return settings
    label = catalogue.name("label", settings.label)
    return dataclasses.replace(
        settings, within=[each for each in settings.strata if catalogue.name("within", each) != label]
    )


def _compared(study: Study, rows: Rows, catalogue: Catalogue, name: str, settings: Settings) -> Study:
    earlier = study.audit
    audit = replace(earlier, left_out=list(earlier.left_out), remarks=list(earlier.remarks))
    designer = Designer(study, rows, catalogue, settings, audit)
    design, documents = designer.design(), study.documents
    lost = Counter(each.file for each in audit.left_out[len(earlier.left_out) :])
    audit.tables = [replace(each, read=each.read - lost[each.file]) for each in audit.tables]
    if recoded := {each.variable.name: each.variable for each in designer.recoded.values()}:
        documents = replace(documents, variables=documents.variables | recoded)
    compared = replace(
        study,
        name=printable(name),
        settings=settings,
        documents=documents,
        design=design,
        audit=audit,
        slices=designer.slices(),
        systems=_systems(study, design) if designer.has_own_labels else {},
        coders=study.coders if designer.has_own_labels else None,
    )
    if designer.has_own_labels:
        _check_splits(compared)
    return compared


def _with_variables(study: Study, rows: Rows, catalogue: Catalogue, every: list[Settings]) -> Study:
    units = [each.unit for each in every if each.unit not in (None, "", "document")]
    catalogue.units = {catalogue.name("unit", each) for each in units if each} | {rows.unit_name or ""}
    return replace(study, documents=replace(study.documents, variables=catalogue.variables()))


def lay_out(study: Study, rows: Rows) -> Study:
    """Apply the settings to a study that `assemble` made of these rows, and add its comparisons."""
    settings = study.settings
    own = {key: _own_settings(study, key, overrides) for key, overrides in settings.comparisons.items()}
    catalogue = Catalogue(rows, settings)
    study = _with_variables(study, rows, catalogue, [settings, *own.values()])
    others = []
    for key, each in own.items():
        try:
            if settings.within and "within" not in settings.comparisons[key]:
                each = _without_own_label(each, catalogue)
            compared = _compared(study, rows, catalogue, f"{study.name}-{key}", each)
            others.append(replace(compared, comparison=key))
        except Problem as problem:
            raise Problem(f"[comparisons.{key}]: {problem}") from problem
    if others and not (study.design.has_labels or settings.time or study.systems or study.coders):
        return replace(study, comparisons=others, has_page=False)
    return replace(_compared(study, rows, catalogue, study.name, settings), comparisons=others)
