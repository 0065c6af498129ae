"""Columns of numbers: a score for each class, or one for each item."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reportgen.problems import Problem, quoted
from reportgen.reading import names
from reportgen.reading.predictions.answers import Run
from reportgen.reading.predictions.vocabulary import Vocabulary
from reportgen.reading.tables.table import Table
from reportgen.support.arrays import Array, encode

_WORD = r"(?:p|probs?|probas?|probabilit(?:y|ies)|scores?|logits?|logprobs?|conf|confidence)"
_FORMS = [
    re.compile(rf"(?P<family>(?:.*[_ .])?{_WORD})[_ .:](?:class[_ ])?(?P<label>.+)", re.I),
    re.compile(rf"(?P<family>(?:.*[_ .])?{_WORD})[(\[](?P<label>.+)[)\]]", re.I),
    re.compile(rf"(?P<label>.+)[_ .](?P<family>{_WORD})", re.I),
    re.compile(r"(?P<family>)(?P<label>.+)"),
]
_PROBABILITY = re.compile(r"^(?!.*(gold|true|correct|max))(.*_)?prob(s|as?|abilit(y|ies))?$")
_ROUNDING = 0.03
_FILLER = re.compile(rf"{_WORD}|preds?|predicted|predictions?|label|class|y")
_VERDICTS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "correct": 1.0, "incorrect": 0.0}
_VERDICTS |= {"pass": 1.0, "fail": 0.0}


class Family(Struct, frozen=True):
    """Columns that hold one system's scores for the classes."""

    name: str
    """What their headings share."""
    columns: list[int]
    classes: list[str]
    scores: Array
    """Rows × `classes`."""

    def added_to(self, run: Run) -> Run:
        return replace(run, classes=self.classes, class_scores=self.scores)


def owner(heading: str) -> str:
    """What is left of a heading to name a system.

    >>> owner("pred_bert"), owner("bert_prob"), owner("prediction")
    ('bert', 'bert', '')
    """
    return "_".join(word for word in names.column_key(heading).split("_") if not _FILLER.fullmatch(word))


def number(cell: str) -> float | None:
    cell = cell.strip().replace("−", "-")
    return float(cell.replace(",", ".")) if names.NUMBER.fullmatch(cell) else None


def item_score(cell: str) -> float | None:
    """A number, or a word for right or wrong."""
    return _VERDICTS.get(cell.strip().lower(), number(cell))


def are_numbers(cells: Sequence[str]) -> bool:
    sample = cells[:200]
    return sum(number(cell) is not None or cell == "-inf" for cell in sample) > len(sample) / 2


def are_fractions(cells: Sequence[str]) -> bool:
    return are_numbers(cells) and any((number(cell) or 0) % 1 for cell in cells[:200])


def numbers_in(table: Table, column: int, of_items: bool = False) -> Array:
    codes, cells = encode(table.columns[column])
    values = [
        item_score(c) if of_items else -np.inf if c.strip().lower() == "-inf" else number(c) for c in cells
    ]
    if None in values:
        lacking = np.array([value is None for value in values])[codes]
        raise Problem(
            f"{table.file}, line {table.lines[lacking.argmax()]}: a score is not a number, in "
            f'{lacking.sum():,} of the {len(table):,} rows of column "{table.name(column)}". Correct those '
            f"cells."
        )
    return np.array(values, float)[codes]


def _sums_to_one(table: Table, columns: Iterable[int]) -> bool:
    return bool(np.allclose(sum(numbers_in(table, column) for column in columns), 1, atol=_ROUNDING))


def _class_of(text: str, vocabulary: Vocabulary) -> str | None:
    """The label that part of a heading names: exactly, or with _ for its spaces and hyphens."""
    if vocabulary.known_as(text) is not None:
        return text
    alike = [
        label
        for label in vocabulary.labels
        if re.sub(r"(?<=\w)[ -](?=\w)", "_", label).lower() == text.lower()
    ]
    return alike[0] if len(alike) == 1 else None


def _bare(table: Table, known: dict[int, str], others: dict[int, str]) -> dict[int, str]:
    """Beside columns headed by labels, another may be a class that no item has, or anything else."""
    others = {column: name for column, name in others.items() if number(name) is not None or owner(name)}
    if not others or _sums_to_one(table, known):
        return known
    for extra in (others, *({column: name} for column, name in others.items())):
        if _sums_to_one(table, known | extra):
            return dict(sorted((known | extra).items()))
    scores = np.array([numbers_in(table, column) for column in known])
    rivals = {c: name for c, name in others.items() if (numbers_in(table, c) > scores.max(axis=0)).any()}
    total = scores.sum(axis=0) + sum(numbers_in(table, column) for column in rivals)
    if rivals and (scores.min() < 0 or total.max() > 1 + _ROUNDING):
        raise Problem(
            f"{table.file}: cannot tell whether {quoted(rivals.values())} holds the scores of a class. Head "
            'every class\'s column, and no other, "score_" and then the class.'
        )
    return dict(sorted((known | rivals).items()))  # they share one probability


def _family(table: Table, name: str, headed: dict[int, str], vocabulary: Vocabulary) -> Family | None:
    """One column is enough only as the probability of one of two labels."""
    classes = list(headed.values())
    scores = np.column_stack([numbers_in(table, column) for column in headed])
    if len(classes) > 1:
        return Family(name, list(headed), classes, scores)
    is_probability = re.search(r"(?i)(^|[_ .])p(rob\w*)?$", name) and ((scores >= 0) & (scores <= 1)).all()
    label = vocabulary.places.get(vocabulary.key(classes[0]))
    if not is_probability or len(vocabulary.labels) != 2 or label is None:
        return None
    return Family(
        name, list(headed), [vocabulary.labels[1 - label], *classes], np.hstack([1 - scores, scores])
    )


def families(table: Table, free: Iterable[int], vocabulary: Vocabulary, bare: bool = True) -> list[Family]:
    """Each set of `free` columns whose headings differ only in the class that they name."""
    numeric = [column for column in free if table.header and are_numbers(table.columns[column])]
    found: list[Family | None] = []
    for form in _FORMS if bare else _FORMS[:-1]:
        grouped: dict[str, dict[int, str]] = {}
        for column in numeric:
            if table.header and (match := form.fullmatch(table.header[column])):
                grouped.setdefault(match["family"], {})[column] = match["label"]
        for name, members in grouped.items():
            known = {c: label for c, text in members.items() if (label := _class_of(text, vocabulary))}
            others = {column: text for column, text in members.items() if column not in known}
            numbered = {c: text for c, text in others.items() if re.fullmatch(r"(?i)(label_)?\d+", text)}
            if name and (len(members) > 1 or known):
                classes = members | known
            elif len(known) > 1:
                classes = _bare(table, known, others)
            elif len(numbered) > 1 and any(are_fractions(table.columns[column]) for column in numbered):
                classes = numbered
            else:
                continue
            found.append(_family(table, name, classes, vocabulary))
            numeric = [column for column in numeric if column not in classes]
    # Against 0 and 1, a bare probability is that of 1, unless it is never under a half, as a confidence is.
    for column in numeric if vocabulary.places.keys() == {"0", "1"} else ():
        key, cells = table.keys[column], table.columns[column]
        if _PROBABILITY.search(key) and are_fractions(cells) and numbers_in(table, column).min() < 0.5:
            found.append(_family(table, key, {column: "1"}, vocabulary))
    return [each for each in found if each]
