"""A project's memory hides a personal one that it contradicts or repeats, in that project only."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from wellkept.core.errors import Unavailable
from wellkept.core.kinds import MemoryScope
from wellkept.core.records import Memory, texts_to_compare
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.models.protocol import Pair, Relation
from wellkept.text.terms import terms

MAX_COMPETING = 2  # of the project's memories, for each personal one
MIN_OVERLAP = 0.25  # of the shorter one's words
JUDGED_AT_ONCE = 16  # pairs; any more wait for a later call
STANDING = 200  # memories that the session-start context may draw on


def overrides(
    engine: Engine,
    scope: Scope,
    memories: Sequence[Memory],
    *,
    may_judge: bool = True,
    most: int | None = JUDGED_AT_ONCE,
) -> dict[str, Memory]:
    """For each personal memory among `memories` that is hidden, by its id, the project's memory that hides it.

    The judge's verdicts are stored, so each pair is judged once, and a caller that can load no model has them too.
    """
    if not (rivals := _competing(memories)):
        return {}
    with engine.store.reading(scope.tenant) as tx:
        hides = tx.overrides.of({own.id for own, _ in rivals})
    unjudged = [(own, other) for own, other in rivals if (own.id, other.id) not in hides][:most]
    if unjudged and may_judge:
        comparisons = engine.judge.relate([Pair(*texts_to_compare(own, other)) for own, other in unjudged])
        verdicts = {
            (own.id, other.id): comparison.relation is not Relation.COMPATIBLE
            for (own, other), comparison in zip(unjudged, comparisons, strict=True)
        }
        hides |= verdicts
        with suppress(Unavailable), engine.store.writing(scope.tenant, (), best_effort=True) as tx:
            tx.overrides.add(verdicts)
    return {own.id: other for own, other in reversed(rivals) if hides.get((own.id, other.id))}


def precompute_overrides(engine: Engine, scope: Scope, now: datetime, most: int | None = JUDGED_AT_ONCE) -> None:
    """Judge the pairs that the next session-start context will ask about."""
    if scope.project is None:
        return
    with engine.store.reading(scope.tenant) as tx:
        personal = tx.memories.leading([scope.personal], now, STANDING)
        in_project = tx.memories.leading(scope.project_spaces, now, STANDING) if personal else []
    overrides(engine, scope, [*personal, *in_project], most=most)


def _competing(memories: Sequence[Memory]) -> list[tuple[Memory, Memory]]:
    """Each personal memory with those of the project that share most of its words."""
    personal = [memory for memory in memories if memory.scope is MemoryScope.PERSONAL]
    in_project = [memory for memory in memories if memory.scope is MemoryScope.PROJECT]
    if not personal or not in_project:
        return []
    words = {memory.id: set(terms(memory.text)) for memory in memories}
    pairs = []
    for own in personal:
        mine = words[own.id]
        shared = [
            (len(mine & words[other.id]) / min(len(mine), len(words[other.id])), other)
            for other in in_project
            if mine & words[other.id]
        ]
        closest = sorted(shared, key=lambda scored: (-scored[0], scored[1].id))[:MAX_COMPETING]
        pairs += [(own, other) for overlap, other in closest if overlap >= MIN_OVERLAP]
    return pairs
