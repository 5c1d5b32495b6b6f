"""Dates as files spell them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time

from wellkept.core.errors import BadInput

_YEAR_FIRST = re.compile(r"\d{4}[/.\-](\d{1,2})")
_NUMERIC = re.compile(r"(?<![\d/.:\-])(\d{1,2})[/.\-] ?(\d{1,2})[/.\-] ?(\d{2}|\d{4})(?!\d)")


def moment_in_file(value: object, day_first: bool | None = None) -> datetime | None:
    """ISO 8601, seconds or milliseconds since 1970, or words. It is naive if the file gave no zone."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, datetime):
        return value
    try:
        if isinstance(value, str) and not re.fullmatch(r"\s*\d{9,}(\.\d+)?\s*", value):
            return _from_text(value.strip(), day_first)
        if isinstance(value, int | float | str) and not isinstance(value, bool):
            return _from_number(float(value))
    except BadInput:
        raise
    except (ValueError, OverflowError, OSError):
        pass
    raise BadInput("Its date cannot be read. Write it like 2026-03-15T09:30.")


def end_in_file(value: object, day_first: bool | None = None) -> date | None:
    """As `moment_in_file`, but a day without a time stays a day, since an end date includes all of it."""
    if isinstance(value, date):
        return value
    moment = moment_in_file(value, day_first)
    is_bare_day = moment and not moment.tzinfo and moment.time() == time.min and ":" not in str(value)
    return moment.date() if moment and is_bare_day else moment


def is_day_first(values: Iterable[str]) -> bool | None:
    """What a column of dates such as 01/02/2024 shows of its order, if it shows one."""
    numeric = filter(None, map(_numeric_date, values))
    orders = {int(match[1]) > 12 for match in numeric if max(int(match[1]), int(match[2])) > 12}
    return orders.pop() if len(orders) == 1 else None


def _numeric_date(text: str) -> re.Match[str] | None:
    """A weekday or a time may stand before it."""
    return None if _YEAR_FIRST.match(text) else _NUMERIC.search(text)


def _from_number(count: float) -> datetime:
    if compact := re.fullmatch(r"(20\d{6})(\d{4}|\d{6})", f"{count:.0f}"):  # 20260315093000 is not milliseconds
        return datetime.fromisoformat("T".join(compact.groups()))
    if 19000101 <= count <= 30001231:
        return datetime.fromisoformat(str(int(count)))
    if count < 1e8:  # a year or a spreadsheet's day count, not seconds
        raise ValueError
    while 1e11 < count < 1e20:
        count /= 1000
    return datetime.fromtimestamp(count, UTC)


def _from_text(text: str, day_first: bool | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > 80:
            raise
    numeric = _numeric_date(text)
    first, second = (int(numeric[1]), int(numeric[2])) if numeric else (0, 0)
    if numeric and day_first is None and first != second and max(first, second) <= 12 and "." not in numeric[0]:
        raise BadInput(f"Its date {numeric[0]} could be day first or month first. Write it like 2026-03-15.")
    import dateparser

    year_first = _YEAR_FIRST.match(text)
    order = "YMD" if year_first else "DMY" if numeric and day_first is not False else "MDY"
    # Strict, so that a missing year, month or day is not taken from today.
    moment = dateparser.parse(
        text, languages=["en"], settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": order}
    )
    if moment is None or (year_first and moment.month != int(year_first[1])):  # it reads 2023-13-01 as 13 January
        raise ValueError
    return moment
