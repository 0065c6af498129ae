"""The words that go with each system's errors."""

from msgspec.structs import asdict

from reportgen.analyses.errors.page.view import View
from reportgen.analyses.errors.words import ErrorWord
from reportgen.report.document import Block, Column, Details, Paragraph, Table
from reportgen.report.numbers import fixed, percent, whole
from reportgen.report.text import term

MOST_LISTED = 20


def word_details(view: View, words: dict[str, list[ErrorWord]]) -> Details:
    say = view.prose("words")
    columns = [
        Column("term", "Word", term, "l"),
        Column("items", "Items with it", whole),
        Column("failed", say.failed_heading(), percent),
        Column("expected", "Expected", percent),
        Column("effect", "Times as frequent", lambda effect: fixed(2**effect, 1)),
        Column("q", "q", view.p_value),
    ]
    blocks: list[Block] = [Paragraph(say.explained())]
    for system, found in words.items():
        if found:
            rows = [asdict(each) for each in found[:MOST_LISTED]]
            table = Table(say.caption(system, len(rows), found), columns, rows)
            is_lead = system == view.outcomes.lead
            blocks.append(table if is_lead else Details(say.system_summary(system, found), [table]))
    if without := [system for system, found in words.items() if not found]:
        blocks.append(Paragraph(say.none_found(without)))
    if len(words) < len(view.outcomes.own):
        blocks.append(Paragraph(say.not_all(len(words))))
    return Details(say.summary(), blocks)
