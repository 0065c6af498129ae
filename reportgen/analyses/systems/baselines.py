"""Classifiers that need no settings. Each sees the training split and nothing else."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from scipy import sparse, special

from reportgen.analyses.base import Context
from reportgen.analyses.systems.evaluation import DICTIONARY, MAJORITY, UNIGRAM
from reportgen.analyses.verdict.terms import testable_terms
from reportgen.analyses.verdict.units import gather_units
from reportgen.counting.corpus import Corpus
from reportgen.counting.matching.matches import Matches
from reportgen.model.design import EXCLUDED
from reportgen.model.predictions import Predictions
from reportgen.problems import printable
from reportgen.report.prose import Prose
from reportgen.support.arrays import Array
from reportgen.support.workers import TRAINING

LIST_WORDS = 50
CANDIDATES = 200
STRONGEST = 10


class Model(Struct, frozen=True):
    name: str
    features: int
    converged: bool
    strongest: dict[str, list[tuple[str, float]]]
    """For each label, the features that speak most for it, with their weights."""
    lists: dict[str, list[str]] = field(default_factory=dict)
    remark: str = ""


def _presence(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones(matrix.nnz, np.int8), matrix.indices, matrix.indptr), matrix.shape)


Pending = Callable[[], tuple[Model, Predictions]]
"""Waits for a model, and gives it with its predictions for every document outside the training split."""


class Trainer:
    def __init__(self, context: Context, corpus: Corpus, is_train: Array, with_scores: bool) -> None:
        self.context, self.corpus, self.is_train, self.with_scores = context, corpus, is_train, with_scores
        self.study, self.workers, self.design = context.study, context.workers, context.study.design
        self.totals = corpus.term_totals(is_train)
        self.say = Prose("systems/baselines")

    def _predict(self, name: str, features: sparse.csr_array, classes: Array, weights: Array) -> Predictions:
        margins, sets = features @ weights[:, :-1].T + weights[:, -1], self.design.label_sets
        predictions = Predictions(name=name, runs=classes[margins.argmax(axis=1)][None])
        if sets is None and not self.with_scores:
            return predictions
        scores = np.zeros((1, len(margins), len(self.design.labels)))
        if sets is not None:
            scores[:] = sets[self.is_train].all(axis=0)
        is_yes_or_no = sets is not None or len(classes) == 2
        scores[0][:, classes] = special.expit(margins) if is_yes_or_no else special.softmax(margins, axis=1)
        return replace(
            predictions,
            label_sets=None if sets is None else scores > 0.5,
            class_scores=scores if self.with_scores else None,
        )

    def _fit(
        self,
        name: str,
        features: Callable[[Array], sparse.csr_array],
        feature_names: Callable[[Array], list[str]],
        lists: dict[str, list[str]] | None = None,
        remark: str = "",
    ) -> Pending:
        """`features` gives those of the chosen documents."""
        labels = self.design.groups if self.design.label_sets is None else self.design.label_sets
        train = _presence(features(self.is_train))
        fitting = self.workers.submit(TRAINING, "fit", train, labels[self.is_train], self.workers.jobs)
        rest = _presence(features(~self.is_train))

        def finish() -> tuple[Model, Predictions]:
            classes, all_weights, converged = fitting.result()
            strongest = {}
            for group, weights in zip(classes, all_weights[:, :-1], strict=True):
                best = np.argsort(-weights, kind="stable")[:STRONGEST]
                best = best[weights[best] > 0]
                strongest[self.design.labels[group]] = list(
                    zip(feature_names(best), weights[best].tolist(), strict=True)
                )
            model = Model(name, rest.shape[1], converged, strongest, lists or {}, remark)
            return model, self._predict(name, rest, classes, all_weights)

        return finish

    def unigram(self) -> Pending:
        seen = np.flatnonzero(self.totals[: self.corpus.word_count])
        return self._fit(
            UNIGRAM,
            lambda rows: self.corpus.matrix[rows][:, seen],
            lambda best: self.corpus.shown(seen[best]),
        )

    def _from_lists(
        self, name: str, counts: sparse.csr_array, lists: dict[str, list[str]], remark: str
    ) -> Pending:
        names = [self.say.list_feature(each) for each in lists]
        return self._fit(name, counts.__getitem__, lambda best: [names[each] for each in best], lists, remark)

    def given_dictionary(self, name: str, lists: dict[str, list[str]]) -> Pending:
        matches = Matches.find(self.corpus, list(lists.values()), self.workers, self.study.settings.keep_case)
        found = ([each.text for each in wordings[:LIST_WORDS]] for wordings in matches.wordings())
        missing = [self.context.quoter.mask(printable(entry)) for entry in matches.unmatched]
        shown = dict(zip(map(printable, lists), found, strict=True))
        return self._from_lists(name, matches.count(), shown, self.say.missing_entries(missing))

    def _pruned(self, candidates: dict[str, Array]) -> dict[str, list[int]]:
        """Keep a word only if the texts that it adds to its list's reach lean to its group.

        A list is one yes/no feature, so a single common word would make it say yes to everything.
        """
        terms = np.unique(np.concatenate(list(candidates.values())))
        users = self.corpus.matrix[:, terms][self.is_train].tocsc()
        groups, sets, lists = (
            self.design.groups[self.is_train],
            self.design.label_sets,
            dict[str, list[int]](),
        )
        for group, (label, ranked) in enumerate(candidates.items()):
            is_own = groups == group if sets is None else sets[self.is_train, group]
            worth = np.where(is_own, len(groups) - is_own.sum(), -is_own.sum())
            kept = lists.setdefault(label, [])
            for term, column in zip(ranked.tolist(), np.searchsorted(terms, ranked), strict=True):
                texts = users.indices[users.indptr[column] : users.indptr[column + 1]]
                if len(kept) < LIST_WORDS and worth[texts].sum() > 0:
                    kept.append(term)
                    worth[texts] = 0
        return lists

    def _candidates(self) -> dict[str, tuple[Array, bool]]:
        """Each label's training keywords in rank order, or else its highest-ranked words; and which."""
        study, corpus, design = self.study, self.corpus, self.design
        if not len(tested := testable_terms(study, corpus, self.totals)):
            return dict.fromkeys(design.labels, (tested, False))
        training = replace(design, groups=np.where(self.is_train, design.groups, EXCLUDED), strata=None)
        units = gather_units(corpus, training, seed=study.settings.seed)
        verdicts = units.judge(corpus, tested, study.settings.alpha, self.workers)
        candidates, is_keyword = {}, verdicts.is_keyword
        for group, label in enumerate(design.labels):
            ranked = verdicts.of_group(group)
            keywords = ranked[is_keyword[ranked]]
            chosen = (keywords if len(keywords) else ranked)[:CANDIDATES]
            candidates[label] = tested[verdicts.cells.columns[chosen]], bool(len(keywords))
        return candidates

    def drawn_dictionary(self) -> Pending:
        corpus, candidates = self.corpus, self._candidates()
        lists = self._pruned({label: terms for label, (terms, _) in candidates.items()})
        without = sum(not has_keywords for _, has_keywords in candidates.values())
        members = [(term, place) for place, terms in enumerate(lists.values()) for term in terms]
        terms, places = np.array(members, np.int32).reshape(-1, 2).T
        belongs = sparse.csr_array(
            (np.ones(len(terms), np.int32), (terms, places)), (corpus.term_count, len(lists))
        )
        shown = {label: corpus.shown(np.array(terms, int)) for label, terms in lists.items()}
        remark = self.say.without_keywords(without, len(lists))
        return self._from_lists(DICTIONARY, corpus.matrix @ belongs, shown, remark)


def free_name(name: str, taken: set[str], kind: str) -> str:
    while name in taken:
        name = f"{name} ({kind})"
    return name


def start_training(context: Context, is_train: Array, with_scores: bool) -> list[Pending]:
    """Our two baselines and the author's dictionaries, if there is anything to learn from."""
    study, corpus, design = context.study, context.corpus, context.study.design
    if corpus is None or not design.has_labels:
        return []
    labels = (design.groups if design.label_sets is None else design.label_sets)[
        is_train & (corpus.lengths > 0)
    ]
    if (labels == labels[:1]).all():
        return []
    trainer = Trainer(context, corpus, is_train, with_scores)
    models = {UNIGRAM: trainer.unigram(), DICTIONARY: trainer.drawn_dictionary()}
    for given, lists in study.settings.dictionaries.items():
        name = free_name(printable(given), {MAJORITY, *models}, "given")
        models[name] = trainer.given_dictionary(name, lists)
    return list(models.values())
