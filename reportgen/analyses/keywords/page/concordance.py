"""The listed words in context: where in the corpus they occur, and their concordance lines."""

from reportgen.analyses.keywords.contexts import Contexts
from reportgen.analyses.keywords.page.words import Words
from reportgen.report import charts
from reportgen.report.document import Block, Column, Figure, Paragraph, Table
from reportgen.report.text import code, excerpt, strong

STRIPS = 16
MOST_STRIPS = 25
_CONCORDANCE = [
    Column("before", "Before", excerpt),
    Column("word", "Word", strong, "l"),
    Column("after", "After", excerpt, "l"),
    Column("source", "Source", code, "l"),
]


def strips_figure(words: Words, contexts: Contexts) -> list[Figure]:
    if not contexts.strips:
        return []
    say = words.prose("contexts")
    each = max(1, STRIPS // words.group_count)
    fallen = min(2, each // 3)
    rows = [row for one in words.listings for row in one.top[: each - fallen] + one.fallen[:fallen]]
    rows = list(dict.fromkeys(rows))[:MOST_STRIPS]
    own, rest = map(list, zip(*(contexts.strips[row] for row in rows), strict=True))
    chart = charts.Strips(words.figure_labels(rows), words.colours_of(rows), own, rest, words.legend(rows))
    return [Figure("dispersion", say.strips_caption(rows), say.strips_alt(rows), chart)]


def context_blocks(words: Words, contexts: Contexts) -> list[Block]:
    say = words.prose("contexts")

    def concordance(number: int) -> list[Block]:
        lines = [
            line._asdict() for row in words.listings[number].rows for line in contexts.lines.get(row, [])
        ]
        return [Table(say.concordance_caption(number), _CONCORDANCE, lines)] if lines else []

    return [
        *strips_figure(words, contexts),
        Paragraph(say.about_lines()),
        *words.per_group(say.concordance_title(), concordance),
    ]
