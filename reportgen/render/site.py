"""Gather a page's files as {path: bytes}."""

from collections.abc import Mapping
from concurrent.futures import Future

import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace

from reportgen.render import data, html, latex, markdown
from reportgen.render.index import Entry
from reportgen.report.charts import brief
from reportgen.report.document import Block, Figure, Report, walk
from reportgen.support.workers import DRAWING, Workers

Drawing = tuple[bytes, bytes | None, list[str]]
SUMMARY = "summary"


class Background:
    """A page's figures are drawn in another process, and its CSV files written in a thread."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self.drawings = workers, dict[str, Future[Drawing]]()
        self.tables: dict[str, Future[bytes]] = {}

    def write(self, tables: Mapping[str, pa.Table]) -> None:
        self.tables |= {name: self._workers.start(data.csv_file, table) for name, table in tables.items()}

    def draw(self, blocks: list[Block]) -> None:
        for each in walk(blocks):
            if isinstance(each, Figure) and each.name not in self.drawings:
                self.drawings[each.name] = self._workers.submit(
                    DRAWING, "draw", each.chart, each.name != SUMMARY
                )


def _summary_figure(report: Report) -> Figure | None:
    """The top of the first figure of the first question."""
    figures = (each for each in walk(report.sections[:1]) if isinstance(each, Figure))
    first = next(figures, None)
    chart = first and brief(first.chart)
    return replace(first, name=SUMMARY, chart=chart) if first and chart else None


class Page(Struct, frozen=True, kw_only=True):
    files: dict[str, bytes]
    entry: Entry
    missing_fonts: list[str]
    """Fonts whose absence cost a PDF."""


class Draft(Struct, frozen=True, kw_only=True):
    """A page whose figures are still being drawn."""

    slug: str
    report: Report
    files: dict[str, bytes]
    background: Background

    def finish(self) -> Page:
        report, drawn = self.report, {name: each.result() for name, each in self.background.drawings.items()}
        svgs = {name: svg for name, (svg, _, _) in drawn.items()}
        pdfs = {name: pdf for name, (_, pdf, _) in drawn.items() if pdf}
        files = {
            **{f"figures/{name}.svg": svg for name, svg in svgs.items()},
            **{f"figures/{name}.pdf": pdf for name, pdf in pdfs.items()},
            **latex.paper_kit(report, self.slug, pdfs),
            **{f"data/{name}.csv": each.result() for name, each in self.background.tables.items()},
            **self.files,
        }
        files["index.html"] = html.study_page(report, svgs, files)
        return Page(
            files={f"{self.slug}/{name}": content for name, content in files.items()},
            entry=Entry(
                title=report.title,
                slug=self.slug,
                summary=report.summary,
                findings=[each for each in report.findings if each.target and each.is_main],
                figure=_summary_figure(report),
                svg=svgs.get(SUMMARY, b""),
            ),
            missing_fonts=sorted({font for _, _, missing in drawn.values() for font in missing}),
        )


def draft_page(slug: str, report: Report, record: Mapping[str, object], background: Background) -> Draft:
    """Start drawing a page's figures, and write its other files. `record` goes into results.json."""
    summary = _summary_figure(report)
    background.draw([*report.sections, *([summary] if summary else [])])
    files = {"results.json": data.results_json(report, record), "index.md": markdown.study_page(report)}
    return Draft(slug=slug, report=report, files=files, background=background)
