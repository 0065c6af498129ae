"""A few words worked through each test by hand."""

import numpy as np
from msgspec.structs import asdict

from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.keywords.contexts import Contexts
from reportgen.analyses.keywords.page.words import Words
from reportgen.report import charts
from reportgen.report.document import Block, Column, Figure, Paragraph, Section, Table
from reportgen.report.numbers import percent, whole
from reportgen.report.prose import Prose
from reportgen.report.text import plain, term
from reportgen.stats.keyness import chi_squared_critical
from reportgen.support.arrays import Array, ratio

TEXTBOOK_ALPHA = 0.005
MOST_BARS = 250
MOST_DRAWN = 4


def _share(value: float) -> str:
    if 1e-6 <= value < 0.01:
        return f"{100 * value:.3g}%"
    return f"{100 * value:.2f}%" if value < 0.9999 else percent(value)


def _chi_squared(words: Words, row: int, say: Prose, figure: str | None) -> list[Block]:
    t = words.result.tally.counts(words.result.groups[row], words.result.places[row])
    sides = [say.own(), say.rest()]
    cells = np.array([[t.a, t.b], [t.A - t.a, t.B - t.b]])[:, :, 0]
    critical = {alpha: chi_squared_critical(alpha) for alpha in (words.study.settings.alpha, TEXTBOOK_ALPHA)}
    names = [term(words.result.term(row)), say.other_tokens()]
    shown = [
        Column("tokens", "Tokens", str, "l"),
        Column("own", sides[0], whole),
        Column("rest", sides[1], whole),
    ]
    rows = [{"tokens": name, "own": a, "rest": b} for name, (a, b) in zip(names, cells.tolist(), strict=True)]
    blocks: list[Block] = [
        Paragraph(say.chi_squared(t.A[0], t.B[0], critical)),
        Table(say.table_caption(), shown, rows),
    ]
    if figure:
        shares = cells / cells.sum(axis=0)
        printed = [list(map(_share, each)) for each in shares]
        shades = ratio(shares, shares.max(axis=1, keepdims=True)) ** 2
        chart = charts.HeatMap(
            shades, printed, [words.result.term(row), names[1]], list(map(plain, sides)), "", ""
        )
        blocks.append(Figure(f"{figure}-table", say.heat_caption(), say.heat_alt(printed[0]), chart))
    return blocks


def _mann_whitney(
    words: Words, chunks: Chunks, counts: Array, row: int, say: Prose, figure: str | None
) -> list[Block]:
    number = words.result.groups[row]
    sides = [counts[chunks.groups == number], counts[chunks.groups != number]]
    spread = say.spread(list(map(np.count_nonzero, sides)), list(map(len, sides)))
    blocks: list[Block] = [Paragraph(say.mann_whitney(spread))]
    if figure:
        colours = [words.colours[number], 1 - number if words.group_count == 2 else charts.NEUTRAL]
        chart = charts.ChunkCounts([plain(say.own()), plain(say.rest())], colours, sides, MOST_BARS)
        caption = say.chunks_caption(max(map(len, sides)) > MOST_BARS)
        blocks.append(Figure(f"{figure}-chunks", caption, spread, chart))
    return blocks


def _places(value: float) -> int:
    """Decimal places enough for three significant digits."""
    return int(np.clip(2 - np.floor(np.log10(abs(value) or 1)), 1, 9))


def worked_prose(words: Words, row: int) -> Prose:
    result = words.result
    steps = None
    if result.workings:
        cell = result.workings[np.array([row])]
        steps = {key: float(values[0]) for key, values in asdict(cell).items()} | {"least_p": cell.least_p[0]}
        # Rounded here, so that the printed sum adds up.
        places = _places(steps["excess"])
        expected = steps["share"] * steps["weighted"]
        steps |= {"seen": round(expected + steps["excess"], places), "expected": round(expected, places)}
        steps |= {"places": places, "kappa_places": _places(steps["kappa"])}
    return words.prose("worked", word=result.rows([row])[0], row=row, number=result.groups[row], steps=steps)


def worked_blocks(words: Words, contexts: Contexts) -> list[Block]:
    blocks: list[Block] = []
    for place, row in enumerate(words.worked):
        say, name = worked_prose(words, row), f"worked-{place + 1}"
        figure = name if place < MOST_DRAWN else None
        # The heat map adds little the second time, unless the author asked for the word.
        parts = _chi_squared(words, row, say, figure if words.asked or not place else None)
        if words.result.units and words.result.chunks:
            parts += _mann_whitney(words, words.result.chunks, contexts.by_chunk[row], row, say, figure)
        if words.result.units:
            parts.append(Paragraph(say.verdict_test()))
        blocks.append(Section(name, say.title(), parts))
    return blocks
