"""The read flow for history."""

from datetime import datetime

from wellkept.core.kinds import SPOKEN, Role
from wellkept.core.records import Message
from wellkept.core.results import Hit
from wellkept.core.scope import Scope
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.retrieve.backlog import embed_pending
from wellkept.retrieve.filters import Filters
from wellkept.retrieve.history_ranker import rank_history
from wellkept.retrieve.matching import embed_question
from wellkept.retrieve.question import read_question


def search(
    engine: Engine,
    scope: Scope,
    query: str,
    limit: int,
    filters: Filters,
    around: int,
    as_of: datetime | None = None,
    *,
    to_quote: bool = False,
) -> list[Hit]:
    """The messages that are relevant to the query, best first, each with up to `around` on either side.

    `to_quote` keeps to what was spoken outside this session, and gives neighbours to replies alone.
    """
    now, spaces = engine.now(), scope.history_spaces
    with engine.store.reading(scope.tenant) as tx, engine.index.corpus(scope.tenant, tx.messages, spaces) as corpus:
        if not len(corpus):
            return []
        question = read_question(corpus, query, engine.local(as_of or now), corpus.until.values > to_micros(now))
        unembedded = set(corpus.unembedded)
        if to_quote and unembedded:  # tools' output is never quoted, and is the slowest to embed
            is_spoken = corpus.state.among(SPOKEN)
            unembedded = {id for id in unembedded if is_spoken[corpus.row_indexes[id]]}

    # Models run while no lock or transaction is held.
    embed_pending(engine, scope.tenant, "messages", spaces, unembedded)
    meaning = embed_question(engine.embedder, question)

    with engine.store.reading(scope.tenant) as tx:
        with engine.index.corpus(scope.tenant, tx.messages, spaces, [meaning.vector]) as corpus:
            alive = corpus.until.values > to_micros(now)
            if as_of:
                alive &= corpus.at.values <= to_micros(as_of)
            usable = alive & filters.history_mask(tx, spaces, corpus)
            if to_quote:
                alive &= corpus.state.among(SPOKEN) & ~corpus.session.among([scope.session] if scope.session else [])
                usable &= alive
            ranked = rank_history(corpus, query, question, meaning, usable, limit)
            wants = corpus.state.among([Role.ASSISTANT]) if to_quote else corpus.mask_of_all()
            rows = {hit.id: corpus.row_indexes[hit.id] for hit in ranked if around}
            beside = {id: corpus.around(row_index, around, alive) for id, row_index in rows.items() if wants[row_index]}
        ids = [hit.id for hit in ranked] + [id for sides in beside.values() for side in sides for id in side]
        found = tx.messages.get(spaces, ids)

    def side(id: str, which: int) -> tuple[Message, ...]:
        return tuple(found[other_id] for other_id in beside.get(id, ((), ()))[which] if other_id in found)

    return [
        Hit(id, found[id].text, score, found[id].ref, why, found[id], before=side(id, 0), after=side(id, 1))
        for id, score, why in ranked
        if id in found
    ]
