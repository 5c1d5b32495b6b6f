"""Moments: as callers give them, and as they are stored."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from wellkept.core.errors import BadInput

Clock = Callable[[], datetime]
Moment = datetime | date | str

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000  # microseconds
YEARS = range(1900, 3001)


def system_clock() -> datetime:
    return datetime.now(UTC)


def read_moment(value: object, name: str, zone: tzinfo | None, *, end_of_day: bool = False) -> datetime:
    """An aware time. One without an offset is in `zone`; a bare day is its first or last moment."""
    if isinstance(value, str):
        value = _from_iso(value.strip().upper())
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time.max if end_of_day else time.min)
    if not isinstance(value, datetime) or value.year not in YEARS:
        raise BadInput(f"{name} must be an ISO 8601 date or time from 1900 to 3000, such as 2026-03-15T09:30.")
    if value.utcoffset() is not None:
        return value
    return value.replace(tzinfo=zone) if zone else value.astimezone()


def _from_iso(text: str) -> date | None:
    for parse in (date.fromisoformat, datetime.fromisoformat):
        try:
            return parse(text)
        except ValueError:
            continue
    return None


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + micros * MICROSECOND


def age_in_words(span: timedelta) -> str:
    """Such as "3 days" or "7 months"."""
    for unit, days, least in (("year", 365, 2), ("month", 30, 2), ("day", 1, 0)):
        if (count := max(span.days, 0) // days) >= least:
            return f"{count} {unit}{'' if count == 1 else 's'}"
    raise AssertionError
