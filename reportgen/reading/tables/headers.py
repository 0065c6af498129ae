"""Where a table starts, and which of its rows are headers.

A row is data unless its cells show otherwise. One that shares a value with a later row is always data.
"""

import re
from collections import Counter
from functools import cached_property

from msgspec import Struct

from reportgen.problems import Problem
from reportgen.reading import names
from reportgen.reading.tables.profile import Profile, Shape, is_date
from reportgen.reading.variables.typed import MISSING

MOST_TITLE_ROWS = 10
MOST_FURTHER_HEADERS = 3
_SAMPLE_ROWS = 20_000
_NAME_LIKE = re.compile(r"(?:[^\s.!?,。，！？]+(?:\.\w+)*(?: |$)){1,4}")
_REQUEST = re.compile(
    r"(please,? )?(tell us|describe|explain|share your|write (down|about)|comment on)\b|in your own words",
    re.I,
)
_TEXT_NAMES = set().union(*names.TEXT)
_SURVEY_MARK = re.compile(r"""\{['"]?ImportId['"]?:.*|Open-Ended Response""", re.S)

Row = list[str]


class Top(Struct, frozen=True, kw_only=True):
    titles: int = 0
    headers: int = 0
    """The first of them names the columns."""


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_lone(row: Row) -> bool:
    """Whether it could be a title. A blank cell and one heading is how pandas heads a single column."""
    return filled(row) == 1 and (len(row) != 2 or bool(row[0].strip()))


def _known_names(row: Row) -> int:
    keys = [names.column_key(cell) for cell in row if len(cell) < 60 and len(cell.split()) <= 4]
    return sum(key in names.KNOWN_COLUMNS or bool(names.PREDICTION.search(key)) for key in keys)


def _is_name(cell: str) -> bool:
    return len(cell) <= 40 and bool(_NAME_LIKE.fullmatch(cell))


def _is_prompt(cell: str) -> bool:
    return cell.rstrip(" *").endswith(("?", ":", "？", "："))


def _is_out_of_place(cell: str, column: Profile) -> bool:
    """Whether a cell is of another kind than all those below it: a word over dates, or a question."""
    if cell.lower() in MISSING or cell.startswith("#") or not column.values:
        return False
    if column.shape in (Shape.DATE, Shape.NUMBER, Shape.COUNTER):
        return not is_date(cell) and not names.NUMBER.fullmatch(cell)
    if not column.repeats:
        return _is_prompt(cell) and column.share(_is_prompt) == 0
    longest = max(len(value.split()) for value in column.distinct)
    return (_is_prompt(cell) and not column.share(_is_prompt)) or len(cell.split()) > 2 * longest + 2


def _question(file: str, line: int) -> Problem:
    return Problem(
        f"{file}, line {line}: this could be a header or a row of data. Put one of these lines in "
        "reportgen.toml:\n  header = true\n  header = false"
    )


class _Candidate:
    """One row, beside the rows below it."""

    def __init__(self, rows: list[Row], place: int) -> None:
        self.row = rows[place]
        self._below = rows[place + 1 : place + _SAMPLE_ROWS]
        self.cells = {n: cell.strip() for n, cell in enumerate(self.row) if cell.strip()}

    @cached_property
    def _columns(self) -> dict[int, list[str]]:
        below = [row for row in self._below if row != self.row]
        return {n: [row[n] for row in below if n < len(row)] for n in self.cells}

    def recurs(self) -> bool:
        return any(
            names.label_key(cell) in map(names.label_key, {c for c in self._columns[n] if len(c) < 100})
            for n, cell in self.cells.items()
        )

    def _profiles(self) -> list[tuple[str, Profile]]:
        return [(cell, Profile(self._columns[n][:1000])) for n, cell in self.cells.items()]

    def misfits(self) -> int:
        return sum(_is_out_of_place(cell, column) for cell, column in self._profiles())

    def _heads_labels(self, headings: set[str]) -> bool:
        """Whether one of these stands over a column of labels, beside one of texts."""
        columns = self._profiles()
        return any(c.shape is Shape.PROSE and not c.repeats for _, c in columns) and any(
            names.column_key(cell) in headings and c.repeats and c.shape is not Shape.NUMBER and c.length < 30
            for cell, c in columns
        )

    def is_header(self, file: str, line: int) -> bool:
        cells, known = list(self.cells.values()), _known_names(self.row)
        if known >= 2:
            return True
        numbers = [cell for cell in cells if names.NUMBER.fullmatch(cell)]
        if self.recurs() or any(is_date(cell) for cell in cells if cell not in numbers):
            return False
        if known and all(len(cell.split()) <= 4 for cell in cells):
            if self._heads_labels(_TEXT_NAMES):  # "review" is a genre too
                raise _question(file, line)
            return True
        if numbers:  # pandas names columns 0, 1 and so on
            return all(map(_is_name, cells)) and numbers == list(map(str, range(max(len(numbers), 2))))
        columns = self._profiles()
        odd = [column for cell, column in columns if _is_out_of_place(cell, column)]
        # A word over numbers may be a miscoded label, and a text may be a question. Each alone shows little.
        if len(odd) > 1 or any(
            c.shape in (Shape.DATE, Shape.COUNTER) or (c.repeats and c.shape is not Shape.NUMBER) for c in odd
        ):
            return True
        if not all(map(_is_name, cells)):
            # "Country" is a genre too, and an answer may begin with "Please".
            is_trait = self._heads_labels(names.TRAITS)
            is_asked = any(_REQUEST.match(cell) and not c.share(_REQUEST.match) for cell, c in columns)
            if is_trait and (is_asked or odd):
                return True
            is_open, verdict = bool(odd) or is_trait or is_asked, False
        else:
            # Short texts look like names too.
            texts = [(cell, column) for cell, column in columns if not column.repeats]
            fits = all(" " in cell and column.share(_is_name) > 0.3 for cell, column in texts)
            is_open, verdict = bool(texts) and fits and not odd and len(cells) == len(texts) + 1, True
        if is_open:
            raise _question(file, line)
        return verdict


def _further_headers(rows: list[Row], header: int) -> int:
    """Survey tools write each question's wording, and their own ids, under the column names."""
    keys, count = [names.column_key(cell).replace("_", "") for cell in rows[header]], 0
    are_codes = any(re.fullmatch(r"[qv]\d+(text)?", key) for key in keys)
    for place in range(header + 1, min(header + 1 + MOST_FURTHER_HEADERS, len(rows) - 1)):
        row = rows[place]
        if any(map(_SURVEY_MARK.fullmatch, row)):
            count = place - header
        elif count == place - header - 1 and row != rows[header]:
            echoes = sum(
                key == names.column_key(cell).replace("_", "") != ""
                for key, cell in zip(keys, row, strict=False)
            )
            candidate = _Candidate(rows[: place + 1000], place)
            is_likely = echoes or are_codes
            count += bool(is_likely and not candidate.recurs() and echoes + candidate.misfits() >= 2)
    return count


def find_top(file: str, rows: list[Row], lines: list[int], header: bool | None) -> Top:
    """`header` is the setting. No row is blank."""
    usual, width = (Counter(map(size, rows[:1000])).most_common(1)[0][0] for size in (filled, len))
    last = min(MOST_TITLE_ROWS, len(rows) - 1)
    start = next((n for n in range(last) if usual == 1 or not _is_lone(rows[n])), last)
    if header is not False and start < last and filled(rows[start]) < usual <= filled(rows[start + 1]):
        below = _Candidate(rows, start + 1)  # under headings that span several columns
        start += not below.recurs() and below.misfits() >= 2
    # A title may fill several cells, so a header of well-known names is looked for further down.
    for place in range(start, last) if header is not False else ():
        if _known_names(rows[place]) >= (1 if all(filled(row) < usual for row in rows[:place]) else 2):
            if filled(rows[place]) >= min(usual, 2) and _Candidate(rows, place).is_header(file, lines[place]):
                return Top(titles=place, headers=1 + _further_headers(rows, place))
        elif filled(rows[place]) >= usual and _Candidate(rows, place).recurs():
            break
    if header or (header is None and _Candidate(rows, start).is_header(file, lines[start])):
        return Top(titles=start, headers=1 + _further_headers(rows, start))
    # With no header below it, a row that has all its cells is data with some of them blank.
    return Top(titles=next((n for n in range(start) if len(rows[n]) >= width), start))
