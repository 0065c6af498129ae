"""The list of analyses, and the loop that runs them."""

from collections.abc import Callable

from reportgen.analyses.base import Analysis, Context, NotApplicable
from reportgen.analyses.coders.analysis import CoderAnalysis
from reportgen.analyses.collocates.analysis import CollocateAnalysis
from reportgen.analyses.confounding.analysis import ConfoundingAnalysis
from reportgen.analyses.errors.analysis import ErrorAnalysis
from reportgen.analyses.inventory.analysis import InventoryAnalysis
from reportgen.analyses.keywords.analysis import KeywordAnalysis
from reportgen.analyses.planned.analysis import PlannedAnalysis
from reportgen.analyses.systems.analysis import SystemAnalysis
from reportgen.analyses.trends.analysis import TrendAnalysis
from reportgen.counting.corpus import Corpus
from reportgen.model.study import Study
from reportgen.report.document import Block
from reportgen.report.quotes import Quoter
from reportgen.support.workers import Workers

# In the page's order. Each can use the results of those before it.
ANALYSES: list[type[Analysis]] = [
    PlannedAnalysis,
    KeywordAnalysis,
    ConfoundingAnalysis,
    TrendAnalysis,
    CollocateAnalysis,
    SystemAnalysis,
    ErrorAnalysis,
    CoderAnalysis,
    InventoryAnalysis,
]


def analyse(
    study: Study,
    corpus: Corpus | None,
    workers: Workers,
    progress: Callable[[str], None] = lambda _: None,
    draw_ahead: Callable[[list[Block]], None] = lambda _: None,
    on_finished: Callable[[Analysis], None] = lambda _: None,
) -> Context:
    """Lay the study's design over its counted documents, and run every analysis that is wanted."""
    whole, rows = study, study.design.rows
    study, corpus = study.select(rows), corpus and corpus.select(rows)
    if corpus:  # what is private is first needed after the tests
        workers.start(corpus.shown, rows[:0])
    context = Context(
        study=study, whole=whole, corpus=corpus, workers=workers, quoter=Quoter(study), draw_ahead=draw_ahead
    )
    wanted = [each for kind in ANALYSES if (each := kind(context)).is_wanted()]

    def succeeds(analysis: Analysis, step: Callable[[], None]) -> bool:
        progress(analysis.say.progress())
        try:
            step()
        except NotApplicable as reason:
            context.skipped[analysis] = str(reason)
        return analysis not in context.skipped

    for analysis in [each for each in wanted if succeeds(each, each.start)]:
        if succeeds(analysis, analysis.compute):
            context.finished.append(analysis)
            on_finished(analysis)
    return context
