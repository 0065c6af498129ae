"""A figure at column width, laid out by measuring its labels, and saved as SVG and PDF with stable bytes."""

import io
import math
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from reportgen.problems import printable
from reportgen.render.drawing.fonts import LATIN, families_for
from reportgen.render.theme import INK, MUTED, PAPER
from reportgen.report.charts import PALETTE, Legend

WIDTH = 238.0
"""In points, as are all lengths here: 3.3 inches, one column of a two-column paper."""
SIZE = 7.0
ROW = 10.5
LABEL_ROOM = 135
STYLE: Any = {
    "svg.hashsalt": "reportgen",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "font.family": LATIN,
}


@cache
def _font(families: tuple[str, ...], size: float) -> FontProperties:
    return FontProperties(family=list(families), size=size)


@lru_cache(2**12)
def _width(text: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(text, font, False)[0]


class Canvas:
    """Positions run from the top left corner, and a chart sets `height` once it knows it."""

    def __init__(self) -> None:
        self.figure = Figure(dpi=72)
        self.missing_fonts: set[str] = set()
        self.families: set[str] = set()
        self.height = 0.0
        self._flip = Affine2D()
        self._points = self._flip + self.figure.transFigure

    def _font(self, text: str, size: float) -> FontProperties:
        families, missing = families_for(text)
        self.missing_fonts.update(missing)
        self.families.update(families)
        return _font(tuple(families), size)

    def width(self, text: str, size: float = SIZE) -> float:
        measured = _width(text, self._font(text, size))
        # The browser may draw with another font, whose wide characters are a full em.
        return max(measured, size * sum(unicodedata.east_asian_width(char) == "W" for char in text))

    def fit(self, text: str, room: float) -> str:
        text = whole = printable(text)[:80]
        while len(text) > 2 and (width := self.width(text)) > room:
            keep = max(1, min(len(text) - 2, int(len(text) * room / width)))
            # The end is kept too, since long labels often differ only there.
            text = whole[: keep - keep // 3] + "…" + whole[len(whole) - keep // 3 :]
        return text

    def wrap(self, text: str, room: float) -> list[str]:
        """Whole names, on as many lines as they need."""
        text = printable(text)[:240]
        count = math.ceil(1.1 * self.width(text) / room)
        lines = textwrap.wrap(text, len(text) // count + 6) if self.width(text) > room else [text]
        return [self.fit(line, room) for line in lines]

    def text(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        style = {"va": "center_baseline", "fontproperties": self._font(text, size), **style}
        self.figure.add_artist(Text(x, y, text, transform=self._points, **style))

    def side_title(self, y: float, text: str) -> None:
        self.text(6, y, text, rotation=90, ha="center", va="center", color=MUTED)

    def line(self, x: Any, y: Any, **style: Any) -> None:
        """NaN leaves a gap."""
        self.figure.add_artist(Line2D(x, y, transform=self._points, zorder=1, solid_capstyle="butt", **style))

    def shapes(self, outlines: Any, colours: Any) -> None:
        self.figure.add_artist(
            PolyCollection(outlines, facecolors=colours, linewidths=0, transform=self._points)
        )

    def row_labels(
        self, labels: Sequence[str], top: float, step: float = ROW, left: float = 0, room: float = LABEL_ROOM
    ) -> float:
        """Write one label per row, and return where the plot may start."""
        fitted = [self.fit(label, room) for label in labels]
        edge = left + max(map(self.width, fitted), default=0) + 4
        for place, label in enumerate(fitted):
            self.text(edge, top + (place + 0.5) * step, label, ha="right")
        return edge + 4

    def legend(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> float:
        """Write a key along the top, and return where it ends."""
        x, y = 4.0, 7.0
        for name, style in entries:
            label = self.fit(name, WIDTH - 16)
            if x > 4 and x + self.width(label) + 10 > WIDTH:
                x, y = 4, y + ROW
            self.line([x + 2], [y], **{"marker": "s", "markersize": 4.5, "markeredgewidth": 0, **style})
            self.text(x + 7, y, label)
            x += self.width(label) + 17
        return y + 9 if entries else 4

    def key(self, legend: Legend) -> float:
        """The same, for groups' colours."""
        return self.legend([(name, {"color": PALETTE[colour]}) for name, colour in legend])

    def save(self, kind: str) -> bytes:
        self.figure.set_size_inches(WIDTH / 72, self.height / 72)
        self._flip.clear().scale(1 / WIDTH, -1 / self.height).translate(0, 1)
        file = io.BytesIO()
        metadata = {
            "Creator": None,
            **({"Date": None, "Format": None, "Type": None} if kind == "svg" else {"CreationDate": None}),
        }
        self.figure.savefig(file, format=kind, metadata=metadata)
        return file.getvalue()
