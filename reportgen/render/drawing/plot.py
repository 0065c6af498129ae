"""A plotting area on a canvas. Matplotlib's own Axes would double the time of a figure."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from msgspec import Struct

from reportgen.render.drawing.canvas import SIZE, WIDTH, Canvas
from reportgen.render.theme import MUTED, RULE
from reportgen.support.arrays import Array

RIGHT = WIDTH - 12
DASHED: dict[str, Any] = {"color": MUTED, "linewidth": 0.5, "linestyle": (0, (3, 2))}
Ticks = Iterable[tuple[float, str]]


def short(value: float) -> str:
    """A tick's label.

    >>> short(2500), short(-0.25)
    ('2.5k', '−0.25')
    """
    power = min(int(np.log10(max(abs(value), 1))) // 3, 3)
    return f"{round(value / 1000**power, 10) + 0:g}{['', 'k', 'M', 'G'][power]}".replace("-", "−")


def round_ticks(low: float, high: float) -> Ticks:
    values = np.array(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high))
    return [(each, short(each)) for each in values if low - 1e-9 <= each <= high + 1e-9]


def log_ticks(low: float, high: float) -> Ticks:
    return [
        (power, short(10**power)) for power in range(0, int(high) + 1, 1 if high < 7 else 2) if power >= low
    ]


class Plot(Struct, frozen=True, kw_only=True):
    """Values beyond its ranges are drawn at its edge."""

    canvas: Canvas
    left: float
    top: float
    right: float = RIGHT
    bottom: float
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    """The values at the bottom and at the top."""

    def across(self, x: Any) -> Array:
        return np.interp(x, self.x_range, (self.left, self.right))

    def up(self, y: Any) -> Array:
        share = (np.asarray(y, float) - self.y_range[0]) / (self.y_range[1] - self.y_range[0])
        return self.bottom + np.clip(share, 0, 1) * (self.top - self.bottom)

    def line(self, x: Any, y: Any, **style: Any) -> None:
        self.canvas.line(self.across(x), self.up(y), **style)

    def points(self, x: Any, y: Any, **style: Any) -> None:
        self.line(x, y, **{"linestyle": "", "marker": "o", "markeredgewidth": 0, **style})

    def whiskers(
        self, places: Iterable[float], spans: Iterable[tuple[float, float] | None], **style: Any
    ) -> None:
        ends = [
            (x, place) for place, span in zip(places, spans, strict=True) if span for x in (*span, np.nan)
        ]
        x, y = np.array(ends).reshape(-1, 2).T
        self.line(x, y, **style)
        for arrow, is_cut in (("<", x < self.x_range[0]), (">", x > self.x_range[1])):
            if is_cut.any():
                self.points(x[is_cut], y[is_cut], marker=arrow, markersize=2.5, color=style["color"])

    def area(self, x: Any, y: Any, colour: Any) -> None:
        self.canvas.shapes([np.column_stack([self.across(x), self.up(y)])], [colour])

    def steps(self, edges: Array, heights: Array, colour: str) -> None:
        self.area(np.repeat(edges, 2), [0, *np.repeat(heights, 2), 0], colour)

    def rectangles(self, left: Any, right: Any, low: Any, high: Any, colours: Any) -> None:
        x0, x1, y0, y1 = np.broadcast_arrays(
            self.across(left), self.across(right), self.up(low), self.up(high)
        )
        self.canvas.shapes(np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]).transpose(2, 0, 1), colours)

    def x_axis(self, ticks: Ticks, title: str = "", size: float = SIZE) -> None:
        """A tick whose label would touch the last one's is left out."""
        strokes, free = [(self.left, self.bottom), (self.right, self.bottom)], -np.inf
        for value, name in ticks:
            label = self.canvas.fit(name, 60)
            x, half = float(self.across(value)), self.canvas.width(label, size) / 2
            middle = min(max(x, half), self.right + 10 - half, WIDTH - half)
            if middle - half > free:
                strokes += [(np.nan, np.nan), (x, self.bottom), (x, self.bottom + 2.5)]
                self.canvas.text(middle, self.bottom + 8, label, size, ha="center", color=MUTED)
                free = middle + half + 4
        self.canvas.line(*np.array(strokes).T, color=RULE, linewidth=0.6)
        if title:
            half = self.canvas.width(title := self.canvas.fit(title, WIDTH - 8)) / 2
            middle = min((self.left + self.right) / 2, WIDTH - half - 2)
            self.canvas.text(middle, self.bottom + 20, title, ha="center", color=MUTED)

    def y_axis(self, ticks: Ticks, size: float = SIZE) -> None:
        strokes = [(self.left, self.top), (self.left, self.bottom)]
        for value, name in ticks:
            y = float(self.up(value))
            strokes += [(np.nan, np.nan), (self.left - 2.5, y), (self.left, y)]
            self.canvas.text(self.left - 4, y, name, size, ha="right", color=MUTED)
        self.canvas.line(*np.array(strokes).T, color=RULE, linewidth=0.6)
