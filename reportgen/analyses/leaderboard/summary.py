"""What the leaderboard keeps of a study, so that the study itself can be freed."""

from msgspec import Struct

from reportgen.analyses.base import Context
from reportgen.analyses.systems.analysis import SystemAnalysis
from reportgen.report.prose import Prose


class Entry(Struct, frozen=True, kw_only=True):
    score: float
    low: float | None
    high: float | None
    runs: int
    sd: float | None
    is_tied: bool
    """Whether it is the best, or the paired test cannot tell it from the best."""


class Summary(Struct, frozen=True, kw_only=True):
    study: str
    title: str
    source: str
    """The hash of its input. Several comparisons of one study share it, and count as one data set."""
    split: str
    items: int
    leaked: int
    metric: str
    metric_name: str
    is_bounded: bool
    """Whether a perfect score is 1, so that it can be averaged with other metrics."""
    alpha: float
    entries: dict[str, Entry]
    """The author's systems, best first."""


def summarise(context: Context) -> Summary | None:
    """None for a study with no systems of the author's."""
    found, study = context.find(SystemAnalysis), context.study
    split = found and next((each for each in found.result.splits if each.evaluation.main.own), None)
    if not split:
        return None
    ranking, metric = split.evaluation.main, split.evaluation.main.metric
    entries = {}
    for name in ranking.own:
        score = ranking.scores[name]
        low, high = map(float, score.interval) if score.interval else (None, None)
        entries[name] = Entry(
            score=score.value,
            low=low,
            high=high,
            runs=len(score.by_run),
            sd=score.sd,
            is_tied=name in ranking.tied,
        )
    marks = [each.predictions.scores for each in split.evaluation.answers.values()]
    return Summary(
        study=study.name,
        title=study.title,
        source=study.audit.input_hash,
        split=split.name,
        items=len(split.members),
        leaked=split.leaked or 0,
        metric=metric.key,
        metric_name=Prose("systems/names").metric_name(metric, study.design.label_sets is not None),
        is_bounded=all(each is None or (each.min() >= 0 and each.max() <= 1) for each in marks),
        alpha=study.settings.alpha,
        entries=entries,
    )
