"""What each figure shows, without how it is drawn. Labels are plain text; colours are palette numbers."""

from msgspec import Struct
from msgspec.structs import replace

from reportgen.support.arrays import Array

# Six of Okabe and Ito's colour-blind-safe colours, two of Paul Tol's, and a brown.
# The last is for everything that is not a group.
PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#999933",
    "#aa4499",
    "#8c6d5a",
    "#5f7f95",
)
NEUTRAL = len(PALETTE) - 1
Legend = list[tuple[str, int]]


def colour_of(group: int, group_count: int) -> int:
    """Too many groups to tell apart by colour all take the neutral one, and are told apart by name."""
    return group if group_count <= NEUTRAL else NEUTRAL


class Bars(Struct, frozen=True):
    labels: list[str]
    values: list[float]
    colours: list[int]
    axis: str
    legend: Legend
    faint: list[bool] | None = None
    intervals: list[tuple[float, float] | None] | None = None
    whole_labels: bool = False
    """Whether long labels go above their bars, rather than be cut."""


class Scatter(Struct, frozen=True):
    x: Array
    """log₁₀ of the count."""
    y: Array
    colours: Array
    """-1 for a word that is not a keyword."""
    labels: list[tuple[int, str]]
    y_axis: str
    legend: Legend


class PlaceboDots(Struct, frozen=True):
    labels: list[str]
    real: list[int]
    shuffled: list[list[int]]


class Strips(Struct, frozen=True):
    labels: list[str]
    colours: list[int]
    own: list[Array]
    rest: list[Array]
    legend: Legend


class ChunkCounts(Struct, frozen=True):
    labels: list[str]
    colours: list[int]
    counts: list[Array]
    most_bars: int


class HeatMap(Struct, frozen=True):
    shares: Array
    cells: list[list[str]]
    rows: list[str]
    columns: list[str]
    row_axis: str
    column_axis: str


class Series(Struct, frozen=True):
    name: str
    values: list[float]
    intervals: list[tuple[float, float] | None]
    filled: list[bool]
    colour: int | None = None
    """A group's colour. Without one, series take ink and then the neutral colours."""


class Intervals(Struct, frozen=True):
    labels: list[str]
    series: list[Series]
    axis: str
    zero_line: bool
    limits: tuple[float, float] | None = None
    """The least and most that the measure can be, if the axis should stop there."""


class Line(Struct, frozen=True, kw_only=True):
    x: Array
    y: Array
    """NaN leaves a gap."""
    low: Array | None = None
    high: Array | None = None
    colour: int = NEUTRAL


class Lines(Struct, frozen=True, kw_only=True):
    """Titled panels that share their x axis. Each has its own y axis, from 0."""

    panels: list[tuple[str, list[Line]]]
    ticks: list[tuple[float, str]]
    x_axis: str
    y_axis: str
    legend: Legend
    diagonal: bool = False
    """Draw y = x, and give both axes the range of the ticks."""


class CriticalRegion(Struct, frozen=True):
    baseline: float
    error: float
    accepted: tuple[float, float]
    observed: float
    label: str


Chart = Bars | Scatter | PlaceboDots | Strips | ChunkCounts | HeatMap | Intervals | Lines | CriticalRegion
BRIEF_ROWS = 6


def brief(chart: Chart) -> Chart | None:
    """The chart's first few rows, for the index. None for a kind that cannot be cut down."""
    match chart:
        case Bars():
            place_in_group = [chart.colours[:row].count(colour) for row, colour in enumerate(chart.colours)]
            rows = sorted(sorted(range(len(chart.labels)), key=place_in_group.__getitem__)[:BRIEF_ROWS])
            colours = [chart.colours[row] for row in rows]
            return replace(
                chart,
                labels=[chart.labels[row] for row in rows],
                values=[chart.values[row] for row in rows],
                colours=colours,
                faint=chart.faint and [chart.faint[row] for row in rows],
                intervals=chart.intervals and [chart.intervals[row] for row in rows],
                legend=[entry for entry in chart.legend if entry[1] in colours],
            )
        case Intervals():
            head = slice(max(2, BRIEF_ROWS - len(chart.series) + 1))
            series = [
                replace(
                    each, values=each.values[head], intervals=each.intervals[head], filled=each.filled[head]
                )
                for each in chart.series
            ]
            return replace(chart, labels=chart.labels[head], series=series)
        case Lines():
            return replace(chart, panels=chart.panels[:2])
    return None
