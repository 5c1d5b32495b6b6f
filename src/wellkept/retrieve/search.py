"""The read flow for history."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from wellkept.core.kinds import SPOKEN
from wellkept.core.records import Message
from wellkept.core.results import Hit
from wellkept.core.scope import Scope
from wellkept.core.time import to_micros
from wellkept.engine import Engine
from wellkept.index.corpus import Corpus, Mask, RowIndexes
from wellkept.retrieve.backlog import embed_pending
from wellkept.retrieve.features import Features
from wellkept.retrieve.filters import Filters
from wellkept.retrieve.query import Query, read_query
from wellkept.retrieve.query_words import with_slips_mended
from wellkept.retrieve.ranker import rank
from wellkept.retrieve.related_words import SYNONYM
from wellkept.retrieve.speakers import as_said, named_speakers

MIN_MEANING = 0.15  # a cosine below this is no evidence
SCORE_SPREAD = 4  # maps the log of the odds onto 0 to 1, without crowding the best hits at 1


def prepare(
    engine: Engine, scope: Scope, text: str, read: Callable[[str], Query], *, is_spoken: bool = False
) -> Query | None:
    """Run the models, while no lock or transaction is held. `None` if there is no history.

    `is_spoken` leaves tools' output unembedded, which is never quoted and is the slowest to embed.
    """
    spaces = scope.history_spaces
    with engine.store.reading(scope.tenant) as tx, engine.index.corpus(scope.tenant, tx.messages, spaces) as corpus:
        if not len(corpus):
            return None
        alive = corpus.until.values > to_micros(engine.now())
        named = named_speakers(corpus, text, alive)
        text = with_slips_mended(corpus, as_said(text, named) if named else text, alive)
        pending = corpus.unembedded | corpus.uncut
        if is_spoken and pending:
            spoken = corpus.state.among(SPOKEN)
            pending = {id for id in pending if spoken[corpus.row_indexes[id]]}
    embed_pending(engine, scope.tenant, "messages", spaces, pending)
    query = read(text)
    return query._replace(speakers=tuple(dict.fromkeys(label for labels in named.values() for label in labels)))


def search(
    engine: Engine, scope: Scope, text: str, limit: int, filters: Filters, around: int, as_of: datetime | None = None
) -> list[Hit]:
    """The messages that are relevant to the query, best first, each with up to `around` on either side."""
    now, spaces = engine.now(), scope.history_spaces
    query = prepare(
        engine, scope, text, partial(read_query, engine.embedder, now=engine.local(as_of or now), is_search=True)
    )
    if query is None:
        return []
    with engine.store.reading(scope.tenant) as tx:
        with engine.index.corpus(scope.tenant, tx.messages, spaces, [query.vector]) as corpus:
            alive = corpus.until.values > to_micros(now)
            if as_of:
                alive &= corpus.at.values <= to_micros(as_of)
            usable = alive & filters.history_mask(tx, spaces, corpus)
            best = _best_passages(engine, corpus, query, usable, limit) if usable.any() else []
            firsts = alive & (corpus.starts.values == 0) if around else alive
            beside = {passage.id: corpus.around(passage.id, around, firsts) for passage in best if around}
        ids = [passage.id for passage in best] + [id for sides in beside.values() for side in sides for id in side]
        found = tx.messages.get(spaces, ids)

    def side(id: str, which: int) -> tuple[Message, ...]:
        return tuple(found[other] for other in beside[id][which] if other in found) if around else ()

    return [
        Hit(id, message.text, score, message.ref, why, message, False, side(id, 0), side(id, 1), passage)
        for id, start, end, score, why in best
        if (message := found.get(id))
        for passage in [message.text[start:end].strip()]
    ]


class _Passage(NamedTuple):
    id: str
    start: int
    end: int
    score: float
    why: str


def _best_passages(engine: Engine, corpus: Corpus, query: Query, usable: Mask, limit: int) -> list[_Passage]:
    """One for each message."""
    ranking = rank("messages", corpus, query, usable, 2 * limit, engine.embedder)
    rows, order = ranking.features.rows, np.argsort(-ranking.scores, kind="stable")
    order = order[has_evidence(ranking.features)[order]]
    places: dict[str, int] = {}
    for place, row in zip(order.tolist(), rows[order].tolist(), strict=True):
        if len(places) == limit:
            break
        places.setdefault(corpus.ids[row], place)
    chosen: RowIndexes = np.array(list(places.values()), dtype=np.intp)
    scores = (0.5 + np.arctan(ranking.scores[chosen].astype(float) / SCORE_SPREAD) / np.pi).round(4)
    columns = (corpus.starts.values[rows[chosen]].tolist(), corpus.ends.values[rows[chosen]].tolist(), scores.tolist())
    return list(map(_Passage, places, *columns, ranking.reasons(chosen)))


def has_evidence(features: Features) -> Mask:
    """A word in the passage or near it, closeness in meaning, or the date."""
    by_words = (features.held_nearby >= SYNONYM).any(axis=0)
    return np.asarray(by_words | (features.meaning >= MIN_MEANING) | (features.answers > 0.3) | (features.date > 0))
