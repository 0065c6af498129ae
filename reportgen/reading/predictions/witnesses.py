"""What a file of predictions repeats of the gold table, and so shows about any way to join the two."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum

from msgspec import Struct

from reportgen.reading import names
from reportgen.reading.predictions import headings
from reportgen.reading.predictions.gold import Gold, common_start, words_of
from reportgen.reading.predictions.scores import are_fractions
from reportgen.reading.tables.table import Table
from reportgen.support.arrays import Array


class Repeats(Enum):
    TEXTS = "texts"
    LABELS = "gold labels"
    VALUES = "values"


class Witness(Struct, frozen=True):
    column: int
    repeats: Repeats
    theirs: Sequence[str]
    ours: Sequence[str]

    def against(self, rows: Array) -> list[int]:
        """The file's rows that contradict a join, which gives the file's row for each item."""
        pairs = zip(rows.tolist(), self.ours, strict=True)
        unlike = [
            (row, ours) for row, ours in pairs if ours and self.theirs[row] and self.theirs[row] != ours
        ]
        if self.repeats is Repeats.TEXTS and unlike:
            # Texts get cut, cleaned and wrapped in prompts, so a few may differ. None may be another item's.
            every = set(self.ours)
            unlike = [
                (r, ours) for r, ours in unlike if self.theirs[r] in every or not _alike(self.theirs[r], ours)
            ]
            if len(unlike) <= len(rows) / 10 and not any(self.theirs[row] in every for row, _ in unlike):
                return []
        return sorted(row for row, _ in unlike)


class RecodedLabels(Witness, frozen=True):
    """Gold labels under other names, such as numbers: each name must go with one label."""

    def against(self, rows: Array) -> list[int]:
        pairs = [(row, ours) for row, ours in zip(rows.tolist(), self.ours, strict=True) if ours]
        counts = Counter((self.theirs[row], ours) for row, ours in pairs)
        meaning = {theirs: ours for (theirs, ours), _ in reversed(counts.most_common())}
        return sorted(row for row, ours in pairs if meaning[self.theirs[row]] != ours)


def _alike(first: str, second: str) -> bool:
    """Whether the shorter text is in the longer, but for spacing and for words that were taken out."""
    short, long = sorted((first, second), key=len)
    remaining = iter(long.split())
    return short.replace(" ", "") in long.replace(" ", "") or all(word in remaining for word in short.split())


def _without_template(texts: Sequence[str]) -> list[str]:
    """What is left of prompts without the words that all begin and end with."""
    head = common_start(texts).rfind(" ") + 1
    tail = common_start([text[::-1] for text in texts]).rfind(" ") + 1
    return [text[head : len(text) - tail] for text in texts]


def _of_texts(table: Table, column: int, gold: Gold) -> Witness | None:
    cells, key = table.columns[column], table.keys[column]
    is_written = any(" " in cell.strip() or not cell.isascii() for cell in cells[:50])
    if not is_written or gold.vocabulary.holds_labels(cells) or not gold.texts:
        return None
    sample, every = list(map(words_of, cells[:200])), set(gold.texts) - {""}
    is_same = sum(each in every for each in sample) > len(sample) / 2
    is_headed = key in names.TEXT[0] or (
        key in gold.columns and list(map(words_of, gold.columns[key][:20])) == gold.texts[:20]
    )
    sentences = [text for text in every if text.count(" ") > 1 or not text.isascii()]
    is_prompt = (
        not is_same
        and key not in headings.ANSWER
        and all(any(text in each for text in sentences) for each in sample[:10])
    )
    if not (is_same or is_headed or is_prompt):
        return None
    theirs = list(map(gold.words_of, cells))
    return Witness(column, Repeats.TEXTS, _without_template(theirs) if is_prompt else theirs, gold.texts)


def may_be_recoded(table: Table, column: int, gold: Gold) -> bool:
    """Whether a column that nothing explains could be answers in another coding."""
    key, cells = table.keys[column], table.columns[column]
    is_explained = key in gold.columns or key in headings.DESCRIPTIVE or key in headings.SCORE
    return (
        not is_explained
        and 1 < len(set(cells)) <= 2 * len(gold.vocabulary.labels) + 2
        and not gold.vocabulary.holds_labels(cells)
    )


def _of_labels(table: Table, column: int, gold: Gold) -> Witness | None:
    """A column is a copy of the gold labels by its heading, or by having just as many of each."""
    cells, key = table.columns[column], table.keys[column]
    others = [c for c in range(len(table.columns)) if c != column and not are_fractions(table.columns[c])]
    is_headed = headings.is_gold(key) or (
        key in names.LABEL[1] and any(headings.is_prediction(table.keys[c]) for c in others)
    )
    most = 2 * len(gold.vocabulary.labels) + 2
    if not gold.vocabulary.has_sets and len(set(cells)) > most:
        return None
    theirs = gold.vocabulary.keys(cells)
    if is_headed:
        if len(set(theirs) & set(gold.labels)) > len(set(theirs) - {""}) / 2:
            return Witness(column, Repeats.LABELS, theirs, gold.labels)
        is_recoded = len(set(theirs) - {""}) >= len(set(gold.labels) - {""})
        return RecodedLabels(column, Repeats.LABELS, theirs, gold.labels) if is_recoded else None
    has_rival = any(may_be_recoded(table, each, gold) for each in others)
    if has_rival and key not in headings.OUTPUT and Counter(theirs) == Counter(gold.labels):
        return Witness(column, Repeats.LABELS, theirs, gold.labels)
    return None


def _of_values(table: Table, column: int, gold: Gold) -> Witness | None:
    key = table.keys[column]
    if key not in gold.columns or key in headings.ANY_GOLD or gold.columns[key][:50] == gold.rows.labels[:50]:
        return None
    theirs, ours = list(map(gold.id_key, table.columns[column])), list(map(gold.id_key, gold.columns[key]))
    is_copy = Counter(theirs) == Counter(ours) and not gold.vocabulary.holds_labels(ours, 0.99)
    return Witness(column, Repeats.VALUES, theirs, ours) if is_copy else None


def witnesses_in(table: Table, gold: Gold, chosen: Sequence[int]) -> list[Witness]:
    """`chosen` are the columns that settings name as answers."""
    found = (
        _of_texts(table, column, gold) or _of_labels(table, column, gold) or _of_values(table, column, gold)
        for column, key in enumerate(table.keys)
        if column not in chosen
        and not headings.is_prediction(key)
        and key != names.column_key(gold.rows.id_name)  # it is the join
    )
    return list(filter(None, found))
