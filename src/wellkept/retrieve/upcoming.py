"""What is coming up: the memories whose dates fall in the time that a question names."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from wellkept.core.kinds import Sensitivity
from wellkept.core.records import Memory
from wellkept.engine import Engine
from wellkept.text.dates import find_dates

SOON = timedelta(days=14)  # when it names none


def upcoming(engine: Engine, query: str, memories: Iterable[Memory], now: datetime) -> list[Memory]:
    """The earliest first. Such a general question brings up nothing sensitive."""
    named = find_dates(query, engine.local(now), "future")
    first = max(min((date.first for date in named), default=now), engine.local(now).replace(hour=0, minute=0, second=0))
    last = max((date.last for date in named), default=now + SOON)
    dated = []
    for memory in memories:
        if memory.sensitivity is Sensitivity.NORMAL:
            days = [day for day in _days(engine, memory) if first <= day <= last]
            dated += [(min(days), memory)] if days else []
    return [memory for _, memory in sorted(dated, key=lambda pair: pair[0])]


def _days(engine: Engine, memory: Memory) -> list[datetime]:
    """A relative date that happens once was followed by its day when it was stored, so only such days are read."""
    if memory.deadline:
        return [memory.deadline]
    has_digits = any(character.isdigit() for character in memory.text)
    mentions = find_dates(memory.text, engine.local(memory.stated_at), "future") if has_digits else []
    return [date.last for date in mentions if date.unit == "day" and not date.relative]
