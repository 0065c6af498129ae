"""reportgen.keywords"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from msgspec.structs import replace

from reportgen.analyses.keywords.analysis import KeywordAnalysis
from reportgen.analyses.keywords.page.ranking import leading_table
from reportgen.analyses.page import findings_of
from reportgen.api.answer import Answer, analysed
from reportgen.api.items import Values, is_frame, make_study
from reportgen.problems import Problem, suggestion
from reportgen.reading.lexicons.load import read_lexicon
from reportgen.reading.word_lists import read_stop_words
from reportgen.report.document import Block, Chapter, Finding, Paragraph
from reportgen.report.text import plain
from reportgen.settings import Settings, validated

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Keywords(Answer):
    """What `keywords` found. `finding` and `caveat` are those that the page would open with."""

    _findings: list[Finding]

    @property
    def findings(self) -> list[dict[str, str]]:
        """The question, answer and caveat of every analysis that ran, in the page's order."""
        return [
            {"question": plain(each.question), "answer": plain(each.answer), "caveat": plain(each.caveat)}
            for each in self._findings
        ]

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The CSV files of every analysis that ran, by name: "keywords", "trends", "planned" and so on."""
        return dict(self._tables)

    def _table(self, name: str | None) -> pa.Table:
        name = name or ("trends" if "keywords" not in self._tables else "keywords")
        if name not in self._tables:
            raise Problem(f'there is no table "{name}". {suggestion(name, self._tables)}')
        return self._tables[name]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of keywords.csv: by group, strongest first. Without labels, those of trends.csv."""
        return self._table(None).to_pylist()

    def to_frame(self, table: str | None = None) -> "pandas.DataFrame":
        """`rows`, or one of `tables`, as a pandas frame."""
        return self._table(table).to_pandas()

    def __repr__(self) -> str:
        return "\n".join(f"{each['answer']} {each['caveat']}" for each in self.findings)


def _either(name: str, first: Any, second: Any) -> Any:
    if first is not None and second is not None:
        raise Problem(f"keywords(): give {name} or {name}s, not both.")
    return second if first is None else first


def keywords(
    texts: Any,
    labels: Values | None = None,
    *,
    text: str | None = None,
    label: Values | None = None,
    unit: Values | None = None,
    units: Values | None = None,
    within: Values | None = None,
    time: Values | None = None,
    jobs: int | None = None,
    **settings: Any,
) -> Keywords:
    """Find the words that tell the labels apart, or that rose and fell over `time`.

    Give the texts and a value for each, or a data frame and the names of its columns. `unit` is each
    text's author or speaker, and `within` its stratum. Other arguments are keys of reportgen.toml.

    >>> data = {"text": [f"the sea {n}" for n in range(9)] + [f"the wood {n}" for n in range(9, 18)]}
    >>> found = keywords(data | {"place": ["coast"] * 9 + ["forest"] * 9}, text="text", label="place")
    >>> [(row["term"], row["group"]) for row in found.rows if row["verdict"] == "keyword"]
    [('sea', 'coast'), ('wood', 'forest')]
    """
    data, label = texts if is_frame(texts) else None, _either("label", label, labels)
    if data is None and text is not None:
        raise Problem(
            'keywords(): text names a column, so give a data frame first, as in keywords(frame, text="body").'
        )
    if label is None and time is None:
        raise Problem("keywords(): give the labels to compare, or a time.")
    if isinstance(stop_words := settings.get("stop_words"), Iterable) and not isinstance(stop_words, str):
        settings["stop_words"] = sorted(stop_words)
    given = Settings(**validated(settings | {"only": "keywords", "quotes": False}, "keywords()"))
    column = texts if data is None else text or "text"
    study = make_study(
        given,
        data=data,
        text=column,
        label=label,
        unit=_either("unit", unit, units),
        within=within,
        time=time,
    )
    study = replace(
        study,
        stop_words=read_stop_words(".", given.stop_words, study.audit),
        lexicon=read_lexicon(".", given.categories, study.audit, given.encoding),
    )
    context = analysed(study, jobs)
    analysis = context.find(KeywordAnalysis)
    # The keywords' own chapter would build the explorer, which nobody sees here.
    findings = findings_of(
        [
            Chapter(sections=[], findings=[each.finding()]) if each is analysis else each.chapter()
            for each in context.finished
        ]
    )
    shown: list[Block] = [Paragraph(text) for each in findings[1:] for text in (each.answer, each.caveat)]
    shown += [leading_table(analysis.words)] if analysis else []
    return Keywords(findings[0], context.tables(), shown, findings)
