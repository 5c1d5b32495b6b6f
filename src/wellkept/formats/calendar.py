"""The agenda as an iCalendar file (RFC 5545)."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event, Todo

from wellkept.core.kinds import Kind, Sensitivity
from wellkept.core.records import Memory


def as_calendar(agenda: Iterable[Memory], now: datetime) -> str:
    """A deadline is an event on its day in the zone of `now`. A calendar is seen by others, so nothing is sensitive."""
    calendar = Calendar()
    calendar.add("prodid", "-//wellkept//agenda//EN")
    calendar.add("version", "2.0")
    for memory in (one for one in agenda if one.sensitivity is Sensitivity.NORMAL):
        day = memory.deadline and memory.kind is Kind.DEADLINE and memory.deadline.astimezone(now.tzinfo).date()
        entry = Event() if day else Todo()
        # By these two, importing the file again moves an event, and does not add a second.
        entry.add("uid", f"{memory.chain}@wellkept")
        entry.add("sequence", memory.version - 1)
        entry.add("dtstamp", now.astimezone(UTC))
        entry.add("summary", f"{memory.project}: {memory.text}" if memory.project else memory.text)
        if day:
            entry.add("dtstart", day)
            entry.add("dtend", day + timedelta(days=1))
            entry.add("transp", "TRANSPARENT")
        calendar.add_component(entry)
    return str(calendar.to_ical().decode())
