"""The evidence behind the keywords, each part one click away."""

from statistics import median_low

import numpy as np
from scipy import special

from reportgen.analyses.keywords.columns import columns
from reportgen.analyses.keywords.contexts import Contexts
from reportgen.analyses.keywords.page.classic import classic_blocks
from reportgen.analyses.keywords.page.concordance import context_blocks
from reportgen.analyses.keywords.page.words import Words
from reportgen.analyses.keywords.page.worked import worked_blocks
from reportgen.analyses.keywords.placebo import DEALS, Placebo
from reportgen.report import charts
from reportgen.report.document import Block, Bullets, Column, Details, Figure, Paragraph, Section, Table
from reportgen.report.numbers import whole
from reportgen.report.prose import Prose

MOST_FALLEN = 20


def _fallen(words: Words, say: Prose) -> list[Block]:
    reported, keys = words.result.chi2_reported, ["term", "group", "verdict", "count", "other_count", "chi2"]
    return [
        Paragraph(say.fallen(reported.sum(), words.result.is_keyword[reported].sum())),
        words.table(say.fallen_caption(), words.fallen[:MOST_FALLEN], [*keys, "reason"]),
    ]


def _placebo(placebo: Placebo, alpha: float, say: Prose) -> list[Block]:
    by_chance = int(np.searchsorted(special.bdtr(np.arange(DEALS + 1), DEALS, alpha), 0.95))
    tests = sorted(placebo.real)
    shown = [
        Column("test", "Test", say.test_name, "l"),
        Column("real", "Real groups", whole),
        Column("median", "Random, median", whole),
        Column("most", "Random, most", whole),
    ]
    real, dealt = [placebo.real[test] for test in tests], [placebo.shuffled[test] for test in tests]
    rows = [
        {"test": test, "real": count, "median": median_low(counts), "most": max(counts)}
        for test, count, counts in zip(tests, real, dealt, strict=True)
    ]
    chart = charts.PlaceboDots(list(map(say.test_name, tests)), real, dealt)
    return [
        Paragraph(say.placebo_question(), "question"),
        Paragraph(say.placebo(placebo.shuffled, by_chance)),
        Figure("placebo", say.dots_caption(), say.dots_alt(rows), chart, paper=True),
        Table(say.placebo_caption(), shown, rows, "placebo"),
        Paragraph(say.placebo_limit(), "limit"),
    ]


def checks_with_figures(words: Words, contexts: Contexts) -> list[Details]:
    """These need no lines, so they can be drawn while the lines are found."""
    say, placebo = words.prose("checks", deals=DEALS), words.result.placebo
    return [
        Details(say.placebo_title(), _placebo(placebo, words.study.settings.alpha, say) if placebo else []),
        Details(say.worked_title(), worked_blocks(words, contexts)),
    ]


def checks_section(words: Words, contexts: Contexts, with_figures: list[Details]) -> Section:
    say = words.prose("checks", deals=DEALS)
    glossary = Bullets([say.glossary_entry(each) for each in columns().values() if each.gloss])
    parts = [
        Details(say.units_title(), [Paragraph(say.units_counted())]),
        Details(say.contexts_title(), context_blocks(words, contexts)),
        Details(say.fallen_title(), _fallen(words, say) if words.fallen else []),
        *with_figures,
        Details(say.classic_title(), classic_blocks(words)),
        Details(say.glossary_title(), [glossary]),
    ]
    return Section("evidence", say.title(), [each for each in parts if each.blocks])
