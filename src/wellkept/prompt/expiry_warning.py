"""The words that warn a user of what is about to expire."""

from collections.abc import Sequence

from wellkept.core.kinds import Freshness, MemoryType, Sensitivity
from wellkept.core.records import Memory

MOST_NAMED = 3
QUOTED_CHARACTERS = 80


def warning(memories: Sequence[Memory]) -> str:
    """One line on what is `lapsing`. An agent may read it, so it quotes no sensitive or expired memory."""
    if not memories:
        return ""
    ordered = sorted(memories, key=lambda memory: memory.type is MemoryType.EPISODIC)  # events matter least
    soon = [
        f"{_name(memory)} on {memory.expires_at:%Y-%m-%d}"
        for memory in ordered
        if memory.freshness is not Freshness.EXPIRED
    ]
    expired = [memory.id for memory in ordered if memory.freshness is Freshness.EXPIRED]
    lists = {"about to expire": soon, "expired, and about to be deleted": expired}
    told = "; ".join(f"{heading}: {_first_of(names)}" for heading, names in lists.items() if names)
    return f"{told}. Saying it again renews it, as does confirming it in `wellkept review`"


def _first_of(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else "")


def warning_for_agent(memories: Sequence[Memory]) -> str:
    return f"For the user's attention, {warning(memories)}." if memories else ""


def _name(memory: Memory) -> str:
    if memory.sensitivity is Sensitivity.SENSITIVE:
        return f"a sensitive memory ({memory.id})"
    text = " ".join(memory.attributed.split())
    return f'"{text[:QUOTED_CHARACTERS]}{"…" if text[QUOTED_CHARACTERS:] else ""}" ({memory.id})'
