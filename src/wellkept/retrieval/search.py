"""The read flow for history."""

from wellkept.core.records import Message
from wellkept.core.results import Hit
from wellkept.core.scope import Scope
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.retrieval.backlog import ready_to_read
from wellkept.retrieval.filters import Filters
from wellkept.retrieval.history import rank_history


def search(engine: Engine, scope: Scope, query: str, limit: int, filters: Filters, around: int) -> list[Hit]:
    now, spaces = engine.now(), scope.history_spaces
    if not ready_to_read(engine, scope.tenant, "messages", spaces):
        return []

    with engine.store.reading(scope.tenant) as tx:
        with engine.index.corpus(scope.tenant, tx.messages, spaces) as corpus:
            alive = corpus.until.values > to_micros(now)
            usable = alive & filters.history_mask(tx, spaces, corpus)
            ranked = rank_history(corpus, query, engine.local(now), usable, limit, engine.embedder)
            beside = {each.id: corpus.around(corpus.places[each.id], around, alive) for each in ranked if around}
        ids = [each.id for each in ranked] + [id for sides in beside.values() for side in sides for id in side]
        found = tx.messages.get(spaces, ids)

    def side(id: str, which: int) -> tuple[Message, ...]:
        return tuple(found[each] for each in beside.get(id, ((), ()))[which] if each in found)

    return [
        Hit(id, found[id].text, score, found[id].ref, why, found[id], before=side(id, 0), after=side(id, 1))
        for id, score, why in ranked
        if id in found
    ]
