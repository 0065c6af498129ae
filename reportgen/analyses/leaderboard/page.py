"""The leaderboard's page and tables."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import pyarrow as pa
from msgspec import Struct
from msgspec.structs import asdict

from reportgen.analyses.leaderboard.board import ENOUGH_SETS, Board, rank
from reportgen.analyses.leaderboard.summary import Summary
from reportgen.report import numbers, text
from reportgen.report.charts import Intervals, Series
from reportgen.report.document import (
    Block,
    Column,
    Details,
    Downloads,
    Figure,
    Finding,
    Paragraph,
    Report,
    Section,
    Table,
)
from reportgen.report.prose import Prose
from reportgen.version import VERSION

NAME = "leaderboard"
MOST_COLUMNS = 7
MOST_DRAWN = 30
"""Scores in the figure."""


class Leaderboard(Struct, frozen=True, kw_only=True):
    report: Report
    tables: dict[str, pa.Table]
    record: dict[str, Any]
    """Its part of results.json."""


def _score_rows(board: Board) -> list[dict[str, Any]]:
    return [
        {"study": each.study, "system": name, "metric": each.metric}
        | {"score": entry.score, "low": entry.low, "high": entry.high, "best": entry.is_tied}
        | {"split": each.split, "items": each.items, "runs": entry.runs, "sd": entry.sd}
        for each in board.sets
        for name, entry in each.entries.items()
    ]


def _overall_rows(board: Board) -> list[dict[str, Any]]:
    return [
        {
            "system": name,
            "sets": sum(name in each.entries for each in board.sets),
            "tied_for_best": board.tied_on(name),
            "average" if board.is_averaged else "mean_rank": board.overall.get(name),
        }
        for name in board.systems
    ]


def _cell(say: Prose, summary: Summary, system: str) -> str | None:
    if (entry := summary.entries.get(system)) is None:
        return None
    has_rivals = len(summary.entries) > 1
    is_best = has_rivals and entry.score > max(each.score for each in summary.entries.values()) - 1e-12
    return say.cell(summary, entry, is_best, has_rivals and entry.is_tied and not is_best)


def _main_table(say: Prose, board: Board) -> Table:
    """Systems by data sets, or the other way round where that is what fits a page."""
    lines = [(say.heading(each), [_cell(say, each, name) for name in board.systems]) for each in board.sets]
    if board.overall:
        overall = [say.overall(name) if name in board.overall else None for name in board.systems]
        lines.append((say.overall_heading(), overall))
    systems = list(map(say.label, board.systems))
    headings, cells = [heading for heading, _ in lines], [each for _, each in lines]
    if len(lines) > MOST_COLUMNS and len(lines) > len(systems):
        first, across, down = say.set_heading(), systems, zip(headings, cells, strict=True)
    else:
        first, across = say.system_heading(), headings
        down = zip(systems, map(list, zip(*cells, strict=True)), strict=True)
    columns = [Column("name", first, align="l"), *(Column(str(n), each) for n, each in enumerate(across))]
    rows = [{"name": name} | {str(n): cell for n, cell in enumerate(own)} for name, own in down]
    return Table(say.table_caption(), columns, rows, paper=NAME)


def _figure(say: Prose, board: Board) -> list[Block]:
    """The leading systems, of those that were run on every set."""
    shown = board.systems[: min(len(board.overall), MOST_DRAWN // len(board.sets), 5)]
    if not shown or not board.is_averaged:
        return []
    series = []
    for name in shown:
        entries = [each.entries[name] for each in board.sets]
        ends = [None if e.low is None or e.high is None else (100 * e.low, 100 * e.high) for e in entries]
        series.append(Series(name, [100 * e.score for e in entries], ends, [e.is_tied for e in entries]))
    labels = [text.plain(say.heading(each)) for each in board.sets]
    chart = Intervals(labels, series, say.axis(), zero_line=False, limits=(-100, 100))
    return [Figure("scores", say.figure_caption(shown), say.figure_alt(shown), chart, paper=True)]


def _intervals(say: Prose, board: Board) -> Table:
    columns = [
        Column("set", say.set_heading(), align="l"),
        Column("system", say.system_heading(), say.label, "l"),
        Column("tied", say.tied_heading(), say.yes_or_no, "l"),
        Column("score", say.score_heading()),
        Column("interval", say.interval_heading()),
        Column("items", say.items_heading(), numbers.whole),
    ]
    rows = [
        {"set": say.heading(each), "system": name, "tied": entry.is_tied, "items": each.items}
        | {"score": say.score(each, entry.score), "interval": say.interval(each, entry)}
        for each in board.sets
        for name, entry in each.entries.items()
    ]
    return Table(say.intervals_caption(), columns, rows)


def _contests(say: Prose, board: Board) -> Table:
    columns = [
        Column("pair", say.pair_heading(), align="l"),
        Column("verdict", say.verdict_heading(), align="l"),
        Column("wins", say.wins_heading(), numbers.whole),
        Column("losses", say.losses_heading(), numbers.whole),
        Column("p_holm", say.p_heading(), numbers.p_value),
    ]
    rows = [asdict(each) | {"pair": say.pair(each), "verdict": say.verdict(each)} for each in board.contests]
    return Table(say.contests_caption(), columns, rows, paper="across-sets")


def _report(board: Board, tables: Sequence[str], missing: Sequence[str]) -> Report:
    say = Prose(NAME, board=board, missing=missing, enough=ENOUGH_SETS, version=VERSION)
    blocks: list[Block] = [_main_table(say, board), *_figure(say, board), Paragraph(say.across_sets())]
    if board.contests:
        blocks.append(Details(say.contests_summary(), [_contests(say, board)]))
    blocks.append(Details(say.intervals_summary(), [_intervals(say, board)]))
    files = [
        *(f"data/{name}.csv" for name in tables),
        f"paper/tables/{NAME}.tex",
        "results.json",
        "paper.zip",
    ]
    source = sha256(" ".join(each.source for each in board.sets).encode()).hexdigest()[:12]
    return Report(
        title=say.title(),
        summary=say.size(),
        findings=[Finding(question=say.question(), target=NAME, answer=say.answer(), caveat=say.caveat())],
        notes="",
        sections=[
            Section(NAME, say.question(), blocks),
            Section("methods", say.methods_title(), [Paragraph(say.methods())]),
            Section(
                "downloads", say.downloads_title(), [Downloads({each: say.download(each) for each in files})]
            ),
        ],
        methods=[say.methods()],
        signature=f"reportgen {VERSION} | input:{source}",
        headlines={"Sets": numbers.whole(len(board.sets)), "Systems": numbers.whole(len(board.systems))},
    )


def leaderboard(summaries: Sequence[Summary], missing: Sequence[str] = ()) -> Leaderboard | None:
    """None unless two studies share a system. `missing` names the studies that failed."""
    if (board := rank(summaries)) is None:
        return None
    rows = {NAME: _score_rows(board), "averages": _overall_rows(board)}
    if board.contests:
        rows["across_sets"] = list(map(asdict, board.contests))
    tables = {name: pa.Table.from_pylist(each) for name, each in rows.items()}
    return Leaderboard(report=_report(board, list(rows), missing), tables=tables, record=dict(rows))
