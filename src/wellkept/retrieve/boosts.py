"""Among the memories that are relevant to a request, which count for more."""

from datetime import datetime

from wellkept.core.kinds import Freshness, MemoryScope, MemoryType
from wellkept.core.records import Memory
from wellkept.core.time import age_in_words

FRESHNESS = {Freshness.AGING: 0.95, Freshness.STALE: 0.75}
IN_PROJECT = 1.05
EPISODIC = 0.95


def weigh(memory: Memory, now: datetime) -> tuple[float, list[str]]:
    """A factor on the memory's relevance, and its causes in words."""
    factor = (0.8 + 0.2 * memory.confidence) * FRESHNESS.get(memory.freshness, 1.0)
    causes = [f"confidence {memory.confidence:.2f}", freshness_label(memory, now)]
    if memory.scope is MemoryScope.PROJECT:
        factor *= IN_PROJECT
        causes.append("from this project")
    if memory.type is MemoryType.EPISODIC:
        factor *= EPISODIC
        causes.append("a past event")
    if memory.disputed:
        causes.append("disputed")
    return factor, causes


def freshness_label(memory: Memory, now: datetime) -> str:
    if memory.freshness is Freshness.FRESH:
        return "fresh"
    return f"{memory.freshness}, last confirmed {age_in_words(now - memory.validated_at)} ago"
