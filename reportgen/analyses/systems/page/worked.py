"""Behind the scores: McNemar's test and the z test worked through, and what the baselines learned."""

from msgspec.structs import asdict

from reportgen.analyses.systems.evaluation import MAJORITY
from reportgen.analyses.systems.page.tables import system_column
from reportgen.analyses.systems.page.view import View, standing
from reportgen.analyses.systems.tables import classroom_test
from reportgen.report import charts
from reportgen.report.document import Block, Column, Details, Figure, Paragraph, Table
from reportgen.report.numbers import between, fixed, percent, whole
from reportgen.report.text import quote
from reportgen.stats.metrics.accuracy import Accuracy, discordant
from reportgen.stats.proportions import Interval, critical_z, mcnemar_exact, mcnemar_mid_p, tango


def discordant_details(view: View) -> list[Details]:
    say, accuracy, rival = (
        view.prose("worked"),
        view.evaluation.rankings.get(Accuracy.key),
        view.ranking.rival,
    )
    if accuracy is None or rival is None:
        return []
    pair = accuracy.pair(view.subject, rival)
    own, other = view.evaluation.answers[pair.system], view.evaluation.answers[pair.other]
    wins, losses = discordant(own, other)
    tests = float(mcnemar_mid_p(wins, losses)), float(mcnemar_exact(wins, losses))
    ends = list(map(float, tango(wins, losses, view.count, critical_z(view.study.settings.alpha))))
    text = say.discordant(pair, wins, losses, *tests, ends, len(own.runs) + len(other.runs) > 2)
    columns = [
        Column("first", "Items", str, "l"),
        Column("right", say.outcome(pair.other, True), whole),
        Column("wrong", say.outcome(pair.other, False), whole),
    ]
    rows = [
        {"first": say.outcome(pair.system, True), "right": own.correct - wins, "wrong": wins},
        {
            "first": say.outcome(pair.system, False),
            "right": losses,
            "wrong": view.count - own.correct - losses,
        },
    ]
    return [
        Details(say.discordant_summary(), [Paragraph(text), Table(say.discordant_caption(), columns, rows)])
    ]


def _percent_range(interval: Interval) -> str:
    return between(percent(max(0.0, interval[0])), percent(min(1.0, interval[1])))


def places_that_work_out(accuracy: float, baseline: float, count: int) -> int:
    """The fewest decimals at which a reader who redoes the z test from the printed figures gets them too."""
    error = (accuracy * (1 - accuracy) / count) ** 0.5
    for places in range(4, 9):
        own, other, shown = (round(each, places) for each in (accuracy, baseline, error))
        is_same_error = shown and round((own * (1 - own) / count) ** 0.5, places) == shown
        if is_same_error and fixed((own - other) / shown) == fixed((accuracy - baseline) / error):
            break
    return places


def z_details(view: View) -> list[Details]:
    if not view.has_baseline:
        return []
    say, ranking, alpha = (
        view.prose("worked"),
        view.evaluation.rankings[Accuracy.key],
        view.study.settings.alpha,
    )
    tests = {name: test for name in ranking.contenders if (test := classroom_test(view.evaluation, name))}
    blocks: list[Block] = [Paragraph(say.z_question(), "question")]
    if tests:
        # The instructive case is one where the two tests disagree, or else the nearest to the baseline.
        agrees = {
            name: (each.p <= alpha) == ranking.pair(name, MAJORITY).differs for name, each in tests.items()
        }
        name = min(tests, key=lambda system: (agrees[system], abs(tests[system].z)))
        test, accuracy, baseline = tests[name], ranking.scores[name].value, ranking.scores[MAJORITY].value
        chart = charts.CriticalRegion(baseline, test.error, test.accepted, accuracy, name)
        columns = [
            system_column(view),
            Column("paired", "Paired verdict", view.names.standing, "l"),
            Column("z", "z", fixed),
            Column("p", "p", view.p_value),
            Column("wald", "Wald interval", _percent_range),
            Column("accepted", "Critical region is outside", _percent_range),
        ]
        rows = [
            {**asdict(tests[each]), "system": each, "paired": standing(ranking, each, MAJORITY)}
            for each in tests
        ]
        places = places_that_work_out(accuracy, baseline, view.count)
        blocks += [
            Paragraph(say.z_worked(name, accuracy, baseline, test, _percent_range(test.accepted), places)),
            Figure(
                f"{view.split.name}-z-test", say.z_figure(name), say.z_alt(accuracy, baseline, test), chart
            ),
            Table(say.z_caption(), columns, rows),
        ]
    if undefined := [name for name in ranking.contenders if name not in tests]:
        blocks.append(Paragraph(say.z_undefined(undefined)))
    return [Details(say.z_summary(), [*blocks, Paragraph(say.z_limit(), "limit")])]


def model_details(view: View) -> list[Details]:
    say = view.prose("worked")
    features = [
        Column("name", "Label", view.label, "l"),
        Column("all", "Features and weights", say.features, "w"),
    ]
    words = [Column("name", "List", quote, "l"), Column("all", "Words", say.words, "w")]
    blocks: list[Block] = [Paragraph(say.about_weights())]
    for model in view.result.models:
        blocks += [Paragraph(model.remark)] if model.remark else []
        rows = [{"name": label, "all": each} for label, each in model.strongest.items()]
        blocks.append(Table(say.features_caption(model), features, rows))
        if lists := [{"name": name, "all": each} for name, each in model.lists.items()]:
            blocks.append(Table(say.lists_caption(model), words, lists))
    blocks.append(Paragraph(say.models_limit(), "limit"))
    return [Details(say.models_summary(), blocks)] if view.result.models else []
