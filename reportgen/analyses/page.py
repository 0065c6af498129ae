"""A study's whole report: findings first, then the evidence, then the input and the method."""

from typing import Any

from msgspec.structs import replace

from reportgen.analyses.base import Context
from reportgen.analyses.registry import ANALYSES
from reportgen.report.document import Block, Chapter, Details, Downloads, Finding, Paragraph, Report, Section
from reportgen.report.numbers import whole
from reportgen.report.prose import Prose
from reportgen.report.signature import published_settings, signature
from reportgen.report.text import sentences
from reportgen.version import VERSION


def _in_order(chapters: list[Chapter]) -> list[Chapter]:
    return sorted(chapters, key=lambda chapter: not chapter.leads)


def findings_of(chapters: list[Chapter]) -> list[Finding]:
    """In the page's order, with the caveats that other chapters add."""
    findings = [finding for each in _in_order(chapters) for finding in each.findings]
    for added in (each for chapter in chapters for each in chapter.qualifications):
        findings = [
            replace(
                each, caveat=sentences(added.caveat, each.caveat), advice=sentences(added.advice, each.advice)
            )
            if each.target == added.target
            else each
            for each in findings
        ]
    return findings


def write_report(context: Context) -> Report:
    study, corpus = context.study, context.corpus
    say = Prose("page", study=study, settings=study.settings, version=VERSION)
    chapters = _in_order([each.chapter() for each in context.finished])
    tokens = None if corpus is None else int(corpus.lengths.sum())
    # Items on which the coders tie have no label, but their agreement counts them.
    documents = (
        len(study.documents) + study.coders.ties if study.coders and corpus is None else len(study.documents)
    )
    sizes = {"documents": documents, "groups": len(study.design.labels), "tokens": tokens}

    findings = findings_of(chapters)
    if findings and (left_out := len(study.audit.left_out)):
        findings[0] = replace(findings[0], caveat=sentences(findings[0].caveat, say.left_out(left_out)))
    findings += [
        Finding(question=each.say.question(), answer=say.not_tested(reason))
        for each, reason in sorted(context.skipped.items(), key=lambda pair: pair[0].key, reverse=True)
    ]
    methods = [say.data(**sizes), *(paragraph for each in chapters for paragraph in each.methods)]
    method_blocks: list[Block] = [*map(Paragraph, methods), Paragraph(say.reproduce(signature(study)))]
    downloads = {name: about for each in chapters for name, about in each.downloads.items()}
    downloads |= {"results.json": say.results_json(), "paper.zip": say.paper_kit()}
    return Report(
        title=study.title,
        summary=say.summary(**sizes),
        findings=findings,
        notes=study.notes,
        sections=[
            *(section for each in chapters for section in each.sections),
            Section("methods", say.methods_title(), [Details(say.methods_summary(), method_blocks)]),
            Section("downloads", say.downloads_title(), [Downloads(downloads)]),
        ],
        methods=methods,
        signature=signature(study),
        headlines={"Documents": whole(documents), "Tokens": whole(tokens or 0)}
        | {name: value for each in chapters for name, value in each.headlines.items()},
    )


def write_record(context: Context) -> dict[str, Any]:
    """The study's part of results.json. Call it after `write_report`, which draws the excerpts."""
    record = {
        "study": context.study.name,
        "settings": published_settings(context.study.settings),
        "not_applicable": {each.key: reason for each, reason in context.skipped.items()},
        "quoted": {"excerpts": context.quoter.excerpts, "characters": context.quoter.characters},
        **{kind.key: None for kind in ANALYSES},
    }
    for analysis in context.finished:
        record |= analysis.record()
    return record
