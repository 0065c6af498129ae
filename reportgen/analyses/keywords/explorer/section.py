"""The explorer on the page, and the frequency-against-effect plot that stands in for it on paper."""

import numpy as np
from msgspec.structs import replace

from reportgen.analyses.base import Context
from reportgen.analyses.keywords.compute import Comparison
from reportgen.analyses.keywords.contexts import Contexts, along_text, with_lines
from reportgen.analyses.keywords.explorer.data import explorer_data
from reportgen.analyses.keywords.page.words import Words
from reportgen.model.design import Design
from reportgen.model.study import Study
from reportgen.report import charts
from reportgen.report.document import Figure, Section, Widget

MOST_NAMED = 24


def frequency_plot(words: Words) -> Figure:
    say = words.prose("explorer")
    result, column = words.result, words.columns["effect" if words.result.units else "log_ratio"]
    named = list(filter(words.is_keyword, words.tops)) or words.tops
    chart = charts.Scatter(
        np.log10(result.measures["count"] + result.measures["other_count"]),
        result.measures[column.key] * np.where(result.groups == words.below, -1, 1),
        np.where(result.is_keyword, words.colours[result.groups], -1),
        [(row, result.term(row)) for row in named[:MOST_NAMED]],
        column.heading,
        words.legend(words.tops),
    )
    return Figure("frequency-effect", say.plot_caption(), say.plot_alt(), chart, paper=True)


def explorer_section(words: Words, contexts: Contexts, study: Study) -> Section:
    """`study` gives the rates by period. It is that of `words`, unless these compare two ends of its time."""
    data, say = explorer_data(words, contexts, study), words.prose("explorer")
    introduction = say.introduction(len(data["terms"]))
    return Section("explorer", say.title(), [Widget("explorer", introduction, data, [frequency_plot(words)])])


def time_explorer(context: Context, ends: Design) -> Section:
    """The explorer of a study with a time and no groups. `ends` compares its first and last thirds."""
    assert context.corpus is not None
    study = replace(context.study, design=ends, reference=None)
    result, _, _ = Comparison(study, context.corpus, context.workers).judged()
    words = Words(study, context.corpus, result, is_over_time=True)
    contexts = with_lines(along_text(words), words, context.quoter, context.workers)
    return explorer_section(words, contexts, context.study)
