"""Lexicons as tables: a row for each word, or a column or a row for each category."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec import Struct

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.lexicon import Lexicon, Path
from reportgen.problems import Problem
from reportgen.reading.files import stem
from reportgen.reading.names import label_key
from reportgen.reading.tables.delimited import Grid

Members = Iterator[tuple[Path, str]]
MOST_NUMBERED_CATEGORIES = 11
_WORDS = re.compile(r"(dic|key|search)?(word|term|token|pattern|phrase|lemma|stem|ngram)s?|entry|entries")
_CATEGORIES = re.compile(
    r"(sub|main|parent)?(categor(y|ies)|cat|class|label|topic|theme|group|concept|dimension|domain)(name|\d)?"
    r"|sentiment|emotion|affect|polarity|foundation|level\d|parent"
)
# The Loughran-McDonald lists mark a word with the year it was added, or minus the year it was removed.
_YES = re.compile(r"x|y|yes|true|✓|1(\.0+)?|(19|20)\d\d", re.I)
_NO = re.compile(r"|n|no|n/?a|nan|false|-|0(\.0+)?|-(19|20)\d\d", re.I)
_NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+")
_SEPARATOR = re.compile(r"[,;|](?!\d{3}\b)|\n")
_REMEDY = 'Give it a row for each entry, under the headings "word" and "category".'


class _Cells(Struct, frozen=True):
    file: str
    rows: list[tuple[str, ...]]
    """All as wide as the widest, with no empty row or column."""
    lines: list[int]
    audit: Audit

    def column(self, number: int, first: int = 0) -> list[str]:
        return [row[number] for row in self.rows[first:]]

    def leave_out(self, row: int, reason: str) -> None:
        self.audit.left_out.append(LeftOut(self.file, self.lines[row], reason))


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _is_heading(cell: str) -> bool:
    return bool(_WORDS.fullmatch(_key(cell)) or _CATEGORIES.fullmatch(_key(cell)))


def _is_header(row: list[str]) -> bool:
    return all(any(names.fullmatch(_key(cell)) for cell in row) for names in (_WORDS, _CATEGORIES))


def _cells(name: str, grid: Grid, audit: Audit) -> _Cells:
    kept = [place for place, row in enumerate(grid.rows) if "".join(row).strip()]
    if not kept:
        raise Problem(f"{name}: the table is empty. {_REMEDY}")
    filled = [sum(bool(cell.strip()) for cell in grid.rows[place]) for place in kept]
    # A list in one column has no wider row, so none of it is taken for a title.
    first = next((row for row, count in enumerate(filled[:10]) if count > 1), 0)
    first = next((row for row, place in enumerate(kept[:10]) if _is_header(grid.rows[place])), first)
    audit.left_out += [LeftOut(name, grid.lines[place], "a title above the table") for place in kept[:first]]
    rows = [[cell.strip() for cell in grid.rows[place]] for place in kept[first:]]
    columns = filter(any, zip_longest(*rows, fillvalue=""))
    return _Cells(name, list(zip(*columns, strict=True)), [grid.lines[each] for each in kept[first:]], audit)


def _are_marks(cells: Sequence[str], heading: str = "") -> bool:
    """Whether each cell says yes or no. The General Inquirer says yes by repeating the heading."""
    return all(_YES.fullmatch(cell) or _NO.fullmatch(cell) or cell == heading for cell in set(cells))


def _repeats(cells: Sequence[str]) -> bool:
    """Whether a column repeats itself as categories do, and not as a list of words does by accident."""
    filled = list(filter(None, cells))
    return len(set(filled)) <= 0.75 * len(filled) > 0


def _are_lists(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_SEPARATOR.search(cell)) for cell in cells) >= len(cells)


def _spelled_alike(names: list[str]) -> list[str]:
    """As with labels, "Calm" and "calm." are one name, which takes its commonest spelling."""
    usual = {label_key(name): name for name, _ in reversed(Counter(names).most_common())}
    spelling = {name: usual[label_key(name)] for name in set(names)}
    return [spelling[name] for name in names]


def _by_word(cells: _Cells, first: int, word: int, levels: list[int], mark: int | None = None) -> Members:
    """Each row names a category, and gives one entry or a list of them."""
    spelled = [_spelled_alike(cells.column(level)) for level in levels]
    paths = [tuple(filter(None, path)) for path in zip(*spelled, strict=True)]
    names = {path[-1] for path in paths[first:] if path}
    if len(names) > MOST_NUMBERED_CATEGORIES and all(map(_NUMBER.fullmatch, names)):
        raise Problem(f"{cells.file}: its words have scores, not categories. {_REMEDY}")
    # Where categories repeat, a rare comma belongs to its phrase.
    are_lists = _are_lists(cells.column(word, first)) or len(set(paths[first:])) == len(paths[first:])
    for place, (row, path) in enumerate(zip(cells.rows[first:], paths[first:], strict=True), first):
        if not path or not row[word]:
            cells.leave_out(place, "an entry with no category" if row[word] else "a category with no entry")
        elif first and row == cells.rows[0]:
            cells.leave_out(place, "repeats the header")
        elif mark is None or _YES.fullmatch(row[mark]):
            # "anger; fear" is two categories if either also stands alone.
            parts = [part.strip() for part in _SEPARATOR.split(path[-1]) if part.strip()]
            own = parts if names.intersection(parts) else [path[-1]]
            entries = _SEPARATOR.split(row[word]) if are_lists else [row[word]]
            yield from (((*path[:-1], name), entry) for name in own for entry in entries)


def _by_mark(cells: _Cells, word: int, marked: list[int]) -> Members:
    for column in marked:
        path = (cells.rows[0][column],)
        yield path, ""
        yield from ((path, row[word]) for row in cells.rows[1:] if not _NO.fullmatch(row[column]))


def _mark_columns(cells: _Cells, word: int) -> list[int]:
    return [
        column
        for column, heading in enumerate(cells.rows[0])
        if column != word
        and not _are_marks([heading])
        and _are_marks(below := cells.column(column, 1), heading)
        and set(below) != {heading}
    ]


def _report_unread(cells: _Cells, columns: list[int]) -> None:
    """A column of counts or notes is no category. One that is mostly marks may have been meant as one."""
    for column in columns:
        odd = [row for row, cell in enumerate(cells.column(column, 1), 1) if not _are_marks([cell])]
        if 0 < len(odd) < len(cells.rows) / 2:
            cells.leave_out(odd[0], f"all of column {column + 1}, since this cell says neither yes nor no")


def _with_headings(cells: _Cells) -> tuple[str, Members] | None:
    keys = list(map(_key, cells.rows[0]))
    word = next((column for column, key in enumerate(keys) if _WORDS.fullmatch(key)), None)
    marked = _mark_columns(cells, word or 0)
    others = [column for column in range(len(keys)) if column != (word or 0) and column not in marked]
    levels = [
        column for column, key in enumerate(keys) if _CATEGORIES.fullmatch(key) and column not in marked
    ]
    if word is None and len(keys) == 2 and len(levels) == 1 and _repeats(cells.column(levels[0], 1)):
        word = 1 - levels[0]
    if word is not None and levels:
        levels.sort(key=lambda column: (keys[column].startswith("sub"), keys[column] != "parent"))
        mark = next((each for each in marked if {"0", "1"} == set(cells.column(each, 1))), None)
        is_marked = len(keys) == 3 and _repeats(cells.column(word, 1))
        return "a row for each entry", _by_word(cells, 1, word, levels, mark if is_marked else None)
    if marked and (word is not None or not others):
        _report_unread(cells, others)
        return "a column of marks for each category", _by_mark(cells, word or 0, marked)
    others = [column for column in others if keys[column]]
    if word is not None and len(others) == 1 and _repeats(cells.column(others[0], 1)):
        return "a row for each entry", _by_word(cells, 1, word, others)
    if word is not None and len(keys) > 1:
        raise Problem(f"{cells.file}, line {cells.lines[0]}: no column is headed as the category. {_REMEDY}")
    return None


def _has_no_gaps(cells: Sequence[str]) -> bool:
    return all(cells[: sum(map(bool, cells))])


def _by_list(lists: Sequence[Sequence[str]]) -> Members:
    return (((name,), entry) for name, *entries in lists for entry in ["", *entries])


def _without_headings(cells: _Cells) -> tuple[str, Members]:
    columns = list(zip(*cells.rows, strict=True))
    if len(columns) == 1:
        return "one category", (
            ((stem(cells.file),), each) for each in columns[0][_is_heading(columns[0][0]) :]
        )
    if len(columns) == 3 and set(columns[2]) <= {"0", "1"}:  # as the NRC emotion lexicon has it
        return "a row for each entry", _by_word(cells, 0, 0, [1], mark=2)
    if len(columns) == 2 and any(map(_repeats, columns)):
        category = min((1, 0), key=lambda column: len(set(columns[column])))
        if Counter(columns[category])[columns[category][0]] == 1:
            raise Problem(f"{cells.file}, line {cells.lines[0]}: this may be a header or an entry. {_REMEDY}")
        return "a row for each entry", _by_word(cells, 0, 1 - category, [category])
    if len(columns) == 2 and _are_lists(columns[1]):
        return "a row for each category", _by_word(cells, 0, 1, [0])
    has_scores = any(all(map(_NUMBER.fullmatch, each[1:])) for each in columns)
    if not has_scores and not any(map(_repeats, columns)):
        # Lists run down the columns or along the rows, from their names and without gaps.
        along, down = (
            all(each[0] and _has_no_gaps(each) for each in lists) for lists in (cells.rows, columns)
        )
        if along and not down:
            return "a row for each category", _by_list(cells.rows)
        if all(cells.rows[0]) and (not along or len(cells.rows) >= len(columns)):
            return "a column for each category", _by_list(columns)
    raise Problem(f"{cells.file}: cannot tell its words from its categories. {_REMEDY}")


def read_lexicon_table(name: str, grid: Grid, audit: Audit) -> Lexicon:
    """The headings say which shape it has, or else what repeats in its columns does."""
    cells = _cells(name, grid, audit)
    shape, members = _with_headings(cells) or _without_headings(cells)
    return Lexicon.of(name, f"a table with {shape}", members)


def read_word_list(name: str, text: str) -> Lexicon | None:
    """One entry on each line, as one category named after the file. None if the lines have columns."""
    lines = [line.strip() for line in text.split("\n") if not re.match(r";|#(\s|#|$)", line)]
    if 2 * sum(bool(re.search("[\t,;]", line)) for line in lines) > sum(map(bool, lines)):
        return None
    return Lexicon.of(name, "a list of words", (((stem(name),), line) for line in lines))
