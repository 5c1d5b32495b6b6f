"""The read flow for memories."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from wellkept.core.kinds import Freshness, MemoryScope, Status
from wellkept.core.lifetime import ONCE_TRUE, aged, held_at, in_force
from wellkept.core.records import Memory
from wellkept.core.results import Hit
from wellkept.core.scope import Scope, space_of
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.index.corpus import best
from wellkept.language.terms import term_code, terms
from wellkept.retrieval.backlog import ready_to_read
from wellkept.retrieval.filters import Filters
from wellkept.retrieval.relevance import Relevant, relevant
from wellkept.retrieval.usage import note_use
from wellkept.retrieval.weighing import hidden, weigh
from wellkept.storage.store import Transaction

RIVALS = 5  # project memories that are checked against each personal hit


def recall(engine: Engine, scope: Scope, query: str, limit: int, filters: Filters, as_of: datetime | None) -> list[Hit]:
    """Authorized, usable candidates; then the relevance floor; then their order."""
    started, now = time.perf_counter(), engine.now()
    found = _relevant(engine, scope, query, limit, filters, now, as_of)
    hits = sorted((_hit(engine, each, now, as_of) for each in found), key=lambda hit: (-hit.score, hit.id))[:limit]
    memories = [hit.record for hit in hits if isinstance(hit.record, Memory)]
    if as_of is None:
        note_use(engine, scope, memories, now)
    engine.tally(
        scope,
        recalls=1,
        recall_micros=int((time.perf_counter() - started) * 1e6),
        hits=len(hits),
        stale_hits=sum(each.freshness is Freshness.STALE for each in memories),
        foreign_hits=sum(space_of(each) not in scope.memory_spaces for each in memories),
    )
    return hits


def _relevant(
    engine: Engine,
    scope: Scope,
    query: str,
    limit: int,
    filters: Filters,
    now: datetime,
    as_of: datetime | None,
) -> list[Relevant]:
    spaces, moment = scope.memory_spaces, to_micros(as_of or now)
    if not ready_to_read(engine, scope.tenant, "memories", spaces):
        return []

    with engine.store.reading(scope.tenant) as tx:

        def load(ids: Iterable[str]) -> dict[str, Memory]:
            """The index only nominates: the stored row has the last word on who may see it and when."""
            return {
                id: memory
                for id, memory in tx.memories.get(spaces, ids).items()
                if scope.sees(memory) and (held_at(memory, as_of) if as_of else in_force(memory, now))
            }

        with engine.index.corpus(scope.tenant, tx.memories, spaces) as corpus:
            usable = corpus.state.among(ONCE_TRUE if as_of else [Status.CURRENT]) & (corpus.until.values > moment)
            usable &= corpus.session.among([None, scope.session])
            if as_of:
                usable &= corpus.at.values <= moment
            found = relevant(
                corpus, query, usable & filters.memory_mask(tx, spaces, corpus), limit, engine.embedder, load
            )
        return found if scope.project is None else _without_hidden(engine, tx, scope, found, now, as_of)


def _without_hidden(
    engine: Engine,
    tx: Transaction,
    scope: Scope,
    found: Sequence[Relevant],
    now: datetime,
    as_of: datetime | None,
) -> list[Relevant]:
    """Where the project contradicts a personal memory, the project's answers in its place."""
    kept = {each.memory.id: each for each in found}
    personal = [each for each in found if each.memory.scope is MemoryScope.PERSONAL]
    if not personal:
        return list(found)
    with engine.index.corpus(scope.tenant, tx.memories, scope.project_spaces) as corpus:
        usable = corpus.state.among(ONCE_TRUE if as_of else [Status.CURRENT])
        scores = [corpus.bm25(map(term_code, terms(each.memory.text)), usable) for each in personal]
        nominees = [[corpus.ids[place] for place in best(each, each > 0, RIVALS)] for each in scores]
    in_project = [each.memory for each in found if each.memory.scope is MemoryScope.PROJECT]
    for each, ids in zip(personal, nominees, strict=True):
        loaded = tx.memories.get(scope.project_spaces, ids).values()
        rivals = [m for m in loaded if scope.sees(m) and (held_at(m, as_of) if as_of else in_force(m, now))]
        if winner := next((rival for rival in (*in_project, *rivals) if hidden(each.memory, [rival])), None):
            del kept[each.memory.id]
            kept.setdefault(winner.id, Relevant(winner, each.relevance, "it overrides a personal memory that matched"))
    return list(kept.values())


def _hit(engine: Engine, found: Relevant, now: datetime, as_of: datetime | None) -> Hit:
    memory = aged(found.memory, now, engine.policy)
    factor, causes = weigh(replace(memory, freshness=Freshness.FRESH) if as_of else memory, now)
    why = "; ".join([found.why, *causes])
    return Hit(
        memory.id,
        memory.text,
        round(found.relevance * factor, 4),
        memory.source_ref,
        why,
        memory,
        memory.disputed,
    )
