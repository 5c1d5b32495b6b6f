"""The words that warn a user of what is about to lapse."""

from collections.abc import Sequence

from wellkept.core.kinds import Sensitivity
from wellkept.core.records import Memory

MOST_NAMED = 3
QUOTED_CHARACTERS = 80


def warning(memories: Sequence[Memory]) -> str:
    """One line on what is `lapsing`. An agent may read it, so it never holds a sensitive memory's words."""
    if not memories:
        return ""
    named = ", ".join(f"{_name(memory)} on {memory.expires_at:%Y-%m-%d}" for memory in memories[:MOST_NAMED])
    more = f" and {len(memories) - MOST_NAMED} more" if memories[MOST_NAMED:] else ""
    return f"about to lapse: {named}{more}. Saying it again renews it, as does confirming it in `wellkept review`"


def warning_for_agent(memories: Sequence[Memory]) -> str:
    return f"For the user's attention, {warning(memories)}." if memories else ""


def _name(memory: Memory) -> str:
    if memory.sensitivity is Sensitivity.SENSITIVE:
        return f"a sensitive memory ({memory.id})"
    text = " ".join(memory.text.split())
    return f'"{text[:QUOTED_CHARACTERS]}{"…" if text[QUOTED_CHARACTERS:] else ""}" ({memory.id})'
