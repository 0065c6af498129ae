"""The explorer's data: as many terms as fit in the page, with their rows, contexts and sentences."""

from typing import Any

import numpy as np

from reportgen.analyses.keywords.columns import shown_ratios
from reportgen.analyses.keywords.contexts import Contexts
from reportgen.analyses.keywords.explorer.packing import (
    Packed,
    pack,
    pack_heights,
    pack_p,
    pack_rates,
    pack_ratios,
)
from reportgen.analyses.keywords.explorer.spellings import spellings
from reportgen.analyses.keywords.page.words import Words
from reportgen.analyses.keywords.room import explorer_bytes
from reportgen.analyses.trends.series import period_rates
from reportgen.model.study import Study
from reportgen.report import charts
from reportgen.report.document import widget_json
from reportgen.report.numbers import level
from reportgen.report.text import plain
from reportgen.support.arrays import Array, encode

TERM_BYTES, ROW_BYTES, GROUP_BYTES, PERIOD_BYTES = 11, 49, 2, 6
"""What each part takes of the page, about."""
_RATIOS = {"times": "effect", "low": "effect_low", "high": "effect_high"}
_P_VALUES = ("chi2_p", "mann_whitney_p", "p", "q")
_COUNTS = ("other_count", "users", "most", "kept", "other_kept")
_REASON_FACTS = (*_COUNTS, "count", "p", "q", "times", "units", "share")


def _by_claim(words: Words, contexts: Contexts, study: Study) -> tuple[Array, Array]:
    """The tested terms, with their bytes so far: those that the page lists, keywords, frequent words."""
    result = words.result
    costs = TERM_BYTES + GROUP_BYTES * words.group_count + ROW_BYTES * np.bincount(result.places)
    if study.design.time:
        costs += PERIOD_BYTES * np.isfinite(period_rates(study, words.corpus, result.tested[:1]).rate).sum()
    tiers = np.zeros(len(costs))
    tiers[result.places[result.is_keyword]] = 1
    tiers[result.places[[*words.tops, *words.worked, *contexts.strips]]] = 2
    order = np.lexsort((-words.corpus.totals[result.tested], -tiers))
    return order, np.cumsum(costs[order])


def _packed(words: Words, key: str, rows: Array) -> Packed:
    values = words.result.measures[key][rows]
    if key in _P_VALUES:
        return pack_p(values, words.study.settings.alpha)
    return pack(values, 0 if key in _COUNTS else 2)


def _contexts(contexts: Contexts, rows: Array) -> dict[str, Any]:
    place_of = {row: place for place, row in enumerate(rows.tolist())}
    lines = [(place_of[row], line) for row, own in contexts.lines.items() if row in place_of for line in own]
    source_of, sources = encode([line.source for _, line in lines])
    strips = {}
    for row in filter(place_of.__contains__, contexts.strips):
        top = max(each.max(initial=0) for each in contexts.strips[row]) or 1
        strips[place_of[row]] = [pack_heights(9 * each / top) for each in contexts.strips[row]]
    return {
        "lines": [part for _, line in lines for part in (line.before, line.word, line.after)],
        "lineRows": pack(np.array([place for place, _ in lines])),
        "lineSources": pack(source_of),
        "sources": sources,
        "strips": strips,
    }


def _over_time(words: Words, study: Study, terms: Array) -> dict[str, Any] | None:
    """Values stand term by term, and then point by point. A point is a line in a period where it has text."""
    if not study.design.time:
        return None
    found = period_rates(study, words.corpus, terms)
    lines, periods = np.nonzero(~np.isnan(found.rate[:, :, 0]))
    return {
        "periods": found.names,
        "positions": found.positions.tolist(),
        "points": list(zip(lines.tolist(), periods.tolist(), strict=True)),
        "lines": [
            {"name": label, "colour": charts.PALETTE[charts.colour_of(number, len(found.rate))]}
            for number, label in enumerate(found.lines or [""])
        ],
        "rate": pack_rates(found.rate[lines, periods].T),
        "low": pack_rates(found.low[lines, periods].T),
        "high": pack_rates(found.high[lines, periods].T),
    }


def _sentences(words: Words, study: Study) -> dict[str, str]:
    """With {places} that the script fills."""
    say = words.prose("panel", confidence=level(1 - study.settings.alpha), time=study.design.time)
    return {name: plain(sentence) for name, sentence in say.every().items()}


def _data(words: Words, contexts: Contexts, study: Study, places: Array) -> dict[str, Any]:
    result = words.result
    rows, terms = np.flatnonzero(np.isin(result.places, places)), result.tested[places]
    is_known = {
        key: values.dtype != object and not np.isnan(values).all() for key, values in result.measures.items()
    }
    fields = [each for each in words.columns.values() if each.gloss and is_known.get(each.key)]
    fields.sort(key=lambda each: each.key not in ("p", "q", "effect"))  # what decides comes first
    keys = [*(each.key for each in fields), *filter(is_known.get, _COUNTS)]
    (verdict_of, verdicts), (reason_of, reasons) = (
        encode(result.measures[key][rows].tolist()) for key in ("verdict", "reason")
    )
    blanks = {name: f"{{{name}}}" for name in _REASON_FACTS}
    return {
        "groups": [
            {
                "name": label,
                "rest": plain(words.say.rest(number)),
                "colour": charts.PALETTE[words.colours[number]],
                "tokens": int(result.tally.sizes[number]),
                **words.group_facts(number),
            }
            for number, label in enumerate(result.labels)
        ],
        "isTwoSided": words.is_two_sided,
        "below": words.below,
        "longestPhrase": 1 if words.study.reference else study.settings.phrases,
        "say": _sentences(words, study),
        "verdicts": [{"value": str(each), "shown": words.say.verdict(each)} for each in verdicts],
        "reasons": [plain(words.say.reason(each, blanks)) if each else "" for each in reasons],
        "fields": [{"key": one.key, "heading": one.heading, "gloss": plain(one.gloss)} for one in fields],
        "terms": words.corpus.shown(terms),
        "counts": pack(result.tally.table[:, places].T),
        "columns": {
            "term": pack(np.searchsorted(places, result.places[rows])),
            "group": pack(result.groups[rows]),
            "verdict": pack(verdict_of),
            "reason": pack(reason_of),
            **{key: _packed(words, key, rows) for key in keys},
            **{name: pack_ratios(shown_ratios(result.measures[key][rows])) for name, key in _RATIOS.items()},
        },
        "contexts": _contexts(contexts, rows),
        "spellings": spellings(words, terms),
        "time": _over_time(words, study, terms),
    }


def explorer_data(words: Words, contexts: Contexts, study: Study) -> dict[str, Any]:
    """Long terms and other scripts take more than the estimate, so the size is measured too."""
    order, costs = _by_claim(words, contexts, study)
    most = explorer_bytes(words.group_count)
    room = min(0.9 * (most - contexts.page_bytes), costs[-1])
    while True:
        held = max(int(np.searchsorted(costs, room, side="right")), 1)
        data = _data(words, contexts, study, np.sort(order[:held]))
        size = len(widget_json(data))
        if size <= most or held == 1:
            return data
        room *= 0.98 * max(1 - (size - most) / max(size - contexts.page_bytes, 1), 0.5)
