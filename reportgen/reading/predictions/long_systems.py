"""A study that is one long table: a row for each item and each system or run."""

from collections.abc import Sequence

from msgspec.structs import replace

from reportgen.model.documents import TEST
from reportgen.problems import quoted
from reportgen.reading import names
from reportgen.reading.predictions import headings, long, scores
from reportgen.reading.predictions.answers import Run
from reportgen.reading.predictions.columns import (
    ask_which,
    column_for,
    listed,
    named_columns,
    names_found,
    score_column,
)
from reportgen.reading.predictions.found import Found
from reportgen.reading.predictions.vocabulary import Vocabulary
from reportgen.reading.rows import WHOLE_STUDY
from reportgen.reading.tables.table import find_column
from reportgen.settings import Settings


def without_labels(found: Found) -> Found:
    return found.with_label(headings.NO_LABEL, [WHOLE_STUDY] * len(found.table))


def _answer_columns(
    items: long.Items, gold: int | None, free: Sequence[int], settings: Settings
) -> list[int]:
    table, keys = items.table, items.table.keys
    key, setting = ("answer", settings.answer) if settings.answer else ("predictions", settings.predictions)
    if setting:
        return [find_column(table, key, each) for each in listed(setting)]
    headed = [column for column in free if headings.is_prediction(keys[column])]
    headed = headed or [c for c in free if keys[c] in headings.ANSWER and c != gold and gold is not None]
    if len(headed) > 1:
        raise ask_which(table, "answer", "predictions", headed)
    return headed


def find_long(found: Found, settings: Settings) -> Found | None:
    """None unless a column names the system or run, items recur, and each row has an answer or a score."""
    table, keys = found.table, found.table.keys
    system, runs = headings.first_of(keys, headings.SYSTEM), long.varying(table, headings.RUN)
    is_compared = system in named_columns(table, settings.label) or (system is None and not runs)
    if is_compared or (item := long.item_column(table, settings, {system, *runs})) is None:
        return None
    fold = headings.first_of(keys, headings.FOLD)
    free = [column for column in range(len(keys)) if column not in (system, item, fold, *runs)]
    gold = column_for(table, settings.label, headings.GOLD, *names.LABEL)
    has_answers = any(
        headings.is_prediction(key) or key in headings.ANSWER - {keys[gold or 0]} for key in keys
    )
    text = headings.first_of(keys, *names.TEXT)
    is_marked = settings.score or settings.metric == "mean" or not headings.CORRECT.isdisjoint(keys)
    has_own_texts = text is not None and len(set(table.columns[text])) > len(set(table.columns[item]))
    if has_own_texts and not (has_answers or is_marked):
        return None  # what each model wrote, or reviews of several models
    items = long.Items(table, item)
    answers = [] if settings.score else _answer_columns(items, gold, free, settings)
    families = []
    if gold is not None and not settings.score:
        families = scores.families(table, free, Vocabulary(table.columns[gold], settings, {}), bare=False)
    used = [*answers, *(families[0].columns if families else ())]
    if gold is not None and used:
        items.refuse_differing(gold)
        wholes = [Run.of("", TEST, table.file, table.columns[column]) for column in answers]
        wholes = wholes or [Run.blank("", TEST, table.file, len(table))]
        if families:
            wholes[0] = families[0].added_to(wholes[0])
    elif (mark := score_column(table, settings, free)) is not None:
        if has_own_texts and not is_marked:
            return None
        wholes, used = [Run.scored("", TEST, table.file, scores.numbers_in(table, mark, True))], [mark]
    else:
        return None
    long.refuse_faults(table)
    if text is not None and keys[text] in names.TEXT[0] and wholes[0].scores is None:
        items.refuse_differing(text)
    folds = None if fold is None else long.tidied(table.columns[fold])[0]
    own = []
    for (name, run), rows in long.by_run(table, system, runs).items():
        for whole, column in zip(wholes, used, strict=False):
            heading = str(table.name(column))
            title = f"{name} {heading}".strip() if len(wholes) > 1 else name or heading
            placed = replace(whole, folds=folds).select(items.placed(rows, long.who(title, run)))
            own.append(replace(placed, system=title, name=run, origin=f"{table.file}, {quoted([title])}"))
    remark = f"The systems' answers are in {quoted(map(table.name, used), 4)}."
    gold_name = None if gold is None else table.name(gold)
    found = replace(
        found.folded(items, {system, fold, *runs, *used}, remark),
        runs=own,
        named=names_found(table, settings.answer, settings.score),
    )
    if wholes[0].scores is not None or gold_name is None:
        return without_labels(found)
    return replace(found, label=found.table.find(gold_name))
