"""Charts with two scales."""

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator
from msgspec.structs import replace

from reportgen.render.drawing.canvas import SIZE, WIDTH, Canvas
from reportgen.render.drawing.plot import DASHED, Plot, log_ticks, round_ticks, short
from reportgen.render.drawing.rows import BELOW_AXIS
from reportgen.render.theme import INK, MUTED, PAPER, RULE
from reportgen.report import charts
from reportgen.report.charts import NEUTRAL, PALETTE


def _name_points(plot: Plot, chart: charts.Scatter) -> None:
    """Name the leading points, leaving out any name that would touch another or leave the plot."""
    canvas, taken, named = plot.canvas, list[tuple[float, float, float]](), []
    for row, name in chart.labels:
        x, y, label = float(plot.across(chart.x[row])), float(plot.up(chart.y[row])), canvas.fit(name, 70)
        width = canvas.width(label, SIZE - 1)
        for left in (x + 3.5, x - 3.5 - width):
            inside = plot.left < left and left + width < WIDTH - 2 and plot.top < y < plot.bottom - 4
            if inside and not any(
                abs(y - v) < 8.5 and left < b + 9 and a < left + width + 9 for a, b, v in taken
            ):
                taken.append((left, left + width, y))
                named.append(row)
                backing = np.array([(0, -3.2), (width, -3.2), (width, 3.2), (0, 3.2)]) + np.array([left, y])
                canvas.shapes([backing], [to_rgba(PAPER, 0.7)])
                canvas.text(left, y, label, SIZE - 1)
                break
    plot.points(
        chart.x[named], chart.y[named], markersize=4, color=INK, markerfacecolor="none", markeredgewidth=0.5
    )


def scatter(chart: charts.Scatter, canvas: Canvas) -> None:
    top = canvas.key(chart.legend) + 2
    plot = Plot(
        canvas=canvas,
        left=32,
        top=top,
        bottom=top + 170,
        x_range=(chart.x.min() - 0.1, chart.x.max() + 0.3),
        y_range=(min(chart.y.min(), 0) - 0.5, chart.y.max() + 0.5),
    )
    spots = (plot.across(chart.x) / 1.6).astype(int) * 1000 + (plot.up(chart.y) / 1.6).astype(int)
    for colour in np.unique(chart.colours):
        # Points that would hide each other are drawn once, which keeps the file small.
        rows = np.flatnonzero(chart.colours == colour)
        rows = rows[np.unique(spots[rows], return_index=True)[1]]
        size = (1.8 if colour < 0 else 2.2) if len(rows) > 100 else 3
        plot.points(
            chart.x[rows], chart.y[rows], color=RULE if colour < 0 else PALETTE[colour], markersize=size
        )
    plot.line(plot.x_range, [0, 0], color=MUTED, linewidth=0.5)
    plot.x_axis(log_ticks(*plot.x_range), "Uses in the whole corpus")
    plot.y_axis(round_ticks(*plot.y_range))
    _name_points(plot, chart)
    canvas.side_title(top + 85, chart.y_axis)
    canvas.height = plot.bottom + BELOW_AXIS


def chunk_counts(chart: charts.ChunkCounts, canvas: Canvas) -> None:
    highest = max(1, *(each.max() for each in chart.counts))
    for place, (label, colour, counts) in enumerate(
        zip(chart.labels, chart.colours, chart.counts, strict=True)
    ):
        top, count = 14 + 64 * place, len(counts)
        plot = Plot(
            canvas=canvas, left=30, top=top, bottom=top + 34, x_range=(0, count), y_range=(0, highest)
        )
        edges = np.unique(np.linspace(0, count, min(count, chart.most_bars) + 1).astype(int))
        plot.steps(edges, np.maximum.reduceat(counts, edges[:-1]), PALETTE[colour])
        plot.x_axis([(0, "0"), (count, f"{count:,}")])
        plot.y_axis([(0, "0"), (highest, str(highest))])
        canvas.text(30, top - 7, canvas.fit(label, 190))
    canvas.side_title(64, "Uses in the chunk")
    canvas.text(126, 124, "Chunks", ha="center", color=MUTED)
    canvas.height = 132


def _panel(plot: Plot, chart: charts.Lines, lines: list[charts.Line]) -> None:
    if chart.diagonal:
        plot.line(plot.x_range, plot.x_range, **DASHED)
    else:
        # A wide interval is cut off, rather than flatten the lines.
        tallest = max(np.nanmax(line.y, initial=0) for line in lines)
        reach = max(np.nanmax(line.y if line.high is None else line.high, initial=0) for line in lines)
        levels = MaxNLocator(2, steps=[1, 1.5, 2, 3, 4, 5, 10]).tick_values(0, min(reach, 1.4 * tallest) or 1)
        plot = replace(plot, y_range=(0, levels[-1]))
    for line in lines:
        colour, known = PALETTE[line.colour], ~np.isnan(line.y)
        if line.low is not None and line.high is not None and known.any():
            x, low, high = line.x[known], line.low[known], line.high[known]
            plot.area([*x, *x[::-1]], np.nan_to_num([*low, *high[::-1]]), to_rgba(colour, 0.18))
        plot.points(line.x, line.y, linestyle="-", color=colour, linewidth=0.9, markersize=2.2)
    plot.y_axis([(each, short(each)) for each in np.linspace(*plot.y_range, 3)], SIZE - 1)
    plot.x_axis(chart.ticks, size=SIZE - 1)


def lines(chart: charts.Lines, canvas: Canvas) -> None:
    columns = min(len(chart.panels), 2)
    top, width, height = canvas.key(chart.legend), (WIDTH - 12) / columns, 68 if columns > 1 else 130
    places = np.concatenate(
        [[x for x, _ in chart.ticks], *(line.x for _, own in chart.panels for line in own)]
    )
    span = (places.min(), places.max() if np.ptp(places) else places.min() + 1)
    for place, (title, own) in enumerate(chart.panels):
        left, upper = 36 + width * (place % columns), top + height * (place // columns)
        canvas.text(left, upper + 5, canvas.fit(title, width - 26))
        box = {"left": left, "top": upper + 14, "right": left + width - 34, "bottom": upper + height - 16}
        _panel(Plot(canvas=canvas, x_range=span, y_range=span, **box), chart, own)
    bottom = top + height * -(-len(chart.panels) // columns)
    canvas.side_title((top + bottom) / 2, chart.y_axis)
    canvas.text(WIDTH / 2 + 12, bottom + 3, canvas.fit(chart.x_axis, 200), ha="center", color=MUTED)
    canvas.height = bottom + 10


def critical_region(chart: charts.CriticalRegion, canvas: Canvas) -> None:
    centre, error, observed = 100 * chart.baseline, 100 * chart.error, 100 * chart.observed
    low, high = (100 * each for each in chart.accepted)
    reach = max(4 * error, 1.5 * (high - centre))
    limits = max(min(centre - reach, observed - error), -2), min(max(centre + reach, observed + error), 102)
    plot = Plot(canvas=canvas, left=12, top=15, bottom=77, x_range=limits, y_range=(0, 1.08))
    plot.rectangles([limits[0], high], [low, limits[1]], 0, 1.08, [to_rgba(PALETTE[NEUTRAL], 0.18)])
    x = np.linspace(max(centre - reach, limits[0]), min(centre + reach, limits[1]), 60)
    plot.line(x, np.exp(-(((x - centre) / error) ** 2) / 2), color=MUTED, linewidth=0.9)
    plot.line([centre, centre], [0, 1], **DASHED)
    plot.line([observed, observed], [0, 1.08], color=INK, linewidth=1.1)
    plot.x_axis(round_ticks(*limits), "Accuracy (%); the dashed line is the baseline")
    half = canvas.width(label := canvas.fit(chart.label, WIDTH - 10)) / 2 + 2
    canvas.text(float(np.clip(plot.across(observed), half, WIDTH - half)), 8, label, ha="center")
    canvas.height = plot.bottom + BELOW_AXIS
