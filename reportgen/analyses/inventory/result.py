"""What a study holds: sizes and lengths per group and split, and its empty and repeated texts."""

import numpy as np
from msgspec import Struct

from reportgen.counting.corpus import Corpus
from reportgen.model.documents import NO_SPLIT, SPLITS
from reportgen.model.study import Study
from reportgen.support.arrays import Array, run_lengths

MOST_EXAMPLES = 5


class Part(Struct, frozen=True):
    group: str
    split: str | None
    documents: int
    tokens: int | None
    lengths: list[float] | None
    """The shortest document, the three quartiles and the longest, in tokens."""


class Inventory(Struct, frozen=True):
    groups: list[Part]
    types: list[int] | None
    by_split: list[Part]
    empty: int = 0
    copies: int = 0
    """Documents that repeat an earlier one."""
    conflicts: int = 0
    """Texts that occur under more than one label."""
    near_copies: int = 0
    """Documents that nearly repeat an earlier one, other than `copies`."""
    examples: dict[str, list[str]] | None = None


def _part(label: str, split: str | None, documents: Array, corpus: Corpus | None) -> Part:
    if corpus is None:
        return Part(label, split, len(documents), None, None)
    lengths = corpus.lengths[documents]
    return Part(
        label,
        split,
        len(documents),
        int(lengths.sum()),
        np.quantile(lengths if len(lengths) else [0], [0, 0.25, 0.5, 0.75, 1]).tolist(),
    )


def take_inventory(study: Study, corpus: Corpus | None) -> Inventory:
    members = study.design.members()
    groups = [
        _part(label, None, own, corpus) for label, own in zip(study.design.labels, members, strict=True)
    ]
    by_split = [
        _part(label, SPLITS[split], own[study.documents.splits[own] == split], corpus)
        for label, own in zip(study.design.labels, members, strict=True)
        for split in np.unique(study.documents.splits[own])
        if split != NO_SPLIT
    ]
    if corpus is None or study.documents.texts is None:
        return Inventory(groups, None, by_split)

    is_member, types = np.zeros(len(corpus.lengths), bool), []
    for own in members:
        is_member[:], is_member[own] = False, True
        types.append(int(np.count_nonzero(corpus.term_totals(is_member)[: corpus.word_count])))
    first, has_words = study.documents.texts.first_copy, corpus.lengths > 0
    copies = np.flatnonzero((first != np.arange(len(first))) & has_words)
    conflicting = copies[study.design.groups[copies] != study.design.groups[first[copies]]]
    original = corpus.first_near_copy
    near = np.setdiff1d(np.flatnonzero((original != np.arange(len(first))) & has_words), copies)
    examples = {
        "empty": [
            study.published_source(each) for each in np.flatnonzero(~has_words)[:MOST_EXAMPLES].tolist()
        ],
        **{
            kind: [
                f"{study.published_source(each)} = {study.published_source(earlier[each])}"
                for each in documents[:MOST_EXAMPLES].tolist()
            ]
            for kind, documents, earlier in (
                ("copies", copies, first),
                ("conflicts", conflicting, first),
                ("near_copies", near, original),
            )
        },
    }
    conflicts = len(run_lengths(np.sort(first[conflicting]))[0])
    return Inventory(
        groups, types, by_split, int((~has_words).sum()), len(copies), conflicts, len(near), examples
    )
