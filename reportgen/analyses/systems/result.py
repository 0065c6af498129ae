"""Is this classifier really better?"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from reportgen.analyses.base import Context, NotApplicable
from reportgen.analyses.systems.baselines import Model, free_name, start_training
from reportgen.analyses.systems.choice import choose_metrics
from reportgen.analyses.systems.constants import Constant, always, better_constant, commonest
from reportgen.analyses.systems.evaluation import DICTIONARY, MAJORITY, UNIGRAM, Cast, Evaluation, evaluate
from reportgen.analyses.systems.folds import Folds, cross_validation
from reportgen.analyses.systems.holdout import hold_out
from reportgen.model.documents import DEV, NO_SPLIT, SPLITS, TEST, TRAIN
from reportgen.model.predictions import Predictions
from reportgen.model.study import Study
from reportgen.problems import Problem, quoted, suggestion
from reportgen.stats.answers import Answers, Items
from reportgen.stats.calibration import Calibration, calibration
from reportgen.stats.metrics.auc import Auc
from reportgen.stats.metrics.base import Metric
from reportgen.support.arrays import Array


class SplitResult(Struct, frozen=True, kw_only=True):
    name: str
    members: Array
    """Its items' places among the study's documents."""
    majority: list[str] | None
    """What that baseline answers. None where there are only per-item scores, and so no baselines."""
    evaluation: Evaluation
    constant: Constant | None
    folds: Folds | None
    calibrations: dict[str, Calibration]
    leaked: int | None
    """Evaluated texts that also occur in the training split; None where that cannot be checked."""
    unseen: Evaluation | None
    """The same without those texts, if there are any and the rest can be scored."""
    shared_units: int


class ClassifierResult(Struct, frozen=True, kw_only=True):
    splits: list[SplitResult]
    """The one that gives the finding, test if there is one, comes first."""
    held_out: bool
    train_items: int
    models: list[Model]


def _gather(
    study: Study, splits: Array, split: int, majority: Array, trained: list[Predictions]
) -> tuple[dict[str, Answers], Cast]:
    design, is_member = study.design, splits == split
    units, sets = (None if each is None else each[is_member] for each in (design.units, design.label_sets))
    items = Items.of(design.groups[is_member], units, sets, design.has_labels)
    systems = {MAJORITY: always(majority, design, len(items))} if design.has_labels else {}
    systems |= {each.name: each.select(is_member[splits != TRAIN]) for each in trained}
    ours, focus = systems.keys() & {MAJORITY, UNIGRAM, DICTIONARY}, study.settings.focus
    for system in study.systems.get(split, []):
        systems[name := free_name(system.name, set(systems), "predictions")] = system
        focus = name if system.name == study.settings.focus else focus
    cast = Cast(own=frozenset(systems.keys() - ours), focus=focus if focus in systems else None)
    return {name: Answers(items, each) for name, each in systems.items()}, cast


def _evaluate_split(
    context: Context, metrics: list[Metric], splits: Array, split: int, trained: list[Predictions]
) -> SplitResult | None:
    study, design = context.study, context.study.design
    members, is_train = np.flatnonzero(splits == split), splits == TRAIN
    majority = commonest(design, is_train if is_train.any() else members)
    answers, cast = _gather(study, splits, split, majority, trained)
    if not (evaluation := evaluate(answers, metrics, cast, study.settings, context.workers)):
        return None
    leaked = unseen = None
    if (corpus := context.corpus) is not None and is_train.any():
        is_seen = np.isin(corpus.first_copy[members], corpus.first_copy[is_train & (corpus.lengths > 0)])
        if 0 < (leaked := int(is_seen.sum())) < len(members):
            unseen = evaluate(evaluation.select(~is_seen), metrics, cast, study.settings, context.workers)
    shared = () if design.units is None else np.intersect1d(design.units[members], design.units[is_train])
    calibrations = {
        name: calibration(answers[name], study.settings.alpha) for name in evaluation.main.contenders
    }
    return SplitResult(
        name=SPLITS[split],
        members=members,
        majority=[design.labels[each] for each in majority] if design.has_labels else None,
        evaluation=evaluation,
        constant=better_constant(evaluation, design, members) if design.has_labels else None,
        folds=cross_validation(evaluation.main),
        calibrations={name: each for name, each in calibrations.items() if each},
        leaked=leaked,
        unseen=unseen,
        shared_units=len(shared),
    )


def _in_order(study: Study, splits: list[SplitResult]) -> list[SplitResult]:
    """The author's own systems are the question, so a split that has them leads."""
    if not splits:
        raise Problem(
            "The chosen metric is undefined on the evaluated items: they lack the chosen classes, or have "
            "only one class. Change metric or classes in reportgen.toml."
        )
    focus = study.settings.focus
    if focus is not None and not any(each.evaluation.main.cast.focus for each in splits):
        names = dict.fromkeys(name for each in splits for name in each.evaluation.main.contenders)
        raise Problem(f"focus: no system is called {quoted([focus])}. {suggestion(focus, names)}")
    return sorted(
        splits,
        key=lambda each: (not each.evaluation.main.cast.focus, SPLITS.index(each.name) not in study.systems),
    )


def start_classifiers(context: Context) -> Callable[[], ClassifierResult]:
    """Start training the baselines. The function returned waits for them, then compares all systems."""
    study, corpus, metrics = context.study, context.corpus, choose_metrics(context.study)
    splits, present = study.documents.splits, set(np.unique(study.documents.splits).tolist())
    held_out = not study.systems and (NO_SPLIT in present or len(present) == 1)
    if held_out:
        if corpus is None:
            raise NotApplicable("There are no predictions, and no texts to learn from.")
        if len(study.design.labels) < 2:
            raise NotApplicable("There is only one group, so there is nothing to classify.")
        splits = hold_out(study, corpus.first_near_copy)
    with_scores = any(isinstance(each, Auc) for each in metrics)
    training = start_training(context, splits == TRAIN, with_scores)
    evaluated = [
        split for split in (TEST, DEV) if (splits == split).any() and (training or split in study.systems)
    ]
    if not evaluated:
        raise NotApplicable("There are no predictions, and no training split with two labels to learn from.")

    def finish() -> ClassifierResult:
        trained = [wait() for wait in training]
        results = (
            _evaluate_split(context, metrics, splits, n, [said for _, said in trained]) for n in evaluated
        )
        return ClassifierResult(
            splits=_in_order(study, [each for each in results if each]),
            held_out=held_out,
            train_items=int((splits == TRAIN).sum()),
            models=[model for model, _ in trained],
        )

    return finish
