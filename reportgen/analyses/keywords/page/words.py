"""The keyword result as the page's sections and sentences see it: names, colours, and the rows listed."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.analyses.keywords.columns import columns, times
from reportgen.analyses.keywords.listing import in_turn, listing_of
from reportgen.analyses.keywords.result import KeywordResult
from reportgen.analyses.keywords.room import MOST_FOLDED
from reportgen.analyses.verdict.units import CHUNK_TOKENS
from reportgen.counting.corpus import Corpus
from reportgen.model.study import Study
from reportgen.report.charts import Legend, colour_of
from reportgen.report.document import Block, Column, Details, Paragraph, Table
from reportgen.report.numbers import p_is, p_value, percent, whole
from reportgen.report.prose import Prose
from reportgen.report.text import group

MOST_WORKED = 6


class Words:
    def __init__(
        self, study: Study, corpus: Corpus, result: KeywordResult, is_over_time: bool = False
    ) -> None:
        self.study, self.corpus, self.result = study, corpus, result
        self.group_count = len(result.labels)
        self.is_two_sided = self.group_count == 2 and study.design.label_sets is None
        self.is_over_time = is_over_time
        """Whether the groups are the two ends of a time, with the middle left out."""
        self.below = None if not self.is_two_sided else 0 if self.is_over_time else 1
        """The group that plots draw below the line."""
        self.colours = np.array([colour_of(n, self.group_count) for n in range(self.group_count)])
        self.groups = list(map(group, result.labels, self.colours))
        self.listings = [listing_of(result, number) for number in range(self.group_count)]
        self.tops = in_turn([each.top for each in self.listings])
        self.fallen = self.by_chi2(in_turn([each.fallen for each in self.listings]))
        self.noun = "term" if study.settings.phrases > 1 else "word"
        chunked = result.units.chunked if result.units else [False]
        self.unit = "passage" if all(chunked) else "text" if any(chunked) else study.design.unit_noun
        self.times = times
        self.say = self.prose("names")

    @cached_property
    def strongest(self) -> int:
        firsts = self.by_chi2(self.tops[: self.group_count])
        return min(firsts, key=lambda row: not self.is_keyword(row))

    @cached_property
    def planned(self) -> dict[str, int | None]:
        """The author's plain single words and counted phrases, each with its term if the corpus has it."""
        entries = [entry for entry in self.study.settings.words if not set("*?") & set(entry)]
        found = zip(
            entries, self.corpus.tokenizer.terms_of(entries), self.corpus.look_up(entries), strict=True
        )
        return {
            entry: term
            for entry, words, term in found
            if (len(words) == 1 if term is None else not self.corpus.is_private[term])
        }

    @cached_property
    def asked(self) -> list[int]:
        """The rows of the author's planned words, where these are terms that were tested."""
        row_terms = self.result.tested[self.result.places]
        found = (np.flatnonzero(row_terms == term).tolist() for term in self.planned.values())
        return list(dict.fromkeys(self.by_chi2(rows)[0] for rows in found if rows))[:MOST_WORKED]

    @property
    def worked(self) -> list[int]:
        """The author's words, or else the strongest word and the most striking one that fell."""
        return self.asked or list(dict.fromkeys([self.strongest, *self.fallen[:1]]))

    def prose(self, name: str, **facts: Any) -> Prose:
        """The sentences of templates/prose/keywords/NAME.j2."""
        facts |= {"words": self, "result": self.result, "units": self.result.units, "groups": self.groups}
        facts |= {"settings": self.study.settings, "noun": self.noun, "unit": self.unit}
        return Prose(f"keywords/{name}", study=self.study, chunk_tokens=CHUNK_TOKENS, **facts)

    def by_chi2(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: -self.result.measures["chi2"][row])

    def is_keyword(self, row: int) -> bool:
        return bool(self.result.is_keyword[row])

    def terms(self, rows: Iterable[int]) -> list[str]:
        return [self.result.term(row) for row in rows]

    def leaders(self, number: int, most: int) -> tuple[list[str], list[str]]:
        """A group's first keywords and, where it has under three, the unconfirmed words that follow."""
        listing = self.listings[number]
        keywords = min(listing.keywords, most)
        return self.terms(listing.top[:keywords]), self.terms(listing.top[keywords:3])

    @cached_property
    def by_keywords(self) -> list[int]:
        """The groups, from the one with most keywords down."""
        return sorted(range(self.group_count), key=lambda number: -self.listings[number].keywords)

    def colours_of(self, rows: list[int]) -> list[int]:
        return self.colours[self.result.groups[rows]].tolist()

    def legend(self, rows: list[int]) -> Legend:
        """Empty where there are too many groups to tell apart by colour."""
        present = sorted(set(self.result.groups[rows])) if len(set(self.colours)) > 1 else []
        return [(self.result.labels[number], int(self.colours[number])) for number in present]

    def figure_labels(self, rows: list[int]) -> list[str]:
        """The terms, marked if they are unconfirmed, and with their groups where there is no legend."""
        names = self.terms(rows)
        if not self.legend(rows):
            names = [f"{row['term']} · {row['group']}" for row in self.result.rows(rows)]
        return list(map(self.say.marked, names, map(self.is_keyword, rows)))

    def group_facts(self, number: int) -> dict[str, str]:
        """What the reasons in names.j2 may say of a group."""
        size, rest = self.result.tally.sizes[number], self.result.tally.rest_sizes[number]
        units = whole(self.result.units.per_group[number]) if self.result.units else ""
        return {"units": units, "share": percent(size / (size + rest))}

    def why(self, row: int) -> str:
        """Why a word is not confirmed, in its own numbers. Empty for any other verdict."""
        of = {key: values[row] for key, values in self.result.measures.items()}
        if not of["reason"]:
            return ""
        facts = {
            key: whole(of[key]) for key in ("count", "other_count", "kept", "other_kept", "users", "most")
        }
        facts |= {key: p_is(of[key], key, self.study.settings.alpha) for key in ("p", "q")}
        facts |= {"times": times(of["effect"]), **self.group_facts(self.result.groups[row])}
        return self.say.reason(of["reason"], facts)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those of keywords.csv in this study's own words, and the effect as a ratio with its interval."""
        known, named = columns(), dict(zip(self.result.labels, self.groups, strict=True))
        return known | {
            "term": replace(known["term"], heading=self.noun.capitalize()),
            "group": replace(known["group"], show=named.__getitem__),
            "verdict": replace(known["verdict"], show=self.say.verdict),
            "q": replace(known["q"], show=partial(p_value, alpha=self.study.settings.alpha)),
            "times": Column("times", "Times as frequent", lambda ends: self.say.interval(*np.log2(ends))),
        }

    def table(self, caption: str, rows: list[int], keys: list[str], paper: str | None = None) -> Table:
        values = self.result.rows(rows)
        for row, each in zip(rows, values, strict=True):
            ends = [each[key] for key in ("effect", "effect_low", "effect_high")]
            each["times"] = None if ends[0] is None else [2**end for end in ends if end is not None]
            each["reason"] = self.why(row) if "reason" in keys else ""
        shown = [key for key in keys if key != "reason" or any(each[key] for each in values)]
        return Table(caption, [self.columns[key] for key in shown], values, paper)

    def layout_warning(self, rows: Iterable[int]) -> list[Block]:
        odd = [each for each in dict.fromkeys(self.terms(rows)) if not any(map(str.isalpha, each))]
        # An emoji is wording.
        odd = [each for each in odd if each.isascii() or any(map(str.isdigit, each))]
        return [Paragraph(self.say.no_letters(odd))] if odd else []

    def per_group(self, title: str, blocks_of: Callable[[int], list[Block]]) -> list[Block]:
        """Each group's blocks: in full for two groups, and folded for more."""
        numbers = sorted(self.by_keywords[:MOST_FOLDED])
        each = [(self.groups[n], blocks) for n in numbers if (blocks := blocks_of(n))]
        if self.group_count <= 2:
            return [block for _, blocks in each for block in blocks]
        cut = [Paragraph(self.say.most_folded(len(numbers)))] if len(numbers) < self.group_count else []
        return [*cut, *(Details(self.say.of_group(title, name), blocks) for name, blocks in each)]
