"""Choosing the memories for a prompt."""

from collections.abc import Collection
from datetime import datetime

from wellkept.core.kinds import MemoryScope, MemoryType, Sensitivity
from wellkept.core.lifetime import aged, in_force
from wellkept.core.records import Memory
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.language.terms import terms
from wellkept.retrieval.block import fill
from wellkept.retrieval.filters import Filters
from wellkept.retrieval.usage import note_use

SHORTEST_ENTRY = 25  # characters; sets how many candidates a budget could hold
MOST_CANDIDATES = 1000


def context(
    engine: Engine, scope: Scope, query: str | None, budget: int, exclude: Collection[str] = ()
) -> tuple[str, list[Memory]]:
    """Pinned memories, then those that bear on the query or, with none, the standing ones."""
    now, most = engine.now(), min(budget // SHORTEST_ENTRY + len(exclude) + 1, MOST_CANDIDATES)
    with engine.store.reading(scope.tenant) as tx:
        pinned = _usable(engine, scope, tx.memories.pinned(scope.memory_spaces), now)
        standing = [] if query else _usable(engine, scope, tx.memories.leading(scope.memory_spaces, now, most), now)
        skills = (
            []
            if query
            else _usable(engine, scope, tx.memories.current_of_types(scope.own_spaces, [MemoryType.SKILL]), now)
        )
    if query:
        chosen = _bearing_on(engine, scope, query, most)
    else:
        chosen = _without_hidden(standing)
        # The skills' index comes after the first rules, so that a full store does not crowd it out.
        middle = max(most // 8, 1)
        chosen[middle:middle] = [each for each in skills if each.sensitivity is Sensitivity.NORMAL]
    unique = {each.id: each for each in (*pinned, *chosen) if each.id not in exclude}
    block, taken = fill(unique.values(), now, budget)
    note_use(engine, scope, taken, now)
    return block, taken


def _usable(engine: Engine, scope: Scope, memories: list[Memory], now: datetime) -> list[Memory]:
    return [aged(each, now, engine.policy) for each in memories if scope.sees(each) and in_force(each, now)]


def _bearing_on(engine: Engine, scope: Scope, query: str, limit: int) -> list[Memory]:
    from wellkept.retrieval.recall import recall

    hits = recall(engine, scope, query, limit, Filters(), None)
    return [hit.record for hit in hits if isinstance(hit.record, Memory)]


def _without_hidden(memories: list[Memory]) -> list[Memory]:
    """Only pairs that share a word are compared, since this runs at the start of every session."""
    in_project = [each for each in memories if each.scope is MemoryScope.PROJECT]
    if not in_project or len(in_project) == len(memories):
        return memories
    words = {each.id: set(terms(each.text)) for each in memories}
    return [
        each
        for each in memories
        if each.scope is not MemoryScope.PERSONAL
        or not _is_hidden(each, [other for other in in_project if words[each.id] & words[other.id]])
    ]


def _is_hidden(memory: Memory, rivals: list[Memory]) -> bool:
    if not rivals:
        return False
    from wellkept.retrieval.weighing import hidden

    return bool(hidden(memory, rivals))
