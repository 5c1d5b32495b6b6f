"""Laying out stored words as a quotation."""

from collections.abc import Collection, Iterable, Sequence

from wellkept.core.kinds import Status
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.prompt.fence import defuse


def learned_from(engine: Engine, scope: Scope, ids: Collection[str]) -> dict[str, list[Memory]]:
    """The memories that each of those messages stated, in any state."""
    with engine.store.reading(scope.tenant) as tx:
        linked = tx.memories.linked_to(scope.memory_spaces, ids) if ids else []
    learned: dict[str, list[Memory]] = {id: [] for id in ids}
    for memory in linked:
        for id in learned.keys() & memory.supports:
            learned[id].append(memory)
    return learned


def replacement_note(stated: Iterable[Memory]) -> str:
    """What to add to a quotation whose statements have changed since. A better wording of them is no change."""
    listed = list(stated)
    reworded = {memory.supersedes for memory in listed}
    statuses = {memory.status for memory in listed if memory.id not in reworded}
    if Status.SUPERSEDED not in statuses:
        return ""
    return " (since replaced in part)" if Status.CURRENT in statuses else " (since replaced)"


def on_one_line(text: str, most: int) -> str:
    """Stored words that can forge neither the fence nor a line of their own, cut between words."""
    line = " ".join(text[: 2 * most].split())
    if len(line) > most or len(text) > 2 * most:
        line = (line[:most].rpartition(" ")[0] or line[:most]) + " …"
    return defuse(line)


def listing(engine: Engine, title: str, items: Sequence[str], total: int, most: int) -> str:
    """A line of file names or commands, of at most `most` characters each. Harmless ones can add up to an order."""
    lines = [on_one_line(item, most) for item in items]
    shown = [line for line, threat in zip(lines, engine.judge.screen(lines), strict=True) if not threat]
    if not shown or any(engine.judge.screen([", ".join(shown), " ".join(shown)])):
        return ""
    return f"{title}: {', '.join(shown)}" + (f", and {total - len(shown)} more" if total > len(shown) else "")
