"""The planned entries' uses in a frequency list, for a study with no second group."""

import dataclasses

import numpy as np
from msgspec import Struct

from reportgen.counting.count import count_corpus
from reportgen.counting.matching.entries import Entry, spell
from reportgen.counting.matching.matches import Matches
from reportgen.model.study import Study
from reportgen.support.spool import Texts
from reportgen.support.workers import Workers


class Reference(Struct, frozen=True, kw_only=True):
    counts: list[int | None]
    """For each planned entry. None if it is or holds a phrase, which a list of words cannot show."""
    tokens: int


def _is_one_token(entry: Entry) -> bool:
    return all(len(parts) == 1 and not parts[0].is_run for parts in entry.spellings)


def in_reference(
    study: Study, families: list[tuple[list[list[str]], bool]], workers: Workers
) -> Reference | None:
    """Match the list's words as texts would be. A family is its lists of entries, and whether case counts."""
    if not study.reference or study.documents.texts is None or study.documents.texts.tagged is not None:
        return None
    corpus = count_corpus(Texts(study.reference), dataclasses.replace(study.settings, phrases=1), workers)
    frequencies = np.array(list(study.reference.values()), np.int64)
    counts: list[int | None] = []
    for lists, keep_case in families:
        uses = frequencies @ Matches.find(corpus, lists, workers, keep_case).count()
        counts += [
            count if all(map(_is_one_token, spell(corpus.tokenizer, entries))) else None
            for entries, count in zip(lists, uses.tolist(), strict=True)
        ]
    tokens = int(frequencies @ corpus.lengths)
    return Reference(counts=counts, tokens=tokens) if tokens else None
