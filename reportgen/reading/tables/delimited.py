"""Split CSV and TSV text into rows, choosing the separator and quoting that fit the whole file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from reportgen.problems import Problem
from reportgen.reading import limits
from reportgen.reading.names import KNOWN_COLUMNS, column_key
from reportgen.reading.tables.cells import Blank, Grid

SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
SAMPLE_ROWS = 400
_R_MISSING = Blank.of("NA, R's mark of a missing value")


class _Dialect(Struct, frozen=True):
    separator: str
    quote: str | None
    escape: str | None = None

    def parse(self, text: str, most: int | None = None) -> Grid | int:
        """The rows, or the line on which a row with a broken quote starts."""
        reader = csv.reader(
            io.StringIO(text, newline="\n"),
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.separator != "\t",
            strict=True,
        )
        rows, lines = [], [1]
        try:
            for row in islice(reader, most):
                rows.append(row)
                lines.append(reader.line_num + 1)
        except csv.Error:
            return lines[-1]
        return Grid(rows, lines[:-1], f"{SEPARATORS[self.separator]}-separated")


def _regularity(grid: Grid) -> float:
    """The share of rows with the commonest number of cells, if that is two or more."""
    widths = Counter(len(row) for row in grid.rows if row)
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _has_lone_quote(cell: str) -> bool:
    return any(quote in (cell[:1], cell[-1:]) and cell.count(quote) % 2 for quote in "\"'")


def _fit(grid: Grid) -> float:
    """Regularity, and the signs that tell a table from prose that happens to split evenly at commas."""
    rows = [row for row in grid.rows if len(row) > 1]
    if not rows:
        return 0
    columns = list(zip(*rows, strict=False))
    has_header = any(column_key(cell) in KNOWN_COLUMNS for cell in rows[0] if len(cell) < 30)
    # Labels are short, and repeat.
    repeats = [
        (1 - len(set(each)) / len(rows)) / max(len(max(each, key=len)) / 12, 1)
        for each in columns
        if any(each)
    ]
    cut_quotes = sum(any(map(_has_lone_quote, row)) for row in rows) / len(rows)
    return _regularity(grid) + (has_header + max(repeats, default=0) - cut_quotes) / 4


def _swallowed_line(grid: Grid, separator: str) -> int | None:
    """Where a stray quote has taken in later rows: a cell's inner lines carry other rows' labels."""
    if not grid.rows or (
        grid.lines[-1] == len(grid.rows) and not any("\n" in cell for cell in grid.rows[-1])
    ):
        return None
    width = Counter(map(len, grid.rows)).most_common(1)[0][0]
    full = [row for row in grid.rows if len(row) == width]
    if width < 2:
        return None
    first, last = Counter(row[0] for row in full), Counter(row[-1] for row in full)
    suspect = None
    for row, line in zip(grid.rows, grid.lines, strict=True):
        for cell in row:
            if "\n" in cell or separator in cell:
                parts = [part.split(separator) for part in cell.split("\n")]
                opens_like_rows = all(len(p) >= width and p[0].strip() and first[p[0]] for p in parts[1:])
                ends_like_rows = all(len(p) >= width and p[-1].strip() and last[p[-1]] for p in parts[:-1])
                lines_are_rows = (
                    separator == "\t" and len(parts) > 3 and all(len(p) == width for p in parts[1:-1])
                )
                if len(parts) == 1 or not (opens_like_rows or ends_like_rows or lines_are_rows):
                    return None  # a cell that needs its quotes shows that the writer quotes properly
                suspect = suspect or line
    return suspect


def _dialects(text: str, separator: str) -> list[_Dialect]:
    dialects = [_Dialect(separator, '"')]
    if '\\"' in text:
        dialects.append(_Dialect(separator, '"', "\\"))
    if text.startswith("'") or "\n'" in text or f"{separator}'" in text:
        dialects.append(_Dialect(separator, "'"))
    return [*dialects, _Dialect(separator, None)]


def _sample_fit(sample: str, most: int, separator: str) -> float:
    grids = [dialect.parse(sample, most) for dialect in _dialects(sample, separator)]
    return max((_fit(grid) for grid in grids if isinstance(grid, Grid)), default=0)


def _choose_separator(text: str, usual: str) -> str:
    sample = text[:4_000_000]
    most = SAMPLE_ROWS if sample == text else max(1, min(SAMPLE_ROWS, sample.count("\n") // 2))
    fits = {
        separator: _sample_fit(sample, most, separator) for separator in SEPARATORS if separator in sample
    }
    if "," in fits and not re.search(r"(?<!\d),|,(?!\d)", sample):
        fits[","] -= 0.2  # they may all be decimal commas
    # A tab is rare in prose, so it wins close calls, as does the separator that the extension promises.
    best = max(
        fits, key=lambda each: fits[each] + 0.1 * (each == "\t") + 0.05 * (each == usual), default=usual
    )
    return best if fits.get(best, 0) >= 0.5 else usual


def _keeps_single_quotes(grid: Grid) -> bool:
    """Whether many rows have a cell that opens with ' and one that closes with it."""
    rows = grid.rows[:SAMPLE_ROWS]
    wrapped = sum(
        any(cell[:1] == "'" for cell in row) and any(cell[-1:] == "'" for cell in row) for row in rows
    )
    return wrapped > len(rows) / 5


def split_rows(name: str, text: str, usual_separator: str) -> Grid:
    csv.field_size_limit(limits.FILE_BYTES - 1)
    declared = re.match(r"sep=([\t,;|])\n", text)
    separator = declared[1] if declared else _choose_separator(text, usual_separator)
    best: tuple[float, Grid] | None = None
    broken_line = None
    for dialect in _dialects(text, separator):
        if dialect.quote is None and best and separator != "\t":
            break
        grid = dialect.parse(text)
        fault = grid if isinstance(grid, int) else _swallowed_line(grid, separator)
        if isinstance(grid, int) or fault:
            broken_line = broken_line or (fault if dialect.quote == '"' else None)
            continue
        regularity = _regularity(grid)
        if dialect.quote == '"' and _keeps_single_quotes(grid):
            regularity -= 0.001
        if best is None or regularity > best[0]:
            best = (regularity, grid)
        if regularity == 1:
            break
    assert best is not None  # reading without quotes cannot fail
    # Ignoring quotes is safe with tabs. With commas it is safe only if no row is cut differently for it.
    if broken_line and separator != "\t" and _cuts_quoted_cells(best[1]):
        raise Problem(
            f'{name}, line {broken_line}: a " opens a cell and is not closed where the cell ends, so '
            "rows would "
            'run together. Write each " inside a cell as "", and put the whole cell in quotes.'
        )
    return _without_bare_na(best[1], text, separator)


def _without_bare_na(grid: Grid, text: str, separator: str) -> Grid:
    """R quotes every string, headings included, so a bare NA is no string but a missing value."""
    header = separator.join(f'"{cell}"' for cell in grid.rows[0]) if grid.rows else ""
    if "NA" not in text or '"NA"' in text or not text.startswith(f"{header}\n"):
        return grid
    return replace(grid, rows=[[_R_MISSING if cell == "NA" else cell for cell in row] for row in grid.rows])


def _cuts_quoted_cells(grid: Grid) -> bool:
    width = Counter(map(len, grid.rows)).most_common(1)[0][0]
    return any(len(row) != width and any(cell.startswith('"') for cell in row) for row in grid.rows)
