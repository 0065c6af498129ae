"""Dates as people write them. A column is read in each order of day and month, and one must be left."""

import re
from calendar import isleap, monthrange
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from msgspec import Struct

Order = Literal["day-first", "month-first"]

# English, French, German, Spanish, Italian and Portuguese, by as many letters as tell them apart.
_MONTH_NAMES = (
    "jan|jän|ene|gen",
    "f[eé][bv]",
    "mar|mär|mrz",
    "a[pvb]r",
    "ma[yig]",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|ao[uû]|ago",
    "se[pt]",
    "o[cktu]t",
    "nov",
    "d[eéi][cz]",
)
_MONTH = re.compile("|".join(f"({each})" for each in _MONTH_NAMES))
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)?(?: ?([ap])\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t))?(?: ?[+-]\d\d?(?::?\d\d)?(?!\d))?"
)
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b")
_YEAR = r"(?P<year>[12]\d{3})"
_SHORT_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_NAME = r"(?P<name>[^\W\d_]{3,10})"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}(?:[-/._年](?P<month>\d\d?)(?:[-/._月](?P<day>\d\d?)日?|月)?|[- ]?q(?P<quarter>[1-4]))?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/._](?P<second>\d\d?)[-/._]{_SHORT_YEAR}",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"(?P<day>\d\d?)\W*{_NAME}\W*{_SHORT_YEAR}",
        rf"{_NAME}\W+(?:(?P<day>\d\d?)\W+)?{_YEAR}",
        rf"{_YEAR}\W+{_NAME}(?:\W+(?P<day>\d\d?))?",
        rf"{_NAME}(?:-| ?['’])(?P<year>\d\d)",  # Excel's Jan-19
        rf"{_YEAR}m(?P<month>\d\d?)",  # Stata's 2019m1
        rf"q(?P<quarter>[1-4])\W*{_YEAR}",
    )
]
_DATE_HEADING = re.compile(
    r"(?<![a-z])(date|datum|fecha|datetime|timestamp|created|posted|published)(?![a-z])"
)
# Days as spreadsheets count them, and Unix seconds and milliseconds: the start, the step, and a likely range.
_COUNTS = (
    (datetime(1899, 12, 30), timedelta(days=1), 10_000, 70_000),
    (datetime(1970, 1, 1), timedelta(seconds=1), 3e8, 4e9),
    (datetime(1970, 1, 1), timedelta(milliseconds=1), 3e11, 4e12),
)
# With fewer days than this, the hours are what orders the documents.
_FEW_DAYS = 3
# Two-digit years from this one on are in the 1900s. Texts are seldom from the future.
_PIVOT = 40


class Period(Struct, frozen=True):
    """A year, quarter, month, day or minute."""

    shown: str
    start: float
    """In years, as 1990.5."""
    end: float


def _in_years(day: date, later: float = 0) -> float:
    return day.year + (day.toordinal() - date(day.year, 1, 1).toordinal() + later) / (365 + isleap(day.year))


def _period(value: str, order: Order, pivot: int) -> Period | None:
    value = _FILLER.sub("", value).strip()
    if not (match := next(filter(None, (form.fullmatch(value) for form in _FORMS)), None)):
        return None
    parts = match.groupdict()
    year, month, day = int(parts["year"]), parts.get("month"), parts.get("day")
    if year < 100:
        year += 1900 if year >= pivot else 2000
    if parts.get("first"):
        day, month = (parts["first"], parts["second"])[:: 1 if order == "day-first" else -1]
    if parts.get("name"):
        if not (named := _MONTH.match(parts["name"])):
            return None
        month = named.lastindex
    try:
        if day and month:
            first = last = date(year, int(month), int(day))
            shown = first.isoformat()
        else:
            quarter = int(parts.get("quarter") or 0)
            low, high = (int(month),) * 2 if month else (3 * quarter - 2, 3 * quarter) if quarter else (1, 12)
            first, last = date(year, low, 1), date(year, high, monthrange(year, high)[1])
            shown = f"{year}-{low:02}" if month else f"{year}-Q{quarter}" if quarter else str(year)
    except ValueError:
        return None
    return Period(shown, _in_years(first), _in_years(last, 1))


def _minute(day: Period, clock: re.Match[str] | None) -> Period:
    if not clock:
        return day
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
    length = (day.end - day.start) / 1440
    start = day.start + (60 * hour + int(clock[2])) * length
    return Period(f"{day.shown} {hour:02}:{clock[2]}", start, start + length)


def read_dates(values: Sequence[str], order: Order, pivot: int = _PIVOT) -> list[Period] | None:
    """Each value's period, if all are dates in this order. Time zones are ignored.

    >>> [each.shown for each in read_dates(["9/26/16", "3rd March 1990", "2001-07"], "month-first")]
    ['2016-09-26', '1990-03-03', '2001-07']
    """
    days: dict[str, Period | None] = {}
    periods = []
    for value in values:
        day = _CLOCK.sub("", value.lower()) if ":" in value else value.lower()
        if day not in days:
            days[day] = _period(day, order, pivot) if len(day) < 50 else None
        if (period := days[day]) is None:
            return None
        periods.append(period)
    years = [each.start for each in days.values() if each]
    if pivot and years and min(years) < 1905 + pivot and max(years) >= 1995 + pivot:
        return read_dates(values, order, 0)  # 38, 39, 40 and 41 are a run of years
    if len(set(days.values())) > _FEW_DAYS:
        return periods
    return [_minute(day, _CLOCK.search(value.lower())) for day, value in zip(periods, values, strict=True)]


def counted_dates(heading: str, numbers: Sequence[float]) -> list[str] | None:
    """The dates that numbers stand for, if their heading says that they are dates.

    >>> counted_dates("date", [43831]), counted_dates("created_utc", [1e9]), counted_dates("words", [43831])
    (['2020-01-01'], ['2001-09-09 01:46:40'], None)
    """
    for start, step, low, high in _COUNTS if _DATE_HEADING.search(heading.lower()) else ():
        if low <= min(numbers) and max(numbers) <= high:
            return [str(start + step * number).removesuffix(" 00:00:00") for number in numbers]
    return None
