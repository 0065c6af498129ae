"""Close the blank rows of an Excel file. Its reader would hold every blank cell above a stray one."""

import io
import re
from bisect import bisect_right
from zipfile import ZipFile, is_zipfile

_CELL_BYTES, _HARMLESS_BYTES, _MOST_BYTES = 32, 2**23, 2**29
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_EXTENT = re.compile(rb"""<(?:\w+:)?dimension ref=["'](?:\w+:)?([A-Z]{1,3})(\d{1,7})["']""")
_ROW = re.compile(rb"""(<(?:\w+:)?(?:row|c)\s(?:[^<>]*?\s)?r=["'][A-Z]*)(\d{1,7})(?=["'])""")
_UNNUMBERED_ROW = re.compile(rb"<(?:\w+:)?row(?=[\s/>])(?![^<>]*\sr=)")


def _corner(archive: ZipFile, sheet: str) -> tuple[str, int]:
    """The column and row of its farthest cell, as the sheet declares them."""
    with archive.open(sheet) as file:
        extent = _EXTENT.search(file.read(4096))
    return (extent[1].decode(), int(extent[2])) if extent else ("A", 1)


def _blank_bytes(archive: ZipFile, sheet: str, column: str, height: int) -> int:
    """About how much memory its blank cells take."""
    width = sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(column[::-1]))
    return width * height * _CELL_BYTES - 2 * archive.getinfo(sheet).file_size


def without_gaps(data: bytes) -> tuple[bytes, list[int] | None]:
    """The file with its rows numbered consecutively, and their own numbers. None if it is left as it is."""
    if not is_zipfile(io.BytesIO(data)):
        return data, None
    archive = ZipFile(io.BytesIO(data))
    corners = {each: _corner(archive, each) for each in archive.namelist() if _SHEET.fullmatch(each)}
    if all(_blank_bytes(archive, each, *corner) < _HARMLESS_BYTES for each, corner in corners.items()):
        return data, None
    sheets = {each: archive.read(each) for each in corners}
    if any(map(_UNNUMBERED_ROW.search, sheets.values())):
        return data, None
    lines = sorted({int(found[2]) for sheet in sheets.values() for found in _ROW.finditer(sheet)})
    sizes = (
        _blank_bytes(archive, each, end, bisect_right(lines, row)) for each, (end, row) in corners.items()
    )
    if max(sizes) > _MOST_BYTES:  # too wide to gain by it, so the reader's own limit is to refuse it at once
        return data, None
    closed = {line: b"%d" % number for number, line in enumerate(lines, 1)}
    file = io.BytesIO()
    with ZipFile(file, "w") as packed:
        for each in dict.fromkeys(archive.namelist()):
            sheet = sheets.pop(each, None)
            content = _ROW.sub(lambda at: at[1] + closed[int(at[2])], sheet) if sheet else archive.read(each)
            packed.writestr(each, content)
    return file.getvalue(), lines
