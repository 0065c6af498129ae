"""A file of predictions as a table, whether it is one or a plain list."""

import re

from msgspec.structs import replace

from reportgen.model.audit import Audit
from reportgen.reading import names
from reportgen.reading.files import decoded, read_bytes, suffix
from reportgen.reading.predictions import headings, scores
from reportgen.reading.predictions.gold import Gold
from reportgen.reading.predictions.joins import count_problem
from reportgen.reading.predictions.label_sets import Listed, parts_of
from reportgen.reading.predictions.long import refuse_faults
from reportgen.reading.tables import grids
from reportgen.reading.tables.delimited import Grid
from reportgen.reading.tables.table import Table, to_table

LINE_FORMATS = ("txt", "text", "out", "pred", "preds", "predictions", "")
LIST = "one answer on each line"


def _unquoted(line: str) -> str:
    is_quoted = len(line) > 2 and line[0] == line[-1] in "\"'" and line.count(line[0]) == 2
    return line[1:-1] if is_quoted else line


def _from_lines(file: str, lines: list[str], gold: Gold, has_heading: bool = False) -> Table:
    count, heading = len(gold), names.column_key(lines[0]) if lines else ""
    is_heading = headings.is_prediction(heading) or heading in headings.ANSWER | headings.SCORE
    top = lines.pop(0) if has_heading or (is_heading and not gold.vocabulary.is_label(lines[0])) else ""
    while lines and len(lines) != count and not lines[-1].strip():
        lines.pop()
    # An empty line is an abstention if the count is right with it, and spacing if it is right without.
    if len(lines) != count and len(lines := [line for line in lines if line.strip()]) != count:
        raise count_problem(file, len(lines), gold)
    says_more = heading in headings.CORRECT or headings.is_gold(heading) or scores.are_fractions(lines)
    header = [top if top and says_more else "prediction"]
    return Table(file, LIST, header, [lines], list(range(1, count + 1)))


def _spread(table: Table) -> Table:
    """A column of lists of scores, as one column for each class's number."""
    for column, cells in enumerate(table.columns):
        first = parts_of(cells[0], ",") if isinstance(cells[0], Listed) or cells[0][:1] == "[" else []
        if len(first) > 1 and scores.are_fractions(first):
            lists = [parts_of(cell, ",") for cell in cells]
            if table.header and len(set(map(len, lists))) == 1:
                header, columns = list(table.header), list(table.columns)
                header[column : column + 1] = [f"score_{place}" for place in range(len(first))]
                columns[column : column + 1] = zip(*lists, strict=True)
                return replace(table, header=header, columns=columns)
    return table


def _from_grid(file: str, grid: Grid, gold: Gold) -> Table:
    filled = list(filter(any, grid.rows))
    if max(map(len, grid.rows), default=0) <= 1:
        lines = [row[0] if row else "" for row in grid.rows]
        is_extra = (
            len(lines) == len(gold) + 1
            and all((lines[0], lines[-1]))
            and not gold.vocabulary.is_label(lines[0])
        )
        table = _from_lines(file, lines, gold, grid.form in grids.NAMED_FORMS or is_extra)
        return _spread(table)
    top, cells = filled[0] if filled else [], [cell for row in filled[:200] for cell in row]
    is_ragged = len(set(map(len, filled))) > 1 and grid.form not in grids.NAMED_FORMS
    if is_ragged and sum(map(gold.vocabulary.is_label, cells)) > 0.9 * len(cells):
        return _from_lines(
            file, [Listed.of(row) if row or "JSON" in grid.form else "" for row in grid.rows], gold
        )
    if len(filled) == len(gold) and all(scores.number(cell) is not None for cell in cells):
        table = to_table(file, grid, False)
        if all(map(scores.are_fractions, table.columns)):  # a saved matrix, whose classes go by number
            return replace(table, header=[f"score_{place}" for place in range(len(table.columns))])
        return table
    # Labels that head columns of scores look like a row of data, as does pandas' name for an unnamed column.
    below = filled[1] if len(filled) > 1 else []
    over_numbers = sum(
        gold.vocabulary.is_label(a) and scores.number(b) is not None for a, b in zip(top, below, strict=False)
    )
    has_header = top == ["", "0"] or (
        over_numbers > 1 and len(filled) > len(gold) and len(set(top)) == len(top)
    )
    keys = set(map(names.column_key, top))
    has_header |= bool(keys & (headings.SYSTEM | headings.FOLD | headings.CORRECT)) and not any(
        map(gold.vocabulary.is_label, top)
    )
    table = to_table(file, grid, has_header or None)
    if (
        table.header
        and len(table) + 1 == len(gold)
        and any(map(gold.vocabulary.is_label, table.header))
        and not has_header
    ):
        table = to_table(file, grid, False)
    refuse_faults(table)
    return _spread(table)


def read_answers(root: str, file: str, gold: Gold, audit: Audit) -> Table:
    data, digest = read_bytes(root, file)
    if suffix(file) in LINE_FORMATS:
        text, encoding = decoded(file, data, gold.settings.encoding)
        lines = text.removesuffix("\n").split("\n")
        if '"' in text or "'" in text:
            lines = list(map(_unquoted, lines))
        # Free-form answers may hold commas; a table holds a separator on every line and no bare label.
        sample = [line for line in lines[:200] if line.strip()]
        is_table = any(all(mark in line for line in sample) for mark in "\t,;")
        if sample and all(re.fullmatch(r"(\s*-?\d\.\d+(e[+-]\d+)?(\s|$)){2,}", line) for line in sample):
            audit.record(file, digest, encoding)  # as numpy.savetxt writes
            grid = Grid([line.split() for line in lines], list(range(1, len(lines) + 1)), "space-separated")
            return _from_grid(file, grid, gold)
        if not sample or not is_table or any(map(gold.vocabulary.is_label, sample)):
            audit.record(file, digest, encoding)
            return _from_lines(file, lines, gold)
    grid = grids.read_grid(file, data, None, gold.settings.encoding)
    audit.record(file, digest, grid.encoding)
    return _from_grid(file, grid, gold)
