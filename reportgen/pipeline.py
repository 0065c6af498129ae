"""The stages of a build, in order: files → Study → Corpus → analyses → Report → {path: bytes} → site."""

import gc
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from reportgen.analyses.leaderboard.page import leaderboard
from reportgen.analyses.leaderboard.summary import Summary, summarise
from reportgen.analyses.page import write_record, write_report
from reportgen.analyses.registry import analyse
from reportgen.counting.corpus import Corpus
from reportgen.counting.count import count_study
from reportgen.model.study import Study
from reportgen.outcome import Outcome, Site, check_strays, contained, read_study
from reportgen.problems import Problem, UsageProblem
from reportgen.publishing import output
from reportgen.publishing.manifest import LastSite
from reportgen.reading.layout import Plan, find_studies, may_train
from reportgen.reading.load import read_settings
from reportgen.render.index import Entry, FolderNames, Status, index_files
from reportgen.render.site import Background, Draft, Page, draft_page
from reportgen.report.text import plain
from reportgen.support.workers import TRAINING, Workers

LEADERBOARD = "leaderboard"
WORTH_FREEING = 1_000_000
"""Cells of counts. Finding what is unused takes a twentieth of a second."""
Progress = Callable[[str], None]


class _Job(Struct, kw_only=True):
    """One page on its way through the stages."""

    plan: Plan | None
    slug: str
    outcome: Outcome
    draft: Draft | None = None
    page: Page | None = None
    summary: Summary | None = None
    has_page: bool = True
    """False for a study whose pages are all comparisons."""


class Build(Struct, frozen=True, kw_only=True):
    source: Path
    site: Path
    workers: Workers
    flags: Mapping[str, Any]
    strict: bool = False
    overwrite: bool = False
    progress: Progress = lambda _: None
    unfinished: list[_Job] = field(default_factory=list)
    folders: FolderNames = field(default_factory=FolderNames)

    def run(self) -> Site:
        if not self.source.exists():
            raise UsageProblem(f"{self.source}: no such folder.")
        last = output.open_destination(self.source, self.site)
        plans, stray = find_studies(os.fspath(self.source), os.fspath(self.site))
        if self.flags.get("only") != "keywords" and any(map(may_train, plans)):
            if len(plans) == 1:  # or a fit would wait for the figures of the study before
                self.workers.share_spare_core()
            self.workers.preload(TRAINING)
        studies = [_Job(plan=p, slug=self.folders.take(p.name), outcome=Outcome(p.name)) for p in plans]
        jobs = [
            job
            for number, each in enumerate(studies, 1)
            for job in self._draft(each, f"[{number}/{len(plans)}]", number == len(plans))
        ]
        jobs += self._leaderboard(jobs)
        self.progress("drawing figures")
        files, entries, pages = dict[str, bytes](), list[Entry](), dict[str, str]()
        for job in (each for each in jobs if each.has_page):
            self._finish(job)
            files |= job.page.files if job.page else {}
            own = [job.page.entry] if job.page else self._stand_ins(job, last, {each.slug for each in jobs})
            entries = entries + own if job.plan else own + entries  # the leaderboard sums up the rest
            pages |= {each.slug: job.plan.name if job.plan else "" for each in own if each.slug}

        outcomes = [job.outcome for job in jobs] + check_strays(stray, self.strict)
        # With nothing new to show, other studies' pages are never removed: DIR may have been mistyped.
        if not files and not set(last.pages.values()) <= {plan.name for plan in plans} | {""}:
            return Site(None, outcomes, stray)
        self.progress("writing the site")
        kept = {entry.slug for entry in entries if entry.slug and entry.status is Status.OUT_OF_DATE}
        notices = output.write_site(self.site, files | index_files(entries), pages, kept, self.overwrite)
        return Site(None if kept and not files else self.site / "index.html", outcomes, stray, notices)

    def _draft(self, job: _Job, place: str, is_last: bool) -> list[_Job]:
        """Read and count a study once, and start each of its pages."""
        assert job.plan
        self.progress(f"{place} {job.outcome.name}: reading")
        jobs = [job]
        with contained(job.outcome):
            if study := read_study(job.plan, self.flags, self.strict, self.workers, job.outcome):
                self.progress(f"{place} {study.name}: counting words")
                corpus, job.has_page = count_study(study, self.workers), study.has_page
                jobs += [
                    _Job(plan=job.plan, slug=self.folders.take(each.name), outcome=Outcome(each.name))
                    for each in study.comparisons
                ]
                for own, page in zip(jobs if study.has_page else jobs[1:], study.pages(), strict=True):
                    self._analyse(own, page, corpus, place)
                    # A draft holds its counts, so only the newest is left to wait for its figures.
                    while self.unfinished:
                        self._finish(self.unfinished.pop())
                    self.unfinished.append(own)
                    if corpus and corpus.matrix.nnz > WORTH_FREEING and not (is_last and own is jobs[-1]):
                        gc.collect()  # a page's analyses refer to each other, and hold its counts
        return jobs

    def _analyse(self, job: _Job, study: Study, corpus: Corpus | None, place: str) -> None:
        def announce(stage: str) -> None:
            self.progress(f"{place} {study.name}: {stage}")

        with contained(job.outcome):
            background = Background(self.workers)
            context = analyse(
                study,
                corpus,
                self.workers,
                announce,
                background.draw,
                lambda each: background.write(each.tables()),
            )
            report, job.summary = write_report(context), summarise(context)
            job.draft = draft_page(job.slug, report, write_record(context), background)
            job.outcome.excerpts, job.outcome.quoted_characters = (
                context.quoter.excerpts,
                context.quoter.characters,
            )

    def _leaderboard(self, jobs: list[_Job]) -> list[_Job]:
        job = _Job(plan=None, slug=self.folders.take(LEADERBOARD), outcome=Outcome(LEADERBOARD))
        missing = [each.outcome.name for each in jobs if each.outcome.error or each.outcome.not_fetched]
        with contained(job.outcome):
            if board := leaderboard([each.summary for each in jobs if each.summary], missing=missing):
                background = Background(self.workers)
                background.write(board.tables)
                job.draft = draft_page(job.slug, board.report, board.record, background)
        return [job] if job.draft or job.outcome.error else []

    def _finish(self, job: _Job) -> None:
        """Wait for a drafted page's figures, and turn it into files."""
        draft, job.draft, outcome = job.draft, None, job.outcome
        with contained(outcome):
            if draft:
                job.page = page = draft.finish()
                outcome.page = self.site / job.slug / "index.html"
                outcome.findings = [plain(each.answer) for each in draft.report.findings]
                outcome.caveats = [plain(each.caveat) for each in draft.report.findings]
                outcome.notices += [plain(each.advice) for each in draft.report.findings if each.advice]
                outcome.notices += [
                    f"some figures have no PDF, for want of a font: install {font}"
                    for font in page.missing_fonts
                ]

    def _stand_ins(self, job: _Job, last: LastSite, taken: set[str]) -> list[Entry]:
        """What the index shows of a study that was not built: its last good pages, if it had any."""
        name, quotes = job.outcome.name, self.flags.get("quotes", True)
        with suppress(Problem):
            quotes = read_settings(job.plan, self.flags).quotes if job.plan else quotes
        entries = []
        for slug, study in last.pages.items():
            if (study == name and slug not in taken) or slug == job.slug:
                results = last.results(slug)
                if quotes or not results.get("settings", {}).get("quotes", True):
                    entries.append(
                        Entry(title=results.get("study", slug), slug=slug, status=Status.OUT_OF_DATE)
                    )
                else:
                    job.outcome.notices.append(f"its last page, {slug}, has excerpts, so it cannot stay")
        return entries or [
            Entry(title=name, status=Status.NOT_FETCHED if job.outcome.not_fetched else Status.FAILED)
        ]
